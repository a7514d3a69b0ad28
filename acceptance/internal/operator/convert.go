package operator

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/json"
)

const (
	alpha = "nvidia.com/v1alpha1"
	beta  = "nvidia.com/v1beta1"

	graphKind   = "DynamoGraphDeployment"
	childKind   = "DynamoComponentDeployment"
	adapterKind = "DynamoGraphDeploymentScalingAdapter"

	graphSpecKey = "nvidia.com/dgd-spec"
	childSpecKey = "nvidia.com/dcd-spec"
)

// convert returns a copy of an object in the given API version. The API server also sends the
// partial objects that it builds while pruning an apply; the recorded faults of server-side apply
// follow from converting those, and none of them is coded here.
func convert(o object, version string) object {
	o = clone(o)
	if o["apiVersion"] == version {
		return o
	}
	dropNulls(o)
	o["apiVersion"] = version
	ensure(o, "metadata") // Pruning can leave none, and the Go types always write one.
	switch kind := o["kind"]; {
	case kind == graphKind && version == beta:
		graphToBeta(o)
	case kind == graphKind:
		graphToAlpha(o)
	case kind == childKind:
		convertChild(o, version)
	case version == beta:
		rename(child(o, "spec", "dgdRef"), "serviceName", "componentName")
	default:
		rename(child(o, "spec", "dgdRef"), "componentName", "serviceName")
	}
	return o
}

// unstash removes and returns the fields that the other version left in an annotation.
func unstash(o object, key string) object {
	var saved object
	stash, _ := take(child(o, "metadata", "annotations"), key).(string)
	if metadata := child(o, "metadata"); metadata != nil {
		put(metadata, "annotations", metadata["annotations"])
	}
	if json.Unmarshal([]byte(stash), &saved) != nil {
		return nil
	}
	return child(saved, "spec")
}

func stash(o object, key string, saved object) {
	if len(saved) > 0 {
		ensure(o, "metadata", "annotations")[key] = string(encode(object{"version": 1, "spec": saved}))
	}
}

func graphToBeta(o object) {
	before, saved := unstash(o, graphSpecKey), object{}
	if spec := child(o, "spec"); spec != nil {
		services, _ := take(spec, "services").(object)
		var components []any
		add := func(name string, sidecar any) {
			service, ok := take(services, name).(object)
			if !ok {
				return
			}
			component, rest := componentOf(name, service)
			if sidecar != nil {
				component["frontendSidecar"] = sidecar
			}
			if len(rest) > 0 {
				ensure(saved, "services")[name] = rest
			}
			components = append(components, component)
		}
		for _, c := range objects(before["components"]) {
			add(text(c, "name"), c["frontendSidecar"])
		}
		for _, name := range keys(services) {
			add(name, nil)
		}
		put(spec, "components", components)
		for _, claim := range objects(spec["pvcs"]) {
			serialiseSize(claim)
		}
		put(saved, "pvcs", take(spec, "pvcs"))
		rename(spec, "envs", "env")
		rename(child(spec, "topologyConstraint"), "topologyProfile", "clusterTopologyName")
	}
	stash(o, graphSpecKey, saved)
	status := ensure(o, "status")
	status["state"] = text(status, "state") // The Go type cannot leave it out.
	for name := range child(status, "services") {
		delete(child(status, "services", name), "componentName")
	}
	rename(status, "services", "components")
	rename(child(status, "rollingUpdate"), "updatedServices", "updatedComponents")
}

func graphToAlpha(o object) {
	before, saved := unstash(o, graphSpecKey), object{}
	if spec := child(o, "spec"); spec != nil {
		var names []string
		var order []any
		sidecars := false
		for _, c := range objects(take(spec, "components")) {
			name := text(c, "name")
			service, entry := serviceOf(c, child(before, "services", name)), object{"name": name}
			if service["frontendSidecar"] == nil && c["frontendSidecar"] != nil {
				entry["frontendSidecar"], sidecars = c["frontendSidecar"], true
			}
			ensure(spec, "services")[name] = service
			names, order = append(names, name), append(order, entry)
		}
		if sidecars || !slices.IsSorted(names) {
			saved["components"] = order
		}
		put(spec, "pvcs", before["pvcs"])
		rename(spec, "env", "envs")
		rename(child(spec, "topologyConstraint"), "clusterTopologyName", "topologyProfile")
	}
	stash(o, graphSpecKey, saved)
	status := child(o, "status")
	for name := range child(status, "components") {
		nameNewest(child(status, "components", name))
	}
	rename(status, "components", "services")
	rename(child(status, "rollingUpdate"), "updatedComponents", "updatedServices")
}

func nameNewest(status object) {
	if names, _ := status["componentNames"].([]any); len(names) > 0 {
		status["componentName"] = names[len(names)-1]
	}
}

func convertChild(o object, version string) {
	before := unstash(o, childSpecKey)
	if spec := child(o, "spec"); spec != nil {
		var converted, saved object
		if version == beta {
			name, _ := take(spec, "serviceName").(string)
			converted, saved = componentOf(name, spec)
		} else {
			converted = serviceOf(spec, before)
			put(converted, "serviceName", spec["name"])
		}
		put(converted, "backendFramework", spec["backendFramework"])
		o["spec"] = converted
		stash(o, childSpecKey, saved)
	}
	if status := child(o, "status"); version == beta {
		delete(child(status, "service"), "componentName")
		rename(status, "service", "component")
	} else {
		nameNewest(child(status, "component"))
		rename(status, "component", "service")
	}
}
