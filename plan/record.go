package plan

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"dynctl/providers"
)

// Record is an object's entry in the ledger: what the server answered to the
// last apply. It holds no sensitive value.
type Record struct {
	Address    string `json:"address"`
	APIVersion string `json:"api_version"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	// Wave is the object's place in the order of writing; deletion reverses it.
	Wave int `json:"wave,omitempty"`
	// Pending says that dynctl set out to create, replace, adopt or delete the
	// object, and has not recorded the outcome.
	Pending    bool   `json:"pending,omitempty"`
	UID        string `json:"uid,omitempty"`
	Generation int64  `json:"generation,omitempty"`
	Hash       string `json:"hash,omitempty"`
	// Marks holds the lifecycle annotations, which an edit may take off the object.
	Marks     map[string]string `json:"marks,omitempty"`
	Ignored   []string          `json:"ignored,omitempty"`
	Sensitive []string          `json:"sensitive,omitempty"`
	// Stored is a baseline. It stays encoded until it is needed.
	Stored json.RawMessage `json:"stored,omitempty"`
}

// Key returns the object's identity.
func (r *Record) Key() providers.Key {
	return (&Change{APIVersion: r.APIVersion, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}).key()
}

// baseline is what drift is measured against.
type baseline struct {
	// values holds the stored content at the declared paths.
	values providers.Body
	// defaults holds, by path, what the server added.
	defaults providers.Body
	// sent holds, by path, what was sent where the server stored something else.
	sent providers.Body
}

func (r *Record) baseline() *baseline {
	stored, err := decodeBody(r.Stored, nil)
	if err != nil {
		return nil
	}
	field := func(name string) providers.Body { return providers.Field[providers.Body](stored, name) }
	return &baseline{field("values"), field("defaults"), field("sent")}
}

// appliedValues returns what the record holds, even if it is stale, or nil.
func (s *Step) appliedValues() providers.Body {
	if s.Record != nil {
		if base := s.Record.baseline(); base != nil {
			return base.values
		}
	}
	return nil
}

func (s *Step) bareRecord() *Record {
	return &Record{Address: s.Address, APIVersion: s.APIVersion, Kind: s.Key.Kind, Namespace: s.Key.Namespace, Name: s.Key.Name, Wave: s.Wave}
}

// Intent returns the record to store before the step is carried out, or nil if
// the present one will do. It lets the next run find the object after a kill.
func (s *Step) Intent() *Record {
	if s.Action == "" || s.Record != nil && (s.Action == Update || s.Action == Release) {
		return nil
	}
	r := s.bareRecord()
	if s.Record != nil {
		*r = *s.Record
	}
	if s.Action == Create && r.UID != "" {
		r = s.bareRecord()
	}
	r.Pending = true
	return r
}

// Stale reports whether the record of a step that writes nothing must be
// renewed from the live object, or dropped if the step has no Object.
func (s *Step) Stale() bool {
	switch r := s.Record; {
	case s.Action != "" || s.held || len(s.Errors) > 0 || s.Unreadable != "":
		return false
	case s.Object == nil:
		return r != nil
	case s.Live == nil:
		return false
	default:
		return s.base == nil || r.Pending || r.Hash != s.hash || r.Address != s.Address || r.Wave != s.Wave || !maps.Equal(r.Marks, lifecycleMarks(s.marks))
	}
}

func lifecycleMarks(marks providers.Body) map[string]string {
	out := map[string]string{}
	for _, key := range []string{preventDestroyMark, retainMark, usedByMark, ignoreMark} {
		if text, ok := marks[key].(string); ok {
			out[strings.TrimPrefix(key, markPrefix)] = text
		}
	}
	return out
}

// mark returns a lifecycle annotation from the live object, or else the record.
func (s *Step) mark(key string) string {
	if s.Live != nil && s.Live.annotation(key) != "" {
		return s.Live.annotation(key)
	}
	if s.Record != nil && (s.Live == nil || s.Record.UID == s.Live.Meta("uid")) {
		return s.Record.Marks[strings.TrimPrefix(key, markPrefix)]
	}
	return ""
}

// Recorded makes the record of the server's answer to this step.
func (s *Step) Recorded(answer *Live) *Record {
	r := s.bareRecord()
	r.UID, r.Generation, r.Hash = answer.Meta("uid"), answer.generation(), s.hash
	r.Marks, r.Ignored, r.Sensitive = lifecycleMarks(s.marks), pathTexts(s.ignored), pathTexts(s.sensitive)

	hidden := s.unrecorded(answer)
	want := hide(s.comparable(s.Body, s.ignored), hidden)
	values := hide(s.comparable(answer.Body, s.ignored), hidden)
	defaults, sent := providers.Body{}, providers.Body{}
	who := &owners{live: answer, kind: s.Kind}
	for _, d := range compare(want, values, nil) {
		switch {
		case d.reordered:
		case d.a != nil:
			sent[d.path.String()] = d.a
		default:
			values = removeAdded(values, want, d.path)
			if !answer.hasOutsiders() || !s.leavesAlone(d.path, who.of(d.path)) {
				// A webhook may have copied a secret.
				if defaults[d.path.String()] = d.b; !equal(s.mask(d.path, d.b), d.b) {
					defaults[d.path.String()] = masked
				}
			}
		}
	}
	stored := providers.Body{"defaults": defaults, "sent": sent}
	maps.DeleteFunc(stored, func(_ string, part any) bool { return isEmpty(part) })
	stored["values"] = values // even if empty: a record without them has no baseline
	r.Stored = appendJSON(nil, stored)
	return r
}

// removeAdded removes p, and the parents that this empties and want lacks.
func removeAdded(body, want providers.Body, p providers.Path) providers.Body {
	body = p.With(body, nil)
	for p = p[:len(p)-1]; len(p) > 0 && isEmpty(p.Get(body)) && p.Get(want) == nil; p = p[:len(p)-1] {
		body = p.With(body, nil)
	}
	return body
}

func (l *Live) hasOutsiders() bool {
	return slices.ContainsFunc(l.managers, func(m manager) bool { return m.Name != FieldManager && m.Subresource != "status" })
}
