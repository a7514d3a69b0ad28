package kube

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"dynctl/providers"
	"dynctl/providers/internal/patch"
	"dynctl/schema"
)

// document is one object of a manifest block. Its body is its own copy.
type document struct {
	body   providers.Body
	pasted bool
	locate func(providers.Path) hcl.Range
}

// reader gathers a manifest block's documents.
type reader struct {
	block     *schema.Block
	documents []document
	diags     hcl.Diagnostics
}

func read(b *schema.Block) *reader {
	r := &reader{block: b}
	if name := b.Get("name"); name.IsSet() {
		r.fail(name.Range, "A manifest's names come from its documents. Remove name, or set metadata.name with patch.")
	}
	switch text, object := b.Get("yaml"), b.Get("object"); {
	case text.IsSet() == object.IsSet():
		r.fail(b.Range, "A manifest needs exactly one of yaml and object.")
	case text.Raw == schema.Unavailable || object.Raw == schema.Unavailable:
		r.fail(b.Range, "The whole manifest is computed from a sensitive variable that has no value, so its objects are not known. Write it as object = { ... }, with the variable in one field.")
	case text.IsSet():
		r.readYAML(text)
	default:
		r.add(object.Raw, nil, func(p providers.Path) hcl.Range { return p.In(object).Range })
	}
	return r
}

func (r *reader) fail(at hcl.Range, format string, args ...any) {
	r.diags = append(r.diags, schema.Errorf(at, "Invalid manifest", format, args...))
}

func (r *reader) readYAML(v schema.Value) {
	docs, err := schema.DecodeYAML([]byte(v.Str()))
	if err != nil {
		message := err.Message
		if r.block.Sensitive(v.Str()) {
			message = "the text is sensitive, so the details are withheld"
		}
		r.diags = append(r.diags, schema.Errorf(v.Line(err.Line), "Invalid YAML", "Line %d: %s.", err.Line, message))
		return
	}
	if len(docs) == 0 {
		r.diags = append(r.diags, schema.Warnf(v.Range, "Empty manifest", "The YAML holds no documents."))
	}
	// The parser's tree is large and seldom needed again, so it is not kept.
	reparse := sync.OnceValue(func() []schema.Document {
		again, _ := schema.DecodeYAML([]byte(v.Str()))
		return again
	})
	for i, doc := range docs {
		for _, line := range doc.Duplicates {
			r.diags = append(r.diags, schema.Warnf(v.Line(line), "Duplicate key", "This key overrides an earlier one in the same map."))
		}
		r.add(doc.Value, nil, func(p providers.Path) hcl.Range {
			source := reparse()[i]
			return v.Line(source.Line(positions(source.Value, p)...))
		})
	}
	if r.block.Sensitive(v.Str()) {
		r.inheritSensitivity(v)
	}
}

// inheritSensitivity marks every value of sensitive YAML, since there is no
// telling which of them made it so.
func (r *reader) inheritSensitivity(from schema.Value) {
	for _, d := range r.documents {
		providers.Walk(d.body, func(at providers.Path, value any) bool {
			identity := len(at) == 1 && (at[0].Name == "apiVersion" || at[0].Name == "kind") ||
				len(at) == 2 && at[0].Name == "metadata" && (at[1].Name == "name" || at[1].Name == "namespace")
			if text, ok := schema.Text(value); ok && !identity {
				r.block.Derive(from, text)
			}
			return true
		})
	}
}

// positions spells a path with an index for each list item.
func positions(value any, p providers.Path) []string {
	out := make([]string, len(p))
	for i, s := range p {
		out[i] = s.Name
		if list, ok := value.([]any); ok && !s.IsIndex() {
			out[i] = strconv.Itoa(slices.IndexFunc(list, func(item any) bool { return providers.ItemName(item, s.Key) == s.Name }))
		}
		value = p[i : i+1].Get(value)
	}
	return out
}

