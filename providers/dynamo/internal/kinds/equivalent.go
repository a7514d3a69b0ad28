package kinds

import (
	"slices"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/quantity"
)

// The operator passes a spec through its Go types, which drops some zero values
// and adds others. Behind a pointer a zero value stays, and means something.
var (
	vanishingMaps = set("resources", "requests", "limits", "custom", "metadata", "labels", "annotations", "nodeSelector", "matchLabels",
		"extraParameters", "volumeAttributes", "extraPodSpec", "extraPodMetadata", "mainContainer", "podTemplate", "spec", "experimental")
	vanishingFalse = set("readOnly", "hostIPC", "hostPID", "hostNetwork", "stdin", "stdinOnce", "tty", "create", "disabled", "enabled",
		"useAsCompilationCache", "globalDynamoNamespace", "useVirtualService")
	vanishingZero = set("initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold", "hostPort")
	// verbatim holds the maps whose keys are the user's own.
	verbatim = set("labels", "annotations", "nodeSelector", "matchLabels", "extraParameters", "volumeAttributes", "parameters")
)

func set(names ...string) map[string]bool {
	out := make(map[string]bool, len(names))
	for _, name := range names {
		out[name] = true
	}
	return out
}

func equivalent(at providers.Path, a, b any) bool {
	if len(at) == 0 || at[0].Name != "spec" {
		return false
	}
	at = slices.Clip(at)
	return quantity.Equivalent(at, normal(at, a), normal(at, b))
}

func significant(at providers.Path, value any) bool {
	return len(at) > 0 && normal(slices.Clip(at), value) != nil
}

// normal returns a value less all that serialisation may add or drop, or nil if
// nothing is left.
func normal(at providers.Path, value any) any {
	field := ""
	if last := at[len(at)-1]; last.Key == "" {
		field = last.Name
	}
	if _, rest := dgd.Split(at); len(rest) > 1 && slices.ContainsFunc(rest[:len(rest)-1], isVerbatim) || len(at) == 3 && isVerbatim(at[1]) {
		return value
	}
	inService := len(at) == 4 && at[1].Name == "services"
	vanishes := false
	switch v := value.(type) {
	case providers.Body:
		out := make(providers.Body, len(v))
		for name, item := range v {
			if item = normal(append(at, providers.Step{Name: name}), item); item != nil {
				out[name] = item
			}
		}
		value, vanishes = out, len(out) == 0 && (vanishingMaps[field] || inService && switchedOff(field, v))
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = normal(at.Index(i), item)
		}
		if inService && field == "volumeMounts" {
			cacheFirst(out)
		}
		value, vanishes = out, len(out) == 0 && field != ""
	case string:
		zeroSize := field == "divisor" || field == "size" && slices.ContainsFunc(at, func(s providers.Step) bool { return s.Name == "pvcs" || s.Name == "sharedMemory" })
		vanishes = v == "" && field != "" && field != "storageClassName" || v == "0" && zeroSize
	case bool:
		vanishes = !v && vanishingFalse[field]
	case int64:
		vanishes = v == 0 && vanishingZero[field]
	}
	if vanishes {
		return nil
	}
	return value
}

func isVerbatim(s providers.Step) bool { return s.Key == "" && verbatim[s.Name] }

// switchedOff reports whether a v1alpha1 feature is as good as absent.
func switchedOff(field string, feature providers.Body) bool {
	return feature["enabled"] != true && slices.Contains([]string{"scalingAdapter", "ingress", "checkpoint", "failover", "gpuMemoryService"}, field)
}

// cacheFirst orders mounts as they come back from v1beta1, where the first
// compilation cache is a field of its own.
func cacheFirst(mounts []any) {
	if i := slices.IndexFunc(mounts, func(m any) bool { return providers.Field[bool](m, "useAsCompilationCache") }); i > 0 {
		cache := mounts[i]
		copy(mounts[1:], mounts[:i])
		mounts[0] = cache
	}
}

func ceded(body providers.Body) []providers.Path {
	var paths []providers.Path
	for _, c := range dgd.Read(body).Components {
		if c.Autoscaled() {
			paths = append(paths, c.At.Field("replicas"))
		}
	}
	return paths
}

// cleanGraph drops what the operator's serialisation and the CRD's defaults
// added. The sizes in spec.pvcs stay: that list is atomic, so an apply without
// them would change the spec.
func cleanGraph(body providers.Body) providers.Body {
	body = providers.Copy(body)
	for _, c := range dgd.Read(body).Components {
		for _, container := range slices.Concat([]any{c.Main}, list(c.Pod, "containers"), list(c.Pod, "initContainers")) {
			if resources := child(container, "resources"); resources != nil && len(resources) == 0 {
				delete(child(container), "resources")
			}
		}
		if c.Main["name"] == "" {
			delete(c.Main, "name")
		}
		if memory := child(c.Body, "sharedMemory"); memory["disabled"] == true && memory["size"] == "0" {
			delete(memory, "size")
		}
		for _, item := range list(c.Body, "volumeMounts") {
			if mount := child(item); mount["useAsCompilationCache"] == false {
				delete(mount, "useAsCompilationCache")
			}
		}
	}
	return body
}
