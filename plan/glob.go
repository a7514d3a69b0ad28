package plan

import (
	"slices"
	"strings"
)

func matchAny(globs []string, text string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return match(glob, text) })
}

// match reports whether text fits a pattern in which only * is special, since
// addresses hold brackets.
func match(glob, text string) bool {
	parts := strings.Split(glob, "*")
	text, ok := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 {
		return ok && text == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if !ok {
			break
		}
		_, text, ok = strings.Cut(text, part)
	}
	return ok && strings.HasSuffix(text, parts[len(parts)-1])
}
