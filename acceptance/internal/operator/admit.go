package operator

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	originKey    = "nvidia.com/dynamo-operator-origin-version"
	discoveryKey = "nvidia.com/dynamo-kube-discovery-mode"
	executorKey  = "nvidia.com/vllm-distributed-executor-backend"
)

// defaulted returns a new graph as the mutating webhook leaves it.
func defaulted(graph object) object {
	graph = clone(graph)
	if annotations := ensure(graph, "metadata", "annotations"); annotations[originKey] == nil {
		annotations[originKey] = "1.2.0"
	}
	components := objects(at(graph, "spec", "components"))
	for _, c := range components {
		if pod := child(c, "podTemplate", "spec"); pod != nil {
			child(c, "podTemplate")["spec"] = normalPod(pod)
		}
	}
	for name := range child(graph, "spec", "services") {
		if service := child(graph, "spec", "services", name); service != nil {
			serialise(service)
			components = append(components, service)
		}
	}
	for _, c := range components {
		c["replicas"] = number(c, 1, "replicas")
	}
	for _, claim := range objects(at(graph, "spec", "pvcs")) {
		serialiseSize(claim)
	}
	return graph
}

// validateGraph judges a write by user. The old graph is nil on creation.
func validateGraph(graph, old object, user string) error {
	graph = convert(graph, alpha)
	if err := validateContent(graph); err != nil || old == nil {
		return err
	}
	return validateChange(graph, convert(old, alpha), user)
}

func validateContent(graph object) error {
	annotations, services := child(graph, "metadata", "annotations"), child(graph, "spec", "services")
	if len(services) == 0 {
		return errors.New("spec.services must have at least one service")
	}
	if mode, set := annotations[discoveryKey]; set && mode != "pod" && mode != "container" {
		return fmt.Errorf(`annotation %s has invalid value %q: must be "pod" or "container"`, discoveryKey, mode)
	}
	if executor := text(annotations, executorKey); !slices.Contains([]string{"", "mp", "ray"}, strings.ToLower(executor)) {
		return fmt.Errorf(`annotation %s has invalid value %q: must be "mp" or "ray"`, executorKey, executor)
	}
	for i, claim := range objects(at(graph, "spec", "pvcs")) {
		if claim["create"] == true && (empty(claim["storageClass"]) || empty(claim["volumeAccessMode"]) || claim["size"] == "0") {
			return fmt.Errorf("spec.pvcs[%d] needs storageClass, size and volumeAccessMode when create is true", i)
		}
	}
	for _, name := range keys(services) {
		if problem := serviceProblem(child(services, name)); problem != "" {
			return fmt.Errorf("spec.services[%s].%s", name, problem)
		}
	}
	return nil
}

func serviceProblem(service object) string {
	enabled := func(feature string) bool { return at(service, feature, "enabled") == true }
	resources, _ := joinResources(service["resources"], at(service, "extraPodSpec", "mainContainer", "resources")).(object)
	switch {
	case enabled("ingress") && text(service, "ingress", "host") == "":
		return "ingress.host is required when ingress is enabled"
	case enabled("gpuMemoryService") && (service["componentType"] != "worker" || at(resources, "limits", defaultGPU) == nil):
		return "gpuMemoryService needs a worker with at least one GPU"
	case enabled("failover") && !enabled("gpuMemoryService"):
		return "failover needs gpuMemoryService"
	}
	for i, mount := range objects(service["volumeMounts"]) {
		if empty(mount["mountPoint"]) && mount["useAsCompilationCache"] != true {
			return fmt.Sprintf("volumeMounts[%d].mountPoint is required", i)
		}
	}
	return ""
}

func validateChange(graph, old object, user string) error {
	services, before := child(graph, "spec", "services"), child(old, "spec", "services")
	var topology []string
	if added := missingFrom(before, services); len(added) > 0 {
		topology = append(topology, fmt.Sprintf("services added: %v", added))
	}
	if removed := missingFrom(services, before); len(removed) > 0 {
		topology = append(topology, fmt.Sprintf("services removed: %v", removed))
	}
	changed := func(path ...string) bool { return !same(at(graph, path...), at(old, path...)) }
	switch {
	case len(topology) > 0:
		return errors.New("service topology is immutable and cannot be modified after creation: " + strings.Join(topology, ", "))
	case changed("spec", "backendFramework"):
		return errors.New("spec.backendFramework is immutable and cannot be changed after creation")
	case changed("spec", "topologyConstraint"):
		return errors.New("spec.topologyConstraint is immutable and cannot be changed after creation")
	case changed("spec", "restart", "id") && text(old, "status", "rollingUpdate", "phase") == "InProgress":
		return errors.New("spec.restart.id cannot be changed while a rolling update is InProgress")
	}
	mayScale := user == serviceAccount || strings.HasSuffix(user, ":planner-serviceaccount")
	for _, name := range keys(services) {
		now, was := child(services, name), child(before, name)
		if (number(now, 1, "multinode", "nodeCount") > 1) != (number(was, 1, "multinode", "nodeCount") > 1) {
			return fmt.Errorf("spec.services[%s] cannot change node topology (between single-node and multi-node) after creation", name)
		}
		if at(now, "scalingAdapter", "enabled") == true && !mayScale && number(now, 1, "replicas") != number(was, 1, "replicas") {
			return fmt.Errorf("spec.services[%s].replicas cannot be modified directly when scaling adapter is enabled; "+
				"scale or update the related DynamoGraphDeploymentScalingAdapter instead", name)
		}
	}
	return nil
}

func missingFrom(have, want object) []string {
	return slices.DeleteFunc(keys(want), func(name string) bool { return have[name] != nil })
}

func validateModel(model, old object) error {
	if text(model, "spec", "modelType") == "lora" && text(model, "spec", "source", "uri") == "" {
		return errors.New("spec.source is required when modelType is lora")
	}
	for _, field := range []string{"modelType", "baseModelName"} {
		if old != nil && text(model, "spec", field) != text(old, "spec", field) {
			return fmt.Errorf("spec.%s is immutable and cannot be changed after creation", field)
		}
	}
	return nil
}
