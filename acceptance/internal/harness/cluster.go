package harness

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"dynctl/internal/sandbox"
)

// Cluster is an API server and an administrator's access to it.
type Cluster struct {
	Kubeconfig string
	Config     *rest.Config
	Client     dynamic.Interface
	// Flavour is never Default.
	Flavour Flavour

	// plane is nil for kind and for a given kubeconfig.
	plane *sandbox.Cluster
	// kubectlCache spares each test kubectl's discovery.
	kubectlCache string
	resources    sync.Map
}

// External tells whether the suite runs on kind or a given kubeconfig, where a kubelet and all
// controllers may be at work.
func External() bool {
	return os.Getenv("DYNCTL_TEST_KUBECONFIG") != "" || os.Getenv("DYNCTL_TEST_KIND") == "1"
}

var sharedClusters sync.Map

// Shared returns the flavour's cluster, started on first use. Tests on it keep to their namespace,
// and give anything cluster-scoped a name made from it.
func Shared(t testing.TB, flavour Flavour) *Cluster {
	t.Helper()
	flavour = flavour.Resolve()
	if External() {
		if flavour != Compact && flavour != Default.Resolve() {
			skip(t, "the %s CRDs need a control plane of their own", flavour)
		}
		cluster, err := external()
		Check(t, err)
		return cluster
	}
	start, _ := sharedClusters.LoadOrStore(flavour, sync.OnceValues(func() (*Cluster, error) {
		cluster, err := StartCluster(context.Background(), flavour)
		if err == nil {
			atShutdown(cluster.Stop)
		}
		return cluster, err
	}))
	cluster, err := start.(func() (*Cluster, error))()
	checkStart(t, err)
	return cluster
}

// Private starts a cluster for this test alone, which may restart it or change its CRDs.
// That costs several seconds.
func Private(t testing.TB, flavour Flavour) *Cluster {
	t.Helper()
	if External() {
		skip(t, "it needs a control plane of its own")
	}
	cluster, err := StartCluster(t.Context(), flavour)
	checkStart(t, err)
	t.Cleanup(cluster.Stop)
	return cluster
}

func checkStart(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrNoRealCRDs) {
		skip(t, "%v", err)
	}
	Check(t, err)
}

// StartCluster starts a control plane outside a test.
func StartCluster(ctx context.Context, flavour Flavour) (*Cluster, error) {
	crds, err := flavour.CRDs()
	if err != nil {
		return nil, err
	}
	plane, err := sandbox.Start(ctx, sandbox.Options{CRDs: crds})
	if err != nil {
		return nil, err
	}
	cluster, err := connect(plane.Kubeconfig, flavour)
	if err != nil {
		plane.Stop()
		return nil, err
	}
	cluster.plane = plane
	return cluster, nil
}

// Stop ends a cluster from StartCluster.
func (c *Cluster) Stop() { c.plane.Stop() }

// RestartAPIServer kills a private cluster's API server and waits for its successor.
func (c *Cluster) RestartAPIServer(t testing.TB) {
	t.Helper()
	Check(t, c.plane.RestartAPIServer(t.Context()))
}

func connect(kubeconfig string, flavour Flavour) (*Cluster, error) {
	// Not the deferred loader, which falls back to the cluster that this process runs in.
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig}).Load()
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, "", &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", kubeconfig, err)
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	cache, err := scratch()
	return &Cluster{Kubeconfig: kubeconfig, Config: config, Client: client, Flavour: flavour.Resolve(), kubectlCache: cache}, err
}

var external = sync.OnceValues(func() (*Cluster, error) {
	kubeconfig := os.Getenv("DYNCTL_TEST_KUBECONFIG")
	switch {
	case kubeconfig == "":
		var err error
		if kubeconfig, err = createKind(); err != nil {
			return nil, err
		}
	case os.Getenv("DYNCTL_TEST_KIND") == "1":
		return nil, errors.New("set DYNCTL_TEST_KUBECONFIG or DYNCTL_TEST_KIND, not both")
	case !filepath.IsAbs(kubeconfig):
		kubeconfig = Root(kubeconfig)
	}
	cluster, err := connect(kubeconfig, Default)
	if err != nil {
		return nil, err
	}
	crds, err := Default.CRDs()
	if err != nil {
		return nil, err
	}
	return cluster, sandbox.InstallCRDs(context.Background(), cluster.Config, crds)
})

// createKind gives kind a kubeconfig of its own, since it would otherwise edit the user's.
func createKind() (kubeconfig string, err error) {
	kind, err := exec.LookPath("kind")
	if err != nil {
		return "", fmt.Errorf("DYNCTL_TEST_KIND needs kind and Docker: %w", err)
	}
	dir, err := scratch()
	if err != nil {
		return "", err
	}
	name, kubeconfig := "dynctl-"+randomSuffix(), filepath.Join(dir, "kubeconfig")
	run := func(args ...string) error {
		cmd := exec.Command(kind, append(args, "--name", name, "--kubeconfig", kubeconfig)...)
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("kind %s cluster %s: %w\n%s", args[0], name, err, out)
		}
		return nil
	}
	atShutdown(func() {
		if err := run("delete", "cluster"); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
	})
	create := []string{"create", "cluster", "--wait", "5m"}
	if image := os.Getenv("DYNCTL_TEST_KIND_IMAGE"); image != "" {
		create = append(create, "--image", image)
	}
	return kubeconfig, run(create...)
}

func randomSuffix() string { return strings.ToLower(rand.Text()[:8]) }
