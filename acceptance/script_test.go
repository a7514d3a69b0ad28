package acceptance

import (
	"testing"

	"dynctl/acceptance/internal/harness"
)

// scriptCommands are added to those of harness.Scripts.
var scriptCommands = map[string]harness.Command{}

func TestScript(t *testing.T) {
	t.Parallel()
	harness.Scripts(t, "testdata/script", scriptCommands)
}
