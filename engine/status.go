package engine

import (
	"context"
	"maps"
	"slices"

	"dynctl/providers"
)

// Status builds every provider's report for the stack's namespaces, by the
// report's name. The notes say what could not be read.
func (c *Cluster) Status(ctx context.Context, r Request) (sections map[string]providers.Section, notes []string, err error) {
	s := &survey{Cluster: c, Request: r}
	if err := s.readStack(ctx); err != nil {
		return nil, nil, err
	}
	in := map[string]bool{r.Stack.Namespace: true}
	for _, o := range r.Stack.Objects {
		in[o.Key.Namespace] = true
	}
	for key := range s.ledger.Records {
		in[key.Namespace] = true
	}
	delete(in, "")
	namespaces, lookups := slices.Sorted(maps.Keys(in)), map[providers.Lookup]bool{}
	for _, report := range c.registry.Reports {
		for _, namespace := range namespaces {
			for _, l := range report.Lookups(namespace) {
				lookups[l] = true
			}
		}
	}
	if err := c.look(ctx, s.facts, lookups); err != nil {
		return nil, nil, err
	}
	managed := func(key providers.Key) string {
		if record := s.ledger.Records[key]; record != nil && record.UID != "" {
			return record.Address
		}
		return ""
	}
	sections = map[string]providers.Section{}
	for _, report := range c.registry.Reports {
		sections[report.Name] = report.Build(namespaces, s.facts, managed, c.client.Now())
	}
	if notes = s.facts.denials; s.ledgerDenied != nil {
		notes = append(notes, "nothing is marked as managed, since the ledger is not readable ("+s.ledgerDenied.Error()+")")
	}
	return sections, notes, nil
}
