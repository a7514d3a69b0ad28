package kube

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"dynctl/providers"
	"dynctl/providers/internal/quantity"
	"dynctl/providers/internal/shape"
)

const lastAppliedKey = "kubectl.kubernetes.io/last-applied-configuration"

var lastApplied = annotation(lastAppliedKey)

func annotation(key string) providers.Path { return providers.NewPath("metadata", "annotations", key) }

// dotted makes a path, or a pattern, of steps that hold no dots.
func dotted(text string) providers.Path { return providers.NewPath(strings.Split(text, ".")...) }

// anyKind stands for the kinds that have no entry of their own.
func anyKind() *providers.Kind {
	return &providers.Kind{
		Name: "*",
		Controllers: []string{
			"kube-controller-manager", "kube-scheduler", "kube-apiserver", "kubelet", "k3s", "*cloud-controller-manager",
			"clusterrole-aggregation-controller", "csi-provisioner", "csi-resizer", "csi-attacher", "cainjector", "cert-manager-cainjector",
		},
		Unmanaged: []providers.Path{
			lastApplied,
			annotation("deployment.kubernetes.io/revision"),
			dotted("spec.template.metadata.annotations").Field("kubectl.kubernetes.io/restartedAt"),
		},
		Equivalent: quantity.Equivalent,
		Ready:      func(live providers.Body, _ providers.Facts) providers.Health { return byConvention(live) },
	}
}

// byConvention judges an object by kstatus.
func byConvention(live providers.Body) providers.Health {
	result, err := status.Compute(&unstructured.Unstructured{Object: live})
	switch {
	case err != nil:
		return providers.Health{Reason: "its status cannot be read: " + err.Error()}
	case result.Status == status.CurrentStatus:
		return providers.Health{Ready: true}
	}
	return providers.Health{Failed: result.Status == status.FailedStatus, Reason: result.Message}
}

// typed completes a kind whose only version has the Go type T.
func typed[T any](apiVersion string, k providers.Kind) *providers.Kind {
	k.Group, k.Name = providers.KeyOf(providers.Body{"apiVersion": apiVersion}).Group, reflect.TypeFor[T]().Name()
	k.Versions = []string{apiVersion}
	if k.Plural == "" {
		k.Plural = strings.ToLower(k.Name) + "s"
	}
	own := k.Check
	k.Check = func(body providers.Body) []providers.Finding {
		if body["apiVersion"] != apiVersion {
			return []providers.Finding{problem(dotted("apiVersion"), "Unknown version", "The apiVersion of a %s is %s.", k.Name, apiVersion)}
		}
		findings := shape.Check[T](body, nil)
		// Every object's labels and annotations are checked already.
		findings = slices.DeleteFunc(findings, func(f providers.Finding) bool {
			return len(f.Path) == 3 && f.Path[0].Name == "metadata" && (f.Path[1].Name == "labels" || f.Path[1].Name == "annotations")
		})
		if len(findings) == 0 && own != nil {
			return own(body)
		}
		return findings
	}
	k.CheckPath = func(_ string, p providers.Path) error { return shape.CheckPath[T](p) }
	return &k
}

func problem(at providers.Path, summary, format string, args ...any) providers.Finding {
	return providers.Finding{Path: at, Summary: summary, Detail: fmt.Sprintf(format, args...)}
}

// changes reports whether an update alters anything at or below a path.
func changes(t providers.Transition, p providers.Path) bool {
	return t.Live != nil && t.Next != nil && slices.ContainsFunc(t.Changed, func(changed providers.Path) bool {
		return changed.Under(p) || p.Under(changed) && !quantity.Equivalent(p, p.Get(t.Live), p.Get(t.Next))
	})
}

// immutable makes a Replace for fields that cannot change.
func immutable(fields ...string) func(providers.Transition) string {
	paths := make([]providers.Path, len(fields))
	for i, field := range fields {
		paths[i] = dotted(field)
	}
	return func(t providers.Transition) string {
		for _, p := range paths {
			if changes(t, p) {
				return p.String() + " cannot be changed"
			}
		}
		return ""
	}
}

func removes(t providers.Transition) bool { return t.Live != nil && (t.Next == nil || t.Replace) }

// onRemoval makes an Impact for kinds that hurt only by going.
func onRemoval(impact providers.Impact, summary string) func(providers.Transition) providers.Effect {
	return func(t providers.Transition) providers.Effect {
		if removes(t) {
			return providers.Effect{Impact: impact, Summary: summary}
		}
		return providers.Effect{}
	}
}
