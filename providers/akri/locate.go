package akri

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"dynctl/providers"
	"dynctl/schema"
)

// locate finds the source of a path. The path may go on into the details, as
// if they were not text.
func locate(b *schema.Block, p providers.Path) hcl.Range {
	if len(p) < 2 || p[0].Name != "spec" {
		return hcl.Range{}
	}
	switch field := p[1].Name; {
	case field == "capacity":
		return b.Get("capacity").Range
	case field == "brokerProperties":
		return p[2:].In(b.Get("properties")).Range
	case p.Under(propertiesPath):
		return namedIn(b.Get("discovery_properties"), p[len(propertiesPath):])
	case p.Under(handlerPath):
		return locateHandler(handlerBlocks(b)[0], p[min(len(p), len(detailsPath)):])
	case p.Under(brokerPath):
		return locateBroker(b.Child("broker"), p)
	case strings.HasSuffix(field, "ServiceSpec"):
		for i, s := range servicesIn(b, strings.TrimSuffix(field, "ServiceSpec")) {
			if len(p) < 4 || p[3].Name == s.Label || p[3].IsIndex() && p[3].Name == strconv.Itoa(i) {
				return s.Get(strings.Replace(p[len(p)-1].Name, "targetPort", "target_port", 1)).Range
			}
		}
	}
	return hcl.Range{}
}

// namedIn follows a path into a list that may have been written as a map.
func namedIn(v schema.Value, rest providers.Path) hcl.Range {
	if len(rest) > 0 && v.Map() != nil {
		return v.At(rest[0].Name).Range
	}
	return rest.In(v).Range
}

func locateHandler(b *schema.Block, rest providers.Path) hcl.Range {
	h := typedHandler(b)
	if len(rest) == 0 && h != nil {
		return b.Range
	}
	if h == nil {
		return rest.In(b.Get("details")).Range
	}
	for _, s := range h.settings {
		if f := b.Child(s.Name); rest.Under(s.at) && f != nil {
			return f.Range
		} else if rest.Under(s.at) {
			return rest[len(s.at):].In(b.Get(s.Name)).Range
		}
	}
	return b.Range
}

func locateBroker(b *schema.Block, p providers.Path) hcl.Range {
	i := slices.IndexFunc([]providers.Path{podBrokerPath, jobBrokerPath}, p.Under)
	if b == nil || i < 0 {
		return b.Get("backoff_limit").Range
	}
	rest := p[len([]providers.Path{podBrokerPath, jobBrokerPath}[i]):]
	if v := b.Get("pod_patch"); len(rest) > 0 && rest.Get(v.Raw) != nil {
		return rest.In(v).Range
	}
	if len(rest) < 3 || rest[0].Name != "containers" {
		return b.Range
	}
	rest = rest[2:]
	switch v := b.Get("container_patch"); {
	case rest.Get(v.Raw) != nil:
		return rest.In(v).Range
	case rest[0].Name == "resources" && len(rest) > 1 && b.Child("resources") != nil:
		return rest[2:].In(b.Child("resources").Get(rest[1].Name)).Range
	}
	return namedIn(b.Get(rest[0].Name), rest[1:])
}
