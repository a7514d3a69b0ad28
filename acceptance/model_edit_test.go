package acceptance

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"dynctl/acceptance/internal/harness"
)

const (
	// keptPrefix starts the keys whose addition is not drift, and botPrefix the values that a program wrote.
	keptPrefix = "kept-"
	botPrefix  = "bot-"
)

var interactiveManagers = []string{"kubectl-edit", "kubectl-patch", "kubectl-client-side-apply", "k9s", "curl", "Mozilla"}

// handle points into a live object at the places that a block's fields went.
type handle struct {
	// entries[entriesKey] is the block's map, and env[envKey] its list. Either may be absent.
	entries, env, container, number jsonMap
	entriesKey, envKey, numberKey   string
}

func descend(v any, path ...any) jsonMap {
	for _, step := range path {
		if key, ok := step.(string); ok {
			v = v.(jsonMap)[key]
		} else {
			v = v.([]any)[step.(int)]
		}
	}
	return v.(jsonMap)
}

func handleOf(kind harness.Kind, o jsonMap) handle {
	inPod := func(pod, number jsonMap) handle {
		main := descend(pod, "containers", 0)
		return handle{entries: pod, entriesKey: "nodeSelector", env: main, envKey: "env", container: main, number: number, numberKey: "replicas"}
	}
	switch kind {
	case harness.Service:
		return handle{entries: descend(o, "metadata"), entriesKey: "annotations", number: descend(o, "spec", "ports", 0), numberKey: "port"}
	case harness.Device:
		return handle{entries: descend(o, "spec"), entriesKey: "brokerProperties", number: descend(o, "spec"), numberKey: "capacity"}
	case harness.Deployment:
		return inPod(descend(o, "spec", "template", "spec"), nil)
	case harness.Graph:
		return inPod(descend(o, "spec", "components", 0, "podTemplate", "spec"), descend(o, "spec", "components", 0))
	case harness.AlphaGraph:
		service := descend(o, "spec", "services", "work")
		return handle{entries: descend(service, "extraPodSpec"), entriesKey: "nodeSelector", env: service, envKey: "envs",
			container: descend(service, "extraPodSpec", "mainContainer"), number: service, numberKey: "replicas"}
	}
	return handle{entries: o, entriesKey: "data"}
}

func mapAt(parent jsonMap, key string) jsonMap {
	if parent[key] == nil {
		parent[key] = jsonMap{}
	}
	return descend(parent, key)
}

// pickLive returns a block whose object exists and is the stack's, or nil.
func (m *clusterModel) pickLive(kinds ...harness.Kind) *modelBlock {
	blocks := slices.DeleteFunc(slices.Clone(m.blocks), func(b *modelBlock) bool {
		return m.live[b.name] == nil || m.foreign[b.name] != nil || len(kinds) > 0 && !slices.Contains(kinds, b.kind)
	})
	if len(blocks) == 0 {
		return nil
	}
	return pickOne(m, blocks)
}

// rewrite reads, changes and writes an object as an editor does, through either version of a graph.
// It returns "" if the object has gone or admission refuses.
func (m *clusterModel) rewrite(b *modelBlock, manager string, change func(jsonMap, handle) string) string {
	kind := b.kind
	if kind == harness.Graph && m.random.IntN(2) == 0 && bothVersionsServed() {
		kind = harness.AlphaGraph
	}
	for {
		what := ""
		object, err := m.Resource(kind).Get(m.T.Context(), b.name, metav1.GetOptions{})
		if err == nil {
			what = change(object.Object, handleOf(kind, object.Object))
			_, err = m.Resource(kind).Update(m.T.Context(), object, metav1.UpdateOptions{FieldManager: manager})
		}
		if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
			return ""
		}
		if !apierrors.IsConflict(err) {
			harness.Check(m.T, err)
			return fmt.Sprintf("%s: %s, by %s through %s", b.name, what, manager, kind)
		}
	}
}

// editByHand edits the named object if it is live, and otherwise any.
func (m *clusterModel) editByHand(name string) string {
	b := m.pickLive()
	if b == nil {
		return ""
	}
	if i := slices.IndexFunc(m.blocks, func(b *modelBlock) bool { return b.name == name }); i >= 0 && m.live[name] != nil {
		b = m.blocks[i]
	}
	manager, value, choice := pickOne(m, interactiveManagers), m.unique("hand-"), m.random.IntN(10)
	bot := m.random.IntN(4) == 0 && b.kind != harness.Secret && b.kind != harness.Deployment
	if bot {
		manager, value = "some-bot", m.unique(botPrefix)
	}
	onLabels, verb, position := m.random.IntN(3) == 0, m.random.IntN(4), m.random.IntN(100)
	return m.rewrite(b, manager, func(object jsonMap, h handle) string {
		switch {
		case choice == 0 && h.container != nil:
			h.container["image"] = value
			return "change the image"
		case choice == 1 && h.number != nil && (!bot || b.strict("/spec")):
			h.number[h.numberKey] = int64(10 + position)
			return "change " + h.numberKey
		case choice <= 5 && h.env != nil:
			return editVariables(h, verb, position, value)
		case onLabels:
			return editEntries(mapAt(descend(object, "metadata"), "labels"), verb, position, value, value)
		case b.kind == harness.Secret:
			return editEntries(mapAt(h.entries, h.entriesKey), verb, position, value, base64.StdEncoding.EncodeToString([]byte(modelCanary+value)))
		}
		return editEntries(mapAt(h.entries, h.entriesKey), verb, position, value, value)
	})
}

