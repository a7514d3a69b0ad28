package akri

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"dynctl/providers"
	"dynctl/providers/internal/patch"
	"dynctl/providers/internal/pod"
	"dynctl/schema"
)

// placeholder is the resource name that Akri replaces with the device's.
const placeholder = "{{PLACEHOLDER}}"

var (
	handlerPath    = providers.NewPath("spec", "discoveryHandler")
	detailsPath    = handlerPath.Field("discoveryDetails")
	propertiesPath = handlerPath.Field("discoveryProperties")
	brokerPath     = providers.NewPath("spec", "brokerSpec")
	podBrokerPath  = brokerPath.Field("brokerPodSpec")
	jobBrokerPath  = brokerPath.Field("brokerJobSpec", "template", "spec")
	// serviceScopes name the two Service specs: instanceServiceSpec and so on.
	serviceScopes = []string{"instance", "configuration"}
)

// renderer makes one device's Configuration.
type renderer struct {
	block *schema.Block
	meta  providers.Meta
	diags hcl.Diagnostics
}

func renderDevice(b *schema.Block, meta providers.Meta) ([]*providers.Object, hcl.Diagnostics) {
	r := &renderer{block: b, meta: meta}
	spec := providers.Body{"discoveryHandler": r.handler(), "capacity": b.Get("capacity").Raw, "brokerProperties": b.Get("properties").Raw}
	if broker := b.Child("broker"); broker != nil {
		spec["brokerSpec"] = r.broker(broker)
	}
	for _, scope := range serviceScopes {
		if ports := r.ports(scope); ports != nil {
			spec[scope+"ServiceSpec"] = providers.Body{"ports": ports}
		}
	}
	if r.diags.HasErrors() {
		return nil, r.diags
	}
	// Patching drops what is unset, and spells a broker's quantities as strings.
	body := patch.Apply(envelope(meta), providers.Body{"spec": spec})
	return []*providers.Object{{Body: body, Locate: func(p providers.Path) hcl.Range { return locate(b, p) }}}, r.diags
}

func envelope(meta providers.Meta) providers.Body {
	return providers.Body{"apiVersion": apiVersion, "kind": "Configuration", "metadata": providers.Body{"name": meta.Name, "namespace": meta.Namespace}}
}

func (r *renderer) fail(at hcl.Range, summary, format string, args ...any) {
	r.diags = append(r.diags, schema.Errorf(at, summary, format, args...))
}

func handlerBlocks(b *schema.Block) []*schema.Block {
	return slices.DeleteFunc(slices.Clone(b.Blocks), func(c *schema.Block) bool { return c.Type != "handler" && typedHandler(c) == nil })
}

func typedHandler(b *schema.Block) *handler {
	if i := slices.IndexFunc(handlers, func(h handler) bool { return h.block == b.Type }); i >= 0 {
		return &handlers[i]
	}
	return nil
}

func (r *renderer) handler() providers.Body {
	blocks := handlerBlocks(r.block)
	if len(blocks) != 1 {
		at := r.block.Range
		if len(blocks) > 1 {
			at = blocks[1].Range
		}
		r.fail(at, "Invalid device", "A device needs exactly one of the blocks udev, onvif, opcua, debug_echo and handler.")
		return nil
	}
	b := blocks[0]
	out := providers.Body{"name": b.Label}
	if h := typedHandler(b); h != nil {
		out["name"], out["discoveryDetails"] = h.name, r.details(h, b)
	} else {
		switch v := b.Get("details"); raw := v.Raw.(type) {
		case nil, string:
			out["discoveryDetails"] = raw
		case providers.Body:
			out["discoveryDetails"] = derive(b, detailsText(raw), v)
		default:
			r.fail(v.Range, "Invalid details", "details must be a string or an object.")
		}
	}
	properties, diags := pod.Env(r.block, r.block.Get("discovery_properties"))
	for _, d := range diags {
		d.Summary, d.Detail = "Invalid discovery_properties", strings.Replace(d.Detail, "env ", "discovery_properties ", 1)
	}
	if r.diags = append(r.diags, diags...); len(properties) > 0 {
		out["discoveryProperties"] = inNamespace(properties, r.meta.Namespace)
	}
	return out
}

// derive passes sensitivity, or a missing value, from attributes to their text.
func derive(b *schema.Block, text string, from ...schema.Value) string {
	if strings.Contains(text, strings.Trim(flow(schema.Unavailable), `"`)) {
		return schema.Unavailable
	}
	for _, v := range from {
		b.Derive(v, text)
	}
	return text
}

