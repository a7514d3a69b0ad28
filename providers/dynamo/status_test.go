package dynamo_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"dynctl/providers"
)

// report gives a section's tables, JSON and warnings as one text.
func report(t *testing.T, name, namespace string, cluster facts) (string, []string) {
	t.Helper()
	i := slices.IndexFunc(registry.Reports, func(r providers.Report) bool { return r.Name == name })
	managed := func(key providers.Key) string { return map[string]string{"g": "graph.g"}[key.Name] }
	section := registry.Reports[i].Build([]string{namespace}, cluster, managed, time.Time{})
	data, err := json.Marshal(section.Data)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintln(section.Tables, string(data)), section.Warnings
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in\n%s", part, text)
		}
	}
}

func TestGraphsReport(t *testing.T) {
	text, warnings := report(t, "graphs", "ns", facts{forbidden: []string{"DynamoComponentDeployment"}, live: documents(t, `
{apiVersion: nvidia.com/v1alpha1, kind: DynamoGraphDeployment, metadata: {name: g, namespace: ns, generation: 1},
 spec: {services: {W: {componentType: worker, replicas: 2, resources: {limits: {gpu: "4"}}}}},
 status: {state: pending, observedGeneration: 1, rollingUpdate: {phase: InProgress}, services: {W: {readyReplicas: 2, updatedReplicas: 1}}}}
---
{kind: Deployment, metadata: {name: g-w, namespace: ns, generation: 3,
 labels: {nvidia.com/dynamo-graph-deployment-name: g, nvidia.com/dynamo-component: W},
 annotations: {nvidia.com/last-applied-hash: abc, nvidia.com/last-applied-generation: "2"}}}
`)})
	holds(t, text, "[ns g - pending no InProgress graph.g a rolling update is in progress]", "[g W worker 2/2 1 8 no]", "[g W Deployment/g-w 2 → 3 edited]", `"managed":true`)
	equal(t, "warnings", len(warnings), 1)
}

func TestModelsReport(t *testing.T) {
	text, _ := report(t, "models", "ns", facts{live: documents(t, `
{kind: DynamoModel, metadata: {name: sql, namespace: ns}, spec: {modelName: sql, baseModelName: org/m, modelType: lora},
 status: {readyEndpoints: 1, totalEndpoints: 2, conditions: [{type: EndpointsReady, status: "False", reason: NotReady}]}}`)})
	holds(t, text, "[ns sql sql lora org/m no 1/2 - NotReady]")
}

func TestWorkersReportReadsWhatTheBlockPublishes(t *testing.T) {
	record := render(t, read(t, "testdata/render/worker_metadata.hcl")).Objects[0]
	if _, err := record.Render(alpha, facts{}); err == nil {
		t.Error("a record rendered without its pod")
	}
	pod := body(t, `{kind: Pod, metadata: {name: mistral-0-worker-h8w2n, namespace: ns, uid: u,
  labels: {nvidia.com/dynamo-graph-deployment-name: g, nvidia.com/dynamo-component: W}}, status: {containerStatuses: [{name: engine-0, ready: true}]}}`)
	live, err := record.Render(alpha, facts{live: []providers.Body{pod}})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "owner", path(t, "metadata.ownerReferences").Get(live), value(t, `[{apiVersion: v1, kind: Pod, name: mistral-0-worker-h8w2n, uid: u, controller: false, blockOwnerDeletion: false}]`))
	text, warnings := report(t, "workers", "ns", facts{live: []providers.Body{pod, live}})
	holds(t, text, "mistral-0-worker-h8w2n-engine-0 g W yes mistral sql", "channel workers/backend kv-events 42 Zmq tcp://worker:5555",
		"channel workers namespace-events 43 Nats namespace.workers", "channel workers/backend/generate a.b/c", `"instance_id":9223372036854775807`, `"publisher_id":9007199254740991`)
	equal(t, "warnings", warnings, []string(nil))
	equal(t, "a runtime's record is protected", record.Kind.Protected(live, []string{"dynamo-worker"}) != "", true)
	equal(t, "ours is not", record.Kind.Protected(live, []string{"dynctl"}), "")
}

func TestWorkersReportBearsOldAndMalformedRecords(t *testing.T) {
	text, warnings := report(t, "workers", "ns", facts{live: documents(t, `
kind: DynamoWorkerMetadata
metadata: {name: w, namespace: ns}
spec:
  data:
    model_cards: []
    event_sources: null
    endpoints:
      n/c/e/fffffffffffffffe: {namespace: "n", component: c, endpoint: e, instance_id: 1.8446744073709552e19, transport: {Nats: subject}}
      bad: 7
    event_channels:
      workers/backend/kv-events/2a: {namespace: workers, component: backend, topic: kv-events, instance_id: 42}
      workers//namespace-events/2b: {namespace: workers, component: "", topic: namespace-events, instance_id: 43}
      bad: {scope: {kind: component, namespace: workers}, namespace: workers, component: backend, instance_id: 1}
`)})
	holds(t, text, "n/c/e 18446744073709551614 Nats subject", `{"kind":"component","namespace":"workers","component":"backend"}`, `{"kind":"namespace","namespace":"workers"}`)
	equal(t, fmt.Sprint(warnings), len(warnings), 3)
}

func TestObservedWorkers(t *testing.T) {
	text, warnings := report(t, "workers", "inference", facts{live: documents(t, read(t, upstream(t, "observed.yaml")))})
	holds(t, text, "Qwen/Qwen3-0.6B sql-lora", "channel inference-qwen-3f9a1c2e kv_metrics", "source inference-llama-a41b07d3/prefill/generate kv-events 9007199254740991", "nats_tcp")
	equal(t, "warnings", warnings, []string(nil))
}

// The ids are those of the runtime's own hash.
func TestWorkerIDs(t *testing.T) {
	for pod, id := range map[string]string{
		"qwen-worker-3f9a1c2e-6d8f7b9c54-x2k7p": "129a3124cf94dd", "llama-prefill-a41b07d3-7c5d9f6b88-m4qzt": "b2f9e60c6b1a4",
	} {
		record := render(t, fmt.Sprintf("worker_metadata \"w\" {\npod = %q\ndynamo_namespace = \"n\"\nmodel_card \"m\" {}\n}", pod)).Objects[0]
		holds(t, toYAML(t, record.Body), "n/backend/generate/"+id+":")
	}
}
