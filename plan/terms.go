package plan

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"dynctl/providers"
)

const widestValue = 400

// fieldLines gives a line for each term. Subjects with the same change share one.
func fieldLines(fields []Field) []line {
	var terms []providers.Term
	position := map[string]int{}
	for _, f := range fields {
		own := f.Terms
		if len(own) == 0 {
			own = []providers.Term{{Label: f.Path, Before: f.Before, After: f.After}}
		}
		for _, t := range own {
			id := string(appendJSON(nil, []any{t.Label, t.Before, t.After}))
			if i, ok := position[id]; ok && t.Subject != "" && terms[i].Subject != "" {
				subjects := append(strings.Split(terms[i].Subject, ", "), t.Subject)
				slices.Sort(subjects)
				terms[i].Subject = strings.Join(subjects, ", ")
			} else {
				position[id], terms = len(terms), append(terms, t)
			}
		}
	}
	var out []line
	for _, t := range terms {
		out = append(out, termLines(t)...)
	}
	return out
}

func termLines(t providers.Term) []line {
	name := strings.TrimSpace(t.Subject + "  " + t.Label)
	symbol := "~"
	if t.Before == nil {
		symbol = "+"
	} else if t.After == nil {
		symbol = "-"
	}
	before, _ := t.Before.(string)
	after, _ := t.After.(string)
	if strings.Contains(strings.TrimSpace(before), "\n") || strings.Contains(strings.TrimSpace(after), "\n") {
		return append([]line{{2, symbol, name}}, textDiff(before, after)...)
	}
	switch {
	case symbol != "~" && strings.HasPrefix(t.Label, "-") && (t.Before == true || t.After == true):
		return []line{{2, symbol, name}}
	case symbol == "+":
		return []line{{2, symbol, name + " = " + clip(show(t.After), 0)}}
	case symbol == "-":
		return []line{{2, symbol, name + " = " + clip(show(t.Before), 0)}}
	}
	a, b := show(t.Before), show(t.After)
	if before != "" && after != "" && !strings.ContainsAny(before+after, " \t\n→") {
		a, b = before, after
		// Of an image that changes only its tag, the registry is noise.
		if colon := strings.LastIndex(a, ":"); t.Label == "image" && colon > 0 && strings.HasPrefix(b, a[:colon+1]) && !strings.Contains(b[colon:], "/") {
			if b = b[colon+1:]; strings.Contains(a, "/") {
				a = "…" + a[strings.LastIndex(a, "/"):]
			}
		}
	}
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return []line{{2, symbol, name + "  " + clip(a, same) + " → " + clip(b, same)}}
}

func show(value any) string {
	if value == masked {
		return masked
	}
	return string(appendJSON(nil, value))
}

// clip shortens a long value around the byte at focus. The JSON plan has it whole.
func clip(text string, focus int) string {
	if len(text) <= widestValue {
		return text
	}
	if start := min(focus, len(text)) - widestValue/8; start > 0 {
		text = "…" + text[start:]
	}
	if len(text) > widestValue {
		text = text[:widestValue] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// textDiff shows the lines that differ between two texts, with one of context.
func textDiff(before, after string) []line {
	diff, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), 1)
	if err != nil {
		return []line{{3, "-", show(before)}, {3, "+", show(after)}}
	}
	var out []line
	for i, hunk := range diff.Hunks {
		if i > 0 {
			out = append(out, line{3, "|", "…"})
		}
		for _, l := range hunk.Lines {
			symbol := map[udiff.OpKind]string{udiff.Delete: "-", udiff.Insert: "+", udiff.Equal: "|"}[l.Kind]
			out = append(out, line{3, symbol, clip(strings.TrimSuffix(l.Content, "\n"), 0)})
		}
	}
	return out
}
