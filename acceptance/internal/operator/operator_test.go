package operator

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"dynctl/internal/sandbox"
)

// bench is one namespace beside the stand-in, used as a person would.
type bench struct {
	*testing.T
	operator  *Operator
	client    dynamic.Interface
	namespace string
}

func start(t *testing.T, crds [][]byte) func(*testing.T) bench {
	cluster, err := sandbox.Start(t.Context(), sandbox.Options{CRDs: crds})
	must(t, err)
	t.Cleanup(cluster.Stop)
	operator, err := Start(t.Context(), cluster.Config)
	must(t, err)
	t.Cleanup(operator.Stop)
	config := rest.CopyConfig(cluster.Config)
	config.WarningHandler = rest.NoWarnings{}
	client := dynamic.NewForConfigOrDie(config)
	return func(t *testing.T) bench {
		made, err := client.Resource(claims.GroupVersion().WithResource("namespaces")).Create(t.Context(), &unstructured.Unstructured{
			Object: object{"apiVersion": "v1", "kind": "Namespace", "metadata": object{"generateName": "t-"}}}, metav1.CreateOptions{})
		must(t, err)
		b := bench{t, operator, client, made.GetName()}
		b.apply(object{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": object{"name": "models"},
			"spec": object{"accessModes": []any{"ReadWriteMany"}, "resources": object{"requests": object{"storage": "1Gi"}}}})
		return b
	}
}

func (b bench) like(o object) dynamic.ResourceInterface {
	version, err := schema.ParseGroupVersion(text(o, "apiVersion"))
	must(b.T, err)
	return b.client.Resource(version.WithResource(strings.ToLower(text(o, "kind")) + "s")).Namespace(b.namespace)
}

func (b bench) try(o object) (*unstructured.Unstructured, error) {
	return b.like(o).Apply(b.Context(), nameOf(o), &unstructured.Unstructured{Object: o}, metav1.ApplyOptions{FieldManager: "dynctl", Force: true})
}

func (b bench) apply(o object) object {
	b.Helper()
	answer, err := b.try(o)
	must(b.T, err)
	return answer.Object
}

func (b bench) settled(o object) object {
	b.Helper()
	must(b.T, b.operator.Settle(b.Context(), b.namespace))
	live, err := b.like(o).Get(b.Context(), nameOf(o), metav1.GetOptions{})
	must(b.T, err)
	return live.Object
}

func (b bench) edit(version string, change func(graph object)) {
	b.Helper()
	graph := b.settled(object{"apiVersion": version, "kind": graphKind, "metadata": object{"name": "g"}})
	change(graph)
	_, err := b.like(graph).Update(b.Context(), &unstructured.Unstructured{Object: graph}, metav1.UpdateOptions{FieldManager: "kubectl-edit"})
	must(b.T, err)
}

func (b bench) scale(name string, replicas int) {
	b.Helper()
	_, err := b.client.Resource(adapters).Namespace(b.namespace).Patch(b.Context(), name, types.MergePatchType,
		encode(object{"spec": object{"replicas": replicas}}), metav1.PatchOptions{}, "scale")
	must(b.T, err)
}

func component(graph object, name string) object {
	for _, c := range objects(at(graph, "spec", "components")) {
		if c["name"] == name {
			return c
		}
	}
	return child(graph, "spec", "services", name)
}

// manifestOf is what was applied to get a recorded object.
func manifestOf(o object) object {
	o = clone(o)
	for name := range child(o, "spec", "services") {
		main := child(o, "spec", "services", name, "extraPodSpec", "mainContainer")
		delete(main, "name")
		delete(main, "resources")
	}
	return object{"apiVersion": o["apiVersion"], "kind": o["kind"], "metadata": object{"name": nameOf(o)}, "spec": o["spec"]}
}

