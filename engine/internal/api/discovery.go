package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Resource is a kind in one version, as the server serves it.
type Resource struct {
	Group, Version, Kind, Plural string
	Namespaced                   bool
}

// The resources that dynctl itself uses.
var (
	Namespaces = Resource{Version: "v1", Kind: "Namespace", Plural: "namespaces"}
	ConfigMaps = Resource{Version: "v1", Kind: "ConfigMap", Plural: "configmaps", Namespaced: true}
	Quotas     = Resource{Version: "v1", Kind: "ResourceQuota", Plural: "resourcequotas", Namespaced: true}
	Leases     = Resource{Group: "coordination.k8s.io", Version: "v1", Kind: "Lease", Plural: "leases", Namespaced: true}
	CRDs       = Resource{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition", Plural: "customresourcedefinitions"}
)

// APIVersion is "group/version", or "v1".
func (r Resource) APIVersion() string { return strings.TrimPrefix(r.Group+"/"+r.Version, "/") }

func (r Resource) path(namespace, name string) string {
	path := "/apis/" + r.APIVersion()
	if r.Group == "" {
		path = "/api/" + r.Version
	}
	if r.Namespaced {
		path += "/namespaces/" + url.PathEscape(namespace)
	}
	return strings.TrimSuffix(path+"/"+r.Plural+"/"+url.PathEscape(name), "/")
}

// Catalog is what the server serves.
type Catalog struct {
	// kinds holds each group and kind's versions, the preferred one first.
	kinds map[[2]string][]Resource
	// Listable holds the preferred version of each kind that can be listed and written.
	Listable []Resource
	// Aliases holds each resource's other names.
	Aliases map[Resource][]string
	// Groups is false for a group whose server does not answer.
	Groups map[string]bool
}

// Versions returns the versions in which a kind is served.
func (c *Catalog) Versions(group, kind string) []Resource { return c.kinds[[2]string{group, kind}] }

type discoveryDocument struct {
	Kind  string
	Items []struct {
		Metadata struct{ Name string }
		Versions []struct {
			Version, Freshness string
			Resources          []struct {
				Resource, Scope   string
				ResponseKind      struct{ Kind string }
				ShortNames, Verbs []string
			}
		}
	}
}

const aggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList"

// Discover reads the catalog in two requests.
func (c *Client) Discover(ctx context.Context) (*Catalog, error) {
	var documents [2]discoveryDocument
	group, ctx := errgroup.WithContext(ctx)
	for i, path := range []string{"/api", "/apis"} {
		group.Go(func() error {
			return c.do(ctx, request{method: http.MethodGet, path: path, accept: aggregated}, func(data []byte) error {
				if json.Unmarshal(data, &documents[i]) != nil || documents[i].Kind != "APIGroupDiscoveryList" {
					return fmt.Errorf("the server at %s is not Kubernetes 1.27 or later: it lacks aggregated discovery", c.Server)
				}
				return nil
			})
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	catalog := &Catalog{kinds: map[[2]string][]Resource{}, Aliases: map[Resource][]string{}, Groups: map[string]bool{}}
	for _, g := range slices.Concat(documents[0].Items, documents[1].Items) {
		catalog.Groups[g.Metadata.Name] = true
		for _, v := range g.Versions {
			if v.Freshness == "Stale" {
				catalog.Groups[g.Metadata.Name] = false
			}
			for _, r := range v.Resources {
				resource := Resource{g.Metadata.Name, v.Version, r.ResponseKind.Kind, r.Resource, r.Scope == "Namespaced"}
				id := [2]string{resource.Group, resource.Kind}
				if len(catalog.kinds[id]) == 0 && slices.Contains(r.Verbs, "list") && slices.Contains(r.Verbs, "patch") {
					catalog.Listable = append(catalog.Listable, resource)
				}
				catalog.kinds[id], catalog.Aliases[resource] = append(catalog.kinds[id], resource), r.ShortNames
			}
		}
	}
	return catalog, nil
}
