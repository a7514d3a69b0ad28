package dynamo_test

import (
	"fmt"
	"strings"
	"testing"

	"dynctl/providers"
)

func verdict(h providers.Health) string {
	switch {
	case h.Ready:
		return "ready"
	case h.Failed:
		return "failed: " + h.Reason
	}
	return "waiting: " + h.Reason
}

func starts(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.HasPrefix(got, want) {
		t.Errorf("%s:\n got %s\nwant %s…", what, got, want)
	}
}

func TestGraphReadiness(t *testing.T) {
	const (
		owner    = `namespace: ns, labels: {nvidia.com/dynamo-graph-deployment-name: g, nvidia.com/dynamo-component: w, nvidia.com/dynamo-worker-hash: `
		crashing = `status: {containerStatuses: [{restartCount: 5, state: {waiting: {reason: CrashLoopBackOff}}}]}}`
		pending  = "state: pending, observedGeneration: 3, "
		rolling  = pending + "rollingUpdate: {phase: InProgress}, components: {w: {updatedReplicas: 1}}"
		missing  = `conditions: [{type: Ready, message: 'PVC "c" not found'}]`
	)
	oldPod, newPod := body(t, `{kind: Pod, metadata: {name: p, `+owner+`old}}, `+crashing), body(t, `{kind: Pod, metadata: {name: p, `+owner+`new}}, `+crashing)
	child := body(t, `{kind: DynamoComponentDeployment, metadata: {`+owner+`new}}, status: {conditions: [{type: Available, message: "Failed to reconcile: duplicate volume"}]}}`)
	claim := body(t, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: ns, name: c}}`)
	for _, c := range []struct {
		status  string
		cluster facts
		want    string
	}{
		{want: "waiting: the operator has not reported"},
		{status: "state: successful, observedGeneration: 2", want: "waiting: the operator has not seen"},
		{status: "state: successful, observedGeneration: 3, components: {w: {updatedReplicas: 2, readyReplicas: 2}}", want: "ready"},
		{status: "state: successful, observedGeneration: 3, components: {w: {updatedReplicas: 1, readyReplicas: 2}}", want: "waiting: not all pods"},
		{status: "state: successful, observedGeneration: 3, rollingUpdate: {phase: Pending}", want: "waiting: a rolling update"},
		{status: "state: successful, observedGeneration: 3, restart: {phase: Restarting}", want: "waiting: a restart"},
		{status: "state: failed, observedGeneration: 2, " + missing, want: "failed: PVC"},
		{status: "state: failed, observedGeneration: 1, " + missing, want: "waiting: PVC"},
		{status: "state: failed, observedGeneration: 2, " + missing, cluster: facts{declared: []providers.Body{claim}}, want: "waiting: PVC"},
		{status: pending, cluster: facts{live: []providers.Body{child}}, want: "waiting: w: Failed to reconcile: duplicate volume"},
		{status: pending, cluster: facts{live: []providers.Body{oldPod}}, want: "failed: w: pod p: CrashLoopBackOff"},
		{status: rolling, cluster: facts{live: []providers.Body{oldPod}}, want: "waiting: w: pod p: CrashLoopBackOff"},
		{status: rolling, cluster: facts{live: []providers.Body{newPod}}, want: "failed: w: pod p: CrashLoopBackOff"},
	} {
		live := body(t, fmt.Sprintf(`{apiVersion: %s, metadata: {name: g, namespace: ns, generation: 3, annotations: {nvidia.com/current-worker-hash: old}},
  spec: {components: [{name: w, type: worker, replicas: 2, compilationCache: {pvcName: c}}]}, status: {%s}}`, beta, c.status))
		starts(t, c.status, verdict(graphKind.Ready(live, c.cluster)), c.want)
	}
}

func TestOtherReadiness(t *testing.T) {
	for _, c := range [][3]string{
		{"DynamoModel", `spec: {}`, "waiting"},
		{"DynamoModel", `status: {conditions: [{type: EndpointsReady, status: "False", observedGeneration: 2}]}`, "ready"},
		{"DynamoModel", `spec: {modelType: lora}, status: {conditions: [{type: EndpointsReady, status: "False", reason: NotReady}]}`, "waiting: NotReady"},
		{"DynamoModel", `spec: {modelType: lora}, status: {conditions: [{type: EndpointsReady, status: "True", observedGeneration: 1}]}`, "waiting"},
		{"DynamoModel", `spec: {modelType: lora}, status: {conditions: [{type: EndpointsReady, status: "True", observedGeneration: 2}]}`, "ready"},
		{"DynamoGraphDeploymentRequest", `status: {phase: Ready}`, "waiting"},
		{"DynamoGraphDeploymentRequest", `spec: {autoApply: false}, status: {phase: Ready}`, "ready"},
		{"DynamoCheckpoint", `status: {phase: Failed, message: no space}`, "failed: no space"},
		{"DynamoComponentDeployment", `status: {observedGeneration: 2, conditions: [{type: Available, status: "True"}]}`, "ready"},
	} {
		starts(t, c[0]+" "+c[1], verdict(kindOf(c[0]).Ready(body(t, "{metadata: {generation: 2}, "+c[1]+"}"), nil)), c[2])
	}
}

func TestRecordedReadiness(t *testing.T) {
	for name, want := range map[string]string{
		"v1alpha1-01-after-apply":         "waiting",
		"v1alpha1-02-settled-pending":     "waiting",
		"v1alpha1-03-ready":               "ready",
		"v1beta1-03-ready":                "ready",
		"v1beta1-06-rolling-update":       "waiting: a rolling update",
		"v1beta1-07-after-rolling-update": "ready",
		"v1alpha1-17-failed-missing-pvc":  "failed: failed to reconcile top-level PVCs",
	} {
		starts(t, name, verdict(graphKind.Ready(recorded(t, name)[0], facts{})), want)
	}
	// The recording cut the child down to its name and status.
	both := recorded(t, "v1alpha1-16-child-error-stays-pending")
	child := path(t, "metadata").With(both[1], value(t, `{namespace: eleven, labels: {nvidia.com/dynamo-graph-deployment-name: g, nvidia.com/dynamo-component: Decode}}`))
	starts(t, "a child's error", verdict(graphKind.Ready(both[0], facts{live: []providers.Body{child}})), "failed: Decode: Failed to reconcile")
}
