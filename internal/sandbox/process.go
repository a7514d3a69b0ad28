package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// identity names one process for ever. A pid alone does not: the system hands it out again.
type identity struct {
	Name  string `json:"name"`
	PID   int    `json:"pid"`
	Birth string `json:"birth"`
}

func (id identity) alive() bool { return id.Birth != "" && birth(id.PID) == id.Birth }

// kill is abrupt on purpose: etcd is crash-safe, and a graceful API server waits for its watchers.
func (id identity) kill() error {
	// The handle is taken before the check, so that where handles pin a process both mean the same one.
	handle, err := os.FindProcess(id.PID)
	if err == nil {
		defer func() { _ = handle.Release() }()
	}
	if !id.alive() {
		return nil
	}
	if err == nil {
		err = handle.Kill()
	}
	if err != nil && id.alive() {
		return fmt.Errorf("stop %s (pid %d): %w", id.Name, id.PID, err)
	}
	for deadline := time.Now().Add(30 * time.Second); id.alive(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("%s (pid %d) does not stop", id.Name, id.PID)
		}
	}
	return nil
}

// process is a child of this very run.
type process struct {
	identity
	handle *os.Process
	log    string
	exited chan struct{}
}

// spawn starts a program that logs into dir. Unless detached, it dies with this process.
func spawn(name, program string, args []string, dir string, detached bool) (*process, error) {
	p := &process{log: filepath.Join(dir, name+".log"), exited: make(chan struct{})}
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()

	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, childEnv(), log, log
	started := make(chan error)
	go func() {
		// Linux ties a child to the thread that started it, so that thread has to stay.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.exited)
		release, err := startChild(cmd, detached)
		if err != nil {
			started <- err
			return
		}
		defer release()
		p.handle = cmd.Process
		p.identity = identity{Name: name, PID: cmd.Process.Pid, Birth: birth(cmd.Process.Pid)}
		started <- nil
		_ = cmd.Wait()
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	return p, nil
}

// childEnv keeps the caller's secrets out of long-lived processes, and also variables such as
// ETCD_* and HTTPS_PROXY, which would reconfigure them.
func childEnv() []string {
	env := []string{"ETCD_UNSUPPORTED_ARCH=" + runtime.GOARCH}
	for _, name := range []string{"PATH", "HOME", "SYSTEMROOT", "LD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func (p *process) stop() {
	_ = p.handle.Kill()
	<-p.exited
}

// failure is nil while the process runs.
func (p *process) failure() error {
	select {
	case <-p.exited:
		log, _ := os.ReadFile(p.log)
		return fmt.Errorf("%s exited:\n%s", p.Name, lastLines(log))
	default:
		return nil
	}
}

func lastLines(output []byte) string {
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return "  " + strings.Join(lines[max(0, len(lines)-8):], "\n  ")
}
