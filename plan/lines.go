package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"dynctl/providers"
)

// line is one line of a drawn plan. Its text is not yet inert.
type line struct {
	depth  int
	symbol string
	text   string
}

var symbols = map[Action]string{Create: "+", Update: "~", Replace: "±", Delete: "-", Adopt: "←", Release: "→"}

const widestValue = 400

func (c Change) title() string {
	return c.Address + "  " + c.key().String()
}

// driftLines draws what happened to an object outside dynctl.
func (c Change) driftLines(proposing bool) []line {
	var facts, authors []string
	if g := c.Generation; g != nil && g.Applied != g.Live {
		facts = append(facts, fmt.Sprintf("generation %d → %d", g.Applied, g.Live))
	}
	for _, d := range c.Drift {
		authors = append(authors, d.author())
	}
	authors = slices.Compact(authors)
	if len(authors) == 1 && authors[0] != "" {
		facts = append(facts, authors[0])
	}
	out := []line{{1, "!", strings.TrimSpace(c.Address + "  " + strings.Join(facts, ", "))}}
	for _, d := range c.Drift {
		var tail []string
		if len(authors) > 1 && d.author() != "" {
			tail = append(tail, d.author())
		}
		if proposing {
			tail = append(tail, c.fate(d))
		}
		lines := fieldLines([]Field{d.Field})
		if d.Path == "" {
			lines = []line{{2, "-", c.key().String() + " was " + d.How}}
		}
		for i := range lines {
			if lines[i].depth == 2 && len(tail) > 0 {
				lines[i].text += "   " + strings.Join(tail, ", ")
			}
		}
		out = append(out, lines...)
	}
	return out
}

func (d Drift) author() string {
	if d.Manager == "" {
		return ""
	}
	if at, err := time.Parse(time.RFC3339, d.Time); err == nil {
		return "by " + d.Manager + " at " + at.UTC().Format("2006-01-02 15:04 UTC")
	}
	return "by " + d.Manager
}

// fate says what apply does about one piece of drift.
func (c Change) fate(d Drift) string {
	i := slices.IndexFunc(c.Fields, func(f Field) bool { return f.Path == d.Path })
	switch {
	case d.How == "deleted":
		return "will be created again"
	case d.How == "recreated":
		return "needs adopting"
	case i >= 0 && !c.Fields[i].Reverts:
		return "will be changed as below"
	case i < 0 && !strings.Contains(d.Path, markPrefix):
		return "now as configured"
	case d.How == "added":
		return "will be removed"
	}
	return "will be restored"
}

// changeLines draws what apply does to an object.
func (c Change) changeLines() []line {
	title := c.title()
	if c.Action == Adopt || c.Action == Release || c.Action == Replace {
		title += "   " + string(c.Action)
	}
	if effect := cmp.Or(c.Effect, string(c.Impact)); effect != string(providers.None) {
		title += "   " + effect
	}
	out := []line{{1, symbols[c.Action], title}}
	if c.Reason != "" {
		out = append(out, line{2, "#", c.Reason})
	}
	if c.Action == Create {
		return out
	}
	fields := slices.DeleteFunc(slices.Clone(c.Fields), func(f Field) bool { return f.Reverts })
	if len(fields) == 0 && len(c.Drift) > 0 {
		out = append(out, line{2, "#", "undoes the drift above"})
	}
	return append(out, fieldLines(fields)...)
}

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

// section is a titled part of a drawn plan, with a group of lines per object.
type section struct {
	title  string
	groups [][]line
}

func (p *Plan) sections() []section {
	drift, changes := section{title: "Changed outside dynctl"}, section{title: "Changes"}
	unchecked, notes := section{title: "Unchecked"}, section{title: "Notes"}
	var reasons []string
	addresses := map[string][]string{}
	for _, c := range p.Changes {
		if len(c.Drift) > 0 {
			drift.groups = append(drift.groups, c.driftLines(!p.DriftOnly))
		}
		if !p.DriftOnly && !c.Uncertain {
			changes.groups = append(changes.groups, c.changeLines())
		}
		if c.Unchecked != "" {
			if addresses[c.Unchecked] == nil {
				reasons = append(reasons, c.Unchecked)
			}
			addresses[c.Unchecked] = append(addresses[c.Unchecked], c.Address)
		}
	}
	for _, reason := range reasons {
		group := []line{{1, "?", reason}}
		for some := range slices.Chunk(addresses[reason], 4) {
			group = append(group, line{2, " ", strings.Join(some, ", ")})
		}
		unchecked.groups = append(unchecked.groups, group)
	}
	for _, note := range p.Notes {
		notes.groups = append(notes.groups, []line{{1, "·", note}})
	}
	return slices.DeleteFunc([]section{drift, changes, unchecked, notes}, func(s section) bool { return len(s.groups) == 0 })
}
