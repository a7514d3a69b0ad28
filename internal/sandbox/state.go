package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// stateFile also marks its folder as the sandbox's: it is written first and removed last.
const stateFile = "dynctl-sandbox.json"

// state is what a later dynctl needs to find the sandbox's processes.
type state struct {
	APIPort   int        `json:"api_port"`
	Processes []identity `json:"processes"`
	Ready     bool       `json:"ready"`
}

func loadState(dir string) (state, error) {
	data, err := os.ReadFile(filepath.Join(dir, stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			return state{}, fmt.Errorf("%s holds files that are not a sandbox's; set DYNCTL_SANDBOX_DIR to another folder", dir)
		}
		return state{}, nil
	}
	if err != nil {
		return state{}, err
	}
	var s state
	if json.Unmarshal(data, &s) != nil {
		// Only a power cut tears this file, and then none of its processes is left.
		s = state{}
	}
	return s, nil
}

func (s state) save(dir string) error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, stateFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return os.WriteFile(path, data, 0o600)
	}
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func removeState(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == stateFile {
			continue
		}
		if err := os.RemoveAll(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return os.RemoveAll(dir)
}

func (s state) running() bool {
	return s.Ready && !slices.ContainsFunc(s.Processes, func(p identity) bool { return !p.alive() })
}

func (s state) kill() error {
	var errs []error
	for _, p := range slices.Backward(s.Processes) {
		errs = append(errs, p.kill())
	}
	return errors.Join(errs...)
}
