package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"dynctl/engine/internal/api"
	"dynctl/plan"
	"dynctl/providers"
)

// Export reads the objects named KIND/NAME in a namespace or, with no names, all
// of the kinds that wanted accepts. Each comes in the version that it was
// applied in, with its managedFields. The notes say what could not be read.
func (c *Cluster) Export(ctx context.Context, namespace string, names []string, wanted func(group, kind string) bool) (bodies []providers.Body, notes []string, err error) {
	catalog, err := c.client.Discover(ctx)
	if err != nil {
		return nil, nil, err
	}
	k := newKinds(catalog, c.registry, nil)
	refs, err := k.resolve(namespace, names)
	for _, r := range catalog.Listable {
		if len(names) == 0 && r.Namespaced && wanted(r.Group, r.Kind) {
			refs = append(refs, api.Ref{Resource: r, Namespace: namespace})
		}
	}
	if err != nil {
		return nil, nil, err
	}
	var mu sync.Mutex
	err = each(ctx, c.parallelism, refs, func(at api.Ref) error {
		key := providers.Key{Group: at.Group, Kind: at.Kind, Namespace: at.Namespace, Name: at.Name}
		found, err := c.lookOne(ctx, k, providers.Lookup{Key: key}, map[string]bool{at.Name: true})
		mu.Lock()
		defer mu.Unlock()
		switch {
		case at.Name == "" && api.Denied(err):
			notes = append(notes, fmt.Sprintf("%s objects are left out (%s)", at.Kind, err))
		case err != nil:
			return fmt.Errorf("reading %s: %w", at.Plural, err)
		case at.Name != "" && len(found) == 0:
			return fmt.Errorf("%s is not found", key)
		}
		bodies = append(bodies, wholes(found)...)
		return nil
	})
	slices.SortFunc(bodies, func(a, b providers.Body) int { return providers.KeyOf(a).Compare(providers.KeyOf(b)) })
	slices.Sort(notes)
	return slices.CompactFunc(bodies, func(a, b providers.Body) bool { return providers.KeyOf(a) == providers.KeyOf(b) }), notes, err
}

func wholes(objects []*plan.Live) []providers.Body {
	var out []providers.Body
	for _, live := range objects {
		out = append(out, live.Whole())
	}
	return out
}

// resolve reads KIND/NAME as kubectl does: a kind, plural or short name, with
// or without its group.
func (k *kinds) resolve(namespace string, names []string) ([]api.Ref, error) {
	var refs []api.Ref
	for _, text := range names {
		kind, name, _ := strings.Cut(text, "/")
		if name == "" {
			return nil, fmt.Errorf("%q is not KIND/NAME; a file goes after -f", text)
		}
		kind, group, grouped := strings.Cut(strings.ToLower(kind), ".")
		i := slices.IndexFunc(k.Listable, func(r api.Resource) bool {
			return (!grouped || r.Group == group) && (kind == strings.ToLower(r.Kind) || kind == r.Plural || slices.Contains(k.Aliases[r], kind))
		})
		if i < 0 {
			return nil, fmt.Errorf("the cluster has no kind %q", kind)
		}
		at := api.Ref{Resource: k.Listable[i], Name: name}
		if at.Namespaced {
			at.Namespace = namespace
		}
		refs = append(refs, at)
	}
	return refs, nil
}
