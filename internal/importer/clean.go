package importer

import (
	"maps"
	"math"
	"slices"
	"strings"

	"dynctl/providers"
)

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

var (
	serverMetadata = []string{"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields", "selfLink"}
	// An owner's UID from another day would have the object collected at once.
	controllerMetadata = []string{"ownerReferences", "finalizers", "generateName"}
)

func (im *importer) cleanAll(bodies []providers.Body) []object {
	var objects []object
	for _, body := range bodies {
		o := object{key: providers.KeyOf(body), live: im.options.Live || providers.Field[any](body, "metadata", "resourceVersion") != nil}
		o.body, _ = normalised(body).(providers.Body)
		o.kind = im.registry.Kind(o.key)
		if why := notTheUsers(o); why != "" {
			im.warn("%s is left out: %s", o.key, why)
			continue
		}
		o.body = clean(o)
		objects = append(objects, o)
	}
	return objects
}

// notTheUsers says why a live object must not be declared.
func notTheUsers(o object) string {
	if !o.live {
		return ""
	}
	for _, owner := range providers.Field[[]any](o.body, "metadata", "ownerReferences") {
		if providers.Field[bool](owner, "controller") {
			return "it is made by " + providers.Field[string](owner, "kind") + " " + providers.Field[string](owner, "name")
		}
	}
	if o.kind.Protected == nil {
		return ""
	}
	var managers []string
	for _, entry := range providers.Field[[]any](o.body, "metadata", "managedFields") {
		managers = append(managers, providers.Field[string](entry, "manager"))
	}
	return o.kind.Protected(o.body, managers)
}

// clean may change o.body, which is a copy.
func clean(o object) providers.Body {
	body := o.body
	if o.live {
		body = withoutControllers(body, o.kind.Controllers)
	}
	delete(body, "status")
	metadata := providers.Field[providers.Body](body, "metadata")
	maps.DeleteFunc(metadata, func(field string, value any) bool {
		return slices.Contains(serverMetadata, field) || o.live && slices.Contains(controllerMetadata, field) || value == "" && field == "namespace"
	})
	for _, field := range []string{"labels", "annotations"} {
		maps.DeleteFunc(providers.Field[providers.Body](metadata, field), func(key string, _ any) bool {
			return key == lastApplied || strings.HasPrefix(key, "dynctl.dev/")
		})
	}
	if o.live {
		for _, pattern := range o.kind.Unmanaged {
			for _, p := range slices.Backward(pattern.Expand(body)) {
				body = withoutEmptyEntries(p.With(body, nil), p[:len(p)-1])
			}
		}
		if o.kind.Clean != nil {
			body = o.kind.Clean(body)
		}
	}
	for _, field := range []string{"labels", "annotations"} {
		body = withoutEmptyEntries(body, providers.NewPath("metadata", field))
	}
	return body
}

// withoutEmptyEntries removes the labels or annotations at a path, if there are none.
func withoutEmptyEntries(body providers.Body, at providers.Path) providers.Body {
	if entries, ok := at.Get(body).(providers.Body); ok && len(entries) == 0 && len(at) > 1 && at[len(at)-2].Name == "metadata" {
		return at.With(body, nil)
	}
	return body
}

// normalised returns a deep copy without nulls, whose whole numbers are integers.
func normalised(value any) any {
	switch v := value.(type) {
	case providers.Body:
		out := make(providers.Body, len(v))
		for key, item := range v {
			if item != nil {
				out[key] = normalised(item)
			}
		}
		return out
	case []any:
		out := make([]any, 0, len(v))
		for _, item := range v {
			if item != nil {
				out = append(out, normalised(item))
			}
		}
		return out
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < 1<<63 {
			return int64(v)
		}
	}
	return value
}
