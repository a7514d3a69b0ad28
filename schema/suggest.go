package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Suggest returns ` Did you mean "x"?` for the candidate nearest to a
// misspelled word, or nothing when none is near.
func Suggest(word string, candidates []string) string {
	best, bestDistance := "", min(3, len(word)/2+1)
	if len(word) > 128 {
		return ""
	}
	for _, c := range slices.Sorted(slices.Values(candidates)) {
		if len(c) > 256 {
			continue
		}
		if d := levenshtein.Distance(fold(word), fold(c), nil); d < bestDistance && c != word {
			best, bestDistance = c, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" Did you mean %q?", best)
}

// fold makes snake_case and camelCase spellings of a name equal.
func fold(s string) string { return strings.ToLower(strings.ReplaceAll(s, "_", "")) }

// suggestAmong is Suggest for the user's own names. There may be thousands of
// both names and mistakes, so only the first mistakes get a suggestion.
func suggestAmong[T any](l *loader, word string, names map[string]T) string {
	if l.suggested += len(names); l.suggested > maxSuggested {
		return ""
	}
	return Suggest(word, slices.Collect(maps.Keys(names)))
}
