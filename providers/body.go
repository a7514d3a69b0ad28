package providers

import (
	"cmp"
	"strings"
)

// Body is a Kubernetes object as JSON holds it: maps, []any, string, int64,
// float64, bool and nil. Bodies share parts, so copy one before changing it.
type Body = map[string]any

// Key identifies an object. Its namespace is empty for a cluster-scoped kind.
type Key struct {
	Group, Kind, Namespace, Name string
}

// KeyOf returns a body's identity.
func KeyOf(body Body) Key {
	apiVersion, _ := body["apiVersion"].(string)
	kind, _ := body["kind"].(string)
	metadata, _ := body["metadata"].(Body)
	namespace, _ := metadata["namespace"].(string)
	name, _ := metadata["name"].(string)
	group, _, grouped := strings.Cut(apiVersion, "/")
	if !grouped {
		group = ""
	}
	return Key{group, kind, namespace, name}
}

// String is "Kind namespace/name".
func (k Key) String() string {
	if k.Namespace == "" {
		return k.Kind + " " + k.Name
	}
	return k.Kind + " " + k.Namespace + "/" + k.Name
}

// Compare orders keys.
func (k Key) Compare(o Key) int {
	return cmp.Or(cmp.Compare(k.Group, o.Group), cmp.Compare(k.Kind, o.Kind), cmp.Compare(k.Namespace, o.Namespace), cmp.Compare(k.Name, o.Name))
}

// Field returns the value under a chain of map keys, or T's zero value if it is
// absent or of another type.
func Field[T any](from any, keys ...string) T {
	for _, key := range keys {
		m, _ := from.(Body)
		from = m[key]
	}
	v, _ := from.(T)
	return v
}

// Copy returns a deep copy of a body or of any value in one.
func Copy[T any](value T) T {
	out, _ := deepCopy(value).(T)
	return out
}

func deepCopy(value any) any {
	switch v := value.(type) {
	case Body:
		if v == nil {
			return v
		}
		out := make(Body, len(v))
		for key, item := range v {
			out[key] = deepCopy(item)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = deepCopy(item)
		}
		return out
	}
	return value
}
