package kube

import (
	"cmp"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"dynctl/providers"
	"dynctl/providers/internal/phrase"
	"dynctl/providers/internal/pod"
)

// workload is a kind that runs pods.
type workload struct {
	// spec leads to the pod spec.
	spec providers.Path
	// pods counts those that run at once.
	pods     func(providers.Body) int64
	defaults defaults
}

var (
	templatePath = dotted("spec.template")
	podSpecPath  = dotted("spec.template.spec")
	replicasPath = dotted("spec.replicas")
)

func workloadKinds() []*providers.Kind {
	deployment := workload{podSpecPath, replicas, defaults{
		"spec.progressDeadlineSeconds": int64(600), "spec.revisionHistoryLimit": int64(10),
		"spec.strategy": providers.Body{"type": "RollingUpdate", "rollingUpdate": providers.Body{"maxSurge": "25%", "maxUnavailable": "25%"}},
	}}
	statefulSet := workload{podSpecPath, replicas, defaults{
		"spec.podManagementPolicy": "OrderedReady", "spec.revisionHistoryLimit": int64(10), "spec.serviceName": "",
		"spec.persistentVolumeClaimRetentionPolicy": providers.Body{"whenDeleted": "Retain", "whenScaled": "Retain"},
		"spec.updateStrategy":                       providers.Body{"type": "RollingUpdate", "rollingUpdate": providers.Body{"partition": int64(0)}},
	}}
	daemonSet := workload{podSpecPath, scheduled, defaults{
		"spec.revisionHistoryLimit": int64(10),
		"spec.updateStrategy":       providers.Body{"type": "RollingUpdate", "rollingUpdate": providers.Body{"maxSurge": int64(0), "maxUnavailable": int64(1)}},
	}}
	cronJob := workload{dotted("spec.jobTemplate.spec.template.spec"), func(providers.Body) int64 { return 0 }, defaults{
		"spec.concurrencyPolicy": "Allow", "spec.suspend": false, "spec.jobTemplate.metadata": providers.Body{},
		"spec.failedJobsHistoryLimit": int64(1), "spec.successfulJobsHistoryLimit": int64(3),
	}}
	lonePod := workload{dotted("spec"), func(providers.Body) int64 { return 1 }, defaults{
		"spec.enableServiceLinks": true, "spec.preemptionPolicy": "PreemptLowerPriority", "spec.priority": int64(0),
	}}
	return []*providers.Kind{
		typed[appsv1.Deployment]("apps/v1", deployment.kind(providers.Kind{
			Check: checkSelector, Sticky: []providers.Path{replicasPath}, Replace: immutable("spec.selector"),
			Displaces: displacesRollingUpdate("strategy", "Recreate"),
			Children:  podsLabelled(appsv1.DefaultDeploymentUniqueLabelKey), Ready: rolloutReady,
		})),
		typed[appsv1.StatefulSet]("apps/v1", statefulSet.kind(providers.Kind{
			Check: checkSelector, Sticky: []providers.Path{replicasPath},
			Replace:   immutable("spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"),
			Displaces: displacesRollingUpdate("updateStrategy", "OnDelete"),
			Children:  podsLabelled(appsv1.ControllerRevisionHashLabelKey), Ready: rolloutReady,
		})),
		typed[appsv1.DaemonSet]("apps/v1", daemonSet.kind(providers.Kind{
			Unmanaged: []providers.Path{annotation(appsv1.DeprecatedTemplateGeneration)},
			Check:     checkSelector, Replace: immutable("spec.selector"),
			Children: podsLabelled(appsv1.ControllerRevisionHashLabelKey), Ready: rolloutReady,
		})),
		typed[appsv1.ReplicaSet]("apps/v1", workload{spec: podSpecPath, pods: replicas}.kind(providers.Kind{
			Check: checkSelector, Sticky: []providers.Path{replicasPath}, Replace: immutable("spec.selector"),
		})),
		typed[batchv1.Job]("batch/v1", jobKind()),
		typed[batchv1.CronJob]("batch/v1", cronJob.kind(providers.Kind{
			Check:  func(body providers.Body) []providers.Finding { return checkJob(body, cronJob.spec, 52) },
			Impact: func(providers.Transition) providers.Effect { return providers.Effect{} },
		})),
		typed[corev1.Pod]("v1", lonePod.kind(providers.Kind{Replace: replacePod, Ready: podReady})),
	}
}

