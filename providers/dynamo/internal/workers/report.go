package workers

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/dynamo/internal/table"
	"dynctl/providers/internal/conditions"
)

// Report is the section of status that lists what workers announce.
func Report() providers.Report {
	return providers.Report{Name: "workers", Lookups: lookups, Build: build}
}

func lookups(namespace string) []providers.Lookup {
	return []providers.Lookup{dgd.All(dgd.MetadataKind, namespace), dgd.Labelled("", "Pod", namespace)}
}

type worker struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Managed   bool   `json:"managed"`
	Address   string `json:"address,omitempty"`
	Pod       string `json:"pod"`
	Graph     string `json:"graph"`
	Component string `json:"component"`
	// Ready is the pod's or container's, and is known only in a graph.
	Ready *bool `json:"ready,omitempty"`
	record
}

func build(namespaces []string, facts providers.Facts, managed func(providers.Key) string, _ time.Time) providers.Section {
	all := []worker{}
	var warnings []string
	for _, namespace := range namespaces {
		records, readable := facts.Find(lookups(namespace)[0])
		if !readable {
			warnings = append(warnings, "the workers in "+namespace+" may not be read")
		}
		pods, readable := facts.Find(lookups(namespace)[1])
		if !readable && len(records) > 0 {
			warnings = append(warnings, "the pods in "+namespace+" may not be read, so workers are not joined to their graphs")
		}
		byName := make(map[string]providers.Body, len(pods))
		for _, pod := range pods {
			byName[providers.KeyOf(pod).Name] = pod
		}
		for _, body := range records {
			key := providers.KeyOf(body)
			w := worker{Namespace: namespace, Name: key.Name, Managed: managed(key) != "", Address: managed(key), Pod: dgd.Owner(body, "Pod")}
			w.join(byName[cmp.Or(w.Pod, w.Name)])
			var faults []fault
			w.record, faults = readRecord(body)
			for _, f := range faults {
				warnings = append(warnings, fmt.Sprintf("%s: %s", key, f))
			}
			all = append(all, w)
		}
	}
	return providers.Section{Data: all, Tables: tables(all), Warnings: warnings}
}

func (w *worker) join(pod providers.Body) {
	if pod == nil {
		return
	}
	w.Pod, w.Graph, w.Component = providers.KeyOf(pod).Name, dgd.Label(pod, dgd.GraphLabel), dgd.Label(pod, dgd.ComponentLabel)
	ready := conditions.Find(pod, "Ready")["status"] == "True"
	for _, status := range providers.Field[[]any](pod, "status", "containerStatuses") {
		if w.Pod+"-"+providers.Field[string](status, "name") == w.Name {
			ready = providers.Field[bool](status, "ready")
		}
	}
	w.Ready = &ready
}

func tables(all []worker) []providers.Table {
	workers := providers.Table{Title: "Workers", Columns: []string{"NAMESPACE", "WORKER", "GRAPH", "COMPONENT", "READY", "MODELS", "LORAS", "MANAGED"}}
	endpoints := providers.Table{Title: "Endpoints", Columns: []string{"WORKER", "ENDPOINT", "ID", "TRANSPORT", "ADDRESS"}}
	events := providers.Table{Title: "Events", Columns: []string{"WORKER", "KIND", "SCOPE", "TOPIC", "ID", "TRANSPORT", "ADDRESS"}}
	for _, w := range all {
		names := map[bool][]string{}
		for _, m := range w.Models {
			names[m.LoRA] = append(names[m.LoRA], m.Name)
		}
		ready := ""
		if w.Ready != nil {
			ready = table.YesNo(*w.Ready)
		}
		workers.Rows = append(workers.Rows, table.Row(w.Namespace, w.Name, w.Graph, w.Component, ready, strings.Join(names[false], ", "), strings.Join(names[true], ", "), w.Address))
		for _, e := range w.Endpoints {
			endpoints.Rows = append(endpoints.Rows, table.Row(w.Name, e.path(), e.ID, e.Transport, e.Address))
		}
		for _, c := range w.Channels {
			events.Rows = append(events.Rows, table.Row(w.Name, "channel", c.Scope, c.Topic, c.ID, c.Transport, c.Address))
		}
		for _, s := range w.Sources {
			events.Rows = append(events.Rows, table.Row(w.Name, "source", s.Scope, s.Topic, s.ID, "", ""))
		}
	}
	return table.Filled(workers, endpoints, events)
}
