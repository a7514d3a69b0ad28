package dgd

import (
	"encoding/json"
	"slices"

	"dynctl/providers"
	"dynctl/providers/internal/pod"
)

const claimKind = "PersistentVolumeClaim"

// References finds the Secrets, ConfigMaps and claims that a graph needs and
// that the operator does not make for it.
func (g Graph) References() []pod.Reference {
	r := &referrer{namespace: providers.KeyOf(g.Body).Namespace}
	r.env(g.EnvAt().Get(g.Body), g.EnvAt())
	for i, pvc := range providers.Field[[]any](g.Spec, "pvcs") {
		r.add(claimKind, providers.Field[string](pvc, "name"), providers.NewPath("spec", "pvcs").Index(i))
	}
	for _, c := range g.Components {
		r.component(c)
	}
	created := g.CreatedClaims()
	return slices.DeleteFunc(r.found, func(ref pod.Reference) bool {
		return ref.Key.Kind == claimKind && slices.Contains(created, ref.Key.Name)
	})
}

// CreatedClaims names the claims that the operator makes, and deletes with the graph.
func (g Graph) CreatedClaims() []string {
	var names []string
	for _, pvc := range g.claims() {
		if providers.Field[bool](pvc, "create") {
			names = append(names, providers.Field[string](pvc, "name"))
		}
	}
	return names
}

// claims returns spec.pvcs, which v1beta1 carries in an annotation.
func (g Graph) claims() []any {
	carried, ok := g.Annotation("nvidia.com/dgd-spec")
	if g.Alpha || !ok {
		return providers.Field[[]any](g.Spec, "pvcs")
	}
	var body providers.Body
	if json.Unmarshal([]byte(carried), &body) != nil {
		return nil
	}
	return providers.Field[[]any](body, "spec", "pvcs")
}

type referrer struct {
	namespace string
	found     []pod.Reference
}

func (r *referrer) add(kind, name string, at providers.Path) {
	if name != "" {
		r.found = append(r.found, pod.Reference{Key: providers.Key{Kind: kind, Namespace: r.namespace, Name: name}, Path: at})
	}
}

// env reads a list of variables that stands outside a pod spec.
func (r *referrer) env(list any, at providers.Path) {
	if list == nil {
		return
	}
	wrapped := providers.Body{"mainContainer": providers.Body{"env": list}}
	for _, ref := range pod.References(r.namespace, wrapped, nil) {
		ref.Path = slices.Concat(at, ref.Path[2:])
		r.found = append(r.found, ref)
	}
}

func (r *referrer) component(c Component) {
	r.found = append(r.found, pod.References(r.namespace, c.Pod, c.PodAt())...)
	named := func(kind string, keys ...string) {
		if name := providers.Field[string](c.Body, keys...); name != "" {
			r.add(kind, name, c.At.Field(keys...))
		}
	}
	if !providers.Field[bool](c.Body, "eppConfig", "configMapRef", "optional") {
		named("ConfigMap", "eppConfig", "configMapRef", "name")
	}
	named(claimKind, "compilationCache", "pvcName")
	if c.Alpha {
		r.env(c.Body["envs"], c.At.Field("envs"))
		r.env(providers.Field[any](c.Body, "frontendSidecar", "envs"), c.At.Field("frontendSidecar", "envs"))
		named("Secret", "envFromSecret")
		named("Secret", "frontendSidecar", "envFromSecret")
		named("Secret", "ingress", "tls", "secretName")
		r.bareMounts(c, c.Body, c.At)
	}
	r.bareMounts(c, c.Main, c.MainAt())
}

// bareMounts follows the operator: a mount that lacks a volume gets the claim of its name.
func (r *referrer) bareMounts(c Component, holder providers.Body, at providers.Path) {
	volumes := providers.Field[[]any](c.Pod, "volumes")
	for i, mount := range providers.Field[[]any](holder, "volumeMounts") {
		name := providers.ItemName(mount, "name")
		if !slices.ContainsFunc(volumes, func(v any) bool { return providers.ItemName(v, "name") == name }) {
			r.add(claimKind, name, at.Field("volumeMounts").Index(i))
		}
	}
}