func TestReplayOfRecordings(t *testing.T) {
	needUpstream(t)
	var crds [][]byte
	for _, resource := range []schema.GroupVersionResource{graphs, children, adapters, models} {
		data, err := os.ReadFile(filepath.Join(upstream, "crds", "nvidia.com_"+resource.Resource+".yaml"))
		must(t, err)
		crds = append(crds, data)
	}
	fresh := start(t, crds)
	run := func(name string, replay func(b bench)) {
		t.Run(name, func(t *testing.T) { t.Parallel(); replay(fresh(t)) })
	}
	for version, other := range map[string]string{"v1alpha1": "v1beta1", "v1beta1": "v1alpha1"} {
		run(version+" life", func(b bench) { replayLife(b, version) })
		run(version+" rollout", func(b bench) { replayRollout(b, version) })
		run(version+" hand edit", func(b bench) { replayHandEdit(b, version, other) })
		run(version+" rejections", func(b bench) { replayRejections(b, version) })
		run(version+" switch", func(b bench) {
			first, second := recorded(b.T, version+"-00")[0], recorded(b.T, other+"-00")[0]
			b.settled(b.apply(first))
			agree(b.T, recorded(b.T, version+"-14")[0], b.settled(b.apply(second)), "spec", "metadata.generation")
		})
	}
	run("an unchanged apply drops gpuMemoryService", func(b bench) {
		states := recorded(b.T, "v1alpha1-19")
		agree(b.T, states[1], b.settled(b.apply(states[0])), "spec", "metadata.generation")
		agree(b.T, states[2], b.settled(b.apply(states[0])), "spec", "metadata.generation")
	})
	run("a status write reorders mounts", func(b bench) {
		states := recorded(b.T, "v1alpha1-20")
		agree(b.T, states[0], b.apply(manifestOf(states[0])), "spec")
		agree(b.T, states[1], b.settled(states[0]), "spec", "metadata.generation")
	})
	run("a removal goes wrong", func(b bench) {
		states := recorded(b.T, "v1alpha1-21")
		first := manifestOf(states[1])
		delete(component(first, "Frontend"), "replicas")
		agree(b.T, states[1], b.settled(b.apply(first)), "spec", "status")
		agree(b.T, states[2], b.settled(b.apply(states[0])), "spec", "status", "metadata.generation")
	})
	run("a child's error stays pending", func(b bench) {
		states := recorded(b.T, "v1alpha1-16")
		agree(b.T, states[0], b.settled(b.apply(manifestOf(states[0]))), "spec", "status")
	})
	run("a missing claim fails the graph", func(b bench) {
		want := recorded(b.T, "v1alpha1-17")[0]
		agree(b.T, want, b.settled(b.apply(manifestOf(want))), "status.state", "status.conditions")
	})
	run("a model without workers", func(b bench) {
		want := recorded(b.T, "model-base-without")[0]
		agree(b.T, want, b.settled(b.apply(manifestOf(want))), "status", "metadata.finalizers")
	})
}

func replayLife(b bench, version string) {
	manifest := recorded(b.T, version+"-00")[0]
	check := func(step string, got object) {
		b.Helper()
		agree(b.T, recorded(b.T, version+step)[0], got, "spec", "status", "metadata.generation", "metadata.finalizers")
	}
	b.operator.Set(b.namespace, Held)
	check("-01", b.apply(manifest))
	check("-02", b.settled(manifest))
	b.operator.Set(b.namespace, Running)
	check("-03-ready", b.settled(manifest))
	b.settled(b.apply(manifest)) // The recording applied twice: without force, then with it.
	check("-05", b.settled(b.apply(manifest)))
}

func replayRollout(b bench, version string) {
	b.settled(b.apply(recorded(b.T, version+"-00")[0]))
	b.operator.Set(b.namespace, Held)
	rolling := recorded(b.T, version+"-06")[0]
	next := manifestOf(rolling)
	agree(b.T, rolling, b.settled(b.apply(next)), "spec", "status.state", "status.conditions", "status.rollingUpdate")
	b.operator.Set(b.namespace, Running)
	agree(b.T, recorded(b.T, version+"-07")[0], b.settled(next), "spec", "status.state", "status.conditions",
		"status.rollingUpdate", "status.services", "status.components")
}

func replayHandEdit(b bench, version, other string) {
	manifest := recorded(b.T, version+"-00")[0]
	b.apply(manifest)
	b.edit("nvidia.com/"+other, func(graph object) {
		decode := component(graph, "Decode")
		pod, holder, key := child(decode, "extraPodSpec"), decode, "envs"
		if other == "v1beta1" {
			pod, holder, key = child(decode, "podTemplate", "spec"), mainContainer(decode), "env"
		}
		pod["nodeSelector"] = object{"pool": "hand"}
		holder[key] = list(append(objects(holder[key]), object{"name": "HAND", "value": "x"}))
	})
	agree(b.T, recorded(b.T, version+"-11")[0], b.settled(manifest), "spec", "status", "metadata.generation")
	agree(b.T, recorded(b.T, version+"-12")[0], b.settled(b.apply(manifest)), "spec", "metadata.generation")
}

