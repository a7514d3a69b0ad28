package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// scope is the root directory, or one instance of a module. It evaluates each
// declaration once, on first use, so their order in the files never matters.
type scope struct {
	*loader
	decls  *declarations
	parent *scope
	// prefix starts the addresses in a module, and dir is relative to the root.
	prefix, dir string
	calledAt    hcl.Range
	inputs      map[string]input
	// after holds the groups that the whole module depends on.
	after   []string
	results map[*declaration]*result
}

// result is a declaration's value, and the block groups that a reference to it
// depends on. After an error the value is unknown, which silences what follows.
type result struct {
	name  string
	value cty.Value
	deps  []string
	done  bool
}

func (s *scope) evaluateAll() {
	for _, d := range s.decls.order {
		s.evaluate(d)
	}
}

func (s *scope) evaluate(d *declaration) *result {
	if r := s.results[d]; r != nil {
		if !r.done {
			s.reportCycle(d, r)
		}
		return r
	}
	if len(s.evaluating) > maxChain {
		s.budget.refuse(d.at, "More than %d declarations refer to one another in a chain.", maxChain)
	}
	r := &result{name: s.prefix + d.String(), value: cty.DynamicVal}
	s.results[d] = r
	s.evaluating = append(s.evaluating, r)
	switch {
	case d.variable != nil:
		r.value, r.deps = s.evaluateVariable(d)
	case d.call != nil:
		r.value, r.deps = s.evaluateCall(d)
	case d.node != nil:
		r.value, r.deps = s.evaluateBlock(d), []string{r.name}
	case d.expr != nil:
		ctx, deps := s.context(d.dependsOn.references(slices.Clip(d.expr.refs), nil))
		r.value, r.deps = s.value(d.expr, ctx), deps
		s.budget.weigh(d.at, r.value, 0)
		if d.sensitive {
			r.value = r.value.Mark(sensitive)
		}
	}
	s.evaluating = s.evaluating[:len(s.evaluating)-1]
	r.done = true
	return r
}

func (s *scope) reportCycle(d *declaration, r *result) {
	var names []string
	for _, step := range s.evaluating[slices.Index(s.evaluating, r):] {
		names = append(names, step.name)
	}
	if len(names) > 12 {
		names = append(names[:12], "…")
	}
	s.report(Errorf(d.at, "Reference cycle", "%s → %s.", strings.Join(names, " → "), r.name))
}

// context evaluates what refs name, and returns it with their dependencies.
func (s *scope) context(refs []hcl.Traversal) (*hcl.EvalContext, []string) {
	if len(refs) == 0 {
		return &hcl.EvalContext{Functions: s.functions}, nil
	}
	s.budget.charge(refs[0].SourceRange(), len(refs))
	ctx := &hcl.EvalContext{Functions: s.functions, Variables: map[string]cty.Value{}}
	var deps []string
	members := map[string]map[string]cty.Value{}
	for _, ref := range refs {
		kind := ref.RootName()
		if kind == "path" {
			ctx.Variables[kind] = cty.ObjectVal(map[string]cty.Value{
				"module": cty.StringVal(s.dir), "root": cty.StringVal("."), "cwd": cty.StringVal(s.cwd),
			})
			continue
		}
		if spec := s.specs[kind]; spec != nil && spec.Label == "" {
			ctx.Variables[kind] = s.singleton(kind)
			continue
		}
		name, named := memberName(ref)
		r := &result{value: cty.DynamicVal}
		if d := s.lookup(ref, name, named); d != nil {
			r = s.evaluate(d)
		} else if !named {
			ctx.Variables[kind] = cty.DynamicVal
			continue
		}
		if members[kind] == nil {
			members[kind] = map[string]cty.Value{}
		}
		if _, again := members[kind][name]; !again {
			members[kind][name] = r.value
			deps = append(deps, r.deps...)
		}
	}
	for kind, values := range members {
		if _, incomplete := ctx.Variables[kind]; !incomplete {
			ctx.Variables[kind] = cty.ObjectVal(values)
		}
	}
	s.budget.charge(refs[0].SourceRange(), len(deps))
	return ctx, union(deps)
}

func (s *scope) singleton(kind string) cty.Value {
	for s.parent != nil {
		s = s.parent
	}
	if d := s.decls.byKind[kind][""]; d != nil {
		return s.evaluate(d).value
	}
	return cty.DynamicVal
}

func union(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

func memberName(ref hcl.Traversal) (string, bool) {
	if len(ref) > 1 {
		switch step := ref[1].(type) {
		case hcl.TraverseAttr:
			return step.Name, true
		case hcl.TraverseIndex:
			if step.Key.Type() == cty.String {
				return step.Key.AsString(), true
			}
		}
	}
	return "", false
}

// lookup finds the declaration that a reference names, or reports why not.
func (s *scope) lookup(ref hcl.Traversal, name string, named bool) *declaration {
	kind, at := ref.RootName(), ref.SourceRange()
	switch known := kind == "var" || kind == "local" || kind == "module" || s.specs[kind] != nil; {
	case !known && referenceHabits[kind] != "":
		s.report(Errorf(at, "Unknown reference", "%s", referenceHabits[kind]))
	case !known:
		hint := Suggest(kind, append(slices.Collect(maps.Keys(s.specs)), "var", "local", "module", "each", "path"))
		if hint == "" && !named {
			hint = " Text goes in double quotes."
		}
		s.report(Errorf(at, "Unknown reference", "Nothing is named %q.%s", kind, hint))
	case !named:
		s.report(Errorf(at, "Incomplete reference", "Write %s.NAME.", kind))
	case s.decls.byKind[kind][name] == nil:
		s.report(Errorf(at, "Unknown reference", "%s.%s is not declared.%s", kind, name, suggestAmong(s.loader, name, s.decls.byKind[kind])))
	default:
		return s.decls.byKind[kind][name]
	}
	return nil
}

// bind returns a child context with one more name.
func bind(ctx *hcl.EvalContext, name string, key, value cty.Value) *hcl.EvalContext {
	child := ctx.NewChild()
	child.Functions = ctx.Functions
	child.Variables = map[string]cty.Value{name: cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})}
	return child
}
