// Package harness lets tests drive the built dynctl against real API servers. It never uses the
// user's kubeconfig, current context or sandbox.
//
// A test starts with an Env, which is a fresh namespace and a working directory:
//
//	e := harness.New(t, harness.Default)
//	e.Write("main.hcl", configuration) // with $NS for the namespace
//	e.Dynctl("apply", "--auto-approve").Exits(0).Says("1 to add")
//	e.Patch("kubectl-edit", harness.ConfigMap, "settings", `{"data":{"a":"b"}}`)
//	e.Dynctl("drift").Exits(2)
//
// Scripts describes the same for testscript. docs/testing.md lists the environment's switches.
package harness

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"dynctl/internal/sandbox"
)

// Main runs a package's tests and then ends what they shared. Call it from TestMain.
func Main(m *testing.M) int {
	defer Shutdown()
	return m.Run()
}

var cleanups struct {
	sync.Mutex
	list []func()
}

func atShutdown(f func()) {
	cleanups.Lock()
	defer cleanups.Unlock()
	cleanups.list = append(cleanups.list, f)
}

// Shutdown stops the shared clusters and removes the built binary.
func Shutdown() {
	cleanups.Lock()
	defer cleanups.Unlock()
	for _, f := range slices.Backward(cleanups.list) {
		f()
	}
	cleanups.list = nil
}

func scratch() (string, error) {
	dir, err := os.MkdirTemp("", "dynctl-test-")
	if err == nil {
		atShutdown(func() { _ = os.RemoveAll(dir) })
	}
	return dir, err
}

// Root is the path of the repository, or of something in it.
func Root(elements ...string) string {
	return filepath.Join(append([]string{root()}, elements...)...)
}

var root = sync.OnceValue(func() string {
	start, _ := os.Getwd()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return start
})

// Upstream is a path below ../shared/upstream. The test is skipped if it is not there.
func Upstream(t testing.TB, elements ...string) string {
	t.Helper()
	path := Root(append([]string{"..", "shared", "upstream"}, elements...)...)
	if _, err := os.Stat(path); err != nil {
		skip(t, "%s is missing", path)
	}
	return path
}

// Binary builds dynctl once and returns its path. DYNCTL_TEST_BINARY names one to use instead.
func Binary() (string, error) { return binary() }

var binary = sync.OnceValues(func() (string, error) {
	dir, err := scratch()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "dynctl")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if given := os.Getenv("DYNCTL_TEST_BINARY"); given != "" {
		// A copy, so that scripts find it by the name dynctl.
		if !filepath.IsAbs(given) {
			given = Root(given)
		}
		data, err := os.ReadFile(given)
		if err != nil {
			return "", fmt.Errorf("DYNCTL_TEST_BINARY: %w", err)
		}
		return path, os.WriteFile(path, data, 0o700)
	}
	noteSources()
	build := exec.Command("go", "build", "-o", path, ".")
	build.Dir = Root()
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build dynctl: %w\n%s", err, out)
	}
	return path, nil
})

// noteSources lists the repository's folders. go test cannot see what a child build reads, and would
// otherwise repeat a cached pass after the product has changed.
func noteSources() {
	_ = filepath.WalkDir(Root(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != Root() && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		return nil
	})
}

// Kubectl finds kubectl in KUBEBUILDER_ASSETS or on PATH, or else installs conda-forge's.
func Kubectl() (string, error) { return kubectl() }

var kubectl = sync.OnceValues(func() (string, error) {
	return Tool(context.Background(), "kubectl", "kubernetes-client=1.34")
})

// Tool finds a program in KUBEBUILDER_ASSETS or on PATH, or else installs its conda-forge package.
func Tool(ctx context.Context, name, condaPackage string) (string, error) {
	if path, err := sandbox.Installed(name); err == nil {
		return path, nil
	}
	prefix, err := sandbox.FromConda(ctx, os.Stderr, condaPackage)
	if err != nil {
		return "", fmt.Errorf("%s is not on PATH and cannot be installed: %w", name, err)
	}
	return exec.LookPath(filepath.Join(prefix, "bin", name))
}

// patience bounds every wait. It is generous, since it only decides how soon a failure is reported.
const patience = 90 * time.Second

// Eventually fails the test unless the condition comes true.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	if !eventually(condition) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

func eventually(condition func() bool) bool {
	deadline := time.Now().Add(patience)
	for pause := 10 * time.Millisecond; !condition(); pause = min(2*pause, 400*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// Check fails the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// skip also writes to stderr, since go test shows a skip's reason only under -v.
func skip(t testing.TB, format string, args ...any) {
	t.Helper()
	reason := fmt.Sprintf(format, args...)
	fmt.Fprintf(os.Stderr, "SKIPPED %s: %s\n", t.Name(), reason)
	t.Skip(reason)
}
