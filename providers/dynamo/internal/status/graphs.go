// Package status builds the sections of the status command for graphs and for
// DynamoModels.
package status

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/dynamo/internal/kinds"
	"dynctl/providers/dynamo/internal/table"
)

// Graphs is the section on graphs and their components.
func Graphs() providers.Report {
	return providers.Report{Name: "graphs", Lookups: graphLookups, Build: buildGraphs}
}

// graphLookups includes those by which a graph's readiness is explained.
func graphLookups(namespace string) []providers.Lookup {
	return []providers.Lookup{
		dgd.All(dgd.Kind, namespace), dgd.All(dgd.ChildKind, namespace),
		dgd.Labelled("apps", "Deployment", namespace), dgd.Labelled("", "Pod", namespace),
	}
}

// identity starts each entry of a section.
type identity struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Managed   bool   `json:"managed"`
	Address   string `json:"address,omitempty"`
}

func identify(body providers.Body, managed func(providers.Key) string) identity {
	key := providers.KeyOf(body)
	return identity{key.Namespace, key.Name, managed(key) != "", managed(key)}
}

type graph struct {
	identity
	Backend string `json:"backend,omitempty"`
	// Discovery is empty where the operator's own setting holds.
	Discovery  string      `json:"discovery_backend,omitempty"`
	State      string      `json:"state"`
	Ready      bool        `json:"ready"`
	Reason     string      `json:"reason,omitempty"`
	Rollout    string      `json:"rollout,omitempty"`
	Components []component `json:"components"`
}

type component struct {
	Name       string           `json:"name"`
	Type       string           `json:"type"`
	Wanted     int64            `json:"wanted"`
	Ready      int64            `json:"ready"`
	Updated    int64            `json:"updated"`
	Autoscaled bool             `json:"autoscaled"`
	GPUs       map[string]int64 `json:"gpus,omitempty"`
	Edited     []edit           `json:"edited_by_hand,omitempty"`
}

func buildGraphs(namespaces []string, facts providers.Facts, managed func(providers.Key) string, _ time.Time) providers.Section {
	all := []graph{}
	var warnings []string
	for _, namespace := range namespaces {
		lookups := graphLookups(namespace)
		bodies, readable := facts.Find(lookups[0])
		if !readable {
			warnings = append(warnings, "the graphs in "+namespace+" may not be read")
		}
		children := map[string][]providers.Body{}
		for _, lookup := range lookups[1:3] {
			found, readable := facts.Find(lookup)
			if !readable && len(bodies) > 0 {
				warnings = append(warnings, fmt.Sprintf("the %ss in %s may not be read, so hand edits to them are not shown", lookup.Kind, namespace))
			}
			for _, child := range found {
				name := dgd.Label(child, dgd.GraphLabel)
				children[name] = append(children[name], child)
			}
		}
		for _, body := range bodies {
			g := describe(dgd.Read(body), children[providers.KeyOf(body).Name], facts)
			if g.identity = identify(body, managed); len(g.Components) == 0 {
				warnings = append(warnings, fmt.Sprintf("%s shows no components in %s; if it has some, the CRD lacks the operator's conversion webhook", providers.KeyOf(body), body["apiVersion"]))
			}
			all = append(all, g)
		}
	}
	return providers.Section{Data: all, Tables: graphTables(all), Warnings: warnings}
}

func describe(view dgd.Graph, children []providers.Body, facts providers.Facts) graph {
	health := kinds.GraphReady(view.Body, facts)
	g := graph{
		Backend: view.Backend(), State: cmp.Or(providers.Field[string](view.Body, "status", "state"), "initializing"),
		Ready: health.Ready, Reason: health.Reason, Rollout: view.Rollout(), Components: []component{},
	}
	if backend, ok := view.Annotation(dgd.DiscoveryBackend); ok {
		if g.Discovery = "etcd"; backend == "kubernetes" {
			g.Discovery = backend
		}
	}
	for _, c := range view.Components {
		n := kinds.Count(view, c)
		entry := component{Name: c.Name, Type: c.Type, Wanted: n.Wanted, Ready: n.Ready, Updated: n.Updated, Autoscaled: c.Autoscaled(), GPUs: c.GPUs()}
		for name := range entry.GPUs {
			entry.GPUs[name] *= n.Wanted * c.Nodes()
		}
		for _, child := range kinds.Members(children, view, c.Name) {
			if e, edited := handEdit(child); edited {
				entry.Edited = append(entry.Edited, e)
			}
		}
		g.Components = append(g.Components, entry)
	}
	return g
}

func graphTables(all []graph) []providers.Table {
	graphs := providers.Table{Title: "Graphs", Columns: []string{"NAMESPACE", "GRAPH", "BACKEND", "STATE", "READY", "ROLLOUT", "MANAGED", "REASON"}}
	components := providers.Table{Title: "Components", Columns: []string{"GRAPH", "COMPONENT", "TYPE", "READY", "UPDATED", "GPUS", "AUTOSCALED"}}
	edits := providers.Table{Title: "Children edited by hand", Columns: []string{"GRAPH", "COMPONENT", "CHILD", "GENERATION", "SPEC"}}
	several := slices.ContainsFunc(all, func(g graph) bool { return g.Namespace != all[0].Namespace })
	for _, g := range all {
		graphs.Rows = append(graphs.Rows, table.Row(g.Namespace, g.Name, g.Backend, g.State, table.YesNo(g.Ready), g.Rollout, g.Address, g.Reason))
		name := g.Name
		if several {
			name = g.Namespace + "/" + name
		}
		for _, c := range g.Components {
			var gpus int64
			for _, n := range c.GPUs {
				gpus += n
			}
			components.Rows = append(components.Rows, table.Row(name, c.Name, c.Type, fmt.Sprintf("%d/%d", c.Ready, c.Wanted), c.Updated, gpus, table.YesNo(c.Autoscaled)))
			for _, e := range c.Edited {
				spec := "edited"
				if e.Restored {
					spec = "edited and restored"
				}
				edits.Rows = append(edits.Rows, table.Row(name, c.Name, e.Kind+"/"+e.Name, fmt.Sprintf("%d → %d", e.AppliedGeneration, e.Generation), spec))
			}
		}
	}
	return table.Filled(graphs, components, edits)
}
