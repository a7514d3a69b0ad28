package plan

import (
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"dynctl/providers"
)

// Planner decides for one stack.
type Planner struct {
	stack   Identity
	trusted []string
	groups  map[string][]string
	options Options
	secrets []string
	scrub   func(string) string
}

// NewPlanner makes a planner. secrets is the configuration's sensitive text.
func NewPlanner(stack *providers.Stack, secrets []string, options Options) *Planner {
	return &Planner{
		stack: Identity{stack.Name, stack.Namespace}, trusted: stack.TrustedManagers, groups: stack.Groups,
		options: options, secrets: secrets, scrub: Scrubber(secrets).Replace,
	}
}

// Decide makes a step for each subject that the options select. Declared
// subjects come first, each after those that it depends on.
func (p *Planner) Decide(subjects []Subject) ([]*Step, error) {
	waves := p.waves(subjects)
	steps := make([]*Step, len(subjects))
	var group sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for w := range workers {
		group.Go(func() {
			for i := w; i < len(subjects); i += workers {
				subject := subjects[i]
				if p.options.Destroy {
					subject.Object, subject.Body = nil, nil
				}
				if steps[i] = p.decide(subject, waves[subject.Key], ""); p.options.Destroy && subjects[i].Object != nil {
					steps[i].keepDeclaration(subjects[i].Object)
				}
			}
		})
	}
	group.Wait()
	byKey := make(map[providers.Key]*Step, len(steps))
	for _, s := range steps {
		byKey[s.Key] = s
	}
	selected, err := p.selected(steps, byKey)
	if err != nil || p.options.DriftOnly {
		return selected, err
	}
	for _, s := range selected {
		p.relate(s, byKey)
	}
	for _, s := range selected {
		s.guardContents(steps)
	}
	return selected, nil
}

// keepDeclaration lets a block's lifecycle protect its object from destroy,
// although it was never applied.
func (s *Step) keepDeclaration(o *providers.Object) {
	s.Address = o.Address
	if s.Action != Delete {
		return
	}
	if o.Lifecycle.Retain {
		s.Action, s.Reason, s.Errors, s.Impact, s.Effect = Release, "it is retained, and stays in the cluster", nil, providers.None, ""
	} else if o.Lifecycle.PreventDestroy && len(s.Errors) == 0 {
		s.Fail("prevent_destroy forbids deleting it; turn that off by an apply first")
	}
}

// Again decides anew on a step whose object has changed under it.
func (s *Step) Again(live *Live) *Step {
	subject := s.Subject
	subject.Live = live
	fresh := s.planner.decide(subject, s.Wave, s.renew)
	if s.Action == Replace && fresh.Action == Update {
		fresh.MustReplace(s.Reason)
	}
	if s.Action == Release && fresh.Action == Delete {
		fresh.Action, fresh.Errors = Release, nil
	}
	return fresh
}

// Landed reports whether live is the outcome of this very step, whose answer was lost.
func (s *Step) Landed(live *Live) bool {
	if live == nil || live.Meta("deletionTimestamp") != "" || (live.Meta("uid") == s.UID) != (s.Action == Update || s.Action == Adopt) {
		return false
	}
	subject := s.Subject
	subject.Live, subject.Record = live, nil
	if s.Action == Update && s.base != nil && s.Record.Hash == s.hash {
		subject.Record = s.Record
	}
	fresh := s.planner.decide(subject, s.Wave, "")
	// A webhook's rewrite looks like drift by dynctl itself.
	return fresh.claimant() == thisStack && equal(fresh.marks, live.marks()) && !fresh.secretsDiffer() && !slices.ContainsFunc(fresh.Drift, func(d Drift) bool {
		return d.Manager != FieldManager || subject.Record != nil
	})
}

// OnlyReverts reports whether the step does nothing but restore what was last applied.
func (s *Step) OnlyReverts() bool {
	if s.Action == "" {
		return true
	}
	return s.Object != nil && len(s.Drift) > 0 && s.Record != nil && s.Record.Hash == s.hash && maps.Equal(s.Record.Marks, lifecycleMarks(s.marks)) &&
		(s.Action == Create || !slices.ContainsFunc(s.Fields, func(f Field) bool { return !f.Reverts && !strings.Contains(f.Path, markPrefix) }))
}
