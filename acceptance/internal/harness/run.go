package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// Dynctl runs dynctl to its end. Any exit code is a Result, so follow it with Exits.
func (e *Env) Dynctl(args ...string) Result {
	e.T.Helper()
	return e.Start(args...).Wait()
}

// Start runs dynctl in the background. It is killed when the test ends.
func (e *Env) Start(args ...string) *Process {
	e.T.Helper()
	dynctl, err := Binary()
	Check(e.T, err)
	return e.StartProgram(dynctl, args...)
}

// Kubectl runs kubectl in the Env's namespace. Any exit code is a Result, so follow it with Exits.
func (e *Env) Kubectl(args ...string) Result {
	e.T.Helper()
	kubectl, err := Kubectl()
	Check(e.T, err)
	if _, err := os.Stat(e.vars["KUBECONFIG"]); err != nil {
		e.T.Fatal("kubectl has no kubeconfig, and would try whatever listens on localhost:8080")
	}
	return e.StartProgram(kubectl, append([]string{"--namespace", e.NS}, args...)...).Wait()
}

// StartProgram runs any program in the background, in the Env's directory and environment.
func (e *Env) StartProgram(path string, args ...string) *Process {
	e.T.Helper()
	p := &Process{t: e.T, cmd: exec.Command(path, args...), exited: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = e.Dir, e.environ(), &p.stdout, &p.stderr
	if e.stdin != "" {
		p.cmd.Stdin = strings.NewReader(e.expand(e.stdin))
	}
	Check(e.T, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	e.T.Cleanup(p.Kill)
	return p
}

// Process is a running command.
type Process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr lockedBuffer
	exited         chan struct{}
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Stdout is the output so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr is the diagnostics so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Signal sends a signal.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	Check(p.t, p.cmd.Process.Signal(signal))
}

// Kill ends the process at once and waits for that. Any goroutine may call it, such as a proxy's.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// Exited tells whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Await waits until stdout or stderr holds the text.
func (p *Process) Await(text string) {
	p.t.Helper()
	p.Until(fmt.Sprintf("%q", text), func() bool { return strings.Contains(p.Stdout()+p.Stderr(), text) })
}

// Until waits for a condition, and fails with the process's output if it ends first.
func (p *Process) Until(what string, condition func() bool) {
	p.t.Helper()
	met := false
	eventually(func() bool {
		exited := p.Exited()
		met = condition()
		return met || exited
	})
	if !met {
		p.Kill()
		p.t.Fatalf("waited in vain for %s\n%s", what, p.Wait())
	}
}

// Wait waits for the process to end.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(2 * patience):
		p.Kill()
		p.t.Fatalf("the command hangs\n%s", p.Wait())
	}
	command := filepath.Base(p.cmd.Path) + " " + strings.Join(p.cmd.Args[1:], " ")
	return Result{Stdout: p.Stdout(), Stderr: p.Stderr(), Code: p.cmd.ProcessState.ExitCode(), t: p.t, command: command}
}

// Result is a finished command. Its checks can be chained.
type Result struct {
	Stdout, Stderr string
	// Code is -1 after a fatal signal.
	Code int

	t       testing.TB
	command string
}

func (r Result) String() string {
	return fmt.Sprintf("$ %s\n[exit %d]\n[stdout]\n%.20000s\n[stderr]\n%.20000s", r.command, r.Code, r.Stdout, r.Stderr)
}

// Exits requires an exit code.
func (r Result) Exits(code int) Result {
	r.t.Helper()
	if r.Code != code {
		r.t.Fatalf("want exit code %d\n%s", code, r)
	}
	return r
}

// Says requires each text in stdout or stderr.
func (r Result) Says(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.Stdout+r.Stderr, text) {
			r.t.Fatalf("want %q in the output\n%s", text, r)
		}
	}
	return r
}

// Omits requires each text to be in neither stdout nor stderr.
func (r Result) Omits(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.Stdout+r.Stderr, text) {
			r.t.Fatalf("want no %q in the output\n%s", text, r)
		}
	}
	return r
}

// JSON decodes stdout.
func (r Result) JSON(into any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), into); err != nil {
		r.t.Fatalf("stdout is not the JSON expected: %v\n%s", err, r)
	}
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
