package importer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"dynctl/providers"
	"dynctl/schema"
)

// Read returns the objects in YAML or JSON text, with Lists unpacked.
func Read(name string, text []byte) ([]providers.Body, error) {
	docs, bad := schema.DecodeYAML(text)
	if bad != nil {
		return nil, fmt.Errorf("%s:%d: %s", name, bad.Line, bad.Message)
	}
	r := &reader{name: name}
	for _, r.doc = range docs {
		if err := r.add(r.doc.Value, nil); err != nil {
			return nil, err
		}
	}
	return r.bodies, nil
}

type reader struct {
	name   string
	doc    schema.Document
	bodies []providers.Body
}

func (r *reader) fail(at []string, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", r.name, r.doc.Line(at...), fmt.Sprintf(format, args...))
}

func (r *reader) add(value any, at []string) error {
	switch v := value.(type) {
	case nil:
		return nil
	case []any:
		for i, item := range v {
			if err := r.add(item, append(slices.Clip(at), strconv.Itoa(i))); err != nil {
				return err
			}
		}
		return nil
	case providers.Body:
		kind, isList := strings.CutSuffix(providers.Field[string](v, "kind"), "List")
		if _, hasItems := v["items"]; !isList || !hasItems {
			return r.addObject(v, at)
		}
		// The server leaves the type out of a typed list's items.
		for _, item := range providers.Field[[]any](v, "items") {
			if body, ok := item.(providers.Body); ok && body["kind"] == nil && kind != "" {
				body["apiVersion"], body["kind"] = v["apiVersion"], kind
			}
		}
		return r.add(v["items"], append(slices.Clip(at), "items"))
	}
	return r.fail(at, "this is not a Kubernetes object, which has apiVersion, kind and metadata")
}

func (r *reader) addObject(body providers.Body, at []string) error {
	if body["kind"] == "Kustomization" && strings.HasPrefix(providers.Field[string](body, "apiVersion"), "kustomize.config.k8s.io/") {
		return r.fail(at, "a Kustomization is not an object; import the output of kubectl kustomize")
	}
	for _, field := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		value, name := providers.Field[any](body, field...), strings.Join(field, ".")
		switch text, isText := value.(string); {
		case value != nil && !isText:
			return r.fail(slices.Concat(at, field), "%s must be a string; put it in quotes", name)
		case text != "" || name == "metadata.namespace":
		case name == "metadata.name" && providers.Field[any](body, "metadata", "generateName") != nil:
			return r.fail(slices.Concat(at, field), "an object is known by its name, so replace generateName with metadata.name")
		default:
			return r.fail(slices.Concat(at, field), "the document has no %s, so it is not a Kubernetes object", name)
		}
	}
	r.bodies = append(r.bodies, body)
	return nil
}
