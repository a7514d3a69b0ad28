package shape

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"dynctl/providers"
	"dynctl/providers/internal/quantity"
	"dynctl/schema"
)

// Duplicate is the summary of a finding about two list items with one name.
const Duplicate = "Duplicate name"

// Check finds the unknown fields, wrong types, bad quantities and duplicate
// names in a value that stands at a path and should be a T. Nil is no fault.
func Check[T any](value any, at providers.Path) []providers.Finding {
	if value == nil {
		return nil
	}
	c := checker{root: value, at: at, steps: make([]step, 0, 12)}
	c.check(nodeFor[T](), value)
	slices.SortFunc(c.findings, func(a, b providers.Finding) int {
		return cmp.Or(a.Path.Compare(b.Path), cmp.Compare(a.Detail, b.Detail))
	})
	return c.findings
}

// step is a field, or with an index that is not negative a list's item. Paths
// are spelled out only for findings, since nearly all values are sound.
type step struct {
	field string
	index int
}

type checker struct {
	root     any
	at       providers.Path
	steps    []step
	findings []providers.Finding
}

func (c *checker) path() providers.Path {
	at, value := c.at, c.root
	for _, s := range c.steps {
		if s.index < 0 {
			at, value = at.Field(s.field), providers.Field[any](value, s.field)
			continue
		}
		items, _ := value.([]any)
		value = items[s.index]
		if key := providers.ItemKey(lastName(at), items); key != "" {
			at = at.Item(key, providers.ItemName(value, key))
		} else {
			at = at.Index(s.index)
		}
	}
	return at
}

func lastName(p providers.Path) string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1].Name
}

// maxFindings bounds the work on a value that is wrong all over.
const maxFindings = 200

func (c *checker) report(summary, format string, args ...any) {
	if len(c.findings) < maxFindings {
		at := c.path()
		c.findings = append(c.findings, providers.Finding{Path: at, Summary: summary, Detail: at.String() + " " + fmt.Sprintf(format, args...)})
	}
}

func (c *checker) enter(s step, n *node, value any) {
	c.steps = append(c.steps, s)
	c.check(n, value)
	c.steps = c.steps[:len(c.steps)-1]
}

func (c *checker) check(n *node, value any) {
	if value == nil || n.class == anything {
		return
	}
	entries, isMap := value.(providers.Body)
	items, isList := value.([]any)
	switch {
	case n.class == amount:
		if _, err := quantity.Parse(value); err != nil {
			c.report("Invalid quantity", "%s.", err)
		}
	case n.class == object && isMap:
		c.checkFields(n, entries)
	case n.class == mapping && isMap:
		for name, item := range entries {
			c.enter(step{name, -1}, n.item, item)
		}
	case n.class == list && isList:
		c.checkItems(n, items)
	case n.accepts(value):
	case n.class == text && !isMap && !isList:
		c.report("Wrong type", "must be a string. Put it in quotes.")
	case n.class == integer && n.bits < 64:
		c.report("Wrong type", "must be a whole number of at most %d bits.", n.bits)
	default:
		c.report("Wrong type", "must be %s.", n.class)
	}
}

func (n *node) accepts(value any) bool {
	switch v := value.(type) {
	case string:
		return n.class == text || n.class == integerOrText || v == schema.Unavailable
	case bool:
		return n.class == boolean
	case int64:
		return n.class == number || n.class == integerOrText || n.class == integer && (n.bits == 64 || v >= math.MinInt32 && v <= math.MaxInt32)
	case float64, uint64:
		return n.class == number
	}
	return false
}

func (c *checker) checkFields(n *node, entries providers.Body) {
	for name, item := range entries {
		if field := n.fields[name]; field != nil {
			c.enter(step{name, -1}, field, item)
		} else if len(c.findings) < maxFindings {
			c.steps = append(c.steps, step{name, -1})
			c.report("Unknown field", "is not a field.%s", n.suggest(name))
			c.steps = c.steps[:len(c.steps)-1]
		}
	}
}

func (n *node) suggest(name string) string {
	return schema.Suggest(name, slices.Collect(maps.Keys(n.fields)))
}

func (c *checker) checkItems(n *node, items []any) {
	var seen map[string]bool
	if n.named && len(items) > 1 {
		seen = make(map[string]bool, len(items))
	}
	for i, item := range items {
		c.enter(step{index: i}, n.item, item)
		if name := providers.Field[string](item, "name"); seen != nil && name != "" {
			if seen[name] {
				c.steps = append(c.steps, step{index: i})
				c.report(Duplicate, "repeats the name %s. Keep one.", strconv.Quote(name))
				c.steps = c.steps[:len(c.steps)-1]
			}
			seen[name] = true
		}
	}
}

// CheckPath says why a path, which may be a pattern, cannot exist in a T.
func CheckPath[T any](p providers.Path) error {
	n := nodeFor[T]()
	for i, s := range p {
		here := cmp.Or(p[:i].String(), "the object")
		switch wildcard := s.Name == "*"; {
		case n.class == anything, n.class == object && wildcard && s.Key == "":
			return nil
		case n.class == list && s.Key == "" && !wildcard:
			return fmt.Errorf("%s is a list, so [*], [INDEX] or [name=VALUE] must follow it", here)
		case n.class == list && s.Key != "" && !s.IsIndex() && n.item.class != anything && n.item.fields[s.Key] == nil:
			return fmt.Errorf("the items of %s have no field %q", here, s.Key)
		case n.class == list, n.class == mapping && s.Key == "":
			n = n.item
		case n.class != object || s.Key != "":
			return fmt.Errorf("%s is %s, which has no %s", here, n.class, p[i:i+1])
		case n.fields[s.Name] == nil:
			if hint := n.suggest(s.Name); hint != "" {
				return fmt.Errorf("%s has no field %q.%s", here, s.Name, hint)
			}
			return fmt.Errorf("%s has no field %q", here, s.Name)
		default:
			n = n.fields[s.Name]
		}
	}
	return nil
}
