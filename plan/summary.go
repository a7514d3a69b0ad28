package plan

import (
	"cmp"
	"fmt"
	"slices"

	"dynctl/providers"
)

// Assemble makes the plan of decided steps. quotas gives a namespace's
// ResourceQuotas; it is asked only where GPUs matter.
func (p *Planner) Assemble(steps []*Step, cluster Cluster, quotas func(namespace string) []providers.Body) *Plan {
	out := &Plan{
		FormatVersion: formatVersion, Stack: p.stack, Cluster: cluster, DriftOnly: p.options.DriftOnly,
		Changes: []Change{}, Notes: []string{}, Warnings: []string{}, Errors: []string{},
		Summary: Summary{Impact: providers.None, GPUs: []GPUs{}},
	}
	for _, s := range steps {
		out.Notes, out.Errors = append(append(out.Notes, s.notes...), s.additionNotes()...), append(out.Errors, s.Errors...)
		if p.options.FailOnDrift && len(s.Drift) > 0 {
			out.Errors = append(out.Errors, s.Address+" was changed outside dynctl, and --drift is fail")
		}
		if s.effect.Overlaps && s.Action != Replace && !p.options.AllowOverlap {
			out.Errors = append(out.Errors, s.Address+" is still rolling out, and another restart now can take all its workers down; wait, or pass --allow-overlap")
		}
		if s.Action != "" {
			out.Add(s.Change)
		} else if len(s.Errors) == 0 && s.compared() {
			out.Summary.Unchanged++
		}
	}
	slices.SortStableFunc(out.Changes, func(a, b Change) int { return cmp.Compare(a.Address, b.Address) })
	slices.Sort(out.Notes)
	slices.Sort(out.Errors)
	if out.Summary.Changes() > 0 {
		out.countGPUs(steps, quotas)
	}
	return out
}

// compared reports whether a step without an action counts as unchanged. What
// was never applied has nothing to drift from.
func (s *Step) compared() bool {
	if s.planner.options.DriftOnly {
		return s.wasApplied() || s.Owned()
	}
	return s.Object != nil
}

// Add enters a change and counts it.
func (p *Plan) Add(c Change) {
	c.Fields, c.Drift = append([]Field{}, c.Fields...), append([]Drift{}, c.Drift...)
	p.Changes = append(p.Changes, c)
	sum := &p.Summary
	if c.Unchecked != "" {
		sum.Unchecked++
	}
	if len(c.Drift) > 0 {
		sum.Drifted++
	}
	if c.Uncertain || p.DriftOnly {
		return
	}
	*map[Action]*int{Create: &sum.Create, Update: &sum.Update, Replace: &sum.Replace, Delete: &sum.Delete, Adopt: &sum.Adopt, Release: &sum.Release}[c.Action]++
	if severity(c.Impact) > severity(sum.Impact) {
		sum.Impact = c.Impact
	}
}

// headline is the plan in one line.
func (p *Plan) headline() string {
	s := p.Summary
	var line string
	switch {
	case p.DriftOnly && s.Drifted > 0:
		line = fmt.Sprintf("Drift: %s changed outside dynctl.", count(s.Drifted, "object"))
	case p.DriftOnly && s.Unchecked > 0:
		line = "No drift found in what could be compared."
	case p.DriftOnly:
		line = fmt.Sprintf("No drift. %s as last applied.", count(s.Unchanged, "object"))
	case s.Changes() == 0 && len(p.Errors) > 0:
		line = "The plan cannot be applied."
	case s.Changes() == 0 && s.Unchecked > 0:
		line = "No changes found in what could be compared."
	case s.Changes() == 0:
		line = fmt.Sprintf("No changes. %s up to date.", count(s.Unchanged, "object"))
	default:
		line = fmt.Sprintf("Plan: %d to add, %d to change, %d to destroy", s.Create, s.Update, s.Delete)
		for _, extra := range []struct {
			n    int
			verb Action
		}{{s.Replace, Replace}, {s.Adopt, Adopt}, {s.Release, Release}} {
			if extra.n > 0 {
				line += fmt.Sprintf(", %d to %s", extra.n, extra.verb)
			}
		}
		line += "."
	}
	if s.Unchecked > 0 {
		line += fmt.Sprintf(" %d unchecked.", s.Unchecked)
	}
	for _, g := range s.GPUs {
		line += " " + g.describe(p.Stack.Namespace)
	}
	return line
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
