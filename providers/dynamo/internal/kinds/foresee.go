package kinds

import (
	"strings"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/pod"
)

const (
	groveAPI   = "grove.io"
	lwsAPI     = "leaderworkerset.x-k8s.io"
	volcanoAPI = "scheduling.volcano.sh"
	kaiAPI     = "scheduling.run.ai"
	poolAPI    = "inference.networking.k8s.io"
	kaiQueue   = "nvidia.com/kai-scheduler-queue"
)

// scopeLease asks for the Lease by which a namespace-scoped operator keeps the
// cluster-wide one out.
func scopeLease(namespace string) providers.Lookup {
	key := providers.Key{Group: "coordination.k8s.io", Kind: "Lease", Namespace: namespace, Name: "dynamo-operator-namespace-scope"}
	return providers.Lookup{Key: key, MetadataOnly: true}
}

func needs(body providers.Body) []providers.Lookup {
	return append(pod.Lookups(dgd.Read(body).References()), scopeLease(providers.KeyOf(body).Namespace))
}

func foresee(body providers.Body, facts providers.Facts) []providers.Finding {
	g := dgd.Read(body)
	grove := g.GroveAllowed() && facts.Serves(groveAPI)
	var out findings
	if grove {
		out = tooLongForGrove(g)
	} else {
		out = tooLongOutsideGrove(g)
	}
	for _, c := range g.Components {
		if c.Nodes() > 1 && !grove && (!facts.Serves(lwsAPI) || !facts.Serves(volcanoAPI)) {
			out.errorf(c.At.Field("multinode"), "No multinode orchestrator", "%s spans %d nodes, which needs Grove (%s), or LWS (%s) together with Volcano (%s). The graph would be admitted and then fail.", c.Subject(), c.Nodes(), groveAPI, lwsAPI, volcanoAPI)
		}
		if _, at := c.Feature("gpuMemoryService"); c.InterPod("gpuMemoryService") && !grove {
			out.errorf(at, "Grove is missing", "The inter-pod GPU memory service of %s needs Grove (%s).", c.Subject(), groveAPI)
		}
		if c.Type == "epp" && !facts.Serves(poolAPI) {
			out.errorf(c.At, "InferencePool is missing", "%s needs the InferencePool API (%s). Install the Gateway API Inference Extension.", c.Subject(), poolAPI)
		}
		if c.Pod["schedulerName"] == "kai-scheduler" && !facts.Serves(kaiAPI) {
			out.warnf(c.PodAt().Field("schedulerName"), "KAI is missing", "%s asks for the KAI scheduler, which this cluster lacks (%s), so its pods stay pending.", c.Subject(), kaiAPI)
		}
	}
	if _, ok := g.Annotation(kaiQueue); ok && !facts.Serves(kaiAPI) {
		out.warnf(providers.NewPath("metadata", "annotations", kaiQueue), "KAI is missing", "This cluster lacks the KAI scheduler (%s), so the queue has no effect.", kaiAPI)
	}
	if backend, ok := g.Annotation(dgd.DiscoveryBackend); ok && backend != "kubernetes" {
		out.warnf(providers.NewPath("metadata", "annotations", dgd.DiscoveryBackend), "Discovery goes through etcd",
			`The discovery backend is %q, and only "kubernetes" enables Kubernetes discovery. The components need an etcd, and status lists none of their workers.`, backend)
	}
	out.namespace(providers.KeyOf(body).Namespace, facts)
	return append(out, pod.Missing(g.References(), facts)...)
}

func (f *findings) namespace(name string, facts providers.Facts) {
	at := providers.NewPath("metadata", "namespace")
	if leases, _ := facts.Find(scopeLease(name)); len(leases) > 0 {
		f.warnf(at, "A namespace-scoped operator holds the namespace", "The cluster-wide operator skips %s, because of the Lease %s. The graph runs only while that namespace's own operator does.", name, scopeLease(name).Name)
	} else if strings.Contains(name, "ephemeral") {
		f.warnf(at, "The operator skips the namespace", `A cluster-wide operator ignores any namespace with "ephemeral" in its name, so nothing would run in %s.`, name)
	}
}
