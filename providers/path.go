package providers

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Path leads to a value in a Body: spec.components[name=decode].replicas. With
// a Name of "*" in any step it is a pattern.
type Path []Step

// Step selects a map's entry or a list's item.
type Step struct {
	// Key is empty for a map's entry, "#" for a list's item by index, and
	// otherwise the field by which the item is found.
	Key string
	// Name is the entry's key, the index, or the field's value.
	Name string
}

const (
	byIndex  = "#"
	wildcard = "*"
)

// NewPath makes a path of map keys.
func NewPath(keys ...string) Path { return Path(nil).Field(keys...) }

// Field returns a new path that goes on through map keys.
func (p Path) Field(keys ...string) Path {
	out := append(make(Path, 0, len(p)+len(keys)), p...)
	for _, key := range keys {
		out = append(out, Step{Name: key})
	}
	return out
}

// Item returns a new path that goes on to the list item whose key is value.
func (p Path) Item(key, value string) Path { return append(slices.Clip(p), Step{key, value}) }

// Index returns a new path that goes on to a list item by position.
func (p Path) Index(i int) Path { return p.Item(byIndex, strconv.Itoa(i)) }

// IsIndex reports whether the step selects by position.
func (s Step) IsIndex() bool { return s.Key == byIndex }

func (p Path) String() string {
	var b strings.Builder
	for i, s := range p {
		switch {
		case s.Key == byIndex:
			b.WriteString("[" + s.Name + "]")
		case s.Key != "" && s.Name != "" && !strings.ContainsFunc(s.Name, needsQuotesInItem):
			b.WriteString("[" + s.Key + "=" + s.Name + "]")
		case s.Key != "":
			b.WriteString("[" + s.Key + "=" + strconv.Quote(s.Name) + "]")
		case s.Name != wildcard && !isBare(s.Name):
			b.WriteString("[" + strconv.Quote(s.Name) + "]")
		case i > 0:
			b.WriteString("." + s.Name)
		default:
			b.WriteString(s.Name)
		}
	}
	return b.String()
}

func needsQuotesInItem(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == ']' }

func isBare(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

// ParsePath reads what String writes.
func ParsePath(text string) (Path, error) {
	var p Path
	for rest := text; rest != "" || p == nil; {
		var step Step
		var err error
		switch {
		case strings.HasPrefix(rest, "["):
			step, rest, err = parseBracket(rest[1:])
		case p != nil && rest[0] != '.':
			err = errors.New("a dot or a bracket must follow a bracket")
		default:
			if p != nil {
				rest = rest[1:]
			}
			end := strings.IndexAny(rest+".", ".[")
			if step.Name, rest = rest[:end], rest[end:]; step.Name != wildcard && !isBare(step.Name) {
				err = errors.New(`a key with other characters than letters, digits, - and _ is written ["key"]`)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%q is not a path: %w", text, err)
		}
		p = append(p, step)
	}
	return p, nil
}

func parseBracket(text string) (step Step, rest string, err error) {
	if key, value, ok := strings.Cut(text, "="); ok && isBare(key) {
		step.Key, text = key, value
	}
	var closed bool
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' {
		step.Name, _ = strconv.Unquote(quoted)
		rest, closed = strings.CutPrefix(text[len(quoted):], "]")
	} else if step.Name, rest, closed = strings.Cut(text, "]"); closed && step.Key == "" {
		if _, err := strconv.ParseUint(step.Name, 10, 31); err != nil && step.Name != wildcard {
			return step, "", errors.New(`brackets hold "key", field=value, an index or *`)
		}
		step.Key = byIndex
	}
	if !closed {
		return step, "", errors.New("a bracket is not closed")
	}
	return step, rest, nil
}

// Under reports whether the path is at or below a pattern.
func (p Path) Under(pattern Path) bool {
	if len(pattern) > len(p) {
		return false
	}
	for i, want := range pattern {
		if want != p[i] && want.Name != wildcard {
			return false
		}
	}
	return true
}

// ItemKey returns the field that names every item of the given versions of a
// list, which stands under field. It is empty if the items go by position.
func ItemKey(field string, lists ...[]any) string {
	candidates := []string{"name"}
	switch field {
	case "volumeMounts":
		candidates = []string{"mountPath", "mountPoint", "name"}
	case "ports":
		candidates = []string{"name", "containerPort", "port"}
	case "hostAliases":
		candidates = []string{"ip"}
	case "topologySpreadConstraints":
		candidates = []string{"topologyKey"}
	case "volumeDevices":
		candidates = []string{"devicePath"}
	case "ownerReferences":
		candidates = []string{"uid"}
	}
	for _, key := range candidates {
		if !slices.ContainsFunc(lists, func(list []any) bool { return !namesAll(key, list) }) {
			return key
		}
	}
	return ""
}

func namesAll(key string, list []any) bool {
	seen := make(map[string]bool, min(len(list), 8))
	for _, item := range list {
		name := ItemName(item, key)
		if name == "" || seen[name] {
			return false
		}
		seen[name] = true
	}
	return true
}

// ItemName returns a list item's key field as text, or nothing.
func ItemName(item any, key string) string {
	switch v := Field[any](item, key).(type) {
	case string:
		return v
	case int64:
		return strconv.FormatInt(v, 10)
	}
	return ""
}
