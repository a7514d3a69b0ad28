package plan

import (
	"slices"

	"dynctl/providers"
)

// delta is one difference between two bodies. Nil is absent. It is a leaf, a
// whole keyed item, a whole list that goes by position, or a keyed list's order.
type delta struct {
	path providers.Path
	a, b any
	// reordered says that a and b are lists whose common items differ in order.
	reordered bool
}

// equivalence is a Kind's Equivalent, or nil.
type equivalence func(at providers.Path, a, b any) bool

// compare returns the differences, sorted by path.
func compare(a, b providers.Body, same equivalence) []delta {
	c := comparison{same: same}
	c.maps(make(providers.Path, 0, 16), a, b)
	slices.SortFunc(c.deltas, func(x, y delta) int { return x.path.Compare(y.path) })
	return c.deltas
}

type comparison struct {
	same   equivalence
	deltas []delta
}

func (c *comparison) add(at providers.Path, a, b any, reordered bool) {
	if c.same == nil || !c.same(at, a, b) {
		c.deltas = append(c.deltas, delta{slices.Clone(at), a, b, reordered})
	}
}

func (c *comparison) values(at providers.Path, a, b any) {
	if equal(a, b) {
		return
	}
	oneSided := a == nil || b == nil
	if oneSided && (isEmpty(a) || isEmpty(b) || at[len(at)-1].Key != "") {
		c.add(at, a, b, false)
		return
	}
	if oneSided && c.same != nil && c.same(at, a, b) {
		return
	}
	mapA, isMapA := a.(providers.Body)
	mapB, isMapB := b.(providers.Body)
	listA, isListA := a.([]any)
	listB, isListB := b.([]any)
	switch {
	case (isMapA || a == nil) && (isMapB || b == nil):
		c.maps(at, mapA, mapB)
	case (isListA || a == nil) && (isListB || b == nil) && c.items(at, listA, listB):
	default:
		c.add(at, a, b, false)
	}
}

func (c *comparison) maps(at providers.Path, a, b providers.Body) {
	for key, value := range a {
		c.values(append(at, providers.Step{Name: key}), value, b[key])
	}
	for key, value := range b {
		if _, both := a[key]; !both {
			c.values(append(at, providers.Step{Name: key}), nil, value)
		}
	}
}

// items compares two lists by key, and is false if they have none.
func (c *comparison) items(at providers.Path, a, b []any) bool {
	key := providers.ItemKey(at[len(at)-1].Name, a, b)
	if key == "" {
		return false
	}
	unmatched := make(map[string]int, len(b))
	for i, item := range b {
		unmatched[providers.ItemName(item, key)] = i
	}
	last, reordered := -1, false
	for _, item := range a {
		name := providers.ItemName(item, key)
		var other any
		if i, ok := unmatched[name]; ok {
			other, reordered, last = b[i], reordered || i < last, i
			delete(unmatched, name)
		}
		c.values(append(at, providers.Step{Key: key, Name: name}), item, other)
	}
	for name, i := range unmatched {
		c.values(append(at, providers.Step{Key: key, Name: name}), nil, b[i])
	}
	if reordered {
		c.add(at, a, b, true)
	}
	return true
}

func equal(a, b any) bool { return matches(a, b, true) }

// covers reports whether live is want with nothing but additions in its maps,
// which is what defaulting does to a list that goes by position.
func covers(want, live any) bool { return matches(want, live, false) }

func matches(a, b any, exact bool) bool {
	switch a := a.(type) {
	case providers.Body:
		b, ok := b.(providers.Body)
		if !ok || exact && len(a) != len(b) {
			return false
		}
		for key, value := range a {
			other, both := b[key]
			if !both && (exact || !isZero(value)) || both && !matches(value, other, exact) {
				return false
			}
		}
		return true
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, func(x, y any) bool { return matches(x, y, exact) })
	case float64:
		n, isInt := b.(int64)
		return a == b || isInt && a == float64(n)
	case int64:
		return a == b || b == float64(a)
	case uint64:
		return a == b || b == float64(a) // the server holds such numbers as floats
	}
	return a == b
}

// apply sets the delta's path to value, which is its a or its b.
func (d delta) apply(body providers.Body, value any) providers.Body {
	if !d.reordered {
		return d.path.With(body, value)
	}
	list, _ := d.path.Get(body).([]any)
	order, _ := value.([]any)
	field := d.path[len(d.path)-1].Name
	if list == nil || providers.ItemKey(field, list, order) == "" {
		return body
	}
	return d.path.With(body, inOrderOf(field, list, order))
}
