package schema

import (
	"fmt"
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
