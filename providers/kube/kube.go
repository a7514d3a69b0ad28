// Package kube provides the blocks secret and manifest, and what is known of
// Kubernetes' own kinds and of kinds that no other provider knows. It does no I/O.
package kube

import (
	"slices"

	"dynctl/providers"
	"dynctl/providers/internal/pod"
)

// New returns the provider. Register it last: manifest imports any kind.
func New() providers.Provider {
	return providers.Provider{
		Blocks:    []*providers.Block{secretBlock(), manifestBlock()},
		Kinds:     slices.Concat([]*providers.Kind{anyKind()}, dataKinds(), workloadKinds(), clusterKinds(), plainKinds()),
		Functions: pod.Functions,
	}
}
