package acceptance

import (
	"fmt"
	"testing"

	"dynctl/acceptance/internal/harness"
)

func (o operated) autoscale(replicas int) {
	o.T.Helper()
	o.settle()
	o.Patch("kube-controller-manager", scalingAdapter, "chat-decode", fmt.Sprintf(`{spec: {replicas: %d}}`, replicas), "scale")
	o.requireReplicas(replicas)
}

func (o operated) requireReplicas(want int) {
	o.T.Helper()
	if got := o.worker("replicas"); got != fmt.Sprint(want) {
		o.T.Fatalf("the worker has %q replicas, want %d", got, want)
	}
}

func TestAutoscaledCountIsNeverReset(t *testing.T) {
	inBothVersions(t, func(t *testing.T, o operated) {
		o.declare("", "autoscaled = true\nreplicas = 2")
		o.converge()
		o.requireReplicas(2)

		t.Log("an edit before any scaling")
		o.Edit("main.hcl", "runtime:1.2.0", "runtime:1.2.1")
		o.converge()
		o.requireReplicas(2)

		t.Log("scaling is not drift, and neither is another starting count")
		o.autoscale(5)
		o.Dynctl("drift").Exits(0)
		o.requireNoWrites("apply", "--auto-approve").Exits(0)
		o.Edit("main.hcl", "replicas = 2", "replicas = 3")
		o.converge()
		o.requireReplicas(5)

		t.Log("scaling between the plan and the write")
		o.Edit("main.hcl", "runtime:1.2.1", "runtime:1.2.2")
		o.proxy.Intercept(harness.Times(1, func(r harness.Request) bool { return r.Writes() && r.Name == "chat" },
			harness.Before(func() { o.autoscale(0) })))
		o.converge()
		o.requireReplicas(0)
		if image := o.worker("podTemplate.spec.containers.main.image"); image != "registry.example/runtime:1.2.2" {
			t.Fatalf("the image is %s", image)
		}
	})
}

func TestSwitchingAutoscalingKeepsTheCount(t *testing.T) {
	inBothVersions(t, func(t *testing.T, o operated) {
		step := func(worker string, replicas int, adapter bool) {
			t.Helper()
			o.declare("", worker)
			o.converge()
			o.requireReplicas(replicas)
			if o.Exists(scalingAdapter, "chat-decode") != adapter {
				t.Fatalf("after %q, want an adapter: %t", worker, adapter)
			}
		}
		step("replicas = 3", 3, false)
		step("autoscaled = true", 3, true)
		step("", 3, false)
		step("autoscaled = true\nreplicas = 1", 3, true)
		o.autoscale(6)
		step("", 6, false)
		step(`env = { A = "1" }`, 6, false)
		step("autoscaled = true", 6, true)
		step("replicas = 2", 2, false)
	})
}
