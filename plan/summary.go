package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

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
		out.Notes, out.Errors = append(out.Notes, s.notes...), append(out.Errors, s.Errors...)
		if p.options.FailOnDrift && len(s.Drift) > 0 {
			out.Errors = append(out.Errors, s.Address+" was changed outside dynctl, and --drift is fail")
		}
		if s.effect.Overlaps && s.Action != Replace && !p.options.AllowOverlap {
			out.Errors = append(out.Errors, s.Address+" is still rolling out, and another restart now can take all its workers down; wait, or pass --allow-overlap")
		}
		if s.Action != "" {
			out.Add(s.Change)
		} else if len(s.Errors) == 0 && (s.Object != nil || p.options.DriftOnly && s.Record != nil) {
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

func (p *Plan) countGPUs(steps []*Step, quotas func(string) []providers.Body) {
	totals := map[[2]string]*GPUs{}
	add := func(s *Step, counts map[string]int64, to func(*GPUs) *int64) {
		for name, n := range counts {
			id := [2]string{s.Key.Namespace, name}
			if totals[id] == nil {
				totals[id] = &GPUs{Resource: name, Namespace: s.Key.Namespace}
			}
			*to(totals[id]) += n
		}
	}
	for _, s := range steps {
		if s.Kind.GPUs == nil || s.Object == nil && s.Action == "" {
			continue
		}
		var before map[string]int64
		if s.Live != nil && s.Action != Create {
			before = s.Kind.GPUs(s.Live.Body)
		}
		after := before
		if s.Action == Delete {
			after = nil
		} else if s.edit.next != nil {
			after = s.Kind.GPUs(s.edit.next)
		}
		if s.Unreadable != "" && s.Action != Create {
			before = after
		}
		add(s, before, func(g *GPUs) *int64 { return &g.Before })
		add(s, after, func(g *GPUs) *int64 { return &g.After })
		add(s, s.effect.Surge, func(g *GPUs) *int64 { return &g.Surge })
	}
	for _, id := range slices.SortedFunc(maps.Keys(totals), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		if g := totals[id]; g.Before+g.After > 0 {
			p.holdAgainstQuota(g, quotas(g.Namespace))
			p.Summary.GPUs = append(p.Summary.GPUs, *g)
		}
	}
}

func (p *Plan) holdAgainstQuota(g *GPUs, quotas []providers.Body) {
	amount := func(from providers.Body, keys ...string) (int64, bool) {
		q, err := resource.ParseQuantity(providers.Field[string](from, keys...))
		return q.Value(), err == nil
	}
	for _, quota := range quotas {
		for _, name := range []string{"requests." + g.Resource, "limits." + g.Resource, g.Resource} {
			hard, ok := amount(quota, "spec", "hard", name)
			if !ok {
				continue
			}
			if g.Quota == nil || hard < *g.Quota {
				g.Quota = &hard
			}
			used, _ := amount(quota, "status", "used", name)
			others := max(0, used-g.Before)
			limit := fmt.Sprintf("%s allows %d", providers.KeyOf(quota), hard)
			if others > 0 {
				limit += fmt.Sprintf(", and others use %d", others)
			}
			if need := g.After + others; need > hard {
				p.Warnings = append(p.Warnings, fmt.Sprintf("the stack needs %d %s, which exceeds the quota: %s", g.After, g.Resource, limit))
			} else if need+g.Surge > hard {
				p.Warnings = append(p.Warnings, fmt.Sprintf("the rolling update needs %d %s at its peak, which exceeds the quota, so it may stall: %s", g.After+g.Surge, g.Resource, limit))
			}
		}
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

func (g GPUs) describe(home string) string {
	label := "GPUs"
	if g.Resource != "nvidia.com/gpu" {
		label += " (" + g.Resource + ")"
	}
	if g.Namespace != home {
		label += " in " + g.Namespace
	}
	var details []string
	if g.Surge > 0 {
		details = append(details, fmt.Sprintf("%d during the rollout", g.After+g.Surge))
	}
	if g.Quota != nil {
		details = append(details, fmt.Sprintf("quota %d", *g.Quota))
	}
	text := fmt.Sprintf("%s: %d → %d", label, g.Before, g.After)
	if len(details) > 0 {
		text += " (" + strings.Join(details, ", ") + ")"
	}
	return text + "."
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
