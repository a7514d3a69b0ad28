package importer

import (
	"strings"
	"testing"

	"dynctl/providers"
)

func TestOutputReadsWell(t *testing.T) {
	_, texts := manifests(t, "testdata")
	hcl, warnings := importText(t, texts["alpha.yaml"], Options{Namespace: "prod"})
	holds(t, hcl, `stack { name = "support-bot" namespace = "prod" }`, `graph "support_bot"`, `api_version = "v1alpha1"`, `labels = { team = "support" }`,
		"defaults {", `worker "Prefill"`, `<<-EOT export CACHE="$${HOME}/cache"`, `from_env = ["HF_TOKEN"]`)
	holds(t, strings.Join(warnings, "\n"), "HF_TOKEN", "secrets/hub/ca.crt")
	if all := hcl + strings.Join(warnings, ""); strings.Contains(all, "canary") || strings.Contains(all, "Y2FuYXJ5") || strings.Count(hcl, "runtime:1.2.0") != 1 {
		t.Errorf("a secret is written, or the image is repeated:\n%s", all)
	}
}

func TestLabelsAndNamespaces(t *testing.T) {
	text := `
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: main}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, namespace: main}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, namespace: other}}
---
{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: main}}
---
{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: "${NAMESPACE}"}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "9:view"}}
`
	hcl, warnings := importText(t, text, Options{})
	rendersAs(t, hcl, decode(t, text))
	holds(t, hcl, `namespace = "main"`, `manifest "a"`, `manifest "a_serviceaccount"`, `manifest "a_serviceaccount_2"`, `secret "s_2" { name = "s"`)
	if strings.Count(hcl, `"main"`) != 1 || len(warnings) > 0 {
		t.Errorf("the stack's namespace is repeated, or there are warnings: %q\n%s", warnings, hcl)
	}
	if _, stack, _ := load(hcl); !strings.Contains(stack.Check().Error(), "${NAMESPACE}") {
		t.Error("validation does not point at the placeholder")
	}
}

