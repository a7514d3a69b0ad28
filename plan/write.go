package plan

import (
	"encoding/json"
	"maps"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v4/fieldpath"

	"dynctl/providers"
)

// The request bodies of a step, and the test of the server's answer.

// ApplyBody is the object for server-side apply. A guarded one is written only
// over the very object that was planned against, or only where there is none.
// owner is the live form of the Object's Owner, if that is known.
func (s *Step) ApplyBody(guarded bool, owner *Live) []byte {
	body := s.finished(s.edit.send, owner)
	set := func(field, value string) { body = providers.NewPath("metadata", field).With(body, value) }
	switch {
	case !guarded:
	case s.Action == Create || s.Action == Replace:
		set("resourceVersion", "1") // conflicts with any object that exists
	default:
		set("uid", s.UID)
		set("resourceVersion", s.Live.Meta("resourceVersion"))
	}
	return appendJSON(nil, body)
}

func (s *Step) finished(body providers.Body, owner *Live) providers.Body {
	body = withMarks(body, s.planner.stack.Name, s.marks)
	if owner != nil {
		at := providers.NewPath("metadata", "ownerReferences").Item("uid", owner.Meta("uid"))
		body = at.With(body, providers.Body{
			"apiVersion": owner.Body["apiVersion"], "kind": owner.Body["kind"], "name": owner.Meta("name"), "uid": owner.Meta("uid"), "controller": true,
		})
	}
	return body
}

// NeedsPatch reports whether server-side apply is known to leave the object
// other than planned, or, if it cannot be tried first, likely to.
func (s *Step) NeedsPatch(tried bool) bool {
	if s.Action != Update && s.Action != Adopt {
		return false
	}
	mixed := s.Kind.Converted && slices.ContainsFunc(s.Live.managers, func(m manager) bool { return m.APIVersion != s.APIVersion })
	return s.edit.exact || s.Live.annotation(kubectlCopy) != "" || s.Live.annotation(releasedMark) != "" || !tried && mixed
}

type patchOperation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// guardedPatch is a JSON patch that conflicts unless the object is still live.
func guardedPatch(live *Live, operations ...patchOperation) []byte {
	if live != nil {
		operations = append(operations, patchOperation{"replace", "/metadata/resourceVersion", live.Meta("resourceVersion")})
	}
	encoded, _ := json.Marshal(operations)
	return encoded
}

// PatchBody is a JSON patch that gives the planned object in one write, for
// when server-side apply would not.
func (s *Step) PatchBody(guarded bool, owner *Live) []byte {
	next, live := s.finished(s.edit.next, owner), s.Live.Body
	// Finalizers are never removed, and their list merges by value.
	finalizers := slices.Clone(providers.Field[[]any](live, "metadata", "finalizers"))
	for _, f := range providers.Field[[]any](next, "metadata", "finalizers") {
		if !slices.ContainsFunc(finalizers, func(have any) bool { return equal(have, f) }) {
			finalizers = append(finalizers, f)
		}
	}
	if finalizers != nil {
		next = providers.NewPath("metadata", "finalizers").With(next, finalizers)
	}
	operations := []patchOperation{}
	set := func(pointer string, before, after any) {
		if after == nil && before != nil {
			operations = append(operations, patchOperation{Op: "remove", Path: pointer})
		} else if !equal(before, after) {
			operations = append(operations, patchOperation{"add", pointer, after})
		}
	}
	for _, field := range []string{"labels", "annotations", "finalizers", "ownerReferences"} {
		set("/metadata/"+field, providers.Field[any](live, "metadata", field), providers.Field[any](next, "metadata", field))
	}
	fields := content(live)
	maps.Copy(fields, content(next))
	delete(fields, "metadata")
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		set("/"+field, live[field], next[field])
	}
	if !guarded {
		return guardedPatch(nil, operations...)
	}
	return guardedPatch(s.Live, operations...)
}

