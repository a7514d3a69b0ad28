package acceptance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dynctl/acceptance/internal/harness"
)

func TestSandboxRunsTheQuickstartAndLeavesTheUsersKubeconfigAlone(t *testing.T) {
	t.Parallel()
	e := harness.ForSandbox(t)
	quickstart := harness.Root("examples", "quickstart")

	// The user's own cluster is reachable, so that using it by mistake would show.
	theirs, viaProxy := harness.New(t, harness.Default).Proxy()
	original := e.Read(viaProxy.Getenv("KUBECONFIG"))
	kubeconfig := e.Write(e.Getenv("KUBECONFIG"), original)

	e.Dynctl("sandbox", "kubeconfig").Exits(1).Says("dynctl sandbox up")
	e.Dynctl("apply", "--sandbox", "--auto-approve", quickstart).Exits(0).Says("No pods run")
	e.Dynctl("plan", "--sandbox", "--detailed-exitcode", quickstart).Exits(0)
	e.Dynctl("sandbox", "up").Exits(0).Omits("Starting")

	path := strings.TrimSpace(e.Dynctl("sandbox", "kubeconfig").Exits(0).Stdout)
	inside := e.Using(path)
	found := inside.Kubectl("get", "dgd", "--all-namespaces", "-o", "jsonpath={.items[0].metadata.namespace} {.items[0].metadata.name}").Exits(0)
	namespace, graph, _ := strings.Cut(found.Stdout, " ")

	// A hand edit of one component is drift, and costs the graph nothing else.
	inside.Kubectl("-n", namespace, "patch", "dgd", graph, "--type=json",
		"-p", `[{"op":"add","path":"/spec/components/0/podTemplate/spec/containers/0/image","value":"edited:1"}]`).Exits(0)
	e.Dynctl("drift", "--sandbox", quickstart).Exits(2).Says("edited:1")
	e.Dynctl("apply", "--sandbox", "--auto-approve", quickstart).Exits(0)
	e.Dynctl("drift", "--sandbox", quickstart).Exits(0)
	e.Dynctl("destroy", "--sandbox", "--auto-approve", quickstart).Exits(0)
	inside.Kubectl("-n", namespace, "get", "dgd", graph).Exits(1).Says("NotFound")

	e.Dynctl("sandbox", "down").Exits(0)
	e.Dynctl("sandbox", "kubeconfig").Exits(1)
	e.Dynctl("sandbox", "down").Exits(0)
	if _, err := os.Stat(path); err == nil {
		t.Error("the sandbox's credentials outlive it")
	}

	neighbours, err := os.ReadDir(filepath.Dir(kubeconfig))
	harness.Check(t, err)
	if e.Read(kubeconfig) != original || len(neighbours) != 1 {
		t.Errorf("the user's kubeconfig or its folder changed: %v", neighbours)
	}
	if requests := theirs.Requests(); len(requests) > 0 {
		t.Errorf("the user's own cluster was asked:%v", requests)
	}
}
