package kube

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dynctl/providers"
	"dynctl/providers/internal/fixture"
	"dynctl/providers/internal/revision"
	"dynctl/schema"
)

var registry = providers.NewRegistry(New())

// samples returns the golden objects, the last of each kind.
func samples(t *testing.T) map[string]*providers.Object {
	byKind := map[string]*providers.Object{}
	for _, o := range fixture.Golden(t, registry, "blocks", "HF_TOKEN=hf_canary") {
		byKind[o.Key.Kind] = o
	}
	return byKind
}

func manifestOf(t *testing.T, path string) string {
	text, err := schema.ReadText(path)
	if err != nil {
		t.Fatal(err)
	}
	return fixture.HCL(providers.Draft{Type: "manifest", Label: "m", Attrs: []providers.DraftAttr{{Name: "yaml", Value: string(text)}}})
}

func TestManifestOrder(t *testing.T) {
	objects := samples(t)
	for kind, want := range map[string]string{
		"Namespace": "[]", "ClusterRole": "[]", "Secret": "[ClusterRole web:reader]",
		"PersistentVolumeClaim": "[ClusterRole web:reader Secret ns/login]",
		"Deployment":            "[PersistentVolumeClaim other/data]", "Job": "[PersistentVolumeClaim other/data]",
	} {
		fixture.Equal(t, fmt.Sprint(objects[kind].After), want)
	}
}

func TestPastedObjectsRenderAsCleanOnes(t *testing.T) {
	clean := samples(t)
	for _, o := range fixture.Render(t, registry, manifestOf(t, "testdata/pasted.yaml")) {
		fixture.Equal(t, o.Body, fixture.Path(t, "metadata.labels").With(clean[o.Key.Kind].Body, nil))
	}
}

func TestManifestChecks(t *testing.T) {
	fixture.Diagnose(t, registry, `
manifest "neither" {} # error: exactly one of yaml and object
manifest "path" { yaml = "routes.yaml" } # error: write yaml = file(
manifest "empty" { yaml = "" } # warning: no documents
manifest "named" {
  name   = "x" # error: names come from its documents
  object = []
}
manifest "object" {
  object = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "o" }
    dta        = {} # error: Did you mean "data"?
  }
}
manifest "syntax" {
  yaml = <<-EOT
    a: 1
    b: c: d # error: Invalid YAML
  EOT
}
manifest "documents" {
  yaml = <<-EOT
    kind: Job # error: needs apiVersion
    ---
    apiVersion: v1
    kind: Pod
    metadata: {generateName: a-} # error: generateName cannot stand for it
    ---
    apiVersion: v1
    kind: Secret
    metadata: {name: s}
    type: kubernetes.io/tls # error: needs the key "tls.key"
    data:
      tls.crt: "?" # error: must be base64
    stringData:
      a/b: x # error: not a valid key
    ---
    apiVersion: v1
    kind: List
    items:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        replicas: 1
        replicas: 2 # warning: Duplicate key
        template:
          spec:
            containers:
            - name: first
            - name: second
              env:
              - {name: A, value: 1} # error: Put it in quotes
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: b}
      spec:
        selector: {matchLabels: {app: b}} # error: does not match
        template:
          spec:
            containers:
            - name: c # error: needs a name and an image
    - apiVersion: batch/v1
      kind: Job
      metadata: {name: a234567890123456789012345678901234567890123456789012345678901234} # error: at most 63
      spec: {template: {spec: {containers: [{name: c, image: i}]}}} # error: Never or OnFailure
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: c}
      spec: # error: Missing size
        accessModes: [ReadWriteMny] # error: Did you mean "ReadWriteMany"?
    - {apiVersion: v1, kind: Service, metadata: {name: a.b}} # error: no dots
    - {apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: a}} # error: is batch/v1
  EOT
}
secret "twice" {
  data     = { A = "a" }
  from_env = ["A"] # error: a second time
  patch    = { stringData = { b = "b" } } # error: cannot set stringData
}
`, "A=a")
}

func TestFiles(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"main.hcl": `manifest "m" { yaml = file("m.yaml") }` + "\n" + `secret "s" { from_files = ["key.bin", "absent"] }` + fixture.Stack,
		"m.yaml":   "apiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: a}\r\ndata:\r\n  a: 1\r\n",
		"key.bin":  "\xff\r\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	stack, _ := fixture.LoadWith(registry, schema.Options{Dir: dir})
	at := stack.Check()[0].Subject
	fixture.Equal(t, fmt.Sprint(filepath.Base(at.Filename), ":", at.Start.Line), "m.yaml:5")
	fixture.Equal[any](t, stack.Objects[1].Body["data"], providers.Body{"key.bin": "/w0K", "absent": schema.Unavailable})
}

