package operator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const workerHashKey = "nvidia.com/current-worker-hash"

func isWorker(component object) bool {
	return slices.Contains([]string{"worker", "prefill", "decode"}, text(component, "type"))
}

// workerHash covers all workers together, and the v1alpha1 spelling of their resources.
func workerHash(graph object) string {
	graph = clone(graph)
	saved, inputs := unstash(graph, graphSpecKey), object{}
	for _, c := range objects(at(graph, "spec", "components")) {
		if name := text(c, "name"); isWorker(c) {
			delete(c, "replicas")
			delete(c, "scalingAdapter")
			spelling := child(saved, "services", name)
			inputs["worker "+name] = []any{c, spelling["labels"], spelling["annotations"]}
			if flat, _ := splitResources(joinResources(spelling["resources"], nil)); !same(flat, spelling["resources"]) {
				inputs["resources "+name] = spelling["resources"]
			}
		}
	}
	for _, key := range []string{"env", "labels", "annotations", "experimental"} {
		inputs[key] = at(graph, "spec", key)
	}
	for _, key := range []string{"nvidia.com/enable-metrics", "nvidia.com/dynamo-discovery-backend", discoveryKey, originKey, executorKey} {
		inputs[key] = at(graph, "metadata", "annotations", key)
	}
	return digest(inputs)[:8]
}

func (p *pass) reconcileGraph(ctx context.Context, graph object) error {
	next, hash := finalized(graph), workerHash(graph)
	if deleting(graph) {
		_, err := p.update(ctx, graphs, graph, next)
		return err
	}
	annotations := ensure(next, "metadata", "annotations")
	if annotations[workerHashKey] == nil {
		annotations[workerHashKey] = hash
	}
	annotations[workerHashKey+"-v2"] = digest(hash)[:8]
	if err := p.syncAdapters(ctx, next); err != nil {
		return err
	}
	graph, err := p.update(ctx, graphs, graph, next)
	if err != nil {
		return err
	}
	failure, err := p.syncClaims(ctx, graph)
	if err != nil {
		return err
	}
	if p.mode == Failing {
		failure = FailureMessage
	}
	if failure == "" {
		return p.roll(ctx, graph, hash)
	}
	p.keepChildren(graph, "")
	status := clone(child(graph, "status"))
	delete(status, "components")
	status["state"] = "failed"
	status["conditions"] = []any{condition(graph, "Ready", false, "failed_to_reconcile_the_resources", failure)}
	_, err = p.report(ctx, graphs, graph, status)
	return err
}

// roll runs the components and reports on them. A rollout is always seen in progress before it ends.
func (p *pass) roll(ctx context.Context, graph object, hash string) error {
	status, components := clone(child(graph, "status")), object{}
	inProgress := text(status, "rollingUpdate", "phase") == "InProgress"
	rolling := inProgress || text(graph, "metadata", "annotations", workerHashKey) != hash
	var unready, workers []string
	for _, c := range objects(at(graph, "spec", "components")) {
		live, err := p.syncChild(ctx, graph, c, hash)
		if err != nil {
			return err
		}
		name := text(c, "name")
		if counts := clone(child(live, "status", "component")); len(counts) > 0 {
			components[name] = counts
		}
		if problem := childProblem(live); problem != "" {
			unready = append(unready, nameOf(live)+": "+problem)
		}
		if isWorker(c) {
			workers = append(workers, name)
		}
	}
	if rolling && inProgress && len(unready) == 0 {
		next := clone(graph)
		ensure(next, "metadata", "annotations")[workerHashKey] = hash
		var err error
		if graph, err = p.update(ctx, graphs, graph, next); err != nil {
			return err
		}
		update := child(status, "rollingUpdate")
		update["phase"], update["endTime"], rolling = "Completed", now(), false
		put(update, "updatedComponents", list(slices.Sorted(slices.Values(workers))))
	}
	state, reason, message := "successful", "all_resources_are_ready", "All resources are ready"
	if rolling {
		state, reason, message = "pending", "rolling_update_in_progress", "Rolling update in progress"
		if !inProgress {
			status["rollingUpdate"] = object{"phase": "InProgress", "startTime": now()}
		}
		countOld(components, p.keepChildren(graph, hash))
	} else if slices.Sort(unready); len(unready) > 0 {
		state, reason, message = "pending", "some_resources_are_not_ready", "Resources not ready: "+strings.Join(unready, "; ")
	}
	if id := text(graph, "spec", "restart", "id"); id != "" {
		phase := "Completed"
		if p.mode == Held && !same(status["restart"], object{"observedID": id, "phase": phase}) {
			phase = "Restarting"
		}
		status["restart"] = object{"observedID": id, "phase": phase}
	}
	put(status, "components", components)
	status["state"], status["observedGeneration"] = state, generation(graph)
	status["conditions"] = []any{condition(graph, "Ready", state == "successful", reason, message)}
	_, err := p.report(ctx, graphs, graph, status)
	return err
}

// keepChildren spares all of a graph's children, and returns the workers of other hashes than the given one.
func (p *pass) keepChildren(graph object, hash string) (old []object) {
	for _, live := range p.live[children] {
		if owner(live) != text(graph, "metadata", "uid") {
			continue
		}
		p.wanted[[2]string{childKind, nameOf(live)}] = true
		if its := text(live, "metadata", "labels", workerHashLabel); its != "" && its != hash {
			old = append(old, live)
		}
	}
	return old
}

func countOld(components object, old []object) {
	for _, live := range old {
		counts := child(components, text(live, "metadata", "labels", componentLabel))
		if counts == nil {
			continue
		}
		names, _ := counts["componentNames"].([]any)
		counts["componentNames"] = append([]any{nameOf(live)}, names...)
		for _, key := range []string{"replicas", "readyReplicas", "availableReplicas"} {
			counts[key] = number(counts, 0, key) + number(live, 0, "status", "component", key)
		}
	}
}

// syncClaims creates the claims of v1alpha1's spec.pvcs, and returns why the graph fails if one is missing.
func (p *pass) syncClaims(ctx context.Context, graph object) (failure string, err error) {
	for _, claim := range objects(unstash(clone(graph), graphSpecKey)["pvcs"]) {
		name := text(claim, "name")
		if _, err = p.in(claims).Get(ctx, name, metav1.GetOptions{}); apierrors.IsNotFound(err) {
			if claim["create"] != true {
				return fmt.Sprintf("failed to reconcile top-level PVCs: legacy top-level PVC %q does not exist and create is not enabled: "+
					"PersistentVolumeClaim %q not found", name, name), nil
			}
			_, err = p.in(claims).Create(ctx, &unstructured.Unstructured{Object: object{"apiVersion": "v1", "kind": "PersistentVolumeClaim",
				"metadata": object{"name": name, "ownerReferences": ownedBy(graph)},
				"spec": object{"storageClassName": claim["storageClass"], "accessModes": []any{claim["volumeAccessMode"]},
					"resources": object{"requests": object{"storage": claim["size"]}}},
			}}, metav1.CreateOptions{FieldManager: manager})
		}
		if err != nil {
			return "", err
		}
	}
	return "", nil
}
