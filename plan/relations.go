package plan

import (
	"strings"

	"dynctl/providers"
)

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

// guardContents refuses to delete a Namespace or a CRD that would take with it
// an object that the plan keeps.
func (s *Step) guardContents(steps []*Step) {
	isNamespace := s.Key.Group == "" && s.Key.Kind == "Namespace"
	if s.Action != Delete && s.Action != Replace || s.Live == nil || len(s.Errors) > 0 || !isNamespace && s.Key.Kind != "CustomResourceDefinition" {
		return
	}
	group, kind := providers.Field[string](s.Live.Body, "spec", "group"), providers.Field[string](s.Live.Body, "spec", "names", "kind")
	for _, inner := range steps {
		inside := isNamespace && inner.Key.Namespace == s.Key.Name || !isNamespace && inner.Key.Group == group && inner.Key.Kind == kind
		// What is created anew comes after a replacement, but before a deletion.
		declared := inner.Object != nil && (s.Action == Delete || inner.Action != Create && inner.Action != Replace)
		if inside && (declared || inner.Action == Release || inner.Action == Delete && len(inner.Errors) > 0) {
			s.Fail("deleting it would delete %s (%s), which is to stay", inner.Address, inner.Key)
			return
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
