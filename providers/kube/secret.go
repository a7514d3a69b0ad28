package kube

import (
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"dynctl/providers"
	"dynctl/providers/internal/draft"
	"dynctl/providers/internal/revision"
	"dynctl/schema"
)

func secretBlock() *providers.Block {
	return &providers.Block{
		Spec: &schema.Spec{
			Type: "secret", Label: "name",
			Doc: "One Secret. Its values are always sensitive. One that is not available is a warning in `validate` and `plan`, and an error in `apply`.",
			Attrs: []schema.Attr{
				{Name: "data", Type: schema.StringMap, Secret: true, Doc: "Values by key, as plain text."},
				{Name: "from_env", Type: schema.EnvValues, Secret: true, Doc: "Environment variables, each stored under its own name. An empty one counts as not available."},
				{Name: "from_files", Type: schema.FileData, Secret: true, Doc: "Files, stored byte for byte: paths (the key is the file's name), or a map of key to path."},
				{Name: "type", Type: schema.String, Public: true, Doc: "The Secret's type. Default: `Opaque`. Changing it is a replacement."},
				{Name: "restart_on_change", Type: schema.Bool, Doc: "Roll the graphs that use this secret when its data changes. Default: false."},
			},
		},
		Render: renderSecret,
		Import: importSecret,
	}
}

var (
	secretSources = []string{"data", "from_env", "from_files"}
	revisionPath  = annotation(revision.Annotation)
)

func renderSecret(b *schema.Block, meta providers.Meta) ([]*providers.Object, hcl.Diagnostics) {
	body := providers.Body{"apiVersion": "v1", "kind": "Secret", "metadata": providers.Body{"name": meta.Name, "namespace": meta.Namespace}}
	data, diags := secretData(b)
	if len(data) > 0 {
		body["data"] = data
	}
	if t := b.Get("type"); t.IsSet() {
		body["type"] = t.Str()
	}
	self := providers.Lookup{Key: providers.KeyOf(body)}
	restart := b.Get("restart_on_change").Bool()
	o := &providers.Object{Body: body, Lookups: []providers.Lookup{self}}
	o.Render = func(_ string, facts providers.Facts) (providers.Body, error) {
		if facts == nil {
			return body, nil
		}
		found, _ := facts.Find(self)
		if len(found) == 0 {
			return body, nil
		}
		// The counter is carried even with the attribute off: losing it would restart graphs.
		n := revision.Of(found[0])
		if restart && dataChanges(o, found[0]) {
			n++
		}
		if n == 0 {
			return body, nil
		}
		return revisionPath.With(body, strconv.FormatInt(n, 10)), nil
	}
	if restart {
		o.Follows = []providers.Path{revisionPath}
	}
	o.Locate = func(p providers.Path) hcl.Range {
		if len(p) == 1 && p[0].Name == "type" {
			return b.Get("type").Range
		}
		for _, source := range secretSources {
			if len(p) == 2 && p[0].Name == "data" && b.Get(source).At(p[1].Name).IsSet() {
				return b.Get(source).At(p[1].Name).Range
			}
		}
		return hcl.Range{}
	}
	return []*providers.Object{o}, diags
}

func secretData(b *schema.Block) (providers.Body, hcl.Diagnostics) {
	data := providers.Body{}
	var diags hcl.Diagnostics
	for _, source := range secretSources {
		v := b.Get(source)
		for _, key := range slices.Sorted(maps.Keys(v.Map())) {
			if data[key] != nil {
				diags = append(diags, schema.Errorf(v.At(key).Range, "Duplicate key", "%s gives the key %q a second time.", source, key))
			}
			value, _ := v.Map()[key].(string)
			data[key] = encode(value)
		}
	}
	return data, diags
}

func encode(value string) string {
	if strings.Contains(value, schema.Unavailable) {
		return schema.Unavailable
	}
	return base64.StdEncoding.EncodeToString([]byte(value))
}

// dataChanges reports whether applying o is known to change live's data. Keys
// that are ignored, or that others added, stay as they are and must not count:
// they would raise the counter on every apply.
func dataChanges(o *providers.Object, live providers.Body) bool {
	ignored := func(key string) bool {
		return slices.ContainsFunc(o.Lifecycle.IgnoreChanges, providers.NewPath("data", key).Under)
	}
	want, have := providers.Field[providers.Body](o.Body, "data"), providers.Field[providers.Body](live, "data")
	for key, value := range want {
		if text, _ := value.(string); text != schema.Unavailable && have[key] != text && !ignored(key) {
			return true
		}
	}
	for _, entry := range providers.Field[[]any](live, "metadata", "managedFields") {
		if providers.Field[string](entry, "manager") != "dynctl" {
			continue
		}
		for field := range providers.Field[providers.Body](entry, "fieldsV1", "f:data") {
			if key, ok := strings.CutPrefix(field, "f:"); ok && want[key] == nil && !ignored(key) {
				return true
			}
		}
	}
	return false
}

var envName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

// importSecret says where each value is to come from, and never what it is.
func importSecret(body providers.Body) []providers.Draft {
	key := providers.KeyOf(body)
	if !isSecret(key) {
		return nil
	}
	d := draft.Meta(lastApplied.With(body, nil))
	d.Type = "secret"
	draft.Set(&d, "type", body["type"])
	keys := slices.Collect(maps.Keys(providers.Field[providers.Body](body, "data")))
	keys = slices.AppendSeq(keys, maps.Keys(providers.Field[providers.Body](body, "stringData")))
	slices.Sort(keys)
	var variables []any
	files := providers.Body{}
	for _, name := range slices.Compact(keys) {
		if envName.MatchString(name) {
			variables = append(variables, name)
		} else {
			files[name] = "secrets/" + key.Name + "/" + name
		}
	}
	draft.Set(&d, "from_env", variables)
	draft.Set(&d, "from_files", files)
	if immutable, ok := body["immutable"].(bool); ok {
		draft.Set(&d, "patch", providers.Body{"immutable": immutable})
	}
	return []providers.Draft{d}
}

func isSecret(key providers.Key) bool { return key.Group == "" && key.Kind == "Secret" }
