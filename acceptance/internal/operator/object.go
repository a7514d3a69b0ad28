package operator

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
)

// object is a JSON object. Null and absent are the same, as they are to the operator's Go types.
type object = map[string]any

func at(o object, path ...string) any {
	var v any = o
	for _, key := range path {
		m, _ := v.(object)
		v = m[key]
	}
	return v
}

func child(o object, path ...string) object {
	m, _ := at(o, path...).(object)
	return m
}

func text(o object, path ...string) string {
	s, _ := at(o, path...).(string)
	return s
}

func number(o object, fallback int64, path ...string) int64 {
	if n, ok := at(o, path...).(int64); ok {
		return n
	}
	return fallback
}

func objects(v any) []object {
	list, _ := v.([]any)
	var out []object
	for _, item := range list {
		if m, ok := item.(object); ok {
			out = append(out, m)
		}
	}
	return out
}

func list[T any](items []T) []any {
	var out []any
	for _, item := range items {
		out = append(out, item)
	}
	return out
}

// ensure returns the object at a path, creating it if need be.
func ensure(o object, path ...string) object {
	for _, key := range path {
		if child(o, key) == nil {
			o[key] = object{}
		}
		o = child(o, key)
	}
	return o
}

// put stores a value as Go's omitempty would: an empty one removes the key.
func put(o object, key string, v any) {
	if empty(v) {
		delete(o, key)
		return
	}
	o[key] = v
}

func empty(v any) bool {
	switch v := v.(type) {
	case object:
		return len(v) == 0
	case []any:
		return len(v) == 0
	}
	return v == nil || v == ""
}

func take(o object, key string) any {
	v := o[key]
	delete(o, key)
	return v
}

func rename(o object, from, to string) {
	if v := take(o, from); v != nil {
		put(o, to, v)
	}
}

func same(a, b any) bool { return empty(a) && empty(b) || reflect.DeepEqual(a, b) }

func clone(o object) object {
	if o == nil {
		return object{}
	}
	return runtime.DeepCopyJSON(o)
}

func keys(o object) []string { return slices.Sorted(maps.Keys(o)) }

func dropNulls(v any) {
	if m, ok := v.(object); ok {
		for key, item := range m {
			if item == nil {
				delete(m, key)
			}
			dropNulls(item)
		}
	}
	for _, item := range objects(v) {
		dropNulls(item)
	}
}

func encode(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // Only decoded JSON and API types are ever encoded.
	}
	return data
}

func digest(v any) string {
	sum := sha256.Sum256(encode(v))
	return hex.EncodeToString(sum[:])
}

// through passes a value through the Go type T, which makes quantities canonical and drops zero
// values. A value that does not fit is returned as it is, for the schema to reject.
func through[T any](o object) object {
	var typed T
	var out object
	if json.Unmarshal(encode(o), &typed) != nil || json.Unmarshal(encode(typed), &out) != nil {
		return o
	}
	dropNulls(out)
	return out
}

func normalPod(spec object) object {
	spec = through[corev1.PodSpec](spec)
	for _, c := range append(objects(spec["containers"]), objects(spec["initContainers"])...) {
		put(c, "resources", c["resources"])
	}
	return spec
}

func canonical(v any) (string, bool) {
	var q resource.Quantity
	if v == nil || json.Unmarshal(encode(v), &q) != nil {
		return "", false
	}
	return q.String(), true
}
