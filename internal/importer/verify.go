package importer

import (
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"dynctl/providers"
	"dynctl/schema"
)

func (im *importer) render(text []byte) ([]*providers.Object, error) {
	config, diags := schema.Load(schema.Options{Files: map[string][]byte{"import.hcl": text}, Specs: im.registry.Specs, Functions: im.registry.Functions})
	stack, more := im.registry.Render(config)
	for _, d := range append(diags, more...) {
		if d.Severity == hcl.DiagError {
			return nil, errors.New(d.Detail)
		}
	}
	return stack.Objects, nil
}

// verify renders a block, and says why it is not the object.
func (im *importer) verify(block string, o object) error {
	rendered, err := im.render([]byte(im.stack + block))
	switch {
	case err != nil:
		return err
	case len(rendered) != 1:
		return errors.New("its block makes other objects too")
	case len(rendered[0].Versions) > 1:
		return errors.New("its block leaves the API version open")
	}
	got, want := rendered[0].Body, o.body
	if o.key.Namespace == "" || o.kind.ClusterScoped {
		got, want = namespacePath.With(got, nil), namespacePath.With(want, nil)
	}
	if isSecret(o.key) {
		got, want = withoutValues(got), withoutValues(want)
	}
	// Respelling a live object's embedded document would be a change to its spec.
	equivalent := o.kind.Equivalent
	if o.live {
		equivalent = nil
	}
	if !same(nil, want, got, equivalent) {
		return errors.New("its block renders another object")
	}
	return nil
}

func isSecret(key providers.Key) bool { return key.Group == "" && key.Kind == "Secret" }

// withoutValues leaves of a Secret's data only the keys.
func withoutValues(secret providers.Body) providers.Body {
	secret = maps.Clone(secret)
	keys := providers.Body{}
	for _, field := range []string{"data", "stringData"} {
		for key := range providers.Field[providers.Body](secret, field) {
			keys[key] = ""
		}
		delete(secret, field)
	}
	secret["data"] = keys
	return secret
}

// same is equality. Its one allowance is the spelling of a document inside a
// string, and never that of a quantity, which would restart workers.
func same(at providers.Path, a, b any, equivalent func(providers.Path, any, any) bool) bool {
	switch a := a.(type) {
	case providers.Body:
		b, ok := b.(providers.Body)
		for key, item := range a {
			ok = ok && same(at.Field(key), item, b[key], equivalent)
		}
		return ok && len(a) == len(b)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, func(a, b any) bool { return same(at, a, b, nil) })
	case string:
		return a == b || equivalent != nil && isDocument(a) && equivalent(at, a, b)
	}
	return reflect.DeepEqual(a, b)
}

func isDocument(text string) bool {
	docs, _ := schema.DecodeYAML([]byte(text))
	if len(docs) != 1 {
		return false
	}
	_, isMap := docs[0].Value.(providers.Body)
	return isMap
}
