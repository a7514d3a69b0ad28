package status

import (
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/json"

	"dynctl/providers"
	"dynctl/schema"
)

func TestSpecHashIsTheOperators(t *testing.T) {
	for text, want := range map[string]string{
		`null`: "44136fa355b3", `{}`: "44136fa355b3", `{"b":1,"a":2}`: "d3626ac30a87",
		`{"e":[{"name":"b"},{"name":"a"}]}`: "4ce60e1c80e8", `{"e":[{"name":"a"},{"name":"b"}]}`: "4ce60e1c80e8",
		`{"e":[{"k":"b"},{"k":"a"}]}`: "e9186ecc232f", `{"e":[{"k":"a"},{"k":"b"}]}`: "4c8239aaa33e",
		`{"e":[{"z":1},{"a":1}]}`: "8ab17530fb0f",
		`{"n":9007199254740993}`:  "66c87d9cb301", `{"n":9007199254740992}`: "66c87d9cb301",
	} {
		var spec any
		if err := json.Unmarshal([]byte(text), &spec); err != nil {
			t.Fatal(err)
		}
		if got, err := specHash(spec); err != nil || !strings.HasPrefix(got, want) {
			t.Errorf("%s: %s, %v; want %s", text, got, err, want)
		}
	}
	if _, err := specHash("text"); err == nil {
		t.Error("a spec that is no object was hashed")
	}
}

func TestHandEdit(t *testing.T) {
	for _, c := range []struct {
		hash, applied string
		live          int64
		edited        bool
	}{{"", "1", 2, false}, {"h", "", 2, false}, {"h", "x", 2, false}, {"h", "1", 2, true}, {"h", "2", 2, false}, {"h", "3", 2, false}, {"h", "-1", 0, false}} {
		annotations := providers.Body{"nvidia.com/last-applied-hash": c.hash, "nvidia.com/last-applied-generation": c.applied}
		if _, edited := handEdit(providers.Body{"metadata": providers.Body{"generation": c.live, "annotations": annotations}}); edited != c.edited {
			t.Errorf("%+v: edited is %v", c, edited)
		}
	}
}

func TestRecordedChild(t *testing.T) {
	text, err := os.ReadFile("../../../../../shared/upstream/recorded/child-dcd-untouched.yaml")
	if err != nil {
		t.Skip("SKIPPED: ../shared/upstream is not there")
	}
	docs, problem := schema.DecodeYAML(text)
	if problem != nil {
		t.Fatal(problem)
	}
	child := providers.Field[providers.Body](docs[0].Value)
	if _, edited := handEdit(child); edited {
		t.Error("an untouched child counts as edited")
	}
	child = providers.NewPath("metadata", "generation").With(child, int64(3))
	if e, _ := handEdit(child); !e.Restored {
		t.Error("the recorded spec does not have its recorded hash")
	}
	if e, edited := handEdit(providers.NewPath("spec", "replicas").With(child, int64(9))); !edited || e.Restored {
		t.Errorf("a scaled child is %+v", e)
	}
}
