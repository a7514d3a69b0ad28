package providers

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

// find returns the position of the list item that the step selects, or -1.
func (s Step) find(list []any) int {
	if s.Key == "" {
		return -1
	}
	if s.Key != byIndex {
		return slices.IndexFunc(list, func(item any) bool { return ItemName(item, s.Key) == s.Name })
	}
	if i, err := strconv.Atoi(s.Name); err == nil && i >= 0 && i < len(list) {
		return i
	}
	return -1
}

// Get returns the value at the path, or nil.
func (p Path) Get(from any) any {
	for _, s := range p {
		if m, ok := from.(Body); ok && s.Key == "" {
			from = m[s.Name]
			continue
		}
		list, _ := from.([]any)
		i := s.find(list)
		if i < 0 {
			return nil
		}
		from = list[i]
	}
	return from
}

// With returns body with value at the path, or without the path if value is
// nil. Missing parents are made. Body is not changed, and shares what is equal.
func (p Path) With(body Body, value any) Body {
	if value == nil && p.Get(body) == nil {
		return body
	}
	out, _ := p.with(body, value).(Body)
	return out
}

func (p Path) with(parent, value any) any {
	if len(p) == 0 {
		return value
	}
	s := p[0]
	if s.Key == "" {
		old, _ := parent.(Body)
		out := make(Body, len(old)+1)
		maps.Copy(out, old)
		if out[s.Name] = p[1:].with(old[s.Name], value); out[s.Name] == nil {
			delete(out, s.Name)
		}
		return out
	}
	old, _ := parent.([]any)
	out := slices.Clone(old)
	switch i := s.find(old); {
	case i < 0 && s.Key == byIndex:
		return append(out, p[1:].with(nil, value))
	case i < 0:
		return append(out, p[1:].with(Body{s.Key: s.Name}, value))
	case len(p) == 1 && value == nil:
		return slices.Delete(out, i, i+1)
	default:
		out[i] = p[1:].with(old[i], value)
		return out
	}
}

// Expand returns the paths in body that the pattern matches, spelled as Walk
// spells them.
func (p Path) Expand(body Body) []Path {
	if !slices.ContainsFunc(p, func(s Step) bool { return s.Key != "" || s.Name == wildcard }) {
		if p.Get(body) == nil {
			return nil
		}
		return []Path{p}
	}
	var out []Path
	Walk(body, func(at Path, value any) bool {
		if len(at) == 0 {
			return true
		}
		want, got := p[len(at)-1], at[len(at)-1]
		if want != got && want.Name != wildcard {
			if want.Key == "" {
				return false
			}
			// The pattern may select an item otherwise than by its key.
			list, _ := at[:len(at)-1].Get(body).([]any)
			if i := want.find(list); i < 0 || i != got.find(list) {
				return false
			}
		}
		if len(at) == len(p) {
			out = append(out, slices.Clone(at))
		}
		return len(at) < len(p)
	})
	slices.SortFunc(out, Path.Compare)
	return out
}

// Compare orders paths, a parent before its children.
func (p Path) Compare(o Path) int {
	return slices.CompareFunc(p, o, func(a, b Step) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Key, b.Key))
	})
}

// Walk visits a value and, where visit returns true, the values in it. Maps are
// visited in no set order. The path is valid only during the call.
func Walk(value any, visit func(at Path, value any) bool) {
	walk(make(Path, 0, 16), value, visit)
}

func walk(at Path, value any, visit func(Path, any) bool) {
	if !visit(at, value) {
		return
	}
	switch v := value.(type) {
	case Body:
		for name, item := range v {
			walk(append(at, Step{Name: name}), item, visit)
		}
	case []any:
		key := ""
		if len(at) > 0 {
			key = ItemKey(at[len(at)-1].Name, v)
		}
		for i, item := range v {
			step := Step{byIndex, strconv.Itoa(i)}
			if key != "" {
				step = Step{key, ItemName(item, key)}
			}
			walk(append(at, step), item, visit)
		}
	}
}
