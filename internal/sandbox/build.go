package sandbox

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// The control plane's module is apart from ours, since Kubernetes builds only with a replace
// directive for each of its parts. A file named go.mod could not be embedded.
var (
	//go:embed controlplane.mod
	controlPlaneMod []byte
	//go:embed controlplane.sum
	controlPlaneSum []byte
)

// builtVersion is the k8s.io/kubernetes that controlplane.mod requires.
const builtVersion = "v1.37.2"

func goSource() source {
	return source{name: "a build with Go", folder: "kubernetes-" + builtVersion, install: build}
}

func build(ctx context.Context, dir string, progress io.Writer) error {
	goTool, err := exec.LookPath("go")
	if err != nil {
		return errors.New("go is not on PATH")
	}
	say(progress, "Building Kubernetes %s and etcd with Go, once, into %s.\n"+
		"This takes about 20 CPU-minutes (10 minutes on two cores). With micromamba on PATH, a download replaces it.", builtVersion, dir)
	bin := filepath.Join(dir, "bin")
	if err := os.MkdirAll(bin, 0o700); err != nil {
		return err
	}
	for name, data := range map[string][]byte{"go.mod": controlPlaneMod, "go.sum": controlPlaneSum} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			return err
		}
	}
	// Unstamped, the server calls itself v0.0.0, which clients such as Helm refuse.
	parts := strings.Split(strings.TrimPrefix(builtVersion, "v"), ".")
	stamp := fmt.Sprintf("-X %[1]s.gitVersion=%[2]s -X %[1]s.gitMajor=%[3]s -X %[1]s.gitMinor=%[4]s",
		"k8s.io/component-base/version", builtVersion, parts[0], parts[1])
	cmd := exec.CommandContext(ctx, goTool, "build", "-ldflags", stamp, "-o", bin+string(filepath.Separator), "tool")
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=-buildvcs=false", "GOOS=", "GOARCH=")
	if err := runLong(cmd, progress); err != nil {
		return err
	}
	// Go names etcd after its package.
	return os.Rename(filepath.Join(bin, executable("server")), filepath.Join(bin, executable(etcd)))
}

// runLong shows signs of life while cmd runs, and its output only if it fails.
func runLong(cmd *exec.Cmd, progress io.Writer) error {
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, 5*time.Second
	done := make(chan error, 1)
	go func() { done <- cmd.Run() }()
	for start := time.Now(); ; {
		select {
		case <-time.After(30 * time.Second):
			say(progress, "  still working (%s)", time.Since(start).Round(time.Second))
		case err := <-done:
			if err != nil {
				return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, lastLines(output.Bytes()))
			}
			return nil
		}
	}
}
