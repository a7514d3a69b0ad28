package dynamo_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"dynctl/providers"
)

const (
	decode   = "spec.components[name=decode]"
	frontend = "spec.components[name=frontend]"
	inMain   = ".podTemplate.spec.containers[name=main]"
	service  = "spec.services.decode"
)

func chat(t *testing.T) providers.Body {
	return find(t, render(t, read(t, "testdata/render/vllm.hcl")), graphKind.Name).Body
}

func change(t *testing.T, live providers.Body, at, to string) providers.Transition {
	return providers.Transition{Live: live, Next: path(t, at).With(live, value(t, to)), Changed: []providers.Path{path(t, at)}}
}

func TestImpact(t *testing.T) {
	const workers = "restart: restarts all workers (3 pods, 8 GPUs)"
	live := chat(t)
	for _, c := range [][3]string{
		{decode + inMain + ".image", "other", workers},
		{decode + ".sharedMemorySize", "1Gi", workers},
		{"spec.experimental.kvTransferPolicy.domain", "zone", workers},
		{frontend + inMain + ".image", "other", "restart: restarts frontend (1 pod)"},
		{"spec.env[name=A].value", "a", workers + " and frontend"},
		{"spec.annotations.a", "a", workers + " and frontend"},
		{"spec.restart.id", "new", workers + " and frontend"},
		{`metadata.annotations["nvidia.com/enable-metrics"]`, "x", workers + " and frontend"},
		{decode + ".replicas", "3", "scale: scales worker.decode 1 → 3"},
		{decode + ".replicas", "1", ": "},
		{decode + ".scalingAdapter", "null", ": "},
		{"spec.restart.strategy.type", "Parallel", ": "},
		{"metadata.labels.a", "a", ": "},
	} {
		e := graphKind.Impact(change(t, live, c[0], c[1]))
		equal(t, c[0], fmt.Sprintf("%s: %s", e.Impact, e.Summary), c[2])
	}
	restart := change(t, live, decode+inMain+".image", "other")
	equal(t, "GPUs", graphKind.GPUs(live), map[string]int64{"nvidia.com/gpu": 8})
	equal(t, "surge", graphKind.Impact(restart).Surge, map[string]int64{"nvidia.com/gpu": 6})
	equal(t, "overlap at rest", graphKind.Impact(restart).Overlaps, false)
	rolling := path(t, "status.rollingUpdate.phase").With(live, "InProgress")
	equal(t, "overlap", graphKind.Impact(change(t, rolling, decode+inMain+".image", "other")).Overlaps, true)
	equal(t, "overlap when scaling", graphKind.Impact(change(t, rolling, decode+".replicas", "2")).Overlaps, false)
	equal(t, "deletion", graphKind.Impact(providers.Transition{Live: live}).Impact, providers.Outage)

	for _, owner := range []string{
		`{apiVersion: ` + alpha + `, spec: {pvcs: [{name: c, create: true}]}}`,
		`{apiVersion: ` + beta + `, metadata: {annotations: {nvidia.com/dgd-spec: '{"spec":{"pvcs":[{"name":"c","create":true}]}}'}}}`,
	} {
		equal(t, owner, graphKind.Impact(providers.Transition{Live: body(t, owner), Next: live, Replace: true}).Impact, providers.DataLoss)
	}
}

