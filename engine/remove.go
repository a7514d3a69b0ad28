package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"dynctl/engine/internal/api"
	"dynctl/plan"
	"dynctl/providers"
)

// removeWave deletes and releases objects. An entry leaves the ledger only once
// its object is gone.
func (a *applier) removeWave(ctx context.Context, steps []*plan.Step) error {
	finish := func(s *plan.Step) {
		a.record(s.Key, nil)
		a.report(Event{Type: "applied", Address: s.Address, Action: s.Action, Message: s.Key.String()})
	}
	var mu sync.Mutex
	var going []*plan.Step
	err := a.eachStep(ctx, steps, func(_ context.Context, s *plan.Step) (err error) {
		gone := true
		if s.Action == plan.Release {
			err = a.release(s)
		} else {
			gone, err = a.delete(s, false)
		}
		if err == nil && gone {
			finish(s)
		} else if err == nil {
			mu.Lock()
			defer mu.Unlock()
			going = append(going, s)
		}
		return err
	})
	if err != nil {
		return err
	}
	return a.vanish(ctx, going, finish)
}

func (a *applier) release(s *plan.Step) error {
	return a.guarded(s, func(s *plan.Step) error {
		_, err := a.send(api.Patch, s, s.ReleaseBody(), false)
		return err
	}, func(live *plan.Live) bool { return !s.Again(live).Owned() })
}

// delete deletes the very object that was planned against.
func (a *applier) delete(s *plan.Step, foreground bool) (gone bool, err error) {
	err = a.guarded(s, func(s *plan.Step) (err error) {
		if err = a.lock.Err(); err == nil && s.Live.Meta("deletionTimestamp") == "" {
			gone, err = a.client.Delete(a.lock.Context, a.at(s), api.Deletion{UID: s.Live.Meta("uid"), ResourceVersion: s.Live.Meta("resourceVersion"), Foreground: foreground})
		}
		return err
	}, func(live *plan.Live) bool {
		gone = live.Meta("uid") != s.Live.Meta("uid")
		return gone || live.Meta("deletionTimestamp") != ""
	})
	return gone, err
}

// clear makes room for a new object under an old one's name. Once the old one
// is being deleted, the wait can be interrupted, and the next apply goes on.
func (a *applier) clear(ctx context.Context, s *plan.Step) error {
	if gone, err := a.delete(s, true); gone || err != nil {
		return err
	}
	return a.vanish(ctx, []*plan.Step{s}, func(*plan.Step) {})
}

// vanish waits for the steps' objects to be gone, and names what holds them.
func (a *applier) vanish(ctx context.Context, steps []*plan.Step, gone func(*plan.Step)) error {
	told := map[*plan.Step]bool{}
	for start, pause := time.Now(), 10*time.Millisecond; len(steps) > 0; pause = min(2*pause, time.Second) {
		if err := api.Sleep(ctx, pause); err != nil {
			return err
		}
		remaining, err := a.present(ctx, steps)
		if err != nil {
			return err
		}
		var blocked []error
		steps = slices.DeleteFunc(steps, func(s *plan.Step) bool {
			live := remaining[s.Key]
			if live.Meta("uid") != s.Live.Meta("uid") {
				gone(s)
				return true
			}
			if time.Since(start) > 2*time.Second && !told[s] {
				told[s] = true
				a.report(Event{Type: "waiting", Address: s.Address, Message: "being deleted, " + holders(live)})
			}
			blocked = append(blocked, fmt.Errorf("%s (%s) is not gone after %s: %s", s.Address, s.Key, a.options.Timeout, holders(live)))
			return false
		})
		if time.Now().After(a.deadline) {
			return errors.Join(blocked...)
		}
	}
	return nil
}

func (a *applier) present(ctx context.Context, steps []*plan.Step) (map[providers.Key]*plan.Live, error) {
	names := map[api.Ref]map[string]bool{}
	for _, s := range steps {
		at := a.at(s)
		if at.Name = ""; names[at] == nil {
			names[at] = map[string]bool{}
		}
		names[at][s.Key.Name] = true
	}
	out := map[providers.Key]*plan.Live{}
	for at, wanted := range names {
		found, err := a.byName(ctx, at, wanted, true)
		if err != nil && !api.NotFound(err) {
			return nil, err
		}
		for _, live := range found {
			out[providers.KeyOf(live.Body)] = live
		}
	}
	return out, nil
}

func holders(live *plan.Live) string {
	var names []string
	for _, name := range providers.Field[[]any](live.Body, "metadata", "finalizers") {
		names = append(names, fmt.Sprint(name))
	}
	if len(names) == 0 {
		return "waiting for what runs in it to end"
	}
	return "blocked by the finalizers " + strings.Join(names, ", ")
}
