package plan

import (
	"fmt"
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

func (p *Planner) replaces(address string) bool {
	// A block's address does not stand for its other objects here: that would
	// take a model's cache with it.
	return len(p.options.Replace) > 0 && (matchAny(p.options.Replace, address) ||
		!strings.Contains(address[strings.LastIndex(address, "]")+1:], "/") && matchesAddress(p.options.Replace, address, "["))
}

// matchesAddress reports whether a pattern matches the address, or its start up
// to one of the separators.
func matchesAddress(patterns []string, address, separators string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return match(pattern, address) || strings.ContainsFunc(separators, func(r rune) bool { return match(pattern+string(r)+"*", address) })
	})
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

// relate makes the decisions that depend on other objects.
func (p *Planner) relate(s *Step, byKey map[providers.Key]*Step) {
	if s.Action == Delete {
		p.holdWhileUsed(s, byKey)
	}
	if s.Object == nil {
		return
	}
	for _, key := range s.Object.After {
		// The dates tell after a kill between the two writes.
		if before := byKey[key]; s.Object.Rerun && s.Live != nil && before != nil && before.Unreadable == "" &&
			(before.Action == Create || before.Action == Replace || before.Live.Meta("creationTimestamp") > s.Live.Meta("creationTimestamp")) {
			*s = *p.decide(s.Subject, s.Wave, key.String()+" is new")
		}
	}
	for _, key := range s.Object.Inputs {
		if input := byKey[key]; input != nil && input.Object != nil && len(input.Object.Follows) > 0 && input.Unchecked != "" && s.Live != nil && len(s.Errors) == 0 {
			s.doubt("it restarts if " + key.String() + " changes, which could not be compared")
		}
	}
}

// holdWhileUsed puts off deleting an object that old pods may still mount.
func (p *Planner) holdWhileUsed(s *Step, byKey map[providers.Key]*Step) {
	parts := strings.Split(s.mark(usedByMark), "/")
	if len(parts) != 4 {
		return
	}
	user := byKey[providers.Key{Group: parts[0], Kind: parts[1], Namespace: parts[2], Name: parts[3]}]
	if user == nil || user.Action == Delete || user.Action == Replace || user.Live == nil && user.Unreadable == "" {
		return
	}
	awaited := p.options.Wait && user.Object != nil && len(p.options.Targets) == 0
	settled := user.Action == "" && user.Live != nil && (user.Kind.Ready == nil || user.Kind.Ready(user.Live.Body, nil).Ready)
	if !awaited && !settled {
		s.Action, s.held, s.Errors = "", true, nil
		s.note("%s is kept until %s has rolled out; a later apply, or this one with --wait, deletes it", s.Key, user.Address)
	}
}

// selected applies --target, and refuses an address that matches nothing.
func (p *Planner) selected(steps []*Step, byKey map[providers.Key]*Step) ([]*Step, error) {
	for _, pattern := range p.options.Replace {
		only := Planner{options: Options{Replace: []string{pattern}}}
		if !slices.ContainsFunc(steps, func(s *Step) bool { return s.Object != nil && only.replaces(s.Address) }) {
			return nil, fmt.Errorf("--replace %s matches no declared object", shellQuote(pattern))
		}
	}
	if len(p.options.Targets) == 0 {
		return steps, nil
	}
	chosen, groups := map[*Step]bool{}, map[string]bool{}
	for _, pattern := range p.options.Targets {
		found := false
		for _, s := range steps {
			if matchesAddress([]string{pattern}, s.Address, "[./") {
				found = true
				p.choose(s, byKey, chosen, groups)
			}
		}
		if !found {
			return nil, fmt.Errorf("--target %s matches no object", shellQuote(pattern))
		}
	}
	kinds := map[[2]string]bool{}
	for _, s := range steps {
		if s.Object != nil && groups[s.Object.Group] {
			p.choose(s, byKey, chosen, groups)
		}
		kinds[[2]string{s.Key.Group, s.Key.Kind}] = kinds[[2]string{s.Key.Group, s.Key.Kind}] || chosen[s]
	}
	return slices.DeleteFunc(slices.Clone(steps), func(s *Step) bool {
		defined := [2]string{providers.Field[string](s.Body, "spec", "group"), providers.Field[string](s.Body, "spec", "names", "kind")}
		return !chosen[s] && (s.Key.Kind != "CustomResourceDefinition" || !kinds[defined])
	}), nil
}

func (p *Planner) choose(s *Step, byKey map[providers.Key]*Step, chosen map[*Step]bool, groups map[string]bool) {
	if s == nil || chosen[s] {
		return
	}
	if chosen[s] = true; s.Object == nil {
		return
	}
	for pending := slices.Clone(p.groups[s.Object.Group]); len(pending) > 0; pending = pending[1:] {
		if g := pending[0]; !groups[g] {
			groups[g], pending = true, append(pending, p.groups[g]...)
		}
	}
	for _, key := range s.Object.After {
		p.choose(byKey[key], byKey, chosen, groups)
	}
	if home := byKey[providers.Key{Kind: "Namespace", Name: s.Key.Namespace}]; home != nil && home.Object != nil {
		chosen[home] = true
	}
}

// waves numbers the declared objects so that each follows what it depends on.
// Namespaces and CRDs are wave 0.
func (p *Planner) waves(subjects []Subject) map[providers.Key]int {
	objects, members := map[providers.Key]*providers.Object{}, map[string][]providers.Key{}
	for _, s := range subjects {
		if s.Object != nil {
			objects[s.Key] = s.Object
			members[s.Object.Group] = append(members[s.Object.Group], s.Key)
		}
	}
	waves, starts, ends := make(map[providers.Key]int, len(objects)), map[string]int{}, map[string]int{}
	var wave func(providers.Key) int
	var start, end func(group string) int
	start = func(group string) int {
		return memo(starts, group, func() (last int) {
			for _, dependency := range p.groups[group] {
				last = max(last, end(dependency))
			}
			return last
		})
	}
	end = func(group string) int {
		return memo(ends, group, func() int {
			last := start(group)
			for _, key := range members[group] {
				last = max(last, wave(key))
			}
			return last
		})
	}
	wave = func(key providers.Key) int {
		o := objects[key]
		if o == nil || key.Group == "" && key.Kind == "Namespace" || key.Kind == "CustomResourceDefinition" {
			return 0
		}
		return memo(waves, key, func() int {
			last := start(o.Group)
			for _, before := range o.After {
				last = max(last, wave(before))
			}
			return last + 1
		})
	}
	for _, s := range subjects {
		wave(s.Key)
	}
	return waves
}

// memo computes once for each key. A key that is asked for again meanwhile gives 0.
func memo[K comparable](known map[K]int, key K, compute func() int) int {
	if _, ok := known[key]; !ok {
		known[key] = 0
		known[key] = compute()
	}
	return known[key]
}
