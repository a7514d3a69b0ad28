package acceptance

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"dynctl/acceptance/internal/harness"
)

const watchedStack = `
stack {
  name      = "watched"
  namespace = "$NS"
}

graph "chat" {
  image = "runtime:1"
  frontend "frontend" { replicas = 1 }
}

manifest "settings" {
  object = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "settings" }, data = { level = "info" } }
}
`

// watcher reads the events of a `dynctl watch --json` in order.
type watcher struct {
	*harness.Process
	t    testing.TB
	read int
}

func applyAndWatch(e *harness.Env, flags ...string) *watcher {
	e.T.Helper()
	e.Write("main.hcl", watchedStack)
	e.Dynctl("apply", "--auto-approve").Exits(0)
	w := &watcher{Process: e.Start(append([]string{"watch", "--json"}, flags...)...), t: e.T}
	w.next("ready", "")
	return w
}

// next waits for an event of the type that holds the text, and returns the types of those before it.
func (w *watcher) next(kind, text string) (skipped []string) {
	w.t.Helper()
	w.Until(fmt.Sprintf("a %s event with %q", kind, text), func() bool {
		for {
			line, _, complete := strings.Cut(w.Stdout()[w.read:], "\n")
			if !complete {
				return false
			}
			w.read += len(line) + 1
			var event struct{ Type string }
			if err := json.Unmarshal([]byte(line), &event); err != nil {
				w.t.Fatalf("not an event: %s", line)
			}
			if event.Type == kind && strings.Contains(line, text) {
				return true
			}
			skipped = append(skipped, event.Type)
		}
	})
	return skipped
}

func editLevel(e *harness.Env, level string) {
	e.T.Helper()
	e.Patch("kubectl-edit", harness.ConfigMap, "settings", fmt.Sprintf("data: {level: %q}", level))
}

func liveLevel(e *harness.Env) string {
	e.T.Helper()
	return harness.Field(e.Get(harness.ConfigMap, "settings"), "data.level")
}

func TestWatchReportsDriftAndFollowsApplies(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Default)
	proxy, watched := e.Proxy()
	w := applyAndWatch(watched)

	proxy.Clear()
	for i := range 20 {
		e.Patch("manager", harness.Graph, "chat", fmt.Sprintf("status: {state: pending, observedGeneration: %d}", i), "status")
	}
	// Events of one kind keep their order, so this one comes after all the status updates.
	e.Patch("kubectl-edit", harness.Graph, "chat", "[{op: replace, path: /spec/components/0/replicas, value: 7}]")
	if before := w.next("drift", "kubectl-edit"); len(before) > 0 {
		t.Errorf("status updates caused events: %v", before)
	}
	if requests := proxy.Requests().Where(func(r harness.Request) bool { return r.Verb != "watch" }); len(requests) > 0 {
		t.Errorf("what the informers deliver should need no request:%v", requests)
	}
	e.Patch("kubectl-edit", harness.Graph, "chat", "[{op: replace, path: /spec/components/0/replicas, value: 1}]")
	w.next("resolved", "graph.chat")

	// An apply from another checkout is no drift, and its new kind is watched from then on.
	elsewhere := e.In("elsewhere")
	elsewhere.Write("main.hcl", strings.Replace(watchedStack, `"info"`, `"warn"`, 1)+`model "qwen" { source = "Qwen/Qwen3-0.6B" }`)
	elsewhere.Dynctl("apply", "--auto-approve").Exits(0)
	e.Patch("kubectl-edit", harness.Model, "qwen", "spec: {modelName: edited}")
	if before := w.next("drift", "model.qwen"); slices.Contains(before, "drift") {
		t.Errorf("an apply was reported as drift:\n%s", w.Stdout())
	}
	editLevel(e, "info")
	w.next("drift", "warn")
	elsewhere.Dynctl("apply", "--auto-approve").Exits(0)
	w.next("resolved", "manifest.settings")
	e.Delete(harness.ConfigMap, "settings")
	w.next("drift", "manifest.settings")

	if writes := proxy.Requests().Where(harness.Request.Writes); len(writes) > 0 {
		t.Errorf("watch wrote without --revert:%v", writes)
	}
	w.Signal(os.Interrupt)
	w.Wait().Exits(0)
}

