package blocks

import (
	"reflect"
	"slices"
	"strconv"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/draft"
	"dynctl/providers/internal/pod"
	"dynctl/providers/internal/quantity"
)

// importer builds a component's part and its draft side by side: each value
// that it takes goes into both, so that the part shows what the draft renders.
type importer struct {
	graph  *graph
	wanted dgd.Component
	part   *part
	draft  providers.Draft
}

// importComponent says as much with attributes as leaves the rest within reach
// of patches.
func importComponent(g *graph, c dgd.Component) (*part, providers.Draft) {
	var m *importer
	for _, levels := range [][]string{{"container_patch", "pod_patch", "patch"}, {"pod_patch", "patch"}, {"patch"}} {
		m = &importer{graph: g, wanted: c, part: &part{name: c.Name, gpuType: dgd.DefaultGPU}}
		m.identity()
		if levels[0] == "container_patch" {
			m.container()
			m.pod()
		} else {
			m.noCommandLine()
		}
		for _, level := range levels {
			m.patch(level)
		}
		if reflect.DeepEqual(m.rendered().Body, c.Body) {
			break
		}
	}
	return m.part, m.draft
}

func (m *importer) set(name string, value any) {
	if value != false {
		draft.Set(&m.draft, name, value)
	}
}

func (m *importer) rendered() dgd.Component {
	g, version := *m.graph, dgd.Beta
	if g.parts = []*part{m.part}; m.wanted.Alpha {
		version = dgd.Alpha
	}
	return dgd.Read(g.render(version)).Components[0]
}

func (m *importer) patch(level string) {
	now, p := m.rendered(), m.part
	from, to, patches := now.Body, m.wanted.Body, &p.patches
	switch level {
	case "container_patch":
		from, to, patches = now.Main, m.wanted.Main, &p.containerPatches
		if !m.wanted.Alpha {
			from, to = without(from, "name"), without(to, "name")
		}
	case "pod_patch":
		from, to, patches = now.Pod, m.wanted.Pod, &p.podPatches
	}
	if residual := draft.Residual(from, to); len(residual) > 0 {
		*patches = append(*patches, residual)
		m.set(level, residual)
	}
}

// identity takes the component's type and size.
func (m *importer) identity() {
	c, p := m.wanted, m.part
	written := c.Type
	if c.Alpha {
		written = providers.Field[string](c.Body, "componentType")
	}
	switch {
	case written == "frontend":
		p.typ = written
	case c.IsWorker() && (written == "worker" || !c.Alpha):
		if p.typ = "worker"; c.Type != "worker" {
			p.role = c.Type
		}
	default:
		p.typ = written
		m.draft.Type, m.draft.Attrs = "component", []providers.DraftAttr{{Name: "type", Value: written}}
		p.eppConfig = providers.Field[providers.Body](c.Body, "eppConfig")
	}
	if m.draft.Label = c.Name; m.draft.Type == "" {
		m.draft.Type = p.typ
	}
	m.set("role", p.role)
	if n, ok := c.Body["replicas"].(int64); ok && n >= 0 {
		p.replicas = n
		m.set("replicas", n)
	}
	p.autoscaled = c.Autoscaled()
	m.set("autoscaled", p.autoscaled)
	if p.nodes = c.Nodes(); p.nodes > 1 {
		m.set("nodes", p.nodes)
	}
	for _, size := range []any{c.Body["sharedMemorySize"], providers.Field[any](c.Body, "sharedMemory", "size")} {
		if isCanonical(size) {
			p.sharedMemory, _ = size.(string)
		}
	}
	if providers.Field[bool](c.Body, "sharedMemory", "disabled") {
		p.sharedMemory = "0"
	}
	m.set("shared_memory", p.sharedMemory)
	m.set("epp_config", p.eppConfig)
	m.features()
}

func isCanonical(amount any) bool {
	text, err := quantity.Canonical(amount)
	return err == nil && amount == text
}

// plainNumber writes a whole number without quotes where that renders the same.
func plainNumber(value any) any {
	text, _ := value.(string)
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(n, 10) == text {
		return n
	}
	return value
}

