package status

import (
	"fmt"
	"time"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/dynamo/internal/kinds"
	"dynctl/providers/dynamo/internal/table"
	"dynctl/providers/internal/conditions"
)

// Models is the section on DynamoModels.
func Models() providers.Report {
	return providers.Report{Name: "models", Build: buildModels, Lookups: func(namespace string) []providers.Lookup {
		return []providers.Lookup{dgd.All(dgd.ModelKind, namespace)}
	}}
}

type model struct {
	identity
	Model string `json:"model"`
	Type  string `json:"type"`
	Base  string `json:"base"`
	// Ready is the condition EndpointsReady, for the present generation.
	Ready          bool   `json:"ready"`
	Reason         string `json:"reason,omitempty"`
	ReadyEndpoints int64  `json:"ready_endpoints"`
	Endpoints      int64  `json:"endpoints"`
}

func buildModels(namespaces []string, facts providers.Facts, managed func(providers.Key) string, _ time.Time) providers.Section {
	all := []model{}
	var warnings []string
	rows := providers.Table{Title: "Models", Columns: []string{"NAMESPACE", "NAME", "MODEL", "TYPE", "BASE", "READY", "ENDPOINTS", "MANAGED", "REASON"}}
	for _, namespace := range namespaces {
		bodies, readable := facts.Find(dgd.All(dgd.ModelKind, namespace))
		if !readable {
			warnings = append(warnings, "the DynamoModels in "+namespace+" may not be read")
		}
		for _, body := range bodies {
			condition := conditions.Find(body, "EndpointsReady")
			m := model{
				identity: identify(body, managed), Type: kinds.ModelType(body),
				Model: providers.Field[string](body, "spec", "modelName"), Base: providers.Field[string](body, "spec", "baseModelName"),
				Ready: condition["status"] == "True" && kinds.ModelReady(body, nil).Ready, Reason: providers.Field[string](condition, "reason"),
				ReadyEndpoints: providers.Field[int64](body, "status", "readyEndpoints"), Endpoints: providers.Field[int64](body, "status", "totalEndpoints"),
			}
			// The operator counts ready endpoints only for adapters.
			endpoints, base := fmt.Sprint(m.Endpoints), ""
			if m.Type != "base" {
				endpoints, base = fmt.Sprintf("%d/%d", m.ReadyEndpoints, m.Endpoints), m.Base
			}
			all, rows.Rows = append(all, m), append(rows.Rows, table.Row(m.Namespace, m.Name, m.Model, m.Type, base, table.YesNo(m.Ready), endpoints, m.Address, m.Reason))
		}
	}
	return providers.Section{Data: all, Tables: table.Filled(rows), Warnings: warnings}
}
