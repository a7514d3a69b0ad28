package plan

import (
	"maps"
	"slices"

	"dynctl/providers"
)

// Edits of bodies. None changes its argument.

const (
	masked = "(sensitive)"
	// ignoredItem keeps the place of an ignored item in a list that goes by position.
	ignoredItem = "(ignored)"
)

func expand(body providers.Body, patterns []providers.Path) []providers.Path {
	var out []providers.Path
	for _, pattern := range patterns {
		out = append(out, pattern.Expand(body)...)
	}
	return out
}

func underAny(p providers.Path, patterns []providers.Path) bool {
	return slices.ContainsFunc(patterns, p.Under)
}

// holdsAny reports whether any of the paths is at or below p.
func holdsAny(p providers.Path, paths []providers.Path) bool {
	return slices.ContainsFunc(paths, func(inner providers.Path) bool { return inner.Under(p) })
}

func outside(paths, patterns []providers.Path) []providers.Path {
	return slices.DeleteFunc(slices.Clone(paths), func(p providers.Path) bool { return underAny(p, patterns) })
}

// hide masks the values that match the patterns.
func hide(body providers.Body, patterns []providers.Path) providers.Body {
	for _, p := range expand(body, patterns) {
		body = p.With(body, masked)
	}
	return body
}

// without removes what matches the patterns, and the parents that this empties.
func without(body providers.Body, patterns []providers.Path) providers.Body {
	for _, p := range expand(body, patterns) {
		if p[len(p)-1].IsIndex() {
			body = p.With(body, ignoredItem)
		} else {
			body = remove(body, p)
		}
	}
	return body
}

func remove(body providers.Body, p providers.Path) providers.Body {
	body = p.With(body, nil)
	for p = p[:len(p)-1]; len(p) > 0 && p[len(p)-1].Key == "" && isEmpty(p.Get(body)); p = p[:len(p)-1] {
		body = p.With(body, nil)
	}
	return body
}

func isEmpty(value any) bool {
	switch v := value.(type) {
	case providers.Body:
		return len(v) == 0
	case []any:
		return len(v) == 0
	}
	return false
}

// isZero reports whether a server may drop the value without changing its meaning.
func isZero(value any) bool {
	switch value {
	case nil, "", false, int64(0), 0.0:
		return true
	}
	return isEmpty(value)
}

// overlay lays top over base as an apply would. Items that only base has keep
// their place after their predecessor.
func overlay(field string, base, top any) any {
	switch t := top.(type) {
	case providers.Body:
		b, _ := base.(providers.Body)
		out := make(providers.Body, len(b)+len(t))
		maps.Copy(out, b)
		for key, value := range t {
			out[key] = overlay(key, b[key], value)
		}
		return out
	case []any:
		b, _ := base.([]any)
		if key := providers.ItemKey(field, b, t); key != "" {
			return overlayItems(key, b, t)
		}
	}
	return top
}

func overlayItems(key string, base, top []any) []any {
	out := slices.Clone(top)
	position := 0
	for _, item := range base {
		if i := indexOf(out, key, providers.ItemName(item, key)); i >= 0 {
			out[i], position = overlay("", item, out[i]), i+1
		} else {
			out = slices.Insert(out, position, item)
			position++
		}
	}
	return out
}

func indexOf(list []any, key, name string) int {
	return slices.IndexFunc(list, func(item any) bool { return providers.ItemName(item, key) == name })
}

// inOrderOf returns list with the items that order has too in that order.
func inOrderOf(field string, list, order []any) []any {
	key := providers.ItemKey(field, list, order)
	common := slices.DeleteFunc(slices.Clone(order), func(item any) bool { return indexOf(list, key, providers.ItemName(item, key)) < 0 })
	out := slices.Clone(list)
	for i, item := range list {
		if indexOf(order, key, providers.ItemName(item, key)) >= 0 {
			out[i], common = list[indexOf(list, key, providers.ItemName(common[0], key))], common[1:]
		}
	}
	return out
}

// itemExists reports whether body has every list item that p passes through.
func itemExists(p providers.Path, body providers.Body) bool {
	for i := len(p) - 2; i >= 0; i-- {
		if p[i].Key != "" {
			return p[:i+1].Get(body) != nil
		}
	}
	return true
}

// carryOver gives body the values that from has at the patterns, or their
// absence. A list item that is new keeps its own.
func carryOver(body, from providers.Body, patterns []providers.Path) providers.Body {
	for _, p := range slices.Backward(expand(body, patterns)) {
		if p.Get(from) == nil && itemExists(p, from) {
			body = remove(body, p)
		}
	}
	for _, p := range expand(from, patterns) {
		if itemExists(p, body) {
			body = p.With(body, p.Get(from))
		}
	}
	return body
}
