package providers

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"dynctl/providers/internal/patch"
	"dynctl/schema"
)

const maxObjects = 50_000

// Render turns evaluated blocks into objects. It reports what keeps a block
// from rendering; Check reports the rest. The stack is never nil.
func (r *Registry) Render(config *schema.Config) (*Stack, hcl.Diagnostics) {
	// Without a sound stack block the rest is still rendered, for its errors.
	stack := &Stack{Namespace: "default", Groups: config.Groups}
	var stackLabels Body
	if i := slices.IndexFunc(config.Blocks, func(b *schema.Block) bool { return b.Type == stackSpec.Type }); i >= 0 {
		b := config.Blocks[i]
		stack.Name, stack.Namespace, stack.Context = b.Get("name").Str(), b.Get("namespace").Str(), b.Get("context").Str()
		stack.TrustedManagers, stackLabels = texts(b.Get("trusted_managers")), b.Get("labels").Map()
	}
	var diags hcl.Diagnostics
	made := map[Key]*Object{}
	for _, b := range config.Blocks {
		i := slices.IndexFunc(r.Blocks, func(def *Block) bool { return def.Spec.Type == b.Type })
		if i < 0 {
			continue
		}
		def := r.Blocks[i]
		objects, more := def.Render(b, Meta{Name(b), b.Get("namespace").StrOr(stack.Namespace), stack.Namespace})
		diags = append(diags, more...)
		for n, o := range objects {
			main := def.Peers || n == 0
			r.complete(o, b, stackLabels, main)
			if o.Address = b.Address; !main || def.Peers && len(objects) > 1 {
				o.Address += "/" + o.Key.Kind + "/" + o.Key.Name
			}
			if first := made[o.Key]; first != nil {
				at := first.Locate(nil)
				diags = append(diags, schema.Errorf(o.Locate(nil), "Two blocks make one object", "%s and %s (%s:%d) both make %s.", o.Address, first.Address, at.Filename, at.Start.Line, o.Key))
				continue
			}
			made[o.Key] = o
			stack.Objects = append(stack.Objects, o)
			if main {
				diags = append(diags, checkIgnored(o, b.Child("lifecycle").Get("ignore_changes"))...)
			}
		}
		if len(stack.Objects) > maxObjects {
			return &Stack{}, hcl.Diagnostics{schema.Errorf(b.Range, "Limit exceeded", "The configuration makes more than %d objects. Split it into stacks.", maxObjects)}
		}
	}
	return stack, diags
}

func texts(v schema.Value) []string {
	var out []string
	for i := range v.List() {
		out = append(out, v.Index(i).Str())
	}
	return out
}

// complete applies a block's common attributes to one of its objects.
func (r *Registry) complete(o *Object, b *schema.Block, stackLabels Body, main bool) {
	kind := r.Kind(KeyOf(o.Body))
	decorate := func(body Body) Body {
		body = withEntries(body, "labels", stackLabels, b.Get("labels").Map())
		body = withEntries(body, "annotations", nil, b.Get("annotations").Map())
		if p := b.Get("patch"); main && p.IsSet() {
			body = patch.Apply(body, p.Map())
		}
		if kind.ClusterScoped {
			body = NewPath("metadata", "namespace").With(body, nil)
		}
		return body
	}
	if o.Pasted {
		o.Body = cleaned(o.Body, kind)
	}
	o.Body = decorate(o.Body)
	if render := o.Render; render != nil {
		o.Render = func(apiVersion string, facts Facts) (Body, error) {
			body, err := render(apiVersion, facts)
			if err != nil {
				return nil, err
			}
			return decorate(body), nil
		}
	}
	o.Key, o.Kind, o.Group = KeyOf(o.Body), kind, b.Group
	o.Sensitive = func(body Body) []Path { return sensitivePaths(body, kind, b) }
	o.Locate = locator(o.Locate, b, main)

	lifecycle := b.Child("lifecycle")
	o.Lifecycle = Lifecycle{PreventDestroy: lifecycle.Get("prevent_destroy").Bool(), Retain: kind.Retain}
	if retain := lifecycle.Get("retain"); retain.IsSet() {
		o.Lifecycle.Retain = retain.Bool()
	}
	for _, text := range texts(lifecycle.Get("ignore_changes")) {
		p, _ := ParsePath(text) // vetted by the attribute's Check
		o.Lifecycle.IgnoreChanges = append(o.Lifecycle.IgnoreChanges, p)
	}
}

// cleaned strips what the cluster added to an object.
func cleaned(body Body, kind *Kind) Body {
	for _, pattern := range kind.Unmanaged {
		for _, p := range slices.Backward(pattern.Expand(body)) {
			body = p.With(body, nil)
		}
	}
	if kind.Clean != nil {
		body = kind.Clean(body)
	}
	for _, field := range []string{"labels", "annotations"} {
		if len(Field[Body](body, "metadata", field)) == 0 {
			body = NewPath("metadata", field).With(body, nil)
		}
	}
	return body
}

// withEntries adds labels or annotations: the object's own override weak, and
// strong overrides both.
func withEntries(body Body, field string, weak, strong Body) Body {
	if len(weak)+len(strong) == 0 {
		return body
	}
	entries := Body{}
	maps.Copy(entries, weak)
	maps.Copy(entries, Field[Body](body, "metadata", field))
	maps.Copy(entries, strong)
	return NewPath("metadata", field).With(body, entries)
}

func locator(own func(Path) hcl.Range, b *schema.Block, patched bool) func(Path) hcl.Range {
	return func(p Path) hcl.Range {
		if v := b.Get("patch"); patched && len(p) > 0 && p.Get(v.Raw) != nil {
			return p.In(v).Range
		}
		if own != nil {
			if at := own(p); at.Filename != "" {
				return at
			}
		}
		if len(p) >= 2 && p[0].Name == "metadata" {
			return p[2:].In(b.Get(p[1].Name)).Range
		}
		return b.Range
	}
}

// In follows the path into an attribute's value as far as it leads, so that
// the result's range is the nearest source.
func (p Path) In(v schema.Value) schema.Value {
	for _, s := range p {
		next := v.At(s.Name)
		if s.Key != "" {
			next = v.Index(s.find(v.List()))
		}
		if !next.IsSet() {
			break
		}
		v = next
	}
	return v
}

func sensitivePaths(body Body, kind *Kind, b *schema.Block) []Path {
	var out []Path
	for _, pattern := range kind.Secret {
		out = append(out, pattern.Expand(body)...)
	}
	if b.HasSecrets() {
		Walk(body, func(at Path, value any) bool {
			if text, ok := schema.Text(value); ok && b.Sensitive(text) && !namesSomething(at) {
				if i := slices.IndexFunc(at, Step.IsIndex); i >= 0 {
					at = at[:i]
				}
				out = append(out, slices.Clone(at))
			}
			return true
		})
	}
	slices.SortFunc(out, Path.Compare)
	return slices.CompactFunc(out, slices.Equal)
}

// namesSomething reports whether a value is part of the object's identity or of
// a path, so that it cannot be left out.
func namesSomething(at Path) bool {
	last := at[len(at)-1].Name
	switch {
	case len(at) == 1:
		return last == "apiVersion" || last == "kind"
	case len(at) == 2 && at[0].Name == "metadata":
		return last == "name" || last == "namespace"
	}
	return at[len(at)-2].Key == last
}
