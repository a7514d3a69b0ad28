package schema

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// Terraform's functions on collections and marks that go-cty lacks, or defines otherwise.

const maxRange = 100_000

var anything = cty.DynamicPseudoType

// define makes a function of known, unmarked arguments. With rest, the last
// type repeats any number of times, and may be null.
func define(result cty.Type, types []cty.Type, rest bool, impl func(args []cty.Value) (cty.Value, error)) function.Function {
	spec := &function.Spec{
		Type: function.StaticReturnType(result),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if slices.ContainsFunc(args, func(v cty.Value) bool { return !v.IsWhollyKnown() }) {
				return cty.UnknownVal(result), nil
			}
			return impl(args)
		},
	}
	for i, t := range types {
		p := function.Parameter{Name: fmt.Sprintf("argument %d", i+1), Type: t}
		if rest && i == len(types)-1 {
			p.AllowNull, p.AllowDynamicType = true, true
			spec.VarParam = &p
		} else {
			spec.Params = append(spec.Params, p)
		}
	}
	return function.New(spec)
}

func elements(v cty.Value) ([]cty.Value, error) {
	if t := v.Type(); !t.IsListType() && !t.IsSetType() && !t.IsTupleType() {
		return nil, errors.New("a list or set is required")
	}
	return v.AsValueSlice(), nil
}

func listOf(t cty.Type, items []cty.Value) cty.Value {
	if len(items) == 0 {
		return cty.ListValEmpty(t)
	}
	return cty.ListVal(items)
}

var sumFunc = define(cty.Number, []cty.Type{cty.List(cty.Number)}, false, func(args []cty.Value) (cty.Value, error) {
	total := cty.Zero
	for _, n := range args[0].AsValueSlice() {
		if n.IsNull() {
			return cty.NilVal, errors.New("cannot add null")
		}
		total = total.Add(n)
	}
	return total, nil
})

// quantifier is anytrue for true, and alltrue for false.
func quantifier(decisive bool) function.Function {
	return define(cty.Bool, []cty.Type{cty.List(cty.Bool)}, false, func(args []cty.Value) (cty.Value, error) {
		found := slices.ContainsFunc(args[0].AsValueSlice(), func(v cty.Value) bool { return v.RawEquals(cty.True) == decisive })
		return cty.BoolVal(found == decisive), nil
	})
}

var coalesceFunc = define(anything, []cty.Type{anything}, true, func(args []cty.Value) (cty.Value, error) {
	args = slices.DeleteFunc(slices.Clone(args), func(v cty.Value) bool { return v.IsNull() || v.RawEquals(cty.StringVal("")) })
	if len(args) == 0 {
		return cty.NilVal, errors.New("every argument is null or empty")
	}
	return stdlib.Coalesce(args...)
})

var indexFunc = define(cty.Number, []cty.Type{anything, anything}, false, func(args []cty.Value) (cty.Value, error) {
	items, err := elements(args[0])
	if err != nil {
		return cty.NilVal, err
	}
	if i := slices.IndexFunc(items, func(v cty.Value) bool { return v.Equals(args[1]).True() }); i >= 0 {
		return cty.NumberIntVal(int64(i)), nil
	}
	return cty.NilVal, errors.New("the list does not hold the value")
})

// distinctFunc takes linear time, where go-cty's is quadratic.
var distinctFunc = define(anything, []cty.Type{cty.List(anything)}, false, func(args []cty.Value) (cty.Value, error) {
	t := args[0].Type().ElementType()
	seen := cty.NewValueSet(t)
	return listOf(t, slices.DeleteFunc(args[0].AsValueSlice(), func(v cty.Value) bool {
		defer seen.Add(v)
		return seen.Has(v)
	})), nil
})

// containsFunc can look for null, for which go-cty's has no answer.
var containsFunc = define(cty.Bool, []cty.Type{anything, anything}, true, func(args []cty.Value) (cty.Value, error) {
	items, err := elements(args[0])
	if err != nil || len(args) != 2 {
		return cty.NilVal, errors.New("it takes a list or set, and a value")
	}
	return cty.BoolVal(slices.ContainsFunc(items, func(v cty.Value) bool { return v.Equals(args[1]).True() })), nil
})

var oneFunc = define(anything, []cty.Type{anything}, false, func(args []cty.Value) (cty.Value, error) {
	switch items, err := elements(args[0]); {
	case err != nil:
		return cty.NilVal, err
	case len(items) == 0:
		return cty.NullVal(anything), nil
	case len(items) == 1:
		return items[0], nil
	}
	return cty.NilVal, errors.New("the list has more than one element")
})

var matchKeysFunc = define(anything, []cty.Type{cty.List(anything), cty.List(anything), cty.List(anything)}, false, func(args []cty.Value) (cty.Value, error) {
	values, keys := args[0].AsValueSlice(), args[1].AsValueSlice()
	if len(values) != len(keys) {
		return cty.NilVal, errors.New("the values and the keys differ in length")
	}
	wanted, err := convert.Convert(args[2], args[1].Type())
	if err != nil {
		return cty.NilVal, err
	}
	var out []cty.Value
	search := wanted.AsValueSlice()
	for i, key := range keys {
		if slices.ContainsFunc(search, key.RawEquals) {
			out = append(out, values[i])
		}
	}
	return listOf(args[0].Type().ElementType(), out), nil
})

