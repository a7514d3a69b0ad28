// Package workload writes the configuration that the benchmark times and whose requests the tests
// count: equal parts of three-component graphs, DynamoModels, Akri Configurations and ConfigMaps.
package workload

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Stack is the name of the workload's stack.
const Stack = "bench"

// Workload describes one configuration. Both of its layouts render the same objects.
type Workload struct {
	Namespace string
	// Objects is a multiple of four.
	Objects int
	// Separate writes a block per object, twenty to a file, instead of one for_each per kind.
	Separate bool
	// Revision changes one object: it is added to the replicas of the first graph's frontend.
	Revision int
}

// In each body, KEY is the object's number.
var blocks = []struct{ kind, label, body string }{
	{"model", "model", `  source = "bench/model-KEY"
`},
	{"graph", "graph", `  backend = "vllm"
  model   = MODEL
  image   = "nvcr.io/nvidia/ai-dynamo/vllm-runtime:1.2.0"

  defaults {
    flags = { gpu-memory-utilization = 0.9 }
  }
  frontend "frontend" {
    replicas = REPLICAS
    flags    = { router-mode = "kv" }
  }
  worker "prefill" {
    role     = "prefill"
    replicas = 2
    gpus     = 1
  }
  worker "decode" {
    role            = "decode"
    replicas        = 2
    gpus            = 2
    tensor_parallel = 2
  }
`},
	{"device", "device", `  capacity = 2
  udev { rules = ["KERNEL==\"videoKEY\""] }
  broker { image = "ghcr.io/project-akri/akri/udev-video-broker:v0.13.26" }
`},
	{"manifest", "settings", `  object = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "settings-KEY" }
    data       = { model = "bench/model-KEY", log-level = "info" }
  }
`},
}

// Write writes the configuration into dir, which holds no other layout or size.
func (w Workload) Write(dir string) error {
	files := map[string]string{"stack.hcl": fmt.Sprintf("stack {\n  name      = %q\n  namespace = %q\n}\n", Stack, w.Namespace)}
	if w.Separate {
		for i := range w.Objects / len(blocks) {
			key, replicas := fmt.Sprint(i), 1
			if i == 0 {
				replicas += w.Revision
			}
			fill := strings.NewReplacer("KEY", key, "MODEL", "model.model_"+key, "REPLICAS", fmt.Sprint(replicas))
			for _, b := range blocks {
				files[fmt.Sprintf("part-%04d.hcl", i/5)] += fmt.Sprintf("%s \"%s_%s\" {\n%s}\n\n", b.kind, b.label, key, fill.Replace(b.body))
			}
		}
	} else {
		// Terraform's range stops at 1,024 values, so the keys are spelt out.
		keys := make([]string, w.Objects/len(blocks))
		for i := range keys {
			keys[i] = fmt.Sprintf(`"%d"`, i)
		}
		files["keys.hcl"] = "locals {\n  keys = toset([" + strings.Join(keys, ", ") + "])\n}\n"
		fill := strings.NewReplacer("KEY", "${each.key}", "MODEL", "model.model[each.key]",
			"REPLICAS", fmt.Sprintf(`each.key == "0" ? %d : 1`, 1+w.Revision))
		for _, b := range blocks {
			files["main.hcl"] += fmt.Sprintf("%s %q {\n  for_each = local.keys\n\n%s}\n\n", b.kind, b.label, fill.Replace(b.body))
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// IsBookkeeping tells whether a name is that of the stack's lock or of a part of its ledger.
func IsBookkeeping(name string) bool { return strings.HasPrefix(name, "dynctl-"+Stack) }
