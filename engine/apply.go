package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"dynctl/engine/internal/api"
	"dynctl/engine/internal/lease"
	"dynctl/plan"
	"dynctl/providers"
)

// ApplyOptions says how to carry a plan out.
type ApplyOptions struct {
	// Holder names this process in the lock, uniquely.
	Holder      string
	LockTimeout time.Duration
	// Wait asks for readiness. Timeout bounds that and the wait for deletions.
	Wait    bool
	Timeout time.Duration
	// Approved, if set, is a saved plan that the fresh one must agree with.
	Approved *plan.Plan
	// Review is shown the plan, once, before anything is written. An error from
	// it ends the run, and a plan with errors is never applied.
	Review func(context.Context, *Result) error
	// Progress may be called from several goroutines.
	Progress func(Event)
}

// Event is a piece of news from apply or watch.
type Event struct {
	Type    string      `json:"type"`
	Time    time.Time   `json:"time"`
	Address string      `json:"address,omitempty"`
	Action  plan.Action `json:"action,omitempty"`
	Message string      `json:"message,omitempty"`
	// Plan is the report of one object's drift.
	Plan *plan.Plan `json:"plan,omitempty"`
}

// Apply takes the stack's lock, plans, and carries the plan out. When the
// context ends it finishes the writes in flight and records them.
func (c *Cluster) Apply(ctx context.Context, request Request, options ApplyOptions) error {
	a := &applier{options: options}
	// A saved plan was made without knowing of a wait.
	request.Options.Wait = options.Wait && options.Approved == nil
	acquire := func() (err error) {
		a.lock, err = lease.Acquire(ctx, c.client, request.identity(), options.Holder, options.LockTimeout, func(holder string) {
			a.report(Event{Type: "locked", Message: "waiting for the lock, held by " + holder})
		})
		return err
	}
	review := true
	err := acquire()
	if api.NotFound(err) {
		var done bool
		if done, err = a.bootstrap(ctx, c, request); done || err != nil {
			return err
		}
		review, err = false, acquire()
	}
	if api.Denied(err) {
		return fmt.Errorf(`cannot lock the stack: %w; "dynctl rbac --write" prints the rights that apply needs`, err)
	} else if err != nil {
		return err
	}
	defer a.lock.Release()
	// A lost lock ends whatever is going on, as an interrupt does.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(a.lock.Context, func() { cancel(context.Cause(a.lock.Context)) })()
	if a.run, err = c.plan(ctx, request, true); err != nil {
		return err
	}
	if err := a.approve(ctx, review); err != nil {
		return err
	}
	return a.execute(ctx)
}

// applier carries out one plan.
type applier struct {
	*run
	options  ApplyOptions
	lock     *lease.Lock
	deadline time.Time

	// mu guards the ledger and what follows.
	mu      sync.Mutex
	unsaved bool
	written map[providers.Key]*plan.Live
}

func (a *applier) report(e Event) {
	e.Time = time.Now().UTC()
	a.options.Progress(e)
}

func (a *applier) approve(ctx context.Context, review bool) error {
	if approved := a.options.Approved; approved != nil {
		if differences := approved.Differences(a.Plan, a.Steps); len(differences) > 0 {
			return errors.New("the plan is stale, so nothing was written; plan again\n" + strings.Join(slices.Concat(differences, a.Plan.Errors), "\n"))
		}
	}
	if review {
		if err := a.options.Review(ctx, &a.Result); err != nil {
			return err
		}
	}
	if len(a.Plan.Errors) > 0 {
		return errors.New("the plan cannot be applied\n" + strings.Join(a.Plan.Errors, "\n"))
	}
	return context.Cause(ctx)
}

// bootstrap makes the namespace that must hold the lock. What was approved
// without the lock is then planned again under it.
func (a *applier) bootstrap(ctx context.Context, c *Cluster, request Request) (done bool, err error) {
	if a.run, err = c.plan(ctx, request, true); err != nil {
		return false, err
	}
	if err := a.approve(ctx, true); err != nil || a.Plan.Summary.Changes() == 0 {
		return true, err
	}
	home := a.homeKey()
	verb, address := api.Create, "stack"
	body, _ := json.Marshal(providers.Body{"apiVersion": "v1", "kind": home.Kind, "metadata": providers.Body{"name": home.Name}})
	if s := a.steps[home]; s != nil && s.Action == plan.Create {
		verb, address, body = api.Apply, s.Address, s.ApplyBody(true, nil)
	}
	if _, err := c.client.Write(ctx, verb, refTo(api.Namespaces, home), body, false); err != nil && !api.Conflict(err) {
		return false, fmt.Errorf("creating the namespace %s: %w", home.Name, err)
	}
	a.report(Event{Type: "applied", Address: address, Action: plan.Create, Message: home.String()})
	a.options.Approved = a.Plan
	return false, nil
}

