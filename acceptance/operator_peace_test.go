package acceptance

import (
	"strings"
	"testing"

	"dynctl/acceptance/internal/harness"
)

// Each of these is rewritten by the operator, or dropped by an unchanged apply.
var rewrittenByOperator = map[string]struct{ graph, worker string }{
	v1beta1: {worker: `
    patch           = { experimental = { gpuMemoryService = {} }, compilationCache = { pvcName = "cc", mountPath = "/cc" } }
    container_patch = { resources = { limits = { memory = "2048Mi" } } }`,
		graph: `api_version = "v1beta1"`},
	v1alpha1: {worker: `
    pod_patch = { tolerations = [] }
    patch = {
      gpuMemoryService = { enabled = true }
      volumeMounts     = [{ name = "data", mountPoint = "/data" }, { name = "cc", mountPoint = "/cc", useAsCompilationCache = true }]
    }`,
		graph: `patch = { spec = { pvcs = [{ name = "cc", create = true, size = "1024Mi", storageClass = "x", volumeAccessMode = "ReadWriteMany" }] } }`},
}

func TestSecondApplyBesideOperatorWritesNothing(t *testing.T) {
	inBothVersions(t, func(t *testing.T, o operated) {
		extra := rewrittenByOperator[o.version]
		worker := extra.worker + `
    replicas      = 2
    shared_memory = "1024Mi"
    env           = { Z = "1", A = "2" }
    resources { requests = { cpu = 0.5, memory = "1024Mi" } }`
		o.declare(extra.graph, worker)
		first := o.converge()
		if first.GetGeneration() != 1 || harness.Field(first, "status.state") != "successful" {
			t.Fatalf("want a successful graph at generation 1, got %d and %s", first.GetGeneration(), harness.Field(first, "status"))
		}

		o.requireNoWrites("apply", "--auto-approve").Exits(0)
		o.requireNoWrites("drift").Exits(0)
		if second := o.graph(); second.GetResourceVersion() != first.GetResourceVersion() {
			t.Fatal("the graph was written again")
		}

		// A label has to be written, and must take nothing of the spec with it.
		o.declare(extra.graph+"\n"+`labels = { team = "a" }`, worker)
		labelled := o.converge()
		requireSpec(t, first, labelled)
		if labelled.GetLabels()["team"] != "a" || harness.Field(labelled, "status.rollingUpdate") != "" {
			t.Fatalf("want the label and no rollout, got %v and %s", labelled.GetLabels(), harness.Field(labelled, "status"))
		}
	})
}

// Such an object's baseline is empty, which is not the same as having none.
func TestSecondApplyOfABareObjectWritesNothing(t *testing.T) {
	t.Parallel()
	proxy, e := itemsStack(t).Proxy()
	e.Edit("main.hcl", ", data = { value = var.value }", "")
	e.Dynctl("apply", "--auto-approve").Exits(0)
	operated{Env: e, proxy: proxy}.requireNoWrites("apply", "--auto-approve").Exits(0)
}

