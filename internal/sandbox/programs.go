package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	etcd              = "etcd"
	apiServer         = "kube-apiserver"
	controllerManager = "kube-controller-manager"
)

// Programs are the absolute paths of a control plane's executables.
type Programs struct{ Etcd, APIServer, ControllerManager string }

// FindPrograms takes the first source that works: KUBEBUILDER_ASSETS and PATH, conda-forge, or a
// build with Go. The last two are cached in the user's cache folder, and what is cached comes
// before any download.
func FindPrograms(ctx context.Context, progress io.Writer) (Programs, error) {
	programs, err := locate(ctx, Installed)
	if err == nil {
		return programs, nil
	}
	if os.Getenv("KUBEBUILDER_ASSETS") != "" {
		say(progress, "Not using KUBEBUILDER_ASSETS: %v.", err)
	}
	failures := []error{fmt.Errorf("KUBEBUILDER_ASSETS and PATH: %w", err)}

	sources := []source{condaSource("kubernetes-server=1.34", "etcd"), goSource()}
	for _, s := range sources {
		if dir, ok := s.cached(); ok {
			if programs, err := locate(ctx, within(dir)); err == nil {
				return programs, nil
			}
		}
	}
	for _, s := range sources {
		dir, err := s.provide(ctx, progress)
		if err == nil {
			if programs, err = locate(ctx, within(dir)); err == nil {
				return programs, nil
			}
			s.forget()
		}
		if ctx.Err() != nil {
			return Programs{}, context.Cause(ctx)
		}
		say(progress, "Not using %s: %v", s.name, err)
		failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
	}
	return Programs{}, fmt.Errorf("the sandbox needs etcd, kube-apiserver and kube-controller-manager; put them on PATH, or install micromamba or Go\n%w", errors.Join(failures...))
}

// Installed finds a program in KUBEBUILDER_ASSETS, or else on PATH.
func Installed(name string) (string, error) {
	if assets := os.Getenv("KUBEBUILDER_ASSETS"); assets != "" {
		if dir, err := filepath.Abs(assets); err == nil {
			if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
				return path, nil
			}
		}
	}
	return exec.LookPath(name)
}

func within(prefix string) func(string) (string, error) {
	return func(name string) (string, error) {
		if path, err := exec.LookPath(filepath.Join(prefix, "Library", "bin", name)); err == nil {
			return path, nil // conda's layout on Windows
		}
		return exec.LookPath(filepath.Join(prefix, "bin", name))
	}
}

func locate(ctx context.Context, find func(name string) (string, error)) (Programs, error) {
	var paths []string
	for _, name := range []string{etcd, apiServer, controllerManager} {
		path, err := find(name)
		if err != nil {
			return Programs{}, fmt.Errorf("%s is missing", name)
		}
		cmd := exec.CommandContext(ctx, path, "--version")
		cmd.Env = childEnv()
		if err := cmd.Run(); err != nil {
			return Programs{}, fmt.Errorf("%s does not run: %w", path, err)
		}
		paths = append(paths, path)
	}
	return Programs{Etcd: paths[0], APIServer: paths[1], ControllerManager: paths[2]}, nil
}

// source fills one folder of the cache.
type source struct {
	name, folder string
	install      func(ctx context.Context, dir string, progress io.Writer) error
}

// completeFile is written last, so that an interrupted installation is never used.
const completeFile = ".complete"

func (s source) dir() (string, error) {
	cache, err := cacheDir()
	return filepath.Join(cache, "programs", s.folder), err
}

func (s source) cached() (string, bool) {
	dir, err := s.dir()
	if err == nil {
		_, err = os.Stat(filepath.Join(dir, completeFile))
	}
	return dir, err == nil
}

func (s source) forget() {
	if dir, ok := s.cached(); ok {
		_ = os.Remove(filepath.Join(dir, completeFile))
	}
}

func (s source) provide(ctx context.Context, progress io.Writer) (string, error) {
	dir, err := s.dir()
	if err != nil {
		return "", err
	}
	unlock, err := lock(ctx, dir+".lock", progress)
	if err != nil {
		return "", err
	}
	defer unlock()
	if _, ok := s.cached(); ok {
		return dir, nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := s.install(ctx, dir, progress); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, completeFile), nil, 0o600)
}

// FromConda installs conda-forge packages into the user's cache folder, once, and returns the prefix.
func FromConda(ctx context.Context, progress io.Writer, packages ...string) (string, error) {
	return condaSource(packages...).provide(ctx, progress)
}

func condaSource(packages ...string) source {
	install := func(ctx context.Context, dir string, progress io.Writer) error {
		for _, tool := range []string{"micromamba", "mamba", "conda"} {
			path, err := exec.LookPath(tool)
			if err != nil {
				continue
			}
			say(progress, "Installing %s from conda-forge with %s, once, into %s...", strings.Join(packages, " and "), tool, dir)
			args := []string{"create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}
			return runLong(exec.CommandContext(ctx, path, append(args, packages...)...), progress)
		}
		return errors.New("none of micromamba, mamba and conda is on PATH")
	}
	return source{name: "conda-forge", folder: strings.ReplaceAll(strings.Join(packages, "_"), "=", "-"), install: install}
}

func executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}
