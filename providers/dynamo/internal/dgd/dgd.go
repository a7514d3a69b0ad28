// Package dgd reads a DynamoGraphDeployment of either API version into one
// view. It bears any body, and never changes one.
package dgd

import (
	"maps"
	"slices"
	"strings"

	"dynctl/providers"
)

// The API group, its versions and its kinds.
const (
	Group = "nvidia.com"
	Alpha = Group + "/v1alpha1"
	Beta  = Group + "/v1beta1"

	Kind         = "DynamoGraphDeployment"
	ChildKind    = "DynamoComponentDeployment"
	ModelKind    = "DynamoModel"
	MetadataKind = "DynamoWorkerMetadata"
)

// Names that the operator gives a meaning.
const (
	GraphLabel       = "nvidia.com/dynamo-graph-deployment-name"
	ComponentLabel   = "nvidia.com/dynamo-component"
	DiscoveryBackend = "nvidia.com/dynamo-discovery-backend"
	MainContainer    = "main"
	DefaultGPU       = "nvidia.com/gpu"
	// SecretRevisions is our key in spec.annotations, which rolls the workers.
	SecretRevisions = "dynctl.dev/secret-revisions"
)

// Backends are the engines that Dynamo runs.
var Backends = []string{"vllm", "sglang", "trtllm"}

// Graph is a view of a DynamoGraphDeployment.
type Graph struct {
	Body, Spec providers.Body
	Alpha      bool
	// Components are in the spec's order, or in v1alpha1 by name.
	Components []Component
}

// Read makes the view.
func Read(body providers.Body) Graph {
	g := Graph{Body: body, Spec: providers.Field[providers.Body](body, "spec"), Alpha: body["apiVersion"] == Alpha}
	if g.Alpha {
		services := providers.Field[providers.Body](g.Spec, "services")
		for _, name := range slices.Sorted(maps.Keys(services)) {
			g.Components = append(g.Components, readService(name, providers.Field[providers.Body](services, name)))
		}
		return g
	}
	list := providers.Field[[]any](g.Spec, "components")
	keyed := providers.ItemKey("components", list) != ""
	for i, item := range list {
		body, _ := item.(providers.Body)
		at := providers.NewPath("spec", "components")
		if keyed {
			at = at.Item("name", providers.ItemName(item, "name"))
		} else {
			at = at.Index(i)
		}
		g.Components = append(g.Components, readComponent(at, body))
	}
	return g
}

// Component returns the component of a name.
func (g Graph) Component(name string) (Component, bool) {
	i := slices.IndexFunc(g.Components, func(c Component) bool { return c.Name == name })
	if i < 0 {
		return Component{}, false
	}
	return g.Components[i], true
}

// ComponentsAt is the path of the list or map of components.
func (g Graph) ComponentsAt() providers.Path {
	return providers.NewPath("spec", g.pick("services", "components"))
}

// EnvAt is the path of the environment that all components share.
func (g Graph) EnvAt() providers.Path { return providers.NewPath("spec", g.pick("envs", "env")) }

// Backend returns spec.backendFramework.
func (g Graph) Backend() string { return providers.Field[string](g.Spec, "backendFramework") }

// Annotation returns one of the graph's own annotations.
func (g Graph) Annotation(key string) (string, bool) {
	text, ok := providers.Field[any](g.Body, "metadata", "annotations", key).(string)
	return text, ok
}

// Status returns what the operator says of one component.
func (g Graph) Status(component string) providers.Body {
	return providers.Field[providers.Body](g.Body, "status", g.pick("services", "components"), component)
}

// Rollout returns the phase of the operator's rolling update.
func (g Graph) Rollout() string {
	return providers.Field[string](g.Body, "status", "rollingUpdate", "phase")
}

// RollingOut reports whether a rolling update has begun and not ended.
func (g Graph) RollingOut() bool { return g.Rollout() == "Pending" || g.Rollout() == "InProgress" }

// Observed reports whether the status is about the present spec.
func (g Graph) Observed() bool {
	seen, ok := providers.Field[any](g.Body, "status", "observedGeneration").(int64)
	return ok && seen >= providers.Field[int64](g.Body, "metadata", "generation")
}

// GroveAllowed reports whether the graph takes the Grove path where there is one.
func (g Graph) GroveAllowed() bool {
	text, _ := g.Annotation("nvidia.com/enable-grove")
	return !strings.EqualFold(text, "false")
}

func (g Graph) pick(alpha, beta string) string {
	if g.Alpha {
		return alpha
	}
	return beta
}

// Split divides a path into the name of the component that it leads into and
// the rest. The name is empty for any other path.
func Split(p providers.Path) (component string, rest providers.Path) {
	if len(p) < 3 || p[0].Name != "spec" || p[2].IsIndex() || p[1].Name != "components" && p[1].Name != "services" {
		return "", p
	}
	return p[2].Name, p[3:]
}

// Cut removes leading steps from a path if they have these names.
func Cut(p providers.Path, names ...string) (providers.Path, bool) {
	if len(p) < len(names) {
		return p, false
	}
	for i, name := range names {
		if p[i].Name != name {
			return p, false
		}
	}
	return p[len(names):], true
}

// InPod gives the rest of a component's path below its pod spec.
func InPod(p providers.Path) (providers.Path, bool) {
	if rest, ok := Cut(p, "extraPodSpec"); ok {
		return rest, true
	}
	return Cut(p, "podTemplate", "spec")
}

// InMain gives the rest of a component's path below its main container.
func InMain(p providers.Path) (providers.Path, bool) {
	if rest, ok := Cut(p, "extraPodSpec", "mainContainer"); ok {
		return rest, true
	}
	return Cut(p, "podTemplate", "spec", "containers", MainContainer)
}

// Owner returns the name of an object's owner of a kind, or nothing.
func Owner(body providers.Body, kind string) string {
	for _, ref := range providers.Field[[]any](body, "metadata", "ownerReferences") {
		if providers.Field[string](ref, "kind") == kind {
			return providers.Field[string](ref, "name")
		}
	}
	return ""
}

// Label returns one of an object's labels.
func Label(body providers.Body, key string) string {
	return providers.Field[string](body, "metadata", "labels", key)
}

// All asks for every object of a Dynamo kind in a namespace.
func All(kind, namespace string) providers.Lookup {
	return providers.Lookup{Key: providers.Key{Group: Group, Kind: kind, Namespace: namespace}}
}

// Labelled asks for the objects of a kind that belong to any graph.
func Labelled(group, kind, namespace string) providers.Lookup {
	return providers.Lookup{Key: providers.Key{Group: group, Kind: kind, Namespace: namespace}, Selector: GraphLabel}
}
