package modelexpress

import (
	"strings"
	"testing"
	"time"

	"dynctl/providers"
	"dynctl/providers/internal/fixture"
	"dynctl/providers/kube"
)

var registry = providers.NewRegistry(New(), kube.New())

func TestSanitize(t *testing.T) {
	for model, want := range map[string]string{
		"deepseek-ai/DeepSeek-V3": "deepseek-ai-deepseek-v3", "meta-llama/Llama-3.1-70B": "meta-llama-llama-3.1-70b",
		"simple-model": "simple-model", "Llama@3.1+8B": "llama3.18b", "model with spaces": "modelwithspaces",
		"org_name/model_v2": "org-name-model-v2", "-model-": "model", "": "", "///": "", "---": "", "modèle": "modle",
	} {
		fixture.Equal(t, sanitize(model), want)
	}
}

func TestStatusName(t *testing.T) {
	for value, want := range map[any]string{
		int64(0): "Unknown", int64(1): "Initializing", int64(2): "Ready", int64(3): "Stale", int64(4): "Unknown", int64(99): "Unknown",
		"Initializing": "Initializing", "Ready": "Ready", "Stale": "Stale", "": "Unknown", "ready": "Unknown", nil: "Unknown",
	} {
		fixture.Equal(t, statusName(value), want)
	}
}

func TestCacheEntryName(t *testing.T) {
	fixture.Equal(t, cacheEntryName("Gcs", "gs://example-models/llama-3.1-8b"), "mx-cache-gcs--gs-----example-models--llama-3.1-8b-7ab3e83f77c2")
	fixture.Equal(t, len(cacheEntryName("Ngc", strings.Repeat("a", 300))), 253)
}

func TestRender(t *testing.T) {
	objects := fixture.Golden(t, registry, "records")
	record, configMap := objects[0], objects[1]
	fixture.Equal(t, record.Status, fixture.Body(t, `worker: {workerRank: 1, backendType: nixl, status: Ready, nixlMetadata: YWdlbnQ=,
  workerGrpcEndpoint: "10.0.0.1:6556", tensorCount: 2, tensorConfigMap: deepseek-ai-deepseek-v3-tensors-worker-1}`))
	fixture.Equal(t, append(configMap.After, configMap.Owner), []providers.Key{record.Key, record.Key})
	fixture.Equal(t, objects[2].Status, nil)
}

func TestChecks(t *testing.T) {
	fixture.Diagnose(t, registry, `
secret "s" {}
model_metadata "a" { model = "///" } # error: Set name
model_metadata "b" { model = secret.s } # error: must be a model block
model_metadata "c" { model = ".x" } # error: not a valid name
model_metadata "d" {
  model = "d"
  worker {
    status        = "ready" # error: Did you mean "Ready"?
    nixl_metadata = "?" # error: must be base64
    tensor "t" {
      addr  = 18446744073709551616 # error: from 0 to 18446744073709551615
      size  = -1 # error: from 0 to
      dtype = "x"
    }
  }
}
model_metadata "e" {
  model = "e"
  worker {
    rank = 2147483648 # error: Invalid rank
    tensor "t" {
      addr      = 0
      size      = 0
      dtype     = "x"
      device_id = 4294967296 # error: Invalid device_id
    }
  }
}
manifest "m" {
  yaml = <<-EOT
    apiVersion: modelexpress.nvidia.com/v1alpha1 # warning: starts no download
    kind: ModelCacheEntry
    metadata: {name: x}
    spec: # error: modelName is required
      provider: S3 # error: Invalid provider
  EOT
}
`)
}

func TestPublish(t *testing.T) {
	live := fixture.Body(t, `conditions: [{type: Other}]`)
	for minute, step := range []struct{ status, want string }{
		{"Unknown", `{status: "False", reason: WorkerUnknown, message: Worker is not ready, lastTransitionTime: "2026-06-01T10:32:00Z"}`},
		{"Initializing", `{status: "False", reason: WorkerInitializing, message: Worker is not ready, lastTransitionTime: "2026-06-01T10:32:00Z"}`},
		{"Ready", `{status: "True", reason: WorkerReady, message: Worker is ready, lastTransitionTime: "2026-06-01T10:34:00Z"}`},
		{"Ready", `{status: "True", reason: WorkerReady, message: Worker is ready, lastTransitionTime: "2026-06-01T10:34:00Z"}`},
		{"Stale", `{status: "False", reason: WorkerStale, message: Worker is not ready, lastTransitionTime: "2026-06-01T10:36:00Z"}`},
	} {
		now := fixture.Now.Add(time.Duration(minute) * time.Minute)
		live = publish(providers.Body{"worker": providers.Body{"status": step.status}}, live, 7, now)
		ready, stamp := fixture.Body(t, step.want), now.Format(time.RFC3339)
		ready["type"] = "Ready"
		fixture.Equal(t, live, providers.Body{
			"conditions": []any{providers.Body{"type": "Other"}, ready}, "observedGeneration": int64(7), "publishedAt": stamp,
			"worker": providers.Body{"status": step.status, "updatedAt": stamp},
		})
	}
}

