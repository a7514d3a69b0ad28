package plan

import (
	"maps"
	"slices"
	"strings"

	"dynctl/providers"
)

func (s *Step) ceded(body providers.Body) []providers.Path {
	if s.Kind.Ceded == nil {
		return nil
	}
	return s.Kind.Ceded(body)
}

// decide makes a step from what is known of its object alone.
func (p *Planner) decide(subject Subject, wave int, renew string) *Step {
	s := &Step{Subject: subject, Key: subject.Key, Kind: subject.Kind, Wave: wave, planner: p, renew: renew}
	s.describe()
	switch owner := s.claimant(); {
	case p.options.DriftOnly:
		s.decideDriftOnly(owner)
	case s.Object == nil:
		s.decideUndeclared(owner)
	case s.Unreadable != "":
		s.decideUnreadable()
	case s.Live == nil || s.Live.Meta("deletionTimestamp") != "" && owner != anotherStack:
		s.decideAbsent(owner)
	case owner == anotherStack:
		s.Fail("it belongs to the stack %s; release it there first, by applying lifecycle { retain = true } and then removing its block", s.Live.markedStack())
	case s.protected() != "":
		s.Fail("%s", s.protected())
	case owner == nobody && !p.options.Adopt:
		s.noteRecreation()
		s.Action = Adopt
		s.Fail("it exists, but this stack did not create it; pass --adopt to take it over")
	default:
		s.decidePresent(owner)
	}
	return s
}

// describe fills in what does not depend on the decision.
func (s *Step) describe() {
	s.Change = Change{Kind: s.Key.Kind, Namespace: s.Key.Namespace, Name: s.Key.Name, Impact: providers.None, UID: s.Live.Meta("uid")}
	s.Address, s.secret = s.Key.Kind+"/"+s.Key.Name, s.Kind.Secret
	if r := s.Record; r != nil {
		s.Address, s.APIVersion, s.secret = r.Address, r.APIVersion, slices.Concat(s.secret, parsePaths(r.Sensitive))
	}
	if s.Live != nil {
		s.APIVersion, s.owners = providers.Field[string](s.Live.Body, "apiVersion"), &owners{live: s.Live, kind: s.Kind}
		s.secret = slices.Concat(s.secret, decodePaths(annotationsPath.Field(sensitiveMark).Get(s.Live.Body)))
		if r := s.Record; r != nil && r.UID != "" && s.Live.generation() > 0 {
			s.Generation = &Generation{r.Generation, s.Live.generation()}
		}
	}
	if o := s.Object; o != nil {
		s.Address, s.APIVersion = o.Address, providers.Field[string](s.Body, "apiVersion")
		s.ignored, s.sensitive = slices.Concat(o.Lifecycle.IgnoreChanges, s.ceded(s.Body)), o.Sensitive(s.Body)
		s.secret = slices.Concat(s.secret, outside(s.sensitive, s.secret))
		s.Missing = o.Missing(s.Body)
		body, sensitive := s.shapedAsApplied()
		s.hash = hashOf(body, s.ignored, sensitive)
		if s.DesiredHash = s.hash; len(o.Follows)+len(s.Missing) > 0 {
			s.DesiredHash = s.desiredHash(nil)
		}
		s.marks = s.desiredMarks(slices.Concat(sensitive, s.ignoredSecrets()))
		s.LifecycleHash = digest([]any{s.marks[preventDestroyMark], s.marks[retainMark], s.marks[ignoreMark]})
	}
	if s.Live != nil {
		s.secret = slices.Concat(s.secret, s.movedSecrets())
	}
	if s.Unseen = pathTexts(s.Missing); len(s.Unseen) > 0 {
		s.uncheck("no value for " + strings.Join(s.Unseen, ", "))
	}
}

type claimant int

const (
	nobody claimant = iota
	thisStack
	anotherStack
	releasedHere
)

// claimant says whose the live object is. Marks get copied to other objects, so
// they count only together with dynctl's own entry in managedFields.
func (s *Step) claimant() claimant {
	if s.Live == nil {
		return nobody
	}
	stack, marked := s.planner.stack, s.Live.markedStack()
	applied := slices.ContainsFunc(s.Live.managers, func(m manager) bool { return m.Name == FieldManager })
	switch released := s.Live.annotation(releasedMark); {
	case marked.Name != "" && (marked.Name != stack.Name || marked.Namespace != "" && marked.Namespace != stack.Namespace):
		return anotherStack
	case marked.Name == "" && released == stack.String() && applied:
		return releasedHere
	case marked.Name == "" && released != "":
		return nobody
	case s.Record != nil && s.Record.UID == s.UID, marked == stack && applied:
		return thisStack
	}
	return nobody
}

