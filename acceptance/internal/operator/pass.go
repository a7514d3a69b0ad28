package operator

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

const (
	finalizer     = "nvidia.com/finalizer"
	hashKey       = "nvidia.com/last-applied-hash"
	generationKey = "nvidia.com/last-applied-generation"
)

// A pass reads one namespace afresh and takes each of its objects a step further.
type pass struct {
	client    dynamic.Interface
	namespace string
	mode      Mode
	wrote     bool

	live map[schema.GroupVersionResource][]object
	// wanted holds the children and adapters that some graph still needs, by kind and name.
	wanted map[[2]string]bool
}

func (p *pass) run(ctx context.Context) error {
	p.live, p.wanted = map[schema.GroupVersionResource][]object{}, map[[2]string]bool{}
	for _, resource := range []schema.GroupVersionResource{graphs, children, adapters, models} {
		found, err := p.in(resource).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, item := range found.Items {
			p.live[resource] = append(p.live[resource], item.Object)
		}
	}
	var errs []error
	for _, graph := range p.live[graphs] {
		errs = append(errs, p.reconcileGraph(ctx, graph))
	}
	if err := errors.Join(errs...); err != nil {
		return err // What is wanted is not fully known, so nothing may be collected.
	}
	for _, model := range p.live[models] {
		errs = append(errs, p.reconcileModel(ctx, model))
	}
	for _, resource := range []schema.GroupVersionResource{children, adapters} {
		for _, o := range p.live[resource] {
			if owner(o) != "" && !deleting(o) && !p.wanted[[2]string{text(o, "kind"), nameOf(o)}] {
				p.wrote = true
				errs = append(errs, p.in(resource).Delete(ctx, nameOf(o), metav1.DeleteOptions{}))
			}
		}
	}
	return errors.Join(errs...)
}

func nameOf(o object) string { return text(o, "metadata", "name") }
func deleting(o object) bool { return at(o, "metadata", "deletionTimestamp") != nil }
func generation(o object) int64 {
	return number(o, 0, "metadata", "generation")
}

func owner(o object) string {
	for _, reference := range objects(at(o, "metadata", "ownerReferences")) {
		return text(reference, "uid")
	}
	return ""
}

func ownedBy(graph object) []any {
	return []any{object{"apiVersion": beta, "kind": graphKind, "name": nameOf(graph), "uid": text(graph, "metadata", "uid"),
		"controller": true, "blockOwnerDeletion": true}}
}

func (p *pass) in(resource schema.GroupVersionResource) dynamic.ResourceInterface {
	return p.client.Resource(resource).Namespace(p.namespace)
}

func (p *pass) find(resource schema.GroupVersionResource, name string) object {
	for _, o := range p.live[resource] {
		if nameOf(o) == name {
			return o
		}
	}
	return nil
}

// update writes the whole object, as the operator does, if it differs from the live one.
func (p *pass) update(ctx context.Context, resource schema.GroupVersionResource, live, next object, subresource ...string) (object, error) {
	if same(live, next) {
		return live, nil
	}
	p.wrote = true
	answer, err := p.in(resource).Update(ctx, &unstructured.Unstructured{Object: next}, metav1.UpdateOptions{FieldManager: manager}, subresource...)
	if err != nil {
		return nil, err
	}
	return answer.Object, nil
}

func (p *pass) report(ctx context.Context, resource schema.GroupVersionResource, live, status object) (object, error) {
	next := clone(live)
	next["status"] = status
	return p.update(ctx, resource, live, next, "status")
}

// finalized returns a copy that carries the finalizer, or no longer does if it is being deleted.
func finalized(o object) object {
	next := &unstructured.Unstructured{Object: clone(o)}
	if names := next.GetFinalizers(); deleting(o) && slices.Contains(names, finalizer) {
		next.SetFinalizers(slices.DeleteFunc(names, func(name string) bool { return name == finalizer }))
	} else if !deleting(o) && !slices.Contains(names, finalizer) {
		next.SetFinalizers(append(names, finalizer))
	}
	return next.Object
}

// sync creates a child, or replaces its spec if the desired hash changed or someone else edited it.
func (p *pass) sync(ctx context.Context, resource schema.GroupVersionResource, desired object) (object, error) {
	hash, live := digest(desired["spec"]), p.find(resource, nameOf(desired))
	p.wanted[[2]string{text(desired, "kind"), nameOf(desired)}] = true
	stamp := func(o object, generation int64) {
		annotations := ensure(o, "metadata", "annotations")
		annotations[hashKey], annotations[generationKey] = hash, strconv.FormatInt(generation, 10)
	}
	if live != nil && owner(live) != owner(desired) {
		// It outlived an earlier graph of the same name.
		if err := p.in(resource).Delete(ctx, nameOf(live), metav1.DeleteOptions{}); err != nil {
			return nil, err
		}
		live = nil
	}
	if live == nil {
		p.wrote = true
		stamp(desired, 1)
		answer, err := p.in(resource).Create(ctx, &unstructured.Unstructured{Object: desired}, metav1.CreateOptions{FieldManager: manager})
		if err != nil {
			return nil, err
		}
		return answer.Object, nil
	}
	applied, err := strconv.ParseInt(text(live, "metadata", "annotations", generationKey), 10, 64)
	if err == nil && generation(live) <= applied && text(live, "metadata", "annotations", hashKey) == hash {
		return live, nil
	}
	next := clone(live)
	next["spec"] = desired["spec"]
	stamp(next, generation(live)+1)
	return p.update(ctx, resource, live, next)
}

func now() string { return time.Now().UTC().Format(time.RFC3339) }

func conditionOf(o object, kind string) object {
	for _, c := range objects(at(o, "status", "conditions")) {
		if c["type"] == kind {
			return c
		}
	}
	return nil
}

// condition keeps the live transition time while the status stays.
func condition(live object, kind string, holds bool, reason, message string) object {
	c := object{"type": kind, "status": "False", "reason": reason, "message": message, "lastTransitionTime": now()}
	if holds {
		c["status"] = "True"
	}
	if before := conditionOf(live, kind); before["status"] == c["status"] {
		c["lastTransitionTime"] = before["lastTransitionTime"]
	}
	return c
}
