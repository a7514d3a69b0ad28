package plan

import (
	"fmt"
	"slices"
	"strings"

	"dynctl/providers"
)

// comparable is a body's content, less the ignored and the controllers' paths.
func (s *Step) comparable(body providers.Body, ignored []providers.Path) providers.Body {
	return without(without(content(body), ignored), s.Kind.Unmanaged)
}

// loadBaseline finds the record's baseline, if the record describes this very
// object as dynctl last wrote it. After a kill it may be one write behind.
func (s *Step) loadBaseline() {
	r := s.Record
	if r == nil || r.UID != s.Live.Meta("uid") || r.APIVersion != s.APIVersion {
		return
	}
	s.earlier = r.baseline()
	marked := s.Live.annotation(hashMark)
	if marked == r.Hash || marked == "" || !s.owners.of(annotationsPath.Field(hashMark)).ours {
		s.base = s.earlier
	}
}

func (s *Step) trusts(m *manager) bool {
	return matchAny(s.Kind.Controllers, m.Name) || matchAny(s.planner.trusted, m.Name)
}

// leavesAlone is the verdict on a field that another manager added.
func (s *Step) leavesAlone(p providers.Path, who ownership) bool {
	switch m := who.other; {
	case m == nil:
		return false
	case who.atomic != nil && m.APIVersion == s.APIVersion && s.declares(who.atomic):
		return false // adding to an atomic value changes a declared field
	case s.trusts(m):
		return true
	default:
		return !isInteractive(m.Name) && (!s.Kind.Strict || p[0].Name != "spec")
	}
}

func (s *Step) declares(p providers.Path) bool {
	value := p.Get(s.Body)
	if s.Body == nil && s.base != nil {
		value = p.Get(s.base.values)
	}
	return value != nil && !isEmpty(value)
}

// findDrift compares the live object with the baseline. Without one it compares
// with the desired object, and trusts only what a change of configuration
// cannot explain.
func (s *Step) findDrift() {
	var want providers.Body
	ignored := s.ignored
	switch {
	case s.base != nil:
		ignored = slices.Concat(ignored, parsePaths(s.Record.Ignored))
		want = without(s.base.values, ignored)
	case s.Body != nil:
		ignored = slices.Concat(ignored, decodePaths(s.Live.annotation(ignoreMark)), s.ceded(s.Live.Body))
		want = hide(s.comparable(s.Body, ignored), s.sensitive)
	default:
		s.uncheck("the ledger has no record of its last apply")
		return
	}
	have := s.comparable(s.Live.Body, ignored)
	certain := s.base != nil || s.Live.annotation(hashMark) == s.hash
	for _, d := range compare(s.settleSecrets(want, have), have, s.Kind.Equivalent) {
		if d.a == nil {
			s.judgeAddition(d, certain)
			continue
		}
		who := s.owners.of(d.path)
		switch {
		case s.base == nil && who.ours && (d.b == nil && isZero(d.a) || d.b != nil && covers(d.a, d.b)):
		case s.base == nil && d.b == nil && isEmpty(d.a) && !s.significant(d):
		case d.b == nil && certain:
			s.drifted(d, "removed", nil)
		case d.reordered && certain:
			s.drifted(d, "reordered", s.reorderer(d.path))
		case d.b == nil || d.reordered:
		case certain || who.other != nil && !who.ours:
			s.drifted(d, "changed", s.author(who))
		}
	}
	s.findLostMarks()
}

func (s *Step) significant(d delta) bool {
	return s.Kind.Significant != nil && s.Kind.Significant(d.path, d.a)
}

// isDefault reports whether an undeclared value is the server's own.
func (s *Step) isDefault(d delta) bool {
	if s.base != nil {
		known := s.base.defaults[d.path.String()]
		return known == masked || known != nil && (equal(known, d.b) || s.Kind.Equivalent != nil && s.Kind.Equivalent(d.path, known, d.b))
	}
	// Whoever creates an object without server-side apply owns its defaults.
	if s.Kind.Clean == nil {
		return false
	}
	if s.cleaned == nil {
		s.cleaned = s.Kind.Clean(providers.Copy(s.Live.Body))
	}
	return d.path.Get(s.cleaned) == nil
}

