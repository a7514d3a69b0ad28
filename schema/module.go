package schema

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// moduleCall is a module block.
type moduleCall struct {
	source    string
	sourceAt  hcl.Range
	meta      map[string]*expression
	arguments []argument
}

type argument struct {
	name string
	at   hcl.Range
	expr *expression
}

func (l *loader) declareCall(block *hcl.Block) *moduleCall {
	call := &moduleCall{}
	attrs := hcl.Attributes{}
	for _, attr := range l.attributes(l.withoutHabits(block.Body, &hcl.BodySchema{}, false)) {
		if attr.Name == "source" || slices.Contains(metaArguments, attr.Name) {
			attrs[attr.Name] = attr
		} else {
			call.arguments = append(call.arguments, argument{attr.Name, attr.NameRange, l.expression(attr)})
		}
	}
	call.meta = l.metaArguments(attrs)
	attr := attrs["source"]
	if attr == nil {
		l.report(Errorf(block.DefRange, "Missing required argument", `A module needs a source, such as "./modules/serving".`))
		return call
	}
	v, ok := l.typed(&Attr{Name: "source", Type: String}, l.constant(attr), attr.Expr)
	source := strings.ReplaceAll(v.Str(), `\`, "/")
	if first, _, _ := strings.Cut(source, "/"); first == "." || first == ".." {
		call.source, call.sourceAt = source, v.Range
	} else if ok {
		l.report(Errorf(v.Range, "Unsupported module source", "A source is a local directory, starting with ./ or ../. Check remote modules out beside the configuration."))
	}
	return call
}

// evaluateCall gives the module's outputs. A reference to it depends on all its blocks.
func (s *scope) evaluateCall(d *declaration) (cty.Value, []string) {
	call := d.call
	refs, bound := s.metaReferences(call.meta)
	_, after := s.context(refs)
	argumentDeps := map[string][]string{}
	for _, a := range call.arguments {
		own := a.expr.references(nil, bound)
		_, argumentDeps[a.name] = s.context(own)
		refs = append(refs, own...)
	}
	ctx, deps := s.context(refs)
	dir := path.Join(s.dir, call.source)
	decls := s.moduleDeclarations(call, dir)
	if decls == nil {
		return cty.DynamicVal, nil
	}
	value := s.expand(d.at, call.meta, ctx, func(in instance) cty.Value {
		child := &scope{
			loader: s.loader, decls: decls, parent: s, dir: dir, prefix: s.prefix + d.String() + in.suffix + ".",
			after: union(s.after, after), inputs: map[string]input{}, results: map[*declaration]*result{}, calledAt: d.at,
		}
		for _, a := range call.arguments {
			if decls.byKind["var"][a.name] == nil {
				s.report(Errorf(a.at, "Unsupported argument", "The module declares no variable %q.%s", a.name, suggestAmong(s.loader, a.name, decls.byKind["var"])))
			}
			child.inputs[a.name] = input{s.value(a.expr, in.ctx), a.expr.syntax.Range(), argumentDeps[a.name]}
		}
		s.budget.charge(d.at, turnCost*len(decls.order))
		child.evaluateAll()
		outputs := map[string]cty.Value{}
		for _, inner := range decls.order {
			if inner.kind == "output" {
				outputs[inner.name] = child.results[inner].value
			} else if inner.node != nil || inner.call != nil {
				deps = append(deps, child.results[inner].deps...)
			}
		}
		return cty.ObjectVal(outputs)
	})
	// The call is a group of its own, so that a reference to it is one edge.
	group := s.prefix + d.String()
	s.config.Groups[group] = union(deps)
	return value, []string{group}
}

func (s *scope) moduleDeclarations(call *moduleCall, dir string) *declarations {
	if call.source == "" {
		return nil
	}
	depth, real := 0, s.realPath(dir)
	for outer := s; outer != nil; outer = outer.parent {
		if s.realPath(outer.dir) == real {
			s.report(Errorf(call.sourceAt, "Module includes itself", "%s is already being loaded.", s.resolve(dir)))
			return nil
		}
		depth++
	}
	if depth > maxModuleDepth {
		s.budget.refuse(call.sourceAt, "Modules nest more than %d deep.", maxModuleDepth)
	}
	return s.declare(s.resolve(dir), call.sourceAt)
}

func (l *loader) realPath(dir string) string {
	real, ok := l.realPaths[dir]
	if !ok {
		real, _ = filepath.Abs(l.resolve(dir))
		if target, err := filepath.EvalSymlinks(real); err == nil {
			real = target
		}
		l.realPaths[dir] = real
	}
	return real
}

// resolve finds a path that is relative to the root directory.
func (l *loader) resolve(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(l.options.Dir, filepath.FromSlash(name))
}
