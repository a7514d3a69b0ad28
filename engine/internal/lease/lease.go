// Package lease is a stack's lock: the Lease dynctl-<stack>.
//
// client-go's leader election does not fit a command: each new process would
// wait out a whole lease that expired long ago, and it never deletes one.
package lease

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"dynctl/engine/internal/api"
	"dynctl/plan"
	"dynctl/providers"
)

const (
	duration = 20 * time.Second
	renewal  = 2 * time.Second
	// safe is how long after a renewal was sent the holder goes on writing. The
	// rest of the duration is for requests in flight.
	safe     = 14 * time.Second
	microRFC = "2006-01-02T15:04:05.000000Z07:00"
)

// ErrLost is the cause that ends a lock's context when the lock is lost.
var ErrLost = errors.New("the stack's lock was lost, so writing stopped; apply again")

// Lock is a held lock.
type Lock struct {
	// Context ends when the lock is lost or released, and not before: an
	// interrupt leaves the writes in flight to finish.
	Context context.Context

	cancel  context.CancelCauseFunc
	stop    context.CancelFunc
	stopped chan struct{}
	client  *api.Client
	at      api.Ref
	holder  string

	mu      sync.Mutex
	live    *plan.Live
	renewed time.Time
}

// Acquire takes the lock, waiting up to patience for another holder, whose name
// it passes to waiting. holder must be unique to this process.
func Acquire(ctx context.Context, client *api.Client, stack plan.Identity, holder string, patience time.Duration, waiting func(string)) (*Lock, error) {
	l := &Lock{client: client, holder: holder, at: api.Ref{Resource: api.Leases, Namespace: stack.Namespace, Name: "dynctl-" + stack.Name}}
	var seen *plan.Live
	seenAt, deadline := time.Now(), time.Now().Add(patience)
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		if seen == nil || holderOf(seen) == holder || l.expired(seen, seenAt) {
			// An interrupt must not abandon a write that takes the lock.
			err := l.write(context.WithoutCancel(ctx), seen)
			if err == nil {
				return l.hold(ctx), nil
			}
			if !api.Conflict(err) && (seen == nil || !api.NotFound(err)) {
				return nil, err
			}
		} else if time.Now().After(deadline) {
			return nil, fmt.Errorf("the stack %s is locked by %s; try again later, or raise --lock-timeout", stack, describe(seen))
		} else if err := api.Sleep(ctx, pause); err != nil {
			return nil, err
		}
		now, err := client.Get(ctx, l.at, api.Read{})
		if err != nil {
			return nil, err
		}
		if now.Meta("resourceVersion") != seen.Meta("resourceVersion") {
			seenAt = time.Now()
		}
		if rival := holderOf(now); rival != "" && rival != holder && rival != holderOf(seen) && !l.expired(now, seenAt) && patience > 0 {
			waiting(describe(now))
		}
		seen = now
	}
}

func holderOf(lease *plan.Live) string {
	if lease == nil {
		return ""
	}
	return providers.Field[string](lease.Body, "spec", "holderIdentity")
}

func describe(lease *plan.Live) string {
	since, err := time.Parse(microRFC, providers.Field[string](lease.Body, "spec", "acquireTime"))
	if err != nil {
		return holderOf(lease)
	}
	return holderOf(lease) + " since " + since.UTC().Format("2006-01-02 15:04:05 UTC")
}

// expired goes by the server's clock, which holders write too, or else by how
// long the lease was seen unchanged.
func (l *Lock) expired(lease *plan.Live, unchangedSince time.Time) bool {
	lasts := time.Duration(providers.Field[int64](lease.Body, "spec", "leaseDurationSeconds")) * time.Second
	if lasts == 0 {
		lasts = duration
	}
	renewed, err := time.Parse(microRFC, providers.Field[string](lease.Body, "spec", "renewTime"))
	return holderOf(lease) == "" || err == nil && l.client.Now().Sub(renewed) > lasts+time.Second || time.Since(unchangedSince) > lasts
}

// write creates the lease, or replaces exactly the one given.
func (l *Lock) write(ctx context.Context, old *plan.Live) error {
	sent, now := time.Now(), l.client.Now().UTC().Format(microRFC)
	verb, metadata := api.Create, providers.Body{"name": l.at.Name}
	spec := providers.Body{"holderIdentity": l.holder, "leaseDurationSeconds": int64(duration / time.Second), "acquireTime": now, "renewTime": now}
	if old != nil {
		verb, metadata["uid"], metadata["resourceVersion"] = api.Update, old.Meta("uid"), old.Meta("resourceVersion")
	}
	if holderOf(old) == l.holder {
		spec["acquireTime"] = providers.Field[any](old.Body, "spec", "acquireTime")
	}
	body, _ := json.Marshal(providers.Body{"apiVersion": api.Leases.APIVersion(), "kind": api.Leases.Kind, "metadata": metadata, "spec": spec})
	live, err := l.client.Write(ctx, verb, l.at, body, false)
	if err == nil {
		l.mu.Lock()
		l.live, l.renewed = live, sent
		l.mu.Unlock()
	}
	return err
}

func (l *Lock) hold(ctx context.Context) *Lock {
	l.Context, l.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	ctx, l.stop = context.WithCancel(l.Context)
	l.stopped = make(chan struct{})
	go func() {
		defer close(l.stopped)
		for api.Sleep(ctx, renewal) == nil && l.Err() == nil {
			l.renew(ctx)
		}
	}()
	return l
}

func (l *Lock) renew(ctx context.Context) {
	ctx, cancel := context.WithDeadline(ctx, l.renewed.Add(safe))
	defer cancel()
	if err := l.write(ctx, l.live); api.Conflict(err) || api.NotFound(err) {
		l.refresh(ctx)
	}
	_ = l.Err()
}

// refresh tells a lost answer from a lost lock, after a conflict.
func (l *Lock) refresh(ctx context.Context) bool {
	now, err := l.client.Get(ctx, l.at, api.Read{})
	if err == nil && holderOf(now) != l.holder {
		l.cancel(ErrLost)
	} else if err == nil {
		l.live = now
		return true
	}
	return false
}

// Err must be asked before each write: a process that was suspended finds out here.
func (l *Lock) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Round(0) reads the wall clock, which alone goes on while a laptop sleeps.
	if time.Since(l.renewed) >= safe || time.Since(l.renewed.Round(0)) >= safe {
		l.cancel(ErrLost)
	}
	return context.Cause(l.Context)
}

// Release gives the lock up. If that fails, it expires.
func (l *Lock) Release() {
	l.stop()
	<-l.stopped
	defer l.cancel(nil)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(l.Context), 10*time.Second)
	defer cancel()
	for range 3 {
		_, err := l.client.Delete(ctx, l.at, api.Deletion{UID: l.live.Meta("uid"), ResourceVersion: l.live.Meta("resourceVersion")})
		if !api.Conflict(err) || !l.refresh(ctx) {
			return
		}
	}
}
