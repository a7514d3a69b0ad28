package acceptance

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dynctl/acceptance/internal/harness"
)

const (
	itemCount = 6
	// itemsLock is also the name of the stack's ledger.
	itemsLock = "dynctl-items"
)

// itemsStack declares the ConfigMaps item-0 to item-5, which all hold var.value.
func itemsStack(t *testing.T) *harness.Env {
	e := harness.New(t, harness.Default)
	e.Write("main.hcl", `
variable "value" { default = "first" }
stack {
  name      = "items"
  namespace = "$NS"
}
manifest "item" {
  for_each = toset(["0", "1", "2", "3", "4", "5"])
  object   = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "item-${each.key}" }, data = { value = var.value } }
}
`)
	return e
}

func writesItem(r harness.Request) bool { return r.Writes() && strings.HasPrefix(r.Name, "item-") }

func itemValues(e *harness.Env) (values []string) {
	for _, item := range e.List(harness.ConfigMap, "") {
		if strings.HasPrefix(item.GetName(), "item-") {
			values = append(values, harness.Field(&item, "data.value"))
		}
	}
	return values
}

func requireItems(e *harness.Env, value string) {
	e.T.Helper()
	if got := itemValues(e); !slices.Equal(got, slices.Repeat([]string{value}, itemCount)) {
		e.T.Fatalf("want %d items holding %q, got %q", itemCount, value, got)
	}
	e.Dynctl("plan", "--detailed-exitcode", "--var", "value="+value).Exits(0)
}

func itemsHolder(e *harness.Env) string {
	if !e.Exists(harness.Lease, itemsLock) {
		return ""
	}
	return harness.Field(e.Get(harness.Lease, itemsLock), "spec.holderIdentity")
}

// stalledApply is an apply that holds the lock, and whose first write to an item waits for resume.
func stalledApply(e *harness.Env) (apply *harness.Process, proxy *harness.Proxy, resume func()) {
	e.T.Helper()
	proxy, through := e.Proxy()
	gate := make(chan struct{})
	resume = sync.OnceFunc(func() { close(gate) })
	e.T.Cleanup(resume)
	proxy.Intercept(harness.Times(1, writesItem, harness.Before(func() { <-gate })))
	apply = through.Start("apply", "--auto-approve", "--parallelism", "1")
	apply.Until("the first write", func() bool { return len(proxy.Requests().Where(writesItem)) > 0 })
	return apply, proxy, resume
}

func TestTenRacingAppliesNeverWriteAtOnce(t *testing.T) {
	t.Parallel()
	e := itemsStack(t)
	var mu sync.Mutex
	var turns []int // The writer at the start and at the end of every write, the ledger's included.
	var applies []*harness.Process
	for writer := range 10 {
		note := func() {
			mu.Lock()
			defer mu.Unlock()
			turns = append(turns, writer)
		}
		proxy, through := e.Proxy()
		proxy.Intercept(func(r harness.Request) harness.Fault {
			if !storesBesidesLock(r) {
				return nil
			}
			note()
			return harness.After(func() { time.Sleep(20 * time.Millisecond); note() })
		})
		applies = append(applies, through.Start("apply", "--auto-approve", "--lock-timeout", "150s", "--var", fmt.Sprint("value=", writer)))
	}
	for _, apply := range applies {
		apply.Wait().Exits(0)
	}
	mu.Lock()
	defer mu.Unlock()
	if turns = slices.Compact(turns); len(turns) != len(applies) {
		t.Fatalf("want one unbroken turn for each writer, got %v", turns)
	}
	requireItems(e, strconv.Itoa(turns[len(turns)-1]))
}

func TestLockNamesItsHolderAndCanBeAwaited(t *testing.T) {
	t.Parallel()
	e := itemsStack(t)
	first, _, resume := stalledApply(e)
	holder := itemsHolder(e)
	if holder == "" {
		t.Fatal("an apply writes without holding the lock")
	}
	e.Dynctl("apply", "--auto-approve", "--lock-timeout", "0s").Exits(1).Says(holder)
	e.Dynctl("destroy", "--auto-approve", "--lock-timeout", "200ms").Exits(1).Says(holder)
	e.Dynctl("plan").Exits(0)

	second := e.Start("apply", "--auto-approve", "--lock-timeout", "80s", "--var", "value=second")
	second.Await(holder)
	if got := itemValues(e); len(got) > 0 {
		t.Fatalf("items were written past the lock: %q", got)
	}
	resume()
	first.Wait().Exits(0)
	second.Wait().Exits(0)
	requireItems(e, "second")
	if holder := itemsHolder(e); holder != "" {
		t.Fatalf("%s still holds the lock", holder)
	}
}

func TestLockOfAKilledApplyExpires(t *testing.T) {
	t.Parallel()
	e := itemsStack(t)
	apply, _, _ := stalledApply(e)
	apply.Kill()
	e.Dynctl("apply", "--auto-approve", "--lock-timeout", "0s").Exits(1).Says(itemsHolder(e))

	// Thirty seconds pass.
	renewed, err := time.Parse(time.RFC3339, harness.Field(e.Get(harness.Lease, itemsLock), "spec.renewTime"))
	harness.Check(t, err)
	e.Patch("clock", harness.Lease, itemsLock, fmt.Sprintf(`{spec: {renewTime: %q}}`, renewed.Add(-30*time.Second).Format(metav1.RFC3339Micro)))
	e.Dynctl("apply", "--auto-approve", "--lock-timeout", "0s").Exits(0)
	requireItems(e, "first")
}

func TestWriterThatLostItsLockStops(t *testing.T) {
	t.Parallel()
	e := itemsStack(t)
	apply, proxy, resume := stalledApply(e)
	proxy.Clear()
	e.Patch("rival", harness.Lease, itemsLock, `{spec: {holderIdentity: rival, leaseDurationSeconds: 600}}`)
	apply.Until("a renewal to be refused", func() bool {
		return len(proxy.Requests().Where(func(r harness.Request) bool { return r.Resource == "leases" && r.Status == http.StatusConflict })) > 0
	})
	time.Sleep(500 * time.Millisecond) // The refusal has yet to reach it.
	resume()
	apply.Wait().Exits(1).Says("lock")
	if writes := proxy.Requests().Where(storesBesidesLock); len(writes) > 0 {
		t.Errorf("it went on writing:%v", writes)
	}
	if holder := itemsHolder(e); holder != "rival" {
		t.Fatalf("the rival's lock went to %q", holder)
	}
	e.Delete(harness.Lease, itemsLock)
	e.Dynctl("apply", "--auto-approve").Exits(0)
	requireItems(e, "first")
}

func TestInterruptFinishesAndRecordsWritesInFlight(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt to one process")
	}
	e := itemsStack(t)
	apply, proxy, resume := stalledApply(e)
	apply.Signal(os.Interrupt)
	requireStillWaiting(t, apply)
	resume()
	apply.Wait().Exits(1)

	writes := proxy.Requests().Where(writesItem)
	if len(writes) != 1 || writes[0].Status != http.StatusCreated {
		t.Fatalf("want the write in flight finished and no other begun, got%v", writes)
	}
	uid := e.Get(harness.ConfigMap, writes[0].Name).GetUID()
	if !bytes.Contains(storedBytes(t, e.Get(harness.ConfigMap, itemsLock).Object), []byte(uid)) {
		t.Errorf("the ledger does not record %s", writes[0].Name)
	}
	e.Dynctl("apply", "--auto-approve", "--lock-timeout", "0s").Exits(0)
	requireItems(e, "first")
}
