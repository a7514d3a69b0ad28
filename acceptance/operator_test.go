package acceptance

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"dynctl/acceptance/internal/harness"
	"dynctl/acceptance/internal/operator"
)

const (
	v1alpha1 = "v1alpha1"
	v1beta1  = "v1beta1"

	scalingAdapter harness.Kind = "nvidia.com/v1beta1/DynamoGraphDeploymentScalingAdapter"
)

// operatorPlane is the one control plane with the operator stand-in, which lives while a test holds it.
// It has the real CRDs, and so both graph versions, where those are at hand.
var operatorPlane struct {
	sync.Mutex
	holders  int
	cluster  *harness.Cluster
	operator *operator.Operator
}

func bothVersionsServed() bool { return harness.Default.Resolve() != harness.Compact }

// holdOperator makes a top-level test parallel. All of them take hold before any runs, so they share one plane.
func holdOperator(t *testing.T) {
	t.Helper()
	if harness.External() {
		t.Skip("the operator stand-in needs a control plane of its own")
	}
	plane := &operatorPlane
	plane.Lock()
	plane.holders++
	plane.Unlock()
	t.Cleanup(func() {
		plane.Lock()
		defer plane.Unlock()
		if plane.holders--; plane.holders == 0 && plane.cluster != nil {
			plane.operator.Stop()
			plane.cluster.Stop()
			plane.cluster = nil
		}
	})
	t.Parallel()
}

// operated is a namespace beside the stand-in, whose commands go through a proxy.
type operated struct {
	*harness.Env
	proxy    *harness.Proxy
	operator *operator.Operator
	// version is the API version that the graph is applied in.
	version string
}

func newOperated(t *testing.T, version string) operated {
	t.Helper()
	if version == v1alpha1 {
		needBothVersions(t)
	}
	plane := &operatorPlane
	plane.Lock()
	defer plane.Unlock()
	if plane.cluster == nil {
		flavour := harness.Compact
		if bothVersionsServed() {
			flavour = harness.Unmodified
		}
		cluster, err := harness.StartCluster(context.Background(), flavour)
		harness.Check(t, err)
		if plane.operator, err = operator.Start(context.Background(), cluster.Config); err != nil {
			cluster.Stop()
			t.Fatal(err)
		}
		plane.cluster = cluster
	}
	proxy, e := plane.cluster.Env(t).Proxy()
	return operated{e, proxy, plane.operator, version}
}

func needBothVersions(t *testing.T) {
	t.Helper()
	if !bothVersionsServed() {
		fmt.Fprintf(os.Stderr, "SKIPPED %s: %v\n", t.Name(), harness.ErrNoRealCRDs)
		t.Skip(harness.ErrNoRealCRDs)
	}
}

// inBothVersions runs a top-level test once for each graph version.
func inBothVersions(t *testing.T, test func(t *testing.T, o operated)) {
	holdOperator(t)
	for _, version := range []string{v1beta1, v1alpha1} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(t, newOperated(t, version))
		})
	}
}

func graphIn(version string) harness.Kind {
	return harness.Kind("nvidia.com/" + version + "/DynamoGraphDeployment")
}

// declare writes the graph "chat", with more lines for the graph and for its worker "decode".
func (o operated) declare(graph, worker string) {
	if o.version == v1alpha1 {
		graph += "\n" + `api_version = "v1alpha1"`
	}
	o.Write("main.hcl", `
stack {
  name      = "s"
  namespace = "$NS"
}
model "m" { source = "org/model" }
graph "chat" {
  backend = "vllm"
  model   = model.m
  image   = "registry.example/runtime:1.2.0"
  `+graph+`
  frontend "front" {}
  worker "decode" {
    role = "decode"
    gpus = 1
    `+worker+`
  }
}
`)
}

func (o operated) settle() {
	o.T.Helper()
	harness.Check(o.T, o.operator.Settle(o.T.Context(), o.NS))
}

func (o operated) mode(mode operator.Mode) { o.operator.Set(o.NS, mode) }

// graph returns the graph once the operator has nothing left to write.
func (o operated) graph() *unstructured.Unstructured {
	o.T.Helper()
	o.settle()
	return o.Get(graphIn(o.version), "chat")
}

// converge applies, and requires a clean plan after the operator has had its say.
func (o operated) converge(flags ...string) *unstructured.Unstructured {
	o.T.Helper()
	o.Dynctl(append([]string{"apply", "--auto-approve"}, flags...)...).Exits(0)
	graph := o.graph()
	o.Dynctl("plan", "--detailed-exitcode").Exits(0)
	return graph
}

// worker returns a field of the worker "decode", as v1beta1 has it.
func (o operated) worker(path string) string {
	o.T.Helper()
	o.settle()
	return harness.Field(o.Get(harness.Graph, "chat"), "spec.components.decode."+path)
}

// workerPointer is the JSON pointer of the worker "decode" in a version.
func (o operated) workerPointer(version string) string {
	if version == v1alpha1 {
		return "/spec/services/decode"
	}
	if harness.Field(o.Get(harness.Graph, "chat"), "spec.components.0.name") == "decode" {
		return "/spec/components/0"
	}
	return "/spec/components/1"
}

func requireSpec(t testing.TB, want, got *unstructured.Unstructured) {
	t.Helper()
	if diff := cmp.Diff(want.Object["spec"], got.Object["spec"]); diff != "" {
		t.Fatalf("the spec is wrong (-want +got):\n%s", diff)
	}
}

// requireSpecWrites counts generations, since each one can roll the workers.
func requireSpecWrites(t testing.TB, want int64, before, after *unstructured.Unstructured) {
	t.Helper()
	if before.GetUID() != after.GetUID() {
		t.Fatal("the graph was replaced")
	}
	if got := after.GetGeneration() - before.GetGeneration(); got != want {
		t.Fatalf("the spec was written %d times, want %d", got, want)
	}
}

// storesBesidesLock matches the requests that a run with nothing to do must not make.
func storesBesidesLock(r harness.Request) bool { return r.Writes() && r.Resource != "leases" }

// requireNoWrites runs dynctl, and fails if it stores anything but its lock.
func (o operated) requireNoWrites(args ...string) (result harness.Result) {
	o.T.Helper()
	if writes := o.proxy.Record(func() { result = o.Dynctl(args...) }).Where(storesBesidesLock); len(writes) > 0 {
		o.T.Fatalf("want no writes, got%v\n%s", writes, result)
	}
	return result
}

// plannedChange is the part of the JSON plan's contract that these tests read.
type plannedChange struct {
	Address, Action, Impact string
	APIVersion              string `json:"api_version"`
	Drift                   []struct{ Path, Manager string }
}

func (o operated) graphChange(flags ...string) plannedChange {
	o.T.Helper()
	var plan struct{ Changes []plannedChange }
	result := o.Dynctl(append([]string{"plan", "--json", "--detailed-exitcode"}, flags...)...).Exits(2)
	result.JSON(&plan)
	for _, change := range plan.Changes {
		if change.Address == "graph.chat" {
			return change
		}
	}
	o.T.Fatalf("the plan leaves the graph alone\n%s", result)
	return plannedChange{}
}

// appliedIn is the API version of dynctl's entry in managedFields.
func appliedIn(graph *unstructured.Unstructured) string {
	var versions []string
	for _, entry := range graph.GetManagedFields() {
		if entry.Manager == "dynctl" && entry.Operation == "Apply" {
			versions = append(versions, strings.TrimPrefix(entry.APIVersion, "nvidia.com/"))
		}
	}
	return strings.Join(versions, " and ")
}
