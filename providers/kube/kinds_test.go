package kube

import (
	"fmt"
	"strings"
	"testing"

	"dynctl/providers"
	"dynctl/providers/internal/fixture"
	"dynctl/providers/internal/patch"
)

func TestKindsBearMalformedBodies(t *testing.T) {
	for _, o := range samples(t) {
		fixture.Malformed(t, registry, o.Body)
	}
	for _, body := range fixture.File(t, "testdata/pasted.yaml") {
		fixture.Malformed(t, registry, body)
	}
	for _, kind := range []string{"apps/v1, kind: StatefulSet", "apps/v1, kind: DaemonSet", "batch/v1, kind: CronJob", "v1, kind: Pod", "a.b/v1, kind: Any"} {
		fixture.Malformed(t, registry, fixture.Body(t, `{apiVersion: `+kind+`, metadata: {name: a, generation: 1}, spec: {replicas: 1},
  status: {observedGeneration: 1, conditions: [{type: Ready, status: "False"}], containerStatuses: [{name: a, state: {waiting: {reason: b}}}]}}`))
	}
}

func TestChanges(t *testing.T) {
	objects := samples(t)
	const image, storage, bound = "spec.template.spec.containers[0].image", "spec.resources.requests.storage", `status: {phase: Bound}`
	for _, c := range []struct{ kind, live, path, value, replace, effect string }{
		{"Deployment", ``, image, `b`, "", "{restart restarts 4 pods (8 GPUs) map[nvidia.com/gpu:2] false}"},
		{"Deployment", `spec: {strategy: {type: Recreate}}`, image, `b`, "", "{outage stops 4 pods (8 GPUs) before starting new ones map[] false}"},
		{"Deployment", ``, "spec.replicas", `5`, "", "{scale scales from 4 to 5 pods map[] false}"},
		{"Deployment", ``, "metadata.labels.a", `b`, "", "{  map[] false}"},
		{"Deployment", ``, "spec.selector.matchLabels.a", `b`, "spec.selector", "{outage stops 4 pods (8 GPUs) map[] false}"},
		{"Job", ``, image, `b`, "pod template", "{ runs the Job again map[] false}"},
		{"Job", `status: {active: 1}`, image, `b`, "pod template", "{restart stops the running Job and runs it again map[] false}"},
		{"Job", ``, "spec.backoffLimit", `1`, "", ""},
		{"ConfigMap", ``, "data.a", `b`, "", ""},
		{"ConfigMap", `immutable: true`, "data.a", `b`, "immutable", ""},
		{"ConfigMap", `immutable: true`, "metadata.labels.a", `b`, "", ""},
		{"Secret", `type: Opaque`, "type", ``, "", ""},
		{"Secret", `type: Opaque`, "type", `a`, "type", ""},
		{"PersistentVolumeClaim", bound, storage, `3Gi`, "", ""},
		{"PersistentVolumeClaim", bound, storage, `1Gi`, "shrink", "{data-loss may delete the volume and its data map[] false}"},
		{"PersistentVolumeClaim", ``, storage, `3Gi`, "only a bound claim", ""},
		{"PersistentVolumeClaim", ``, "spec.storageClassName", `a`, "", ""},
		{"PersistentVolumeClaim", `spec: {storageClassName: b}`, "spec.storageClassName", `a`, "storageClassName", ""},
		{"Service", `spec: {clusterIP: 10.0.0.1}`, "spec.clusterIP", `None`, "clusterIP", "{outage its address stops answering map[] false}"},
	} {
		o := objects[c.kind]
		change := fixture.Change(t, patch.Apply(o.Body, fixture.Body(t, c.live)), c.path, c.value)
		reason := o.Kind.Replace(change)
		if change.Replace = reason != ""; change.Replace != (c.replace != "") || !strings.Contains(reason, c.replace) {
			t.Errorf("%v: Replace says %q", c, reason)
		}
		if c.effect != "" {
			fixture.Equal(t, fmt.Sprint(o.Kind.Impact(change)), c.effect)
		}
	}
	namespace := objects["Namespace"]
	fixture.Equal(t, namespace.Kind.Impact(providers.Transition{Live: namespace.Body}).Impact, providers.DataLoss)
}

func TestDeployment(t *testing.T) {
	o := samples(t)["Deployment"]
	fixture.Equal(t, o.Kind.GPUs(o.Body), map[string]int64{"nvidia.com/gpu": 8})
	fixture.Equal(t, o.Kind.Foresee(o.Body, fixture.Facts{})[0].Summary, "Missing Secret")
	fixture.Equal(t, fmt.Sprint(o.Kind.Sticky), "[spec.replicas]")
	fixture.Equal(t, fmt.Sprint(o.Kind.Displaces(o.Body), o.Kind.Displaces(dotted("spec.strategy.type").With(o.Body, "Recreate"))), "[] [spec.strategy.rollingUpdate]")
	args := fixture.Path(t, "spec.template.spec.containers[name=web].args")
	fixture.Equal(t, fmt.Sprint(o.Kind.Explain(o.Body, args, args.Get(o.Body), []any{"--threads", "4"})), "[{container.web --threads 2 4}]")
}

