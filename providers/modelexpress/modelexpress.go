// Package modelexpress provides the model_metadata block, the model_name
// function, what is known of ModelExpress's records, and their section of
// status. It does no I/O.
package modelexpress

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"dynctl/providers"
)

const (
	group      = "modelexpress.nvidia.com"
	apiVersion = group + "/v1alpha1"
	// rankLabel marks a tensor ConfigMap.
	rankLabel  = group + "/worker"
	tensorsKey = "tensors.json"
)

// New returns the provider.
func New() providers.Provider {
	return providers.Provider{
		Blocks:  []*providers.Block{{Spec: metadataSpec, Render: renderMetadata}},
		Kinds:   []*providers.Kind{metadataKind(), cacheEntryKind()},
		Reports: []providers.Report{{Name: "modelexpress", Lookups: reportLookups, Build: buildReport}},
		Functions: map[string]function.Function{"model_name": function.New(&function.Spec{
			Description: "A model's name as ModelExpress sanitises it: `deepseek-ai/DeepSeek-V3` gives `deepseek-ai-deepseek-v3`.",
			Params:      []function.Parameter{{Name: "source", Type: cty.String}},
			Type:        function.StaticReturnType(cty.String),
			Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
				return cty.StringVal(sanitize(args[0].AsString())), nil
			},
		})},
	}
}