// execute writes in waves, waits, and deletes last. Whatever happens, it records.
func (a *applier) execute(ctx context.Context) (err error) {
	a.deadline, a.written = time.Now().Add(a.options.Timeout), map[providers.Key]*plan.Live{}
	defer func() {
		if saveErr := a.save(); saveErr != nil && (err == nil || !errors.Is(saveErr, lease.ErrLost)) {
			err = errors.Join(err, saveErr)
		}
	}()
	writes, removals := map[int][]*plan.Step{}, map[int][]*plan.Step{}
	intent := false
	for _, s := range a.Steps {
		switch {
		case s.Action == plan.Delete || s.Action == plan.Release:
			removals[-s.Wave] = append(removals[-s.Wave], s)
		case s.Action != "":
			writes[s.Wave] = append(writes[s.Wave], s)
		case s.Stale() && s.Object == nil:
			a.record(s.Key, nil)
		case s.Stale():
			a.record(s.Key, s.Recorded(s.Live))
		}
		if r := s.Intent(); r != nil {
			a.record(s.Key, r)
			intent = true
		}
	}
	if intent {
		if err := a.save(); err != nil {
			a.unsaved = false
			return err
		}
	}
	for _, wave := range slices.Sorted(maps.Keys(writes)) {
		if err := a.writeWave(ctx, writes[wave]); err != nil {
			return err
		}
	}
	if a.options.Wait {
		if err := a.await(ctx, a.Steps); err != nil {
			return err
		}
	}
	for _, wave := range slices.Sorted(maps.Keys(removals)) {
		if err := a.removeWave(ctx, removals[wave]); err != nil {
			return err
		}
	}
	return nil
}

func (a *applier) writeWave(ctx context.Context, steps []*plan.Step) error {
	var free, gated, gates []*plan.Step
	for _, s := range steps {
		before := len(gates)
		for _, key := range s.Object.Awaits {
			if gate := a.steps[key]; gate != nil && a.options.Wait {
				gates = append(gates, gate)
			}
		}
		if len(gates) > before {
			gated = append(gated, s)
		} else {
			free = append(free, s)
		}
	}
	if err := a.eachStep(ctx, free, a.write); err != nil || len(gated) == 0 {
		return err
	}
	if err := a.await(ctx, gates); err != nil {
		return err
	}
	return a.eachStep(ctx, gated, a.write)
}

// eachStep runs steps in parallel, and names every one that failed.
func (a *applier) eachStep(ctx context.Context, steps []*plan.Step, f func(context.Context, *plan.Step) error) error {
	var failures []error
	err := each(ctx, a.parallelism, steps, func(s *plan.Step) error {
		err := a.lock.Err()
		if err == nil {
			err = f(ctx, s)
		}
		if err != nil && !errors.Is(err, lease.ErrLost) && !errors.Is(err, context.Cause(ctx)) {
			text := rejection(s, err)
			a.report(Event{Type: "failed", Address: s.Address, Action: s.Action, Message: text})
			a.mu.Lock()
			defer a.mu.Unlock()
			failures = append(failures, fmt.Errorf("%s (%s): %s", s.Address, s.Key, text))
		}
		return err
	})
	if len(failures) > 0 {
		return errors.Join(failures...)
	}
	return err
}

// record sets an entry of the ledger, or with nil drops it.
func (a *applier) record(key providers.Key, r *plan.Record) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ledger.Records[key], a.unsaved = r, true; r == nil {
		delete(a.ledger.Records, key)
	}
}

func (a *applier) save() error {
	if !a.unsaved {
		return nil
	}
	err := a.lock.Err()
	if err == nil {
		err = a.ledger.Save(a.lock.Context)
	}
	if err != nil {
		return fmt.Errorf("recording in the ledger: %w", err)
	}
	a.unsaved = false
	return nil
}
