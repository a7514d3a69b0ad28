package operator

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

const (
	graphLabel      = "nvidia.com/dynamo-graph-deployment-name"
	componentLabel  = "nvidia.com/dynamo-component"
	workerHashLabel = "nvidia.com/dynamo-worker-hash"
)

var engineModule = regexp.MustCompile(`dynamo\.(vllm|sglang|trtllm)`)

func childOf(kind string, graph, component, spec object) object {
	name := text(component, "name")
	return object{"apiVersion": beta, "kind": kind, "spec": spec, "metadata": object{
		"name":            nameOf(graph) + "-" + strings.ToLower(name),
		"labels":          object{graphLabel: nameOf(graph), componentLabel: name},
		"ownerReferences": ownedBy(graph),
	}}
}

func mainContainer(component object) object {
	for _, c := range objects(at(component, "podTemplate", "spec", "containers")) {
		if c["name"] == "main" {
			return c
		}
	}
	return nil
}

// syncChild keeps a component's DynamoComponentDeployment, and plays its controller and its pods.
func (p *pass) syncChild(ctx context.Context, graph, component object, hash string) (object, error) {
	spec := clone(component)
	delete(spec, "scalingAdapter")
	put(spec, "backendFramework", at(graph, "spec", "backendFramework"))
	if main := mainContainer(spec); main != nil {
		put(main, "env", mergeBy("name", objects(at(graph, "spec", "env")), objects(main["env"])))
	}
	desired := childOf(childKind, graph, component, spec)
	labels := child(desired, "metadata", "labels")
	labels["nvidia.com/dynamo-namespace"] = p.namespace + "-" + strings.ReplaceAll(nameOf(graph), ".", "-")
	if isWorker(component) {
		labels[workerHashLabel] = hash
		child(desired, "metadata")["name"] = nameOf(desired) + "-" + hash
	}
	live, err := p.sync(ctx, children, desired)
	if err != nil {
		return nil, err
	}
	return p.report(ctx, children, live, p.childStatus(live))
}

func (p *pass) childStatus(live object) object {
	spec := child(live, "spec")
	main, backend := mainContainer(spec), text(spec, "backendFramework")
	module := engineModule.FindStringSubmatch(fmt.Sprint(main["command"], main["args"]))
	if module != nil && backend != "" && module[1] != backend {
		return object{"conditions": []any{condition(live, "Available", false, "Reconciling", fmt.Sprintf(
			"Failed to reconcile DynamoComponentDeployment: failed to determine backend framework: "+
				"backend framework mismatch: detected %q from command but explicitly configured as %q", module[1], backend))}}
	}
	replicas := number(spec, 1, "replicas")
	ready, available := replicas, condition(live, "Available", true, "DeploymentReady", "Deployment is ready")
	if p.mode == Held && childProblem(live) != "" {
		ready, available = 0, condition(live, "Available", false, "DeploymentNotReady", "Deployment is not ready")
	}
	return object{"observedGeneration": generation(live), "conditions": []any{available}, "component": object{
		"componentKind": "Deployment", "componentNames": []any{nameOf(live)},
		"replicas": replicas, "updatedReplicas": replicas, "readyReplicas": ready, "availableReplicas": ready,
	}}
}

// childProblem is all that a graph says of a child that is not ready. It hides the child's own error.
func childProblem(live object) string {
	if observed := number(live, 0, "status", "observedGeneration"); observed != generation(live) {
		return fmt.Sprintf("spec not yet processed: generation=%d, observedGeneration=%d", generation(live), observed)
	}
	if conditionOf(live, "Available")["status"] != "True" {
		return "Component deployment not ready - Available condition not true"
	}
	return ""
}

// syncAdapters keeps an adapter for each component that asks for one, and copies its count into graph.
func (p *pass) syncAdapters(ctx context.Context, graph object) error {
	for _, c := range objects(at(graph, "spec", "components")) {
		if c["scalingAdapter"] == nil {
			continue
		}
		spec := object{"replicas": number(c, 1, "replicas"), "dgdRef": object{"name": nameOf(graph), "componentName": c["name"]}}
		desired := childOf(adapterKind, graph, c, spec)
		if live := p.find(adapters, nameOf(desired)); live != nil && owner(live) == owner(desired) {
			if count := number(live, 0, "spec", "replicas"); count != spec["replicas"] {
				spec["replicas"], c["replicas"] = count, count
			}
		}
		live, err := p.sync(ctx, adapters, desired)
		if err != nil {
			return err
		}
		selector := fmt.Sprintf("%s=%s,%s=%s", componentLabel, c["name"], graphLabel, nameOf(graph))
		if _, err := p.report(ctx, adapters, live, object{"replicas": spec["replicas"], "selector": selector}); err != nil {
			return err
		}
	}
	return nil
}