// kind adds to k what follows from having a pod spec.
func (w workload) kind(k providers.Kind) providers.Kind {
	check, clean := k.Check, k.Clean
	k.Check = func(body providers.Body) []providers.Finding {
		findings := w.checkContainers(body)
		if check != nil {
			findings = append(findings, check(body)...)
		}
		return findings
	}
	k.Clean = func(body providers.Body) providers.Body {
		if clean != nil {
			body = clean(body)
		}
		return cleanPod(w.withoutItemDefaults(withoutDefaults(body, w.defaults)), w.spec)
	}
	if k.Impact == nil {
		k.Impact = w.impact
	}
	k.GPUs = func(body providers.Body) map[string]int64 { return w.gpus(body, w.pods(body)) }
	k.Explain, k.Equivalent = w.explain, w.equivalent
	k.Needs = func(body providers.Body) []providers.Lookup { return pod.Lookups(w.references(body)) }
	k.Foresee = func(body providers.Body, facts providers.Facts) []providers.Finding {
		return pod.Missing(w.references(body), facts)
	}
	return k
}

func (w workload) podSpec(body providers.Body) providers.Body {
	spec, _ := w.spec.Get(body).(providers.Body)
	return spec
}

func (w workload) references(body providers.Body) []pod.Reference {
	return pod.References(providers.KeyOf(body).Namespace, w.podSpec(body), w.spec)
}

func (w workload) gpus(body providers.Body, pods int64) map[string]int64 {
	if pods <= 0 {
		return nil
	}
	gpus := pod.GPUs(w.podSpec(body))
	for name := range gpus {
		gpus[name] *= pods
	}
	return gpus
}

func (w workload) checkContainers(body providers.Body) []providers.Finding {
	var out []providers.Finding
	for _, field := range []string{"containers", "initContainers"} {
		list := providers.Field[[]any](w.podSpec(body), field)
		if len(list) == 0 && field == "containers" {
			out = append(out, problem(w.spec.Field(field), "Missing container", "%s needs at least one container.", w.spec.Field(field)))
		}
		for i, c := range list {
			if providers.Field[string](c, "name") == "" || providers.Field[string](c, "image") == "" {
				out = append(out, problem(pod.ItemPath(w.spec.Field(field), list, i), "Incomplete container", "A container needs a name and an image."))
			}
		}
	}
	return out
}

func checkSelector(body providers.Body) []providers.Finding {
	at := dotted("spec.selector")
	if at.Get(body) == nil {
		return []providers.Finding{problem(at, "Missing selector", "%s is required.", at)}
	}
	if !selects(body, providers.Field[providers.Body](body, "spec", "template", "metadata", "labels")) {
		return []providers.Finding{problem(at, "Invalid selector", "%s does not match the labels in spec.template.metadata.", at)}
	}
	return nil
}

// selects goes by matchLabels, and leaves expressions to the server.
func selects(body, labels providers.Body) bool {
	for name, value := range providers.Field[providers.Body](body, "spec", "selector", "matchLabels") {
		if text, _ := value.(string); labels[name] != text {
			return false
		}
	}
	return true
}

func count(body providers.Body, keys ...string) int64 {
	if n, ok := providers.Field[any](body, keys...).(int64); ok {
		return n
	}
	return 1
}

func replicas(body providers.Body) int64 { return count(body, "spec", "replicas") }

func scheduled(body providers.Body) int64 { return count(body, "status", "desiredNumberScheduled") }

