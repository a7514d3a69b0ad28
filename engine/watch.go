package engine

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"dynctl/engine/internal/api"
	"dynctl/engine/internal/ledger"
	"dynctl/plan"
	"dynctl/providers"
)

// WatchOptions says how to watch.
type WatchOptions struct {
	// Reload evaluates the configuration again. It is called after each apply
	// to the stack, and before each revert.
	Reload func() (Request, error)
	// Revert, if set, has drift undone, with these options for the lock.
	Revert *ApplyOptions
	// Report gets events of the types ready, disconnected, drift, resolved,
	// reverted and warning.
	Report func(Event)
}

type watcher struct {
	*Cluster
	options WatchOptions
	request Request
	survey  *survey
	planner *plan.Planner
	mirrors map[api.Ref]*api.Mirror
	// reported holds the drift last reported for each object.
	reported map[providers.Key]string
	// blind holds the collections that were reported as unreadable.
	blind                   map[api.Ref]bool
	ledgerSeen, lastWarning string
	connected               bool
	reverter

	wake chan struct{}
	// mu guards what the mirrors' goroutines set.
	mu       sync.Mutex
	dirty    map[providers.Key]bool
	resurvey bool
}

// Watch reports drift as it happens, until the context ends.
func (c *Cluster) Watch(ctx context.Context, request Request, options WatchOptions) error {
	w := &watcher{
		Cluster: c, options: options, request: request, wake: make(chan struct{}, 1),
		mirrors: map[api.Ref]*api.Mirror{}, reported: map[providers.Key]string{}, dirty: map[providers.Key]bool{}, blind: map[api.Ref]bool{},
	}
	if err := w.refresh(ctx); err != nil {
		return err
	}
	tick := time.NewTicker(250 * time.Millisecond)
	defer tick.Stop()
	for {
		if err := w.checkConnection(); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-w.wake:
			time.Sleep(20 * time.Millisecond) // lets a burst of events pass
		case <-tick.C:
		}
		if err := w.work(ctx); err != nil && ctx.Err() == nil {
			w.warn(err)
			w.mark(func() { w.resurvey = true })
			_ = api.Sleep(ctx, time.Second)
		}
	}
}

func (w *watcher) report(e Event) {
	e.Time = time.Now().UTC()
	w.options.Report(e)
}

// warn reports an error, unless it is the same as the last.
func (w *watcher) warn(err error) {
	if w.lastWarning != err.Error() {
		w.lastWarning = err.Error()
		w.report(Event{Type: "warning", Message: err.Error()})
	}
}

func (w *watcher) mark(set func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	set()
	nudge(w.wake)
}

func (w *watcher) checkConnection() error {
	var failure error
	synced := true
	for _, m := range w.mirrors {
		synced = synced && m.Synced()
		if err := m.Err(); api.Denied(err) && !m.Synced() {
			return err
		} else if err != nil {
			failure = err
		}
	}
	if failure != nil && w.connected {
		w.connected = false
		w.report(Event{Type: "disconnected", Message: failure.Error()})
	} else if failure == nil && synced && !w.connected {
		w.connected = true
		w.report(Event{Type: "ready", Message: "watching " + w.request.identity().String()})
	}
	return nil
}

// refresh reads everything anew, and follows the collections that it finds.
func (w *watcher) refresh(ctx context.Context) error {
	request := w.request
	request.Options.DriftOnly = true
	s, err := w.Cluster.survey(ctx, request)
	if err != nil {
		return err
	}
	w.survey, w.planner = s, plan.NewPlanner(s.Stack, s.Secrets, s.Options)
	err = w.follow(ctx, ledger.Ref(s.identity()), "", func(_, _ providers.Body) { nudge(w.wake) })
	for _, sub := range s.ordered {
		at := sub.at
		if at.Name = ""; sub.Unreadable != "" && !w.blind[at] {
			w.blind[at] = true
			w.report(Event{Type: "warning", Message: at.Kind + " objects are unchecked: " + sub.Unreadable})
		}
		if err == nil && sub.served && sub.Unreadable == "" {
			err = w.follow(ctx, at, plan.StackLabel+"="+s.Stack.Name, w.objectChanged)
		}
		w.judge(sub)
	}
	for key := range w.reported {
		if s.facts.subjects[key] == nil {
			w.judge(&subject{Subject: plan.Subject{Key: key, Kind: w.registry.Kind(key)}})
		}
	}
	return err
}

