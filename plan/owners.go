package plan

import (
	"bytes"
	"slices"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v4/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v4/value"

	"dynctl/providers"
)

// claim is a path that a manager owns, in the live object's version.
type claim struct {
	by   *manager
	path providers.Path
	// leaf is set when nothing below the path is claimed apart: a scalar, or
	// an atomic list or map.
	leaf bool
}

// owners answers who owns a path of a live object.
type owners struct {
	live   *Live
	kind   *providers.Kind
	claims []claim
	parsed bool
	// untranslated is an outsider who wrote the spec in another version.
	untranslated *manager
}

// ownership is what managedFields says of a path.
type ownership struct {
	ours bool
	// other is the latest manager besides dynctl, or nil.
	other *manager
	// atomic is the list or map that is owned as a whole, if the path is in one.
	atomic providers.Path
}

func fieldSet(m *manager) *fieldpath.Set {
	set := &fieldpath.Set{}
	if set.FromJSON(bytes.NewReader(m.Fields)) != nil {
		return &fieldpath.Set{}
	}
	return set
}

func (o *owners) parse() {
	o.parsed = true
	version := providers.Field[string](o.live.Body, "apiVersion")
	for i := range o.live.managers {
		m := &o.live.managers[i]
		// before-first-apply is the server's name for nobody.
		if m.Subresource == "status" || m.Name == "before-first-apply" {
			continue
		}
		foreignVersion := m.APIVersion != version && o.kind.Translate != nil
		body := o.live.Body
		if foreignVersion {
			body = nil
		}
		walkSet(fieldSet(m), nil, body, func(p providers.Path, leaf bool) {
			paths := []providers.Path{p}
			if foreignVersion && p[0].Name == "spec" {
				paths = o.kind.Translate(p, version)
				if m.Name != FieldManager && !matchAny(o.kind.Controllers, m.Name) {
					o.untranslated = m
				}
			}
			for _, p := range paths {
				o.claims = append(o.claims, claim{m, p, leaf})
			}
		})
	}
}

// walkSet visits a field set's members, naming list items as live's paths do.
func walkSet(set *fieldpath.Set, at providers.Path, live any, visit func(p providers.Path, leaf bool)) {
	set.Members.Iterate(func(e fieldpath.PathElement) {
		if p, _, ok := follow(e, at, live); ok {
			_, hasChildren := set.Children.Get(e)
			visit(p, !hasChildren)
		}
	})
	set.Children.Iterate(func(e fieldpath.PathElement) {
		children, _ := set.Children.Get(e)
		if p, inner, ok := follow(e, at, live); ok {
			walkSet(children, p, inner, visit)
		}
	})
}

func follow(e fieldpath.PathElement, at providers.Path, live any) (providers.Path, any, bool) {
	if e.FieldName != nil {
		return at.Field(*e.FieldName), providers.Field[any](live, *e.FieldName), true
	}
	if e.Key == nil || len(*e.Key) == 0 || len(at) == 0 {
		return at, nil, len(at) > 0 // a set's value or an index: the list stands for it
	}
	list, _ := live.([]any)
	i := slices.IndexFunc(list, func(item any) bool {
		return !slices.ContainsFunc(*e.Key, func(f value.Field) bool {
			have := providers.Field[any](item, f.Name)
			return have != nil && !equal(have, f.Value.Unstructured())
		})
	})
	if i < 0 {
		first := (*e.Key)[0]
		return at.Item(first.Name, strings.Trim(value.ToString(first.Value), `"`)), nil, true
	}
	if key := providers.ItemKey(at[len(at)-1].Name, list); key != "" {
		return at.Item(key, providers.ItemName(list[i], key)), list[i], true
	}
	return at.Index(i), list[i], true
}

// of finds the closest claims: on the path itself, else below it, else on the
// nearest atomic parent.
func (o *owners) of(p providers.Path) ownership {
	if !o.parsed {
		o.parse()
	}
	p = o.respell(p)
	var out ownership
	best := 0
	for _, c := range o.claims {
		rank := 0
		switch {
		case slices.Equal(c.path, p) && (c.leaf || p[len(p)-1].Key != ""):
			rank = len(p) + 2
		case c.path.Under(p):
			rank = len(p) + 1
		case c.leaf && p.Under(c.path):
			rank = len(c.path)
		}
		if rank == 0 || rank < best {
			continue
		}
		if rank > best {
			best, out = rank, ownership{}
		}
		if rank < len(p) {
			out.atomic = c.path
		}
		if c.by.Name == FieldManager {
			out.ours = true
		} else if out.other == nil || c.by.Time > out.other.Time {
			out.other = c.by
		}
	}
	return out
}

// respell names a path's items as the live object alone would: a comparison
// may have needed another key.
func (o *owners) respell(p providers.Path) providers.Path {
	if found := p.Expand(o.live.Body); len(found) == 1 {
		return found[0]
	}
	return p
}

// interactive holds the managers that are a person at a tool.
var interactive = []string{"kubectl*", "oc", "k9s*", "lens*", "openlens*", "freelens*", "node-fetch*", "headlamp*", "dashboard",
	"mozilla*", "chrome*", "safari*", "firefox*", "curl*", "wget*", "httpie*", "postman*"}

func isInteractive(name string) bool { return matchAny(interactive, strings.ToLower(name)) }
