package schema

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// maxWork bounds a whole evaluation. A unit is one value handled or eight bytes
// of text; a turn of a for expression costs turnCost and more for a large body.
const (
	maxWork     = 30_000_000
	turnCost    = 16
	maxElements = 1_000_000
	maxExponent = 4096
)

// budget stops an evaluation that expands past the limits. HCL cannot be
// interrupted, so a spent budget panics with its refusal, and Load recovers.
type budget struct {
	spent int
	// converted is the part that was spent on values that blocks hold.
	converted int
	refusal   *hcl.Diagnostic
	// at is the last place charged, for work that does not know its own.
	at hcl.Range
}

func (b *budget) refuse(at hcl.Range, format string, args ...any) {
	if b.refusal == nil {
		b.refusal = Errorf(at, "Limit exceeded", format, args...)
	}
	panic(b)
}

// charge also stops a run whose refusal was swallowed by try or can.
func (b *budget) charge(at hcl.Range, units int) {
	if at.Filename != "" {
		b.at = at
	}
	b.spent += min(units, maxWork+1)
	if b.spent > maxWork || b.refusal != nil {
		b.refuse(b.at, "Evaluation expands past the limit of %d million steps (about a million list elements). Look for nested for expressions or values that double.", maxWork/1_000_000)
	}
}

// weigh charges for a value's whole size.
func (b *budget) weigh(at hcl.Range, v cty.Value, depth int) {
	if depth > maxNesting {
		b.refuse(at, "A value nests more than %d deep.", maxNesting)
	}
	v, _ = v.Unmark()
	switch {
	case !v.IsKnown() || v.IsNull():
		b.charge(at, 1)
	case v.Type() == cty.String:
		b.charge(at, 1+len(v.AsString())/8)
	case v.Type() == cty.Number:
		b.checkNumber(at, v)
		b.charge(at, 2)
	case v.CanIterateElements():
		if b.charge(at, 4); v.LengthInt() > maxElements {
			b.refuse(at, "A collection has more than a million elements.")
		}
		for it := v.ElementIterator(); it.Next(); {
			_, e := it.Element()
			b.weigh(at, e, depth+1)
		}
	default:
		b.charge(at, 1)
	}
}

// checkNumber refuses a number that would take minutes to spell.
func (b *budget) checkNumber(at hcl.Range, v cty.Value) {
	if v.Type() != cty.Number || v.IsNull() {
		return
	}
	if e := v.AsBigFloat().MantExp(nil); e > maxExponent || e < -maxExponent {
		b.refuse(at, "%s", tooManyDigits)
	}
}

// unify charges for finding the common type of a value's elements, which takes
// go-cty quadratic time.
func (b *budget) unify(at hcl.Range, v cty.Value) {
	n := min(breadth(v.Type()), 1<<15)
	b.charge(at, n*n/8)
}

// breadth estimates the most types that are compared with one another.
func breadth(t cty.Type) int {
	var own, widest int
	switch {
	case t.IsTupleType():
		for _, e := range t.TupleElementTypes() {
			inner := breadth(e)
			if own, widest = own+1, max(widest, inner); e.IsTupleType() {
				own += inner
			}
		}
	case t.IsObjectType():
		for _, e := range t.AttributeTypes() {
			own, widest = own+1, max(widest, breadth(e))
		}
	}
	return max(own, widest)
}

// gather turns tuples and objects into the collections that want asks for,
// where their elements agree in type. Converting the result takes linear time.
func (b *budget) gather(at hcl.Range, v cty.Value, want cty.Type) cty.Value {
	t := v.Type()
	if !v.IsKnown() || v.IsNull() || !t.IsTupleType() && !t.IsObjectType() {
		return v
	}
	v, marks := v.Unmark()
	switch {
	case v.LengthInt() == 0:
	case t.IsObjectType() && want.IsObjectType():
		attrs := v.AsValueMap()
		for name, inner := range want.AttributeTypes() {
			if attr, ok := attrs[name]; ok {
				attrs[name] = b.gather(at, attr, inner)
			}
		}
		v = cty.ObjectVal(attrs)
	case want.IsCollectionType() && want.IsMapType() == t.IsObjectType():
		v = b.gatherElements(at, v, want)
	}
	return v.WithMarks(marks)
}

func (b *budget) gatherElements(at hcl.Range, v cty.Value, want cty.Type) cty.Value {
	var items []cty.Value
	entries := map[string]cty.Value{}
	for it := v.ElementIterator(); it.Next(); {
		key, item := it.Element()
		item, err := convert.Convert(b.gather(at, item, want.ElementType()), want.ElementType())
		if err != nil || item.Type().HasDynamicTypes() || len(items) > 0 && !item.Type().Equals(items[0].Type()) {
			b.unify(at, v)
			return v
		}
		if items = append(items, item); want.IsMapType() {
			entries[key.AsString()] = item
		}
	}
	switch {
	case want.IsMapType():
		return cty.MapVal(entries)
	case want.IsSetType():
		return cty.SetVal(items)
	}
	return cty.ListVal(items)
}