func (w *watcher) follow(ctx context.Context, at api.Ref, selector string, changed func(before, after providers.Body)) (err error) {
	if w.mirrors[at] == nil {
		w.mirrors[at], err = w.client.Mirror(ctx, at, selector, changed)
	}
	return err
}

func (w *watcher) objectChanged(before, after providers.Body) {
	if before != nil && after != nil && reflect.DeepEqual(lessStatus(before), lessStatus(after)) {
		return
	}
	if after == nil {
		after = before
	}
	w.mark(func() { w.dirty[providers.KeyOf(after)] = true })
}

func lessStatus(body providers.Body) providers.Body {
	out, metadata := maps.Clone(body), maps.Clone(providers.Field[providers.Body](body, "metadata"))
	delete(out, "status")
	for _, field := range []string{"resourceVersion", "managedFields", "generation"} {
		delete(metadata, field)
	}
	out["metadata"] = metadata
	return out
}

// applied reports whether the ledger has changed since the survey.
func (w *watcher) applied() bool {
	at := ledger.Ref(w.survey.identity())
	revision := providers.Field[string](w.mirrors[at].Body(at.Name), "metadata", "resourceVersion")
	if !w.mirrors[at].Synced() || revision == w.ledgerSeen {
		return false
	}
	w.ledgerSeen = revision
	return revision != w.survey.ledger.Revision()
}

func (w *watcher) work(ctx context.Context) error {
	w.mu.Lock()
	dirty, resurvey := w.dirty, w.resurvey
	if w.resurvey = false; len(dirty) > 0 {
		w.dirty = map[providers.Key]bool{}
	} else {
		dirty = nil
	}
	w.mu.Unlock()
	if w.applied() {
		resurvey = true
		if request, err := w.reload(); err != nil {
			w.warn(err)
		} else {
			w.request = request
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(dirty), providers.Key.Compare) {
		sub := w.survey.facts.subjects[key]
		if sub == nil || resurvey {
			continue
		}
		mirror := w.mirrors[api.Ref{Resource: sub.at.Resource, Namespace: key.Namespace}]
		if mirror == nil {
			continue
		}
		live, err := mirror.Live(key.Name)
		if err != nil {
			return err
		}
		// An object leaves the mirror when it loses its label, and when an apply
		// prunes it, which the ledger tells.
		if resurvey = live == nil || live.Meta("deletionTimestamp") != "" || live.Meta("uid") != sub.Live.Meta("uid"); !resurvey {
			sub.Live = live
			w.judge(sub)
		}
	}
	if resurvey {
		if err := w.refresh(ctx); err != nil {
			return err
		}
	}
	w.revertIfDue(ctx)
	return nil
}

func (w *watcher) reload() (Request, error) {
	request, err := w.options.Reload()
	if err == nil && request.identity() != w.request.identity() {
		err = errors.New("the directory now describes another stack")
	}
	return request, err
}

// judge reports an object's drift if it is not what was last reported.
func (w *watcher) judge(sub *subject) {
	steps, _ := w.planner.Decide([]plan.Subject{sub.Subject})
	s := steps[0]
	if len(s.Drift) == 0 {
		if _, had := w.reported[s.Key]; had {
			delete(w.reported, s.Key)
			w.report(Event{Type: "resolved", Address: s.Address, Message: s.Key.String()})
		}
		return
	}
	if drift, _ := json.Marshal(s.Drift); w.reported[s.Key] != string(drift) {
		w.reported[s.Key] = string(drift)
		w.report(Event{Type: "drift", Address: s.Address, Message: s.Key.String(), Plan: w.planner.Assemble(steps, plan.Cluster{Server: w.client.Server}, nil)})
	}
}