// Owned reports whether the live object is this stack's.
func (s *Step) Owned() bool { return s.claimant() == thisStack }

func (s *Step) protected() string {
	if s.Kind.Protected == nil || s.Live == nil {
		return ""
	}
	var names []string
	for _, m := range s.Live.managers {
		names = append(names, m.Name)
	}
	return s.Kind.Protected(s.Live.Body, names)
}

// wasApplied reports whether the ledger says that the object should be there.
func (s *Step) wasApplied() bool { return s.Record != nil && s.Record.UID != "" && !s.Record.Pending }

func (s *Step) noteRecreation() {
	if s.wasApplied() && s.Record.UID != s.UID {
		drift := Drift{How: "recreated"}
		if i := slices.IndexFunc(s.Live.managers, func(m manager) bool { return m.Subresource == "" && !s.trusts(&m) }); i >= 0 {
			drift.Manager, drift.Time = s.Live.managers[i].Name, s.Live.managers[i].Time
		}
		s.Drift = append(s.Drift, drift)
	}
}

// expired reports whether an absent object was removed for being done.
func (s *Step) expired() bool {
	if !s.wasApplied() || s.Kind.Expires == nil {
		return false
	}
	base := s.Record.baseline()
	return base != nil && s.Kind.Expires(base.values)
}

func (s *Step) decideAbsent(owner claimant) {
	if s.expired() && s.Record.Hash == s.hash && s.renew == "" && !s.planner.replaces(s.Address) {
		return
	}
	if s.wasApplied() && !s.expired() {
		s.Drift = append(s.Drift, Drift{How: "deleted"})
	}
	s.Action = Create
	if s.Live != nil {
		s.Reason = "the old one is being deleted, and must go first"
		if owner == nobody && s.protected() != "" {
			s.Fail("%s", s.protected())
		}
	}
	s.UID = ""
	s.edit = edit{send: s.Body, next: s.Body}
	for _, key := range slices.Sorted(maps.Keys(content(s.Body))) {
		at := providers.NewPath(key)
		s.Fields = append(s.Fields, Field{Path: at.String(), After: s.mask(at, content(s.Body)[key])})
	}
	s.assess()
}

// decideUnreadable goes by the ledger, which shows what the configuration
// changed but not what the cluster did.
func (s *Step) decideUnreadable() {
	s.Unchecked, s.edit = unreadablePrefix+s.Unreadable, edit{send: s.Body, next: s.Body}
	if s.Action = Create; s.wasApplied() {
		s.Action, s.UID = Update, s.Record.UID
		s.Uncertain = s.Record.Hash == s.hash && maps.Equal(s.Record.Marks, lifecycleMarks(s.marks))
	}
}

func (s *Step) decideUndeclared(owner claimant) {
	if s.Record != nil {
		s.Wave = s.Record.Wave
	}
	if s.Unreadable != "" {
		if s.Record == nil {
			return
		}
		s.Unchecked, s.UID = unreadablePrefix+s.Unreadable, s.Record.UID
	} else if owner != thisStack || s.protected() != "" {
		if s.Live != nil && s.Record != nil && owner != releasedHere {
			s.note("%s is no longer this stack's, and is left alone", s.Key)
		}
		return
	}
	isHome := s.Key == providers.Key{Kind: "Namespace", Name: s.planner.stack.Namespace}
	// An object whose record and marks are both lost keeps its kind's default.
	unmarked := s.Live != nil && s.Live.annotation(hashMark) == "" && !s.wasApplied()
	if isHome || s.mark(retainMark) != "" || unmarked && s.Kind.Retain {
		s.Action, s.Reason = Release, "it is retained, and stays in the cluster"
		return
	}
	s.Action = Delete
	if s.mark(preventDestroyMark) != "" {
		s.Fail("prevent_destroy forbids deleting it; turn that off by an apply first")
	}
	s.assess()
}

