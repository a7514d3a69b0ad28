package plan

import (
	"slices"

	"dynctl/providers"
)

// Sensitive values are in no hash and no record, and a run may lack them.

// shapedAsApplied returns the body and its sensitive paths, for hashing. A map
// or list that this run was not given is taken to have the keys last applied.
func (s *Step) shapedAsApplied() (providers.Body, []providers.Path) {
	body, sensitive := s.Body, s.sensitive
	for _, p := range s.Missing {
		applied := p.Get(s.appliedValues())
		if applied == nil {
			continue
		}
		inner := slices.DeleteFunc(parsePaths(s.Record.Sensitive), func(q providers.Path) bool { return len(q) == len(p) || !q.Under(p) })
		i := slices.IndexFunc(sensitive, func(q providers.Path) bool { return slices.Equal(q, p) })
		if len(inner) > 0 && i >= 0 {
			body, sensitive = p.With(body, applied), slices.Concat(sensitive[:i], inner, sensitive[i+1:])
		}
	}
	return body, sensitive
}

// ignoredSecrets returns the paths that are no longer declared as sensitive,
// but keep their old value because they are ignored.
func (s *Step) ignoredSecrets() []providers.Path {
	if s.Live == nil {
		return nil
	}
	paths := slices.DeleteFunc(outside(outside(s.secret, s.Kind.Secret), s.sensitive), func(p providers.Path) bool {
		return !underAny(p, s.ignored) || p.Get(s.Live.Body) == nil
	})
	slices.SortFunc(paths, providers.Path.Compare)
	return slices.CompactFunc(paths, slices.Equal)
}

// movedSecrets finds where a sensitive value may be now if an edit renamed its
// key or its item: at the same place below each sibling that nobody declared.
func (s *Step) movedSecrets() (moved []providers.Path) {
	live := s.Live.Body
	for _, p := range outside(s.secret, s.Kind.Secret) {
		if len(p) == 0 || p.Get(live) != nil {
			continue
		}
		i := 0
		for p[:i+1].Get(live) != nil {
			i++
		}
		if i == 0 {
			continue
		}
		applied := s.appliedValues()
		if applied != nil && p.Get(applied) == nil {
			continue // it is new
		}
		for _, sibling := range children(p[:i], p[:i].Get(live), p[i].Key) {
			at := slices.Concat(sibling, p[i+1:])
			if at.Get(live) != nil && at.Get(s.Body) == nil && at.Get(applied) == nil {
				moved = append(moved, at)
			}
		}
	}
	return moved
}

// children lists the paths of a map's entries, or of a list's items by key.
func children(at providers.Path, value any, key string) (out []providers.Path) {
	switch v := value.(type) {
	case providers.Body:
		for name := range v {
			out = append(out, at.Field(name))
		}
	case []any:
		for _, item := range v {
			out = append(out, at.Item(key, providers.ItemName(item, key)))
		}
	}
	return out
}

// unrecorded returns the paths of an answer that the ledger must not hold. A
// path that was sensitive once is so for as long as nothing overwrites it.
func (s *Step) unrecorded(answer *Live) []providers.Path {
	left := slices.DeleteFunc(expand(answer.Body, s.secret), func(p providers.Path) bool { return p.Get(s.Body) != nil })
	return slices.Concat(s.sensitive, s.Kind.Secret, left)
}

// secretsDiffer compares the sensitive values, which no hash covers.
func (s *Step) secretsDiffer() bool {
	for _, p := range outside(outside(s.sensitive, s.Missing), s.ignored) {
		want, have := p.Get(s.Body), p.Get(s.Live.Body)
		if !covers(want, have) && (have != nil || !isZero(want)) && (s.Kind.Equivalent == nil || !s.Kind.Equivalent(p, want, have)) {
			return true
		}
	}
	return false
}

// settleSecrets puts the live value in place of each masked one that has not
// drifted. A secret that differs from the configuration's but is still dynctl's
// own is a change of configuration; one whose owner changed has drifted.
func (s *Step) settleSecrets(want, have providers.Body) providers.Body {
	for _, p := range expand(want, s.secret) {
		live, desired := p.Get(have), p.Get(s.Body)
		switch {
		case p.Get(want) != masked:
		case live == nil && desired != nil && isZero(desired):
			want = p.With(want, nil)
		case live != nil && (equal(desired, live) || s.owners.of(p).other == nil || s.owners.of(p).ours):
			want = p.With(want, live)
		}
	}
	return want
}
