package acceptance

import (
	"strings"
	"testing"

	"dynctl/acceptance/internal/harness"
	"dynctl/acceptance/internal/operator"
)

func TestImmutableGraphChangesAreReplacements(t *testing.T) {
	inBothVersions(t, func(t *testing.T, o operated) {
		o.declare("", "")
		live := o.converge()
		for _, edit := range [][2]string{
			{`frontend "front" {}`, `frontend "front" {}` + "\n" + `worker "prefill" { role = "prefill" }`},
			{`"vllm"`, `"sglang"`},
		} {
			o.Edit("main.hcl", edit[0], edit[1])
			o.requireNoWrites("apply", "--auto-approve").Exits(1).Says("--allow-replace", "graph.chat")
			if change := o.graphChange("--allow-replace", "graph.chat"); change.Action != "replace" || change.Impact != "outage" {
				t.Fatalf("want a replacement with an outage, got %+v", change)
			}
			replaced := o.converge("--allow-replace", "graph.chat")
			if replaced.GetUID() == live.GetUID() || harness.Field(replaced, "status.state") != "successful" {
				t.Fatalf("want a new, successful graph, got %s", harness.Field(replaced, "status"))
			}
			live = replaced
		}

		t.Log("the old graph stays if the server would reject the new one")
		o.Edit("main.hcl", `"sglang"`, `"vllm"`)
		o.proxy.Intercept(func(r harness.Request) harness.Fault {
			if r.Resource == "dynamographdeployments" && (r.Verb == "create" || r.Verb == "patch") {
				return harness.Status(422, 0)
			}
			return nil
		})
		o.requireNoWrites("apply", "--auto-approve", "--allow-replace", "graph.chat").Exits(1)
		requireSpecWrites(t, 0, live, o.graph())
	})
}

func TestReplacementCarriesTheAutoscaledCountOver(t *testing.T) {
	inBothVersions(t, func(_ *testing.T, o operated) {
		o.declare("", "autoscaled = true\nreplicas = 2")
		o.converge()
		o.autoscale(7)
		o.Edit("main.hcl", `"vllm"`, `"sglang"`)
		o.converge("--allow-replace", "graph.chat")
		o.requireReplicas(7)
	})
}

func TestRestartDuringRolloutNeedsAllowOverlap(t *testing.T) {
	inBothVersions(t, func(t *testing.T, o operated) {
		o.declare("", "replicas = 1")
		o.converge()
		o.mode(operator.Held)
		o.Edit("main.hcl", "runtime:1.2.0", "runtime:1.2.1")
		if phase := harness.Field(o.converge(), "status.rollingUpdate.phase"); phase != "InProgress" {
			t.Fatalf("the rollout is %q", phase)
		}

		t.Log("scaling restarts nothing")
		o.Edit("main.hcl", "replicas = 1", "replicas = 2")
		o.converge()

		t.Log("reverting a hand edit, and going back, are restarts")
		o.Patch("kubectl-edit", harness.Graph, "chat", `{spec: {env: [{name: HAND, value: x}]}}`)
		rolling := o.graph()
		o.requireNoWrites("apply", "--auto-approve").Exits(1).Says("--allow-overlap")
		o.Edit("main.hcl", "runtime:1.2.1", "runtime:1.2.0")
		o.requireNoWrites("apply", "--auto-approve").Exits(1).Says("--allow-overlap")
		requireSpecWrites(t, 1, rolling, o.converge("--allow-overlap"))
	})
}

func (o operated) engineConfigs() (names []string) {
	for _, item := range o.List(harness.ConfigMap, "") {
		if strings.HasPrefix(item.GetName(), "chat-decode-") {
			names = append(names, item.GetName())
		}
	}
	return names
}

func TestOldEngineConfigOutlivesTheRollout(t *testing.T) {
	inBothVersions(t, func(t *testing.T, o operated) {
		expect := func(when string, count int) {
			t.Helper()
			if names := o.engineConfigs(); len(names) != count {
				t.Fatalf("%s, want %d engine configurations, got %v", when, count, names)
			}
		}
		o.declare("", "engine_config = { max_batch_size = 8 }")
		o.Edit("main.hcl", `"vllm"`, `"trtllm"`)
		o.converge()

		o.mode(operator.Held)
		o.Edit("main.hcl", "size = 8", "size = 16")
		o.Dynctl("apply", "--auto-approve").Exits(0)
		expect("after an apply that does not wait", 2)
		o.settle()
		o.Dynctl("apply", "--auto-approve").Exits(0)
		expect("after another apply during the rollout", 2)
		o.mode(operator.Running)
		o.settle()
		o.converge()
		expect("after the rollout and an apply", 1)

		o.mode(operator.Held)
		o.Edit("main.hcl", "size = 16", "size = 32")
		waiting := o.startWaiting()
		expect("while waiting", 2)
		o.mode(operator.Running)
		waiting.Wait().Exits(0)
		expect("after waiting", 1)
		if name := o.engineConfigs()[0]; !strings.Contains(o.worker("podTemplate.spec.volumes"), name) {
			t.Fatalf("the worker does not mount %s, which is the one left", name)
		}
	})
}
