package schema

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// declarations is what one directory declares. A module's are read once,
// however many times it is called.
type declarations struct {
	// byKind maps "var", "local", "module", "output" and block types to names.
	byKind map[string]map[string]*declaration
	order  []*declaration
	files  listing
}

// declaration is one named thing. Exactly one of its last four fields is set,
// but for an output, which has expr.
type declaration struct {
	kind, name string
	at         hcl.Range
	sensitive  bool
	dependsOn  *expression

	expr     *expression
	variable *variable
	call     *moduleCall
	node     *node
}

func (d *declaration) String() string {
	if d.name == "" {
		return d.kind
	}
	return d.kind + "." + d.name
}

var outputSchema = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{
	{Name: "value", Required: true}, {Name: "description"}, {Name: "sensitive"}, {Name: "depends_on"},
}}

// declare reads a directory. It returns nil if a file cannot be parsed, since
// every reference into that file would then be a false error.
func (l *loader) declare(dir string, from hcl.Range) *declarations {
	if d, ok := l.directories[dir]; ok {
		return d
	}
	l.directories[dir] = nil
	files := listing{config: slices.Sorted(maps.Keys(l.options.Files))}
	if len(files.config) == 0 || from.Filename != "" {
		var err error
		if files, err = listDirectory(dir); err != nil {
			l.report(Errorf(from, "Unreadable directory", "%s.", err))
			return nil
		}
	}
	explained := l.reportTerraformFiles(files)
	if len(files.config) == 0 {
		if !explained {
			l.report(Errorf(from, "No configuration", "%s holds no *.hcl or *.hcl.json file.", dir))
		}
		return nil
	}
	top := &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "variable", LabelNames: []string{"name"}}, {Type: "locals"},
		{Type: "module", LabelNames: []string{"name"}}, {Type: "output", LabelNames: []string{"name"}},
	}}
	for _, spec := range l.options.Specs {
		top.Blocks = append(top.Blocks, header(spec))
	}
	d := &declarations{byKind: map[string]map[string]*declaration{}, files: files}
	bodies := l.parseFiles(files.config)
	for _, body := range bodies {
		if body == nil {
			continue
		}
		content, diags := l.withoutHabits(body, top, true).Content(top)
		l.report(inSourceOrder(diags)...)
		for _, block := range content.Blocks {
			l.declareBlock(d, block)
		}
	}
	if slices.Contains(bodies, nil) {
		return nil
	}
	l.directories[dir] = d
	return d
}

func (l *loader) declareBlock(into *declarations, block *hcl.Block) {
	if block.Type == "locals" {
		for _, attr := range l.attributes(block.Body) {
			l.add(into, &declaration{kind: "local", name: attr.Name, at: attr.NameRange, expr: l.expression(attr)})
		}
		return
	}
	d := &declaration{kind: block.Type, at: block.DefRange}
	if len(block.Labels) > 0 {
		d.name = block.Labels[0]
		if !hclsyntax.ValidIdentifier(d.name) {
			l.report(Errorf(block.LabelRanges[0], "Invalid label", "A label starts with a letter or underscore, and holds letters, digits, underscores and dashes. To give the object another name, set name."))
			return
		}
	}
	switch block.Type {
	case "variable":
		d.kind, d.variable = "var", l.declareVariable(block)
	case "module":
		d.call = l.declareCall(block)
	case "output":
		attrs := l.content(block.Body, outputSchema).Attributes
		d.expr, d.dependsOn = l.expression(attrs["value"]), l.expression(attrs["depends_on"])
		d.sensitive = l.constantBool(attrs["sensitive"], false)
	default:
		spec := l.specs[block.Type]
		d.node = l.compile(block, spec, spec.Label != "")
	}
	l.add(into, d)
}

func (l *loader) add(into *declarations, d *declaration) {
	if first := into.byKind[d.kind][d.name]; first != nil {
		l.report(Errorf(d.at, "Duplicate "+d.String(), "It is already declared at %s:%d.", first.at.Filename, first.at.Start.Line))
		return
	}
	if into.byKind[d.kind] == nil {
		into.byKind[d.kind] = map[string]*declaration{}
	}
	into.byKind[d.kind][d.name] = d
	into.order = append(into.order, d)
}

// attributes returns a free-form body's attributes in source order.
func (l *loader) attributes(body hcl.Body) []*hcl.Attribute {
	attrs, diags := body.JustAttributes()
	l.report(diags...)
	return slices.SortedFunc(maps.Values(attrs), func(a, b *hcl.Attribute) int { return a.Range.Start.Byte - b.Range.Start.Byte })
}
