package patch

import "reflect"

// Diff returns the patch that turns base into wanted, or nil if they are equal.
// No patch removes or reorders the items of a keyed list, or empties a map, so
// the caller applies the result to see whether it is exact.
func Diff(base, wanted map[string]any) map[string]any {
	return root(base, wanted).diffMap(base, wanted)
}

func (at place) diffMap(base, wanted map[string]any) map[string]any {
	out := map[string]any{}
	for field, old := range base {
		if old != nil && wanted[field] == nil {
			out[field] = nil
		}
	}
	for field, value := range wanted {
		if value != nil && !reflect.DeepEqual(base[field], value) {
			out[field] = at.enter(field).diff(base[field], value)
		}
	}
	if len(out) == 0 {
		return nil
	}
	return out
}

func (at place) diff(base, wanted any) any {
	switch v := wanted.(type) {
	case map[string]any:
		if old, _ := base.(map[string]any); len(old) > 0 {
			return at.diffMap(old, v)
		}
	case []any:
		old, _ := base.([]any)
		if key := at.mergeKey(old, v); key != "" {
			return at.diffItems(old, v, key)
		}
	}
	return wanted
}

func (at place) diffItems(base, wanted []any, key string) []any {
	out, positions := []any{}, index(base, key)
	for _, item := range wanted {
		i, found := positions[identity(item, key)]
		if !found {
			out = append(out, item)
			continue
		}
		old, _ := base[i].(map[string]any)
		entry, _ := item.(map[string]any)
		if changes := at.diffMap(old, entry); changes != nil {
			changes[key] = entry[key]
			if second, ok := secondKeys[key]; ok && entry[second.field] != nil {
				changes[second.field] = entry[second.field]
			}
			out = append(out, changes)
		}
	}
	return out
}
