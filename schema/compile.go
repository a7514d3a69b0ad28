package schema

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// expression is an attribute's expression, metered and ready to evaluate.
type expression struct {
	syntax hclsyntax.Expression
	refs   []hcl.Traversal
	// shared is the attribute's value for all copies of its block, if it is the same for all.
	shared *sharedValue
}

// node is a block checked against its spec, but not yet evaluated.
type node struct {
	spec     *Spec
	label    string
	at       hcl.Range
	attrs    []attribute
	children []*node
	// dynamic is set on the content of a dynamic block.
	dynamic *dynamic
	// meta holds for_each, enabled and depends_on of a top-level block.
	meta map[string]*expression
	// broken is set when something required is missing.
	broken bool
}

type attribute struct {
	def  *Attr
	expr *expression
}

type dynamic struct {
	iterator        string
	forEach, labels *expression
}

var metaArguments = []string{"for_each", "enabled", "depends_on"}

func (l *loader) expression(attr *hcl.Attribute) *expression {
	if attr == nil {
		return nil
	}
	syntax, ok := attr.Expr.(hclsyntax.Expression)
	if !ok {
		syntax = l.fromJSON(attr.Expr, attr.Name == "depends_on")
	}
	e := &expression{syntax: syntax}
	if _, literal := literalValue(syntax); !literal && l.meter(syntax) {
		e.refs = syntax.Variables()
	}
	return e
}

// literalValue returns the value of a string, number or keyword written in place.
func literalValue(e hclsyntax.Expression) (cty.Value, bool) {
	if t, ok := e.(*hclsyntax.TemplateExpr); ok && t.IsStringLiteral() {
		e = t.Parts[0]
	}
	if lit, ok := e.(*hclsyntax.LiteralValueExpr); ok {
		return lit.Val, true
	}
	return cty.NilVal, false
}

// literalKey returns an object's key, if it is a bare name or a plain string.
func literalKey(e hclsyntax.Expression) (string, bool) {
	if key, ok := e.(*hclsyntax.ObjectConsKeyExpr); ok {
		if ref, ok := key.Wrapped.(*hclsyntax.ScopeTraversalExpr); ok && !key.ForceNonLiteral && len(ref.Traversal) == 1 {
			return cty.NormalizeString(ref.Traversal.RootName()), true
		}
		e = key.Wrapped
	}
	if v, ok := literalValue(e); ok && v.Type() == cty.String {
		return v.AsString(), true
	}
	return "", false
}

func (l *loader) bodySchema(spec *Spec, top bool) *hcl.BodySchema {
	if s, ok := l.schemas[spec]; ok {
		return s
	}
	s := &hcl.BodySchema{}
	for _, a := range spec.Attrs {
		s.Attributes = append(s.Attributes, hcl.AttributeSchema{Name: a.Name, Required: a.Required && a.Alias == ""})
		if a.Alias != "" {
			s.Attributes = append(s.Attributes, hcl.AttributeSchema{Name: a.Alias})
		}
	}
	if top {
		for _, name := range metaArguments {
			s.Attributes = append(s.Attributes, hcl.AttributeSchema{Name: name})
		}
	}
	for _, b := range spec.Blocks {
		s.Blocks = append(s.Blocks, header(b))
	}
	if len(spec.Blocks) > 0 {
		s.Blocks = append(s.Blocks, hcl.BlockHeaderSchema{Type: "dynamic", LabelNames: []string{"type"}})
	}
	l.schemas[spec] = s
	return s
}

func header(spec *Spec) hcl.BlockHeaderSchema {
	h := hcl.BlockHeaderSchema{Type: spec.Type}
	if spec.Label != "" {
		h.LabelNames = []string{spec.Label}
	}
	return h
}

func (l *loader) content(body hcl.Body, s *hcl.BodySchema) *hcl.BodyContent {
	content, diags := l.withoutHabits(body, s, false).Content(s)
	for _, d := range diags {
		if strings.HasSuffix(d.Detail, "not expected here.") {
			d.Detail += expected(s)
		}
	}
	l.report(inSourceOrder(diags)...)
	return content
}

