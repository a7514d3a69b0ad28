package dynamo_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"sigs.k8s.io/yaml"

	"dynctl/providers"
	"dynctl/providers/dynamo"
	"dynctl/providers/kube"
	"dynctl/schema"
)

const (
	alpha = "nvidia.com/v1alpha1"
	beta  = "nvidia.com/v1beta1"
)

var (
	registry  = providers.NewRegistry(dynamo.New(), kube.New())
	graphKind = kindOf("DynamoGraphDeployment")
)

func kindOf(name string) *providers.Kind {
	return registry.Kind(providers.Key{Group: "nvidia.com", Kind: name})
}

func loadWith(options schema.Options) (*providers.Stack, hcl.Diagnostics) {
	options.Specs, options.Functions = registry.Specs, registry.Functions
	config, diags := schema.Load(options)
	stack, more := registry.Render(config)
	return stack, append(diags, more...)
}

// load renders blocks in the namespace "ns".
func load(blocks string) (*providers.Stack, hcl.Diagnostics) {
	files := map[string][]byte{"main.hcl": []byte(blocks), "stack.hcl": []byte("stack {\nname = \"s\"\nnamespace = \"ns\"\n}\n")}
	return loadWith(schema.Options{Files: files, Env: []string{"HF_TOKEN=hf_example"}})
}

func render(t testing.TB, blocks string) *providers.Stack {
	t.Helper()
	stack, diags := load(blocks)
	if diags.HasErrors() {
		t.Fatal(diags.Errs())
	}
	return stack
}

func find(t testing.TB, stack *providers.Stack, kind string) *providers.Object {
	t.Helper()
	i := slices.IndexFunc(stack.Objects, func(o *providers.Object) bool { return o.Key.Kind == kind })
	if i < 0 {
		t.Fatalf("no %s was rendered", kind)
	}
	return stack.Objects[i]
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := schema.ReadText(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func documents(t testing.TB, text string) []providers.Body {
	t.Helper()
	docs, err := schema.DecodeYAML([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	var out []providers.Body
	for _, doc := range docs {
		out = append(out, providers.Field[providers.Body](doc.Value))
	}
	return out
}

func body(t testing.TB, text string) providers.Body { return documents(t, text)[0] }

func value(t testing.TB, text string) any { return body(t, "v: "+text)["v"] }

func path(t testing.TB, text string) providers.Path {
	t.Helper()
	p, err := providers.ParsePath(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func upstream(t testing.TB, parts ...string) string {
	t.Helper()
	dir := filepath.Join("..", "..", "..", "shared", "upstream")
	if _, err := os.Stat(dir); err != nil {
		t.Skip("SKIPPED: ../shared/upstream is not there")
	}
	return filepath.Join(append([]string{dir}, parts...)...)
}

func recorded(t testing.TB, name string) []providers.Body {
	t.Helper()
	return documents(t, read(t, upstream(t, "recorded", name+".yaml")))
}

func toYAML(t testing.TB, v any) string {
	t.Helper()
	text, err := yaml.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

// facts answers lookups from a list of objects.
type facts struct {
	groups, forbidden []string
	live, declared    []providers.Body
}

func (f facts) Serves(group string) bool { return slices.Contains(f.groups, group) }

func (f facts) Find(l providers.Lookup) ([]providers.Body, bool) {
	if slices.Contains(f.forbidden, l.Kind) {
		return nil, false
	}
	return slices.DeleteFunc(slices.Clone(f.live), func(b providers.Body) bool {
		key := providers.KeyOf(b)
		return key.Kind != l.Kind || key.Namespace != l.Namespace || l.Name != "" && key.Name != l.Name
	}), true
}

func (f facts) Declared(key providers.Key) providers.Body {
	for _, b := range f.declared {
		if providers.KeyOf(b) == key {
			return b
		}
	}
	return nil
}
