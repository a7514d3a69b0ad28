package akri

import (
	"maps"
	"reflect"
	"slices"

	"dynctl/providers"
	"dynctl/providers/internal/draft"
	"dynctl/providers/internal/patch"
	"dynctl/providers/internal/pod"
	"dynctl/providers/internal/quantity"
	"dynctl/schema"
)

// importer writes a device block, and keeps the spec that the block renders as,
// so that the rest can become a patch.
type importer struct {
	wanted providers.Body
	key    providers.Key
	draft  providers.Draft
	spec   providers.Body
}

// importDevice proposes typed blocks; then the same with the details as they
// are spelled; and last the handler and a patch alone.
func importDevice(body providers.Body) []providers.Draft {
	key := providers.KeyOf(body)
	name, _ := handlerPath.Field("name").Get(body).(string)
	if body["apiVersion"] != apiVersion || key.Kind != "Configuration" || name == "" {
		return nil
	}
	var drafts []providers.Draft
	for fallback := range 3 {
		m := &importer{wanted: body, key: key, draft: draft.Meta(body), spec: providers.Body{}}
		m.draft.Type = "device"
		if m.handler(name, fallback == 0); fallback < 2 {
			m.attributes()
			m.broker()
			m.services()
		}
		if residual := draft.Residual(patch.Apply(nil, m.spec), providers.Field[providers.Body](body, "spec")); residual != nil {
			draft.Set(&m.draft, "patch", providers.Body{"spec": residual})
		}
		drafts = append(drafts, m.draft)
	}
	return drafts
}

func (m *importer) attributes() {
	spec := providers.Field[providers.Body](m.wanted, "spec")
	if n, ok := spec["capacity"].(int64); ok && n >= 0 {
		m.spec["capacity"] = n
		draft.Set(&m.draft, "capacity", n)
	}
	if properties, ok := spec["brokerProperties"].(providers.Body); ok {
		m.spec["brokerProperties"] = properties
		m.draft.Attrs = append(m.draft.Attrs, providers.DraftAttr{Name: "properties", Value: properties})
	}
	list, _ := propertiesPath.Get(m.wanted).([]any)
	if len(list) == 0 || !reflect.DeepEqual(inNamespace(list, m.key.Namespace), list) {
		return
	}
	providers.Field[providers.Body](m.spec, "discoveryHandler")["discoveryProperties"] = list
	short := slices.Clone(list)
	for i := range short {
		at := providers.NewPath("valueFrom", "secretKeyRef", "namespace")
		if item, _ := short[i].(providers.Body); at.Get(item) == m.key.Namespace {
			short[i] = at.With(item, nil)
		}
	}
	draft.Set(&m.draft, "discovery_properties", pod.ImportEnv(short))
}

func (m *importer) handler(name string, typed bool) {
	details := detailsPath.Get(m.wanted)
	m.spec["discoveryHandler"] = providers.Body{"name": name, "discoveryDetails": details}
	if h := handlerNamed(name); h != nil && typed {
		text, _ := details.(string)
		if block, ok := h.importDetails(text); ok {
			m.draft.Blocks = append(m.draft.Blocks, block)
			return
		}
	}
	block := providers.Draft{Type: "handler", Label: name}
	if details != nil {
		block.Attrs = []providers.DraftAttr{{Name: "details", Value: details}}
	}
	m.draft.Blocks = append(m.draft.Blocks, block)
}

// importDetails is false unless the block says just what the text does.
func (h handler) importDetails(text string) (providers.Draft, bool) {
	parsed, _ := parseDetails(text)
	details, _ := parsed.(providers.Body)
	block, said := providers.Draft{Type: h.block}, h.emptyDetails()
	for _, s := range h.settings {
		value := s.at.Get(details)
		if !s.filter && fits(s.Attr, value) {
			block.Attrs, said = append(block.Attrs, providers.DraftAttr{Name: s.Name, Value: value}), s.at.With(said, value)
		} else if s.Required {
			return block, false
		}
		for attr, action := range filterActions {
			items := providers.Field[any](value, "items")
			if s.filter && providers.Field[string](value, "action") == action && isTexts(items) {
				block.Blocks = append(block.Blocks, providers.Draft{Type: s.Name, Attrs: []providers.DraftAttr{{Name: attr, Value: items}}})
				said = s.at.With(said, providers.Body{"action": action, "items": items})
			}
		}
	}
	return block, reflect.DeepEqual(said, details)
}

func fits(attr schema.Attr, value any) bool {
	switch v := value.(type) {
	case bool:
		return attr.Type == schema.Bool
	case int64:
		return attr.Type == schema.Int && v >= 0
	case string:
		return slices.Contains(attr.OneOf, v)
	}
	return attr.Type == schema.Strings && isTexts(value)
}