func (m *importer) container() {
	c, p := m.wanted, m.part
	p.image, p.workingDir = providers.Field[string](c.Main, "image"), providers.Field[string](c.Main, "workingDir")
	m.set("image", p.image)
	m.resources()
	m.set("working_dir", p.workingDir)

	p.env = namedItems(c.Main["env"])
	if !c.Alpha {
		p.envFrom = providers.Field[[]any](c.Main, "envFrom")
	} else {
		p.env, p.containerEnv = namedItems(c.Body["envs"]), p.env
		if name := providers.Field[string](c.Body, "envFromSecret"); name != "" {
			p.envFrom = []any{secretRef(name)}
		} else if list := providers.Field[[]any](c.Main, "envFrom"); len(list) != 1 || plainSecret(list[0]) == "" {
			p.envFrom = list
		}
	}
	var envFrom []any
	for _, entry := range p.envFrom {
		if name := plainSecret(entry); name != "" {
			entry = name
		}
		envFrom = append(envFrom, entry)
	}
	m.set("env_from", envFrom)
	m.set("env", pod.ImportEnv(p.env))
	m.set("container_env", pod.ImportEnv(p.containerEnv))
	m.commandLine()
	m.mounts()
}

// namedItems returns a list if each item has a name, as env and claims require.
func namedItems(value any) []any {
	list, _ := value.([]any)
	if slices.ContainsFunc(list, func(item any) bool { return providers.Field[string](item, "name") == "" }) {
		return nil
	}
	return list
}

func (m *importer) pod() {
	spec, p := m.wanted.Pod, m.part
	var names []any
	for _, item := range providers.Field[[]any](spec, "imagePullSecrets") {
		name := providers.Field[string](item, "name")
		if name == "" || slices.Contains(p.pullSecrets, name) {
			p.pullSecrets, names = nil, nil
			break
		}
		p.pullSecrets, names = append(p.pullSecrets, name), append(names, name)
	}
	p.nodeSelector, p.tolerations = providers.Field[providers.Body](spec, "nodeSelector"), providers.Field[[]any](spec, "tolerations")
	m.set("image_pull_secrets", names)
	m.set("node_selector", p.nodeSelector)
	m.set("tolerations", p.tolerations)
}

// resources leaves a quantity that is not canonical to a patch, since
// respelling it would restart the workers.
func (m *importer) resources() {
	c, p := m.wanted, m.part
	given := providers.Field[providers.Body](c.Main, "resources")
	if c.Alpha {
		given = providers.Field[providers.Body](c.Body, "resources")
		if name := providers.Field[string](given, "limits", "gpuType"); name != "" {
			p.gpuType = name
		}
	} else if gpus := c.GPUs(); len(gpus) == 1 {
		for name := range gpus {
			p.gpuType = name
		}
	}
	p.resources = providers.Body{}
	block := providers.Draft{Type: "resources"}
	for _, section := range []string{"requests", "limits"} {
		amounts := providers.Field[providers.Body](given, section)
		if c.Alpha {
			amounts = dgd.Amounts(amounts)
		}
		taken, written := providers.Body{}, providers.Body{}
		for name, amount := range amounts {
			if !isCanonical(amount) || name == "gpu" {
				continue
			}
			if taken[name] = amount; name == p.gpuType {
				name = "gpu"
			}
			written[name] = plainNumber(amount)
		}
		if gpus, _ := written["gpu"].(int64); gpus > 0 && section == "limits" {
			m.set("gpus", gpus)
			delete(written, "gpu")
		}
		put(p.resources, section, taken)
		draft.Set(&block, section, written)
	}
	if p.gpuType != dgd.DefaultGPU {
		m.set("gpu_type", p.gpuType)
	}
	claims := namedItems(given["claims"])
	put(p.resources, "claims", claims)
	claims = slices.Clone(claims)
	for i, claim := range claims {
		if entry, _ := claim.(providers.Body); len(entry) == 1 {
			claims[i] = entry["name"]
		}
	}
	if draft.Set(&block, "claims", claims); len(block.Attrs) > 0 {
		m.draft.Blocks = append(m.draft.Blocks, block)
	}
}
