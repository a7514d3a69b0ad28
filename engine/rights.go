package engine

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"dynctl/engine/internal/api"
	"dynctl/engine/internal/ledger"
	"dynctl/plan"
	"dynctl/providers"
)

// Right is one RBAC rule. With no Namespace it is for cluster-scoped objects.
type Right struct {
	Namespace, Group, Resource string
	// Name, if set, narrows the rule to one object.
	Name  string
	Verbs []string
}

// Access is what a job does with a stack.
type Access string

// ReadAccess is for plan and drift, WatchAccess for watch too, and WriteAccess
// for everything.
const (
	ReadAccess  Access = "read"
	WatchAccess Access = "watch"
	WriteAccess Access = "write"
)

// Rights lists the least rights for an access to a stack. Reading leaves Secrets out, which then are
// unchecked: the right to compare a secret is the right to see it.
func Rights(stack *providers.Stack, registry *providers.Registry, access Access) []Right {
	write := access == WriteAccess
	type target struct{ namespace, group, resource, name string }
	verbs := map[target][]string{}
	declared := newKinds(nil, registry, stack.Objects).declared
	grant := func(key providers.Key, subresource, name string, more ...string) {
		guess, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: key.Kind})
		plural := cmp.Or(registry.Kind(key).Plural, guess.Resource)
		if own := declared[kindOf(key)]; len(own) > 0 {
			if plural = own[0].Plural; !own[0].Namespaced {
				key.Namespace = ""
			}
		}
		if t := (target{key.Namespace, key.Group, plural + subresource, name}); write || key.Group != "" || key.Kind != "Secret" {
			verbs[t] = union(verbs[t], more)
		}
	}
	home := func(r api.Resource) providers.Key {
		return providers.Key{Group: r.Group, Kind: r.Kind, Namespace: stack.Namespace}
	}
	own := ledger.Ref(plan.Identity{Name: stack.Name}).Name
	grant(home(api.Namespaces), "", stack.Namespace, "get")
	grant(home(api.ConfigMaps), "", "", "get") // a split ledger's names are not known in advance
	if access != ReadAccess {
		grant(home(api.ConfigMaps), "", own, "list", "watch")
	}
	if write {
		grant(home(api.ConfigMaps), "", "", "list", "create", "delete")
		grant(home(api.ConfigMaps), "", own, "update")
		grant(home(api.Leases), "", "", "create")
		grant(home(api.Leases), "", own, "get", "update", "delete")
	}
	objects := map[providers.Key]bool{}
	for _, o := range stack.Objects {
		objects[o.Key] = true
	}
	for _, o := range stack.Objects {
		grant(o.Key, "", "", "get", "list")
		if o.Kind.GPUs != nil && len(o.Kind.GPUs(o.Body)) > 0 {
			grant(providers.Key{Kind: api.Quotas.Kind, Namespace: o.Key.Namespace}, "", "", "list")
		}
		lookups := o.Lookups
		if o.Kind.Needs != nil {
			lookups = slices.Concat(lookups, o.Kind.Needs(o.Body))
		}
		for _, l := range lookups {
			// Whether a Secret exists is not worth the right to read it.
			if objects[l.Key] || l.Kind == "Secret" {
				continue
			}
			if l.Name != "" {
				grant(l.Key, "", l.Name, "get")
			} else {
				grant(l.Key, "", "", "list")
			}
		}
		if access != ReadAccess {
			grant(o.Key, "", "", "watch")
		}
		if !write {
			continue
		}
		grant(o.Key, "", "", "create", "patch", "delete")
		if o.Status != nil {
			grant(o.Key, "/status", "", "patch")
		}
		if o.Kind.Children != nil {
			for _, l := range o.Kind.Children(o.Body) {
				grant(l.Key, "", "", "list", "watch")
			}
		}
	}
	var rights []Right
	for _, t := range slices.SortedFunc(maps.Keys(verbs), func(a, b target) int {
		return slices.Compare([]string{a.namespace, a.group, a.resource, a.name}, []string{b.namespace, b.group, b.resource, b.name})
	}) {
		broad := verbs[target{t.namespace, t.group, t.resource, ""}]
		needed := slices.DeleteFunc(slices.Clone(verbs[t]), func(verb string) bool { return t.name != "" && slices.Contains(broad, verb) })
		if len(needed) > 0 {
			rights = append(rights, Right{t.namespace, t.group, t.resource, t.name, needed})
		}
	}
	return rights
}

func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
