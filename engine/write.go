package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"dynctl/engine/internal/api"
	"dynctl/plan"
	"dynctl/providers"
)

// conflictRetries bounds the rounds with an object that keeps changing.
const conflictRetries = 12

// send makes one write under the lock. An interrupt does not cut it short.
func (a *applier) send(verb api.Verb, s *plan.Step, body []byte, dryRun bool) (*plan.Live, error) {
	if err := a.lock.Err(); err != nil {
		return nil, err
	}
	return a.client.Write(a.lock.Context, verb, a.at(s), body, dryRun)
}

// guarded runs an attempt until its precondition holds. After a conflict it
// reads the object again, and goes on only if the change is still the approved
// one. done recognises an attempt that succeeded although its answer was lost.
func (a *applier) guarded(approved *plan.Step, attempt func(*plan.Step) error, done func(*plan.Live) bool) error {
	for s, round := approved, 1; ; round++ {
		err := attempt(s)
		if round == conflictRetries || !api.Conflict(err) && (!api.NotFound(err) || s.Live == nil) {
			return err
		}
		live, err := a.client.Get(a.lock.Context, a.at(s), api.Read{})
		if err != nil || done(live) {
			return err
		}
		s = approved.Again(live)
		if len(s.Errors) > 0 {
			return errors.New("it changed while this run was writing: " + s.Errors[0])
		}
		if departure := s.Departure(approved.Change); departure != "" {
			return errors.New("it changed while this run was writing, and was left alone; apply again: " + departure)
		}
		if _, patched := a.trials.patched.Load(approved); patched {
			a.trials.patched.Store(s, true)
		}
	}
}

// write creates, updates, adopts or replaces an object, and records the answer.
func (a *applier) write(ctx context.Context, s *plan.Step) error {
	fresh := s.Action == plan.Create || s.Action == plan.Replace
	if fresh && s.Live != nil {
		if err := a.clear(ctx, s); err != nil {
			return err
		}
	}
	// The object's marks say that its status is in, so the status goes first.
	if !fresh && s.StatusDue() {
		if err := a.publish(s, s.Live); err != nil {
			return err
		}
	}
	var answer *plan.Live
	last, patched := s, false
	err := a.guarded(s, func(s *plan.Step) (err error) {
		_, mustPatch := a.trials.patched.Load(s)
		last, patched = s, mustPatch || s.NeedsPatch(!a.Options.SkipDryRun)
		answer, err = a.put(s, &patched)
		return err
	}, func(live *plan.Live) bool {
		answer = live
		return s.Landed(live)
	})
	if err != nil {
		return err
	}
	if answer, err = a.settle(last, answer, patched); err != nil {
		return err
	}
	if s.StatusDue() && (fresh || s.Generation == nil || s.Generation.Live != providers.Field[int64](answer.Body, "metadata", "generation")) {
		if err := a.publish(s, answer); err != nil {
			return err
		}
	}
	a.record(s.Key, s.Recorded(answer))
	if a.options.Wait || s.Object.Status != nil {
		a.mu.Lock()
		a.written[s.Key] = answer
		a.mu.Unlock()
	}
	if s.Key.Kind == api.CRDs.Kind {
		if err := a.established(ctx, s); err != nil {
			return err
		}
	}
	a.report(Event{Type: "applied", Address: s.Address, Action: s.Action, Message: s.Key.String()})
	return nil
}

func (a *applier) owner(s *plan.Step) *plan.Live {
	a.mu.Lock()
	defer a.mu.Unlock()
	if live := a.written[s.Object.Owner]; live != nil {
		return live
	}
	return a.ownerOf(s)
}

