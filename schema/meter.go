package schema

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// metered passes an expression's result through a charge. The parentheses node
// makes the inner expression visible to HCL's walkers.
type metered struct {
	*hclsyntax.ParenthesesExpr
	charge charge
}

type charge func(at hcl.Range, v cty.Value) cty.Value

func (m metered) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := m.Expression.Value(ctx)
	return m.charge(m.SrcRange, v), diags
}

func wrap(e *hclsyntax.Expression, c charge) {
	if v, ok := literalValue(*e); !ok || v.Type() == cty.String && len(v.AsString()) > 64 {
		*e = metered{parentheses(*e), c}
	}
}

func parentheses(e hclsyntax.Expression) *hclsyntax.ParenthesesExpr {
	return &hclsyntax.ParenthesesExpr{Expression: e, SrcRange: e.Range()}
}

func (b *budget) bySize(at hcl.Range, v cty.Value) cty.Value {
	b.weigh(at, v, 0)
	return v
}

func (b *budget) byElement(cost int) charge {
	return func(at hcl.Range, v cty.Value) cty.Value {
		if plain, _ := v.Unmark(); plain.IsKnown() && !plain.IsNull() && plain.CanIterateElements() {
			b.charge(at, min(plain.LengthInt(), maxWork/cost+1)*cost)
		}
		return v
	}
}

// meter puts charges at every place in an expression where work can multiply.
// It reports whether the expression may refer to anything.
func (l *loader) meter(expr hclsyntax.Expression) (refers bool) {
	b := l.budget
	var nodes []hclsyntax.Node
	_ = hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics {
		nodes = append(nodes, n)
		return nil
	})
	for _, n := range nodes {
		switch n := n.(type) {
		case *hclsyntax.LiteralValueExpr:
			b.checkNumber(n.SrcRange, n.Val)
		case *hclsyntax.ScopeTraversalExpr:
			refers = true
			b.checkIndexes(n.Traversal)
		case *hclsyntax.RelativeTraversalExpr:
			b.checkIndexes(n.Traversal)
		case *hclsyntax.IndexExpr:
			wrap(&n.Key, b.bySize)
		case *hclsyntax.ObjectConsKeyExpr:
			if _, bare := n.Wrapped.(*hclsyntax.ScopeTraversalExpr); !bare {
				wrap(&n.Wrapped, b.bySize)
			}
		case *hclsyntax.ForExpr:
			wrap(&n.CollExpr, b.byElement(turnCost+2*countNodes(n.KeyExpr, n.ValExpr, n.CondExpr)))
			wrap(&n.ValExpr, b.bySize)
			if n.KeyExpr != nil {
				wrap(&n.KeyExpr, b.bySize)
			}
		case *hclsyntax.SplatExpr:
			wrap(&n.Source, b.byElement(turnCost+2*countNodes(n.Each)))
		case *hclsyntax.TemplateExpr:
			if !n.IsStringLiteral() {
				for i := range n.Parts {
					wrap(&n.Parts[i], b.bySize)
				}
			}
		case *hclsyntax.FunctionCallExpr:
			l.meterCall(n)
		case *hclsyntax.ConditionalExpr:
			b.meterConditional(n)
		case *hclsyntax.BinaryOpExpr:
			wrap(&n.LHS, b.bySize)
			wrap(&n.RHS, b.bySize)
		}
	}
	return refers
}

func (b *budget) checkIndexes(steps hcl.Traversal) {
	for _, step := range steps {
		if index, ok := step.(hcl.TraverseIndex); ok {
			b.checkNumber(index.SrcRange, index.Key)
		}
	}
}

// collectors are the functions that make a collection of an argument of any type.
var collectors = map[string]cty.Type{"tolist": cty.List(anything), "toset": cty.Set(anything), "tomap": cty.Map(anything)}

func (l *loader) meterCall(call *hclsyntax.FunctionCallExpr) {
	b := l.budget
	f, known := l.functions[call.Name]
	if !known {
		return
	}
	params := f.Params()
	for i, arg := range call.Args {
		want, collects := collectors[call.Name]
		switch {
		case call.ExpandFinal && i == len(call.Args)-1:
			want = anything
		case collects:
		case i < len(params):
			want = params[i].Type
		case f.VarParam() != nil:
			want = f.VarParam().Type
		default:
			continue
		}
		_, named := arg.(*hclsyntax.ScopeTraversalExpr)
		// These two do not read a collection through, and for_each calls them for each of its entries.
		shallow := named && i == 0 && (call.Name == "lookup" || call.Name == "length")
		// Literals are charged too: a call swallows a refusal, and the next charge repeats it.
		call.Args[i] = metered{parentheses(arg), func(at hcl.Range, v cty.Value) cty.Value {
			if shallow && v.Type() != cty.String {
				return cty.CapsuleVal(sealed, &v)
			}
			return b.gather(at, b.bySize(at, v), want)
		}}
	}
}

func (b *budget) meterConditional(n *hclsyntax.ConditionalExpr) {
	if isEmpty(n.TrueResult) || isEmpty(n.FalseResult) {
		wrap(&n.Condition, b.bySize)
		n.TrueResult = branch{parentheses(n.TrueResult), n.Condition, cty.False}
		n.FalseResult = branch{parentheses(n.FalseResult), n.Condition, cty.True}
		return
	}
	both := func(at hcl.Range, v cty.Value) cty.Value {
		b.unify(at, b.bySize(at, v))
		return v
	}
	wrap(&n.TrueResult, both)
	wrap(&n.FalseResult, both)
}

func isEmpty(e hclsyntax.Expression) bool {
	switch e := e.(type) {
	case *hclsyntax.TupleConsExpr:
		return len(e.Exprs) == 0
	case *hclsyntax.ObjectConsExpr:
		return len(e.Items) == 0
	}
	return false
}

// branch is one side of a conditional that has {} or [] on a side. When it is
// not taken it has no type, so that the other keeps its own: HCL would turn the
// numbers and booleans of a patch into strings, and take quadratic time over it.
type branch struct {
	*hclsyntax.ParenthesesExpr
	condition hclsyntax.Expression
	skipOn    cty.Value
}

func (b branch) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	condition, _ := b.condition.Value(ctx)
	if plain, _ := condition.Unmark(); !plain.IsKnown() || plain.RawEquals(b.skipOn) {
		return cty.DynamicVal, nil
	}
	return b.Expression.Value(ctx)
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
