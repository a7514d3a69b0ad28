package pod_test

import (
	"fmt"
	"testing"

	"dynctl/providers"
	"dynctl/providers/internal/fixture"
	"dynctl/providers/internal/pod"
	"dynctl/schema"
)

func TestEnvOrder(t *testing.T) {
	for given, want := range map[string]string{
		`{B: 1, A: true, C: null}`:               `[{name: A, value: "true"}, {name: B, value: "1"}]`,
		`{A: "$(C):$(X)", B: b, C: "$(B)"}`:      `[{name: B, value: b}, {name: C, value: "$(B)"}, {name: A, value: "$(C):$(X)"}]`,
		`{A: "$$(B) $(", B: b}`:                  `[{name: A, value: "$$(B) $("}, {name: B, value: b}]`,
		`{A: "$(B)", B: "$(A)"}`:                 `[{name: B, value: "$(A)"}, {name: A, value: "$(B)"}]`,
		`[{name: B, value: 1}, null, {name: A}]`: `[{name: B, value: "1"}, {name: A}]`,
	} {
		got, diags := pod.Env(nil, schema.Value{Raw: fixture.Value(t, given)})
		fixture.Equal(t, len(diags), 0)
		fixture.Equal[any](t, got, fixture.Value(t, want))
	}
}

func TestImportEnv(t *testing.T) {
	list := func(text string) []any { return fixture.Value(t, text).([]any) }
	fixture.Equal[any](t, pod.ImportEnv(list(`
- {name: A, value: ""}
- {name: B, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
- {name: C, valueFrom: {secretKeyRef: {name: s, key: k}}}`)), providers.Body{
		"A": "", "B": providers.Expr{Function: "field", Args: []any{"metadata.uid"}}, "C": providers.Expr{Function: "secret_key", Args: []any{"s", "k"}},
	})
	for _, kept := range []string{`[{name: B, value: b}, {name: A, value: a}]`, `[{name: A}]`, `[{name: A, value: a}, {name: A, value: a}]`, `[{name: A, value: 1}]`, `[1]`} {
		fixture.Equal[any](t, pod.ImportEnv(list(kept)), list(kept))
	}
}

func TestGPUs(t *testing.T) {
	fixture.Equal(t, pod.GPUs(fixture.Body(t, `
containers:
- resources: {limits: {nvidia.com/gpu: "2", rdma/ib: 1}, requests: {nvidia.com/gpu: 2}}
- resources: {requests: {nvidia.com/gpu: 1, gpu.intel.com/i915: 1}}
initContainers:
- resources: {limits: {nvidia.com/gpu: 2, nvidia.com/mig-1g.5gb: 4}}
`)), map[string]int64{"nvidia.com/gpu": 3, "gpu.intel.com/i915": 1, "nvidia.com/mig-1g.5gb": 4})
}

func TestMissing(t *testing.T) {
	references := pod.References("ns", fixture.Body(t, `
containers:
- name: main
  env: [{name: A, valueFrom: {secretKeyRef: {name: gone}}}, {name: B, valueFrom: {secretKeyRef: {name: maybe, optional: true}}}]
  envFrom: [{secretRef: {name: gone}}, {secretRef: {name: live}}, {secretRef: {name: declared}}, {configMapRef: {name: hidden}}]
volumes:
- {name: a, persistentVolumeClaim: {claimName: cache}}
- {name: b, projected: {sources: [{secret: {name: certs}}]}}
`), providers.NewPath("spec"))
	secret := func(name string) []providers.Body {
		return []providers.Body{fixture.Body(t, "{kind: Secret, metadata: {namespace: ns, name: "+name+"}}")}
	}
	var got []string
	for _, f := range pod.Missing(references, fixture.Facts{Live: secret("live"), Planned: secret("declared"), Forbidden: "ConfigMap"}) {
		got = append(got, f.Path.String())
	}
	fixture.Equal(t, got, []string{
		"spec.containers[name=main].env[name=A].valueFrom.secretKeyRef.name",
		"spec.volumes[name=a].persistentVolumeClaim.claimName",
		"spec.volumes[name=b].projected.sources[0].secret.name",
	})
	fixture.Equal(t, len(pod.Lookups(references)), 6)
}

func TestWaiting(t *testing.T) {
	for status, want := range map[string]string{
		`{containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]}`:                                   "false ",
		`{conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: "no\nGPU"}]}`:         "false pod p: Unschedulable: no GPU",
		`{initContainerStatuses: [{state: {waiting: {reason: ImagePullBackOff}}}]}`:                                "false pod p: ImagePullBackOff",
		`{containerStatuses: [{state: {waiting: {reason: InvalidImageName}}}]}`:                                    "true pod p: InvalidImageName",
		`{containerStatuses: [{restartCount: 1, state: {waiting: {reason: CrashLoopBackOff}}}]}`:                   "false pod p: CrashLoopBackOff after 1 restart",
		`{containerStatuses: [{restartCount: 3, state: {waiting: {reason: CrashLoopBackOff}}}]}`:                   "true pod p: CrashLoopBackOff after 3 restarts",
		`{phase: Failed, containerStatuses: [{name: c, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}`: "false pod p: container c exited with code 137 (OOMKilled)",
	} {
		reason, terminal := pod.Waiting(fixture.Body(t, "{metadata: {name: p}, status: "+status+"}"))
		fixture.Equal(t, fmt.Sprint(terminal, " ", reason), want)
	}
}

func TestExplainContainer(t *testing.T) {
	for _, c := range [][4]string{
		{"image", `a`, `b`, `[{w image a b}]`},
		{"env[name=A].value", `a`, `b`, `[{w env A a b}]`},
		{"env[name=A]", ``, `{name: A, value: b}`, `[{w env A <nil> b}]`},
		{"env", `[{name: A}, {name: B}]`, `[{name: B}, {name: A}]`, `[{w env order [A B] [B A]}]`},
		{"args", `[--model, m, --max-len, "1", --old]`, `[--model, m, --eager, --max-len=2]`, `[{w --eager <nil> true} {w --max-len 1 2} {w --old true <nil>}]`},
		{"args", `["run --tp 2 \\\n --json '{\"a\": 1}'"]`, `["run --tp 4 --json '{\"a\": 1}'"]`, `[{w --tp 2 4}]`},
		{"args", `["run --tp 2 && a"]`, `["run --tp 4 && b"]`, `[{w args [run --tp 2 && a] [run --tp 4 && b]}]`},
		{"args", `[--a, --b]`, `[--b, --a]`, `[{w args [--a --b] [--b --a]}]`},
		{"args", `(sensitive)`, `(sensitive)`, `[{w args (sensitive) (sensitive)}]`},
		{"resources.limits", ``, `{cpu: "1", nvidia.com/gpu: "2"}`, `[{w resources.limits.cpu <nil> 1} {w resources.limits.nvidia.com/gpu <nil> 2}]`},
	} {
		fixture.Equal(t, fmt.Sprint(pod.ExplainContainer("w", fixture.Path(t, c[0]), fixture.Value(t, c[1]), fixture.Value(t, c[2]))), c[3])
	}
}