// put makes the one write that changes the object's content.
func (a *applier) put(s *plan.Step, patched *bool) (answer *plan.Live, err error) {
	if !*patched {
		answer, err = a.send(api.Apply, s, s.ApplyBody(true, a.owner(s)), false)
		// A new CRD takes a moment to reach every API server.
		for pause := 50 * time.Millisecond; api.NotFound(err) && api.Refusal(err).Details.Name == "" && pause < 4*time.Second; pause *= 2 {
			time.Sleep(pause)
			answer, err = a.send(api.Apply, s, s.ApplyBody(true, a.owner(s)), false)
		}
		*patched = a.Options.SkipDryRun && (s.Action == plan.Update || s.Action == plan.Adopt) && patchMayHelp(err) && !api.Conflict(err)
	}
	if *patched {
		answer, err = a.send(api.Patch, s, s.PatchBody(true, a.owner(s)), false)
	}
	return answer, err
}

// settle holds the answer against what was meant, mends it if need be, and
// leaves dynctl as the applier of what it declares. It returns the answer to
// the last write of content, which is the baseline.
func (a *applier) settle(s *plan.Step, answer *plan.Live, patched bool) (*plan.Live, error) {
	// What the server puts back after a patch removed it is a default.
	if dropped, kept := s.Faults(answer); !patched && len(dropped)+len(kept) > 0 {
		mended, err := a.send(api.Patch, s, s.Mending(answer).PatchBody(true, a.owner(s)), false)
		if err != nil {
			return nil, fmt.Errorf("the server's answer differs from what was sent (%s), and mending it failed: %w", strings.Join(slices.Concat(dropped, kept), ", "), err)
		}
		answer, patched = mended, true
	}
	if dropped, _ := s.Faults(answer); len(dropped) > 0 {
		return nil, errors.New(a.loss(s, dropped))
	}
	if patched || s.Action == plan.Adopt {
		return answer, a.claim(s, answer)
	}
	return answer, nil
}

// claim tidies managedFields. Where the server will not have that, the next
// apply mends whatever comes of it.
func (a *applier) claim(s *plan.Step, live *plan.Live) error {
	applied, err := a.send(api.Apply, s, s.ApplyBody(false, a.owner(s)), true)
	for round := 1; err == nil; round++ {
		body := s.OwnershipBody(live, applied)
		if body == nil {
			return nil
		}
		if _, err = a.send(api.Patch, s, body, false); !api.Conflict(err) || round == conflictRetries {
			break
		}
		// Taking a field that someone has edited since would hide who did.
		if live, err = a.client.Get(a.lock.Context, a.at(s), api.Read{}); err == nil && !s.Landed(live) {
			break
		}
	}
	if err != nil && a.lock.Err() == nil {
		a.report(Event{Type: "warning", Address: s.Address, Message: "it is written, but its fields could not be recorded as dynctl's own: " + s.Redact(err.Error())})
	}
	return a.lock.Err()
}

// publish writes a declared status.
func (a *applier) publish(s *plan.Step, live *plan.Live) error {
	status := s.Object.Status
	if s.Kind.Publish != nil {
		status = s.Kind.Publish(status, providers.Field[providers.Body](live.Body, "status"), providers.Field[int64](live.Body, "metadata", "generation"), a.client.Now())
	}
	body, err := json.Marshal(providers.Body{
		"apiVersion": s.APIVersion, "kind": s.Key.Kind, "metadata": providers.Body{"name": s.Key.Name, "uid": live.Meta("uid")}, "status": status,
	})
	if err != nil {
		return err
	}
	_, err = a.send(api.ApplyStatus, s, body, false)
	return err
}

// established waits until a CRD's kind is served.
func (a *applier) established(ctx context.Context, s *plan.Step) error {
	group, kind := providers.Field[string](s.Body, "spec", "group"), providers.Field[string](s.Body, "spec", "names", "kind")
	for start, pause := time.Now(), 20*time.Millisecond; time.Since(start) < time.Minute; pause = min(2*pause, time.Second) {
		catalog, err := a.client.Discover(ctx)
		if err != nil || len(catalog.Versions(group, kind)) >= len(a.facts.kinds.declared[[2]string{group, kind}]) {
			return err
		}
		if err := api.Sleep(ctx, pause); err != nil {
			return err
		}
	}
	return errors.New("it is not established after a minute; another CRD may have one of its names")
}
