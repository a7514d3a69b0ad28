package blocks

import (
	"maps"
	"reflect"
	"slices"

	"dynctl/providers"
	"dynctl/providers/internal/draft"
)

// mergedMaps are the attributes whose entries a worker inherits one by one.
var mergedMaps = []string{"env", "container_env", "flags", "node_selector", "container_patch", "pod_patch", "patch"}

// hoist gives a graph its components, with what they share said once.
func hoist(graph *providers.Draft, components []providers.Draft) {
	components = slices.Clone(components)
	var all, workers []*providers.Draft
	for i := range components {
		c := &components[i]
		c.Attrs, c.Blocks = slices.Clone(c.Attrs), slices.Clone(c.Blocks)
		if all = append(all, c); c.Type == "worker" {
			workers = append(workers, c)
		}
	}
	if len(all) > 1 {
		draft.Set(graph, "image", takeCommonest(all, "image"))
		draft.Set(graph, "image_pull_secrets", takeEqual(all, "image_pull_secrets"))
	}
	if len(workers) > 0 {
		draft.Set(graph, "model", takeEqual(workers, "model"))
	}
	if len(workers) > 1 {
		if defaults := takeDefaults(workers); len(defaults.Attrs)+len(defaults.Blocks) > 0 {
			graph.Blocks = append(graph.Blocks, defaults)
		}
	}
	graph.Blocks = append(graph.Blocks, components...)
}

func takeDefaults(workers []*providers.Draft) providers.Draft {
	defaults := providers.Draft{Type: "defaults"}
	for _, attr := range slices.Clone(workers[0].Attrs) {
		if attr.Name == "role" {
			continue
		}
		if value := takeEqual(workers, attr.Name); value != nil {
			defaults.Attrs = append(defaults.Attrs, attr)
		} else if slices.Contains(mergedMaps, attr.Name) {
			draft.Set(&defaults, attr.Name, takeEntries(workers, attr.Name))
		}
	}
	// Inherited mounts come first, so only leading ones can move.
	for _, typ := range []string{"resources", "mount"} {
		for {
			block, ok := takeFirstBlock(workers, typ)
			if !ok {
				break
			}
			defaults.Blocks = append(defaults.Blocks, block)
		}
	}
	return defaults
}

func attrOf(d *providers.Draft, name string) any {
	if i := slices.IndexFunc(d.Attrs, func(a providers.DraftAttr) bool { return a.Name == name }); i >= 0 {
		return d.Attrs[i].Value
	}
	return nil
}

func dropAttr(d *providers.Draft, name string) {
	d.Attrs = slices.DeleteFunc(d.Attrs, func(a providers.DraftAttr) bool { return a.Name == name })
}

// takeEqual removes and returns an attribute that is the same in all drafts.
func takeEqual(drafts []*providers.Draft, name string) any {
	value := attrOf(drafts[0], name)
	if slices.ContainsFunc(drafts, func(d *providers.Draft) bool { return !reflect.DeepEqual(attrOf(d, name), value) }) {
		return nil
	}
	for _, d := range drafts {
		dropAttr(d, name)
	}
	return value
}

// takeCommonest removes and returns the text that most drafts have, if none
// lacks the attribute and would inherit it.
func takeCommonest(drafts []*providers.Draft, name string) string {
	counts, best := map[string]int{}, ""
	for _, d := range drafts {
		text, _ := attrOf(d, name).(string)
		if counts[text]++; counts[text] > counts[best] {
			best = text
		}
	}
	if counts[""] > 0 || counts[best] < 2 {
		return ""
	}
	for _, d := range drafts {
		if attrOf(d, name) == best {
			dropAttr(d, name)
		}
	}
	return best
}

// takeEntries removes and returns the entries that all the drafts' maps share.
func takeEntries(drafts []*providers.Draft, name string) providers.Body {
	first, _ := attrOf(drafts[0], name).(providers.Body)
	shared := maps.Clone(first)
	for _, d := range drafts {
		own, _ := attrOf(d, name).(providers.Body)
		maps.DeleteFunc(shared, func(key string, value any) bool {
			other, ok := own[key]
			return !ok || !reflect.DeepEqual(other, value)
		})
	}
	if len(shared) == 0 {
		return nil
	}
	for _, d := range drafts {
		i := slices.IndexFunc(d.Attrs, func(a providers.DraftAttr) bool { return a.Name == name })
		own, _ := d.Attrs[i].Value.(providers.Body)
		if d.Attrs[i].Value = without(own, slices.Collect(maps.Keys(shared))...); len(own) == len(shared) {
			dropAttr(d, name)
		}
	}
	return shared
}

// takeFirstBlock removes and returns the first block of a type, if it is the same in all.
func takeFirstBlock(drafts []*providers.Draft, typ string) (providers.Draft, bool) {
	var first providers.Draft
	at := make([]int, len(drafts))
	for i, d := range drafts {
		at[i] = slices.IndexFunc(d.Blocks, func(b providers.Draft) bool { return b.Type == typ })
		if at[i] < 0 || i > 0 && !reflect.DeepEqual(d.Blocks[at[i]], first) {
			return first, false
		}
		first = d.Blocks[at[i]]
	}
	for i, d := range drafts {
		d.Blocks = slices.Delete(d.Blocks, at[i], at[i]+1)
	}
	return first, true
}
