package schema

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// value evaluates an expression. After an error the value is unknown.
func (l *loader) value(e *expression, ctx *hcl.EvalContext) cty.Value {
	return l.syntaxValue(e.syntax, ctx)
}

func (l *loader) syntaxValue(syntax hclsyntax.Expression, ctx *hcl.EvalContext) cty.Value {
	l.budget.charge(syntax.Range(), 1)
	if v, ok := literalValue(syntax); ok {
		return v
	}
	v, diags := syntax.Value(ctx)
	l.budget.charge(syntax.Range(), len(diags)*turnCost)
	for _, d := range diags[:min(len(diags), 20)] {
		// Inside a for expression, the elements of a sensitive collection have lost their mark.
		l.report(l.explain(d, l.usesSensitive(d.Expression, d.EvalContext) || d.EvalContext != ctx && l.usesSensitive(syntax, ctx)))
	}
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return v
}

func (l *loader) usesSensitive(expr hcl.Expression, ctx *hcl.EvalContext) bool {
	return expr != nil && ctx != nil && slices.ContainsFunc(expr.Variables(), func(ref hcl.Traversal) bool {
		v, _ := ref.TraverseAbs(ctx)
		l.budget.weigh(ref.SourceRange(), v, 0)
		return v.ContainsMarked()
	})
}

// explain improves one of HCL's diagnostics, and keeps sensitive values out of it.
func (l *loader) explain(d *hcl.Diagnostic, withhold bool) *hcl.Diagnostic {
	out := &hcl.Diagnostic{Severity: d.Severity, Summary: d.Summary, Detail: d.Detail, Subject: d.Subject}
	if call, ok := d.Expression.(*hclsyntax.FunctionCallExpr); ok && slices.Contains(unstableFunctions, call.Name) {
		out.Detail = call.Name + "() would make two plans of one configuration differ, so it does not exist. Pass the value in as a variable."
		return out
	}
	if withhold && d.Summary != "Call to unknown function" {
		out.Detail = "The details are withheld, since the expression uses a sensitive value."
		return out
	}
	if d.Summary == "Unsupported attribute" && d.Subject != nil {
		out.Detail += l.suggestAttribute(d)
	}
	if strings.Contains(out.Detail, "goroutine ") {
		out.Detail, _, _ = strings.Cut(out.Detail, "\n")
	}
	if len(out.Detail) > maxDetail {
		out.Detail = strings.ToValidUTF8(out.Detail[:maxDetail], "") + "…"
	}
	return out
}

func (l *loader) suggestAttribute(d *hcl.Diagnostic) string {
	ref, ok := d.Expression.(*hclsyntax.ScopeTraversalExpr)
	if !ok || d.EvalContext == nil {
		return ""
	}
	for i, step := range ref.Traversal {
		if attr, ok := step.(hcl.TraverseAttr); ok && attr.SrcRange == *d.Subject {
			if parent, _ := ref.Traversal[:i].TraverseAbs(d.EvalContext); parent.Type().IsObjectType() {
				return suggestAmong(l, attr.Name, parent.Type().AttributeTypes())
			}
		}
	}
	return ""
}
