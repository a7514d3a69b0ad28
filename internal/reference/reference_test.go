package reference

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"dynctl/internal/builtin"
	"dynctl/schema"
)

var update = flag.Bool("update", false, "rewrite docs/reference.md")

var registry = builtin.Registry()

func TestReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/reference.md"
	want := Markdown(registry)
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := schema.ReadText(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Split(string(got), "\n"), strings.Split(want, "\n")); diff != "" {
		t.Errorf("docs/reference.md is stale; run go test ./internal/reference -update\n%s", diff)
	}
}

func TestEverythingIsDocumented(t *testing.T) {
	var visit func(prefix string, specs []*schema.Spec)
	visit = func(prefix string, specs []*schema.Spec) {
		for _, spec := range specs {
			if spec.Doc == "" {
				t.Errorf("%s%s has no Doc", prefix, spec.Type)
			}
			for _, a := range spec.Attrs {
				if a.Doc == "" {
					t.Errorf("%s%s.%s has no Doc", prefix, spec.Type, a.Name)
				}
			}
			visit(prefix+spec.Type+".", spec.Blocks)
		}
	}
	visit("", registry.Specs)
}
