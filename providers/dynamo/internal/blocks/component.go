package blocks

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/patch"
	"dynctl/providers/internal/pod"
	"dynctl/providers/internal/quantity"
	"dynctl/schema"
)

// source is a component's block with the blocks that it inherits from.
type source struct {
	graph, own *schema.Block
	// defaults is nil for all but workers.
	defaults *schema.Block
}

func sourceOf(graph, own *schema.Block) source {
	s := source{graph: graph, own: own}
	if own.Type == "worker" {
		s.defaults = graph.Child("defaults")
	}
	return s
}

// get returns the component's value, or else the default.
func (s source) get(name string) schema.Value {
	v := s.own.Get(name)
	if fallback := s.defaults.Get(name); !v.IsSet() && fallback.IsSet() {
		return fallback
	}
	return v
}

// inherited is get for what the graph can give too.
func (s source) inherited(name string) schema.Value {
	if v := s.get(name); v.IsSet() {
		return v
	}
	return s.graph.Get(name)
}

// merged is get, but lays a map over the default's.
func (s source) merged(name string) schema.Value {
	v := s.get(name)
	if weak := s.defaults.Get(name).Map(); v.Map() != nil && weak != nil {
		v.Raw = overlay(weak, v.Map())
	}
	return v
}

func (s source) child(typ string) *schema.Block {
	return cmp.Or(s.own.Child(typ), s.defaults.Child(typ))
}

// patches returns the default's patch and then the component's.
func (s source) patches(name string) []providers.Body {
	var out []providers.Body
	for _, b := range []*schema.Block{s.defaults, s.own} {
		if p := b.Get(name).Map(); len(p) > 0 {
			out = append(out, p)
		}
	}
	return out
}

func overlay(weak, strong providers.Body) providers.Body {
	out := make(providers.Body, len(weak)+len(strong))
	maps.Copy(out, weak)
	maps.Copy(out, strong)
	return out
}

func (d *decoder) part(s source) *part {
	p := &part{
		name: s.own.Label, typ: s.own.Get("type").StrOr(s.own.Type), role: s.get("role").Str(),
		replicas: s.get("replicas").Raw, autoscaled: s.get("autoscaled").Bool(), nodes: d.positive(s.get("nodes"), "nodes"),
		image: s.inherited("image").Str(), workingDir: s.get("working_dir").Str(),
		nodeSelector: s.merged("node_selector").Map(), gpuType: s.get("gpu_type").StrOr(dgd.DefaultGPU),
		containerEnv: d.env(s.merged("container_env")), pullSecrets: d.pullSecrets(s),
		containerPatches: s.patches("container_patch"), podPatches: s.patches("pod_patch"), patches: s.patches("patch"),
	}
	d.needsPin(s.get("patch"))
	// A patch on nothing drops the nulls that a body may not hold.
	p.eppConfig = patch.Apply(nil, s.own.Get("epp_config").Map())
	for _, item := range s.get("tolerations").List() {
		if toleration, ok := item.(providers.Body); ok {
			item = patch.Apply(nil, toleration)
		}
		if item != nil {
			p.tolerations = append(p.tolerations, item)
		}
	}
	if v := s.get("shared_memory"); v.IsSet() {
		// Text that is no quantity stays, for Check to point at.
		p.sharedMemory = v.Str()
		if size, err := quantity.Canonical(v.Raw); err == nil {
			p.sharedMemory = s.graph.Derive(v, size)
		}
	}
	p.resources = d.resources(s, p.gpuType)
	p.mounts = d.mounts(s)
	p.envFrom = d.envFrom(s.get("env_from"))
	p.ingress = d.ingress(s.child("ingress"))

	var e engine
	if s.own.Type == "worker" {
		e = d.engine(s, p)
	}
	p.env = d.envOver(e.env(), s.merged("env"))
	p.checkpoint = d.checkpoint(s.child("checkpoint"), e)
	d.commandLine(s, p, e)
	return p
}

func (d *decoder) positive(v schema.Value, name string) int64 {
	if v.IsSet() && v.Int() == 0 {
		d.errorf(v.Range, "Invalid "+name, "%s must be 1 or more.", name)
	}
	return v.Int()
}

// envOver lays the user's environment over the generated one.
func (d *decoder) envOver(generated providers.Body, v schema.Value) []any {
	if len(generated) == 0 {
		return d.env(v)
	}
	if !v.IsSet() || v.Map() != nil {
		v.Raw = overlay(generated, v.Map())
		return d.env(v)
	}
	own := d.env(v)
	for _, item := range own {
		delete(generated, providers.ItemName(item, "name"))
	}
	return append(d.env(schema.Value{Raw: generated, Range: v.Range}), own...)
}

func (d *decoder) envFrom(v schema.Value) []any {
	var out []any
	for i, item := range v.List() {
		if entry, ok := item.(providers.Body); ok {
			out = append(out, patch.Apply(nil, entry))
		} else {
			out = append(out, secretRef(d.secret(v.Index(i))))
		}
	}
	return out
}

func secretRef(name string) providers.Body {
	return providers.Body{"secretRef": providers.Body{"name": name}}
}

func (d *decoder) pullSecrets(s source) []string {
	var names []string
	for _, b := range []*schema.Block{s.graph, s.defaults, s.own} {
		v := b.Get("image_pull_secrets")
		for i, item := range v.List() {
			ref := v.Index(i)
			if entry, ok := item.(providers.Body); ok && len(entry) == 1 {
				ref = ref.At("name")
			}
			if name := d.secret(ref); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// resources gives the main container's resources as Kubernetes spells them.
func (d *decoder) resources(s source, gpuType string) providers.Body {
	out := providers.Body{}
	for _, b := range []*schema.Block{s.defaults, s.own} {
		if block := b.Child("resources"); block != nil {
			given, diags := pod.Resources(block)
			d.report(diags...)
			for _, section := range []string{"requests", "limits"} {
				put(out, section, overlay(providers.Field[providers.Body](out, section), withGPUType(providers.Field[providers.Body](given, section), gpuType)))
			}
			put(out, "claims", given["claims"])
		}
		if gpus := b.Get("gpus"); gpus.IsSet() {
			count := strconv.FormatInt(gpus.Int(), 10)
			if limit := withGPUType(b.Child("resources").Get("limits").Map(), gpuType)[gpuType]; limit != nil {
				if text, _ := schema.Text(limit); text != count {
					d.errorf(gpus.Range, "Two GPU counts", "gpus and resources.limits give different numbers of %s. Keep one of them.", gpuType)
				}
			}
			limits := overlay(providers.Field[providers.Body](out, "limits"), providers.Body{gpuType: count})
			if gpus.Int() == 0 {
				delete(limits, gpuType)
			}
			delete(out, "limits")
			put(out, "limits", limits)
		}
	}
	return out
}

func checkGPUType(name string) error {
	if !strings.Contains(name, "/") {
		return errors.New(`must be a resource name with its domain, such as "nvidia.com/gpu"; choose a GPU model with node_selector`)
	}
	return nil
}

func withGPUType(amounts providers.Body, gpuType string) providers.Body {
	if amounts["gpu"] == nil {
		return amounts
	}
	out := overlay(amounts, providers.Body{gpuType: amounts["gpu"]})
	delete(out, "gpu")
	return out
}