func displacesRollingUpdate(field, strategy string) func(providers.Body) []providers.Path {
	return func(body providers.Body) []providers.Path {
		if providers.Field[string](body, "spec", field, "type") == strategy {
			return []providers.Path{providers.NewPath("spec", field, "rollingUpdate")}
		}
		return nil
	}
}

func (w workload) impact(t providers.Transition) providers.Effect {
	before, after := w.pods(t.Live), w.pods(t.Next)
	switch strategy := cmp.Or(providers.Field[string](t.Next, "spec", "strategy", "type"), providers.Field[string](t.Next, "spec", "updateStrategy", "type")); {
	case t.Live == nil:
	case removes(t) && providers.Field[string](t.Live, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete":
		return providers.Effect{Impact: providers.DataLoss, Summary: "stops " + w.size(t.Live) + " and deletes their claims"}
	case removes(t) && before > 0:
		return providers.Effect{Impact: providers.Outage, Summary: "stops " + w.size(t.Live)}
	case removes(t):
	case after < before && providers.Field[string](t.Next, "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled") == "Delete":
		return providers.Effect{Impact: providers.DataLoss, Summary: fmt.Sprintf("scales from %d to %d pods and deletes the claims of the rest", before, after)}
	case before > 0 && after > 0 && changes(t, w.spec[:max(1, len(w.spec)-1)]) && strategy != "OnDelete" && t.Live["kind"] != "ReplicaSet":
		if strategy == "Recreate" {
			return providers.Effect{Impact: providers.Outage, Summary: "stops " + w.size(t.Live) + " before starting new ones"}
		}
		return providers.Effect{Impact: providers.Restart, Summary: "restarts " + w.size(t.Live), Surge: w.gpus(t.Next, surge(t.Next))}
	case before != after && changes(t, replicasPath):
		return providers.Effect{Impact: providers.Scale, Summary: fmt.Sprintf("scales from %d to %d pods", before, after)}
	}
	return providers.Effect{}
}

// size is like "2 pods (8 GPUs)".
func (w workload) size(body providers.Body) string {
	var total int64
	for _, n := range w.gpus(body, w.pods(body)) {
		total += n
	}
	if total == 0 {
		return phrase.Count(w.pods(body), "pod")
	}
	return phrase.Count(w.pods(body), "pod") + " (" + phrase.Count(total, "GPU") + ")"
}

// surge counts the extra pods of a Deployment's rolling update.
func surge(body providers.Body) int64 {
	if body["kind"] != "Deployment" {
		return 0
	}
	given := providers.Field[any](body, "spec", "strategy", "rollingUpdate", "maxSurge")
	if n, ok := given.(int64); ok {
		return min(n, replicas(body))
	}
	text, _ := given.(string)
	share := intstr.FromString(cmp.Or(text, "25%"))
	n, _ := intstr.GetScaledValueFromIntOrPercent(&share, int(replicas(body)), true)
	return min(int64(n), replicas(body))
}

func (w workload) explain(_ providers.Body, at providers.Path, before, after any) []providers.Term {
	if slices.Equal(at, replicasPath) {
		return []providers.Term{{Label: "replicas", Before: before, After: after}}
	}
	n := len(w.spec)
	if len(at) > n+2 && at.Under(w.spec) && (at[n].Name == "containers" || at[n].Name == "initContainers") && at[n+1].Key == "name" {
		return pod.ExplainContainer("container."+at[n+1].Name, at[n+2:], before, after)
	}
	return nil
}

var podMutable = []providers.Path{
	dotted("spec.containers.*.image"), dotted("spec.initContainers.*.image"), dotted("spec.tolerations"),
	dotted("spec.activeDeadlineSeconds"), dotted("spec.schedulingGates"),
}

func replacePod(t providers.Transition) string {
	for _, p := range t.Changed {
		if p.Under(dotted("spec")) && !slices.ContainsFunc(podMutable, p.Under) {
			return "of a pod's spec, little but its images can be changed"
		}
	}
	return ""
}
