package dgd

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"dynctl/providers"
	"dynctl/providers/internal/pod"
)

// Component is a view of one component, or in v1alpha1 one service.
type Component struct {
	Name string
	// Type is spelled as in v1beta1: a v1alpha1 worker may be prefill or decode.
	Type  string
	Alpha bool
	// Body, Pod and Main are the component, its pod spec and its main container
	// as written. Any may be nil.
	Body, Pod, Main providers.Body
	At              providers.Path
}

func readService(name string, body providers.Body) Component {
	c := Component{Name: name, Alpha: true, Body: body, At: providers.NewPath("spec", "services", name)}
	c.Type = providers.Field[string](body, "componentType")
	if sub := providers.Field[string](body, "subComponentType"); c.Type == "worker" && (sub == "prefill" || sub == "decode") {
		c.Type = sub
	}
	c.Pod = providers.Field[providers.Body](body, "extraPodSpec")
	c.Main = providers.Field[providers.Body](c.Pod, "mainContainer")
	return c
}

func readComponent(at providers.Path, body providers.Body) Component {
	c := Component{Name: providers.Field[string](body, "name"), Type: providers.Field[string](body, "type"), Body: body, At: at}
	c.Pod = providers.Field[providers.Body](body, "podTemplate", "spec")
	for _, item := range providers.Field[[]any](c.Pod, "containers") {
		if container, _ := item.(providers.Body); container["name"] == MainContainer {
			c.Main = container
			break
		}
	}
	return c
}

// PodAt is the path of the pod spec.
func (c Component) PodAt() providers.Path {
	if c.Alpha {
		return c.At.Field("extraPodSpec")
	}
	return c.At.Field("podTemplate", "spec")
}

// MainAt is the path of the main container.
func (c Component) MainAt() providers.Path {
	if c.Alpha {
		return c.At.Field("extraPodSpec", "mainContainer")
	}
	return c.At.Field("podTemplate", "spec", "containers").Item("name", MainContainer)
}

// IsWorker reports whether the component runs an engine.
func (c Component) IsWorker() bool {
	return c.Type == "worker" || c.Type == "prefill" || c.Type == "decode"
}

// Subject names the component as its block would: frontend, worker.decode.
func (c Component) Subject() string {
	block := "component"
	if c.IsWorker() {
		block = "worker"
	} else if c.Type == "frontend" {
		block = "frontend"
	}
	if c.Name == block {
		return block
	}
	return block + "." + c.Name
}

// Replicas counts an absent value as 1, as the operator does.
func (c Component) Replicas() int64 {
	if n, ok := c.Body["replicas"].(int64); ok {
		return max(n, 0)
	}
	return 1
}

// Nodes is the number of pods in one replica.
func (c Component) Nodes() int64 {
	multinode, ok := c.Body["multinode"].(providers.Body)
	if !ok {
		return 1
	}
	if n, ok := multinode["nodeCount"].(int64); ok {
		return max(n, 1)
	}
	return 2
}

// Autoscaled reports whether the scaling adapter owns the replicas.
func (c Component) Autoscaled() bool {
	adapter, ok := c.Body["scalingAdapter"].(providers.Body)
	return ok && (!c.Alpha || adapter["enabled"] == true)
}

// Feature returns gpuMemoryService, failover or checkpoint if it is on, and its path.
func (c Component) Feature(name string) (providers.Body, providers.Path) {
	if !c.Alpha {
		if body := providers.Field[providers.Body](c.Body, "experimental", name); body != nil {
			return body, c.At.Field("experimental", name)
		}
	} else if body := providers.Field[providers.Body](c.Body, name); body["enabled"] == true {
		return body, c.At.Field(name)
	}
	return nil, nil
}

// InterPod reports whether a feature is on in its inter-pod mode.
func (c Component) InterPod(feature string) bool {
	body, _ := c.Feature(feature)
	return strings.EqualFold(providers.Field[string](body, "mode"), "interPod")
}

// Shadows is the number of failover shadows.
func (c Component) Shadows() int64 {
	failover, _ := c.Feature("failover")
	if failover == nil {
		return 0
	}
	return cmp.Or(providers.Field[int64](failover, "numShadows"), 1)
}

// GPUs counts the accelerators of one pod, by resource name.
func (c Component) GPUs() map[string]int64 {
	if !c.Alpha {
		return pod.GPUs(c.Pod)
	}
	resources := providers.Body{}
	for _, section := range []string{"requests", "limits"} {
		amounts := Amounts(providers.Field[providers.Body](c.Body, "resources", section))
		maps.Copy(amounts, providers.Field[providers.Body](c.Main, "resources", section))
		resources[section] = amounts
	}
	containers := append([]any{providers.Body{"resources": resources}}, providers.Field[[]any](c.Pod, "containers")...)
	return pod.GPUs(providers.Body{"containers": containers, "initContainers": c.Pod["initContainers"]})
}

// Amounts spells a v1alpha1 service's requests or limits as Kubernetes does.
func Amounts(section providers.Body) providers.Body {
	out := providers.Body{}
	names := map[string]string{"cpu": "cpu", "memory": "memory", "gpu": cmp.Or(providers.Field[string](section, "gpuType"), DefaultGPU)}
	for field, name := range names {
		if amount := section[field]; amount != nil && amount != "" {
			out[name] = amount
		}
	}
	maps.Copy(out, providers.Field[providers.Body](section, "custom"))
	return out
}

// Words splits the main container's command line at white space, so that a
// shell script reads like a list of arguments. Comment lines are left out.
func (c Component) Words() []string {
	var words []string
	for _, item := range slices.Concat(providers.Field[[]any](c.Main, "command"), providers.Field[[]any](c.Main, "args")) {
		text, _ := item.(string)
		for line := range strings.Lines(text) {
			if fields := strings.Fields(line); len(fields) > 0 && fields[0][0] != '#' {
				words = append(words, fields...)
			}
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == `\` })
}
