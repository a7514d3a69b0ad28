package dynamo_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"dynctl/providers"
)

var marker = regexp.MustCompile(`# ((?:error|warning): [^#]*[^# ])`)

// Each fixture marks the diagnostics that it expects on their lines.
func TestChecksPointAtTheirLines(t *testing.T) {
	files, _ := filepath.Glob("testdata/check/*.hcl")
	if len(files) == 0 {
		t.Fatal("no fixtures")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text := read(t, file)
			var want []string
			for i, line := range strings.Split(text, "\n") {
				for _, m := range marker.FindAllStringSubmatch(line, -1) {
					want = append(want, fmt.Sprintf("%d %s", i+1, m[1]))
				}
			}
			stack, diags := load(text)
			for _, d := range append(diags, stack.Check()...) {
				got := fmt.Sprintf("%d %s: %s", d.Subject.Start.Line, map[bool]string{true: "error", false: "warning"}[d.Severity == hcl.DiagError], d.Summary)
				if i := slices.Index(want, got); i >= 0 {
					want = slices.Delete(want, i, i+1)
				} else {
					t.Errorf("unexpected: %s (%s)", got, d.Detail)
				}
			}
			for _, missing := range want {
				t.Errorf("missing: %s", missing)
			}
		})
	}
}

func summaries(findings []providers.Finding) string {
	var out []string
	for _, f := range findings {
		out = append(out, map[bool]string{false: "error: ", true: "warning: "}[f.Warning]+f.Summary)
	}
	return strings.Join(out, "; ")
}

func TestForesee(t *testing.T) {
	const grove, lws, volcano = "grove.io", "leaderworkerset.x-k8s.io", "scheduling.volcano.sh"
	lease := body(t, `{kind: Lease, metadata: {namespace: ephemeral, name: dynamo-operator-namespace-scope}}`)
	secret := body(t, `{apiVersion: v1, kind: Secret, metadata: {namespace: ns, name: s}, data: {k: dg==}}`)
	multinode, long := `w: {multinode: {nodeCount: 2}}`, strings.Repeat("n", 42)
	for _, c := range []struct {
		metadata, services string
		cluster            facts
		want               string
	}{
		{services: multinode, want: "error: No multinode orchestrator"},
		{services: multinode, cluster: facts{groups: []string{lws}}, want: "error: No multinode orchestrator"},
		{services: multinode, cluster: facts{groups: []string{lws, volcano}}},
		{services: multinode, cluster: facts{groups: []string{grove}}},
		{metadata: `annotations: {nvidia.com/enable-grove: "FALSE"}`, services: multinode, cluster: facts{groups: []string{grove}}, want: "error: No multinode orchestrator"},
		{services: `e: {componentType: epp}`, want: "error: InferencePool is missing"},
		{services: `e: {componentType: epp}`, cluster: facts{groups: []string{"inference.networking.k8s.io"}}},
		{services: `w: {gpuMemoryService: {enabled: true, mode: interPod}}`, want: "error: Grove is missing"},
		{metadata: "name: " + long[1:]},
		{metadata: "name: " + long, want: "error: Graph name too long"},
		{metadata: "name: " + long, services: long[:37] + ": {}", cluster: facts{groups: []string{grove}}},
		{metadata: "name: " + long, services: long[:38] + ": {}", cluster: facts{groups: []string{grove}}, want: "error: Component name too long for Grove"},
		{metadata: "name: " + long, services: long[:16] + ": {multinode: {}}", cluster: facts{groups: []string{grove}}},
		{metadata: "name: " + long, services: long[:17] + ": {multinode: {}}", cluster: facts{groups: []string{grove}}, want: "error: Component name too long for Grove"},
		{metadata: `annotations: {nvidia.com/kai-scheduler-queue: q}`, want: "warning: KAI is missing"},
		{services: `w: {extraPodSpec: {schedulerName: kai-scheduler}}`, want: "warning: KAI is missing"},
		{metadata: `annotations: {nvidia.com/kai-scheduler-queue: q}`, cluster: facts{groups: []string{"scheduling.run.ai"}}},
		{metadata: `annotations: {nvidia.com/dynamo-discovery-backend: ""}`, want: "warning: Discovery goes through etcd"},
		{metadata: `annotations: {nvidia.com/dynamo-discovery-backend: kubernetes}`},
		{metadata: "namespace: my-ephemeral-1", want: "warning: The operator skips the namespace"},
		{metadata: "namespace: ephemeral", cluster: facts{live: []providers.Body{lease}}, want: "warning: A namespace-scoped operator holds the namespace"},
		{services: `w: {envFromSecret: s, volumeMounts: [{name: c, mountPoint: /c}]}`, want: "warning: Missing Secret; warning: Missing PersistentVolumeClaim"},
		{services: `w: {envs: [{name: A, valueFrom: {configMapKeyRef: {name: c, key: k}}}]}`, want: "warning: Missing ConfigMap"},
		{services: `w: {envFromSecret: s}`, cluster: facts{live: []providers.Body{secret}}},
		{services: `w: {envFromSecret: s}`, cluster: facts{declared: []providers.Body{secret}}},
		{services: `w: {envs: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}]}`, cluster: facts{declared: []providers.Body{secret}}},
		{services: `w: {envs: [{name: A, valueFrom: {secretKeyRef: {name: s, key: x}}}]}`, cluster: facts{declared: []providers.Body{secret}}, want: "warning: Missing key"},
		{services: `w: {envFromSecret: s}`, cluster: facts{forbidden: []string{"Secret"}}},
	} {
		graph := body(t, fmt.Sprintf(`{apiVersion: %s, metadata: {name: g, namespace: ns, %s}, spec: {services: {%s}}}`, alpha, c.metadata, c.services))
		equal(t, c.metadata+c.services, summaries(graphKind.Foresee(graph, c.cluster)), c.want)
	}
}

