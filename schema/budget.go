package schema

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// maxWork bounds a whole evaluation. A unit is one value handled or eight bytes
// of text; a turn of a for expression costs turnCost and more for a large body.
const (
	maxWork     = 30_000_000
	turnCost    = 16
	maxExponent = 4096
)

// budget stops an evaluation that expands past the limits. HCL cannot be
// interrupted, so a spent budget panics with its refusal, and Load recovers.
type budget struct {
	spent   int
	refusal *hcl.Diagnostic
}

func (b *budget) refuse(at hcl.Range, format string, args ...any) {
	if b.refusal == nil {
		b.refusal = Errorf(at, "Limit exceeded", format, args...)
	}
	panic(b)
}

// charge also stops a run whose refusal was swallowed by try or can.
func (b *budget) charge(at hcl.Range, units int) {
	b.spent += min(units, maxWork+1)
	if b.spent > maxWork || b.refusal != nil {
		b.refuse(at, "Evaluation expands past the limit of %d million steps (about a million list elements). Look for nested for expressions or values that double.", maxWork/1_000_000)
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
		if e := v.AsBigFloat().MantExp(nil); e > maxExponent || e < -maxExponent {
			b.refuse(at, "A number has more than 1,200 digits.")
		}
		b.charge(at, 2)
	case v.CanIterateElements():
		b.charge(at, 4)
		for it := v.ElementIterator(); it.Next(); {
			_, e := it.Element()
			b.weigh(at, e, depth+1)
		}
	default:
		b.charge(at, 1)
	}
}

// metered charges for an expression's result. The parentheses node makes the
// inner expression visible to HCL's walkers.
type metered struct {
	*hclsyntax.ParenthesesExpr
	budget *budget
	// perElement, if set, is charged for each element instead of the size.
	perElement int
}

func (m metered) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := m.Expression.Value(ctx)
	if m.perElement == 0 {
		m.budget.weigh(m.SrcRange, v, 0)
	} else if plain, _ := v.Unmark(); plain.IsKnown() && !plain.IsNull() && plain.CanIterateElements() {
		m.budget.charge(m.SrcRange, plain.LengthInt()*m.perElement)
	}
	return v, diags
}

// meter puts charges at every place in an expression where work can multiply.
func (b *budget) meter(expr hclsyntax.Expression) {
	var nodes []hclsyntax.Node
	_ = hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics {
		nodes = append(nodes, n)
		return nil
	})
	wrap := func(e *hclsyntax.Expression, perElement int) {
		if lit, ok := (*e).(*hclsyntax.LiteralValueExpr); ok && lit.Val.Type() == cty.String && lit.SrcRange.End.Byte-lit.SrcRange.Start.Byte < 64 {
			return
		}
		*e = metered{&hclsyntax.ParenthesesExpr{Expression: *e, SrcRange: (*e).Range()}, b, perElement}
	}
	for _, n := range nodes {
		switch n := n.(type) {
		case *hclsyntax.ForExpr:
			wrap(&n.CollExpr, turnCost+2*countNodes(n.KeyExpr, n.ValExpr, n.CondExpr))
			wrap(&n.ValExpr, 0)
			if n.KeyExpr != nil {
				wrap(&n.KeyExpr, 0)
			}
		case *hclsyntax.SplatExpr:
			wrap(&n.Source, turnCost)
		case *hclsyntax.TemplateExpr:
			for i := range n.Parts {
				if !n.IsStringLiteral() {
					wrap(&n.Parts[i], 0)
				}
			}
		case *hclsyntax.FunctionCallExpr:
			for i := range n.Args {
				wrap(&n.Args[i], 0)
			}
		case *hclsyntax.ConditionalExpr:
			wrap(&n.TrueResult, 0)
			wrap(&n.FalseResult, 0)
		case *hclsyntax.BinaryOpExpr:
			wrap(&n.LHS, 0)
			wrap(&n.RHS, 0)
		}
	}
}

func countNodes(exprs ...hclsyntax.Expression) int {
	n := 0
	for _, e := range exprs {
		if e != nil {
			_ = hclsyntax.VisitAll(e, func(hclsyntax.Node) hcl.Diagnostics { n++; return nil })
		}
	}
	return n
}
