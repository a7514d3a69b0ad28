package acceptance

import (
	"net/http"
	"testing"
	"time"

	"dynctl/acceptance/internal/harness"
	"dynctl/acceptance/internal/operator"
)

// startWaiting returns when apply --wait watches the graph, and has had a moment to end too early.
func (o operated) startWaiting() *harness.Process {
	o.T.Helper()
	o.proxy.Clear()
	apply := o.Start("apply", "--auto-approve", "--wait")
	apply.Until("a watch of the graph", func() bool {
		return len(o.proxy.Requests().Where(func(r harness.Request) bool {
			return r.Verb == "watch" && r.Resource == "dynamographdeployments" && r.Status == http.StatusOK
		})) > 0
	})
	requireStillWaiting(o.T, apply)
	return apply
}

func requireStillWaiting(t testing.TB, p *harness.Process) {
	t.Helper()
	if time.Sleep(300 * time.Millisecond); p.Exited() {
		t.Fatalf("it did not wait\n%s", p.Wait())
	}
}

func TestWaitIsNotFooledByStaleSuccess(t *testing.T) {
	inBothVersions(t, func(t *testing.T, o operated) {
		o.declare("", "")
		o.converge("--wait")
		o.mode(operator.Paused)
		o.Edit("main.hcl", "runtime:1.2.0", "runtime:1.2.1")
		apply := o.startWaiting()
		if state := harness.Field(o.Get(harness.Graph, "chat"), "status.state"); state != "successful" {
			t.Fatalf("the state is %q, and so not stale", state)
		}

		o.mode(operator.Held)
		o.settle()
		requireStillWaiting(t, apply)
		o.proxy.Disconnect()
		o.mode(operator.Running)
		apply.Wait().Exits(0)
		if phase := harness.Field(o.Get(harness.Graph, "chat"), "status.rollingUpdate.phase"); phase != "Completed" {
			t.Fatalf("the wait ended while the rollout was %s", phase)
		}
	})
}

func TestWaitReportsAFailedGraph(t *testing.T) {
	inBothVersions(t, func(_ *testing.T, o operated) {
		o.declare("", "")
		o.converge()
		o.mode(operator.Failing)
		o.Edit("main.hcl", "runtime:1.2.0", "runtime:1.2.1")
		o.Dynctl("apply", "--auto-approve", "--wait", "--timeout", "3s").Exits(1).Says("graph.chat", operator.FailureMessage)

		o.mode(operator.Running)
		o.settle()
		o.requireNoWrites("apply", "--auto-approve", "--wait").Exits(0)
	})
}

// The graph only says that it is pending. The reason is in its child.
func TestWaitShowsAChildsError(t *testing.T) {
	inBothVersions(t, func(_ *testing.T, o operated) {
		o.declare("", `command = ["sh", "-c", "run-engine --name=dynamo.sglang"]`)
		o.Start("apply", "--auto-approve", "--wait").Await("backend framework mismatch")
	})
}

func TestWaitTimesOutWithTheReasonAndLosesNothing(t *testing.T) {
	inBothVersions(t, func(_ *testing.T, o operated) {
		o.declare("", "")
		o.mode(operator.Held)
		o.Dynctl("apply", "--auto-approve", "--wait", "--timeout", "3s").Exits(1).Says("graph.chat", "not ready")
		o.Dynctl("plan", "--detailed-exitcode").Exits(0)

		// With nothing to write, it still waits for what is not ready.
		apply := o.startWaiting()
		o.mode(operator.Running)
		apply.Wait().Exits(0)
	})
}

func TestWaitWatchesEachKindOnce(t *testing.T) {
	holdOperator(t)
	o := newOperated(t, v1beta1)
	o.declare(`for_each = toset(["a", "b", "c", "d", "e"])`, "")
	o.mode(operator.Held)
	apply := o.startWaiting()
	o.mode(operator.Running)
	apply.Wait().Exits(0)
	watches := map[string]int{}
	for _, r := range o.proxy.Requests().Where(func(r harness.Request) bool { return r.Verb == "watch" && r.Status == http.StatusOK }) {
		// A server that cannot stream the first list ends that watch at once, and a plain one follows.
		key := r.Resource + r.Query.Get("sendInitialEvents")
		if watches[key]++; watches[key] > 1 {
			t.Fatalf("%s are watched twice", r.Resource)
		}
	}
	for _, graph := range o.List(harness.Graph, "") {
		if state := harness.Field(&graph, "status.state"); state != "successful" {
			t.Errorf("%s is %s", graph.GetName(), state)
		}
	}
}
