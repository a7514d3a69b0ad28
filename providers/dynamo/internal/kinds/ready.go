package kinds

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/conditions"
	"dynctl/providers/internal/pod"
)

// Counts are a component's replicas, as its graph's status gives them.
type Counts struct {
	Wanted, Current, Updated, Ready int64
	// Known is set once the operator has reported on the component.
	Known bool
}

// Count reads a component's counts.
func Count(g dgd.Graph, c dgd.Component) Counts {
	status := g.Status(c.Name)
	number := func(field string) int64 { return providers.Field[int64](status, field) }
	return Counts{c.Replicas(), number("replicas"), number("updatedReplicas"), max(number("readyReplicas"), number("availableReplicas")), status != nil}
}

func (n Counts) settled() bool { return !n.Known || n.Updated >= n.Wanted && n.Ready >= n.Wanted }

func children(body providers.Body) []providers.Lookup {
	namespace := providers.KeyOf(body).Namespace
	return []providers.Lookup{dgd.All(dgd.ChildKind, namespace), dgd.Labelled("", "Pod", namespace)}
}

// GraphReady judges a graph. Facts, which may be nil, holds its children.
func GraphReady(live providers.Body, facts providers.Facts) providers.Health {
	g := dgd.Read(live)
	var progress []string
	settled := true
	for _, c := range g.Components {
		n := Count(g, c)
		settled = settled && n.settled()
		progress = append(progress, fmt.Sprintf("%s %d/%d", c.Name, min(n.Ready, n.Updated), n.Wanted))
	}
	h := providers.Health{Progress: strings.Join(progress, ", ")}
	state, message := text(live, "status", "state"), text(conditions.Find(live, "Ready"), "message")
	switch {
	case state == "":
		h.Reason = "the operator has not reported on it yet"
	case state == "failed":
		h.Reason, h.Failed = cmp.Or(message, "the operator failed to reconcile it"), hopeless(g, message, facts)
	case !g.Observed():
		h.Reason = "the operator has not seen this generation yet"
	case g.Rollout() == "Failed" && state != "successful":
		h.Reason, h.Failed = cmp.Or(message, "the rolling update failed"), true
	case state == "successful" && settled && !g.RollingOut() && !restarting(g):
		h.Ready = true
	default:
		if h.Reason, h.Failed = trouble(g, message, facts); h.Reason != "" {
			break
		}
		switch {
		case g.RollingOut():
			h.Reason = "a rolling update is in progress"
		case restarting(g):
			h.Reason = "a restart is in progress"
		case state == "successful" || message == "":
			h.Reason = "not all pods are updated and ready"
		default:
			h.Reason = message
		}
	}
	return h
}

// hopeless judges the state failed, which names no generation and does not
// advance observedGeneration. Two or more generations behind, it may be about
// the very spec that was just mended.
func hopeless(g dgd.Graph, message string, facts providers.Facts) bool {
	behind := providers.Field[int64](g.Body, "metadata", "generation") - providers.Field[int64](g.Body, "status", "observedGeneration")
	if behind > 1 || strings.Contains(message, "the object has been modified") || strings.Contains(message, "already exists") {
		return false
	}
	// The operator tries again, and this run may be creating what it missed.
	return facts == nil || !slices.ContainsFunc(g.References(), func(r pod.Reference) bool {
		return strings.Contains(message, `"`+r.Key.Name+`"`) && facts.Declared(r.Key) != nil
	})
}

// trouble finds what the state pending hides: a child's error, or a pod's.
func trouble(g dgd.Graph, message string, facts providers.Facts) (reason string, terminal bool) {
	if facts == nil {
		return "", false
	}
	lookups := children(g.Body)
	deployments, _ := facts.Find(lookups[0])
	pods, _ := facts.Find(lookups[1])
	for _, c := range g.Components {
		if newest := latest(Members(deployments, g, c.Name)); newest != nil {
			if problem := text(conditions.Find(newest, "Available"), "message"); strings.HasPrefix(problem, "Failed to reconcile") {
				if reason == "" {
					reason = c.Name + ": " + problem
				}
				if g.Rollout() != "Pending" && strings.Contains(problem, "backend framework mismatch") && !mayBeOld(g, newest) {
					return c.Name + ": " + problem, true
				}
			}
		}
		own := Members(pods, g, c.Name)
		n := Count(g, c)
		// Until pods of the new spec exist, a crashing one may be what the change mends.
		current := (!n.Known || n.Updated > 0) && !strings.Contains(message, "spec not yet processed")
		newest := dgd.Label(latest(own), "pod-template-hash")
		for _, p := range own {
			why, final := pod.Waiting(p)
			if final && current && dgd.Label(p, "pod-template-hash") == newest && !mayBeOld(g, p) {
				return c.Name + ": " + why, true
			}
			if why != "" && reason == "" {
				reason = c.Name + ": " + why
			}
		}
	}
	return reason, false
}

// mayBeOld reports whether a worker's object is of the spec that a rolling
// update replaces. The graph's annotation names that one until the end.
func mayBeOld(g dgd.Graph, member providers.Body) bool {
	old, _ := g.Annotation("nvidia.com/current-worker-hash")
	return g.RollingOut() && old != "" && dgd.Label(member, "nvidia.com/dynamo-worker-hash") == old
}

// Members picks the objects that belong to one component of a graph.
func Members(objects []providers.Body, g dgd.Graph, component string) []providers.Body {
	name := providers.KeyOf(g.Body).Name
	var out []providers.Body
	for _, o := range objects {
		if dgd.Label(o, dgd.GraphLabel) == name && dgd.Label(o, dgd.ComponentLabel) == component {
			out = append(out, o)
		}
	}
	return out
}

func latest(objects []providers.Body) providers.Body {
	if len(objects) == 0 {
		return nil
	}
	return slices.MaxFunc(objects, func(a, b providers.Body) int {
		return cmp.Compare(text(a, "metadata", "creationTimestamp"), text(b, "metadata", "creationTimestamp"))
	})
}
