package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"dynctl/providers"
)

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