func TestWatchNoticesWhatWasDeletedDuringARestart(t *testing.T) {
	t.Parallel()
	e := harness.Private(t, harness.Compact).Env(t)
	proxy, watched := e.Proxy()
	w := applyAndWatch(watched)

	// The deletion comes before the restart and unseen, so that no watch can replay it.
	proxy.Intercept(func(harness.Request) harness.Fault { return harness.Status(http.StatusServiceUnavailable, 0) })
	proxy.Disconnect()
	e.Delete(harness.Graph, "chat")
	e.Cluster.RestartAPIServer(t)
	proxy.Intercept(nil)

	w.next("drift", "graph.chat")
	editLevel(e, "after-the-restart")
	w.next("drift", "after-the-restart")
}

func TestWatchRevertsUnderTheLockOnlyWhatWasApplied(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Default)
	proxy, watched := e.Proxy()
	w := applyAndWatch(watched, "--revert")

	proxy.Clear()
	editLevel(e, "debug")
	w.next("reverted", "")
	if writes := proxy.Requests().Where(harness.Request.Writes); liveLevel(e) != "info" || writes[0].Resource != "leases" {
		t.Fatalf("want the lock taken and then the edit undone; the level is %s after:%v", liveLevel(e), writes)
	}

	// Once another checkout has applied, reverting from this one would roll that back.
	elsewhere := e.In("elsewhere")
	elsewhere.Write("main.hcl", strings.Replace(watchedStack, `"info"`, `"warn"`, 1))
	elsewhere.Dynctl("apply", "--auto-approve", "--lock-timeout", "1m").Exits(0)
	editLevel(e, "trace")
	w.next("warning", "last applied")
	if level := liveLevel(e); level != "trace" {
		t.Errorf("a directory that is out of date set the level to %s", level)
	}
}

func TestWatchBacksOffFromARivalThatKeepsFighting(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Default)
	w := applyAndWatch(e, "--revert")

	// Lower bounds only: a slow machine makes no pause shorter.
	var pauses []time.Duration
	for len(pauses) == 0 || pauses[len(pauses)-1] < 2*time.Second {
		if len(pauses) == 10 {
			t.Fatalf("ten reverts in a row, after %v", pauses)
		}
		start := time.Now()
		editLevel(e, "rival")
		w.next("reverted", "")
		pauses = append(pauses, time.Since(start))
	}
}

func TestWatchServesMetricsAndHealth(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Check(t, err)
	address := listener.Addr().String()
	harness.Check(t, listener.Close())
	get := func(path string) string {
		response, err := http.Get("http://" + address + path)
		harness.Check(t, err)
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s, %v", path, response.Status, err)
		}
		return string(body)
	}

	e := harness.New(t, harness.Default)
	w := applyAndWatch(e, "--metrics-addr", address)
	get("/healthz")
	drifted := func(count int) {
		t.Helper()
		gauge := regexp.MustCompile(fmt.Sprintf(`(?m)^dynctl_\w*drifted\w*(\{.*\})? %d$`, count))
		w.Until("the metric "+gauge.String(), func() bool { return gauge.MatchString(get("/metrics")) })
	}
	drifted(0)
	editLevel(e, "debug")
	drifted(1)
	editLevel(e, "info")
	drifted(0)
}

func TestWatchMemoryStaysFlat(t *testing.T) {
	if os.Getenv("DYNCTL_TEST_SOAK") != "1" {
		t.Skip("SKIPPED: set DYNCTL_TEST_SOAK=1 to send 10,000 events, which takes minutes and needs Linux")
	}
	e := harness.New(t, harness.Default)
	w := applyAndWatch(e)
	// Each edit is 4 kB, so that keeping them would show.
	residentAfter := func(edits int) int {
		for i := range edits {
			editLevel(e, fmt.Sprint(i, strings.Repeat("x", 4000)))
		}
		last := fmt.Sprint("last-of-", edits)
		editLevel(e, last)
		w.next("drift", last)
		status := e.Read(fmt.Sprintf("/proc/%d/status", w.PID()))
		kilobytes, err := strconv.Atoi(regexp.MustCompile(`VmRSS:\s*(\d+)`).FindStringSubmatch(status)[1])
		harness.Check(t, err)
		return kilobytes
	}
	warm, late := residentAfter(2000), residentAfter(10000)
	t.Logf("resident: %d kB after 2,000 edits, %d kB after 10,000 more", warm, late)
	if late > warm+15000 {
		t.Error("memory grows with the events")
	}
}
