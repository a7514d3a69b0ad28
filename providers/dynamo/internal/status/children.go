package status

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"dynctl/providers"
)

// edit is a child that someone changed after the operator last wrote it.
type edit struct {
	Kind              string `json:"kind"`
	Name              string `json:"name"`
	Generation        int64  `json:"generation"`
	AppliedGeneration int64  `json:"applied_generation"`
	// Restored says that the spec has the recorded hash again. A Deployment's
	// never has, since the operator hashes it before the server adds defaults.
	Restored bool `json:"restored,omitempty"`
}

// handEdit follows the operator: with either annotation missing it rewrites the
// child, and blames nobody.
func handEdit(child providers.Body) (edit, bool) {
	annotation := func(name string) string {
		return providers.Field[string](child, "metadata", "annotations", "nvidia.com/last-applied-"+name)
	}
	key, live := providers.KeyOf(child), providers.Field[int64](child, "metadata", "generation")
	applied, err := strconv.ParseInt(annotation("generation"), 10, 64)
	if annotation("hash") == "" || err != nil || live <= 0 || live <= applied {
		return edit{}, false
	}
	hash, err := specHash(child["spec"])
	return edit{key.Kind, key.Name, live, applied, err == nil && hash == annotation("hash")}, true
}

// specHash is the operator's hash of a child's spec, with its weaknesses: it
// sorts lists of objects, and rounds integers above 2^53.
func specHash(spec any) (string, error) {
	if spec == nil {
		spec = providers.Body{}
	}
	if _, ok := spec.(providers.Body); !ok {
		return "", errors.New("the spec is not an object")
	}
	encoded, err := json.Marshal(hashed(spec))
	return fmt.Sprintf("%x", sha256.Sum256(encoded)), err
}

func hashed(value any) any {
	switch v := value.(type) {
	case int64:
		return float64(v)
	case providers.Body:
		out := make(providers.Body, len(v))
		for key, item := range v {
			out[key] = hashed(item)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = hashed(item)
		}
		if len(out) > 0 && providers.Field[providers.Body](out[0]) != nil {
			slices.SortStableFunc(out, compareItems)
		}
		return out
	}
	return value
}

func compareItems(a, b any) int {
	x, y := providers.Field[providers.Body](a), providers.Field[providers.Body](b)
	if len(x) == 0 || len(y) == 0 {
		return 0
	}
	first, named := x["name"].(string)
	if second, ok := y["name"].(string); ok && named {
		return cmp.Compare(first, second)
	}
	return cmp.Compare(slices.Min(slices.Collect(maps.Keys(x))), slices.Min(slices.Collect(maps.Keys(y))))
}
