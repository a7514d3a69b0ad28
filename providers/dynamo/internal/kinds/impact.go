package kinds

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/phrase"
)

// replaceGraph follows the operator's admission of updates.
func replaceGraph(t providers.Transition) string {
	if t.Live == nil || t.Next == nil {
		return ""
	}
	live, next := dgd.Read(t.Live), dgd.Read(t.Next)
	// A graph whose spec was wiped has nothing to keep, and must be repairable in place.
	if len(live.Components) == 0 {
		return ""
	}
	var changes []string
	if added := missingFrom(live, next); added != "" {
		changes = append(changes, "adds "+added)
	}
	if removed := missingFrom(next, live); removed != "" {
		changes = append(changes, "removes "+removed)
	}
	switch {
	case len(changes) > 0:
		return "the set of components cannot change (this " + strings.Join(changes, " and ") + ")"
	case live.Backend() != next.Backend():
		return "the backend (spec.backendFramework) cannot change"
	case !reflect.DeepEqual(live.Spec["topologyConstraint"], next.Spec["topologyConstraint"]):
		return "the topology constraint cannot change"
	}
	for _, now := range next.Components {
		was, _ := live.Component(now.Name)
		switch interPod := now.InterPod("gpuMemoryService"); {
		case was.Nodes() > 1 != (now.Nodes() > 1):
			return now.Subject() + " cannot change between single-node and multinode"
		case !reflect.DeepEqual(was.Body["topologyConstraint"], now.Body["topologyConstraint"]):
			return "the topology constraint of " + now.Subject() + " cannot change"
		case was.InterPod("gpuMemoryService") != interPod, interPod && was.Shadows() != now.Shadows():
			return "the inter-pod GPU memory service of " + now.Subject() + " and its failover cannot change"
		}
	}
	return ""
}

func missingFrom(have, want dgd.Graph) string {
	return strings.Join(slices.DeleteFunc(componentNames(want), func(name string) bool {
		_, found := have.Component(name)
		return found
	}), ", ")
}

func graphGPUs(body providers.Body) map[string]int64 {
	total := map[string]int64{}
	for _, c := range dgd.Read(body).Components {
		for name, n := range c.GPUs() {
			if n *= c.Replicas() * c.Nodes(); n > 0 {
				total[name] += n
			}
		}
	}
	return total
}

// size is like "3 pods, 8 GPUs".
func size(components []dgd.Component) string {
	var pods, gpus int64
	for _, c := range components {
		n := c.Replicas() * c.Nodes()
		gpus += n * perPod(c)
		if c.InterPod("gpuMemoryService") {
			n *= 2 + c.Shadows() // the service's pod and the shadows share the engine's GPUs
		}
		pods += n
	}
	if gpus == 0 {
		return phrase.Count(pods, "pod")
	}
	return phrase.Count(pods, "pod") + ", " + phrase.Count(gpus, "GPU")
}

func impact(t providers.Transition) providers.Effect {
	live, next := dgd.Read(t.Live), dgd.Read(t.Next)
	if t.Live == nil {
		return providers.Effect{Summary: "starts " + size(next.Components)}
	}
	if t.Next == nil || t.Replace {
		effect := providers.Effect{Impact: providers.Outage, Summary: "stops serving (" + size(live.Components) + ")"}
		if claims := live.CreatedClaims(); len(claims) > 0 {
			effect.Impact = providers.DataLoss
			effect.Summary += " and deletes the claims " + strings.Join(claims, ", ")
		}
		return effect
	}
	r := reach{components: map[string]bool{}}
	for _, p := range t.Changed {
		r.add(p, live, next)
	}
	var scaled, others []string
	var workers []dgd.Component
	for _, was := range live.Components {
		if now, ok := next.Component(was.Name); ok && now.Replicas() != was.Replicas() {
			scaled = append(scaled, fmt.Sprintf("%s %d → %d", was.Subject(), was.Replicas(), now.Replicas()))
		}
		if was.IsWorker() && r.restarts(was) {
			workers = append(workers, was)
		} else if r.restarts(was) {
			others = append(others, was.Subject())
		}
	}
	effect := providers.Effect{Impact: providers.Restart, Surge: surge(live, next, r), Overlaps: midRollout(live)}
	switch {
	case len(workers) > 0 && len(others) > 0:
		effect.Summary = "restarts all workers (" + size(workers) + ") and " + strings.Join(others, ", ")
	case len(workers) > 0:
		effect.Summary = "restarts all workers (" + size(workers) + ")"
	case len(others) > 0:
		effect.Summary = "restarts " + strings.Join(others, ", ") + " (" + size(slices.DeleteFunc(live.Components, func(c dgd.Component) bool { return !r.restarts(c) })) + ")"
	case len(scaled) > 0:
		return providers.Effect{Impact: providers.Scale, Summary: "scales " + strings.Join(scaled, ", ")}
	default:
		return providers.Effect{}
	}
	return effect
}

