package engine

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"dynctl/engine/internal/api"
	"dynctl/plan"
	"dynctl/providers"
)

// trials is what the dry runs found out.
type trials struct {
	// patched holds the steps that need a JSON patch, answered those whose
	// outcome was seen, and denied the errors by collection and action.
	patched, answered, denied sync.Map
}

func (r *run) at(s *plan.Step) api.Ref { return r.facts.subjects[s.Key].at }

// tryAll dry-runs every write, so that one rejected object stops the run before any.
func (r *run) tryAll(ctx context.Context) error {
	steps := slices.DeleteFunc(slices.Clone(r.Steps), func(s *plan.Step) bool {
		return s.Action == "" || s.Uncertain || s.Unreadable != "" || len(s.Errors) > 0
	})
	if !r.Options.SkipDryRun {
		if err := each(ctx, r.parallelism, steps, func(s *plan.Step) error { return r.try(ctx, s) }); err != nil {
			return err
		}
	}
	return r.checkConversion(ctx, steps)
}

// try dry-runs one step. A rejection goes into the step; an error ends the plan.
func (r *run) try(ctx context.Context, s *plan.Step) error {
	if reason := r.prerequisite(s); reason != "" {
		s.Untried(reason)
		return nil
	}
	type right struct {
		api.Ref
		plan.Action
	}
	needed := right{api.Ref{Resource: r.at(s).Resource, Namespace: s.Key.Namespace}, s.Action}
	known, _ := r.trials.denied.Load(needed)
	err, _ := known.(error)
	if err == nil {
		err = r.dryRun(ctx, s)
	}
	switch refusal := api.Refusal(err); {
	case err == nil:
	case api.Denied(err) && !r.writing:
		r.trials.denied.Store(needed, err)
		s.Untried(err.Error())
	case refusal.Code == 0 || refusal.Code == http.StatusUnauthorized:
		return fmt.Errorf("%s: %w", s.Address, err)
	case r.awaitsThisRun(s, refusal):
		s.Untried("it needs an object that this run creates")
	default:
		s.Fail("%s", rejection(s, err))
	}
	return nil
}

// prerequisite names what must exist before the server can judge a step.
func (r *run) prerequisite(s *plan.Step) string {
	if s.Object == nil {
		return ""
	}
	if home := r.steps[providers.Key{Kind: api.Namespaces.Kind, Name: s.Key.Namespace}]; home != nil && home.Action == plan.Create ||
		r.noNamespace && s.Key.Namespace == r.Stack.Namespace {
		return "its namespace does not exist yet"
	}
	if crd := r.steps[r.facts.kinds.crds[kindOf(s.Key)]]; crd != nil && crd.Action != "" {
		return "its CRD is written by this run"
	}
	if len(s.Missing) > 0 {
		return "a value is missing"
	}
	return ""
}

var notFound = regexp.MustCompile(`"([^"]+)" (?:is )?not found|with name (\S+) was found`)

func (r *run) awaitsThisRun(s *plan.Step, refusal *api.Error) bool {
	if s.Action == plan.Replace && strings.Contains(refusal.Message, "exceeded quota") {
		return true // the old object still counts
	}
	m := notFound.FindStringSubmatch(refusal.Message)
	return m != nil && slices.ContainsFunc(r.Steps, func(other *plan.Step) bool {
		return other != s && other.Action == plan.Create && other.Key.Name == m[1]+m[2]
	})
}

func (r *run) dryRun(ctx context.Context, s *plan.Step) error {
	switch {
	case s.Action == plan.Delete:
		_, err := r.client.Delete(ctx, r.at(s), api.Deletion{DryRun: true})
		return err
	case s.Action == plan.Release:
		_, err := r.client.Write(ctx, api.Patch, r.at(s), s.ReleaseBody(), true)
		if api.Conflict(err) {
			return nil
		}
		return err
	case s.Action == plan.Replace || s.Action == plan.Create && s.Live != nil:
		// Under a name that is taken, a valid object conflicts and an invalid one is refused.
		if _, err := r.client.Write(ctx, api.Create, r.at(s), s.ApplyBody(false, nil), true); !api.Conflict(err) {
			return err
		}
		return nil
	}
	answer, err := r.dryRunWrite(ctx, s)
	if s.Action != plan.Create && isImmutable(err) {
		if s.MustReplace(lastClause(s.Redact(err.Error()))); len(s.Errors) > 0 {
			return nil
		}
		return r.dryRun(ctx, s)
	}
	if err != nil {
		return err
	}
	r.trials.answered.Store(s, true)
	if dropped, _ := s.Faults(answer); len(dropped) > 0 {
		s.Fail("%s", r.loss(s, dropped))
	}
	s.Tried(answer)
	return nil
}

// dryRunWrite tries server-side apply, and a JSON patch where that goes wrong.
func (r *run) dryRunWrite(ctx context.Context, s *plan.Step) (*plan.Live, error) {
	var applyErr error
	if !s.NeedsPatch(true) {
		answer, err := r.client.Write(ctx, api.Apply, r.at(s), s.ApplyBody(false, r.ownerOf(s)), true)
		if s.Action == plan.Create || err != nil && !patchMayHelp(err) {
			return answer, err
		}
		if applyErr = err; err == nil {
			if dropped, kept := s.Faults(answer); len(dropped)+len(kept) == 0 {
				return answer, nil
			}
		}
	}
	r.trials.patched.Store(s, true)
	answer, err := r.client.Write(ctx, api.Patch, r.at(s), s.PatchBody(false, r.ownerOf(s)), true)
	if err != nil && applyErr != nil && !isImmutable(err) {
		err = applyErr
	}
	return answer, err
}

func (r *run) ownerOf(s *plan.Step) *plan.Live {
	if owner := r.steps[s.Object.Owner]; owner != nil && owner.Action != plan.Create && owner.Action != plan.Replace {
		return owner.Live
	}
	return nil
}
