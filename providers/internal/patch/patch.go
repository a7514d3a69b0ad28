// Package patch merges a user's patch into a rendered object, and finds the
// patch between two. It may start at an object, a component, a pod spec or a
// container, so it knows a value by the fields just above it.
package patch

import (
	"maps"
	"slices"
)

// Apply returns base with patch merged in: maps by key, lists that have a merge
// key by that key, other lists whole. Null removes, and a map that nulls leave
// empty goes too, since servers refuse an emptied map. Numbers and booleans
// become strings where only a string can stand. Neither argument is changed.
func Apply(base, patch map[string]any) map[string]any {
	return root(base, patch).mergeMap(base, patch)
}

func (at place) mergeMap(base, patch map[string]any) map[string]any {
	out := make(map[string]any, len(base)+len(patch))
	maps.Copy(out, base)
	for field, value := range patch {
		if out[field] = at.enter(field).merge(base[field], value); out[field] == nil {
			delete(out, field)
		}
	}
	return out
}

func (at place) merge(base, patch any) any {
	switch v := patch.(type) {
	case map[string]any:
		old, _ := base.(map[string]any)
		if out := at.mergeMap(old, v); len(out) > 0 || len(v) == 0 {
			return out
		}
		return nil
	case []any:
		old, _ := base.([]any)
		return at.mergeList(old, v)
	}
	return at.scalar(patch)
}

func (at place) mergeList(base, patch []any) []any {
	out := make([]any, 0, len(patch))
	key := at.mergeKey(base, patch)
	var positions map[string]int
	if key != "" {
		out, positions = append(out, base...), index(base, key)
	}
	for _, item := range patch {
		entry, isMap := item.(map[string]any)
		switch i, found := positions[identity(item, key)]; {
		case item == nil:
		case found:
			old, _ := out[i].(map[string]any)
			out[i] = at.mergeMap(old, entry)
		case isMap:
			out = append(out, at.mergeMap(nil, entry))
		default:
			out = append(out, at.merge(nil, item))
		}
	}
	return out
}

func index(list []any, key string) map[string]int {
	positions := make(map[string]int, len(list))
	for i, item := range slices.Backward(list) {
		positions[identity(item, key)] = i
	}
	return positions
}