func replayRejections(b bench, version string) {
	manifest := recorded(b.T, version+"-00")[0]
	enable := object{}
	if version == "v1alpha1" {
		enable["enabled"] = true
	}
	component(manifest, "Decode")["scalingAdapter"] = enable
	b.settled(b.apply(manifest))
	add := func(g object) {
		if services := child(g, "spec", "services"); services != nil {
			services["Extra"] = object{"componentType": "frontend"}
			return
		}
		child(g, "spec")["components"] = list(append(objects(at(g, "spec", "components")), object{"name": "Extra", "type": "frontend"}))
	}
	remove := func(g object) {
		delete(child(g, "spec", "services"), "Prefill")
		put(child(g, "spec"), "components", list(slices.DeleteFunc(objects(at(g, "spec", "components")), func(c object) bool { return c["name"] == "Prefill" })))
	}
	rejected := func(want object, change func(object)) {
		graph := clone(manifest)
		change(graph)
		_, err := b.try(graph)
		if status := (*apierrors.StatusError)(nil); !errors.As(err, &status) || err.Error() != want["message"] || int64(status.Status().Code) != want["code"] {
			b.Errorf("got %v\nwant %v %v", err, want["code"], want["message"])
		}
	}
	answers := recorded(b.T, version+"-08")
	for i, change := range []func(object){
		add, remove,
		func(g object) { add(g); remove(g) },
		func(g object) { child(g, "spec")["backendFramework"] = "sglang" },
		func(g object) { delete(child(g, "spec"), "backendFramework") },
		func(g object) { component(g, "Decode")["multinode"] = object{"nodeCount": int64(2)} },
		func(g object) { add(g); ensure(g, "metadata", "annotations")[discoveryKey] = "bad" },
		func(g object) { add(g); component(g, "Decode")["replicas"] = int64(-1) },
	} {
		rejected(answers[i], change)
	}
	b.scale("g-decode", 4)
	agree(b.T, component(recorded(b.T, version+"-09")[0], "Decode"), component(b.settled(manifest), "Decode"), "replicas", "scalingAdapter")
	rejected(recorded(b.T, version+"-10")[1], func(object) {})
}

func TestOnCompactCRDs(t *testing.T) {
	b := start(t, nil)(t)
	graph := func(image string) object {
		return object{"apiVersion": beta, "kind": graphKind, "metadata": object{"name": "g"}, "spec": object{"components": []any{
			object{"name": "w", "type": "worker", "scalingAdapter": object{},
				"podTemplate": object{"spec": object{"containers": []any{object{"name": "main", "image": image}}}}},
		}}}
	}
	expect := func(mode Mode, image, state string, observed int64) object {
		t.Helper()
		b.operator.Set(b.namespace, mode)
		live := b.settled(b.apply(graph(image)))
		if text(live, "status", "state") != state || number(live, 0, "status", "observedGeneration") != observed {
			t.Fatalf("want %s at generation %d, got %v", state, observed, live["status"])
		}
		return live
	}
	expect(Running, "one", "successful", 1)
	expect(Held, "two", "pending", 2)
	expect(Failing, "three", "failed", 2)
	expect(Running, "three", "successful", 3)
	b.scale("g-w", 3)
	live := b.settled(graph("three"))
	if got := number(live, 0, "status", "components", "w", "readyReplicas"); got != 3 {
		t.Errorf("%d replicas are ready after scaling to 3", got)
	}
	must(t, b.like(live).Delete(t.Context(), "g", metav1.DeleteOptions{}))
	must(t, b.operator.Settle(t.Context(), b.namespace))
	for _, resource := range []schema.GroupVersionResource{graphs, children, adapters} {
		left, err := b.client.Resource(resource).Namespace(b.namespace).List(t.Context(), metav1.ListOptions{})
		must(t, err)
		if len(left.Items) > 0 {
			t.Errorf("%d %s outlive the graph", len(left.Items), resource.Resource)
		}
	}
}
