package schema

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

func environment(entries []string) map[string]string {
	env := map[string]string{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}

// rootInputs gathers variable values, weakest first.
func (l *loader) rootInputs(decls *declarations) map[string]input {
	declared := decls.byKind["var"]
	inputs := map[string]input{}
	for _, d := range decls.order {
		// CI systems hand an empty string to a job that may not see a secret.
		if text, ok := l.env["DYNCTL_VAR_"+d.name]; ok && d.variable != nil && (text != "" || !d.variable.sensitive) {
			inputs[d.name] = l.textInput(d, text)
		}
	}
	for _, path := range decls.files.autoVars {
		l.fileInputs(path, declared, inputs)
	}
	for _, in := range l.options.Inputs {
		switch name, text, ok := strings.Cut(in.Assignment, "="); {
		case in.File != "":
			l.fileInputs(in.File, declared, inputs)
		case !ok:
			l.report(Errorf(hcl.Range{}, "Invalid --var", "Write --var NAME=VALUE."))
		case declared[name] == nil:
			l.report(l.undeclared(name, hcl.Range{}, declared))
		default:
			inputs[name] = l.textInput(declared[name], text)
		}
	}
	for name, encoded := range l.options.Recorded {
		value, err := decodeRecorded(encoded)
		if err != nil {
			l.report(Errorf(hcl.Range{}, "Damaged plan file", "Its value for var.%s cannot be read.", name))
			value = cty.DynamicVal
		}
		inputs[name] = input{value: value}
	}
	return inputs
}

func decodeRecorded(encoded json.RawMessage) (cty.Value, error) {
	if _, tooMuch := measureJSON(encoded); tooMuch != nil {
		return cty.NilVal, tooMuch
	}
	return ctyjson.Unmarshal(encoded, cty.DynamicPseudoType)
}

func (l *loader) undeclared(name string, at hcl.Range, declared map[string]*declaration) *hcl.Diagnostic {
	return Errorf(at, "Value for undeclared variable", "There is no variable %q.%s", name, suggestAmong(l, name, declared))
}

func (l *loader) textInput(d *declaration, text string) input {
	if d.variable.literal {
		return input{value: cty.StringVal(text)}
	}
	l.budget.charge(d.at, len(text))
	syntax, diags := parseText([]byte(text), "", hcl.InitialPos, false)
	l.meter(syntax)
	value, more := syntax.Value(nil)
	if diags.HasErrors() || more.HasErrors() {
		l.report(Errorf(d.at, "Invalid value for variable", `var.%s takes an HCL value such as ["a", "b"] or { key = "value" }.`, d.name))
		value = cty.DynamicVal
	}
	return input{value: value}
}

func (l *loader) fileInputs(path string, declared map[string]*declaration, inputs map[string]input) {
	body := l.parseFiles([]string{path})[0]
	// A variable file may hold secrets, so its lines are quoted only if none can.
	for _, d := range declared {
		if d.variable.sensitive {
			delete(l.config.Sources, path)
		}
	}
	if body == nil {
		return
	}
	for _, attr := range l.attributes(body) {
		if declared[attr.Name] == nil {
			// One file may serve several configurations.
			d := l.undeclared(attr.Name, attr.NameRange, declared)
			d.Severity = hcl.DiagWarning
			l.report(d)
			delete(l.config.Sources, path)
			continue
		}
		inputs[attr.Name] = input{value: l.constant(attr), at: attr.Expr.Range()}
	}
}

// forgetSecretVariables keeps out of saved plans the variables that feed a
// secret although nobody marked them as sensitive.
func (l *loader) forgetSecretVariables() {
	secrets := union(l.config.Secrets)
	if len(secrets) == 0 {
		return
	}
	joined := strings.Join(secrets, "\x00")
	for name, value := range l.supplied {
		for _, v := range cty.DeepValues(value) {
			if !v.Type().IsPrimitiveType() || v.IsNull() {
				continue
			}
			raw, _ := primitive(v)
			text, _ := Text(raw)
			if _, found := slices.BinarySearch(secrets, text); found || len(text) >= 2*minSecret && strings.Contains(joined, text) {
				delete(l.config.Variables, name)
				break
			}
		}
	}
}
