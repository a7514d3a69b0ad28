package blocks

import (
	"cmp"
	"slices"
	"strings"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/draft"
	"dynctl/providers/internal/pod"
)

// importGraph proposes a block with shared values hoisted, one without, and one
// that says everything in a patch.
func importGraph(body providers.Body) []providers.Draft {
	key := providers.KeyOf(body)
	version := providers.Field[string](body, "apiVersion")
	if key.Kind != dgd.Kind || version != dgd.Alpha && version != dgd.Beta {
		return nil
	}
	view := dgd.Read(body)
	g := &graph{name: key.Name, namespace: key.Namespace}
	bare := g.draft(body)
	draft.Set(&bare, "patch", g.residual(body))

	g.adopt(view)
	if view.Alpha {
		// A map has no order, so give the one in which people write graphs.
		slices.SortStableFunc(view.Components, func(a, b dgd.Component) int { return cmp.Compare(rank(a), rank(b)) })
	}
	var components []providers.Draft
	for _, c := range view.Components {
		p, d := importComponent(g, c)
		g.parts, components = append(g.parts, p), append(components, d)
	}
	plain, hoisted := g.draft(body), g.draft(body)
	plain.Blocks = components
	hoist(&hoisted, components)
	residual := g.residual(body)
	draft.Set(&plain, "patch", residual)
	draft.Set(&hoisted, "patch", residual)
	return []providers.Draft{hoisted, plain, bare}
}

func rank(c dgd.Component) int {
	return cmp.Or(map[string]int{"frontend": 1, "prefill": 3, "worker": 4, "decode": 5}[c.Type], 2)
}

// adopt takes what the graph's own attributes can say.
func (g *graph) adopt(view dgd.Graph) {
	if slices.Contains(dgd.Backends, view.Backend()) {
		g.backend = view.Backend()
	}
	if backend, _ := view.Annotation(dgd.DiscoveryBackend); backend == "kubernetes" || backend == "etcd" {
		g.discovery = backend
	}
	if id := providers.Field[string](view.Spec, "restart", "id"); id != "" {
		g.restartID = id
	}
	g.env = namedItems(view.EnvAt().Get(view.Body))
	for _, pvc := range providers.Field[[]any](view.Spec, "pvcs") {
		if name := providers.Field[string](pvc, "name"); view.Alpha && name != "" {
			g.pvcs = append(g.pvcs, name)
		}
	}
}

// draft writes the graph's own attributes.
func (g *graph) draft(body providers.Body) providers.Draft {
	if g.discovery != "" {
		body = providers.NewPath("metadata", "annotations", dgd.DiscoveryBackend).With(body, nil)
	}
	d := draft.Meta(body)
	d.Type = "graph"
	draft.Set(&d, "api_version", strings.TrimPrefix(providers.Field[string](body, "apiVersion"), dgd.Group+"/"))
	draft.Set(&d, "backend", g.backend)
	draft.Set(&d, "discovery_backend", g.discovery)
	draft.Set(&d, "restart_id", g.restartID)
	draft.Set(&d, "pvcs", g.pvcs)
	draft.Set(&d, "env", pod.ImportEnv(g.env))
	return d
}

// residual is the patch for all that neither attributes nor components say.
func (g *graph) residual(wanted providers.Body) providers.Body {
	rest := func(body providers.Body) providers.Body {
		metadata := without(providers.Field[providers.Body](body, "metadata"), "name", "namespace", "labels", "annotations")
		return overlay(body, providers.Body{"metadata": metadata})
	}
	return draft.Residual(rest(g.render(providers.Field[string](wanted, "apiVersion"))), rest(wanted))
}
