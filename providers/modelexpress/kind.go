package modelexpress

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dynctl/providers"
	"dynctl/providers/internal/shape"
	"dynctl/schema"
)

const unknown = "Unknown"

// statusNames stand at the numbers that the server's API gives them.
var statusNames = []string{unknown, "Initializing", "Ready", "Stale"}

// statusName reads a worker's status as the server does.
func statusName(value any) string {
	if n, ok := value.(int64); ok && n >= 0 && n < int64(len(statusNames)) {
		return statusNames[n]
	}
	if name, _ := value.(string); slices.Contains(statusNames, name) {
		return name
	}
	return unknown
}

type record[Spec any] struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        any  `json:"metadata"`
	Spec            Spec `json:"spec"`
}

type metadataShape struct {
	ModelName  string `json:"modelName"`
	SourceType string `json:"sourceType"`
}

type cacheEntryShape struct {
	ModelName string `json:"modelName"`
	Provider  string `json:"provider"`
}

func recordKind[Spec any](name, plural string) *providers.Kind {
	return &providers.Kind{
		Group: group, Name: name, Plural: plural, Versions: []string{apiVersion}, Install: "ModelExpress",
		Check:     checkRecord[Spec],
		CheckPath: func(_ string, p providers.Path) error { return shape.CheckPath[record[Spec]](p) },
		Protected: protected,
		// A record describes something else, so there is nothing to wait for.
		Ready: func(providers.Body, providers.Facts) providers.Health { return providers.Health{Ready: true} },
	}
}

func metadataKind() *providers.Kind {
	k := recordKind[metadataShape]("ModelMetadata", "modelmetadatas")
	k.Publish = publish
	return k
}

func cacheEntryKind() *providers.Kind {
	k := recordKind[cacheEntryShape]("ModelCacheEntry", "modelcacheentries")
	k.Check = checkCacheEntry
	return k
}

func checkRecord[Spec any](body providers.Body) []providers.Finding {
	findings := shape.Check[record[Spec]](body, nil)
	if at := providers.NewPath("spec", "modelName"); at.Get(body) == nil || at.Get(body) == "" {
		findings = append(findings, providers.Finding{Path: at, Summary: "Missing model", Detail: "spec.modelName is required."})
	}
	return findings
}

func checkCacheEntry(body providers.Body) []providers.Finding {
	findings, known := checkRecord[cacheEntryShape](body), []string{"HuggingFace", "Ngc", "Gcs"}
	if provider := providers.Field[string](body, "spec", "provider"); !slices.Contains(known, provider) {
		findings = append(findings, providers.Finding{Path: providers.NewPath("spec", "provider"), Summary: "Invalid provider",
			Detail: fmt.Sprintf("spec.provider must be one of %s.%s", strings.Join(known, ", "), schema.Suggest(provider, known))})
	}
	return append(findings, providers.Finding{Warning: true, Summary: "A record, not a request",
		Detail: "A ModelCacheEntry starts no download, and may delay a real one. A model's cache block downloads it."})
}

// protected goes by who is missing, since the server's field manager has no
// fixed name, and the server also marks dynctl's records as stale.
func protected(live providers.Body, managers []string) string {
	byProgram := slices.ContainsFunc(managers, func(name string) bool { return !strings.HasPrefix(name, "kubectl") })
	name := providers.KeyOf(live).Name
	if slices.Contains(managers, "dynctl") || !byProgram && !strings.HasPrefix(name, "mx-source-") && !strings.HasPrefix(name, "mx-cache-") {
		return ""
	}
	return "the ModelExpress server wrote this record, so dynctl leaves it alone; choose another name"
}

func publish(declared, live providers.Body, generation int64, now time.Time) providers.Body {
	stamp := now.UTC().Format(time.RFC3339)
	worker := providers.Body{}
	maps.Copy(worker, providers.Field[providers.Body](declared, "worker"))
	worker["updatedAt"] = stamp
	name := statusName(worker["status"])
	ready := providers.Body{"type": "Ready", "status": "False", "reason": "Worker" + name, "message": "Worker is not ready", "lastTransitionTime": stamp}
	if name == "Ready" {
		ready["status"], ready["message"] = "True", "Worker is ready"
	}
	at := providers.NewPath("conditions").Item("type", "Ready")
	if old, _ := at.Get(live).(providers.Body); old["status"] == ready["status"] && old["lastTransitionTime"] != nil {
		ready["lastTransitionTime"] = old["lastTransitionTime"]
	}
	return at.With(providers.Body{"worker": worker, "observedGeneration": generation, "publishedAt": stamp, "conditions": live["conditions"]}, ready)
}
