package providers_test

import (
	"fmt"
	"testing"

	"dynctl/providers"
	"dynctl/providers/akri"
	"dynctl/providers/internal/fixture"
	"dynctl/providers/kube"
	"dynctl/providers/modelexpress"
	"dynctl/schema"
)

var registry = providers.NewRegistry(akri.New(), modelexpress.New(), kube.New())

func TestCommonAttributes(t *testing.T) {
	stack, diags := fixture.LoadWith(registry, schema.Options{Dir: ".", Files: map[string][]byte{"main.hcl": []byte(`
stack {
  name      = "test"
  namespace = "ns"
  labels    = { team = "ml", tier = "stack" }
}
secret "api_key" {
  for_each    = toset(["eu"])
  labels      = { tier = "block" }
  annotations = { note = 1 }
  patch       = { immutable = true, metadata = { labels = { team = null } } }
  lifecycle {
    prevent_destroy = true
    ignore_changes  = ["data.*"]
  }
}
model_metadata "m" {
  model     = "a/b"
  namespace = "other"
  patch     = { metadata = { annotations = { main = "only" } } }
  worker {}
}
manifest "home" { object = { apiVersion = "v1", kind = "Namespace", metadata = { name = "x" } } }
`)}})
	fixture.Equal(t, len(diags), 0)
	byAddress := map[string]*providers.Object{}
	for _, o := range stack.Objects {
		byAddress[o.Address] = o
	}
	for address, metadata := range map[string]string{
		`secret.api_key["eu"]`: `{name: api-key-eu, namespace: ns, labels: {tier: block}, annotations: {note: "1"}}`,
		`model_metadata.m`:     `{name: a-b, namespace: other, labels: {team: ml, tier: stack}, annotations: {main: only}}`,
		`manifest.home`:        `{name: x, labels: {team: ml, tier: stack}}`,
		`model_metadata.m/ConfigMap/a-b-tensors-worker-0`: `{name: a-b-tensors-worker-0, namespace: other, labels: {team: ml, tier: stack, modelexpress.nvidia.com/worker: "0"}}`,
	} {
		fixture.Equal(t, byAddress[address].Body["metadata"], fixture.Value(t, metadata))
	}
	secret := byAddress[`secret.api_key["eu"]`]
	fixture.Equal(t, secret.Lifecycle, providers.Lifecycle{PreventDestroy: true, IgnoreChanges: []providers.Path{providers.NewPath("data", "*")}})
	fixture.Equal(t, byAddress["manifest.home"].Lifecycle.Retain, true)
	rendered, _ := secret.Render("v1", fixture.Facts{})
	fixture.Equal(t, rendered, secret.Body)
}

func TestCommonChecks(t *testing.T) {
	fixture.Diagnose(t, registry, `
secret "a" { name = "Bad" } # error: "Bad" is not a valid name
secret "b" {
  labels = {
    "dynctl.dev/stack" = "x" # error: Reserved key
    "a b"              = "x" # error: Invalid key
    tier               = "a b" # error: Invalid label
  }
  lifecycle {
    ignore_changes = [
      "metadata.name", # error: only labels and annotations
      "status", # error: the object's content
      "dta.x", # error: Did you mean "data"?
    ]
  }
}
secret "d" { namespace = "<yours>" } # error: Invalid namespace
secret "e" { namespace = "" } # error: must not be empty
secret "c" { name = "b" } # error: both make Secret ns/b
`)
}

const token = `
variable "token" {
  default   = "hunter2!"
  sensitive = true
}
`

func TestSensitivePaths(t *testing.T) {
	o := fixture.Render(t, registry, token+`
device "d" {
  properties = { URL = "rtsp://u:${var.token}@cam", SIZE = 1 }
  debug_echo { descriptions = ["it's ${var.token}"] }
  broker {
    image = "i"
    args  = ["--token", var.token]
    env   = { TOKEN = var.token, PLAIN = "x" }
  }
}`)[0]
	fixture.Equal(t, fmt.Sprint(o.Sensitive(o.Body)), "[spec.brokerProperties.URL "+
		"spec.brokerSpec.brokerPodSpec.containers[name=d-broker].args "+
		"spec.brokerSpec.brokerPodSpec.containers[name=d-broker].env[name=TOKEN].value "+
		"spec.discoveryHandler.discoveryDetails]")
}

func TestFindingsWithholdSensitiveValues(t *testing.T) {
	fixture.Diagnose(t, registry, token+`
device "d" {
  labels = { a = var.token } # error: details are withheld
  udev { rules = [var.token] } # error: details are withheld
}`)
}

func TestEverythingIsDocumented(t *testing.T) {
	var visit func(*schema.Spec)
	visit = func(spec *schema.Spec) {
		if spec.Doc == "" {
			t.Errorf("the block %s has no Doc", spec.Type)
		}
		for _, attr := range spec.Attrs {
			if attr.Doc == "" {
				t.Errorf("%s.%s has no Doc", spec.Type, attr.Name)
			}
		}
		for _, inner := range spec.Blocks {
			visit(inner)
		}
	}
	for _, spec := range registry.Specs {
		visit(spec)
	}
}
