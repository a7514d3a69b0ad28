package akri

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"dynctl/providers"
	"dynctl/providers/internal/pod"
	"dynctl/providers/internal/quantity"
	"dynctl/providers/internal/shape"
)

func configurationKind() *providers.Kind {
	return &providers.Kind{
		Group: group, Name: "Configuration", Plural: "configurations", Versions: []string{apiVersion}, Install: install,
		Strict: true,
		Check:  check, CheckAll: checkNames,
		CheckPath: func(_ string, p providers.Path) error { return shape.CheckPath[configuration](p) },
		Needs:     func(body providers.Body) []providers.Lookup { return pod.Lookups(references(body)) },
		Foresee: func(body providers.Body, facts providers.Facts) []providers.Finding {
			return pod.Missing(references(body), facts)
		},
		Equivalent: equivalent, Replace: replace, Impact: impact, Explain: explain,
	}
}

func instanceKind() *providers.Kind {
	return &providers.Kind{
		Group: group, Name: "Instance", Plural: "instances", Versions: []string{apiVersion}, Install: install,
		Protected: func(_ providers.Body, managers []string) string {
			if slices.Contains(managers, "dynctl") {
				return ""
			}
			return "Akri's agents write Instances; declare the device instead"
		},
	}
}

func references(body providers.Body) []pod.Reference {
	spec, at := brokerPodSpec(body)
	out := pod.References(providers.KeyOf(body).Namespace, spec, at)
	list, _ := propertiesPath.Get(body).([]any)
	for i, item := range list {
		for field, kind := range keyReferences {
			ref := providers.Field[providers.Body](item, "valueFrom", field)
			if name, _ := ref["name"].(string); name != "" && ref["optional"] != true {
				key := providers.Key{Kind: kind, Namespace: cmp.Or(providers.Field[string](ref, "namespace"), "default"), Name: name}
				out = append(out, pod.Reference{Key: key, Path: pod.ItemPath(propertiesPath, list, i)})
			}
		}
	}
	return out
}

func equivalent(at providers.Path, a, b any) bool {
	if slices.Equal(at, detailsPath) {
		return sameDetails(a, b)
	}
	return quantity.Equivalent(at, a, b)
}

// replace compares with the handler as it was applied, which is the one that
// the agents run. They never saw a hand edit, so reverting one needs no more
// than an update.
func replace(t providers.Transition) string {
	if t.Live == nil || t.Next == nil {
		return ""
	}
	for _, field := range []string{"name", "discoveryDetails", "discoveryProperties"} {
		at := handlerPath.Field(field)
		live, next := at.Get(t.Live), at.Get(t.Next)
		running := live
		if t.Applied != nil {
			running = at.Get(t.Applied)
		}
		// Applied lacks the paths in ignore_changes.
		ignored := sameHandlerPart(at, live, next) && within(running, next)
		if !ignored && !sameHandlerPart(at, running, next) {
			return "Akri ignores edits to the handler"
		}
	}
	return ""
}

func sameHandlerPart(at providers.Path, a, b any) bool {
	empty := func(v any) bool { list, ok := v.([]any); return v == nil || ok && len(list) == 0 }
	return empty(a) && empty(b) || equivalent(at, a, b)
}

// within reports whether whole has every value that part has.
func within(part, whole any) bool {
	holds := true
	providers.Walk(providers.Body{"value": part}, func(at providers.Path, value any) bool {
		switch value.(type) {
		case nil, providers.Body, []any:
		default:
			holds = holds && at[1:].Get(whole) == value
		}
		return holds
	})
	return holds
}

func impact(t providers.Transition) providers.Effect {
	changes := func(field string) bool {
		return slices.ContainsFunc(t.Changed, func(p providers.Path) bool { return p.Under(providers.NewPath("spec", field)) })
	}
	switch {
	case t.Live == nil:
	case t.Next == nil:
		return providers.Effect{Impact: providers.Outage, Summary: "withdraws its devices and stops their brokers"}
	case t.Replace:
		return providers.Effect{Impact: providers.Outage, Summary: "withdraws its devices and stops their brokers until they are found again"}
	case changes("brokerSpec") || changes("brokerProperties") || changes("instanceServiceSpec") || changes("configurationServiceSpec"):
		return providers.Effect{Impact: providers.Restart, Summary: "takes effect as brokers restart; older Akri agents restart them at once"}
	case changes("capacity"):
		return providers.Effect{Impact: providers.Scale, Summary: "devices in use keep their slot count until Akri's agent restarts"}
	}
	return providers.Effect{}
}

func explain(body providers.Body, at providers.Path, before, after any) []providers.Term {
	term := func(subject, label string) []providers.Term {
		return []providers.Term{{Subject: subject, Label: label, Before: before, After: after}}
	}
	if len(at) < 2 || at[0].Name != "spec" {
		return nil
	}
	switch field := at[1].Name; {
	case field == "capacity":
		return term("", "capacity")
	case field == "brokerProperties" && len(at) == 3:
		return term("", "properties "+at[2].Name)
	case slices.Equal(at, handlerPath.Field("name")):
		return term("", "handler")
	case slices.Equal(at, detailsPath):
		return explainDetails(handlerNamed(providers.Field[string](body, "spec", "discoveryHandler", "name")), before, after)
	case at.Under(propertiesPath) && len(at) > 3 && !at[3].IsIndex():
		terms := pod.ExplainContainer("", slices.Concat(providers.NewPath("env"), at[3:]), before, after)
		terms[0].Label = "discovery_properties" + strings.TrimPrefix(terms[0].Label, "env")
		return terms
	case strings.HasSuffix(field, "ServiceSpec") && len(at) > 3 && at[3].Key == "name":
		label := strings.Replace(at[4:].String(), "targetPort", "target_port", 1)
		return term("service."+at[3].Name, strings.TrimSpace(label+" ("+strings.TrimSuffix(field, "ServiceSpec")+")"))
	}
	spec, podPath := brokerPodSpec(body)
	if n := len(podPath); at.Under(podPath.Field("containers", "*", "*")) {
		subject := "broker"
		if len(providers.Field[[]any](spec, "containers")) > 1 {
			subject += "." + at[n+1].Name
		}
		return pod.ExplainContainer(subject, at[n+2:], before, after)
	}
	return nil
}

// explainDetails gives a term for each setting, if settings tell the whole change.
func explainDetails(h *handler, before, after any) []providers.Term {
	old, okOld := meaning(before).(providers.Body)
	next, okNext := meaning(after).(providers.Body)
	if h == nil || !okOld || !okNext {
		return nil
	}
	var terms []providers.Term
	for _, s := range h.settings {
		a, b := s.shown(old), s.shown(next)
		if !reflect.DeepEqual(a, b) {
			terms = append(terms, providers.Term{Subject: h.block, Label: s.Name, Before: a, After: b})
		}
		old, next = s.at.With(old, nil), s.at.With(next, nil)
	}
	if !reflect.DeepEqual(old, next) {
		return nil
	}
	return terms
}

// shown is a setting's value as the block would have it.
func (s setting) shown(details providers.Body) any {
	value := s.at.Get(details)
	if value == nil {
		return s.fallback
	}
	f, _ := value.(providers.Body)
	switch {
	case s.filter && len(f) == 1 && f["items"] != nil:
		return providers.Body{"include": f["items"]}
	case s.filter && len(f) == 2 && f["action"] == "Exclude":
		return providers.Body{"exclude": f["items"]}
	}
	return value
}
