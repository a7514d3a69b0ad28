// Package builtin registers the providers that dynctl ships with.
package builtin

import (
	"dynctl/providers"
	"dynctl/providers/akri"
	"dynctl/providers/dynamo"
	"dynctl/providers/kube"
	"dynctl/providers/modelexpress"
)

// Registry joins the providers. kube comes last, since its manifest block
// imports any kind.
func Registry() *providers.Registry {
	return providers.NewRegistry(dynamo.New(), modelexpress.New(), akri.New(), kube.New())
}