func TestReplace(t *testing.T) {
	live := chat(t)
	for _, c := range [][3]string{
		{"spec.components[name=extra]", "{name: extra}", "adds extra"},
		{decode, "null", "removes decode"},
		{"spec.backendFramework", "null", "backend"},
		{decode + ".multinode", "{nodeCount: 2}", "multinode"},
		{decode + ".topologyConstraint", "{packDomain: rack}", "topology"},
		{"spec.topologyConstraint", "{clusterTopologyName: t}", "topology"},
		{decode + ".experimental.gpuMemoryService", "{mode: InterPod}", "inter-pod"},
		{decode + ".experimental.gpuMemoryService", "{mode: IntraPod}", ""},
		{decode + ".type", "worker", ""},
	} {
		if got := graphKind.Replace(change(t, live, c[0], c[1])); !strings.Contains(got, c[2]) || c[2] == "" && got != "" {
			t.Errorf("%s = %s: %q", c[0], c[1], got)
		}
	}
	equal(t, "more nodes", graphKind.Replace(change(t, change(t, live, decode+".multinode.nodeCount", "2").Next, decode+".multinode.nodeCount", "3")), "")

	models, adapter := kindOf("DynamoModel"), body(t, `{spec: {modelName: a, baseModelName: b, modelType: lora}}`)
	for at, replaced := range map[string]bool{"spec.modelType": true, "spec.baseModelName": true, "spec.source.uri": false} {
		equal(t, at, models.Replace(change(t, adapter, at, "x")) != "", replaced)
	}
	equal(t, "removing an adapter", models.Impact(providers.Transition{Live: adapter}).Impact, providers.Outage)
	request := body(t, `{spec: {model: a}, status: {phase: Deployed}}`)
	equal(t, "editing a request", kindOf("DynamoGraphDeploymentRequest").Replace(change(t, request, "spec.model", "b")) != "", true)
}

func TestEquivalent(t *testing.T) {
	const plain, cache = "{name: a, mountPoint: /a}", "{name: c, mountPoint: /c, useAsCompilationCache: true}"
	for _, c := range []struct {
		at, a, b string
		same     bool
	}{
		{decode + inMain + ".resources.requests.cpu", `"0.5"`, "500m", true},
		{decode + ".sharedMemorySize", "1024Mi", "1Gi", true},
		{decode + ".sharedMemorySize", `"0"`, "null", false},
		{decode + inMain + ".env[name=A].value", `"0.5"`, "500m", false},
		{decode + inMain + ".env[name=A].value", `""`, "null", true},
		{decode + inMain + ".env[name=A]", "{name: A}", "null", false},
		{decode + inMain + ".args", `[a, ""]`, "[a]", false},
		{decode + inMain + ".securityContext.privileged", "false", "null", false},
		{decode + ".podTemplate.spec.hostIPC", "false", "null", true},
		{decode + ".podTemplate.spec.nodeSelector.a", `""`, "null", false},
		{decode + ".podTemplate.spec.volumes[name=v].emptyDir", "{}", "null", false},
		{decode + ".replicas", "0", "null", false},
		{decode + ".scalingAdapter", "{}", "null", false},
		{decode + ".experimental", "{gpuMemoryService: {}}", "null", false},
		{"spec.components", "[{name: a}, {name: b}]", "[{name: b}, {name: a}]", false},
		{"spec.annotations.a", `""`, "null", false},
		{service + ".scalingAdapter", "{enabled: false}", "null", true},
		{service + ".extraPodSpec.mainContainer", `{name: "", resources: {}}`, "null", true},
		{service + ".extraPodSpec.tolerations", "[]", "null", true},
		{service + ".sharedMemory.size", `"0"`, "null", true},
		{"spec.pvcs[name=a].size", `"0"`, "null", true},
		{service + ".volumeMounts", "[" + plain + ", " + cache + "]", "[" + cache + ", " + plain + "]", true},
		{service + ".volumeMounts", "[" + plain + ", {name: b, mountPoint: /b}]", "[{name: b, mountPoint: /b}, " + plain + "]", false},
		{service + ".envs", "[{name: a}, {name: b}]", "[{name: b}, {name: a}]", false},
	} {
		at, a, b := path(t, c.at), value(t, c.a), value(t, c.b)
		equal(t, c.at+" "+c.a+" ≡ "+c.b, []bool{graphKind.Equivalent(at, a, b), graphKind.Equivalent(at, b, a)}, []bool{c.same, c.same})
		if b == nil {
			equal(t, c.at+" "+c.a+" is significant", graphKind.Significant(at, a), !c.same)
		}
	}
}

