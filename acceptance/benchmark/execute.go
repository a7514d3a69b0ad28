package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"time"
)

// command is one run of a tool, which has to exit with 0.
type command struct {
	tool, dir, kubeconfig string
	args                  []string
}

// sample is what one run cost. The counts are known only when it went through the proxy.
type sample struct {
	Elapsed   time.Duration
	PeakBytes int64

	requests, written int
	stdout            []byte
}

// launchCommand makes this program a launcher. Linux counts a parent's memory into its child's peak,
// so the parent of a measured process has to be small.
const launchCommand = "launch"

func launch(report string, argv []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	start := time.Now()
	err := cmd.Run()
	if err == nil {
		data, _ := json.Marshal(sample{Elapsed: time.Since(start), PeakBytes: peakMemory(cmd.ProcessState)})
		err = os.WriteFile(report, data, 0o600)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func (b *bench) execute(ctx context.Context, c command) (s sample, err error) {
	self, err := os.Executable()
	if err != nil {
		return s, err
	}
	home, err := os.MkdirTemp(b.dir, "home-")
	if err != nil {
		return s, err
	}
	defer func() { _ = os.RemoveAll(home) }()

	report := filepath.Join(home, "sample.json")
	cmd := exec.CommandContext(ctx, self, append([]string{launchCommand, report, b.programs[c.tool]}, c.args...)...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 5*time.Second
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, &stdout, &stderr
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "HOME=" + home, "USERPROFILE=" + home,
		"KUBECONFIG=" + c.kubeconfig, "KUBE_CONFIG_PATH=" + c.kubeconfig,
		"CHECKPOINT_DISABLE=1", // Terraform would ask the internet for updates.
	}
	if err := cmd.Run(); err != nil {
		return s, fmt.Errorf("%s %s failed:\n%.2000s\n%.2000s", c.tool, strings.Join(c.args, " "), &stdout, &stderr)
	}
	data, err := os.ReadFile(report)
	if err != nil {
		return s, err
	}
	s.stdout = stdout.Bytes()
	err = json.Unmarshal(data, &s)
	return s, err
}
