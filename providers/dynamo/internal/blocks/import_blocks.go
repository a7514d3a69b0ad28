package blocks

import (
	"maps"
	"reflect"
	"slices"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/draft"
)

func (m *importer) mounts() {
	var mounts []mount
	for _, item := range providers.Field[[]any](m.wanted.Body, "volumeMounts") {
		listed := mount{path: providers.Field[string](item, "mountPoint"), from: fromClaim, source: providers.Field[string](item, "name")}
		if entry, _ := item.(providers.Body); len(entry) != 2 || listed.path == "" || mountAt(mounts, listed.path) >= 0 || !slices.Contains(m.graph.pvcs, any(listed.source)) {
			mounts = nil // the list is atomic, so a patch must give all of it
			break
		}
		mounts = append(mounts, listed)
	}
	for _, own := range m.containerMounts() {
		if mountAt(mounts, own.path) >= 0 {
			break
		}
		mounts = append(mounts, own)
	}
	m.part.mounts = mounts
	for _, taken := range mounts {
		block := providers.Draft{Type: "mount", Label: taken.path}
		draft.Set(&block, taken.from.attr, taken.source)
		draft.Set(&block, "name", taken.name)
		draft.Set(&block, "sub_path", taken.subPath)
		if taken.readOnly {
			draft.Set(&block, "read_only", true)
		}
		m.draft.Blocks = append(m.draft.Blocks, block)
	}
}

// containerMounts takes the longest run of leading mounts and volumes, since a
// patch can only add items at the end.
func (m *importer) containerMounts() []mount {
	wantedMounts, wantedVolumes := providers.Field[[]any](m.wanted.Main, "volumeMounts"), providers.Field[[]any](m.wanted.Pod, "volumes")
	var mounts []mount
	for _, item := range wantedMounts {
		next := mount{
			path: providers.Field[string](item, "mountPath"), name: providers.Field[string](item, "name"),
			subPath: providers.Field[string](item, "subPath"), readOnly: providers.Field[bool](item, "readOnly"),
		}
		if i := named(wantedVolumes, next.name); i >= 0 {
			for _, from := range volumeSources {
				if source := providers.Field[string](wantedVolumes[i], from.field, from.key); source != "" {
					next.from, next.source = from, source
				}
			}
		}
		// A listed claim keeps its name, or it would be mounted through the service.
		if next.name == volumeName(next.source) && !slices.Contains(m.graph.pvcs, any(next.source)) {
			next.name = ""
		}
		if next.source == "" || next.path == "" || mountAt(mounts, next.path) >= 0 {
			break
		}
		gotMounts, gotVolumes := renderMounts(append(slices.Clip(mounts), next))
		if !leads(gotMounts, wantedMounts) || !leads(gotVolumes, wantedVolumes) {
			break
		}
		mounts = append(mounts, next)
	}
	return mounts
}

func leads(start, list []any) bool {
	return len(start) <= len(list) && reflect.DeepEqual(start, list[:len(start)])
}

// features takes ingress and checkpoint.
func (m *importer) features() {
	if given := providers.Field[providers.Body](m.wanted.Body, "ingress"); m.wanted.Alpha && given["enabled"] == true && providers.Field[string](given, "host") != "" {
		block, taken := providers.Draft{Type: "ingress"}, providers.Body{"enabled": true}
		take := func(attr string, keys ...string) {
			if text := providers.Field[string](given, keys...); text != "" {
				draft.Set(&block, attr, text)
				taken = providers.NewPath(keys...).With(taken, text)
			}
		}
		take("host", "host")
		take("class", "ingressControllerClassName")
		take("tls_secret", "tls", "secretName")
		take("gateway", "virtualServiceGateway")
		put(taken, "useVirtualService", taken["virtualServiceGateway"] != nil)
		m.part.ingress, m.draft.Blocks = taken, append(m.draft.Blocks, block)
	}
	if given, _ := m.wanted.Feature("checkpoint"); given != nil {
		m.checkpoint(given)
	}
}

func (m *importer) checkpoint(given providers.Body) {
	block, taken := providers.Draft{Type: "checkpoint"}, providers.Body{}
	put(taken, "checkpointRef", providers.Field[string](given, "checkpointRef"))
	draft.Set(&block, "ref", taken["checkpointRef"])
	if mode := given["mode"]; mode == "Auto" || mode == "Manual" {
		taken["mode"] = mode
		draft.Set(&block, "mode", mode)
	}
	identity := providers.Field[providers.Body](given, "identity")
	if providers.Field[string](identity, "model") != "" && slices.Contains(dgd.Backends, providers.Field[string](identity, "backendFramework")) {
		kept := providers.Body{}
		for _, attr := range slices.Sorted(maps.Keys(identityFields)) {
			put(kept, identityFields[attr], identity[identityFields[attr]])
			draft.Set(&block, attr, kept[identityFields[attr]])
		}
		taken["identity"] = kept
	}
	if taken["identity"] != nil || taken["checkpointRef"] != nil {
		m.part.checkpoint, m.draft.Blocks = taken, append(m.draft.Blocks, block)
	}
}