// ReleaseBody is a JSON patch that takes the stack's marks off the object. The
// list of sensitive paths stays, for whoever adopts it.
func (s *Step) ReleaseBody() []byte {
	marks := providers.Body{releasedMark: s.planner.stack.String()}
	if paths := s.Live.annotation(sensitiveMark); paths != "" {
		marks[sensitiveMark] = paths
	}
	body := stackLabelPath.With(withMarks(s.Live.Body, "", marks), nil)
	return guardedPatch(s.Live,
		patchOperation{"add", "/metadata/labels", labelsPath.Get(body)}, patchOperation{"add", "/metadata/annotations", annotationsPath.Get(body)})
}

// OwnershipBody is a JSON patch of managedFields alone. It makes dynctl the
// sole applier of what it declares, as in applied, the answer to a dry run: so
// a field that later leaves the configuration leaves the object.
func (s *Step) OwnershipBody(live, applied *Live) []byte {
	ours := applied.ourEntry()
	if ours == nil {
		return nil
	}
	entries, declared := []manager{*ours}, fieldSet(ours)
	if entries[0].Time == "" {
		entries[0].Time = live.Meta("creationTimestamp")
	}
	for _, m := range live.managers {
		if m.Name == FieldManager && m.Subresource == "" {
			continue
		}
		if m.APIVersion == ours.APIVersion && m.Subresource == "" && !s.trusts(&m) && (s.Action == Adopt || isInteractive(m.Name)) {
			rest := fieldSet(&m).Difference(declared)
			if !ownsValues(rest, declared) {
				continue
			}
			m.Fields, _ = rest.ToJSON()
		}
		entries = append(entries, m)
	}
	return guardedPatch(live, patchOperation{"add", "/metadata/managedFields", entries})
}

// ownsValues reports whether a set holds more than the parents of declared fields.
func ownsValues(set, declared *fieldpath.Set) bool {
	return !set.Union(declared).Leaves().Difference(declared).Empty()
}

// Faults holds an answer, dry or real, against what was meant. It returns the
// paths that the server dropped, and those that it kept although they must go.
// A value that the server rewrote is neither: webhooks may do that.
func (s *Step) Faults(answer *Live) (dropped, kept []string) {
	have := content(answer.Body)
	for _, d := range compare(content(s.edit.send), have, s.Kind.Equivalent) {
		if d.b == nil && (!isZero(d.a) || s.significant(d)) {
			dropped = append(dropped, d.path.String())
		} else if d.reordered {
			kept = append(kept, "the order of "+d.path.String())
		}
	}
	for _, p := range s.edit.kept {
		if p.Get(have) == nil && !isZero(p.Get(s.edit.next)) && !underAny(p, s.Kind.Unmanaged) {
			dropped = append(dropped, p.String())
		}
	}
	for _, p := range s.edit.removed {
		if value := p.Get(have); value != nil && equal(value, p.Get(s.Live.Body)) {
			kept = append(kept, p.String())
		}
	}
	// An apply leaves a mark that someone else put there.
	for _, key := range slices.Sorted(maps.Keys(answer.marks())) {
		if s.marks[key] == nil {
			kept = append(kept, annotationsPath.Field(key).String())
		}
	}
	return dropped, kept
}

// Tried takes in the answer to a dry run of an update: what the server would
// leave as it is, such as a default, is no change.
func (s *Step) Tried(answer *Live) {
	if s.Action != Update && s.Action != Adopt {
		return
	}
	before := len(s.edit.changes)
	s.edit.changes = slices.DeleteFunc(s.edit.changes, func(d delta) bool {
		return d.path[0].Name != "apiVersion" && equal(d.path.Get(answer.Body), d.path.Get(s.Live.Body))
	})
	if len(s.edit.changes) != before {
		next := s.edit.next
		s.edit.next = answer.Body
		s.listFields()
		s.assess()
		s.edit.next = next
	}
}

// Mending returns a step that patches a wrong answer into what was planned.
func (s *Step) Mending(answer *Live) *Step {
	mend := *s
	mend.Live, mend.Action, mend.UID = answer, Update, answer.Meta("uid")
	next := answer.Body
	for _, p := range s.edit.removed {
		next = s.removeWithParents(next, p, s.edit.kept)
	}
	mend.edit.next, _ = overlay("", carryOver(next, s.edit.next, s.edit.kept), s.edit.send).(providers.Body)
	return &mend
}