// add takes the object, or list of objects, that stands at a path of a source.
func (r *reader) add(value any, at providers.Path, source func(providers.Path) hcl.Range) {
	raw, isMap := value.(providers.Body)
	items, isList := value.([]any)
	if _, hasItems := raw["items"]; hasItems && strings.HasSuffix(providers.Field[string](raw, "kind"), "List") {
		r.add(raw["items"], at.Field("items"), source)
		return
	}
	switch {
	case value == nil:
	case isList:
		for i, item := range items {
			r.add(item, at.Index(i), source)
		}
	case !isMap:
		r.fail(source(at), "A document must be a Kubernetes object, with apiVersion, kind and metadata. To read a file, write yaml = file(\"PATH\").")
	default:
		r.addObject(raw, func(p providers.Path) hcl.Range { return source(slices.Concat(at, p)) })
	}
}

func (r *reader) addObject(raw providers.Body, source func(providers.Path) hcl.Range) {
	for _, p := range identityPaths {
		if text, _ := p.Get(raw).(string); text == "" {
			hint := ""
			if len(p) == 2 && providers.Field[any](raw, "metadata", "generateName") != nil {
				hint = " An object is known by its name, so generateName cannot stand for it."
			}
			r.fail(source(p), "The document needs %s, as a string.%s", p, hint)
			return
		}
	}
	if _, ok := namespacePath.Get(raw).(string); !ok && namespacePath.Get(raw) != nil {
		r.fail(source(namespacePath), "metadata.namespace must be a string. Put it in quotes.")
		return
	}
	key, written := providers.KeyOf(raw), r.block.Get("object").IsSet()
	d := document{locate: source, pasted: providers.Field[any](raw, "metadata", "resourceVersion") != nil}
	if written && slices.Contains(podGroups, key.Group) {
		raw = patch.Apply(nil, raw)
	}
	d.body, _ = withoutNulls(raw).(providers.Body)
	stripServerFields(d.body, d.pasted)
	if plain, ok := d.body["stringData"].(providers.Body); ok && isSecret(key) {
		moveStringData(d.body, plain, written)
		d.locate = func(p providers.Path) hcl.Range {
			if len(p) == 2 && p[0].Name == "data" && plain[p[1].Name] != nil {
				p = providers.NewPath("stringData", p[1].Name)
			}
			return source(p)
		}
	}
	r.documents = append(r.documents, d)
}

var (
	identityPaths = []providers.Path{providers.NewPath("apiVersion"), providers.NewPath("kind"), providers.NewPath("metadata", "name")}
	namespacePath = providers.NewPath("metadata", "namespace")
	// In podGroups, a field's name tells whether a number in it must be a string.
	podGroups = []string{"", "apps", "batch", "nvidia.com", "akri.sh"}
)

// withoutNulls returns a deep copy.
func withoutNulls(value any) any {
	switch v := value.(type) {
	case providers.Body:
		out := make(providers.Body, len(v))
		for name, item := range v {
			if item != nil {
				out[name] = withoutNulls(item)
			}
		}
		return out
	case []any:
		out := make([]any, 0, len(v))
		for _, item := range v {
			if item != nil {
				out = append(out, withoutNulls(item))
			}
		}
		return out
	}
	return value
}

var serverMetadata = []string{"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields", "selfLink"}

func stripServerFields(body providers.Body, pasted bool) {
	delete(body, "status")
	metadata := providers.Field[providers.Body](body, "metadata")
	for _, field := range serverMetadata {
		delete(metadata, field)
	}
	if pasted {
		// An owner's UID from another day would have the object collected at once.
		delete(metadata, "ownerReferences")
		delete(metadata, "finalizers")
	}
	for _, field := range []string{"labels", "annotations"} {
		entries := providers.Field[providers.Body](metadata, field)
		for name := range entries {
			if name == lastAppliedKey || strings.HasPrefix(name, "dynctl.dev/") {
				if delete(entries, name); len(entries) == 0 {
					delete(metadata, field)
				}
			}
		}
	}
}

// moveStringData exists because the server never removes a key that came as
// stringData. What is no string stays as it is, for the Secret's check to refuse.
func moveStringData(body, plain providers.Body, numbersAreText bool) {
	data, ok := body["data"].(providers.Body)
	if !ok && body["data"] != nil {
		return
	}
	if !ok {
		data = providers.Body{}
	}
	for key, value := range plain {
		_, isString := value.(string)
		if text, ok := schema.Text(value); isString || ok && numbersAreText {
			value = encode(text)
		}
		data[key] = value
	}
	if delete(body, "stringData"); len(data) > 0 {
		body["data"] = data
	}
}
