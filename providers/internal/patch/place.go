package patch

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"

	"dynctl/schema"
)

// place is where a value stands. A list's items have the place of the list.
type place struct {
	field, parent, grandparent string
	// service is set in a v1alpha1 graph's service, outside its pod spec.
	service bool
	// broker is set in an Akri broker, whose webhook refuses numeric quantities.
	broker bool
	// configMap is set in a ConfigMap.
	configMap bool
}

func root(base, patch map[string]any) place {
	has := func(field string) bool { return base[field] != nil || patch[field] != nil }
	return place{service: has("componentType") || has("extraPodSpec"), configMap: base["kind"] == "ConfigMap" || patch["kind"] == "ConfigMap"}
}

func (at place) enter(field string) place {
	at.service = field != "extraPodSpec" && (at.service || at.field == "services" && at.parent == "spec")
	at.broker = at.broker || field == "brokerSpec"
	at.field, at.parent, at.grandparent = field, at.field, at.parent
	return at
}

var mergeKeys = map[string][]string{
	"components": {"name"}, "containers": {"name"}, "initContainers": {"name"}, "env": {"name"}, "volumes": {"name"},
	"imagePullSecrets": {"name"}, "claims": {"name"}, "resourceClaims": {"name"}, "schedulingGates": {"name"},
	"volumeMounts": {"mountPath"}, "volumeDevices": {"devicePath"}, "hostAliases": {"ip"},
	"topologySpreadConstraints": {"topologyKey"}, "ports": {"containerPort", "port"},
}

// mergeKey returns the field by which two lists merge, or nothing if the second
// replaces the first.
func (at place) mergeKey(base, patch []any) string {
	if len(base) == 0 || at.service || at.field == "env" && at.parent == "spec" {
		return ""
	}
	for _, key := range mergeKeys[at.field] {
		lacks := func(item any) bool { return item != nil && identity(item, key) == "" }
		if !slices.ContainsFunc(base, lacks) && !slices.ContainsFunc(patch, lacks) {
			return key
		}
	}
	return ""
}

// secondKeys gives the field that completes a merge key, and its default.
var secondKeys = map[string]struct{ field, fallback string }{
	"containerPort": {"protocol", "TCP"}, "port": {"protocol", "TCP"}, "topologyKey": {"whenUnsatisfiable", "DoNotSchedule"},
}

func identity(item any, key string) string {
	entry, _ := item.(map[string]any)
	name, _ := schema.Text(entry[key])
	second, ok := secondKeys[key]
	if !ok || name == "" {
		return name
	}
	if text, ok := entry[second.field].(string); ok {
		return name + "/" + text
	}
	return name + "/" + second.fallback
}

func (at place) scalar(value any) any {
	if _, isString := value.(string); isString || value == nil {
		return value
	}
	text, _ := schema.Text(value)
	fraction, isFraction := value.(float64)
	switch {
	case at.wantsText():
		return text
	case !at.holdsQuantity():
		return value
	case isFraction:
		// The operator would respell any other form, and so move the generation.
		if q, err := resource.ParseQuantity(strconv.FormatFloat(fraction, 'f', -1, 64)); err == nil {
			return q.String()
		}
	case at.broker || at.service && at.parent != "sharedMemory":
		return text
	}
	return value
}

func (at place) wantsText() bool {
	switch at.parent {
	case "labels", "annotations", "nodeSelector", "matchLabels", "brokerProperties":
		return true
	case "data":
		return at.configMap
	case "env", "envs", "tolerations", "httpHeaders", "discoveryProperties":
		return at.field == "value"
	case "matchExpressions":
		return at.field == "values"
	}
	return at.field == "args" || at.field == "command"
}

func (at place) holdsQuantity() bool {
	switch at.parent {
	case "requests", "limits":
		return at.grandparent == "resources"
	case "custom":
		return at.grandparent == "requests" || at.grandparent == "limits"
	case "sharedMemory", "pvcs":
		return at.field == "size"
	}
	return at.field == "sizeLimit" || at.field == "sharedMemorySize" || at.parent == "overhead"
}
