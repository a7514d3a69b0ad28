package kube

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"dynctl/providers"
	"dynctl/providers/internal/conditions"
	"dynctl/providers/internal/pod"
)

// podLookup is the same for all workloads of a kind in a namespace, so that
// they share one watch.
func podLookup(body providers.Body, label string) providers.Lookup {
	return providers.Lookup{Key: providers.Key{Kind: "Pod", Namespace: providers.KeyOf(body).Namespace}, Selector: label}
}

func podsLabelled(label string) func(providers.Body) []providers.Lookup {
	return func(body providers.Body) []providers.Lookup { return []providers.Lookup{podLookup(body, label)} }
}

func findPods(live providers.Body, facts providers.Facts, label string) []providers.Body {
	if facts == nil {
		return nil
	}
	pods, _ := facts.Find(podLookup(live, label))
	return pods
}

func rolloutReady(live providers.Body, facts providers.Facts) providers.Health {
	health := byConvention(live)
	ready, wanted, label := providers.Field[int64](live, "status", "readyReplicas"), replicas(live), appsv1.ControllerRevisionHashLabelKey
	switch live["kind"] {
	case "DaemonSet":
		ready, wanted = providers.Field[int64](live, "status", "numberReady"), scheduled(live)
	case "Deployment":
		label = appsv1.DefaultDeploymentUniqueLabelKey
	}
	health.Progress = fmt.Sprintf("%d/%d", ready, wanted)
	observed := providers.Field[int64](live, "status", "observedGeneration") == providers.Field[int64](live, "metadata", "generation")
	if health.Ready || !observed {
		return health
	}
	if refused := conditions.Find(live, "ReplicaFailure"); refused["status"] == "True" {
		health.Reason = providers.Field[string](refused, "message")
	}
	for _, p := range findPods(live, facts, label) {
		if labels := providers.Field[providers.Body](p, "metadata", "labels"); !selects(live, labels) || !isCurrent(live, labels) {
			continue
		}
		if reason, terminal := pod.Waiting(p); reason != "" {
			if health.Reason = reason; terminal {
				health.Failed = true
				break
			}
		}
	}
	return health
}

// isCurrent tells the pods of this rollout from those that it replaces, whose
// crashes may be just what it mends.
func isCurrent(live, podLabels providers.Body) bool {
	label := func(name string) string { return providers.Field[string](podLabels, name) }
	switch live["kind"] {
	case "StatefulSet":
		return label(appsv1.ControllerRevisionHashLabelKey) == providers.Field[string](live, "status", "updateRevision")
	case "DaemonSet":
		return label("pod-template-generation") == providers.Field[string](live, "metadata", "annotations", appsv1.DeprecatedTemplateGeneration)
	}
	// Only this message names a Deployment's newest ReplicaSet.
	message := providers.Field[string](conditions.Find(live, "Progressing"), "message")
	return strings.Contains(message, "-"+label(appsv1.DefaultDeploymentUniqueLabelKey)+`"`)
}

func podReady(live providers.Body, _ providers.Facts) providers.Health {
	phase := providers.Field[string](live, "status", "phase")
	if phase == "Succeeded" || conditions.Find(live, "Ready")["status"] == "True" {
		return providers.Health{Ready: true}
	}
	reason, terminal := pod.Waiting(live)
	return providers.Health{Failed: terminal || phase == "Failed", Progress: strings.ToLower(phase), Reason: reason}
}
