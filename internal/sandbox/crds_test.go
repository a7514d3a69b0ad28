package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	yamlstream "k8s.io/apimachinery/pkg/util/yaml"
)

type schemaNode struct {
	Type                 string
	Default              any
	Enum                 []string
	Properties           map[string]*schemaNode
	Items                *schemaNode
	AdditionalProperties *schemaNode
	ListType             string   `json:"x-kubernetes-list-type"`
	ListKeys             []string `json:"x-kubernetes-list-map-keys"`
	MapType              string   `json:"x-kubernetes-map-type"`
	Open                 bool     `json:"x-kubernetes-preserve-unknown-fields"`
}

type versionSchema struct {
	Name         string
	Subresources map[string]map[string]string
	Schema       struct{ OpenAPIV3Schema schemaNode }
}

type crdSchema struct {
	Kind     string
	Metadata named
	Spec     struct{ Versions []versionSchema }
}

func upstreamCRDs(t *testing.T) map[string]crdSchema {
	files, _ := filepath.Glob("../../../shared/upstream/crds/*.yaml")
	if len(files) == 0 {
		t.Skip("SKIPPED: the real CRDs are not in ../shared/upstream/crds")
	}
	crds := map[string]crdSchema{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		check(t, err)
		for decoder := yamlstream.NewYAMLOrJSONDecoder(bytes.NewReader(data), 4096); ; {
			var crd crdSchema
			err := decoder.Decode(&crd)
			if errors.Is(err, io.EOF) {
				break
			}
			check(t, err)
			if crd.Kind == "CustomResourceDefinition" {
				crds[crd.Metadata.Name] = crd
			}
		}
	}
	return crds
}

func TestCompactCRDsMergeLikeTheRealOnes(t *testing.T) {
	upstream := upstreamCRDs(t)
	compact, err := CompactCRDs()
	check(t, err)
	for _, data := range compact {
		var crd crdSchema
		check(t, json.Unmarshal(data, &crd))
		name, ours := crd.Metadata.Name, crd.Spec.Versions[0]
		versions := upstream[name].Spec.Versions
		delete(upstream, name)
		i := slices.IndexFunc(versions, func(v versionSchema) bool { return v.Name == ours.Name })
		if i < 0 {
			t.Fatalf("%s has no version %s upstream", name, ours.Name)
		}
		theirs := versions[i]
		if !maps.EqualFunc(ours.Subresources, theirs.Subresources, maps.Equal) {
			t.Errorf("%s: subresources %v, upstream %v", name, ours.Subresources, theirs.Subresources)
		}
		for field, node := range ours.Schema.OpenAPIV3Schema.Properties {
			compareSchemas(t, name+": "+field, node, theirs.Schema.OpenAPIV3Schema.Properties[field])
		}
	}
	for name := range upstream {
		t.Errorf("the sandbox lacks %s", name)
	}
}

func compareSchemas(t *testing.T, path string, ours, theirs *schemaNode) {
	if ours == nil || theirs == nil {
		if ours != theirs {
			t.Errorf("%s: in the sandbox %t, upstream %t", path, ours != nil, theirs != nil)
		}
		return
	}
	traits := func(n *schemaNode) []any {
		return []any{n.Type, n.Default, n.ListKeys, n.ListType == "set", n.MapType == "atomic"}
	}
	if !reflect.DeepEqual(traits(ours), traits(theirs)) {
		t.Errorf("%s: type, default, keys, set, atomic are %v, upstream %v", path, traits(ours), traits(theirs))
	}
	if ours.Enum != nil && !slices.Equal(slices.Sorted(slices.Values(ours.Enum)), slices.Sorted(slices.Values(theirs.Enum))) {
		t.Errorf("%s: enum %v, upstream %v", path, ours.Enum, theirs.Enum)
	}
	for name, child := range ours.Properties {
		compareSchemas(t, path+"."+name, child, theirs.Properties[name])
	}
	if ours.Open {
		return
	}
	for name := range theirs.Properties {
		if ours.Properties[name] == nil {
			t.Errorf("%s.%s: the sandbox would refuse it", path, name)
		}
	}
	compareSchemas(t, path+"[]", ours.Items, theirs.Items)
	compareSchemas(t, path+".*", ours.AdditionalProperties, theirs.AdditionalProperties)
}
