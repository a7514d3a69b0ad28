package acceptance

import (
	"testing"

	"dynctl/acceptance/internal/harness"
)

func TestGraphVersionChangesOnlyWhenAsked(t *testing.T) {
	holdOperator(t)
	const worker = `env = { A = "1" }
    env_from = [{ secretRef = { name = "token" } }]`
	o := newOperated(t, v1alpha1)
	o.declare("", worker)
	if got := appliedIn(o.converge()); got != v1alpha1 {
		t.Fatalf("a pinned graph was applied in %s", got)
	}

	t.Log("without its pin, a live graph stays in its version")
	o.version = v1beta1
	o.declare("", worker)
	o.requireNoWrites("apply", "--auto-approve").Exits(0)
	o.Edit("main.hcl", "runtime:1.2.0", "runtime:1.2.1")
	if got := appliedIn(o.converge()); got != v1alpha1 {
		t.Fatalf("an edit moved the graph to %s", got)
	}

	for _, version := range []string{v1beta1, v1alpha1} {
		t.Logf("switching to %s is a change of its own, and loses nothing", version)
		before, pod := o.graph(), o.worker("podTemplate")
		o.declare(`api_version = "`+version+`"`, worker)
		o.Edit("main.hcl", "runtime:1.2.0", "runtime:1.2.1")
		if change := o.graphChange(); change.Action != "update" || change.APIVersion != "nvidia.com/"+version {
			t.Fatalf("want an update in %s, got %+v", version, change)
		}
		o.Dynctl("plan").Exits(0).Says(v1alpha1, v1beta1)
		after := o.converge()
		if got := appliedIn(after); got != version {
			t.Fatalf("the graph is applied in %s\n%s", got, harness.Field(after, "metadata"))
		}
		if got := o.worker("podTemplate"); got != pod {
			t.Fatalf("the worker's pod changed\nfrom %s\nto   %s", pod, got)
		}
		if after.GetUID() != before.GetUID() || after.GetGeneration() > before.GetGeneration()+1 {
			t.Fatalf("want one spec write at most, got generation %d after %d", after.GetGeneration(), before.GetGeneration())
		}
	}
}

func TestNewGraphIsAppliedInV1beta1(t *testing.T) {
	holdOperator(t)
	o := newOperated(t, v1beta1)
	o.declare("", "")
	if got := appliedIn(o.converge()); got != v1beta1 {
		t.Fatalf("the graph was applied in %s", got)
	}
}

func TestAdoptedGraphKeepsItsOwnersVersion(t *testing.T) {
	holdOperator(t)
	o := newOperated(t, v1alpha1)
	o.declare("", "")
	o.Apply("argocd-controller", o.Dynctl("render").Exits(0).Stdout)
	before := o.graph()
	o.Edit("main.hcl", `api_version = "v1alpha1"`, "")
	after := o.converge("--adopt")
	if got := appliedIn(after); got != v1alpha1 {
		t.Fatalf("the graph was adopted in %s", got)
	}
	requireSpec(t, before, after)
	requireSpecWrites(t, 0, before, after)
}

func TestCRDsWithoutConversionRefuseV1beta1(t *testing.T) {
	t.Parallel()
	cluster := harness.Shared(t, harness.Unmodified)
	for name, e := range map[string]*harness.Env{"in a namespace": cluster.Env(t), "before its namespace": cluster.EnvWithoutNamespace(t)} {
		t.Log(name)
		proxy, e := e.Proxy()
		o := operated{Env: e, proxy: proxy, version: v1beta1}
		o.declare("", "")
		o.requireNoWrites("plan").Exits(1).Says("graph.chat", "conversion")
		o.requireNoWrites("apply", "--auto-approve").Exits(1).Says("graph.chat", "conversion")

		o.version = v1alpha1
		o.declare("", "")
		o.Dynctl("apply", "--auto-approve").Exits(0)
		o.Dynctl("plan", "--detailed-exitcode").Exits(0)
		if harness.Field(o.Get(harness.AlphaGraph, "chat"), "spec.services.decode") == "" {
			t.Fatal("the pinned graph lost its worker")
		}
	}
}
