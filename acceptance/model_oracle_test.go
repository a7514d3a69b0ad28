package acceptance

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"dynctl/acceptance/internal/harness"
)

// The oracle knows nothing of hashes, ledgers or field managers. It flattens the expected and the live
// object into paths and values, with list positions in the paths, and wants them equal.

// notOurs are the paths that servers, controllers and dynctl's bookkeeping add.
var notOurs = regexp.MustCompile(`^/metadata/(labels|annotations)/(dynctl\.dev|nvidia\.com|deployment\.kubernetes\.io)/` +
	`|^/spec/(clusterIPs|ipFamilies|ipFamilyPolicy|internalTrafficPolicy|sessionAffinity|type|ports/0/protocol)\b` +
	`|^/spec/(progressDeadlineSeconds|revisionHistoryLimit|strategy)\b` +
	`|^/spec/template/spec/(dnsPolicy|restartPolicy|schedulerName|terminationGracePeriodSeconds|containers/0/(imagePullPolicy|terminationMessage))`)

func factsOf(object jsonMap) map[string]string {
	var plain jsonMap
	_ = json.Unmarshal([]byte(literal(object)), &plain)
	facts := map[string]string{}
	var walk func(path string, v any)
	walk = func(path string, v any) {
		switch v := v.(type) {
		case nil:
		case jsonMap:
			if strings.HasSuffix(path, "/scalingAdapter") {
				facts[path] = "present"
			}
			for key, item := range v {
				walk(path+"/"+key, item)
			}
		case []any:
			for i, item := range v {
				walk(fmt.Sprint(path, "/", i), item)
			}
		default:
			if !notOurs.MatchString(path) {
				facts[path] = fmt.Sprint(v)
			}
		}
	}
	metadata, _ := plain["metadata"].(jsonMap)
	walk("", jsonMap{"spec": plain["spec"], "data": plain["data"], "metadata": jsonMap{"labels": metadata["labels"], "annotations": metadata["annotations"]}})
	return facts
}

// countPath is where a block's object holds a count that belongs to an autoscaler, if anywhere.
func (b *modelBlock) countPath() string {
	switch {
	case b.kind == harness.Deployment:
		return "/spec/replicas"
	case b.kind == harness.Graph && b.autoscaled:
		return "/spec/components/0/replicas"
	}
	return ""
}

// strict tells whether anyone's addition at a path is drift, and not only a person's.
func (b *modelBlock) strict(path string) bool {
	return (b.kind == harness.Graph || b.kind == harness.Device) && strings.HasPrefix(path, "/spec")
}

// observe reads every object that the model knows of, by name, once the operator rests.
func (m *clusterModel) observe() {
	m.settle()
	m.live = map[string]*unstructured.Unstructured{}
	listed := map[harness.Kind]bool{}
	for _, b := range m.blocks {
		if !listed[b.kind] {
			listed[b.kind] = true
			for _, item := range m.List(b.kind, "") {
				m.live[item.GetName()] = &item
			}
		}
	}
}

// differences lists how the cluster departs from the configuration, orphans included.
func (m *clusterModel) differences() (found []string) {
	for _, b := range m.blocks {
		live := m.live[b.name]
		switch ours := live != nil && m.foreign[b.name] == nil; {
		case b.enabled && !ours:
			found = append(found, b.name+" is missing")
		case !b.enabled && ours:
			found = append(found, b.name+" is orphaned")
		case ours:
			found = append(found, b.differences(live)...)
		}
	}
	return found
}

func (b *modelBlock) differences(live *unstructured.Unstructured) (found []string) {
	want, got := factsOf(b.expected()), factsOf(live.Object)
	all := maps.Clone(want)
	maps.Copy(all, got)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		_, declared := want[path]
		// A program's value at a path that is not declared, or no longer, may stay.
		tolerated := !declared && (strings.Contains(path, "/"+keptPrefix) || strings.HasPrefix(got[path], botPrefix) && !b.strict(path))
		if want[path] != got[path] && path != b.countPath() && !tolerated {
			found = append(found, fmt.Sprintf("%s%s is %q, not %q", b.name, path, got[path], want[path]))
		}
	}
	return found
}

// keptField is an addition that dynctl must leave for as long as its object lives.
type keptField struct {
	name string
	uid  types.UID
	path string
}

// damage lists what was lost that was never dynctl's to touch.
func (m *clusterModel) damage() (found []string) {
	for name, was := range m.foreign {
		if live := m.live[name]; live == nil || live.GetResourceVersion() != was.GetResourceVersion() {
			found = append(found, "the foreign object "+name+" was changed or deleted")
		}
	}
	for field := range m.kept {
		if live := m.live[field.name]; live == nil || live.GetUID() != field.uid {
			delete(m.kept, field)
		} else if factsOf(live.Object)[field.path] == "" {
			found = append(found, field.name+field.path+", which is another's, was removed")
		}
	}
	return found
}

// harm lists what a run of apply did to declared objects that it may never do.
func (m *clusterModel) harm(before map[string]*unstructured.Unstructured) (found []string) {
	for _, b := range m.blocks {
		was, live := before[b.name], m.live[b.name]
		if !b.enabled || was == nil {
			continue
		}
		if live == nil || live.GetUID() != was.GetUID() {
			found = append(found, b.name+" was deleted although it is declared")
		} else if from, to := factsOf(was.Object)[b.countPath()], factsOf(live.Object)[b.countPath()]; from != to {
			found = append(found, fmt.Sprintf("the autoscaled count of %s went from %s to %s", b.name, from, to))
		}
	}
	return found
}

// blocked tells whether a foreign object stands where the configuration wants one, which only --adopt resolves.
func (m *clusterModel) blocked() bool {
	return slices.ContainsFunc(m.blocks, func(b *modelBlock) bool { return b.enabled && m.foreign[b.name] != nil })
}

// judge holds a plan against the cluster. It runs after every step.
func (m *clusterModel) judge() {
	m.observe()
	m.violated(m.damage()...)
	plan, differences := m.run(m.direct, "plan", "--detailed-exitcode", "--allow-overlap"), m.differences()
	switch {
	case m.blocked():
		if plan.Code != 1 {
			m.violated("a foreign object in the way is not an error", plan.String())
		}
	case plan.Code == 0 && len(differences) > 0:
		m.violated(append([]string{"a clean plan is false"}, differences...)...)
	case plan.Code == 2 && len(differences) == 0 && m.applied:
		m.violated("a change is invented", plan.String())
	case plan.Code != 0 && plan.Code != 2:
		m.violated("plan fails", plan.String())
	}
	m.pending = plan.Code == 2
	m.tally[fmt.Sprint("(plans that exit ", plan.Code, ")")]++
}