func TestSensitiveYAML(t *testing.T) {
	const source = `
variable "token" { sensitive = true }
manifest "m" { yaml = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {token: ${var.token}}}" }`
	o := fixture.Render(t, registry, source, "DYNCTL_VAR_token=canary")[0]
	fixture.Equal(t, fmt.Sprint(o.Sensitive(o.Body)), "[data.token]")
	if _, diags := fixture.Load(registry, source); !diags.HasErrors() {
		t.Error("a manifest whose objects are not known must not render as none")
	}
}

func TestRevision(t *testing.T) {
	const counted = `annotations: {secrets.dynctl.dev/revision: "3"}`
	const owned = `managedFields: [{manager: dynctl, fieldsV1: {"f:data": {"f:A": {}, "f:B": {}}}}]`
	for name, c := range map[string]struct {
		attrs, value, metadata, data string
		want                         int64
	}{
		"unchanged":          {"restart_on_change = true", "a", counted, "A: YQ==", 3},
		"changed":            {"restart_on_change = true", "b", counted, "A: YQ==", 4},
		"first change":       {"restart_on_change = true", "b", "", "A: YQ==", 1},
		"switched on":        {"restart_on_change = true", "a", "", "A: YQ==", 0},
		"switched off":       {"", "b", counted, "A: YQ==", 3},
		"not available":      {"restart_on_change = true", "", counted, "A: YQ==", 3},
		"another's key":      {"restart_on_change = true", "a", counted, "A: YQ==, B: YQ==", 3},
		"our key is dropped": {"restart_on_change = true", "a", counted + ", " + owned, "A: YQ==, B: YQ==", 4},
		"ignored":            {"restart_on_change = true\nlifecycle { ignore_changes = [\"data.*\"] }", "b", counted, "A: YQ==", 3},
	} {
		o := fixture.Render(t, registry, "secret \"s\" {\nfrom_env = [\"A\"]\n"+c.attrs+"\n}", "A="+c.value)[0]
		live := fixture.Body(t, "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: ns, "+c.metadata+"}, data: {"+c.data+"}}")
		if body, err := o.Render("v1", fixture.Facts{Live: []providers.Body{live}}); err != nil || revision.Of(body) != c.want {
			t.Errorf("%s: got %d, %v; want %d", name, revision.Of(body), err, c.want)
		}
		fresh, _ := o.Render("v1", fixture.Facts{})
		fixture.Equal(t, fresh, o.Body)
	}
}

func TestSecretsImportWithoutValues(t *testing.T) {
	body := fixture.Body(t, `{apiVersion: v1, kind: Secret, immutable: true, data: {HF_TOKEN: canary}, stringData: {ca.crt: canary},
  metadata: {name: hf, annotations: {kubectl.kubernetes.io/last-applied-configuration: canary}}}`)
	fixture.Equal(t, importManifest(body), nil)
	fixture.Equal(t, fixture.HCL(importSecret(body)[0]), `secret "hf" {
from_env = ["HF_TOKEN"]
from_files = {"ca.crt" = "secrets/hf/ca.crt"}
patch = {"immutable" = true}
}
`)
}

func roundTrip(t *testing.T, body providers.Body) {
	t.Helper()
	for _, d := range importManifest(body) {
		fixture.Equal(t, fixture.Render(t, registry, fixture.HCL(d))[0].Body, body)
	}
}

func TestImportManifest(t *testing.T) {
	for _, o := range samples(t) {
		roundTrip(t, o.Body)
	}
	odd := fixture.Body(t, `{apiVersion: a.b/v1, kind: K, metadata: {name: k, namespace: ns},
  spec: {"on": "no", labels: {a: 1}, args: ["1", "${X}", "a, b", "=", ""], script: " a\n\tb \n", big: 9007199254740993, none: {}}}`)
	roundTrip(t, odd)
	fixture.Equal(t, importManifest(odd)[0].Attrs[1].Name, "yaml")
}

func TestUpstreamManifests(t *testing.T) {
	count := 0
	err := filepath.WalkDir(fixture.Upstream(t, "manifests"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source := manifestOf(t, path)
		for _, o := range fixture.Render(t, registry, source) {
			count++
			roundTrip(t, o.Body)
			if o.Kind.Check != nil && len(o.Kind.Check(o.Body)) > 0 && !strings.Contains(source, "${") {
				t.Errorf("%s: %v", path, o.Kind.Check(o.Body))
			}
		}
		return nil
	})
	if err != nil || count == 0 {
		t.Fatal(count, err)
	}
}
