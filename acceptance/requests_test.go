package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"dynctl/acceptance/internal/harness"
	"dynctl/acceptance/internal/workload"
)

func applyWorkload(e *harness.Env, w workload.Workload, flags ...string) {
	e.T.Helper()
	w.Namespace = e.NS
	harness.Check(e.T, w.Write(e.Dir))
	e.Dynctl(append([]string{"apply", "--auto-approve"}, flags...)...).Exits(0)
}

func writesObject(r harness.Request) bool { return r.Writes() && !workload.IsBookkeeping(r.Name) }

func TestRequestsOfAPlanDoNotGrowWithTheStack(t *testing.T) {
	t.Parallel()
	proxy, e := harness.New(t, harness.Default).Proxy()
	var counts []int
	for _, objects := range []int{4, 120} {
		applyWorkload(e, workload.Workload{Objects: objects}, "--validate", "client")
		requests := proxy.Record(func() { e.Dynctl("plan", "--detailed-exitcode").Exits(0) })
		if counts = append(counts, len(requests)); len(requests) > 20 || len(requests) != counts[0] {
			t.Fatalf("plans made %v requests; want at most 20, whatever the size:%v", counts, requests)
		}
		costly := requests.Where(func(r harness.Request) bool {
			return r.Method != http.MethodGet || strings.HasPrefix(r.Path, "/openapi")
		})
		if len(costly) > 0 {
			t.Errorf("with nothing changed, a plan needs no write, dry run or schema:%v", costly)
		}
		for _, resource := range []string{"dynamographdeployments", "dynamomodels", "configurations", "configmaps"} {
			if !slices.ContainsFunc(requests, func(r harness.Request) bool { return r.Verb == "list" && r.Resource == resource }) {
				t.Errorf("the plan did not read the live %s:%v", resource, requests)
			}
		}
	}

	// Separate blocks are the same objects, and cost the same.
	separate := e.In("separate")
	harness.Check(t, workload.Workload{Namespace: e.NS, Objects: 120, Separate: true}.Write(separate.Dir))
	if requests := proxy.Record(func() { separate.Dynctl("plan", "--detailed-exitcode").Exits(0) }); len(requests) != counts[0] {
		t.Errorf("want %d requests for separate blocks too:%v", counts[0], requests)
	}
}

func TestRequestsOfAnApplyFollowTheChanges(t *testing.T) {
	t.Parallel()
	proxy, e := harness.New(t, harness.Default).Proxy()
	w := workload.Workload{Objects: 40}

	// The delay makes requests overlap as far as dynctl lets them.
	proxy.SetLatency(20 * time.Millisecond)
	first := proxy.Record(func() { applyWorkload(e, w, "--parallelism", "4") })
	if written := first.Where(writesObject); len(written) != w.Objects {
		t.Errorf("want one write for each of %d objects:%v", w.Objects, written)
	}
	if peak := proxy.PeakInFlight(); peak < 2 || peak > 12 {
		t.Errorf("%d requests were open at once; want the lists, or 4 writes, and the lock", peak)
	}
	proxy.SetLatency(0)

	second := proxy.Record(func() { applyWorkload(e, w) })
	if written := second.Where(func(r harness.Request) bool { return r.Writes() && r.Resource != "leases" }); len(written) > 0 {
		t.Errorf("a second apply wrote an object or the ledger:%v", written)
	}

	w.Revision++
	third := proxy.Record(func() { applyWorkload(e, w) })
	if written := third.Where(writesObject); len(written) != 1 || written[0].Name != "graph-0" {
		t.Errorf("want one write, of graph-0:%v", written)
	}
	if extra := len(third) - len(second); extra > 8 {
		t.Errorf("one change cost %d more requests than none:%v", extra, third)
	}
}

func TestRequestsArePagedAndSurviveAnExpiredContinuation(t *testing.T) {
	t.Parallel()
	proxy, e := harness.New(t, harness.Default).Proxy()
	applyWorkload(e, workload.Workload{Objects: 28}, "--validate", "client")
	for i := range 5 {
		e.Apply("someone", fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: other-%d}}", i))
	}

	// A server may always answer with fewer items than the limit allows.
	shortPages := func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		query := r.URL.Query()
		query.Set("limit", "3")
		r.URL.RawQuery = query.Encode()
		forward.ServeHTTP(w, r)
	}
	continues := func(r harness.Request) bool { return r.Query.Get("continue") != "" }
	paged := func(expirations int) {
		expire := harness.Times(expirations, continues, harness.Expired())
		proxy.Intercept(func(r harness.Request) harness.Fault {
			if fault := expire(r); fault != nil || r.Verb != "list" || !r.Query.Has("limit") {
				return fault
			}
			return shortPages
		})
	}

	paged(0)
	requests := proxy.Record(func() { e.Dynctl("plan", "--detailed-exitcode").Exits(0) })
	unbounded := requests.Where(func(r harness.Request) bool {
		limit, _ := strconv.Atoi(r.Query.Get("limit"))
		return r.Verb == "list" && limit == 0
	})
	if len(unbounded) > 0 || len(requests.Where(continues)) < 8 {
		t.Errorf("every list should have a limit and be read to its end:%v", requests)
	}

	paged(2)
	e.Dynctl("plan", "--detailed-exitcode").Exits(0)
	e.Patch("kubectl-edit", harness.ConfigMap, "settings-6", `data: {log-level: on-the-last-page}`)
	paged(2)
	e.Dynctl("plan", "--detailed-exitcode").Exits(2).Says("on-the-last-page")
}

func TestRequestsRespectRetryAfter(t *testing.T) {
	t.Parallel()
	proxy, e := harness.New(t, harness.Default).Proxy()
	throttle := harness.Status(http.StatusTooManyRequests, 1)
	read := func(r harness.Request) bool { return r.Verb == "list" && r.Resource == "dynamomodels" }
	write := func(r harness.Request) bool { return r.Writes() && r.Name == "settings-0" }
	throttleRead, throttleWrite := harness.Times(1, read, throttle), harness.Times(1, write, throttle)
	proxy.Intercept(func(r harness.Request) harness.Fault {
		if read(r) {
			return throttleRead(r)
		}
		return throttleWrite(r)
	})

	requests := proxy.Record(func() { applyWorkload(e, workload.Workload{Objects: 4}) })
	for _, tries := range []harness.Requests{requests.Where(read), requests.Where(write)} {
		// A lower bound, which a slow machine cannot break.
		if len(tries) < 2 || tries[1].Time.Sub(tries[0].Time) < time.Second {
			t.Errorf("want a second try, a second later:%v", tries)
		}
	}
	e.Dynctl("plan", "--detailed-exitcode").Exits(0)
}
