package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"dynctl/plan"
)

const (
	longestBackoff = 5 * time.Minute
	// calm is how long after its turn came a revert is no longer part of a fight.
	calm = 30 * time.Second
)

// reverter paces the reverts of a watch. Each one can restart workers, so they
// come ever more slowly while something keeps undoing them.
type reverter struct {
	next   time.Time
	streak int
}

func (w *watcher) revertIfDue(ctx context.Context) {
	if w.options.Revert == nil || len(w.reported) == 0 || time.Now().Before(w.next) {
		return
	}
	if w.streak++; time.Since(w.next) > calm {
		w.streak = 1
	}
	backoff := min(longestBackoff, time.Second<<min(w.streak-1, 10))
	if err := w.revert(ctx); err != nil && ctx.Err() == nil {
		w.warn(fmt.Errorf("not reverting: %w", err))
		backoff = min(backoff, calm)
	} else if w.lastWarning = ""; w.streak >= 3 {
		w.report(Event{Type: "warning", Message: fmt.Sprintf("something keeps changing the stack back; backing off for %s", backoff)})
	}
	w.next = time.Now().Add(backoff)
	w.mark(func() { w.resurvey = true })
}

// revert is an apply that may do nothing but undo drift.
func (w *watcher) revert(ctx context.Context) error {
	request, err := w.reload()
	if err != nil {
		return err
	}
	options := *w.options.Revert
	options.Review = func(_ context.Context, r *Result) error {
		var changed []string
		for _, s := range r.Steps {
			if !s.OnlyReverts() && (s.Action != plan.Adopt || len(s.Drift) == 0) {
				changed = append(changed, s.Address)
			}
		}
		if len(changed) > 0 {
			return errors.New("the directory is no longer what was last applied: " + strings.Join(changed[:min(len(changed), 5)], ", ") + " would change; apply it first")
		}
		return nil
	}
	options.Progress = func(e Event) {
		if e.Type == "applied" {
			e.Type = "reverted"
			w.report(e)
		}
	}
	return w.Apply(ctx, request, options)
}