func TestEditThroughOtherVersionIsNamedAndReverted(t *testing.T) {
	const betaMain, alphaMain = "WORKER/podTemplate/spec/containers/0", "WORKER/extraPodSpec/mainContainer"
	edits := []struct {
		name, mentions string
		// The JSON patch in each version.
		beta, alpha string
		// A removal has no manager to name.
		removal bool
	}{
		{name: "added env", mentions: "env",
			beta:  `[{op: add, path: ` + betaMain + `/env/-, value: {name: HAND, value: x}}]`,
			alpha: `[{op: add, path: WORKER/envs/-, value: {name: HAND, value: x}}]`},
		{name: "added node selector", mentions: "nodeSelector",
			beta:  `[{op: add, path: WORKER/podTemplate/spec/nodeSelector, value: {pool: hand}}]`,
			alpha: `[{op: add, path: WORKER/extraPodSpec/nodeSelector, value: {pool: hand}}]`},
		{name: "changed image", mentions: "image",
			beta:  `[{op: replace, path: ` + betaMain + `/image, value: other}]`,
			alpha: `[{op: replace, path: ` + alphaMain + `/image, value: other}]`},
		{name: "changed envFrom", mentions: "envFrom",
			beta:  `[{op: add, path: ` + betaMain + `/envFrom, value: [{secretRef: {name: other}}]}]`,
			alpha: `[{op: add, path: ` + alphaMain + `/envFrom, value: [{secretRef: {name: other}}]}]`},
		{name: "removed working directory", mentions: "workingDir", removal: true,
			beta:  `[{op: remove, path: ` + betaMain + `/workingDir}]`,
			alpha: `[{op: remove, path: ` + alphaMain + `/workingDir}]`},
	}
	inBothVersions(t, func(t *testing.T, o operated) {
		other := v1beta1
		if o.version == v1beta1 && bothVersionsServed() {
			other = v1alpha1
		}
		o.declare("", `
    working_dir = "/workspace"
    env         = { A = "1", B = "2" }
    env_from    = [{ secretRef = { name = "token" } }]`)
		want := o.converge()
		for _, edit := range edits {
			t.Log(edit.name)
			patch := map[string]string{v1beta1: edit.beta, v1alpha1: edit.alpha}[other]
			o.Patch("kubectl-edit", graphIn(other), "chat", strings.ReplaceAll(patch, "WORKER", o.workerPointer(other)))
			edited := o.graph()

			o.Dynctl("drift").Exits(2).Says("graph.chat")
			change := o.graphChange()
			if len(change.Drift) == 0 {
				t.Fatal("the plan shows no drift")
			}
			named := edit.removal
			for _, drift := range change.Drift {
				named = named || drift.Manager == "kubectl-edit"
				if !strings.Contains(drift.Path, edit.mentions) || drift.Manager != "" && (edit.removal || drift.Manager != "kubectl-edit") {
					t.Errorf("%s: drift that nobody made: %+v", edit.name, drift)
				}
			}
			if !named {
				t.Errorf("%s: the editor is not named: %+v", edit.name, change.Drift)
			}

			reverted := o.converge()
			requireSpec(t, want, reverted)
			requireSpecWrites(t, 1, edited, reverted)
			if len(reverted.GetFinalizers()) != 1 || reverted.GetAnnotations()["nvidia.com/dynamo-operator-origin-version"] == "" {
				t.Fatalf("the operator's metadata is gone: %v %v", reverted.GetFinalizers(), reverted.GetAnnotations())
			}
		}
	})
}

// A plain apply keeps or drops the wrong fields in each case. The truth is the same graph created afresh.
func TestRemovalsBesideOperatorAreExact(t *testing.T) {
	holdOperator(t)
	const claim = `patch = { spec = { pvcs = [{ name = "cc", create = true, size = "1Gi", storageClass = "x", volumeAccessMode = "ReadWriteMany" }] } }`
	mainEnv := func(names ...string) string {
		return `env = { A = "1" }
    patch = { extraPodSpec = { mainContainer = { env = [for n in ["` + strings.Join(names, `", "`) + `"] : { name = n, value = "1" }] } } }`
	}
	for _, c := range []struct{ name, version, graph, before, after string }{
		{"pvcs", v1alpha1, claim, "", ""},
		{"service labels", v1alpha1, "", `patch = { labels = { a = "b" }, annotations = { c = "d" } }`, ""},
		{"one variable of the main container", v1alpha1, "", mainEnv("M", "N"), mainEnv("N")},
		{"envs beside the main container's", v1alpha1, "", mainEnv("M"), strings.TrimPrefix(mainEnv("M"), `env = { A = "1" }`)},
		{"a variable beside gpuMemoryService", v1alpha1, "", `env = { A = "1" }
    patch = { gpuMemoryService = { enabled = true } }`, `patch = { gpuMemoryService = { enabled = true } }`},
		{"a variable and a mount", v1beta1, "", `env = { A = "1", B = "2" }
    mount "/a" { claim = "a" }
    mount "/b" { claim = "b" }`, `env = { A = "1" }
    mount "/a" { claim = "a" }`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			o, fresh := newOperated(t, c.version), newOperated(t, c.version)
			o.declare(c.graph, c.before)
			before := o.converge()
			if bothVersionsServed() && c.version == v1beta1 {
				o.Patch("a-dashboard", harness.AlphaGraph, "chat", `{metadata: {labels: {seen: "yes"}}}`)
			}
			o.declare("", c.after)
			fresh.declare("", c.after)
			after := o.converge()
			requireSpec(t, fresh.converge(), after)
			requireSpecWrites(t, 1, before, after)
		})
	}
}
