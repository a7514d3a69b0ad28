package pod

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"dynctl/providers"
)

// ExplainContainer puts a change at rest, a path below a container, in the
// configuration's terms. It gives nothing for the container as a whole.
func ExplainContainer(subject string, rest providers.Path, before, after any) []providers.Term {
	if len(rest) == 0 {
		return nil
	}
	var terms []providers.Term
	label := rest.String()
	switch rest[0].Name {
	case "env", "envs":
		terms = explainEnv(rest, before, after)
	case "args", "command":
		terms = explainFlags(before, after)
	case "resources":
		terms = explainResources(rest, before, after)
	case "volumeMounts":
		if len(rest) > 1 && !rest[1].IsIndex() {
			label = strings.TrimSpace("mount " + rest[1].Name + " " + rest[2:].String())
		}
	case "workingDir":
		label = "working_dir"
	case "envFrom":
		label = "env_from" + label[len("envFrom"):]
	}
	if terms == nil {
		terms = []providers.Term{{Label: label, Before: before, After: after}}
	}
	for i := range terms {
		terms[i].Subject = subject
	}
	return terms
}

// differences gives a term for each entry that differs.
func differences(prefix string, before, after providers.Body) []providers.Term {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	var terms []providers.Term
	for _, name := range slices.Compact(names) {
		if !reflect.DeepEqual(before[name], after[name]) {
			terms = append(terms, providers.Term{Label: prefix + name, Before: before[name], After: after[name]})
		}
	}
	return terms
}

func explainEnv(rest providers.Path, before, after any) []providers.Term {
	switch {
	case len(rest) == 1:
		old, okOld := envValues(before)
		next, okNext := envValues(after)
		if !okOld || !okNext {
			return nil
		}
		terms := differences("env ", old, next)
		if a, b := commonNames(before, next), commonNames(after, old); !slices.Equal(a, b) {
			terms = append(terms, providers.Term{Label: "env order", Before: a, After: b})
		}
		return terms
	case rest[1].Key != "name":
		return nil
	case len(rest) == 2:
		return []providers.Term{{Label: "env " + rest[1].Name, Before: envValue(before), After: envValue(after)}}
	case len(rest) == 3:
		return []providers.Term{{Label: "env " + rest[1].Name, Before: before, After: after}}
	}
	return []providers.Term{{Label: "env " + rest[1].Name + " " + rest[3:].String(), Before: before, After: after}}
}

func envValue(item any) any {
	entry, ok := item.(providers.Body)
	switch {
	case !ok:
		return item
	case entry["valueFrom"] != nil:
		return entry["valueFrom"]
	case entry["value"] != nil:
		return entry["value"]
	}
	return ""
}

func envValues(value any) (providers.Body, bool) {
	list, isList := value.([]any)
	out := providers.Body{}
	for _, item := range list {
		out[providers.ItemName(item, "name")] = envValue(item)
	}
	return out, value == nil || isList && len(out) == len(list) && out[""] == nil
}

func commonNames(value any, other providers.Body) []any {
	list, _ := value.([]any)
	var names []any
	for _, item := range list {
		if name := providers.ItemName(item, "name"); other[name] != nil {
			names = append(names, name)
		}
	}
	return names
}

func explainResources(rest providers.Path, before, after any) []providers.Term {
	leaves := func(value any) providers.Body {
		out := providers.Body{}
		providers.Walk(value, func(at providers.Path, v any) bool {
			if _, isMap := v.(providers.Body); isMap || v == nil {
				return isMap
			}
			var names []string
			for _, step := range slices.Concat(rest, at) {
				names = append(names, step.Name)
			}
			out[strings.Join(names, ".")] = v
			return false
		})
		return out
	}
	return differences("", leaves(before), leaves(after))
}