func (r *renderer) details(h *handler, b *schema.Block) string {
	details := h.emptyDetails()
	var sources []schema.Value
	for _, s := range h.settings {
		if !s.filter {
			details, sources = s.at.With(details, b.Get(s.Name).Raw), append(sources, b.Get(s.Name))
			continue
		}
		if f := b.Child(s.Name); f != nil {
			action, items := r.filter(f)
			details, sources = s.at.With(details, providers.Body{"action": action, "items": items.Raw}), append(sources, items)
		}
	}
	return derive(b, detailsText(details), sources...)
}

func (r *renderer) filter(f *schema.Block) (action string, items schema.Value) {
	given := 0
	for _, attr := range []string{"include", "exclude", "items"} {
		if v := f.Get(attr); v.IsSet() {
			action, items, given = f.Get("action").StrOr(cmp.Or(filterActions[attr], "Include")), v, given+1
		}
	}
	if given != 1 || f.Get("action").IsSet() && !f.Get("items").IsSet() {
		r.fail(f.Range, "Invalid filter", "%s needs exactly one of include and exclude, or else items with its action.", f.Type)
	}
	return action, items
}

func (h handler) emptyDetails() providers.Body {
	if h.name == "opcua" {
		return opcuaMethod.With(nil, providers.Body{})
	}
	return providers.Body{}
}

var keyReferences = map[string]string{"secretKeyRef": "Secret", "configMapKeyRef": "ConfigMap"}

// inNamespace completes references, which Akri would look for in "default".
func inNamespace(properties []any, namespace string) []any {
	out := slices.Clone(properties)
	for i := range out {
		for field := range keyReferences {
			at := providers.NewPath("valueFrom", field)
			if item, _ := out[i].(providers.Body); at.Get(item) != nil && at.Field("namespace").Get(item) == nil {
				out[i] = at.Field("namespace").With(item, namespace)
			}
		}
	}
	return out
}

func containerName(device string) string { return strings.ReplaceAll(device, ".", "-") + "-broker" }

func (r *renderer) broker(b *schema.Block) providers.Body {
	env, diags := pod.Env(b, b.Get("env"))
	resources, more := pod.Resources(b.Child("resources"))
	r.diags = slices.Concat(r.diags, diags, more)
	c := providers.Body{"image": b.Get("image").Raw, "command": b.Get("command").Raw, "args": b.Get("args").Raw, "resources": resources}
	if len(env) > 0 {
		c["env"] = env
	}
	if v := b.Get("privileged"); v.IsSet() {
		c["securityContext"] = providers.Body{"privileged": v.Raw}
	}
	isJob := b.Get("kind").Str() == "job"
	if v := b.Get("backoff_limit"); v.IsSet() && !isJob {
		r.fail(v.Range, "Invalid backoff_limit", `backoff_limit needs kind = "job".`)
	}
	container := patch.Apply(brokerContainer(r.meta.Name, c), b.Get("container_patch").Map())
	podSpec := patch.Apply(brokerPod(container, isJob), b.Get("pod_patch").Map())
	return wrapBroker(podSpec, isJob, b.Get("backoff_limit").Raw)
}

func brokerContainer(device string, fields providers.Body) providers.Body {
	requesting := providers.Body{"name": containerName(device), "resources": providers.Body{"limits": providers.Body{placeholder: "1"}}}
	return patch.Apply(requesting, fields)
}

func brokerPod(container providers.Body, isJob bool) providers.Body {
	if isJob {
		return providers.Body{"containers": []any{container}, "restartPolicy": "OnFailure"}
	}
	return providers.Body{"containers": []any{container}}
}

func wrapBroker(podSpec providers.Body, isJob bool, backoffLimit any) providers.Body {
	if isJob {
		return providers.Body{"brokerJobSpec": providers.Body{"template": providers.Body{"spec": podSpec}, "backoffLimit": backoffLimit}}
	}
	return providers.Body{"brokerPodSpec": podSpec}
}

func servicesIn(b *schema.Block, scope string) []*schema.Block {
	return slices.DeleteFunc(b.Children("service"), func(s *schema.Block) bool {
		given := s.Get("scope").StrOr("both")
		return given != "both" && given != scope
	})
}

func (r *renderer) ports(scope string) []any {
	var ports []any
	for _, s := range servicesIn(r.block, scope) {
		target := s.Get("target_port").Raw
		if n, err := strconv.ParseInt(s.Get("target_port").Str(), 10, 64); err == nil {
			target = n
		}
		ports = append(ports, providers.Body{"name": s.Label, "port": s.Get("port").Raw, "targetPort": target, "protocol": s.Get("protocol").Raw})
	}
	return ports
}
