package schema

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

type variable struct {
	typ      cty.Type
	defaults *typeexpr.Defaults
	// fallback is the default, or cty.NilVal.
	fallback cty.Value
	// literal is set when a value from a flag or the environment is plain text.
	literal, sensitive, nullable bool
	validations                  []validation
}

type validation struct{ condition, message *expression }

// input is a value supplied for a variable.
type input struct {
	value cty.Value
	at    hcl.Range
	deps  []string
}

var (
	variableSchema = &hcl.BodySchema{
		Attributes: []hcl.AttributeSchema{{Name: "type"}, {Name: "default"}, {Name: "description"}, {Name: "sensitive"}, {Name: "nullable"}},
		Blocks:     []hcl.BlockHeaderSchema{{Type: "validation"}},
	}
	validationSchema = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "condition", Required: true}, {Name: "error_message", Required: true}}}
)

func (l *loader) declareVariable(block *hcl.Block) *variable {
	content := l.content(block.Body, variableSchema)
	attrs := content.Attributes
	v := &variable{
		typ: cty.DynamicPseudoType, literal: true,
		sensitive: l.constantBool(attrs["sensitive"], false), nullable: l.constantBool(attrs["nullable"], true),
	}
	if attr := attrs["type"]; attr != nil {
		var diags hcl.Diagnostics
		v.typ, v.defaults, diags = typeexpr.TypeConstraintWithDefaults(l.typeExpression(attr))
		l.report(diags...)
		v.literal = v.typ.IsPrimitiveType()
	}
	if attr := attrs["default"]; attr != nil {
		v.fallback = l.conform(block.Labels[0], v, input{value: l.constant(attr), at: attr.Expr.Range()})
		if t := v.fallback.Type(); attrs["type"] == nil && (t.IsObjectType() || t.IsTupleType()) {
			v.literal = false
		}
	}
	for _, b := range content.Blocks {
		a := l.content(b.Body, validationSchema).Attributes
		if a["condition"] != nil && a["error_message"] != nil {
			v.validations = append(v.validations, validation{l.expression(a["condition"]), l.expression(a["error_message"])})
		}
	}
	return v
}

// typeExpression bounds a type: the defaults of optional attributes are evaluated.
func (l *loader) typeExpression(attr *hcl.Attribute) hcl.Expression {
	syntax, native := attr.Expr.(hclsyntax.Expression)
	if !native {
		syntax = l.fromJSON(attr.Expr, true)
	}
	_ = hclsyntax.VisitAll(syntax, func(n hclsyntax.Node) hcl.Diagnostics {
		if call, ok := n.(*hclsyntax.FunctionCallExpr); ok && call.Name == "optional" && len(call.Args) == 2 {
			l.meter(call.Args[1])
		}
		return nil
	})
	return syntax
}

func (l *loader) conform(name string, v *variable, in input) cty.Value {
	value := in.value
	if v.defaults != nil && !value.IsNull() {
		value = v.defaults.Apply(value)
	}
	value, err := convert.Convert(l.budget.gather(in.at, value, v.typ), v.typ)
	if err != nil {
		l.report(Errorf(in.at, "Invalid value for variable", "var.%s must be %s: %s.", name, typeexpr.TypeString(v.typ), err))
		return cty.DynamicVal
	}
	return value
}

func (s *scope) evaluateVariable(d *declaration) (cty.Value, []string) {
	v := d.variable
	in, given := s.inputs[d.name]
	given = given && (v.nullable || !in.value.IsNull())
	if in.at.Filename == "" {
		in.at = d.at
	}
	var value cty.Value
	switch {
	case given:
		s.budget.weigh(in.at, in.value, 0)
		value = s.conform(d.name, v, in)
	case v.fallback.Type() != cty.NilType:
		value = v.fallback
	case s.parent != nil:
		s.report(Errorf(s.calledAt, "Missing required argument", "The module's variable %q has no default.", d.name))
		return cty.DynamicVal, nil
	case v.sensitive && v.literal:
		// A job that only plans need not know secrets.
		s.secretMissing = true
		return cty.UnknownVal(v.typ).WithMarks(cty.NewValueMarks(sensitive, unavailable)), nil
	default:
		s.report(Errorf(d.at, "No value for variable", "Set it with --var %s=VALUE, DYNCTL_VAR_%[1]s, --var-file or a *.auto.vars.hcl file.", d.name))
		return cty.DynamicVal, nil
	}
	if v.sensitive {
		value = value.Mark(sensitive)
		_, _ = (&converter{loader: s.loader, at: d.at}).plain(value, false) // notes the secrets
	} else if given && s.parent == nil {
		if encoded, err := ctyjson.Marshal(value, cty.DynamicPseudoType); err == nil {
			s.config.Variables[d.name], s.supplied[d.name] = encoded, value
		}
	}
	// Its validations refer to the variable itself.
	r := s.results[d]
	r.value, r.done = value, true
	if !s.valid(d, in.at) {
		value = cty.DynamicVal
	}
	return value, in.deps
}

func (s *scope) valid(d *declaration, at hcl.Range) bool {
	valid := true
	for _, rule := range d.variable.validations {
		ctx, _ := s.context(rule.message.references(slices.Clip(rule.condition.refs), nil))
		holds, _ := s.value(rule.condition, ctx).Unmark()
		if !holds.IsKnown() && s.secretMissing {
			continue // the run that has the secret checks it
		}
		if v, ok := s.typed(&Attr{Name: "condition", Type: Bool}, holds, rule.condition.syntax); !ok || v.Bool() {
			continue
		}
		message, _ := s.typed(&Attr{Name: "error_message", Type: String}, s.value(rule.message, ctx), rule.message.syntax)
		text := message.Str()
		if message.sensitive {
			text = "The message is withheld, since it holds a sensitive value."
		}
		s.report(Errorf(at, "Invalid value for var."+d.name, "%s", text))
		valid = false
	}
	return valid
}
