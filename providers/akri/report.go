package akri

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"dynctl/providers"
)

type deviceStatus struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Managed   bool   `json:"managed"`
	// Address is empty unless the stack manages the device.
	Address   string           `json:"address,omitempty"`
	Handler   string           `json:"handler"`
	Resource  string           `json:"resource"`
	Instances []instanceStatus `json:"instances"`
}

type instanceStatus struct {
	Name     string   `json:"name"`
	Shared   bool     `json:"shared"`
	Nodes    []string `json:"nodes"`
	Capacity int64    `json:"capacity"`
	Free     int64    `json:"free"`
	// UsedBy holds the nodes that hold a slot.
	UsedBy []string `json:"used_by"`
}

func reportLookups(namespace string) []providers.Lookup {
	return []providers.Lookup{
		{Key: providers.Key{Group: group, Kind: "Configuration", Namespace: namespace}},
		{Key: providers.Key{Group: group, Kind: "Instance", Namespace: namespace}},
	}
}

func buildReport(namespaces []string, facts providers.Facts, managed func(providers.Key) string, _ time.Time) providers.Section {
	var section providers.Section
	warn := func(format string, args ...any) {
		section.Warnings = append(section.Warnings, fmt.Sprintf(format, args...))
	}
	devices := []*deviceStatus{}
	for _, namespace := range namespaces {
		lookups, byName := reportLookups(namespace), map[string]*deviceStatus{}
		add := func(name, address, handler string) {
			byName[name] = &deviceStatus{namespace, name, address != "", address, handler, group + "/" + name, []instanceStatus{}}
			devices = append(devices, byName[name])
		}
		configurations, readable := facts.Find(lookups[0])
		for _, c := range configurations {
			add(providers.KeyOf(c).Name, managed(providers.KeyOf(c)), providers.Field[string](c, "spec", "discoveryHandler", "name"))
		}
		instances, _ := facts.Find(lookups[1])
		for _, body := range instances {
			owner := providers.Field[string](body, "spec", "configurationName")
			instance, err := readInstance(body)
			if err != nil {
				warn("%s is malformed: %s", providers.KeyOf(body), err)
				continue
			}
			if byName[owner] == nil {
				if add(owner, "", ""); readable {
					warn("%s belongs to the Configuration %s, which does not exist", providers.KeyOf(body), owner)
				}
			}
			byName[owner].Instances = append(byName[owner].Instances, instance)
		}
	}
	slices.SortFunc(devices, func(a, b *deviceStatus) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	if section.Data = devices; len(devices) > 0 {
		section.Tables = []providers.Table{deviceTable(devices)}
	}
	return section
}

func readInstance(body providers.Body) (instanceStatus, error) {
	spec := providers.Field[providers.Body](body, "spec")
	capacity, ok := spec["capacity"].(int64)
	if !ok || capacity < 0 || providers.Field[string](spec, "configurationName") == "" {
		return instanceStatus{}, errors.New("it needs a configurationName and a capacity")
	}
	out := instanceStatus{Name: providers.KeyOf(body).Name, Shared: spec["shared"] == true, Nodes: []string{}, Capacity: capacity, UsedBy: []string{}}
	for _, item := range providers.Field[[]any](spec, "nodes") {
		node, ok := item.(string)
		if !ok {
			return out, errors.New("a node is not a string")
		}
		out.Nodes = append(out.Nodes, node)
	}
	for _, usage := range providers.Field[providers.Body](spec, "deviceUsage") {
		// A slot holds NODE, or C:VIRTUAL-DEVICE:NODE, or nothing.
		if holder, _ := usage.(string); holder != "" {
			out.UsedBy = append(out.UsedBy, holder[strings.LastIndex(holder, ":")+1:])
		}
	}
	out.Free = max(0, capacity-int64(len(out.UsedBy)))
	slices.Sort(out.Nodes)
	slices.Sort(out.UsedBy)
	out.UsedBy = slices.Compact(out.UsedBy)
	return out, nil
}

func deviceTable(devices []*deviceStatus) providers.Table {
	table := providers.Table{Title: "Devices", Columns: []string{"NAMESPACE", "DEVICE", "HANDLER", "INSTANCE", "NODES", "FREE SLOTS", "MANAGED"}}
	for _, d := range devices {
		start, address := []string{d.Namespace, d.Name, cmp.Or(d.Handler, "-")}, cmp.Or(d.Address, "-")
		if len(d.Instances) == 0 {
			table.Rows = append(table.Rows, slices.Concat(start, []string{"-", "-", "-", address}))
		}
		for _, in := range d.Instances {
			slots := strconv.FormatInt(in.Free, 10) + "/" + strconv.FormatInt(in.Capacity, 10)
			table.Rows = append(table.Rows, slices.Concat(start, []string{in.Name, cmp.Or(strings.Join(in.Nodes, ", "), "-"), slots, address}))
		}
	}
	return table
}
