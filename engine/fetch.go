package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"dynctl/engine/internal/api"
	"dynctl/plan"
	"dynctl/providers"
)

// fewNames is how many objects are got one by one before a list is cheaper.
const fewNames = 3

// byName reads named objects of a collection, and leaves out those that are absent.
func (c *Cluster) byName(ctx context.Context, at api.Ref, names map[string]bool, metadataOnly bool) ([]*plan.Live, error) {
	read := api.Read{MetadataOnly: metadataOnly}
	if len(names) > fewNames {
		read.Keep = func(name string) bool { return names[name] }
		// Credentials may allow getting what they do not allow listing.
		if found, err := c.client.List(ctx, at, read); !api.Denied(err) {
			return found, err
		}
	}
	var found []*plan.Live
	var mu sync.Mutex
	err := each(ctx, fewNames, slices.Sorted(maps.Keys(names)), func(name string) error {
		live, err := c.client.Get(ctx, api.Ref{Resource: at.Resource, Namespace: at.Namespace, Name: name}, read)
		if mu.Lock(); live != nil {
			found = append(found, live)
		}
		mu.Unlock()
		return err
	})
	return found, err
}

// inAppliedVersion reads again, in the version that they were applied in, the
// objects of a kind whose versions differ in shape. choose says which may move.
func (c *Cluster) inAppliedVersion(ctx context.Context, k *kinds, at api.Ref, items []*plan.Live, choose func(name, apiVersion string) bool) ([]*plan.Live, error) {
	if !c.registry.Kind(providers.Key{Group: at.Group, Kind: at.Kind}).Converted {
		return items, nil
	}
	moved := map[api.Resource]map[string]bool{}
	items = slices.DeleteFunc(items, func(live *plan.Live) bool {
		r, served := pick(k.Versions(at.Group, at.Kind), live.AppliedVersion())
		if !served || r == at.Resource || !choose(live.Meta("name"), r.APIVersion()) {
			return false
		}
		if moved[r] == nil {
			moved[r] = map[string]bool{}
		}
		moved[r][live.Meta("name")] = true
		return true
	})
	for r, names := range moved {
		again, err := c.byName(ctx, api.Ref{Resource: r, Namespace: at.Namespace}, names, false)
		if err != nil {
			return nil, err
		}
		items = append(items, again...)
	}
	return items, nil
}

// answer is what a lookup found.
type answer struct {
	bodies []providers.Body
	denied bool
}

// facts implements providers.Facts.
type facts struct {
	kinds    *kinds
	answers  map[providers.Lookup]answer
	subjects map[providers.Key]*subject
	// denials says what could not be read.
	denials []string
}

func (f *facts) Serves(group string) bool { return f.kinds.serves(group) }

func (f *facts) Find(l providers.Lookup) ([]providers.Body, bool) {
	if s := f.subjects[l.Key]; s != nil && s.Object != nil {
		if s.Live == nil {
			return nil, s.Unreadable == ""
		}
		if l.MetadataOnly {
			return []providers.Body{s.Live.Body}, true
		}
		return []providers.Body{s.Live.Whole()}, true
	}
	a, asked := f.answers[l]
	return a.bodies, asked && !a.denied
}

func (f *facts) Declared(key providers.Key) providers.Body {
	switch s := f.subjects[key]; {
	case s == nil || s.Object == nil:
		return nil
	case s.Body != nil:
		return s.Body
	default:
		return s.Object.Body
	}
}

// look answers lookups, with one request or a few for each kind and namespace.
func (c *Cluster) look(ctx context.Context, f *facts, lookups map[providers.Lookup]bool) error {
	type batch struct {
		providers.Lookup
		named bool
	}
	batches := map[batch]map[string]bool{}
	for l := range lookups {
		b := batch{l, l.Name != ""}
		if b.Name = ""; batches[b] == nil {
			batches[b] = map[string]bool{}
		}
		batches[b][l.Name] = true
	}
	var mu sync.Mutex
	err := each(ctx, c.parallelism, slices.Collect(maps.Keys(batches)), func(b batch) error {
		found, err := c.lookOne(ctx, f.kinds, b.Lookup, batches[b])
		if err != nil && !api.Denied(err) {
			return fmt.Errorf("reading %s objects: %w", b.Kind, err)
		}
		mu.Lock()
		defer mu.Unlock()
		l := b.Lookup
		for l.Name = range batches[b] {
			f.answers[l] = answer{denied: err != nil}
		}
		if err != nil {
			f.denials = append(f.denials, fmt.Sprintf("%s objects were not looked at (%s)", b.Kind, err))
			return nil
		}
		slices.SortFunc(found, func(a, b *plan.Live) int { return cmp.Compare(a.Meta("name"), b.Meta("name")) })
		for _, live := range found {
			if b.named {
				l.Name = live.Meta("name")
			}
			f.answers[l] = answer{bodies: append(f.answers[l].bodies, live.Body)}
		}
		return nil
	})
	slices.Sort(f.denials)
	f.denials = slices.Compact(f.denials)
	return err
}

func (c *Cluster) lookOne(ctx context.Context, k *kinds, l providers.Lookup, names map[string]bool) (found []*plan.Live, err error) {
	r, served := k.readable(l.Key)
	if !served {
		return nil, nil
	}
	at := refTo(r, l.Key)
	if names[""] {
		found, err = c.client.List(ctx, at, api.Read{Selector: l.Selector, MetadataOnly: l.MetadataOnly})
	} else {
		found, err = c.byName(ctx, at, names, l.MetadataOnly)
	}
	if err != nil || l.MetadataOnly {
		return found, err
	}
	return c.inAppliedVersion(ctx, k, at, found, func(string, string) bool { return true })
}
