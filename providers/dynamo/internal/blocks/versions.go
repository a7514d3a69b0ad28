package blocks

import (
	"slices"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/patch"
)

// graph is a graph in no API version: what a block says, or an import finds.
type graph struct {
	name, namespace    string
	backend, discovery string
	restartID          any
	env, pvcs          []any
	parts              []*part
}

// part is one of its components. Lists and maps are as Kubernetes spells them.
type part struct {
	name, typ, role string
	replicas        any
	autoscaled      bool
	nodes           int64
	sharedMemory    string

	image, workingDir          string
	command, args              []any
	env, containerEnv, envFrom []any
	resources                  providers.Body
	gpuType                    string
	mounts                     []mount

	pullSecrets  []string
	nodeSelector providers.Body
	tolerations  []any

	modelRef, eppConfig, ingress, checkpoint providers.Body
	containerPatches, podPatches, patches    []providers.Body
}

// put sets a field unless the value is nil, false or empty.
func put(in providers.Body, field string, value any) {
	if !isEmpty(value) {
		in[field] = value
	}
}

func isEmpty(value any) bool {
	switch v := value.(type) {
	case providers.Body:
		return len(v) == 0
	case []any:
		return len(v) == 0
	}
	return value == nil || value == "" || value == false
}

func object(apiVersion, kind, name, namespace string) providers.Body {
	return providers.Body{"apiVersion": apiVersion, "kind": kind, "metadata": providers.Body{"name": name, "namespace": namespace}}
}

func patched(body providers.Body, patches []providers.Body) providers.Body {
	for _, p := range patches {
		body = patch.Apply(body, p)
	}
	return body
}

func (g *graph) render(apiVersion string) providers.Body {
	body, spec := object(apiVersion, dgd.Kind, g.name, g.namespace), providers.Body{}
	body["spec"] = spec
	if g.discovery != "" {
		providers.Field[providers.Body](body, "metadata")["annotations"] = providers.Body{dgd.DiscoveryBackend: g.discovery}
	}
	put(spec, "backendFramework", g.backend)
	if g.restartID != nil {
		spec["restart"] = providers.Body{"id": g.restartID}
	}
	if apiVersion == dgd.Beta {
		var components []any
		for _, p := range g.parts {
			components = append(components, p.beta())
		}
		put(spec, "components", components)
		put(spec, "env", g.env)
		return body
	}
	services := providers.Body{}
	for _, p := range g.parts {
		services[p.name] = p.alpha(g.pvcs)
	}
	var pvcs []any
	for _, name := range g.pvcs {
		pvcs = append(pvcs, providers.Body{"name": name, "create": false})
	}
	put(spec, "services", services)
	put(spec, "envs", g.env)
	put(spec, "pvcs", pvcs)
	return body
}

// common renders what both versions spell alike.
func (p *part) common(mounts []mount) (component, podSpec, main providers.Body) {
	component, podSpec, main = providers.Body{}, providers.Body{}, providers.Body{}
	put(component, "replicas", p.replicas)
	put(component, "modelRef", p.modelRef)
	put(component, "eppConfig", p.eppConfig)
	if p.nodes > 1 {
		component["multinode"] = providers.Body{"nodeCount": p.nodes}
	}
	var pullSecrets []any
	for _, name := range p.pullSecrets {
		pullSecrets = append(pullSecrets, providers.Body{"name": name})
	}
	volumeMounts, volumes := renderMounts(mounts)
	put(podSpec, "imagePullSecrets", pullSecrets)
	put(podSpec, "nodeSelector", p.nodeSelector)
	put(podSpec, "tolerations", p.tolerations)
	put(podSpec, "volumes", volumes)
	put(main, "image", p.image)
	put(main, "workingDir", p.workingDir)
	put(main, "command", p.command)
	put(main, "args", p.args)
	put(main, "volumeMounts", volumeMounts)
	return component, podSpec, main
}

