// Package revision reads the counter behind a secret's restart_on_change. A
// counter, unlike a hash, tells nothing about the value.
package revision

import (
	"strconv"

	"dynctl/providers"
)

// Annotation holds the counter on the Secret.
const Annotation = "secrets.dynctl.dev/revision"

// Of returns how often a Secret's data changed under restart_on_change.
func Of(secret providers.Body) int64 {
	n, err := strconv.ParseInt(providers.Field[string](secret, "metadata", "annotations", Annotation), 10, 64)
	if err != nil || n < 0 {
		return 0
	}
	return n
}
