package kube

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"dynctl/providers"
	"dynctl/providers/internal/quantity"
)

// defaults holds what the server fills in, by dotted pattern.
type defaults map[string]any

func withoutDefaults(body providers.Body, d defaults) providers.Body {
	return withoutDefaultsAt(body, nil, d)
}

// withoutDefaultsAt goes from the last pattern to the first, so that a map is
// judged after its entries.
func withoutDefaultsAt(body providers.Body, at providers.Path, d defaults) providers.Body {
	for _, pattern := range slices.Backward(slices.Sorted(maps.Keys(d))) {
		for _, p := range slices.Concat(at, dotted(pattern)).Expand(body) {
			if reflect.DeepEqual(p.Get(body), d[pattern]) {
				body = p.With(body, nil)
			}
		}
	}
	return body
}

// without removes paths, and the labels or annotations that this leaves empty.
func without(body providers.Body, paths ...providers.Path) providers.Body {
	for _, p := range paths {
		body = p.With(body, nil)
		if parent := p[:len(p)-1]; len(p) > 2 && parent[len(parent)-2].Name == "metadata" {
			if entries, ok := parent.Get(body).(providers.Body); ok && len(entries) == 0 {
				body = parent.With(body, nil)
			}
		}
	}
	return body
}

var podDefaults = defaults{
	"dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "schedulerName": "default-scheduler",
	"securityContext": providers.Body{}, "terminationGracePeriodSeconds": int64(30),
	"volumes.*.*.defaultMode": int64(0o644), "volumes.*.hostPath.type": "",
}

// These defaults stand inside lists that go by position.
var (
	podItemDefaults = defaults{
		"volumes.*.downwardAPI.items.*.fieldRef.apiVersion":                     "v1",
		"volumes.*.projected.sources.*.downwardAPI.items.*.fieldRef.apiVersion": "v1",
		"volumes.*.projected.sources.*.serviceAccountToken.expirationSeconds":   int64(3600),
	}
	specItemDefaults = defaults{
		"spec.volumeClaimTemplates.*.apiVersion": "v1", "spec.volumeClaimTemplates.*.kind": "PersistentVolumeClaim",
		"spec.volumeClaimTemplates.*.spec.volumeMode": "Filesystem", "spec.volumeClaimTemplates.*.status": providers.Body{"phase": "Pending"},
		"spec.podFailurePolicy.rules.*.onPodConditions.*.status": "True",
	}
)

func (w workload) withoutItemDefaults(body providers.Body) providers.Body {
	return withoutDefaults(withoutDefaultsAt(body, w.spec, podItemDefaults), specItemDefaults)
}

// equivalent sees past the defaults in a list that is compared whole. Adopting
// a StatefulSet or a Job would otherwise look like a change that replaces it.
func (w workload) equivalent(at providers.Path, a, b any) bool {
	_, isListA := a.([]any)
	_, isListB := b.([]any)
	if isListA && isListB && !slices.ContainsFunc(at, providers.Step.IsIndex) {
		a, b = at.Get(w.withoutItemDefaults(at.With(nil, a))), at.Get(w.withoutItemDefaults(at.With(nil, b)))
	}
	return quantity.Equivalent(at, a, b)
}

var containerDefaults = defaults{
	"resources": providers.Body{}, "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File",
	"ports.*.protocol": "TCP", "env.*.valueFrom.fieldRef.apiVersion": "v1", "env.*.valueFrom.resourceFieldRef.divisor": "0",
	"*.httpGet.scheme": "HTTP", "*.timeoutSeconds": int64(1), "*.periodSeconds": int64(10),
	"*.successThreshold": int64(1), "*.failureThreshold": int64(3),
}

func cleanPod(body providers.Body, spec providers.Path) providers.Body {
	body = withoutDefaultsAt(body, spec, podDefaults)
	if spec.Field("serviceAccountName").Get(body) != nil {
		body = without(body, spec.Field("serviceAccount"))
	}
	for _, field := range []string{"containers", "initContainers"} {
		for _, c := range spec.Field(field, "*").Expand(body) {
			image, _ := c.Field("image").Get(body).(string)
			body = withoutDefaultsAt(body, c, containerDefaults)
			body = withoutDefaultsAt(body, c, defaults{"imagePullPolicy": defaultPullPolicy(image)})
		}
	}
	if len(spec) > 1 {
		body = withoutDefaultsAt(body, spec[:len(spec)-1], defaults{"metadata": providers.Body{}, "metadata.annotations": providers.Body{}})
	}
	return body
}

func defaultPullPolicy(image string) string {
	name, _, digested := strings.Cut(image[strings.LastIndex(image, "/")+1:], "@")
	if _, tag, _ := strings.Cut(name, ":"); tag == "latest" || tag == "" && !digested {
		return "Always"
	}
	return "IfNotPresent"
}