func isTexts(value any) bool {
	list, ok := value.([]any)
	return ok && !slices.ContainsFunc(list, func(item any) bool { _, ok := item.(string); return !ok })
}

func (m *importer) broker() {
	wanted, at := brokerPodSpec(m.wanted)
	first, _ := providers.NewPath("containers").Index(0).Get(wanted).(providers.Body)
	if providers.Field[string](first, "image") == "" {
		return
	}
	block, fields, isJob := providers.Draft{Type: "broker"}, providers.Body{}, slices.Equal(at, jobBrokerPath)
	if isJob {
		draft.Set(&block, "kind", "job")
	}
	fields["image"] = first["image"]
	draft.Set(&block, "image", first["image"])
	for _, name := range []string{"command", "args"} {
		if list := providers.Field[[]any](first, name); len(list) > 0 && isTexts(list) {
			fields[name] = list
			draft.Set(&block, name, list)
		}
	}
	if env := providers.Field[[]any](first, "env"); len(env) > 0 {
		fields["env"] = env
		draft.Set(&block, "env", pod.ImportEnv(env))
	}
	if privileged, ok := providers.Field[any](first, "securityContext", "privileged").(bool); ok {
		fields["securityContext"] = providers.Body{"privileged": privileged}
		draft.Set(&block, "privileged", privileged)
	}
	var backoffLimit any
	if n, ok := brokerPath.Field("brokerJobSpec", "backoffLimit").Get(m.wanted).(int64); ok && isJob && n >= 0 {
		backoffLimit = n
		draft.Set(&block, "backoff_limit", n)
	}
	fields["resources"] = importResources(&block, first)
	container := brokerContainer(m.key.Name, fields)
	containerPatch := draft.Residual(container, first)
	podSpec := brokerPod(patch.Apply(container, containerPatch), isJob)
	podPatch := draft.Residual(podSpec, wanted)
	draft.Set(&block, "container_patch", containerPatch)
	draft.Set(&block, "pod_patch", podPatch)
	m.spec["brokerSpec"] = wrapBroker(patch.Apply(podSpec, podPatch), isJob, backoffLimit)
	m.draft.Blocks = append(m.draft.Blocks, block)
}

// importResources takes the quantities that are spelled canonically.
func importResources(broker *providers.Draft, container providers.Body) providers.Body {
	block, taken := providers.Draft{Type: "resources"}, providers.Body{}
	for _, section := range []string{"requests", "limits"} {
		amounts := maps.Clone(providers.Field[providers.Body](container, "resources", section))
		maps.DeleteFunc(amounts, func(name string, amount any) bool {
			canonical, err := quantity.Canonical(amount)
			return err != nil || amount != canonical || section == "limits" && name == placeholder && amount == "1"
		})
		if len(amounts) > 0 {
			taken[section] = amounts
			draft.Set(&block, section, amounts)
		}
	}
	if len(taken) > 0 {
		broker.Blocks = append(broker.Blocks, block)
	}
	return taken
}

func (m *importer) services() {
	portsOf := func(scope string) []any {
		return providers.Field[[]any](m.wanted, "spec", scope+"ServiceSpec", "ports")
	}
	if reflect.DeepEqual(portsOf("instance"), portsOf("configuration")) {
		m.ports(portsOf("instance"), serviceScopes...)
		return
	}
	for _, scope := range serviceScopes {
		m.ports(portsOf(scope), scope)
	}
}

// ports takes all of a list or nothing, since a patch cannot reorder it.
func (m *importer) ports(wanted []any, scopes ...string) {
	var blocks []providers.Draft
	var ports []any
	for _, port := range wanted {
		name := providers.Field[string](port, "name")
		n, isNumber := providers.Field[any](port, "port").(int64)
		taken := func(d providers.Draft) bool { return d.Type == "service" && d.Label == name }
		if name == "" || !isNumber || n < 0 || slices.ContainsFunc(slices.Concat(m.draft.Blocks, blocks), taken) {
			return
		}
		block := providers.Draft{Type: "service", Label: name}
		target, protocol := providers.Field[any](port, "targetPort"), providers.Field[any](port, "protocol")
		draft.Set(&block, "port", n)
		draft.Set(&block, "target_port", target)
		draft.Set(&block, "protocol", protocol)
		if len(scopes) == 1 {
			draft.Set(&block, "scope", scopes[0])
		}
		blocks, ports = append(blocks, block), append(ports, providers.Body{"name": name, "port": n, "targetPort": target, "protocol": protocol})
	}
	for _, scope := range scopes {
		if ports != nil {
			m.spec[scope+"ServiceSpec"] = providers.Body{"ports": ports}
		}
	}
	m.draft.Blocks = append(m.draft.Blocks, blocks...)
}