func (s *Step) judgeAddition(d delta, certain bool) {
	if s.isDefault(d) {
		return
	}
	who := s.owners.of(d.path)
	if who.other == nil && !who.ours && s.base != nil && d.path[0].Name == "spec" {
		who.other = s.owners.untranslated
	}
	switch {
	case s.leavesAlone(d.path, who):
		s.noteAddition(d.path, who.other)
	case who.other != nil:
		s.drifted(d, "added", who.other)
	case who.ours && certain && (s.base != nil || who.atomic == nil || d.path[len(d.path)-1].Key != ""):
		s.drifted(d, "added", s.author(who)) // someone applied under our name
	case s.base != nil && !who.ours && s.Live.ourEntry() == nil && !isZero(d.b):
		s.drifted(d, "added", nil) // managedFields was reset
	case s.base != nil && underAny(d.path, s.Kind.Sticky):
		// Scaling a count that nobody owns leaves no manager: it may be an autoscaler's.
		s.note("%s is now %v; it is not declared, and no manager is recorded, so it is left alone", d.path, d.b)
	}
}

func (s *Step) noteAddition(p providers.Path, m *manager) {
	if s.trusts(m) {
		return
	}
	if s.additions == nil {
		s.additions = map[string][]string{}
	}
	s.additions[m.Name] = append(s.additions[m.Name], s.planner.scrub(p.String()))
}

// additionNotes gives one note for each manager's additions.
func (s *Step) additionNotes() (notes []string) {
	const named = 5
	for name, paths := range s.additions {
		if len(paths) == 1 {
			notes = append(notes, fmt.Sprintf("%s: %s was added by %s, and is left alone", s.Address, paths[0], name))
			continue
		}
		n := min(len(paths)-1, named)
		last := paths[n]
		if len(paths) > n+1 {
			last = fmt.Sprintf("%d more", len(paths)-n)
		}
		notes = append(notes, fmt.Sprintf("%s: %s and %s were added by %s, and are left alone", s.Address, strings.Join(paths[:n], ", "), last, name))
	}
	return notes
}

func (s *Step) author(who ownership) *manager {
	if who.other == nil && who.ours {
		return s.Live.ourEntry()
	}
	return who.other
}

// reorderer names a manager only for an atomic list: managedFields does not
// record the order of keyed items.
func (s *Step) reorderer(p providers.Path) *manager {
	for _, c := range s.owners.claims {
		if c.leaf && c.by.Name != FieldManager && slices.Equal(c.path, p) {
			return c.by
		}
	}
	return nil
}

// findLostMarks reports an edit to the marks that say whose the object is, and what protects it.
func (s *Step) findLostMarks() {
	if s.base == nil {
		return
	}
	marks := []delta{
		{path: annotationsPath.Field(hashMark), a: s.Record.Hash},
		{path: annotationsPath.Field(namespaceMark), a: s.planner.stack.Namespace},
		{path: stackLabelPath, a: s.planner.stack.Name},
	}
	for _, name := range lifecycleNames {
		// One that the configuration changes may be a killed apply's doing.
		if applied, ok := s.Record.Marks[strings.TrimPrefix(name[0], markPrefix)]; ok && s.marks[name[0]] == applied {
			if at := annotationsPath.Field(name[0]); at.Get(s.Live.Body) == nil || !s.owners.of(at).ours {
				marks = append(marks, delta{path: at, a: applied})
			}
		}
	}
	for _, d := range marks {
		if d.b = d.path.Get(s.Live.Body); d.b == nil {
			s.drifted(d, "removed", nil)
		} else if d.a != d.b {
			s.drifted(d, "changed", s.owners.of(d.path).other)
		}
	}
}

func (s *Step) drifted(d delta, how string, by *manager) {
	if how == "added" && s.base != nil && s.base.defaults[d.path.String()] != nil {
		d.a, how = s.base.defaults[d.path.String()], "changed"
	}
	drift := Drift{Field: s.field(d), How: how}
	if by != nil {
		drift.Manager, drift.Time = by.Name, by.Time
	}
	s.drift = append(s.drift, d)
	s.Drift = append(s.Drift, drift)
}

// noteGeneration explains a generation that moved without drift.
func (s *Step) noteGeneration() {
	g := s.Generation
	if s.base == nil || g == nil || g.Applied == g.Live || len(s.Drift) > 0 {
		return
	}
	var causes []string
	for _, p := range expand(content(s.Live.Body), slices.Concat(s.ignored, s.Kind.Unmanaged)) {
		if who := s.owners.of(p); who.other != nil && p[0].Name != "metadata" {
			causes = append(causes, fmt.Sprintf("%s by %s", p, who.other.Name))
		}
	}
	detail := ""
	if len(causes) > 0 {
		detail = " (" + strings.Join(causes, ", ") + ")"
	}
	s.note("generation %d → %d%s, but no drift", g.Applied, g.Live, detail)
}
