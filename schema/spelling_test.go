package schema

import (
	"strings"
	"testing"
)

func TestAttributeSpellings(t *testing.T) {
	specs := []*Spec{testSpecs[0], {
		Type: "box", Label: "name",
		Attrs:  []Attr{{Name: "size", Alias: "box_size", Type: Int, Required: true}},
		Blocks: []*Spec{{Type: "lid"}},
	}}
	for body, want := range map[string]string{
		"size = 1e19":            "at most 9223372036854775807",
		"size = 3":               "",
		"box_size = 3":           "",
		"size = 3\nbox_size = 3": "box_size is another name for size",
		"":                       `"size" is required`,
		"size = 3\nweight = 1":   "This block takes size, box_size, for_each, enabled, depends_on, lid { }.",
		"size = 3\nhandle {}":    "This block takes size,",
	} {
		config, diags := Load(Options{Dir: files{"main.hcl": "box \"b\" {\n" + body + "\n}"}.write(t), Specs: specs})
		if want != "" {
			if len(diags) != 1 || !strings.Contains(diags[0].Detail, want) {
				t.Errorf("%q: got %v, want %q", body, diags, want)
			}
		} else if len(diags) > 0 || config.Blocks[len(config.Blocks)-1].Get("size").Int() != 3 {
			t.Errorf("%q does not set size: %v", body, diags)
		}
	}
}
