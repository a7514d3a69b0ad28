// Package pod holds what blocks and kinds share about pod specs: environment,
// resources, references to other objects, health and explanations.
package pod

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"dynctl/providers"
	"dynctl/providers/internal/patch"
	"dynctl/schema"
)

// Functions give env values that come from elsewhere, as { valueFrom = ... }.
var Functions = map[string]function.Function{
	"field": function.New(&function.Spec{
		Description: "An env value from a field of the pod, such as `metadata.uid`.",
		Params:      []function.Parameter{{Name: "path", Type: cty.String}},
		Type:        function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return valueFrom("fieldRef", map[string]cty.Value{"fieldPath": args[0]}), nil
		},
	}),
	"secret_key": function.New(&function.Spec{
		Description: "An env value from a key of a `secret` block, or of an existing Secret by name.",
		Params:      []function.Parameter{{Name: "secret", Type: cty.DynamicPseudoType}, {Name: "key", Type: cty.String}},
		Type:        function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			name := args[0]
			if t := name.Type(); t.IsObjectType() && t.HasAttribute("name") && isSecret(name) {
				name = name.GetAttr("name")
			}
			if name.Type() != cty.String || name.IsNull() {
				return cty.NilVal, function.NewArgErrorf(0, "must be a secret block or the name of a Secret")
			}
			return valueFrom("secretKeyRef", map[string]cty.Value{"name": name, "key": args[1]}), nil
		},
	}),
}

// isSecret is false for a reference to a block that cannot make a Secret.
func isSecret(reference cty.Value) bool {
	if !reference.Type().HasAttribute("address") {
		return true
	}
	address := reference.GetAttr("address")
	if address.Type() != cty.String || address.IsNull() || !address.IsKnown() {
		return false
	}
	text := "." + address.AsString()
	return strings.Contains(text, ".secret.") || strings.Contains(text, ".manifest.")
}

func valueFrom(source string, fields map[string]cty.Value) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"valueFrom": cty.ObjectVal(map[string]cty.Value{source: cty.ObjectVal(fields)})})
}

// Env turns an env attribute into Kubernetes' list. A list keeps its order. A
// map is sorted, except that a variable follows those that it names as $(X).
func Env(_ *schema.Block, v schema.Value) ([]any, hcl.Diagnostics) {
	switch raw := v.Raw.(type) {
	case nil:
		return nil, nil
	case []any:
		return envFromList(v)
	case map[string]any:
		var out []any
		var diags hcl.Diagnostics
		for _, name := range envOrder(raw) {
			if item := envItem(name, raw[name]); item != nil {
				out = append(out, item)
			} else {
				diags = append(diags, schema.Errorf(v.At(name).Range, "Invalid env", "The value of %q must be a string, a number, a bool, field(...) or secret_key(...).", name))
			}
		}
		return out, diags
	}
	return nil, hcl.Diagnostics{schema.Errorf(v.Range, "Invalid env", "env must be a map of names to values, or a list as in Kubernetes.")}
}

func envFromList(v schema.Value) (out []any, diags hcl.Diagnostics) {
	for i, raw := range v.List() {
		item, _ := raw.(providers.Body)
		name, _ := item["name"].(string)
		switch source := envItem(name, item["value"]); {
		case raw == nil:
		case name == "":
			diags = append(diags, schema.Errorf(v.Index(i).Range, "Invalid env", "Each element of an env list is an object with a name, and a value or valueFrom."))
		case source != nil && len(item) == 2:
			out = append(out, source)
		default:
			cleaned := patch.Apply(nil, providers.Body{"env": []any{item}})
			out = append(out, providers.Field[[]any](cleaned, "env")...)
		}
	}
	return out, diags
}

// envItem is nil for a value that no variable can have.
func envItem(name string, value any) providers.Body {
	if text, ok := schema.Text(value); ok {
		return providers.Body{"name": name, "value": text}
	}
	if m, _ := value.(providers.Body); len(m) == 1 && len(providers.Field[providers.Body](m, "valueFrom")) > 0 {
		return patch.Apply(providers.Body{"name": name}, m)
	}
	return nil
}

// envOrder lists the names that are not null. The order is part of what a
// configuration renders, and another would restart pods: it must never change.
func envOrder(env map[string]any) []string {
	order := make([]string, 0, len(env))
	seen := make(map[string]bool, len(env))
	var visit func(name string)
	visit = func(name string) {
		if seen[name] || env[name] == nil {
			return
		}
		seen[name] = true
		text, _ := env[name].(string)
		for _, named := range namedVariables(text) {
			visit(named)
		}
		order = append(order, name)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		visit(name)
	}
	return order
}

// namedVariables finds each $(X), sorted. To the kubelet $$ is an escaped $.
func namedVariables(text string) []string {
	var names []string
	for {
		_, rest, ok := strings.Cut(text, "$")
		if !ok || rest == "" {
			break
		}
		if text = rest[1:]; rest[0] == '(' {
			name, after, closed := strings.Cut(text, ")")
			if !closed {
				break
			}
			names, text = append(names, name), after
		}
	}
	slices.Sort(names)
	return names
}

// ImportEnv returns the map form of an env list if that renders back as the
// same list, and otherwise the list. It is nil for an empty one.
func ImportEnv(list []any) any {
	if len(list) == 0 {
		return nil
	}
	values, written := providers.Body{}, providers.Body{}
	var names []string
	for _, item := range list {
		name := providers.Field[string](item, "name")
		value := providers.Field[any](item, "value")
		written[name] = value
		if source := providers.Field[providers.Body](item, "valueFrom"); source != nil {
			value, written[name] = providers.Body{"valueFrom": source}, importSource(source)
		}
		if name == "" || !reflect.DeepEqual(item, envItem(name, value)) {
			return list
		}
		values[name], names = value, append(names, name)
	}
	if !slices.Equal(names, envOrder(values)) {
		return list
	}
	return written
}

func importSource(source providers.Body) any {
	field, secret := providers.Field[providers.Body](source, "fieldRef"), providers.Field[providers.Body](source, "secretKeyRef")
	path, name, key := providers.Field[string](field, "fieldPath"), providers.Field[string](secret, "name"), providers.Field[string](secret, "key")
	switch {
	case len(source) == 1 && len(field) == 1 && path != "":
		return providers.Expr{Function: "field", Args: []any{path}}
	case len(source) == 1 && len(secret) == 2 && name != "" && key != "":
		return providers.Expr{Function: "secret_key", Args: []any{name, key}}
	}
	return providers.Body{"valueFrom": source}
}
