package acceptance

import (
	"path/filepath"
	"slices"
	"testing"

	"dynctl/acceptance/internal/harness"
)

func TestExamples(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(harness.Root("examples", "*", "*.hcl"))
	harness.Check(t, err)
	for i := range files {
		files[i] = filepath.Dir(files[i])
	}
	if len(files) == 0 {
		t.Fatal("there are no examples")
	}
	// One at a time, since examples may share a namespace.
	for _, dir := range slices.Compact(files) {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			e := harness.Shared(t, harness.Default).EnvWithoutNamespace(t)
			e.Copy(dir)
			e.Dynctl("validate").Exits(0).Omits("Warning")
			e.Dynctl("fmt", "--check", "--diff").Exits(0)
			e.Dynctl("plan", "--detailed-exitcode").Exits(2)
			e.Dynctl("apply", "--auto-approve").Exits(0)
			e.Dynctl("plan", "--detailed-exitcode").Exits(0)
			e.Dynctl("destroy", "--auto-approve").Exits(0)
		})
	}
}
