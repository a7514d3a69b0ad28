package operator

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const sidecarName = "sidecar-frontend"

var (
	sharedFields = []string{"replicas", "modelRef", "multinode", "eppConfig", "globalDynamoNamespace", "topologyConstraint"}
	alphaOnly    = []string{"ingress", "labels", "annotations", "autoscaling", "dynamoNamespace", "serviceName"}
	experimental = []string{"gpuMemoryService", "failover", "checkpoint"}
	betaTypes    = []string{"frontend", "worker", "prefill", "decode", "planner", "epp"}
)

// serialise adds to a v1alpha1 service what the operator's Go types add.
func serialise(service object) {
	if main := child(service, "extraPodSpec", "mainContainer"); main != nil {
		child(service, "extraPodSpec")["mainContainer"] = through[corev1.Container](main)
	}
	if memory := child(service, "sharedMemory"); memory != nil {
		serialiseSize(memory)
	}
}

func serialiseSize(o object) {
	if o["size"] == nil {
		o["size"] = "0"
	} else if size, ok := canonical(o["size"]); ok {
		o["size"] = size
	}
}

// componentOf converts a v1alpha1 service. What v1beta1 cannot say is returned as saved.
func componentOf(name string, service object) (component, saved object) {
	service = clone(service)
	serialise(service)
	component, saved = object{"name": name}, object{}
	for _, key := range sharedFields {
		if v := service[key]; v != nil {
			component[key] = v
		}
	}
	for _, key := range alphaOnly {
		put(saved, key, service[key])
	}
	kind, sub := text(service, "componentType"), text(service, "subComponentType")
	switch {
	case kind == "worker" && (sub == "prefill" || sub == "decode"):
		component["type"] = sub
	case slices.Contains(betaTypes, kind) && kind != "prefill" && kind != "decode":
		component["type"] = kind
		put(saved, "subComponentType", sub)
	default:
		put(saved, "componentType", kind)
		put(saved, "subComponentType", sub)
	}
	if at(service, "sharedMemory", "disabled") == true {
		component["sharedMemorySize"] = "0"
	} else if size := text(service, "sharedMemory", "size"); size != "0" {
		put(component, "sharedMemorySize", size)
	}
	for _, key := range append([]string{"scalingAdapter"}, experimental...) {
		switch feature := child(service, key); {
		case feature["enabled"] != true:
			put(saved, key, feature)
		case key == "scalingAdapter":
			component[key] = object{}
		default:
			delete(feature, "enabled")
			recase(feature, "intraPod", "IntraPod", "interPod", "InterPod")
			ensure(component, "experimental")[key] = feature
		}
	}
	var mounts []any
	for _, m := range objects(service["volumeMounts"]) {
		if take(m, "useAsCompilationCache") == true && component["compilationCache"] == nil {
			put(ensure(component, "compilationCache"), "pvcName", m["name"])
			put(ensure(component, "compilationCache"), "mountPath", m["mountPoint"])
			continue
		}
		mounts = append(mounts, m)
	}
	put(service, "volumeMounts", mounts)
	if service["frontendSidecar"] != nil {
		component["frontendSidecar"], saved["frontendSidecar"] = sidecarName, service["frontendSidecar"]
	}
	put(component, "podTemplate", templateOf(service, saved))
	return component, saved
}

func templateOf(service, saved object) object {
	pod := clone(child(service, "extraPodSpec"))
	written, _ := take(pod, "mainContainer").(object)
	main, spelling, unusual := clone(written), object{}, false
	for _, f := range facets {
		joined := f.join(service[f.flat], written[f.main])
		put(main, f.main, joined)
		flat, nested := f.split(joined)
		unusual = unusual || !same(flat, service[f.flat]) || !same(nested, written[f.main])
		put(spelling, f.main, written[f.main])
	}
	if unusual {
		for _, f := range facets {
			put(saved, f.flat, service[f.flat])
		}
		saved["extraPodSpec"] = object{"mainContainer": through[corev1.Container](spelling)}
	}
	containers := objects(pod["containers"])
	if written != nil || len(main) > 0 {
		main["name"] = "main"
		containers = slices.Insert(containers, 0, main)
	}
	if sidecar := child(service, "frontendSidecar"); sidecar != nil {
		containers = append(containers, object{"name": sidecarName, "image": sidecar["image"], "args": sidecar["args"],
			"env": sidecar["envs"], "envFrom": joinEnvFrom(sidecar["envFromSecret"], nil)})
	}
	put(pod, "containers", list(containers))
	template := object{}
	put(template, "spec", normalPod(pod))
	put(template, "metadata", service["extraPodMetadata"])
	return template
}

// serviceOf converts a v1beta1 component, restoring what componentOf saved wherever it still holds.
func serviceOf(component, saved object) object {
	component, service := clone(component), object{}
	for _, key := range sharedFields {
		if v := component[key]; v != nil {
			service[key] = v
		}
	}
	for _, key := range slices.Concat(alphaOnly, experimental, []string{"scalingAdapter", "componentType", "subComponentType"}) {
		put(service, key, saved[key])
	}
	if kind := text(component, "type"); kind == "prefill" || kind == "decode" {
		service["componentType"], service["subComponentType"] = "worker", kind
	} else if kind != "" {
		service["componentType"] = kind
	}
	if size, ok := canonical(component["sharedMemorySize"]); size == "0" {
		service["sharedMemory"] = object{"disabled": true}
	} else if ok {
		service["sharedMemory"] = object{"size": size}
	}
	if component["scalingAdapter"] != nil {
		service["scalingAdapter"] = object{"enabled": true}
	}
	for _, key := range experimental {
		if feature := child(component, "experimental", key); feature != nil {
			feature["enabled"] = true
			recase(feature, "IntraPod", "intraPod", "InterPod", "interPod")
			service[key] = feature
		}
	}
	put(service, "extraPodMetadata", at(component, "podTemplate", "metadata"))
	if component["frontendSidecar"] == sidecarName {
		put(service, "frontendSidecar", saved["frontendSidecar"])
	}
	spreadPod(service, normalPod(clone(child(component, "podTemplate", "spec"))), saved)
	if cache := child(component, "compilationCache"); cache != nil {
		mount := object{"name": cache["pvcName"], "useAsCompilationCache": true}
		put(mount, "mountPoint", cache["mountPath"])
		service["volumeMounts"] = list(append([]object{mount}, objects(service["volumeMounts"])...))
	}
	serialise(service)
	return service
}

func spreadPod(service, pod, saved object) {
	var main object
	var others []any
	for _, c := range objects(pod["containers"]) {
		if c["name"] == "main" {
			main = c
		} else if c["name"] != sidecarName || service["frontendSidecar"] == nil {
			others = append(others, c)
		}
	}
	put(pod, "containers", others)
	if main != nil {
		for _, f := range facets {
			flat, nested := saved[f.flat], at(saved, "extraPodSpec", "mainContainer", f.main)
			if same(f.join(flat, nil), main[f.main]) {
				nested = nil
			} else if !same(f.join(flat, nested), main[f.main]) {
				flat, nested = f.split(main[f.main])
			}
			put(service, f.flat, flat)
			put(main, f.main, nested)
		}
		delete(main, "name")
		pod["mainContainer"] = main
	}
	put(service, "extraPodSpec", pod)
}

func recase(feature object, pairs ...string) {
	put(feature, "mode", strings.NewReplacer(pairs...).Replace(text(feature, "mode")))
}
