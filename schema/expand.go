package schema

import (
	"cmp"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// instance is one copy of a block or module call.
type instance struct {
	key, suffix string
	ctx         *hcl.EvalContext
}

// expand applies for_each and enabled, and calls each for every copy. The
// result is that copy's value (null if disabled), or an object of them by key.
func (s *scope) expand(at hcl.Range, meta map[string]*expression, ctx *hcl.EvalContext, each func(instance) cty.Value) cty.Value {
	one := func(in instance) cty.Value {
		if s.instances++; s.instances > maxInstances {
			s.budget.refuse(at, "The configuration expands to more than %d blocks and module calls.", maxInstances)
		}
		if e := meta["enabled"]; e != nil {
			on, ok := s.typed(&Attr{Name: "enabled", Type: Bool}, s.value(e, in.ctx), e.syntax)
			if !ok {
				return cty.DynamicVal
			}
			if on.IsSet() && !on.Bool() {
				return cty.NullVal(cty.DynamicPseudoType)
			}
		}
		return each(in)
	}
	e := meta["for_each"]
	if e == nil {
		return one(instance{ctx: ctx})
	}
	all := s.value(e, ctx)
	if !s.iterable(e, all) {
		return cty.DynamicVal
	}
	keyed := all.Type().IsObjectType() || all.Type().IsMapType()
	values, seen := map[string]cty.Value{}, map[string]bool{}
	for it := all.ElementIterator(); it.Next(); {
		key, value := it.Element()
		if !keyed {
			key = value
		}
		switch {
		case key.IsMarked() || !key.IsKnown():
			s.iterable(e, key)
			return cty.DynamicVal
		case key.IsNull() || key.Type() != cty.String:
			s.report(Errorf(e.syntax.Range(), "Invalid for_each", "for_each takes a map, or a set or list of strings. Turn a list of objects into a map: { for x in list : x.name => x }."))
			return cty.DynamicVal
		case seen[key.AsString()]:
			s.report(Errorf(e.syntax.Range(), "Invalid for_each", "The key %q stands twice.", key.AsString()))
			return cty.DynamicVal
		}
		k := key.AsString()
		s.budget.charge(at, len(k))
		seen[k] = true
		if v := one(instance{k, "[" + strconv.Quote(k) + "]", bind(ctx, "each", key, value)}); !v.IsNull() {
			values[k] = v
		}
	}
	return cty.ObjectVal(values)
}

func (s *scope) iterable(e *expression, v cty.Value) bool {
	switch {
	case v.IsMarked():
		s.report(Errorf(e.syntax.Range(), "Invalid for_each", "A sensitive value cannot be used here, since its keys would be printed."))
	case !v.IsKnown():
		c := converter{loader: s.loader, at: e.syntax.Range()}
		_, err := c.unknown(v)
		c.fail("for_each", cmp.Or(err, errNoValue))
	case v.IsNull() || !v.CanIterateElements():
		s.report(Errorf(e.syntax.Range(), "Invalid for_each", "for_each takes a map, a set or a list. For none or one, use enabled."))
	default:
		return true
	}
	return false
}

// metaReferences appends what for_each, enabled and depends_on refer to, and
// returns the names that the rest of the block has bound.
func (s *scope) metaReferences(meta map[string]*expression) (refs []hcl.Traversal, bound []string) {
	if e := meta["for_each"]; e != nil {
		refs, bound = e.references(refs, nil), []string{"each"}
	}
	if e := meta["depends_on"]; e != nil {
		list, ok := e.syntax.(*hclsyntax.TupleConsExpr)
		for i := 0; ok && i < len(list.Exprs); i++ {
			ok = len(list.Exprs[i].Variables()) > 0
		}
		if !ok {
			s.report(Errorf(e.syntax.Range(), "Invalid depends_on", "depends_on is a list of references without quotes, such as [model.llama]."))
		}
	}
	return meta["depends_on"].references(meta["enabled"].references(refs, bound), bound), bound
}

func (s *scope) evaluateBlock(d *declaration) cty.Value {
	n := d.node
	if n.spec.Label == "" && s.parent != nil {
		s.report(Errorf(n.at, "Misplaced "+n.spec.Type+" block", "It belongs in the root directory, not in a module."))
		return cty.DynamicVal
	}
	refs, bound := s.metaReferences(n.meta)
	ctx, deps := s.context(n.references(refs, bound))
	group := s.prefix + d.String()
	deps = union(deps, s.after)
	s.config.Groups[group] = deps
	return s.expand(n.at, n.meta, ctx, func(in instance) cty.Value {
		b := &Block{Address: group + in.suffix, Key: in.key, Group: group}
		b.top = b
		s.fill(b, n, n.label, in.ctx)
		if b.broken {
			return cty.DynamicVal
		}
		b.secrets = union(b.secrets)
		s.config.Blocks = append(s.config.Blocks, b)
		s.blocks[b.Address] = b
		return exported(b, n.spec)
	})
}

// exported is the value of a reference to a block. Its address leads back to it.
func exported(b *Block, spec *Spec) cty.Value {
	attrs := map[string]cty.Value{"address": cty.StringVal(b.Address)}
	if spec.Export != nil {
		for name, text := range spec.Export(b) {
			if attrs[name] = cty.StringVal(text); b.Sensitive(text) {
				attrs[name] = attrs[name].Mark(sensitive)
			}
		}
	}
	return cty.ObjectVal(attrs)
}

func (s *scope) fill(b *Block, n *node, label string, ctx *hcl.EvalContext) {
	s.budget.charge(n.at, 4*turnCost)
	b.Type, b.Label, b.Range = n.spec.Type, label, n.at
	b.attrs = make(map[string]Value, len(n.attrs))
	b.top.broken = b.top.broken || n.broken
	for _, a := range n.attrs {
		v, ok := s.attribute(a.def, a.expr, ctx, b.top)
		switch {
		case !ok:
			b.top.broken = true
		case v.IsSet():
			b.attrs[a.def.Name] = v
		case a.def.Required:
			s.report(Errorf(v.Range, "Missing required argument", "%q must not be null.", a.def.Name))
			b.top.broken = true
		}
	}
	seen := map[[2]string]*node{}
	for _, child := range n.children {
		ok := s.copies(child, ctx, func(label string, ctx *hcl.EvalContext) {
			id := [2]string{child.spec.Type, label}
			if first, again := seen[id]; again {
				s.report(Errorf(child.at, "Duplicate "+child.spec.Type+" block", "The first is at %s:%d.", first.at.Filename, first.at.Start.Line))
				b.top.broken = true
				return
			}
			seen[id] = child
			nested := &Block{top: b.top, Address: b.Address}
			s.fill(nested, child, label, ctx)
			b.Blocks = append(b.Blocks, nested)
		})
		b.top.broken = b.top.broken || !ok
	}
}

// copies calls each once for a plain block, and once per element for a dynamic one.
func (s *scope) copies(n *node, ctx *hcl.EvalContext, each func(string, *hcl.EvalContext)) bool {
	d := n.dynamic
	if d == nil {
		each(n.label, ctx)
		return true
	}
	all := s.value(d.forEach, ctx)
	if !s.iterable(d.forEach, all) {
		return false
	}
	for it := all.ElementIterator(); it.Next(); {
		s.budget.charge(n.at, turnCost)
		key, value := it.Element()
		inner, label := bind(ctx, d.iterator, key, value), ""
		if d.labels != nil {
			labels, ok := s.typed(&Attr{Name: "labels", Type: Strings, Public: true}, s.value(d.labels, inner), d.labels.syntax)
			if ok && len(labels.List()) != 1 {
				s.report(Errorf(labels.Range, "Invalid labels", "A %s block has exactly one label.", n.spec.Type))
			}
			if len(labels.List()) != 1 {
				return false
			}
			label = labels.Index(0).Str()
		}
		each(label, inner)
	}
	return true
}