func (s *Step) decideDriftOnly(owner claimant) {
	s.held = true
	switch {
	case s.Record == nil && owner != thisStack, s.Record != nil && s.Record.Pending && owner != thisStack, owner == releasedHere:
		s.Unchecked = ""
	case s.Unreadable != "":
		s.Unchecked = unreadablePrefix + s.Unreadable
	case s.Live == nil || s.Live.Meta("deletionTimestamp") != "":
		if s.wasApplied() && !s.expired() {
			s.Action, s.Drift = Create, []Drift{{How: "deleted"}}
		}
	case owner == anotherStack:
		s.drifted(delta{path: stackLabelPath, a: s.planner.stack.String(), b: s.Live.markedStack().String()}, "changed", s.owners.of(stackLabelPath).other)
	default:
		if owner == nobody {
			s.noteRecreation()
		}
		s.loadBaseline()
		s.findDrift()
		s.noteGeneration()
	}
	if s.Action == "" && (len(s.Drift) > 0 || s.Unchecked != "") {
		s.Action, s.Uncertain = Update, len(s.Drift) == 0
	}
}

func (s *Step) decidePresent(owner claimant) {
	if owner == thisStack {
		s.loadBaseline()
		s.findDrift()
		s.noteGeneration()
		if s.wasApplied() && s.Record.UID != s.UID {
			s.note("%s was restored or recreated under a new UID", s.Key)
		}
	} else {
		s.noteRecreation()
	}
	if s.planner.replaces(s.Address) {
		s.renew = "--replace asks for it"
	} else if s.Object.Rerun && s.Kind.Ready != nil && s.Kind.Ready(s.Live.Body, nil).Failed {
		s.renew = "it failed"
	}
	if owner == thisStack && len(s.Drift) == 0 && s.renew == "" && !s.outdated() {
		if len(s.Missing) > 0 {
			s.doubt(s.Unchecked)
		}
		return
	}
	if s.Action = Update; owner != thisStack {
		s.Action = Adopt
	}
	s.planEdit()
	reason := s.renew
	if reason == "" && s.Kind.Replace != nil {
		reason = s.Kind.Replace(s.transition())
	}
	if reason != "" {
		s.MustReplace(reason)
	} else {
		s.assess()
	}
}

// outdated reports whether the configuration differs from what was applied.
func (s *Step) outdated() bool {
	return !equal(s.marks, s.Live.marks()) || s.Live.markedStack() != s.planner.stack || s.StatusDue() || s.secretsDiffer()
}

// StatusDue reports whether the declared status is missing or new.
func (s *Step) StatusDue() bool {
	return s.Object != nil && s.Object.Status != nil &&
		(s.Live == nil || s.Action == Replace || isZero(s.Live.Body["status"]) || s.Live.annotation(statusMark) != s.marks[statusMark])
}

// doubt marks a step whose object may differ in ways that this run cannot see.
func (s *Step) doubt(reason string) {
	s.uncheck(reason)
	if s.Action == "" {
		s.Action, s.Uncertain, s.ValuesHash = Update, true, digest([]any{})
	}
}

// MustReplace turns the step into a replacement, as far as that is allowed.
func (s *Step) MustReplace(reason string) {
	s.Action, s.Reason = Replace, s.Redact(reason)
	// The new object takes over the ignored values, and nothing else.
	s.edit = edit{send: carryOver(s.Body, s.Live.Body, s.ignored), changes: s.edit.changes}
	s.edit.next = s.edit.send
	s.assess()
	asked := s.planner.replaces(s.Address)
	switch lifecycle := s.Object.Lifecycle; {
	case s.Key == providers.Key{Kind: "Namespace", Name: s.planner.stack.Namespace}:
		s.Fail("the stack's own namespace is never deleted")
	case lifecycle.PreventDestroy || s.mark(preventDestroyMark) != "":
		s.Fail("it must be replaced (%s), but prevent_destroy forbids that; turn it off by an apply first", reason)
	case asked:
	case lifecycle.Retain || s.mark(retainMark) != "":
		s.Fail("it must be replaced (%s), and it is retained; to lose it all the same, pass --replace %s", reason, shellQuote(s.Address))
	case !s.Kind.Disposable && !matchesAddress(s.planner.options.AllowReplace, s.Address, "[./"):
		s.Fail("it must be replaced (%s); pass --allow-replace %s", reason, shellQuote(s.Address))
	}
}
