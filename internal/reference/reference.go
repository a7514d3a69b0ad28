// Package reference writes docs/reference.md from the block definitions. Its
// test fails when that page is stale, and rewrites it under -update.
package reference

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"dynctl/providers"
	"dynctl/schema"
)

const introduction = `# Reference

Every block, attribute and function. [language.md](language.md) explains variables, modules, references and patches.
This page is generated from the block definitions: ` + "`go test ./internal/reference -update`."

const metaArguments = "| `for_each` | map, set or list of strings | One copy for each entry, with `each.key` and `each.value`. |\n" +
	"| `enabled` | bool | `false` leaves the block, or this copy, out. |\n" +
	"| `depends_on` | list of references | Blocks or modules that are written first. |\n"

type page struct {
	strings.Builder
	// described maps a nested block that several parents share to the title of the first.
	described map[*schema.Spec]string
}

// Markdown returns the page.
func Markdown(registry *providers.Registry) string {
	p := &page{described: map[*schema.Spec]string{}}
	p.WriteString(introduction + "\n\n")
	for _, spec := range registry.Specs {
		p.printf("- [`%s`](#%[1]s)\n", spec.Type)
	}
	p.WriteString("- [On every block that makes objects](#on-every-block-that-makes-objects)\n- [Functions](#functions)\n")
	for _, complete := range registry.Specs {
		own := complete
		if i := slices.IndexFunc(registry.Blocks, func(b *providers.Block) bool { return b.Spec.Type == complete.Type }); i >= 0 {
			own = registry.Blocks[i].Spec
		}
		p.printf("\n## %s\n\n`%s { … }`: %s\n", own.Type, header(own), own.Doc)
		p.attributes(own.Attrs)
		p.printf("\nA reference to it has %s.\n", codeList(slices.Sorted(maps.Keys(complete.Export(&schema.Block{})))))
		p.children(own, own.Type+" › ")
	}
	p.WriteString("\n## On every block that makes objects\n")
	p.attributes(providers.CommonSpec.Attrs)
	p.WriteString(metaArguments)
	p.children(providers.CommonSpec, "")
	p.functions(registry)
	return p.String()
}

func (p *page) printf(format string, args ...any) { fmt.Fprintf(&p.Builder, format, args...) }

func header(spec *schema.Spec) string {
	if spec.Label == "" {
		return spec.Type
	}
	return fmt.Sprintf("%s %q", spec.Type, strings.ToUpper(spec.Label))
}

func codeList(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }

func (p *page) attributes(attrs []schema.Attr) {
	if len(attrs) > 0 {
		p.WriteString("\n| attribute | type | meaning |\n|---|---|---|\n")
	}
	for _, a := range attrs {
		typ := a.Type.String()
		if a.OneOf != nil && a.Type == schema.String {
			typ = "one of " + codeList(a.OneOf)
		} else if a.OneOf != nil {
			typ = "list of " + codeList(a.OneOf)
		}
		if a.Required {
			typ += "; required"
		}
		p.printf("| `%s` | %s | %s |\n", a.Name, typ, strings.ReplaceAll(a.Doc, "|", `\|`))
	}
}

// children describes nested blocks. What a block shares with an earlier sibling is only named.
func (p *page) children(parent *schema.Spec, prefix string) {
	for i, spec := range parent.Blocks {
		if p.described[spec] != "" {
			continue
		}
		title := prefix + spec.Type
		p.printf("\n### %s\n\n`%s { … }`: %s\n", title, header(spec), spec.Doc)
		own := slices.Clone(spec.Attrs)
		for _, earlier := range parent.Blocks[:i] {
			var shared []string
			own = slices.DeleteFunc(own, func(a schema.Attr) bool {
				again := slices.ContainsFunc(earlier.Attrs, func(e schema.Attr) bool { return e.Name == a.Name && e.Doc == a.Doc })
				if again {
					shared = append(shared, a.Name)
				}
				return again
			})
			if shared != nil {
				p.printf("\nAs in `%s`: %s.\n", earlier.Type, codeList(shared))
			}
		}
		p.attributes(own)
		if len(spec.Blocks) > 0 && p.described[spec.Blocks[0]] != "" {
			var names []string
			for _, child := range spec.Blocks {
				names = append(names, child.Type)
			}
			p.printf("\nIt may hold %s, as under %s.\n", codeList(names), p.described[spec.Blocks[0]])
		}
		p.described[spec] = strings.TrimSuffix(prefix, " › ")
		p.children(spec, title+" › ")
	}
}

func (p *page) functions(registry *providers.Registry) {
	p.WriteString("\n## Functions\n\n| function | result |\n|---|---|\n")
	for _, name := range slices.Sorted(maps.Keys(registry.Functions)) {
		var params []string
		for _, param := range registry.Functions[name].Params() {
			params = append(params, param.Name)
		}
		p.printf("| `%s(%s)` | %s |\n", name, strings.Join(params, ", "), registry.Functions[name].Description())
	}
	p.printf("\nThese are Terraform's functions of the same names:\n\n%s.\n", codeList(schema.FunctionNames()))
}