func (p *part) beta() providers.Body {
	c, podSpec, main := p.common(p.mounts)
	c["name"], c["type"] = p.name, p.typ
	put(c, "type", p.role)
	put(c, "sharedMemorySize", p.sharedMemory)
	if p.autoscaled {
		c["scalingAdapter"] = providers.Body{}
	}
	if p.checkpoint != nil {
		c["experimental"] = providers.Body{"checkpoint": p.checkpoint}
	}
	env := slices.DeleteFunc(slices.Clone(p.env), func(item any) bool { return named(p.containerEnv, providers.ItemName(item, "name")) >= 0 })
	put(main, "env", append(env, p.containerEnv...))
	put(main, "envFrom", p.envFrom)
	put(main, "resources", p.resources)
	if main = patched(main, p.containerPatches); len(main) > 0 {
		main["name"] = dgd.MainContainer
		podSpec["containers"] = []any{main}
	}
	if podSpec = patched(podSpec, p.podPatches); len(podSpec) > 0 {
		c["podTemplate"] = providers.Body{"spec": podSpec}
	}
	return patched(c, p.patches)
}

func named(list []any, name string) int {
	return slices.IndexFunc(list, func(item any) bool { return providers.ItemName(item, "name") == name })
}

// alpha keeps variables in envs and claims out of spec.pvcs unless asked, since
// beside the operator an apply mishandles removals from mainContainer.env and pvcs.
func (p *part) alpha(pvcs []any) providers.Body {
	var own []mount
	var listed []any
	for _, m := range p.mounts {
		if m == (mount{path: m.path, from: fromClaim, source: m.source}) && slices.Contains(pvcs, any(m.source)) {
			listed = append(listed, providers.Body{"name": m.source, "mountPoint": m.path})
		} else {
			own = append(own, m)
		}
	}
	c, podSpec, main := p.common(own)
	c["componentType"] = p.typ
	put(c, "subComponentType", p.role)
	put(c, "volumeMounts", listed)
	put(c, "envs", p.env)
	put(c, "ingress", p.ingress)
	put(c, "resources", p.alphaResources())
	if p.sharedMemory == "0" {
		c["sharedMemory"] = providers.Body{"disabled": true}
	} else if p.sharedMemory != "" {
		c["sharedMemory"] = providers.Body{"size": p.sharedMemory}
	}
	if p.autoscaled {
		c["scalingAdapter"] = providers.Body{"enabled": true}
	}
	if p.checkpoint != nil {
		c["checkpoint"] = overlay(p.checkpoint, providers.Body{"enabled": true})
	}
	if len(p.envFrom) == 1 && plainSecret(p.envFrom[0]) != "" {
		c["envFromSecret"] = plainSecret(p.envFrom[0])
	} else {
		put(main, "envFrom", p.envFrom)
	}
	put(main, "env", p.containerEnv)
	put(podSpec, "mainContainer", patched(main, p.containerPatches))
	for _, podPatch := range p.podPatches {
		podSpec = patch.Apply(podSpec, withMainContainer(podPatch))
	}
	put(c, "extraPodSpec", podSpec)
	return patched(c, p.patches)
}

// plainSecret names the Secret of an envFrom entry that says nothing more.
func plainSecret(entry any) string {
	outer, _ := entry.(providers.Body)
	if ref := providers.Field[providers.Body](entry, "secretRef"); len(outer) == 1 && len(ref) == 1 {
		return providers.Field[string](ref, "name")
	}
	return ""
}

// withMainContainer lets a pod patch reach the container "main" in v1alpha1 too.
func withMainContainer(podPatch providers.Body) providers.Body {
	containers := providers.Field[[]any](podPatch, "containers")
	i := named(containers, dgd.MainContainer)
	if i < 0 {
		return podPatch
	}
	main, _ := containers[i].(providers.Body)
	out := overlay(podPatch, providers.Body{"mainContainer": without(main, "name")})
	delete(out, "containers")
	put(out, "containers", slices.Delete(slices.Clone(containers), i, i+1))
	return out
}

func without(body providers.Body, fields ...string) providers.Body {
	out := overlay(body, nil)
	for _, field := range fields {
		delete(out, field)
	}
	return out
}

func (p *part) alphaResources() providers.Body {
	out := providers.Body{}
	put(out, "claims", p.resources["claims"])
	for _, name := range []string{"requests", "limits"} {
		section, custom := providers.Body{}, providers.Body{}
		for resource, amount := range providers.Field[providers.Body](p.resources, name) {
			switch resource {
			case "cpu", "memory":
				section[resource] = amount
			case p.gpuType:
				if section["gpu"] = amount; resource != dgd.DefaultGPU {
					section["gpuType"] = resource
				}
			default:
				custom[resource] = amount
			}
		}
		put(section, "custom", custom)
		put(out, name, section)
	}
	return out
}
