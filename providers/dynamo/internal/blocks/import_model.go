package blocks

import (
	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/draft"
)

// importModel proposes a model block. Imported graphs do not refer to it, since
// its wiring would change their workers.
func importModel(body providers.Body) []providers.Draft {
	if body["apiVersion"] != dgd.Alpha || body["kind"] != dgd.ModelKind {
		return nil
	}
	spec, d := providers.Field[providers.Body](body, "spec"), draft.Meta(body)
	d.Type = "model"
	base := providers.Field[string](spec, "baseModelName")
	m := model{name: providers.KeyOf(body).Name, source: base}
	if uri := providers.Field[string](spec, "source", "uri"); spec["modelType"] == "lora" && uri != "" {
		m.adapter, m.source = true, uri
		draft.Set(&d, "base", base)
	}
	if name := providers.Field[string](spec, "modelName"); name != m.publicName() {
		m.servedName = name
	}
	draft.Set(&d, "source", m.source)
	draft.Set(&d, "served_name", m.servedName)
	if residual := draft.Residual(m.spec(base), spec); residual != nil {
		draft.Set(&d, "patch", providers.Body{"spec": residual})
	}
	return []providers.Draft{d}
}
