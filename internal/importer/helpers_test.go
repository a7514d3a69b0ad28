package importer

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"dynctl/internal/builtin"
	"dynctl/providers"
	"dynctl/schema"
)

var registry = builtin.Registry()

// decode reads YAML with kubectl's own decoder, which shares nothing with Read.
func decode(t testing.TB, text string) []providers.Body {
	t.Helper()
	var bodies []providers.Body
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		var raw runtime.RawExtension
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return bodies
		} else if err != nil {
			t.Fatal(err)
		}
		var body providers.Body
		if err := yaml.Unmarshal(raw.Raw, &body); err != nil {
			t.Fatal(err)
		}
		if len(body) > 0 {
			bodies = append(bodies, body)
		}
	}
}

func importText(t testing.TB, text string, opts Options) (string, []string) {
	t.Helper()
	bodies, err := Read("input.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	hcl, warnings, err := Import(registry, bodies, opts)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(hclwrite.Format(hcl), hcl) {
		t.Errorf("the output is not in canonical layout:\n%s", hcl)
	}
	return string(hcl), warnings
}

func load(text string) (*schema.Config, *providers.Stack, error) {
	config, diags := schema.Load(schema.Options{Files: map[string][]byte{"main.hcl": []byte(text)}, Specs: registry.Specs, Functions: registry.Functions})
	stack, more := registry.Render(config)
	if diags = append(diags, more...); diags.HasErrors() {
		return config, stack, diags
	}
	return config, stack, nil
}

var setByServer = []string{"uid", "generation", "creationTimestamp", "managedFields"}

// comparableForm drops what an import may change: nulls, Secret values, the
// spelling of Akri's details, and metadata that is empty or the server's.
func comparableForm(value any, field string) any {
	switch v := value.(type) {
	case providers.Body:
		out := providers.Body{}
		for key, item := range v {
			kept := comparableForm(item, key)
			entries, isMap := kept.(providers.Body)
			switch {
			case item == nil, key == lastApplied:
			case field == "metadata" && (isMap && len(entries) == 0 || slices.Contains(setByServer, key)):
			case v["kind"] == "Secret" && (key == "data" || key == "stringData"):
				for name := range entries {
					out["has "+name] = true
				}
			default:
				out[key] = kept
			}
		}
		return out
	case []any:
		out := []any{}
		for _, item := range v {
			if item != nil {
				out = append(out, comparableForm(item, ""))
			}
		}
		return out
	case string:
		var details providers.Body
		if field == "discoveryDetails" && yaml.Unmarshal([]byte(v), &details) == nil && len(details) > 0 {
			return comparableForm(details, "")
		}
	}
	return value
}

// rendersAs requires HCL to render as the wanted objects, and returns them.
func rendersAs(t testing.TB, hcl string, want []providers.Body) []*providers.Object {
	t.Helper()
	_, stack, err := load(hcl)
	if err != nil || len(stack.Objects) != len(want) {
		t.Fatalf("%d objects for %d: %v\n%s", len(stack.Objects), len(want), err, hcl)
	}
	for i, o := range stack.Objects {
		got := o.Body
		if providers.KeyOf(want[i]).Namespace == "" && o.Key.Namespace == stack.Namespace {
			got = namespacePath.With(got, nil)
		}
		if diff := cmp.Diff(comparableForm(want[i], ""), comparableForm(got, "")); diff != "" {
			t.Fatalf("%s differs (-want +got):\n%s\n%s", o.Address, diff, hcl)
		}
	}
	return stack.Objects
}

func holds(t testing.TB, text string, wanted ...string) {
	t.Helper()
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	for _, want := range wanted {
		if !strings.Contains(squeeze(text), squeeze(want)) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}
