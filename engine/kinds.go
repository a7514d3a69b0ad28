package engine

import (
	"fmt"
	"slices"
	"strings"

	"dynctl/engine/internal/api"
	"dynctl/providers"
)

// kinds finds where a kind is served: by the cluster now, or once this
// configuration's CRDs are in.
type kinds struct {
	*api.Catalog
	registry *providers.Registry
	// declared holds the versions of the configuration's own CRDs, and crds their keys.
	declared map[[2]string][]api.Resource
	crds     map[[2]string]providers.Key
}

func newKinds(catalog *api.Catalog, registry *providers.Registry, objects []*providers.Object) *kinds {
	k := &kinds{catalog, registry, map[[2]string][]api.Resource{}, map[[2]string]providers.Key{}}
	for _, o := range objects {
		if o.Key.Group != api.CRDs.Group || o.Key.Kind != api.CRDs.Kind {
			continue
		}
		spec := func(keys ...string) string { return providers.Field[string](o.Body["spec"], keys...) }
		id := [2]string{spec("group"), spec("names", "kind")}
		k.crds[id] = o.Key
		for _, v := range providers.Field[[]any](o.Body, "spec", "versions") {
			if providers.Field[bool](v, "served") {
				k.declared[id] = append(k.declared[id], api.Resource{
					Group: id[0], Version: providers.Field[string](v, "name"), Kind: id[1], Plural: spec("names", "plural"), Namespaced: spec("scope") != "Cluster",
				})
			}
		}
	}
	return k
}

func kindOf(key providers.Key) [2]string { return [2]string{key.Group, key.Kind} }

// pick returns the first of the apiVersions that is among the resources.
func pick(resources []api.Resource, apiVersions ...string) (api.Resource, bool) {
	for _, want := range apiVersions {
		if i := slices.IndexFunc(resources, func(r api.Resource) bool { return r.APIVersion() == want }); i >= 0 {
			return resources[i], true
		}
	}
	return api.Resource{}, false
}

// readable returns the version in which to read a kind: the first of those
// given that is served now, or else the best one. It is false if there is none.
func (k *kinds) readable(key providers.Key, apiVersions ...string) (api.Resource, bool) {
	served := k.Versions(key.Group, key.Kind)
	if r, ok := pick(served, slices.Concat(apiVersions, k.registry.Kind(key).Versions)...); ok || len(served) == 0 {
		return r, ok
	}
	return served[0], true
}

// writable returns the first of the apiVersions that can be written.
func (k *kinds) writable(key providers.Key, apiVersions ...string) (api.Resource, error) {
	served := slices.Concat(k.Versions(key.Group, key.Kind), k.declared[kindOf(key)])
	if r, ok := pick(served, apiVersions...); ok {
		return r, nil
	}
	name := strings.TrimSuffix(key.Kind+"."+key.Group, ".")
	if len(served) > 0 {
		var have []string
		for _, r := range served {
			have = append(have, r.APIVersion())
		}
		return api.Resource{}, fmt.Errorf("the cluster serves %s as %s, not as %s", key.Kind, strings.Join(have, " and "), apiVersions[0])
	}
	if err := k.outage(key); err != nil {
		return api.Resource{}, err
	}
	if install := k.registry.Kind(key).Install; install != "" {
		return api.Resource{}, fmt.Errorf("the cluster has no CRD for %s; install %s", name, strings.TrimPrefix(install, "install "))
	}
	return api.Resource{}, fmt.Errorf("the cluster has no kind %s; check the spelling, install its operator, or declare its CRD in a manifest", name)
}

// outage is an error if a kind seems absent only because its server is down.
func (k *kinds) outage(key providers.Key) error {
	if up, known := k.Groups[key.Group]; known && !up {
		return fmt.Errorf("the server of the API group %s does not answer", key.Group)
	}
	return nil
}

func (k *kinds) serves(group string) bool {
	for id := range k.declared {
		if id[0] == group {
			return true
		}
	}
	return k.Groups[group]
}

// versionsOf lists the apiVersions that a declared object can take.
func versionsOf(o *providers.Object) []string {
	if len(o.Versions) > 0 {
		return o.Versions
	}
	return []string{providers.Field[string](o.Body, "apiVersion")}
}

func refTo(r api.Resource, key providers.Key) api.Ref {
	return api.Ref{Resource: r, Namespace: key.Namespace, Name: key.Name}
}
