package sandbox

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/tools/clientcmd"
)

func ownSandbox(t *testing.T) (dir string) {
	t.Setenv("DYNCTL_SANDBOX_DIR", t.TempDir())
	dir, err := stateDir()
	check(t, err)
	t.Cleanup(func() { _ = Down(nil) })
	return dir
}

func connect(t *testing.T) apiClient {
	path, err := Kubeconfig()
	check(t, err)
	config, err := clientcmd.BuildConfigFromFlags("", path)
	check(t, err)
	api, err := newAPI(config)
	check(t, err)
	return api
}

func TestSandboxStartsOnceAndKeepsObjectsUntilDown(t *testing.T) {
	dir := ownSandbox(t)
	_, err := Kubeconfig()
	wantError(t, err, "dynctl sandbox up")

	var group errgroup.Group
	var outputs [3]strings.Builder
	for i := range outputs {
		group.Go(func() error { _, err := Up(t.Context(), &outputs[i]); return err })
	}
	check(t, group.Wait())
	said := outputs[0].String() + outputs[1].String() + outputs[2].String()
	if strings.Count(said, "Starting etcd") != 1 || strings.Count(said, "No pods run") != 3 {
		t.Fatalf("three callers should share one start, and each be told about pods:\n%s", said)
	}
	const configMaps = "/api/v1/namespaces/default/configmaps"
	check(t, connect(t).call(t.Context(), http.MethodPost, configMaps, []byte(`{"metadata":{"name":"kept"}}`), nil))

	first, err := loadState(dir)
	check(t, err)
	check(t, first.Processes[0].kill())
	_, err = Kubeconfig()
	wantError(t, err, "not running")
	_, err = Up(t.Context(), nil)
	check(t, err)
	check(t, connect(t).call(t.Context(), http.MethodGet, configMaps+"/kept", nil, nil))

	second, err := loadState(dir)
	check(t, err)
	check(t, Down(nil))
	for _, p := range append(first.Processes, second.Processes...) {
		if p.alive() {
			t.Errorf("%s survived", p.Name)
		}
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("Down left the data")
	}
	check(t, Down(nil))
}

func TestDownSparesAProcessThatInheritedThePID(t *testing.T) {
	dir := ownSandbox(t)
	sleep, err := exec.LookPath("sleep")
	if err != nil {
		t.Skip("SKIPPED: needs the program sleep")
	}
	stranger, err := spawn("sleep", sleep, []string{"600"}, t.TempDir(), false)
	check(t, err)
	defer stranger.stop()
	check(t, os.Mkdir(dir, 0o700))
	check(t, state{Ready: true, Processes: []identity{{Name: etcd, PID: stranger.PID, Birth: "an earlier boot"}}}.save(dir))

	_, err = Kubeconfig()
	wantError(t, err, "not running")
	check(t, Down(nil))
	if !stranger.alive() {
		t.Fatal("Down killed a process that is not the sandbox's")
	}
}

func TestAFolderThatIsNotOursIsLeftAlone(t *testing.T) {
	dir := ownSandbox(t)
	notes := filepath.Join(dir, "notes.txt")
	check(t, os.Mkdir(dir, 0o700))
	check(t, os.WriteFile(notes, nil, 0o600))
	wantError(t, Down(nil), "not a sandbox's")
	_, err := Up(t.Context(), nil)
	wantError(t, err, "not a sandbox's")
	_, err = os.Stat(notes)
	check(t, err)
}

func TestWithoutProgramsEverySourceIsNamed(t *testing.T) {
	for _, name := range []string{"PATH", "KUBEBUILDER_ASSETS", "HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	_, err := FindPrograms(t.Context(), nil)
	for _, text := range []string{"etcd is missing", "none of micromamba", "go is not on PATH"} {
		wantError(t, err, text)
	}
}

func TestTheStampedVersionIsThePinnedOne(t *testing.T) {
	if !strings.Contains(string(controlPlaneMod), "k8s.io/kubernetes "+builtVersion) {
		t.Fatalf("controlplane.mod does not require k8s.io/kubernetes %s", builtVersion)
	}
}
