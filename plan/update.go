package plan

import (
	"maps"
	"slices"

	"dynctl/providers"
)

// edit is how a step changes its object.
type edit struct {
	// send is what server-side apply is given, and next is the whole object as
	// it should be afterwards. Neither has its marks yet.
	send, next providers.Body
	// changes lead from the live object to next.
	changes []delta
	// removed must be gone afterwards, and kept must stay although undeclared.
	removed, kept []providers.Path
	// exact is set when an apply is known not to give next.
	exact bool
}

// planEdit works out the update of an object that exists.
func (s *Step) planEdit() {
	live := s.Live.Body
	send := carryOver(s.Body, live, slices.Concat(s.ignored, s.Missing))
	// Respelling a quantity or a default order would restart what runs.
	if s.Kind.Equivalent != nil {
		for _, d := range compare(content(send), content(live), nil) {
			if d.a != nil && d.b != nil && s.Kind.Equivalent(d.path, d.a, d.b) {
				send = d.apply(send, d.b)
			}
		}
	}
	s.edit = edit{send: send}
	next, _ := overlay("", s.withoutUndeclared(), s.asStored(send)).(providers.Body)
	if s.Kind.Displaces != nil {
		for _, p := range s.Kind.Displaces(s.Body) {
			if p.Get(send) == nil {
				next = p.With(next, nil)
			}
		}
	}
	s.edit.next = next
	s.edit.changes = compare(s.comparable(live, s.ignored), s.comparable(next, s.ignored), s.Kind.Equivalent)
	if applied := s.Live.AppliedVersion(); s.Kind.Converted && applied != "" && applied != s.APIVersion {
		s.edit.changes = slices.Insert(s.edit.changes, 0, delta{path: providers.NewPath("apiVersion"), a: applied, b: s.APIVersion})
	}
	s.planned = slices.Clone(s.edit.changes)
	s.ValuesHash = s.valuesHash(nil)
	s.listFields()
}

// asStored replaces each value that the server rewrote last time with the
// result, so that a webhook or a default is not shown as a change again.
func (s *Step) asStored(body providers.Body) providers.Body {
	if s.base == nil {
		return body
	}
	for text, sent := range s.base.sent {
		if p, err := providers.ParsePath(text); err == nil && equal(sent, p.Get(body)) && !holdsAny(p, s.secret) {
			body = p.With(body, p.Get(s.base.values))
		}
	}
	return body
}

// withoutUndeclared returns the live object less what must go: drift, and what
// the configuration no longer declares.
func (s *Step) withoutUndeclared() providers.Body {
	e, live := &s.edit, s.Live.Body
	e.kept = expand(content(live), slices.Concat(s.ignored, s.Kind.Unmanaged))
	wasCeded := s.ceded(live)
	var dropped, added []providers.Path
	for _, d := range compare(s.comparable(e.send, s.ignored), s.comparable(live, s.ignored), s.Kind.Equivalent) {
		if d.a != nil {
			continue
		}
		wasDeclared := s.earlier != nil && d.path.Get(s.earlier.values) != nil
		drifted := slices.ContainsFunc(s.drift, func(drift delta) bool { return slices.Equal(drift.path, d.path) })
		switch who := s.owners.of(d.path); {
		case underAny(d.path, wasCeded), underAny(d.path, s.Kind.Sticky) && !drifted && (wasDeclared || who.ours || s.Action == Adopt):
			// The count stays, owned by nobody like a default.
			e.kept, e.exact = append(e.kept, d.path), true
		case wasDeclared && (who.ours || !s.leavesAlone(d.path, who)):
			dropped = append(dropped, d.path)
		case (who.atomic != nil || !who.ours || s.base != nil) && s.isDefault(d):
		case s.leavesAlone(d.path, who):
			e.kept = append(e.kept, d.path)
			if s.Action == Adopt {
				s.noteAddition(d.path, who.other)
			}
		case s.base != nil && s.base.defaults[d.path.String()] != nil && (who.other != nil || who.ours):
			live, e.exact = d.path.With(live, s.base.defaults[d.path.String()]), true
		case who.ours:
			dropped = append(dropped, d.path)
		case who.other != nil || drifted:
			added, e.exact = append(added, d.path), true
		}
	}
	// A map that is no longer declared goes with the defaults inside it. One
	// that someone added to keeps those that it had before.
	stays := e.kept
	for _, p := range dropped {
		live = s.removeWithParents(live, p, stays)
	}
	if s.base != nil {
		stays = slices.Concat(stays, parsePaths(slices.Collect(maps.Keys(s.base.defaults))))
	}
	for _, p := range added {
		live = s.removeWithParents(live, p, stays)
	}
	e.removed = slices.Concat(dropped, added)
	return live
}

func (s *Step) removeWithParents(body providers.Body, p providers.Path, stays []providers.Path) providers.Body {
	for p[0].Name != "metadata" && len(p) > 1 && p[:len(p)-1].Get(s.edit.send) == nil && !holdsAny(p[:len(p)-1], stays) {
		p = p[:len(p)-1]
	}
	return p.With(body, nil)
}

// lifecycleNames gives the marks that are shown, by the setting behind them.
var lifecycleNames = [][2]string{{preventDestroyMark, "prevent_destroy"}, {retainMark, "retain"}, {ignoreMark, "ignore_changes"}}

func (s *Step) listFields() {
	s.Fields = nil
	for _, d := range s.edit.changes {
		f := s.field(d)
		f.Reverts = slices.ContainsFunc(s.drift, func(drift delta) bool {
			return slices.Equal(drift.path, d.path) && (d.reordered && drift.reordered || drift.a == masked || equal(drift.a, d.b))
		})
		s.Fields = append(s.Fields, f)
	}
	for _, name := range lifecycleNames {
		at := annotationsPath.Field(name[0])
		if before, after := at.Get(s.Live.Body), s.marks[name[0]]; before != after && s.Action != Adopt {
			s.Fields = append(s.Fields, Field{Path: at.String(), Before: before, After: after,
				Terms: []providers.Term{{Subject: "lifecycle", Label: name[1], Before: before, After: after}}})
		}
	}
	if s.StatusDue() {
		s.Fields = append(s.Fields, Field{Path: "status", Before: s.Live.Body["status"], After: s.Object.Status})
	}
	if s.Reason = ""; len(s.Fields) == 0 && len(s.Drift) == 0 && s.Action == Update {
		s.Reason = "no value changes; dynctl renews its marks"
	}
}