func TestDefaultsInWholeListsAreNoChange(t *testing.T) {
	same := registry.Kind(providers.Key{Group: "apps", Kind: "StatefulSet"}).Equivalent
	claims, sources := dotted("spec.volumeClaimTemplates"), fixture.Path(t, "spec.template.spec.volumes[name=a].projected.sources")
	stored := fixture.Value(t, `[{apiVersion: v1, kind: PersistentVolumeClaim, spec: {volumeMode: Filesystem, resources: {requests: {storage: 1Gi}}}, status: {phase: Pending}}]`)
	fixture.Equal(t, []bool{
		same(claims, stored, fixture.Value(t, `[{spec: {resources: {requests: {storage: 1024Mi}}}}]`)),
		same(claims, stored, fixture.Value(t, `[{spec: {resources: {requests: {storage: 1Gi}}, volumeMode: Block}}]`)),
		same(sources, fixture.Value(t, `[{serviceAccountToken: {path: a, expirationSeconds: 3600}}]`), fixture.Value(t, `[{serviceAccountToken: {path: a}}]`)),
	}, []bool{true, false, true})
}

func TestReady(t *testing.T) {
	objects := samples(t)
	pod := func(labels, reason string) string {
		return `{kind: Pod, metadata: {name: p, namespace: ns, labels: {` + labels + `}}, status: {containerStatuses: [{restartCount: 9, state: {waiting: {reason: ` + reason + `}}}]}}`
	}
	const rolling = `{observedGeneration: 2, replicas: 4, conditions: [{type: Progressing, status: "True", message: 'ReplicaSet "web-new" is progressing.'}]}`
	const ofJob = "batch.kubernetes.io/job-name: once, batch.kubernetes.io/controller-uid: "
	for _, c := range [][4]string{
		{"Deployment", `{observedGeneration: 2, replicas: 4, updatedReplicas: 4, readyReplicas: 4, availableReplicas: 4, conditions: [{type: Available, status: "True"}]}`, ``, "{true false 4/4 }"},
		{"Deployment", `{observedGeneration: 1, readyReplicas: 4}`, ``, "{false false 4/4 Deployment generation is 2, but latest observed generation is 1}"},
		{"Deployment", rolling, pod("app: web, pod-template-hash: new", "CrashLoopBackOff"), "{false true 0/4 pod p: CrashLoopBackOff after 9 restarts}"},
		{"Deployment", rolling, pod("app: web, pod-template-hash: old", "CrashLoopBackOff"), "{false false 0/4 Updated: 0/4}"},
		{"Job", `{active: 1}`, ``, "{false false 0/1 complete the Job is running}"},
		{"Job", `{active: 1}`, pod(ofJob+"u", "ErrImagePull"), "{false false 0/1 complete pod p: ErrImagePull}"},
		{"Job", `{active: 1}`, pod(ofJob+"u", "InvalidImageName"), "{false true 0/1 complete pod p: InvalidImageName}"},
		{"Job", `{active: 1}`, pod(ofJob+"u", "CrashLoopBackOff"), "{false false 0/1 complete pod p: CrashLoopBackOff after 9 restarts}"},
		{"Job", `{active: 1}`, pod(ofJob+"replaced", "InvalidImageName"), "{false false 0/1 complete the Job is running}"},
		{"Job", `{conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]}`, ``, "{false true 0/1 complete the Job failed: BackoffLimitExceeded}"},
		{"Job", `{succeeded: 1, conditions: [{type: Complete, status: "True"}]}`, ``, "{true false 1/1 complete }"},
		{"PersistentVolumeClaim", `{phase: Pending}`, ``, "{true false pending }"},
		{"PersistentVolumeClaim", `{phase: Lost}`, ``, "{false true  its volume is lost}"},
		{"ClusterRole", `{conditions: [{type: Stalled, status: "True", message: stuck}]}`, ``, "{false true  stuck}"},
	} {
		o := objects[c[0]]
		live := patch.Apply(o.Body, fixture.Body(t, "{metadata: {uid: u, generation: 2}, status: "+c[1]+"}"))
		fixture.Equal(t, fmt.Sprint(o.Kind.Ready(live, fixture.Facts{Live: []providers.Body{fixture.Body(t, c[2])}})), c[3])
	}
}

func TestPlurals(t *testing.T) {
	for kind, want := range map[[2]string]string{
		{"networking.k8s.io", "Ingress"}: "ingresses", {"networking.k8s.io", "NetworkPolicy"}: "networkpolicies", {"batch", "Job"}: "jobs",
	} {
		fixture.Equal(t, registry.Kind(providers.Key{Group: kind[0], Kind: kind[1]}).Plural, want)
	}
}
