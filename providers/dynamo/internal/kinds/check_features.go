package kinds

import (
	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
)

func (k *graphCheck) epp(c dgd.Component) {
	config := child(c.Body, "eppConfig")
	if c.Type != "epp" {
		if config != nil && !c.Alpha {
			k.errorf(c.At.Field("eppConfig"), "Not an epp", "Only a component of type epp has eppConfig.")
		}
		return
	}
	at := c.At.Field("eppConfig")
	if c.Nodes() > 1 {
		k.errorf(c.At.Field("multinode"), "Invalid epp", "An epp runs on one node.")
	}
	if c.Replicas() != 1 {
		k.errorf(c.At.Field("replicas"), "Invalid epp", "An epp has exactly one replica.")
	}
	if (config["config"] == nil) == (config["configMapRef"] == nil) {
		k.errorf(at, "Invalid epp", "An epp's eppConfig has exactly one of config and configMapRef.")
	}
	k.require(child(config, "configMapRef"), at.Field("configMapRef"), "name", "key")
	k.require(child(config, "config"), at.Field("config"), "plugins", "schedulingProfiles")
}

func (k *graphCheck) memoryService(c dgd.Component) {
	modes := []string{"IntraPod", "InterPod"}
	if c.Alpha {
		modes = []string{"intraPod", "interPod"}
	}
	service, at := c.Feature("gpuMemoryService")
	if service != nil {
		k.oneOf(service, at, "mode", modes...)
		if !c.IsWorker() || perPod(c) == 0 {
			k.errorf(at, "Invalid gpuMemoryService", "The GPU memory service needs a worker with at least one GPU.")
		}
		if checkpoint, _ := c.Feature("checkpoint"); checkpoint != nil {
			k.errorf(at, "Invalid gpuMemoryService", "The GPU memory service cannot be used with a checkpoint.")
		}
		if c.InterPod("gpuMemoryService") && (k.Backend() != "vllm" || !k.GroveAllowed()) {
			k.errorf(at, "Invalid gpuMemoryService", "The inter-pod GPU memory service needs the backend vllm, and Grove.")
		}
	}
	failover, at := c.Feature("failover")
	if failover == nil {
		return
	}
	k.oneOf(failover, at, "mode", modes...)
	k.atLeast(failover, at, "numShadows", 1)
	if service == nil || c.InterPod("failover") != c.InterPod("gpuMemoryService") {
		k.errorf(at, "Invalid failover", "Failover needs gpuMemoryService in the same mode.")
	}
	if mode, _ := k.Annotation(discoveryMode); !c.InterPod("failover") && (c.Shadows() != 1 || mode != "container") {
		k.errorf(at, "Invalid failover", "Intra-pod failover has one shadow, and needs the annotation %s = \"container\" on the graph.", discoveryMode)
	}
}

func (k *graphCheck) checkpoint(c dgd.Component) {
	checkpoint, at := c.Feature("checkpoint")
	if checkpoint == nil {
		return
	}
	k.oneOf(checkpoint, at, "mode", "Auto", "Manual")
	if text(checkpoint, "checkpointRef") == "" && checkpoint["identity"] == nil {
		k.errorf(at, "Incomplete checkpoint", "A checkpoint needs checkpointRef or identity.")
	}
	k.identity(child(checkpoint, "identity"), at.Field("identity"))
}

func (f *findings) identity(identity providers.Body, at providers.Path) {
	f.require(identity, at, "model", "backendFramework")
	f.oneOf(identity, at, "backendFramework", dgd.Backends...)
	for _, field := range []string{"maxModelLen", "pipelineParallelSize", "tensorParallelSize"} {
		f.atLeast(identity, at, field, 1)
	}
}
