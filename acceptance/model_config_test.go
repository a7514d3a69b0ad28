package acceptance

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"dynctl/acceptance/internal/harness"
)

type jsonMap = map[string]any

// modelBlock is one block of the model's configuration. It can write itself as HCL, and says
// independently, from the language's documentation, what the cluster should then hold.
type modelBlock struct {
	kind    harness.Kind
	name    string
	enabled bool
	labels  map[string]string
	// entries is the kind's own map: data, a selector, properties.
	entries map[string]string
	env     map[string]string
	// number is the replica count, port or capacity, and tag that of the image.
	number, tag int
	autoscaled  bool
	pinned      bool
}

func modelBlocks() []*modelBlock {
	blocks := []*modelBlock{
		{kind: harness.ConfigMap, name: "anchor"}, // Never disabled, since an empty configuration is an error.
		{kind: harness.ConfigMap, name: "settings"},
		{kind: harness.Secret, name: "token"},
		{kind: harness.Service, name: "entry"},
		{kind: harness.Deployment, name: "web"},
		{kind: harness.Device, name: "camera"},
		{kind: harness.Graph, name: "chat"},
		{kind: harness.Graph, name: "legacy", pinned: bothVersionsServed()},
	}
	for _, b := range blocks {
		b.enabled, b.number = true, 2
		b.labels, b.entries, b.env = map[string]string{}, map[string]string{"k0": "v"}, map[string]string{"E0": "v", "E1": "v"}
	}
	return blocks
}

func (b *modelBlock) image() string { return fmt.Sprint("registry.example/runtime:1.2.", b.tag) }

// orAbsent keeps an empty map out of an object.
func orAbsent(object jsonMap, key string, entries map[string]string) jsonMap {
	if len(entries) > 0 {
		object[key] = entries
	}
	return object
}

func (b *modelBlock) container() jsonMap {
	container := jsonMap{"name": "main", "image": b.image(), "command": []string{"serve"}}
	var env []jsonMap
	for _, name := range slices.Sorted(maps.Keys(b.env)) {
		env = append(env, jsonMap{"name": name, "value": b.env[name]})
	}
	if env != nil {
		container["env"] = env
	}
	return container
}

// expected is the object that the block stands for. A graph is given in v1beta1, however it is applied.
func (b *modelBlock) expected() jsonMap {
	object := jsonMap{"metadata": orAbsent(jsonMap{"name": b.name}, "labels", b.labels)}
	pod := orAbsent(jsonMap{"containers": []jsonMap{b.container()}}, "nodeSelector", b.entries)
	switch b.kind {
	case harness.ConfigMap:
		object["apiVersion"], object["kind"] = "v1", "ConfigMap"
		orAbsent(object, "data", b.entries)
	case harness.Secret:
		data := map[string]string{}
		for key, value := range b.secretData() {
			data[key] = base64.StdEncoding.EncodeToString([]byte(value))
		}
		object["data"] = data
	case harness.Service:
		object["apiVersion"], object["kind"] = "v1", "Service"
		object["spec"] = jsonMap{"clusterIP": "None", "ports": []jsonMap{{"name": "http", "port": b.number, "targetPort": 8000}}}
		orAbsent(object["metadata"].(jsonMap), "annotations", b.entries)
	case harness.Deployment:
		object["apiVersion"], object["kind"] = "apps/v1", "Deployment"
		app := jsonMap{"app": b.name}
		object["spec"] = jsonMap{"replicas": b.number, "paused": true, "selector": jsonMap{"matchLabels": app},
			"template": jsonMap{"metadata": jsonMap{"labels": app}, "spec": pod}}
	case harness.Device:
		object["spec"] = orAbsent(jsonMap{"capacity": b.number, "discoveryHandler": jsonMap{"name": "custom", "discoveryDetails": "a: b\n"}},
			"brokerProperties", b.entries)
	case harness.Graph:
		worker := jsonMap{"name": "work", "type": "worker", "replicas": b.number, "podTemplate": jsonMap{"spec": pod}}
		if b.autoscaled {
			worker["scalingAdapter"] = jsonMap{}
		}
		object["spec"] = jsonMap{"components": []jsonMap{worker}}
	}
	return object
}

const modelCanary = "canary-in-the-model"

func (b *modelBlock) secretData() map[string]string {
	data := map[string]string{"always": modelCanary}
	for key, value := range b.entries {
		data[key] = modelCanary + value
	}
	return data
}

// literal writes a value as JSON, which HCL also reads.
func literal(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func (b *modelBlock) hcl() string {
	common := fmt.Sprintf("%q {\n  labels = %s\n", b.name, literal(b.labels))
	switch b.kind {
	case harness.Secret:
		return fmt.Sprintf("secret %s  data = %s\n}\n", common, literal(b.secretData()))
	case harness.Device:
		return fmt.Sprintf("device %s  capacity = %d\n  properties = %s\n  handler \"custom\" { details = \"a: b\\n\" }\n}\n",
			common, b.number, literal(b.entries))
	case harness.Graph:
		if b.pinned {
			common += "  api_version = \"v1alpha1\"\n"
		}
		return fmt.Sprintf(`graph %s  image = %q
  worker "work" {
    command       = ["serve"]
    replicas      = %d
    autoscaled    = %t
    env           = %s
    node_selector = %s
  }
}
`, common, b.image(), b.number, b.autoscaled, literal(b.env), literal(b.entries))
	case harness.Deployment:
		return fmt.Sprintf("manifest %q {\n  object = %s\n  lifecycle { ignore_changes = [\"spec.replicas\"] }\n}\n", b.name, literal(b.expected()))
	}
	return fmt.Sprintf("manifest %q {\n  object = %s\n}\n", b.name, literal(b.expected()))
}

func (m *clusterModel) writeConfiguration() {
	text := "stack {\n  name = \"model\"\n  namespace = \"$NS\"\n  trusted_managers = [\"trusted-*\"]\n}\n"
	for _, b := range m.blocks {
		if b.enabled {
			text += b.hcl()
		}
	}
	m.Write("main.hcl", text)
}

func (m *clusterModel) editConfiguration() string {
	b := pickOne(m, m.blocks)
	change := func(entries map[string]string, prefix string) string {
		key := fmt.Sprint(prefix, m.random.IntN(3))
		if _, present := entries[key]; present && m.random.IntN(2) == 0 {
			delete(entries, key)
			return "drop " + key
		}
		entries[key] = m.unique("v")
		return "set " + key
	}
	var what string
	switch choice := m.random.IntN(10); {
	case !b.enabled || choice == 0 && b.name != "anchor":
		b.enabled = !b.enabled
		what = fmt.Sprint("enabled = ", b.enabled)
	case choice <= 2:
		what = change(b.labels, "l")
	case choice <= 4 && b.kind == harness.Graph && m.random.IntN(2) == 0:
		b.autoscaled = !b.autoscaled
		what = fmt.Sprint("autoscaled = ", b.autoscaled)
	case choice <= 4:
		b.number, b.tag = 1+m.random.IntN(5), m.random.IntN(3)
		what = fmt.Sprint("number = ", b.number, ", tag = ", b.tag)
	case choice <= 7 && (b.kind == harness.Graph || b.kind == harness.Deployment):
		what = change(b.env, "E")
	default:
		what = change(b.entries, "k")
	}
	m.writeConfiguration()
	m.applied = false
	return b.name + ": " + what
}
