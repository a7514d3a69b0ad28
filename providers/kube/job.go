package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"

	"dynctl/providers"
	"dynctl/providers/internal/conditions"
	"dynctl/providers/internal/pod"
)

var job = workload{podSpecPath, jobPods, defaults{
	"spec.backoffLimit": int64(6), "spec.completionMode": "NonIndexed", "spec.manualSelector": false,
	"spec.suspend": false, "spec.podReplacementPolicy": "TerminatingOrFailed",
}}

func jobKind() providers.Kind {
	return job.kind(providers.Kind{
		Disposable: true,
		Check:      func(body providers.Body) []providers.Finding { return checkJob(body, podSpecPath, 63) },
		Expires: func(body providers.Body) bool {
			return providers.Field[any](body, "spec", "ttlSecondsAfterFinished") != nil
		},
		Replace:  replaceJob,
		Impact:   jobImpact,
		Children: podsLabelled(batchv1.JobNameLabel),
		Ready:    jobReady,
		Clean:    cleanJob,
	})
}

func checkJob(body providers.Body, spec providers.Path, maxName int) []providers.Finding {
	var out []providers.Finding
	if key := providers.KeyOf(body); len(key.Name) > maxName {
		out = append(out, problem(dotted("metadata.name"), "Name too long", "A %s's name has at most %d characters, and %q has %d.", key.Kind, maxName, key.Name, len(key.Name)))
	}
	if policy := spec.Field("restartPolicy").Get(body); policy != "Never" && policy != "OnFailure" {
		out = append(out, problem(spec.Field("restartPolicy"), "Invalid restartPolicy", "A Job's pods need the restartPolicy Never or OnFailure."))
	}
	return out
}

func finished(body providers.Body) bool {
	return conditions.Find(body, "Complete")["status"] == "True" || conditions.Find(body, "Failed")["status"] == "True"
}

func jobPods(body providers.Body) int64 {
	if finished(body) || providers.Field[bool](body, "spec", "suspend") {
		return 0
	}
	n := count(body, "spec", "parallelism")
	return min(n, cmp.Or(providers.Field[int64](body, "spec", "completions"), n))
}

var jobFields = immutable("spec.selector", "spec.completionMode", "spec.podFailurePolicy", "spec.successPolicy", "spec.backoffLimitPerIndex", "spec.managedBy")

func replaceJob(t providers.Transition) string {
	switch {
	case changes(t, templatePath):
		return "a Job's pod template cannot be changed"
	case changes(t, dotted("spec.completions")) && providers.Field[string](t.Live, "spec", "completionMode") != "Indexed":
		return "spec.completions cannot be changed"
	}
	return jobFields(t)
}

func jobImpact(t providers.Transition) providers.Effect {
	switch running := providers.Field[int64](t.Live, "status", "active") > 0; {
	case !removes(t):
	case running && t.Next == nil:
		return providers.Effect{Impact: providers.Outage, Summary: "stops the running Job"}
	case running:
		return providers.Effect{Impact: providers.Restart, Summary: "stops the running Job and runs it again"}
	case t.Next != nil:
		return providers.Effect{Summary: "runs the Job again"}
	}
	return providers.Effect{}
}

func jobReady(live providers.Body, facts providers.Facts) providers.Health {
	health := providers.Health{Progress: fmt.Sprintf("%d/%d complete", providers.Field[int64](live, "status", "succeeded"), count(live, "spec", "completions"))}
	if health.Ready = conditions.Find(live, "Complete")["status"] == "True"; health.Ready {
		return health
	}
	trouble, hopeless := jobTrouble(live, facts)
	for _, name := range []string{"Failed", "FailureTarget"} {
		if failed := conditions.Find(live, name); failed["status"] == "True" {
			parts := []string{"the Job failed", providers.Field[string](failed, "reason"), providers.Field[string](failed, "message"), trouble}
			health.Failed, health.Reason = true, strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ": ")
			return health
		}
	}
	switch {
	case trouble != "":
		health.Failed, health.Reason = hopeless, trouble
	case providers.Field[bool](live, "spec", "suspend"):
		health.Reason = "the Job is suspended"
	case providers.Field[int64](live, "status", "active") > 0:
		health.Reason = "the Job is running"
	default:
		health.Reason = "the Job has no running pod"
	}
	return health
}

// jobTrouble says what is wrong with the Job's newest pod that has a problem.
func jobTrouble(live providers.Body, facts providers.Facts) (trouble string, hopeless bool) {
	uid, newest := providers.Field[string](live, "metadata", "uid"), ""
	for _, p := range findPods(live, facts, batchv1.JobNameLabel) {
		labels := providers.Field[providers.Body](p, "metadata", "labels")
		// A replaced Job's pods have the same name label.
		if owner := labels[batchv1.ControllerUidLabel]; labels[batchv1.JobNameLabel] != providers.KeyOf(live).Name || owner != nil && owner != uid {
			continue
		}
		reason, terminal := pod.Waiting(p)
		if created := providers.Field[string](p, "metadata", "creationTimestamp"); reason != "" && created >= newest {
			// How many crashes are too many is for the Job's backoffLimit to say.
			trouble, hopeless, newest = reason, terminal && !strings.Contains(reason, "CrashLoopBackOff"), created
		}
	}
	return trouble, hopeless
}

func cleanJob(body providers.Body) providers.Body {
	if !providers.Field[bool](body, "spec", "manualSelector") {
		body = without(body, dotted("spec.selector"))
		for _, label := range []string{batchv1.ControllerUidLabel, batchv1.JobNameLabel, "controller-uid", "job-name"} {
			body = without(body, dotted("metadata.labels").Field(label), dotted("spec.template.metadata.labels").Field(label))
		}
	}
	// The two default to 1 only together.
	if providers.Field[int64](body, "spec", "completions") == 1 && providers.Field[int64](body, "spec", "parallelism") == 1 &&
		providers.Field[string](body, "spec", "completionMode") != "Indexed" {
		body = without(body, dotted("spec.completions"), dotted("spec.parallelism"))
	}
	return body
}
