package kinds

import (
	"strings"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/pod"
)

// labels gives the attribute behind a path of a graph, a component or a pod spec.
var labels = map[string]string{
	"spec.backendFramework": "backend", "spec.restart.id": "restart_id",
	`metadata.annotations["` + dgd.DiscoveryBackend + `"]`: "discovery_backend",
	`spec.annotations["` + dgd.SecretRevisions + `"]`:      "secret revisions",

	"multinode.nodeCount": "nodes", "sharedMemorySize": "shared_memory", "sharedMemory.size": "shared_memory",
	"subComponentType": "role", "componentType": "type", "envFromSecret": "env_from", "scalingAdapter.enabled": "autoscaled",
	"modelRef.name": "model", "modelRef.revision": "model revision",
}

// prefixes are labels for the first step of a path, which the rest follows.
var prefixes = map[string]string{"nodeSelector": "node_selector", "imagePullSecrets": "image_pull_secrets", "volumes": "volume", "eppConfig": "epp_config"}

func explain(body providers.Body, at providers.Path, before, after any) []providers.Term {
	term := func(subject, label string) []providers.Term {
		return []providers.Term{{Subject: subject, Label: label, Before: before, After: after}}
	}
	name, rest := dgd.Split(at)
	if name == "" {
		if inSpec, ok := dgd.Cut(at, "spec"); ok && len(inSpec) > 0 && (inSpec[0].Name == "env" || inSpec[0].Name == "envs") {
			return explainContainer("", inSpec, before, after)
		} else if ok && len(inSpec) == 1 && inSpec[0].Name == "components" {
			return term("", "components")
		}
		if label := labels[at.String()]; label != "" {
			return term("", label)
		}
		return nil
	}
	c, declared := dgd.Read(body).Component(name)
	if !declared {
		c = removedComponent(name, before)
	}
	subject := c.Subject()
	if len(rest) == 0 {
		// The plan has said what else a replacement does; the whole spec would bury that.
		before, after = outline(name, before), outline(name, after)
		return term(subject, "component")
	}
	if inMain, ok := dgd.InMain(rest); ok && len(inMain) > 0 {
		return explainContainer(subject, inMain, before, after)
	}
	if inPod, ok := dgd.InPod(rest); ok && len(inPod) > 0 {
		rest = inPod
	} else if field := rest[0].Name; field == "envs" || field == "resources" || field == "volumeMounts" {
		return explainContainer(subject, rest, before, after)
	}
	if feature, ok := dgd.Cut(rest, "experimental"); ok && len(feature) > 0 {
		rest = feature
	}
	label := rest.String()
	switch {
	case label == "scalingAdapter":
		label, before, after = "autoscaled", before != nil, after != nil
	case label == "type" && c.IsWorker():
		label = "role"
	case labels[label] != "":
		label = labels[label]
	case prefixes[rest[0].Name] != "" && len(rest) > 1 && !rest[1].IsIndex():
		label = strings.TrimSpace(prefixes[rest[0].Name] + " " + rest[1].Name + " " + rest[2:].String())
	case prefixes[label] != "":
		label = prefixes[label]
	}
	return term(subject, label)
}

func explainContainer(subject string, rest providers.Path, before, after any) []providers.Term {
	terms := pod.ExplainContainer(subject, rest, before, after)
	for i, t := range terms {
		if t.Label == "resources.limits.gpu" || t.Label == "resources.limits."+dgd.DefaultGPU {
			terms[i].Label = "gpus"
		}
	}
	return terms
}

// removedComponent reads a component that stands alone, in either version.
func removedComponent(name string, value any) dgd.Component {
	body := providers.Body{"spec": providers.Body{"components": []any{value}}}
	if text(value, "name") == "" {
		body = providers.Body{"apiVersion": dgd.Alpha, "spec": providers.Body{"services": providers.Body{name: value}}}
	}
	c := dgd.Read(body).Components[0]
	c.Name = name
	return c
}

func outline(name string, value any) any {
	if child(value) == nil {
		return value
	}
	return size([]dgd.Component{removedComponent(name, value)})
}