// expected names what a body may hold, for a mistake that is near to none of it.
func expected(s *hcl.BodySchema) string {
	var names []string
	for _, a := range s.Attributes {
		names = append(names, a.Name)
	}
	for _, b := range s.Blocks {
		if b.Type != "dynamic" {
			names = append(names, b.Type+" { }")
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " This block takes " + strings.Join(names, ", ") + "."
}

// inSourceOrder sorts what HCL found by ranging over a map.
func inSourceOrder(diags hcl.Diagnostics) hcl.Diagnostics {
	slices.SortStableFunc(diags, func(a, b *hcl.Diagnostic) int { return a.Subject.Start.Byte - b.Subject.Start.Byte })
	return diags
}

func (l *loader) compile(block *hcl.Block, spec *Spec, top bool) *node {
	n := &node{spec: spec, at: block.DefRange}
	if len(block.Labels) > 0 {
		n.label = block.Labels[0]
	}
	content := l.content(block.Body, l.bodySchema(spec, top))
	for i := range spec.Attrs {
		def := &spec.Attrs[i]
		if attr := l.spelling(def, content); attr != nil {
			n.attrs = append(n.attrs, attribute{def, l.expression(attr)})
		} else if def.Required {
			n.broken = true
		}
	}
	if top {
		n.meta = l.metaArguments(content.Attributes)
	}
	for _, b := range content.Blocks {
		if b.Type != "dynamic" {
			n.children = append(n.children, l.compile(b, spec.block(b.Type), false))
		} else if child := l.compileDynamic(b, spec); child != nil {
			n.children = append(n.children, child)
		} else {
			n.broken = true
		}
	}
	return n
}

// spelling finds an attribute under its name or its alias.
func (l *loader) spelling(def *Attr, content *hcl.BodyContent) *hcl.Attribute {
	attr := content.Attributes[def.Name]
	if def.Alias == "" {
		return attr
	}
	switch alias := content.Attributes[def.Alias]; {
	case attr != nil && alias != nil:
		l.report(Errorf(alias.NameRange, "Duplicate argument", "%s is another name for %s. Keep one of the two.", def.Alias, def.Name))
	case alias != nil:
		return alias
	case attr == nil && def.Required:
		l.report(Errorf(content.MissingItemRange, "Missing required argument", "The argument %q is required.", def.Name))
	}
	return attr
}

func (l *loader) metaArguments(attrs hcl.Attributes) map[string]*expression {
	var meta map[string]*expression
	for _, name := range metaArguments {
		if attr := attrs[name]; attr != nil {
			if meta == nil {
				meta = map[string]*expression{}
			}
			meta[name] = l.expression(attr)
		}
	}
	return meta
}

var dynamicSchema = &hcl.BodySchema{
	Attributes: []hcl.AttributeSchema{{Name: "for_each", Required: true}, {Name: "iterator"}, {Name: "labels"}},
	Blocks:     []hcl.BlockHeaderSchema{{Type: "content"}},
}

func (l *loader) compileDynamic(block *hcl.Block, parent *Spec) *node {
	typ := block.Labels[0]
	spec := parent.block(typ)
	if spec == nil {
		var names []string
		for _, b := range parent.Blocks {
			names = append(names, b.Type)
		}
		l.report(Errorf(block.LabelRanges[0], "Unsupported block type", "A %s block has no %q blocks.%s", parent.Type, typ, Suggest(typ, names)))
		return nil
	}
	content := l.content(block.Body, dynamicSchema)
	d := &dynamic{iterator: typ, forEach: l.expression(content.Attributes["for_each"]), labels: l.expression(content.Attributes["labels"])}
	if attr := content.Attributes["iterator"]; attr != nil {
		if d.iterator = hcl.ExprAsKeyword(attr.Expr); d.iterator == "" {
			l.report(Errorf(attr.Expr.Range(), "Invalid iterator", "The iterator is a bare name, without quotes."))
			return nil
		}
	}
	switch {
	case d.forEach == nil:
	case len(content.Blocks) != 1:
		l.report(Errorf(block.DefRange, "Invalid dynamic block", "A dynamic block holds exactly one content block."))
	case spec.Label != "" && d.labels == nil:
		l.report(Errorf(block.DefRange, "Missing labels", "A %s block has a label. Add labels = [%s.key].", typ, d.iterator))
	case spec.Label == "" && d.labels != nil:
		l.report(Errorf(block.DefRange, "Unexpected labels", "A %s block has no label.", typ))
	default:
		n := l.compile(content.Blocks[0], spec, false)
		n.dynamic, n.at = d, block.DefRange
		return n
	}
	return nil
}

// references appends what a node's expressions refer to, less the names that
// the node or its parents bind.
func (n *node) references(out []hcl.Traversal, bound []string) []hcl.Traversal {
	if d := n.dynamic; d != nil {
		out = d.forEach.references(out, bound)
		bound = append(slices.Clip(bound), d.iterator)
		out = d.labels.references(out, bound)
	}
	for _, a := range n.attrs {
		out = a.expr.references(out, bound)
	}
	for _, c := range n.children {
		out = c.references(out, bound)
	}
	return out
}

func (e *expression) references(out []hcl.Traversal, bound []string) []hcl.Traversal {
	if e == nil {
		return out
	}
	for _, ref := range e.refs {
		if !slices.Contains(bound, ref.RootName()) {
			out = append(out, ref)
		}
	}
	return out
}