func TestRecordedRewritesAreEquivalent(t *testing.T) {
	spec := path(t, "spec")
	for version, replicas := range map[string]string{"v1alpha1": "spec.services.Frontend.replicas", "v1beta1": "spec.components[name=Frontend].replicas"} {
		sent := path(t, replicas).With(recorded(t, version+"-00-manifest")[0], int64(1))
		for name, want := range map[string]bool{"-01-after-apply": true, "-03-ready": true, "-06-rolling-update": false, "-11-hand-edit-through-other-version": false} {
			equal(t, version+name, graphKind.Equivalent(spec, sent["spec"], recorded(t, version+name)[0]["spec"]), want)
		}
	}
	both := recorded(t, "v1alpha1-20-status-write-reorders-mounts")
	equal(t, "reordered mounts", graphKind.Equivalent(spec, both[0]["spec"], both[1]["spec"]), true)
}

func TestClean(t *testing.T) {
	live := body(t, `{apiVersion: `+alpha+`, spec: {pvcs: [{name: a, size: "0"}], services: {w: {sharedMemory: {disabled: true, size: "0"},
  volumeMounts: [{name: a, useAsCompilationCache: false}], extraPodSpec: {mainContainer: {image: i, name: "", resources: {}}}}}}}`)
	equal(t, "spec", graphKind.Clean(live)["spec"], value(t, `{pvcs: [{name: a, size: "0"}], services: {w: {sharedMemory: {disabled: true},
  volumeMounts: [{name: a}], extraPodSpec: {mainContainer: {image: i}}}}}`))
}

// Whatever a manager owns in one version must lead to a value in the other.
func TestTranslateFindsEveryValue(t *testing.T) {
	for _, fixture := range []string{"vllm", "sglang"} {
		graph := find(t, render(t, read(t, "testdata/render/"+fixture+".hcl")), graphKind.Name)
		older, err := graph.Render(alpha, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, pair := range [][2]providers.Body{{graph.Body, older}, {older, graph.Body}} {
			providers.Walk(pair[0], func(at providers.Path, v any) bool {
				if _, leaf := v.(string); !leaf || at[len(at)-1].Name == "name" {
					return true
				}
				to := graphKind.Translate(slices.Clone(at), providers.Field[string](pair[1], "apiVersion"))
				if !slices.ContainsFunc(to, func(p providers.Path) bool { return p.Get(pair[1]) != nil }) {
					t.Errorf("%s became %v, where nothing is", at, to)
				}
				return true
			})
		}
	}
}

func TestCededAndExplain(t *testing.T) {
	graph := chat(t)
	equal(t, "ceded", graphKind.Ceded(graph), []providers.Path{path(t, decode+".replicas")})
	for _, c := range [][4]string{
		{frontend + inMain + ".image", "a", "b", "[{frontend image a b}]"},
		{decode + ".replicas", "1", "2", "[{worker.decode replicas 1 2}]"},
		{decode + inMain + ".args", `[--a, "1", --b]`, `[--a, "2", --b]`, "[{worker.decode --a 1 2}]"},
		{decode + inMain + ".env[name=DYN_LOG]", "null", "{name: DYN_LOG, value: debug}", "[{worker.decode env DYN_LOG <nil> debug}]"},
		{decode + inMain + `.resources.limits["nvidia.com/gpu"]`, "2", "4", "[{worker.decode gpus 2 4}]"},
		{decode + ".scalingAdapter", "null", "{}", "[{worker.decode autoscaled false true}]"},
		{decode + ".podTemplate.spec.nodeSelector.pool", "a", "b", "[{worker.decode node_selector pool a b}]"},
		{service + ".envs[name=A].value", "a", "b", "[{worker.decode env A a b}]"},
		{service + ".resources.limits.gpu", "2", "4", "[{worker.decode gpus 2 4}]"},
		{"spec.components[name=old]", "{name: old, type: worker, replicas: 2}", "null", "[{worker.old component 2 pods <nil>}]"},
		{"spec.env[name=A].value", "a", "b", "[{ env A a b}]"},
		{"spec.restart.id", "a", "b", "[{ restart_id a b}]"},
		{"metadata.labels.a", "a", "b", "[]"},
	} {
		equal(t, c[0], fmt.Sprint(graphKind.Explain(graph, path(t, c[0]), value(t, c[1]), value(t, c[2]))), c[3])
	}
}