func TestLastDefinitionWins(t *testing.T) {
	const head = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {k: "
	hcl, warnings := importText(t, head+"first}}\n"+head+"last}}\n", Options{Namespace: "x"})
	rendersAs(t, hcl, decode(t, head+"last}}"))
	holds(t, strings.Join(warnings, ""), "more than once")
}

func TestAnyTextIsWrittenExactly(t *testing.T) {
	for _, value := range append(oddValues, "$", "$$", "%%{", "a\n$${b}\n$", "\n\n", " \n \n", "a\n\u2028b\n", "x\n EOT\nEOT2\n", strings.Repeat("long ", 100)) {
		body := providers.Body{"apiVersion": "example.com/v1", "kind": "Thing", "metadata": providers.Body{"name": "a"},
			"value": value, "list": []any{value, value}, "nested": providers.Body{"in": []any{providers.Body{"it": value}}}}
		hcl, _, err := Import(registry, []providers.Body{body}, Options{})
		if err != nil {
			t.Fatalf("%q: %v", value, err)
		}
		rendersAs(t, string(hcl), []providers.Body{body})
		// Only text that HCL would normalise needs the way round through YAML.
		if text, _ := value.(string); strings.ContainsAny(string(hcl), "\x1b\r") || strings.Contains(string(hcl), "yaml") != strings.Contains(text, "\u0301") {
			t.Errorf("%q is written as:\n%s", value, hcl)
		}
	}
}

const pasted = `
apiVersion: v1
kind: List
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: prod
    uid: "1"
    resourceVersion: "7"
    generation: 3
    finalizers: [example.com/hold]
    labels: {dynctl.dev/stack: old, team: a, added: by-controller}
    annotations:
      deployment.kubernetes.io/revision: "3"
      kubectl.kubernetes.io/last-applied-configuration: '{"canary": 1}'
      dynctl.dev/last-applied-hash: abc
    managedFields:
    - manager: kubectl
      apiVersion: apps/v1
      fieldsV1: {"f:metadata": {"f:labels": {"f:team": {}}}, "f:spec": {"f:paused": {}, "f:template": {"f:spec": {"f:containers": {'k:{"name":"web"}': {".": {}, "f:name": {}, "f:image": {}}}}}}}
    - manager: kube-controller-manager
      apiVersion: apps/v1
      fieldsV1: {"f:metadata": {"f:labels": {"f:added": {}}}, "f:spec": {"f:paused": {}, "f:replicas": {}, "f:template": {"f:spec": {"f:containers": {'k:{"name":"injected"}': {".": {}, "f:name": {}}}}}}}
  spec:
    paused: true
    replicas: 9
    revisionHistoryLimit: 10
    template:
      metadata:
        annotations: {kubectl.kubernetes.io/restartedAt: "2026-01-01T00:00:00Z"}
      spec:
        dnsPolicy: ClusterFirst
        containers:
        - {name: web, image: "web:1", imagePullPolicy: IfNotPresent, resources: {}}
        - {name: injected, image: "proxy:1"}
  status: {replicas: 9}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-1
    resourceVersion: "8"
    ownerReferences: [{kind: Deployment, name: web, controller: true}]
`

func TestWhatTheClusterAddedIsLeftOut(t *testing.T) {
	hcl, warnings := importText(t, pasted, Options{})
	rendersAs(t, hcl, decode(t, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: prod, labels: {team: a}},
  spec: {paused: true, template: {spec: {containers: [{name: web, image: "web:1"}]}}}}`))
	holds(t, strings.Join(warnings, ""), "web-1 is left out: it is made by Deployment web")
}

func TestLiveDetailsKeepTheirSpelling(t *testing.T) {
	_, texts := manifests(t, "testdata")
	device := decode(t, texts["edge.yaml"])[0]
	hcl, _, err := Import(registry, []providers.Body{device}, Options{Live: true})
	if err != nil {
		t.Fatal(err)
	}
	details := providers.NewPath("spec", "discoveryHandler", "discoveryDetails")
	if o := rendersAs(t, string(hcl), []providers.Body{device})[0]; details.Get(o.Body) != details.Get(device) || o.Address != "device.door_camera" {
		t.Errorf("the details were respelled, or the block is no device:\n%s", hcl)
	}
	holds(t, string(hcl), "broker {")
}

func TestModelsAreTyped(t *testing.T) {
	_, texts := manifests(t, "testdata")
	hcl, _ := importText(t, texts["beta.yaml"], Options{})
	holds(t, hcl, `model "sql"`, `base = "org/small"`, `source = "s3://loras/sql"`)
}

func TestReadErrors(t *testing.T) {
	const ok = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n---\n"
	for text, want := range map[string]string{
		"just text":                "in.yaml:5: this is not a Kubernetes object",
		"replicas: 2":              "in.yaml:5: the document has no apiVersion",
		"a: 1\nb: {{ .Values.b }}": "in.yaml:6: a key must be text",
		"apiVersion: v1\nkind: Pod\nmetadata:\n  name: 7":                              "in.yaml:8: metadata.name must be a string",
		"apiVersion: v1\nkind: Pod\nmetadata: {generateName: a-}":                      "in.yaml:7: an object is known by its name",
		"kind: List\nitems:\n- {apiVersion: v1, kind: Pod}":                            "in.yaml:7: the document has no metadata.name",
		"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:": "kubectl kustomize",
	} {
		if _, err := Read("in.yaml", []byte(ok+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	bodies, err := Read("in.json", []byte(`{"apiVersion": "v1", "kind": "PodList", "items": [{"metadata": {"name": "a"}}]}`))
	if err != nil || len(bodies) != 1 || bodies[0]["kind"] != "Pod" {
		t.Errorf("a typed list gave %v, %v", bodies, err)
	}
	for want, opts := range map[string]Options{"--stack": {Stack: "Not OK"}, "--namespace": {Namespace: "a.b"}} {
		if _, _, err := Import(registry, bodies, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", opts, err)
		}
	}
	if _, _, err := Import(registry, nil, Options{}); err == nil {
		t.Error("nothing was imported without an error")
	}
}
