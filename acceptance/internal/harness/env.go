package harness

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/clientcmd"

	"dynctl/internal/sandbox"
)

// Env is one test's world: a namespace, a working directory and an environment that inherits almost
// nothing. Its methods fail the test instead of returning errors.
type Env struct {
	T testing.TB
	// Cluster is nil in an Offline Env.
	Cluster *Cluster
	// NS replaces $NS in the files and objects that the Env writes. Its length is always the same.
	NS string
	// Dir is where files go and commands run.
	Dir string

	vars  map[string]string
	stdin string
}

// New returns an Env with a new namespace on the flavour's shared cluster.
func New(t testing.TB, flavour Flavour) *Env {
	t.Helper()
	return Shared(t, flavour).Env(t)
}

// Env returns an Env with a new namespace on this cluster.
func (c *Cluster) Env(t testing.TB) *Env {
	t.Helper()
	e := c.EnvWithoutNamespace(t)
	e.Apply("harness", "{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}")
	return e
}

// EnvWithoutNamespace leaves it to the test, or to dynctl, to create the namespace.
func (c *Cluster) EnvWithoutNamespace(t testing.TB) *Env {
	t.Helper()
	e := Offline(t)
	e.Cluster = c
	e.vars["KUBECONFIG"], e.vars["KUBECACHEDIR"] = c.Kubeconfig, c.kubectlCache
	if c.plane == nil {
		// Our own control planes are thrown away whole, which is cheaper.
		t.Cleanup(func() {
			namespaces := c.Client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "namespaces"})
			_ = namespaces.Delete(context.Background(), e.NS, metav1.DeleteOptions{})
		})
	}
	return e
}

// Offline returns an Env whose KUBECONFIG names a file that does not exist.
func Offline(t testing.TB) *Env {
	t.Helper()
	home := t.TempDir()
	e := &Env{T: t, NS: "test-" + randomSuffix(), Dir: t.TempDir(), vars: map[string]string{
		"HOME": home, "USERPROFILE": home, "LocalAppData": home,
		"KUBECONFIG":         filepath.Join(home, ".kube", "config"),
		"KUBECACHEDIR":       filepath.Join(home, "kubectl-cache"),
		"DYNCTL_SANDBOX_DIR": home,
	}}
	for _, name := range []string{"PATH", "SYSTEMROOT", "TMPDIR", "GOCOVERDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			e.vars[name] = value
		}
	}
	// A sandbox is detached, so it would outlive the test.
	t.Cleanup(func() {
		if _, err := os.Stat(filepath.Join(home, "sandbox")); err != nil {
			return
		}
		if dynctl, err := Binary(); err == nil {
			down := exec.Command(dynctl, "sandbox", "down")
			down.Env = e.environ()
			_ = down.Run()
		}
	})
	return e
}

// ForSandbox returns an Offline Env in which --sandbox starts one for this test, with no download.
func ForSandbox(t testing.TB) *Env {
	t.Helper()
	if External() {
		skip(t, "it needs a control plane of its own")
	}
	programs, err := sandbox.FindPrograms(t.Context(), os.Stderr)
	Check(t, err)
	e := Offline(t)
	e.vars["PATH"] = searchPath(e.vars["PATH"], programs.APIServer, programs.ControllerManager, programs.Etcd)
	return e
}

// searchPath puts the programs' folders in front of path.
func searchPath(path string, programs ...string) string {
	var dirs []string
	for _, program := range programs {
		dirs = append(dirs, filepath.Dir(program))
	}
	return strings.Join(append(dirs, path), string(filepath.ListSeparator))
}

// With returns a copy whose commands also get this variable.
func (e *Env) With(name, value string) *Env {
	c := *e
	c.vars = maps.Clone(e.vars)
	c.vars[name] = value
	return &c
}

// Using returns a copy whose commands use another kubeconfig. Get, Apply and the like stay the administrator's.
func (e *Env) Using(kubeconfig string) *Env { return e.With("KUBECONFIG", kubeconfig) }

// In returns a copy that works in another directory, which it creates. A relative one is below Dir.
func (e *Env) In(dir string) *Env {
	e.T.Helper()
	c := *e
	c.Dir = e.Path(dir)
	Check(e.T, os.MkdirAll(c.Dir, 0o755))
	return &c
}

// Stdin returns a copy whose commands read this text.
func (e *Env) Stdin(text string) *Env {
	c := *e
	c.stdin = text
	return &c
}

// Getenv returns a variable as commands see it.
func (e *Env) Getenv(name string) string { return e.vars[name] }

// Path resolves a name against Dir.
func (e *Env) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(e.Dir, name)
}

// Write writes a file, with $NS replaced, and returns its path.
func (e *Env) Write(name, content string) string {
	e.T.Helper()
	path := e.Path(name)
	Check(e.T, os.MkdirAll(filepath.Dir(path), 0o755))
	Check(e.T, os.WriteFile(path, []byte(e.expand(content)), 0o644))
	return path
}

// Read returns a file's content.
func (e *Env) Read(name string) string {
	e.T.Helper()
	data, err := os.ReadFile(e.Path(name))
	Check(e.T, err)
	return string(data)
}

// Edit replaces text that a file must hold, everywhere in it.
func (e *Env) Edit(name, from, to string) {
	e.T.Helper()
	content, from := e.Read(name), e.expand(from)
	if !strings.Contains(content, from) {
		e.T.Fatalf("%s does not hold %q", name, from)
	}
	e.Write(name, strings.ReplaceAll(content, from, to))
}

// Copy copies a directory's files into Dir.
func (e *Env) Copy(from string) {
	e.T.Helper()
	Check(e.T, os.CopyFS(e.Dir, os.DirFS(from)))
}

// namespacedKubeconfig writes a copy of the cluster's kubeconfig whose default namespace is the Env's.
func (e *Env) namespacedKubeconfig() (string, error) {
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: e.Cluster.Kubeconfig}).Load()
	if err != nil {
		return "", err
	}
	file.Contexts[file.CurrentContext].Namespace = e.NS
	path := filepath.Join(e.T.TempDir(), "kubeconfig")
	return path, clientcmd.WriteToFile(*file, path)
}

func (e *Env) expand(text string) string { return strings.ReplaceAll(text, "$NS", e.NS) }

func (e *Env) environ() []string {
	var list []string
	for name, value := range e.vars {
		list = append(list, name+"="+value)
	}
	return list
}
