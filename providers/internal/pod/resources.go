package pod

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"dynctl/providers"
	"dynctl/providers/internal/patch"
	"dynctl/providers/internal/quantity"
	"dynctl/schema"
)

// ResourcesSpec defines the resources block.
var ResourcesSpec = &schema.Spec{
	Type: "resources",
	Doc:  "The main container's resources. Quantities are written in their canonical form.",
	Attrs: []schema.Attr{
		{Name: "requests", Type: schema.StringMap, Doc: "Quantities by resource name, such as `{ cpu = 0.5, memory = \"8Gi\" }`."},
		{Name: "limits", Type: schema.StringMap, Doc: "Quantities by resource name."},
		{Name: "claims", Type: schema.List, Doc: "The pod's resource claims that the container uses: names, or `{ name, request }`."},
	},
}

// Resources turns a resources block, which may be nil, into a container's
// resources. The result and its maps are the caller's own; it is never nil.
func Resources(b *schema.Block) (providers.Body, hcl.Diagnostics) {
	out := providers.Body{}
	var diags hcl.Diagnostics
	for _, section := range []string{"requests", "limits"} {
		v := b.Get(section)
		if len(v.Map()) == 0 {
			continue
		}
		amounts := make(providers.Body, len(v.Map()))
		for _, name := range slices.Sorted(maps.Keys(v.Map())) {
			given, _ := v.Map()[name].(string)
			switch text, err := quantity.Canonical(given); {
			case err == nil:
				amounts[name] = b.Derive(v, text)
			case given == schema.Unavailable:
				amounts[name] = given
			case b.Sensitive(given):
				diags = append(diags, schema.Errorf(v.At(name).Range, "Invalid quantity", "%s.%s has a sensitive value that is not a quantity.", section, name))
			default:
				diags = append(diags, schema.Errorf(v.At(name).Range, "Invalid quantity", "%s.%s %s.", section, name, err))
			}
		}
		out[section] = amounts
	}
	var claims []any
	for i, raw := range b.Get("claims").List() {
		claim, _ := raw.(providers.Body)
		if name, ok := raw.(string); ok {
			claim = providers.Body{"name": name}
		}
		if providers.Field[string](claim, "name") != "" {
			claims = append(claims, patch.Apply(nil, claim))
		} else if raw != nil {
			diags = append(diags, schema.Errorf(b.Get("claims").Index(i).Range, "Invalid claims", "Each claim is a name, or an object with a name."))
		}
	}
	if claims != nil {
		out["claims"] = claims
	}
	return out, diags
}

// IsGPU reports whether an extended resource counts accelerators.
func IsGPU(resource string) bool {
	domain, name, _ := strings.Cut(resource, "/")
	switch name {
	case "gpu", "pgpu", "vgpu", "tpu", "gaudi", "neuron":
		return true
	case "i915", "xe":
		return domain == "gpu.intel.com"
	}
	return domain == "nvidia.com" && (strings.HasPrefix(name, "mig-") || strings.HasPrefix(name, "gpu."))
}

// GPUs counts the accelerators that one pod holds, by resource name, as the
// scheduler does. It is nil if there are none.
func GPUs(podSpec providers.Body) map[string]int64 {
	var total map[string]int64
	for _, field := range []string{"containers", "initContainers"} {
		for _, c := range providers.Field[[]any](podSpec, field) {
			beside := field == "containers" || providers.Field[string](c, "restartPolicy") == "Always"
			for name, n := range containerGPUs(c) {
				if total == nil {
					total = map[string]int64{}
				}
				if beside {
					n += total[name]
				}
				total[name] = max(total[name], n)
			}
		}
	}
	return total
}

func containerGPUs(container any) map[string]int64 {
	var out map[string]int64
	for _, section := range []string{"requests", "limits"} {
		for name, amount := range providers.Field[providers.Body](container, "resources", section) {
			if !IsGPU(name) {
				continue
			}
			if q, err := quantity.Parse(amount); err == nil && q.Sign() > 0 {
				if out == nil {
					out = map[string]int64{}
				}
				out[name] = q.Value()
			}
		}
	}
	return out
}