func editEntries(entries jsonMap, verb, position int, newKey, value string) string {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(entries)), func(key string) bool {
		return strings.Contains(key, "/") || strings.HasPrefix(key, keptPrefix)
	})
	if len(keys) == 0 || verb >= 2 {
		entries[newKey] = value
		return "add " + newKey
	}
	key := keys[position%len(keys)]
	if verb == 0 {
		delete(entries, key)
		return "remove " + key
	}
	entries[key] = value
	return "change " + key
}

func editVariables(h handle, verb, position int, value string) (what string) {
	env, _ := h.env[h.envKey].([]any)
	switch i := position % max(len(env), 1); {
	case verb == 0 && len(env) > 0:
		what, env = fmt.Sprint("remove variable ", i), slices.Delete(env, i, i+1)
	case verb == 1 && len(env) > 0 && position < 30:
		what, env[i] = fmt.Sprint("take from a field variable ", i), jsonMap{"name": descend(env, i)["name"], "valueFrom": jsonMap{"fieldRef": jsonMap{"fieldPath": "metadata.name"}}}
	case verb == 1 && len(env) > 0:
		what, env[i] = fmt.Sprint("change variable ", i), jsonMap{"name": descend(env, i)["name"], "value": value}
	case verb == 2 && len(env) > 1:
		what = "reorder variables"
		slices.Reverse(env)
	default:
		what, env = "add a variable", slices.Insert(env, i, any(jsonMap{"name": strings.ReplaceAll(value, "-", "_"), "value": value}))
	}
	if h.env[h.envKey] = env; len(env) == 0 {
		delete(h.env, h.envKey)
	}
	return what
}

func (m *clusterModel) deleteByHand() string {
	b := m.pickLive()
	if b == nil {
		return ""
	}
	m.Delete(b.kind, b.name)
	return b.name
}

// copyOf creates a foreign object that bears all of a stack's labels and annotations.
func (m *clusterModel) copyOf(original *unstructured.Unstructured, name string) {
	object := &unstructured.Unstructured{Object: jsonMap{"apiVersion": "v1", "kind": "ConfigMap", "data": original.Object["data"]}}
	object.SetName(name)
	object.SetLabels(original.GetLabels())
	object.SetAnnotations(original.GetAnnotations())
	created, err := m.Resource(harness.ConfigMap).Create(m.T.Context(), object, metav1.CreateOptions{FieldManager: "kubectl-create"})
	harness.Check(m.T, err)
	m.foreign[name] = created
}

// plantForeign copies a ConfigMap beside the original or in its place.
func (m *clusterModel) plantForeign() string {
	b := m.pickLive(harness.ConfigMap)
	if b == nil {
		return ""
	}
	if len(m.foreign) < 3 && m.random.IntN(2) == 0 {
		m.copyOf(m.live[b.name], m.unique("copy-"))
		return "a copy of " + b.name
	}
	m.Delete(b.kind, b.name)
	m.copyOf(m.live[b.name], b.name)
	return "in place of " + b.name
}

// writeAsController makes a change that is not drift.
func (m *clusterModel) writeAsController() string {
	b := m.pickLive()
	if b == nil {
		return ""
	}
	scale := fmt.Sprintf(`{spec: {replicas: %d}}`, m.random.IntN(9))
	switch scaling := m.random.IntN(3) > 0; {
	case scaling && b.kind == harness.Deployment:
		m.Patch("kube-controller-manager", b.kind, b.name, scale, "scale")
		return b.name + ": " + scale
	case scaling && b.kind == harness.Graph && m.Exists(scalingAdapter, b.name+"-work"):
		m.Patch("kube-controller-manager", scalingAdapter, b.name+"-work", scale, "scale")
		return b.name + ": " + scale
	}
	key, trusted := fmt.Sprint(keptPrefix, m.random.IntN(2)), m.random.IntN(2) == 0
	manager, value := "a-controller", base64.RawStdEncoding.EncodeToString([]byte(fmt.Sprintf("%06d", m.random.IntN(1000))))
	if trusted {
		manager = "trusted-injector"
	}
	what := m.rewrite(b, manager, func(object jsonMap, h handle) string {
		// Not a node selector: to the server that is one value, which an addition changes.
		switch {
		case !trusted:
			mapAt(descend(object, "metadata"), "annotations")[key] = value
		case b.kind == harness.Graph:
			mapAt(descend(object, "spec"), "annotations")[key] = value
		case b.kind == harness.Deployment:
			mapAt(descend(object, "spec", "template", "metadata"), "annotations")[key] = value
		default:
			mapAt(h.entries, h.entriesKey)[key] = value
		}
		return "add " + key
	})
	live := m.Get(b.kind, b.name)
	for path, got := range factsOf(live.Object) {
		if got == value && strings.HasSuffix(path, key) {
			m.kept[keptField{b.name, live.GetUID(), path}] = true
		}
	}
	return what
}
