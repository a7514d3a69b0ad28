package acceptance

import (
	"net/http"
	"testing"
	"time"

	"dynctl/acceptance/internal/harness"
)

// Every kind of request that a stack's life needs fails once: reads, dry runs, the lock, the ledger, writes, deletions.
func TestPassingFaultsAreRetried(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]harness.Fault{
		"429":         harness.Status(http.StatusTooManyRequests, 0),
		"500":         harness.Status(http.StatusInternalServerError, 0),
		"503":         harness.Status(http.StatusServiceUnavailable, 0),
		"reset":       harness.Reset(),
		"lost answer": harness.LoseAnswer(),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			direct := itemsStack(t)
			proxy, e := direct.Proxy()
			run := func(args ...string) {
				t.Helper()
				type sort struct {
					verb, resource string
					ledger, dry    bool
				}
				failed := map[sort]bool{}
				proxy.Intercept(func(r harness.Request) harness.Fault {
					key := sort{r.Verb, r.Resource, r.Name == itemsLock, r.DryRun}
					if failed[key] || r.Verb == "watch" {
						return nil
					}
					failed[key] = true
					return fault
				})
				e.Dynctl(append(args, "--auto-approve", "--lock-timeout", "0s")...).Exits(0)
				if holder := itemsHolder(e); holder != "" {
					t.Fatalf("%s still holds the lock", holder)
				}
			}
			run("apply")
			requireItems(direct, "first")
			run("apply", "--var", "value=second")
			requireItems(direct, "second")
			run("destroy")
			if left := itemValues(e); len(left) > 0 {
				t.Fatalf("%d items are left", len(left))
			}
		})
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	t.Parallel()
	proxy, e := itemsStack(t).Proxy()
	first := func(r harness.Request) bool { return r.Writes() && r.Name == "item-0" }
	proxy.Intercept(harness.Times(1, first, harness.Status(http.StatusTooManyRequests, 2)))
	e.Dynctl("apply", "--auto-approve").Exits(0)
	if tries := proxy.Requests().Where(first); len(tries) != 2 || tries[1].Time.Sub(tries[0].Time) < 2*time.Second {
		t.Fatalf("want a second try no sooner than the server asked, got%v", tries)
	}
	requireItems(e, "first")
}

func TestRetriesEnd(t *testing.T) {
	t.Parallel()
	proxy, e := itemsStack(t).Proxy()
	broken := func(r harness.Request) bool { return r.Writes() && r.Name == "item-3" }
	proxy.Intercept(harness.Times(1000, broken, harness.Status(http.StatusServiceUnavailable, 0)))
	e.Dynctl("apply", "--auto-approve").Exits(1).Says("item-3")
	if tries := len(proxy.Requests().Where(broken)); tries < 2 || tries > 30 {
		t.Errorf("the write was tried %d times", tries)
	}
	proxy.Intercept(nil)
	e.Dynctl("plan", "--detailed-exitcode").Exits(2)
	e.Dynctl("apply", "--auto-approve", "--lock-timeout", "0s").Exits(0)
	requireItems(e, "first")
}

func TestExpiredContinuationRestartsTheList(t *testing.T) {
	t.Parallel()
	proxy, e := itemsStack(t).Proxy()
	e.Dynctl("apply", "--auto-approve").Exits(0)
	plan := func() harness.Result {
		continued := 0
		proxy.Intercept(func(r harness.Request) harness.Fault {
			if r.Verb != "list" || !r.Query.Has("limit") {
				return nil
			}
			if r.Query.Get("continue") != "" {
				if continued++; continued == 2 {
					return harness.Expired()
				}
			}
			return func(w http.ResponseWriter, request *http.Request, forward http.Handler) {
				query := request.URL.Query()
				query.Set("limit", "2")
				request.URL.RawQuery = query.Encode()
				forward.ServeHTTP(w, request)
			}
		})
		result := e.Dynctl("plan", "--detailed-exitcode")
		if proxy.Intercept(nil); continued < 2 {
			t.Fatalf("no list was paged:%v", proxy.Requests())
		}
		return result
	}
	plan().Exits(0)
	e.Patch("kubectl-edit", harness.ConfigMap, "item-5", `{data: {value: edited}}`)
	plan().Exits(2).Says("item-5").Omits("item-4")
}

// The server answers these with 500, like a passing fault.
func TestSchemaErrorsAreNotRetried(t *testing.T) {
	t.Parallel()
	for field, says := range map[string]string{`spec = { podSelecter = {} }`: "podSelecter", `spec = { policyTypes = "Ingress" }`: "policyTypes"} {
		proxy, e := itemsStack(t).Proxy()
		e.Write("bad.hcl", `manifest "bad" {
  object = { apiVersion = "networking.k8s.io/v1", kind = "NetworkPolicy", metadata = { name = "bad" }, `+field+` }
}`)
		e.Dynctl("apply", "--auto-approve").Exits(1).Says("manifest.bad", says)
		if tries := proxy.Requests().Where(func(r harness.Request) bool { return r.Name == "bad" && r.Verb != "get" }); len(tries) != 1 {
			t.Errorf("want one try, got%v", tries)
		}
		if written := itemValues(e); len(written) > 0 {
			t.Errorf("%d items were written beside a rejected object", len(written))
		}
	}
}
