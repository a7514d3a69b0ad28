package akri

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"dynctl/schema"
)

var (
	udevFields = []string{"DEVPATH", "KERNEL", "KERNELS", "SUBSYSTEM", "SUBSYSTEMS", "DRIVER", "DRIVERS", "TAG", "TAGS", "ATTR", "ATTRS", "ENV"}
	udevKeyed  = []string{"ATTR", "ATTRS", "ENV"}
)

// udevTerm is FIELD{key}=="value", or with !=.
type udevTerm struct {
	field, key, operator, value string
}

// parseUdevRule reads the part of udev's language that Akri knows. Akri admits
// any other rule too, and then its discovery panics.
func parseUdevRule(rule string) ([]udevTerm, error) {
	var terms []udevTerm
	for rest := rule; ; {
		term, after, err := parseUdevTerm(skipBlanks(rest))
		if err != nil {
			return nil, err
		}
		if terms, after = append(terms, term), skipBlanks(after); after == "" {
			return terms, nil
		}
		var separated bool
		if rest, separated = strings.CutPrefix(after, ","); !separated {
			return nil, fmt.Errorf("a comma must follow the value of %s", term.field)
		}
	}
}

func skipBlanks(text string) string { return strings.TrimLeft(text, " ") }

func parseUdevTerm(text string) (t udevTerm, rest string, err error) {
	rest = strings.TrimLeft(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_")
	switch t.field = text[:len(text)-len(rest)]; {
	case t.field == "":
		return t, "", errors.New(`each term starts with a field, as in KERNEL=="video0"`)
	case !slices.Contains(udevFields, t.field):
		if hint := schema.Suggest(t.field, udevFields); hint != "" {
			return t, "", fmt.Errorf("%s is not a field.%s", t.field, hint)
		}
		return t, "", fmt.Errorf("%.40s is not one of %s", t.field, strings.Join(udevFields, ", "))
	case slices.Contains(udevKeyed, t.field):
		inner, opened := strings.CutPrefix(skipBlanks(rest), "{")
		var closed bool
		if t.key, rest, closed = strings.Cut(inner, "}"); !opened || !closed || t.key == "" || strings.ContainsAny(t.key, "{\",\n") {
			return t, "", fmt.Errorf("%s needs a key in one pair of braces, as in %s{name}", t.field, t.field)
		}
	}
	rest = skipBlanks(rest)
	if !strings.HasPrefix(rest, "==") && !strings.HasPrefix(rest, "!=") {
		return t, "", fmt.Errorf("== or != must follow %s", t.field)
	}
	t.operator = rest[:2]
	inner, opened := strings.CutPrefix(skipBlanks(rest[2:]), `"`)
	var closed bool
	if t.value, rest, closed = strings.Cut(inner, `"`); !opened || !closed {
		return t, "", fmt.Errorf("the value of %s must stand in double quotes", t.field)
	}
	return t, rest, nil
}
