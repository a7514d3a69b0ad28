// Package sandbox runs a real Kubernetes control plane (etcd, kube-apiserver and
// kube-controller-manager) on loopback, without Docker and without nodes.
//
// Up, Down and Kubeconfig manage the user's one persistent sandbox; Start makes a throwaway one for
// tests. The package never reads or writes the user's kubeconfig, and never signals a process that
// it did not start.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const noPods = "No pods run in the sandbox: it stores and checks objects, but nothing becomes ready."

// Up starts the user's sandbox unless it is running, and returns the path of its kubeconfig.
// The processes outlive the caller. Objects survive a crash or a reboot, until Down.
func Up(ctx context.Context, progress io.Writer) (kubeconfigPath string, err error) {
	dir, err := stateDir()
	if err != nil {
		return "", err
	}
	unlock, err := lock(ctx, dir+".lock", progress)
	if err != nil {
		return "", err
	}
	defer unlock()

	previous, err := loadState(dir)
	if err != nil {
		return "", err
	}
	if previous.running() {
		say(progress, "Using the running sandbox. %s", noPods)
		return kubeconfigIn(dir), nil
	}
	if err := previous.kill(); err != nil {
		return "", err
	}
	programs, err := FindPrograms(ctx, progress)
	if err != nil {
		return "", err
	}
	c := &Cluster{dir: dir, programs: programs, detached: true, apiPort: previous.APIPort}
	if err := c.boot(ctx, nil, progress); err != nil {
		return "", fmt.Errorf("start the sandbox: %w\nits logs are in %s; `dynctl sandbox down` resets it", err, dir)
	}
	say(progress, "The sandbox is ready at %s. %s", c.Config.Host, noPods)
	return c.Kubeconfig, nil
}

// Down stops the user's sandbox and deletes its objects and credentials. Its programs stay cached.
func Down(progress io.Writer) error {
	dir, err := stateDir()
	if err != nil {
		return err
	}
	unlock, err := lock(context.Background(), dir+".lock", progress)
	if err != nil {
		return err
	}
	defer unlock()

	current, err := loadState(dir)
	if err != nil {
		return err
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		say(progress, "There is no sandbox to stop.")
		return nil
	}
	if err := current.kill(); err != nil {
		return err
	}
	if err := removeState(dir); err != nil {
		return fmt.Errorf("delete the sandbox's data: %w", err)
	}
	say(progress, "The sandbox is stopped and its objects are deleted.")
	return nil
}

// Kubeconfig returns the path of the running sandbox's kubeconfig.
func Kubeconfig() (path string, err error) {
	dir, err := stateDir()
	if err != nil {
		return "", err
	}
	current, err := loadState(dir)
	if err != nil {
		return "", err
	}
	if !current.running() {
		return "", errors.New("the sandbox is not running; start it with `dynctl sandbox up`")
	}
	return kubeconfigIn(dir), nil
}

func cacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a folder for the sandbox: %w", err)
	}
	return filepath.Join(dir, "dynctl"), nil
}

// stateDir is always a folder of our own below the chosen one, since Down deletes it.
func stateDir() (string, error) {
	parent := os.Getenv("DYNCTL_SANDBOX_DIR")
	if parent == "" {
		var err error
		if parent, err = cacheDir(); err != nil {
			return "", err
		}
	}
	return filepath.Abs(filepath.Join(parent, "sandbox"))
}

func kubeconfigIn(dir string) string { return filepath.Join(dir, "kubeconfig") }

// lock excludes other processes. The system releases it when its holder dies.
func lock(ctx context.Context, path string, progress io.Writer) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file := flock.New(path)
	held, err := file.TryLock()
	if err == nil && !held {
		say(progress, "Waiting for another dynctl, which holds %s...", path)
		_, err = file.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return func() { _ = file.Unlock() }, nil
}

func say(progress io.Writer, format string, args ...any) {
	if progress != nil {
		_, _ = fmt.Fprintf(progress, format+"\n", args...)
	}
}
