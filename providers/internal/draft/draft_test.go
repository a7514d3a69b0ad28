package draft_test

import (
	"testing"

	"dynctl/providers/internal/draft"
	"dynctl/providers/internal/fixture"
)

func TestMeta(t *testing.T) {
	for metadata, want := range map[string]string{
		`{name: my-graph, labels: {}}`:                    ` "my_graph" {` + "\n}\n",
		`{name: qwen3.6, namespace: a, labels: {app: x}}`: ` "qwen3_6" {` + "\nname = \"qwen3.6\"\nnamespace = \"a\"\nlabels = {\"app\" = \"x\"}\n}\n",
		`{name: 70b}`: ` "_70b" {` + "\nname = \"70b\"\n}\n",
		`{name: a_b}`: ` "a_b" {` + "\nname = \"a_b\"\n}\n",
	} {
		fixture.Equal(t, fixture.HCL(draft.Meta(fixture.Body(t, "metadata: "+metadata))), want)
	}
}