func TestProtected(t *testing.T) {
	for given, want := range map[string]bool{
		"mx-source-1 unknown": true, "llama unknown": true, "mx-source-1": true, "llama kubectl-create": false, "llama dynctl unknown": false,
	} {
		words := strings.Fields(given)
		if got := protected(providers.Body{"metadata": providers.Body{"name": words[0]}}, words[1:]); (got != "") != want {
			t.Errorf("%s: %q", given, got)
		}
	}
}

func TestReportReadsWhatIsPublished(t *testing.T) {
	objects := fixture.Golden(t, registry, "records")
	record := providers.NewPath("status").With(objects[0].Body, publish(objects[0].Status, nil, 1, fixture.Now))
	fixture.Malformed(t, registry, record)
	build := func(after time.Duration, live ...providers.Body) providers.Section {
		return buildReport([]string{"ns"}, fixture.Facts{Live: live}, func(providers.Key) string { return "m" }, fixture.Now.Add(after))
	}
	section := build(90*time.Second, record, objects[1].Body, objects[2].Body)
	fixture.Equal(t, section.Warnings, nil)
	fixture.Equal(t, fixture.JSON(t, section.Data), fixture.Value(t, `
cache: []
ranks:
- {namespace: ns, name: deepseek-ai-deepseek-v3-org-copy, managed: true, address: m, model: deepseek-ai/DeepSeek-V3, rank: null, status: Unknown, stale: false, tensors: 0, bytes: "0"}
- {namespace: ns, name: deepseek-ai-deepseek-v3, managed: true, address: m, model: deepseek-ai/DeepSeek-V3, rank: 1, backend: nixl, status: Ready, stale: false,
   updated_at: "2026-06-01T10:32:00Z", tensors: 2, bytes: "18446744073843769343"}`))

	broken := providers.NewPath("data", tensorsKey).With(objects[1].Body, `[{"size": "-1"}]`)
	entry := fixture.Body(t, `{apiVersion: `+apiVersion+`, kind: ModelCacheEntry, metadata: {name: x, namespace: ns}, spec: {provider: HuggingFace, modelName: "mx1:abc:m:a/b"}}`)
	fixture.Malformed(t, registry, entry)
	section = build(91*time.Second, record, broken, entry)
	fixture.Equal(t, section.Tables[0].Rows[0][4:8], []string{"Ready (heartbeat late)", "nixl", "2", "-"})
	fixture.Equal(t, section.Tables[1].Rows, [][]string{{"ns", "a/b", "HuggingFace", "abc", "Downloading (no weights)"}})
	fixture.Equal(t, section.Warnings, []string{
		"ConfigMap ns/deepseek-ai-deepseek-v3-tensors-worker-1 is malformed: tensors.json is not a list of tensors",
		"ModelCacheEntry ns/x is not named as the server names its entries, so downloads ignore it",
	})
}

func TestReportOfObservedObjects(t *testing.T) {
	facts := fixture.Facts{Live: fixture.File(t, fixture.Upstream(t, "observed.yaml"))}
	section := buildReport([]string{"inference"}, facts, func(providers.Key) string { return "" }, fixture.Now)
	fixture.Equal(t, section.Warnings, nil)
	fixture.Equal(t, section.Tables[0].Rows[0][3:8], []string{"0", "Ready", "nixl", "2", "231684096"})
	fixture.Equal(t, section.Tables[0].Rows[1][3:8], []string{"1", "Stale", "none", "0", "0"})
	fixture.Equal(t, section.Tables[1].Rows, [][]string{
		{"inference", "Qwen/Qwen3-0.6B", "HuggingFace", "c1899de289a0", "Downloaded"},
		{"inference", "gs://example-models/llama-3.1-8b", "Gcs", "-", "Downloading"},
	})
}