func TestCheckPath(t *testing.T) {
	for text, version := range map[string]string{
		"spec.components[name=decode].replicas":                   beta,
		"spec.components[*].podTemplate.spec.containers[*].image": beta,
		"spec.services.*.replicas":                                alpha,
		"spec.services.Decode.extraPodSpec.mainContainer.env[*]":  alpha,
		`spec.services.Decode.resources.limits.custom["rdma/ib"]`: alpha,
		"spec.components[name=decode].replcas":                    "",
	} {
		for _, v := range []string{alpha, beta} {
			equal(t, text+" can exist in "+v, graphKind.CheckPath(v, path(t, text)) == nil, v == version)
		}
	}
}

// Every value of a sound body is replaced in turn by values of other types.
func TestHooksBearMalformedBodies(t *testing.T) {
	var bodies []providers.Body
	for _, name := range []string{"attributes", "pinned", "worker_metadata"} {
		bodies = append(bodies, render(t, read(t, "testdata/render/"+name+".hcl")).Objects[0].Body)
	}
	for _, sound := range bodies {
		kind := registry.Kind(providers.KeyOf(sound))
		providers.Walk(sound, func(at providers.Path, old any) bool {
			if len(at) == 0 {
				return true
			}
			for _, junk := range []any{"", int64(-1), []any{nil, providers.Body{}}, providers.Body{}} {
				broken := at.With(sound, junk)
				before := providers.Copy(broken)
				kind.Check(broken)
				if kind == graphKind {
					change := providers.Transition{Live: sound, Next: broken, Changed: []providers.Path{at}}
					kind.Foresee(broken, facts{})
					kind.Replace(change)
					kind.Impact(change)
					kind.Explain(broken, at, old, junk)
					kind.Equivalent(at, old, junk)
					kind.Translate(at, alpha)
					kind.Translate(at, beta)
					kind.Ready(broken, facts{})
					kind.Clean(broken)
					registry.Blocks[0].Import(broken)
				}
				equal(t, "the body after junk at "+at.String(), broken, before)
			}
			return true
		})
	}
}
