package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"dynctl/engine/internal/api"
	"dynctl/plan"
	"dynctl/providers"
)

// staleFailure is how long a failure that predates our write is not believed.
const staleFailure = 10 * time.Second

// waiter follows objects until they are ready, with one watch per kind.
type waiter struct {
	*applier
	mirrors map[watched]*api.Mirror
	changed chan struct{}
	// found caches lookups for one round.
	found map[providers.Lookup][]providers.Body
	start time.Time
}

type watched struct {
	at       api.Ref
	selector string
}

// await waits until the steps' objects are ready for their present generation.
func (a *applier) await(ctx context.Context, steps []*plan.Step) error {
	// The wait may be long, and may end in a kill.
	if err := a.save(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w := &waiter{applier: a, mirrors: map[watched]*api.Mirror{}, changed: make(chan struct{}, 1), start: time.Now()}
	pending := map[*plan.Step]string{}
	for _, s := range steps {
		if live := w.known(s); s.Object != nil && live != nil && s.Kind.Ready != nil && !s.Kind.Ready(live.Body, nil).Ready {
			pending[s] = ""
			if err := w.follow(ctx, s, live); err != nil {
				return err
			}
		}
	}
	for len(pending) > 0 {
		if err := w.round(steps, pending); err != nil || len(pending) == 0 {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-w.changed:
			time.Sleep(50 * time.Millisecond) // lets a burst of events pass
		case <-time.After(min(time.Second, time.Until(a.deadline))):
		}
	}
	return nil
}

// known is the object as it was written or read.
func (w *waiter) known(s *plan.Step) *plan.Live { return cmp.Or(w.written[s.Key], s.Live) }

func (w *waiter) own(s *plan.Step) watched {
	return watched{api.Ref{Resource: w.at(s).Resource, Namespace: s.Key.Namespace}, plan.StackLabel + "=" + w.Stack.Name}
}

func (w *waiter) child(l providers.Lookup) (watched, bool) {
	r, served := w.facts.kinds.readable(l.Key)
	return watched{refTo(r, l.Key), l.Selector}, served
}

func (w *waiter) follow(ctx context.Context, s *plan.Step, live *plan.Live) error {
	all := []watched{w.own(s)}
	if s.Kind.Children != nil {
		for _, l := range s.Kind.Children(live.Body) {
			if child, served := w.child(l); served {
				all = append(all, child)
			}
		}
	}
	for _, what := range all {
		if w.mirrors[what] != nil {
			continue
		}
		var err error
		if w.mirrors[what], err = w.client.Mirror(ctx, what.at, what.selector, func(_, _ providers.Body) { nudge(w.changed) }); err != nil {
			return err
		}
	}
	return nil
}

func nudge(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// round judges each pending object once. pending holds what was last reported.
func (w *waiter) round(steps []*plan.Step, pending map[*plan.Step]string) error {
	w.found = map[providers.Lookup][]providers.Body{}
	var failed, late []error
	for _, s := range steps {
		told, isPending := pending[s]
		if !isPending {
			continue
		}
		health := w.health(s)
		state := s.Redact(strings.Trim(health.Progress+": "+health.Reason, ": "))
		switch {
		case health.Ready:
			delete(pending, s)
			w.report(Event{Type: "ready", Address: s.Address, Message: health.Progress})
			continue
		case health.Failed:
			failed = append(failed, fmt.Errorf("%s (%s) failed: %s", s.Address, s.Key, state))
		case state != told:
			pending[s] = state
			w.report(Event{Type: "waiting", Address: s.Address, Message: state})
		}
		late = append(late, fmt.Errorf("%s (%s) is not ready after %s: %s", s.Address, s.Key, w.options.Timeout, state))
	}
	if len(failed) == 0 && time.Now().After(w.deadline) {
		return errors.Join(late...)
	}
	return errors.Join(failed...)
}

func (w *waiter) health(s *plan.Step) providers.Health {
	known, mirror := w.known(s).Body, w.mirrors[w.own(s)]
	if err := mirror.Err(); api.Denied(err) {
		return providers.Health{Failed: true, Reason: "it cannot be watched: " + err.Error()}
	}
	generation := func(body providers.Body) int64 { return providers.Field[int64](body, "metadata", "generation") }
	uid := func(body providers.Body) string { return providers.Field[string](body, "metadata", "uid") }
	// The mirror may start from a cache that has not seen our write yet.
	recent := time.Since(w.start) < staleFailure
	body := mirror.Body(s.Key.Name)
	if uid(body) != uid(known) && mirror.Synced() && !recent {
		return providers.Health{Failed: true, Reason: "it was deleted"}
	}
	if uid(body) != uid(known) || generation(body) < generation(known) {
		body = known
	}
	health := s.Kind.Ready(body, w)
	if health.Failed && recent && w.written[s.Key] != nil && reflect.DeepEqual(body["status"], known["status"]) {
		health.Failed = false
	}
	return health
}

func (w *waiter) Serves(group string) bool { return w.facts.Serves(group) }

func (w *waiter) Declared(key providers.Key) providers.Body { return w.facts.Declared(key) }

func (w *waiter) Find(l providers.Lookup) ([]providers.Body, bool) {
	what, served := w.child(l)
	mirror := w.mirrors[what]
	if mirror == nil || !mirror.Synced() {
		return nil, !served
	}
	if _, cached := w.found[l]; !cached {
		w.found[l] = mirror.Bodies()
		slices.SortFunc(w.found[l], func(a, b providers.Body) int { return providers.KeyOf(a).Compare(providers.KeyOf(b)) })
	}
	return w.found[l], true
}
