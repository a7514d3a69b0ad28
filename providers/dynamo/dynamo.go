// Package dynamo is the provider for NVIDIA Dynamo: the graph, model and
// worker_metadata blocks, what is known of Dynamo's kinds, and their part of the
// status command. It does no I/O.
package dynamo

import (
	"dynctl/providers"
	"dynctl/providers/dynamo/internal/blocks"
	"dynctl/providers/dynamo/internal/kinds"
	"dynctl/providers/dynamo/internal/status"
	"dynctl/providers/dynamo/internal/workers"
)

// New returns the provider.
func New() providers.Provider {
	return providers.Provider{
		Blocks:  []*providers.Block{blocks.Graph(), blocks.Model(), workers.Block()},
		Kinds:   append(kinds.All(), workers.Kind()),
		Reports: []providers.Report{status.Graphs(), workers.Report(), status.Models()},
	}
}
