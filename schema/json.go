package schema

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// fromJSON rebuilds an expression of a .hcl.json file in native syntax. HCL's
// JSON reader parses each string anew on every evaluation, out of reach of the
// limits. With bare set, strings are references rather than templates.
func (l *loader) fromJSON(expr hcl.Expression, bare bool) hclsyntax.Expression {
	at := expr.Range()
	if items, diags := hcl.ExprList(expr); !diags.HasErrors() {
		out := &hclsyntax.TupleConsExpr{SrcRange: at, OpenRange: at}
		for _, item := range items {
			out.Exprs = append(out.Exprs, l.fromJSON(item, bare))
		}
		return out
	}
	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		out := &hclsyntax.ObjectConsExpr{SrcRange: at, OpenRange: at}
		for _, p := range pairs {
			out.Items = append(out.Items, hclsyntax.ObjectConsItem{KeyExpr: l.fromJSON(p.Key, false), ValueExpr: l.fromJSON(p.Value, false)})
		}
		return out
	}
	v, diags := expr.Value(nil)
	l.report(diags...)
	if v.Type() != cty.String || v.IsNull() {
		return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: at}
	}
	if text := v.AsString(); !bare && !strings.Contains(text, "${") && !strings.Contains(text, "%{") {
		return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: at}
	}
	l.budget.charge(at, len(v.AsString()))
	start := hcl.Pos{Line: at.Start.Line, Column: at.Start.Column + 1, Byte: at.Start.Byte + 1}
	syntax, diags := parseText([]byte(v.AsString()), at.Filename, start, !bare)
	l.report(diags...)
	return syntax
}

// parseText parses a template or an expression within the limits. On an error
// the result evaluates to an unknown value.
func parseText(src []byte, name string, start hcl.Pos, template bool) (hclsyntax.Expression, hcl.Diagnostics) {
	unknown := &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: hcl.Range{Filename: name, Start: start, End: start}}
	seen, tooMuch := measure(src, template)
	if tooMuch != nil {
		return unknown, hcl.Diagnostics{Errorf(lineRange(name, start.Line+tooMuch.line-1), "Limit exceeded", "%s", tooMuch.what)}
	}
	parse := hclsyntax.ParseExpression
	if template {
		parse = hclsyntax.ParseTemplate
	}
	syntax, diags := parse(src[:seen.pos], name, start)
	if diags = seen.syntaxError(name, start.Line, diags); diags.HasErrors() {
		return unknown, diags
	}
	return syntax, diags
}
