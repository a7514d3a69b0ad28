package acceptance

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/google/go-cmp/cmp"

	"dynctl/acceptance/internal/harness"
)

const modelLock = "dynctl-model"

// applyWith runs apply through the proxy, where sabotage may break each request. It returns once no
// write of that run can land any more, with the cluster observed.
func (m *clusterModel) applyWith(sabotage func(r harness.Request, kill func()) harness.Fault, flags ...string) harness.Result {
	var landing sync.RWMutex
	var apply *harness.Process
	over, started := false, make(chan struct{})
	m.proxy.Clear()
	m.proxy.Intercept(func(r harness.Request) harness.Fault {
		fault := sabotage(r, func() { <-started; apply.Kill() })
		if !r.Writes() {
			return fault
		}
		if fault == nil {
			fault = harness.Before(func() {})
		}
		return func(w http.ResponseWriter, request *http.Request, forward http.Handler) {
			landing.RLock()
			defer landing.RUnlock()
			// A write that has left the client reaches the server, whatever becomes of the client.
			ctx, cancel := context.WithCancel(context.WithoutCancel(request.Context()))
			defer cancel()
			if !over {
				fault(w, request.WithContext(ctx), forward)
			}
		}
	})
	apply = m.StartProgram(m.binary, append([]string{"apply", "--auto-approve", "--allow-overlap", "--lock-timeout", "0s"}, flags...)...)
	close(started)
	result := m.screened(apply.Wait())
	landing.Lock()
	over = true
	landing.Unlock()
	m.observe()
	return result
}

func noSabotage(harness.Request, func()) harness.Fault { return nil }

// requireConverged judges an apply that had no excuse to fail.
func (m *clusterModel) requireConverged(result harness.Result) {
	if result.Code != 0 {
		m.violated("apply fails", result.String())
	} else if differences := m.differences(); len(differences) > 0 {
		m.violated(slices.Concat([]string{"apply does not converge"}, differences, []string{result.String()})...)
	}
	m.applied = true
}

func (m *clusterModel) applyPlainly() string {
	var flags []string
	for _, b := range m.blocks {
		if b.enabled && m.foreign[b.name] != nil {
			flags = []string{"--adopt"}
			delete(m.foreign, b.name)
		}
	}
	before := m.live
	m.requireConverged(m.applyWith(noSabotage, flags...))
	m.violated(m.harm(before)...)
	if m.random.IntN(4) == 0 {
		ledger := m.ledgerText()
		again := m.applyWith(noSabotage)
		if writes := m.proxy.Requests().Where(storesBesidesLock); again.Code != 0 || len(writes) > 0 {
			m.violated("a second apply is not idle", writes.String(), again.String(), cmp.Diff(ledger, m.ledgerText()))
		}
		return fmt.Sprint("twice ", flags)
	}
	return fmt.Sprint("once ", flags)
}

// ledgerText only helps to explain a violation.
func (m *clusterModel) ledgerText() []string {
	return strings.Split(string(storedBytes(m.T, jsonMap{"binaryData": m.Get(harness.ConfigMap, modelLock).Object["binaryData"]})), `"address"`)[1:]
}

func (m *clusterModel) applyAndKill() string {
	if !m.pending {
		return ""
	}
	countdown, landed := 1+m.random.IntN(4), m.random.IntN(2) == 0
	before, at := m.live, ""
	result := m.applyWith(func(r harness.Request, kill func()) harness.Fault {
		if !storesBesidesLock(r) {
			return nil
		}
		if countdown--; countdown != 0 {
			return nil
		}
		if at = r.String(); landed {
			return harness.After(kill)
		}
		return harness.Instead(kill)
	})
	m.violated(m.harm(before)...)
	if at == "" {
		m.requireConverged(result)
		return "it ended first"
	}
	m.tally["(kills that struck)"]++
	m.applied = false
	if m.Exists(harness.Lease, modelLock) {
		m.Delete(harness.Lease, modelLock) // Stands for its expiry.
	}
	return fmt.Sprintf("at %s, landed: %t", at, landed)
}

func (m *clusterModel) applyThroughFaults() string {
	if !m.pending {
		return ""
	}
	faults := []struct {
		name  string
		fault harness.Fault
	}{
		{"429", harness.Status(http.StatusTooManyRequests, 0)},
		{"500", harness.Status(http.StatusInternalServerError, 0)},
		{"503", harness.Status(http.StatusServiceUnavailable, 0)},
		{"reset", harness.Reset()},
		{"lost answer", harness.LoseAnswer()},
		{"lost answer", harness.LoseAnswer()},
	}
	onWrite, onRead := pickOne(m, faults), pickOne(m, faults)
	writes, reads := 1+m.random.IntN(5), 1+m.random.IntN(30)
	before := m.live
	var struck []string
	result := m.applyWith(func(r harness.Request, _ func()) harness.Fault {
		countdown, fault := &reads, onRead
		if r.Writes() {
			countdown, fault = &writes, onWrite
		}
		if *countdown--; *countdown != 0 || r.Verb == "watch" {
			return nil
		}
		struck = append(struck, fault.name+" at "+r.String())
		if m.tally["(faults that struck)"]++; r.Writes() && fault.name == "lost answer" {
			m.tally["(writes whose answer was lost)"]++
		}
		return fault.fault
	})
	m.requireConverged(result)
	m.violated(m.harm(before)...)
	return fmt.Sprint(struck)
}

// applyAgainstRival lets a hand edit land just before or after one of the run's writes, on that very
// object if it can. The run may then fail.
func (m *clusterModel) applyAgainstRival() string {
	if !m.pending {
		return ""
	}
	countdown, when := 1+m.random.IntN(3), pickOne(m, []func(func()) harness.Fault{harness.Before, harness.After})
	what := "it ended first"
	result := m.applyWith(func(r harness.Request, _ func()) harness.Fault {
		if !storesBesidesLock(r) {
			return nil
		}
		if countdown--; countdown != 0 {
			return nil
		}
		return when(func() { what = m.editByHand(r.Name) + " at " + r.String() })
	})
	m.applied = result.Code == 0
	return fmt.Sprintf("%s; exit %d", what, result.Code)
}

// loseLedger needs every live kind to be declared, since a rebuilt ledger searches no others.
func (m *clusterModel) loseLedger() string {
	if !m.applied || m.blocked() || !m.Exists(harness.ConfigMap, modelLock) {
		return ""
	}
	m.Delete(harness.ConfigMap, modelLock)
	m.applied = false
	m.judge()
	return m.applyPlainly()
}