// reach says which components a change restarts. One hash covers all workers,
// so they restart together.
type reach struct {
	all, workers bool
	components   map[string]bool
}

func (r reach) restarts(c dgd.Component) bool {
	return r.all || r.workers && c.IsWorker() || r.components[c.Name]
}

var (
	// hashedAnnotations are the graph's own annotations that reach its pods.
	hashedAnnotations = []string{"nvidia.com/enable-metrics", dgd.DiscoveryBackend, discoveryMode, originVersion, executor}
	// outsidePods are the fields of a component that change no pod. Of a
	// worker's, only the first two are left out of the hash.
	outsidePods = []string{"replicas", "scalingAdapter", "ingress", "autoscaling", "dynamoNamespace"}
)

func (r *reach) add(p providers.Path, live, next dgd.Graph) {
	if name, rest := dgd.Split(p); name != "" {
		was, _ := live.Component(name)
		now, _ := next.Component(name)
		field := -1
		if len(rest) > 0 {
			field = slices.Index(outsidePods, rest[0].Name)
		}
		if was.IsWorker() || now.IsWorker() {
			r.workers = r.workers || field < 0 || field > 1
		}
		r.components[name] = r.components[name] || field < 0
		return
	}
	if rest, ok := dgd.Cut(p, "metadata", "annotations"); ok && len(rest) > 0 && slices.Contains(hashedAnnotations, rest[0].Name) {
		r.workers, r.all = true, r.all || rest[0].Name != executor
	}
	if rest, ok := dgd.Cut(p, "spec"); ok && len(rest) > 0 {
		switch rest[0].Name {
		case "env", "envs", "labels", "annotations":
			r.all = true
		case "experimental":
			r.workers = true
		case "restart":
			id := text(next.Spec, "restart", "id")
			r.all = r.all || id != "" && id != text(live.Spec, "restart", "id")
		}
	}
}

// surge counts the GPUs of the extra quarter of pods that a rolling update
// starts first. Grove and LWS replace pods without one.
func surge(live, next dgd.Graph, r reach) map[string]int64 {
	var extra map[string]int64
	for _, c := range next.Components {
		if !r.restarts(c) || c.Nodes() > 1 || rolledElsewhere(live, c) {
			continue
		}
		for name, n := range c.GPUs() {
			if extra == nil {
				extra = map[string]int64{}
			}
			extra[name] += (c.Replicas() + 3) / 4 * n
		}
	}
	return extra
}

func rolledElsewhere(g dgd.Graph, c dgd.Component) bool {
	kind := text(g.Status(c.Name), "componentKind")
	return kind != "" && kind != "Deployment"
}

func restarting(g dgd.Graph) bool {
	phase := text(g.Body, "status", "restart", "phase")
	return phase == "Pending" || phase == "Restarting"
}

func midRollout(g dgd.Graph) bool {
	return g.RollingOut() || restarting(g) || slices.ContainsFunc(g.Components, func(c dgd.Component) bool {
		// Grove and LWS report no phase. With nothing ready there is nothing to protect.
		n := Count(g, c)
		return rolledElsewhere(g, c) && n.Ready > 0 && n.Updated < n.Current
	})
}
