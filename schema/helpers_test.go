package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
)

// testSpecs is a small language: one app, and boxes that hold parts.
var testSpecs = []*Spec{
	{
		Type: "app", Attrs: []Attr{{Name: "name", Type: String, Required: true, Public: true}},
		Export: func(b *Block) map[string]string { return map[string]string{"name": b.Get("name").Str()} },
	},
	{
		Type: "box", Label: "name",
		Attrs: []Attr{
			{Name: "any", Type: Any}, {Name: "text", Type: String}, {Name: "size", Type: Int}, {Name: "open", Type: Bool},
			{Name: "tags", Type: Strings}, {Name: "env", Type: StringMap}, {Name: "object", Type: Object}, {Name: "list", Type: List},
			{Name: "in", Type: Ref}, {Name: "near", Type: Refs}, {Name: "title", Type: String, Public: true},
			{Name: "colour", Type: String, OneOf: []string{"red", "green"}},
			{Name: "word", Type: String, Check: func(s string) error {
				if strings.ContainsAny(s, " \x00") {
					return errors.New("must be one word, not " + s)
				}
				return nil
			}},
			{Name: "data", Type: StringMap, Secret: true}, {Name: "from_env", Type: EnvValues, Secret: true}, {Name: "from_files", Type: FileData, Secret: true},
		},
		Blocks: []*Spec{
			{Type: "lid", Attrs: []Attr{{Name: "any", Type: Any}}},
			{
				Type: "part", Label: "name", Attrs: []Attr{{Name: "any", Type: Any, Required: true}},
				Blocks: []*Spec{{Type: "screw", Label: "name", Attrs: []Attr{{Name: "any", Type: Any}}}},
			},
		},
		Export: func(b *Block) map[string]string {
			return map[string]string{"name": b.Label, "text": b.Get("text").Str()}
		},
	},
}

type files map[string]string

// write saves the files, with an app block unless app.hcl is among them.
func (f files) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	save := func(name, text string) {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	save("app.hcl", `app { name = "test" }`)
	for name, text := range f {
		save(name, text)
	}
	return dir
}

func (f files) load(t testing.TB, o Options) (*Config, hcl.Diagnostics) {
	t.Helper()
	o.Dir, o.Specs, o.Inputs = f.write(t), testSpecs, slices.Clone(o.Inputs)
	for i, in := range o.Inputs {
		if in.File != "" {
			o.Inputs[i].File = filepath.Join(o.Dir, in.File)
		}
	}
	return Load(o)
}

var marker = regexp.MustCompile(`# (error|warning): (.*)`)

// check loads the files, and requires exactly the diagnostics that their lines
// announce with "# error: TEXT" or "# warning: TEXT".
func (f files) check(t *testing.T, o Options) *Config {
	t.Helper()
	config, diags := f.load(t, o)
	for name, text := range f {
		for i, line := range strings.Split(text, "\n") {
			m := marker.FindStringSubmatch(line)
			if m == nil {
				continue
			}
			at := slices.IndexFunc(diags, func(d *hcl.Diagnostic) bool {
				return d.Subject != nil && strings.HasSuffix(filepath.ToSlash(d.Subject.Filename), "/"+name) && d.Subject.Start.Line == i+1 &&
					(d.Severity == hcl.DiagWarning) == (m[1] == "warning") && strings.Contains(d.Summary+": "+d.Detail, m[2])
			})
			if at < 0 {
				t.Errorf("%s:%d: no %s with %q", name, i+1, m[1], m[2])
				continue
			}
			diags = slices.Delete(diags, at, at+1)
		}
	}
	for _, d := range diags {
		t.Errorf("unexpected: %s", d)
	}
	return config
}

func check(t *testing.T, src string) *Config {
	t.Helper()
	return files{"main.hcl": src}.check(t, Options{})
}

func find(t *testing.T, c *Config, address string) *Block {
	t.Helper()
	i := slices.IndexFunc(c.Blocks, func(b *Block) bool { return b.Address == address })
	if i < 0 {
		t.Fatalf("no block %s among %v", address, addresses(c))
	}
	return c.Blocks[i]
}

func addresses(c *Config) []string {
	var out []string
	for _, b := range c.Blocks {
		if b.Type != "app" {
			out = append(out, b.Address)
		}
	}
	return out
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func asJSON(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func allText(diags hcl.Diagnostics) string {
	var b strings.Builder
	for _, d := range diags {
		fmt.Fprintln(&b, d)
	}
	return b.String()
}

func mentions(t *testing.T, diags hcl.Diagnostics, want string) {
	t.Helper()
	if text := allText(diags); !diags.HasErrors() || !strings.Contains(text, want) {
		t.Errorf("want an error with %q, got: %.2000s", want, text)
	}
}
