package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"dynctl/providers"
)

// line is one line of a drawn plan. Its text is not yet inert.
type line struct {
	depth  int
	symbol string
	text   string
}

var symbols = map[Action]string{Create: "+", Update: "~", Replace: "±", Delete: "-", Adopt: "←", Release: "→"}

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
	case i < 0 && slices.ContainsFunc(parsePaths([]string{d.Path}), func(p providers.Path) bool { return underAny(p, parsePaths(c.Unseen)) }):
		return "will be set to what apply is given"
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
