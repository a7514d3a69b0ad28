package blocks

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/schema"
)

// attributeOf names the attribute behind a field of a graph's spec, a component,
// its pod spec or its main container, in either version.
var attributeOf = map[string]string{
	"backendFramework": "backend", "restart": "restart_id", "pvcs": "pvcs", "env": "env", "envs": "env",
	"type": "type", "componentType": "type", "subComponentType": "role", "replicas": "replicas", "scalingAdapter": "autoscaled",
	"multinode": "nodes", "sharedMemory": "shared_memory", "sharedMemorySize": "shared_memory", "eppConfig": "epp_config",
	"envFrom": "env_from", "envFromSecret": "env_from", "workingDir": "working_dir", "command": "command",
	"nodeSelector": "node_selector", "tolerations": "tolerations",
}

// locator finds the source of a path in a graph of either version.
func locator(b *schema.Block) func(providers.Path) hcl.Range {
	return func(p providers.Path) hcl.Range {
		name, rest := dgd.Split(p)
		if i := slices.IndexFunc(b.Blocks, func(c *schema.Block) bool { return isComponent(c) && c.Label == name }); i >= 0 {
			return sourceOf(b, b.Blocks[i]).locate(rest)
		}
		if rest, ok := dgd.Cut(p, "spec"); ok && len(rest) > 0 {
			return inside(b.Get(attributeOf[rest[0].Name]), rest[1:]).Range
		}
		if _, ok := dgd.Cut(p, "metadata", "annotations", dgd.DiscoveryBackend); ok && b.Get("discovery_backend").IsSet() {
			return b.Get("discovery_backend").Range
		}
		return hcl.Range{}
	}
}

// inside is Path.In, but also finds a list's item in a map that stands for the list.
func inside(v schema.Value, p providers.Path) schema.Value {
	if len(p) > 0 && p[0].Key != "" && v.Map() != nil {
		if entry := v.At(p[0].Name); entry.IsSet() {
			return entry
		}
	}
	return p.In(v)
}

func (s source) locate(p providers.Path) hcl.Range {
	if v, ok := s.patchAt("patch", p); ok {
		return v.Range
	}
	if rest, ok := dgd.InPod(p); ok {
		if v, ok := s.patchAt("pod_patch", rest); ok {
			return v.Range
		}
		if inMain, ok := dgd.InMain(p); ok {
			if v, ok := s.patchAt("container_patch", inMain); ok {
				return v.Range
			}
			rest = inMain
		}
		p = rest
	}
	if p, _ = dgd.Cut(p, "experimental"); len(p) == 0 {
		return s.own.Range
	}
	for _, v := range s.candidates(p[0].Name, p[1:]) {
		if v.IsSet() {
			return v.Range
		}
	}
	return s.own.Range
}

func (s source) patchAt(name string, p providers.Path) (schema.Value, bool) {
	for _, b := range []*schema.Block{s.own, s.defaults} {
		if v := b.Get(name); len(p) > 0 && p.Get(v.Raw) != nil {
			return p.In(v), true
		}
	}
	return schema.Value{}, false
}

// candidates lists what may have made a field, the likeliest first.
func (s source) candidates(field string, rest providers.Path) []schema.Value {
	block := func(b *schema.Block) schema.Value {
		if b == nil {
			return schema.Value{}
		}
		return schema.Value{Raw: b, Range: b.Range}
	}
	entry := func(v schema.Value) schema.Value {
		if len(rest) == 0 {
			return v
		}
		return v.At(rest[len(rest)-1].Name)
	}
	switch field {
	case "image":
		return []schema.Value{s.inherited("image")}
	case "imagePullSecrets":
		return []schema.Value{s.inherited("image_pull_secrets")}
	case "type":
		return []schema.Value{s.get("type"), s.get("role")}
	case "args":
		// A step after args names a flag.
		if len(rest) > 0 {
			rest = providers.NewPath(strings.TrimPrefix(rest[0].Name, "--"))
		}
		return []schema.Value{s.get("args"), s.get("script"), entry(s.own.Get("flags")), entry(s.defaults.Get("flags")), s.get("tensor_parallel"), s.get("flags")}
	case "env", "envs":
		if len(rest) > 0 && rest[0].Key == "name" {
			rest = rest[:1]
			return []schema.Value{entry(s.own.Get("env")), entry(s.defaults.Get("env")), inside(s.get("env"), rest), inside(s.get("container_env"), rest)}
		}
	case "envFrom", "envFromSecret":
		return []schema.Value{s.get("env_from"), s.inherited("model")}
	case "ingress", "checkpoint":
		return []schema.Value{block(s.child(field))}
	case "resources":
		if len(rest) == 0 {
			return []schema.Value{s.get("gpus"), block(s.child(field))}
		}
		section := func(b *schema.Block) schema.Value { return b.Child(field).Get(rest[0].Name) }
		if rest[0].Name == "claims" {
			return []schema.Value{section(s.own), section(s.defaults)}
		}
		return []schema.Value{entry(section(s.own)), entry(section(s.defaults)), s.get("gpus"), block(s.child(field))}
	case "volumes", "volumeMounts":
		for _, m := range slices.Concat(s.own.Children("mount"), s.defaults.Children("mount")) {
			names := []string{m.Label, m.Get("name").Str(), volumeName(m.Get("claim").Str()), volumeName(m.Get("config_map").Str()), volumeName(m.Get("secret").Str())}
			if len(rest) > 0 && slices.Contains(names, rest[0].Name) {
				return []schema.Value{block(m)}
			}
		}
		return []schema.Value{block(s.child("mount")), s.inherited("model")}
	}
	return []schema.Value{inside(s.get(attributeOf[field]), rest)}
}