var transposeFunc = define(cty.Map(cty.List(cty.String)), []cty.Type{cty.Map(cty.List(cty.String))}, false, func(args []cty.Value) (cty.Value, error) {
	keys := map[string][]cty.Value{}
	for it := args[0].ElementIterator(); it.Next(); {
		key, list := it.Element()
		if list.IsNull() || slices.ContainsFunc(list.AsValueSlice(), cty.Value.IsNull) {
			return cty.NilVal, errors.New("the map must not hold null")
		}
		for _, v := range list.AsValueSlice() {
			keys[v.AsString()] = append(keys[v.AsString()], key)
		}
	}
	if len(keys) == 0 {
		return cty.MapValEmpty(cty.List(cty.String)), nil
	}
	out := map[string]cty.Value{}
	for k, list := range keys {
		out[k] = cty.ListVal(list)
	}
	return cty.MapVal(out), nil
})

// rangeFunc reaches further than go-cty's, which stops at 1,024.
var rangeFunc = define(cty.List(cty.Number), []cty.Type{cty.Number, cty.Number}, true, func(args []cty.Value) (cty.Value, error) {
	if len(args) > 3 || slices.ContainsFunc(args, cty.Value.IsNull) {
		return cty.NilVal, errors.New("it takes one, two or three numbers")
	}
	if len(args) == 1 {
		args = []cty.Value{cty.Zero, args[0]}
	}
	start, end, step := args[0], args[1], cty.NumberIntVal(1)
	if len(args) == 3 {
		step = args[2]
	} else if end.LessThan(start).True() {
		step = step.Negate()
	}
	direction := step.AsBigFloat().Sign()
	if direction == 0 || end.AsBigFloat().Cmp(start.AsBigFloat()) == -direction {
		return cty.NilVal, errors.New("the step does not lead from the start to the end")
	}
	var out []cty.Value
	for n := start; end.AsBigFloat().Cmp(n.AsBigFloat()) == direction; n = n.Add(step) {
		if out = append(out, n); len(out) > maxRange {
			return cty.NilVal, fmt.Errorf("the result is past the limit of %d elements", maxRange)
		}
	}
	return listOf(cty.Number, out), nil
})

// sealed hides a collection from go-cty, which walks every argument of a call.
var sealed = cty.Capsule("collection", reflect.TypeFor[cty.Value]())

// transparent makes a function that sees its arguments' marks, so that one
// sensitive entry does not make a whole collection's length or lookup sensitive.
func transparent(params int, optional bool, impl func(args []cty.Value) (cty.Value, error)) function.Function {
	p := function.Parameter{Name: "value", Type: anything, AllowMarked: true, AllowNull: true, AllowUnknown: true, AllowDynamicType: true}
	spec := &function.Spec{
		Params: slices.Repeat([]function.Parameter{p}, params), Type: function.StaticReturnType(anything),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if args[0].Type() == sealed {
				args = slices.Concat([]cty.Value{*args[0].EncapsulatedValue().(*cty.Value)}, args[1:])
			}
			return impl(args)
		},
	}
	if optional {
		spec.VarParam = &p
	}
	return function.New(spec)
}

var lengthFunc = transparent(1, false, func(args []cty.Value) (cty.Value, error) {
	switch v, marks := args[0].Unmark(); {
	case !v.IsKnown():
		return cty.UnknownVal(cty.Number).WithMarks(marks), nil
	case v.Type() == cty.String:
		return stdlib.Strlen(args[0])
	case !v.IsNull() && v.CanIterateElements():
		return cty.NumberIntVal(int64(v.LengthInt())).WithMarks(marks), nil
	}
	return cty.NilVal, errors.New("a string or a collection is required")
})

var lookupFunc = transparent(2, true, func(args []cty.Value) (cty.Value, error) {
	from, marks := args[0].Unmark()
	key, keyMarks := args[1].Unmark()
	if !from.IsKnown() || !key.IsKnown() {
		return cty.DynamicVal.WithMarks(marks, keyMarks), nil
	}
	key, err := convert.Convert(key, cty.String)
	switch t := from.Type(); {
	case err != nil || key.IsNull() || from.IsNull() || len(args) > 3 || !t.IsObjectType() && !t.IsMapType():
		return cty.NilVal, errors.New("it takes a map, a key and a default")
	case t.IsObjectType() && t.HasAttribute(key.AsString()):
		return from.GetAttr(key.AsString()).WithMarks(marks, keyMarks), nil
	case t.IsMapType() && from.HasIndex(key).True():
		return from.Index(key).WithMarks(marks, keyMarks), nil
	case len(args) == 3:
		return args[2].WithMarks(marks, keyMarks), nil
	}
	return cty.NilVal, fmt.Errorf("the map has no key %q", key.AsString())
})

var sensitiveFunc = transparent(1, false, func(args []cty.Value) (cty.Value, error) { return args[0].Mark(sensitive), nil })

var nonsensitiveFunc = transparent(1, false, func(args []cty.Value) (cty.Value, error) {
	v, marks := args[0].UnmarkDeep()
	if _, missing := marks[unavailable]; missing && !v.IsWhollyKnown() {
		return cty.NilVal, errors.New("a sensitive variable has no value")
	}
	return v, nil
})

var isSensitiveFunc = transparent(1, false, func(args []cty.Value) (cty.Value, error) { return cty.BoolVal(args[0].IsMarked()), nil })
