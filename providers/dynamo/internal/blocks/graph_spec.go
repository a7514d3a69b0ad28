// Package blocks turns graph and model blocks into objects, and graphs back
// into blocks. What it renders for a given configuration must never change,
// since any difference restarts every worker.
package blocks

import (
	"slices"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/pod"
	"dynctl/schema"
)

// Graph is the graph block.
func Graph() *providers.Block {
	return &providers.Block{Spec: graphSpec, Render: renderGraph, Import: importGraph}
}

var graphSpec = &schema.Spec{
	Type: "graph", Label: "NAME",
	Doc: "One DynamoGraphDeployment: a frontend and the workers behind it.",
	Attrs: []schema.Attr{
		{Name: "api_version", Type: schema.String, OneOf: []string{"v1beta1", "v1alpha1"}, Public: true, Doc: "Pins the API version. Any `patch`, `ingress` and `ignore_changes` under `spec` need it."},
		{Name: "backend", Type: schema.String, OneOf: dgd.Backends, Public: true, Doc: "The engine. Needed to generate a worker's command line. Changing it replaces the graph."},
		{Name: "model", Type: schema.Ref, Doc: "What the workers serve: a `model` block, or a Hugging Face id or path."},
		{Name: "image", Type: schema.String, Doc: "The image of each component that names none."},
		{Name: "env", Type: schema.Any, Doc: "Environment of all components, written like a component's."},
		{Name: "image_pull_secrets", Type: schema.Refs, Doc: "Pull secrets of all components."},
		{Name: "discovery_backend", Type: schema.String, OneOf: []string{"kubernetes", "etcd"}, Doc: "How components find each other. Default: the operator's setting."},
		{Name: "restart_id", Type: schema.String, Doc: "A new value restarts every component."},
		{Name: "pvcs", Type: schema.Strings, Doc: "Existing claims that v1alpha1 lists in `spec.pvcs` and mounts through the service. It keeps imported graphs exact, and has no effect in v1beta1."},
	},
	Blocks: []*schema.Spec{
		{Type: "defaults", Doc: "Values for all workers. Maps, mounts and patches merge; the rest is overridden.", Attrs: slices.Concat(engineAttrs, componentAttrs), Blocks: componentBlocks},
		{Type: "frontend", Label: "NAME", Doc: "The HTTP server and router. NAME is the live name.", Attrs: componentAttrs, Blocks: componentBlocks},
		{Type: "worker", Label: "NAME", Doc: "Engines that serve a model. NAME is the live name.", Attrs: slices.Concat(engineAttrs, componentAttrs), Blocks: componentBlocks},
		{Type: "component", Label: "NAME", Doc: "Any other component. NAME is the live name.", Attrs: slices.Concat(otherAttrs, componentAttrs), Blocks: componentBlocks},
	},
}

var engineAttrs = []schema.Attr{
	{Name: "role", Type: schema.String, OneOf: []string{"prefill", "decode"}, Doc: "The worker's half of disaggregated serving. Default: it does both."},
	{Name: "model", Type: schema.Ref, Doc: "Overrides the graph's model."},
	{Name: "tensor_parallel", Type: schema.Int, Doc: "The number of GPUs that one copy of the model is split over."},
	{Name: "engine_config", Type: schema.Any, Public: true, Doc: "The engine's YAML file, as an object or as text. It becomes a ConfigMap, is mounted as `" + engineFile + "`, and is passed on a generated command line."},
}

var otherAttrs = []schema.Attr{
	{Name: "type", Type: schema.String, Required: true, Public: true, Doc: "`planner`, `epp`, or another type that the operator knows."},
	{Name: "epp_config", Type: schema.Object, Doc: "An epp's `eppConfig`: either `config` or `configMapRef`."},
}

var componentAttrs = []schema.Attr{
	{Name: "image", Type: schema.String, Doc: "Overrides the graph's image."},
	{Name: "replicas", Type: schema.Int, Doc: "Default: 1, set by the operator. Under `autoscaled` it is the starting count only."},
	{Name: "autoscaled", Type: schema.Bool, Doc: "Enables the scaling adapter, and leaves the replicas to whatever drives it."},
	{Name: "gpus", Type: schema.Int, Doc: "GPUs for each pod."},
	{Name: "gpu_type", Type: schema.String, Check: checkGPUType, Doc: "The GPUs' resource name, which `gpu` stands for in `resources`. Default: `" + dgd.DefaultGPU + "`."},
	{Name: "nodes", Type: schema.Int, Doc: "Pods in each replica. More than one needs Grove, or LWS with Volcano."},
	{Name: "shared_memory", Type: schema.String, Doc: "The size of `/dev/shm`; 0 turns it off. Default: 8Gi, set by the operator."},
	{Name: "working_dir", Type: schema.String, Doc: "The main container's working directory."},
	{Name: "image_pull_secrets", Type: schema.Refs, Doc: "Added to the graph's, without duplicates."},
	{Name: "node_selector", Type: schema.StringMap, Doc: "Labels that a node must have."},
	{Name: "tolerations", Type: schema.List, Doc: "Kubernetes tolerations."},
	{Name: "env", Type: schema.Any, Doc: "A map, whose values may be `field(…)` or `secret_key(…)`, or a Kubernetes list."},
	{Name: "container_env", Type: schema.Any, Doc: "Like `env`, which it overrides, but v1alpha1 holds it in `mainContainer`. It keeps imported graphs exact; prefer `env`."},
	{Name: "env_from", Type: schema.Refs, Doc: "Secrets whose keys become variables, or Kubernetes `envFrom` entries."},
	{Name: "flags", Type: schema.Object, Doc: "Appended to the generated command line, sorted, overriding generated flags. `true` is a bare flag, `false` and `null` omit it, an object becomes JSON, a list is several values."},
	{Name: "command", Type: schema.Strings, Doc: "Verbatim. No command line is generated."},
	{Name: "args", Type: schema.Strings, Doc: "Verbatim. No command line is generated."},
	{Name: "script", Type: schema.String, Doc: "The one argument of `command`, which then defaults to `/bin/sh -c`. No command line is generated."},
	{Name: "container_patch", Type: schema.Object, Doc: "Merged into the main container."},
	{Name: "pod_patch", Type: schema.Object, Doc: "Merged into the pod spec."},
	{Name: "patch", Type: schema.Object, Doc: "Merged into the component. Needs `api_version`."},
}

var componentBlocks = []*schema.Spec{
	pod.ResourcesSpec,
	{Type: "mount", Label: "PATH", Doc: "A volume and its mount. It takes exactly one of `claim`, `config_map` and `secret`.", Attrs: []schema.Attr{
		{Name: "claim", Type: schema.String, Doc: "A PersistentVolumeClaim's name."},
		{Name: "config_map", Type: schema.String, Doc: "A ConfigMap's name."},
		{Name: "secret", Type: schema.Ref, Doc: "A `secret` block, or a Secret's name."},
		{Name: "name", Type: schema.String, Doc: "The volume's name. Default: that of its source."},
		{Name: "read_only", Type: schema.Bool, Doc: "Mounts it read-only."},
		{Name: "sub_path", Type: schema.String, Doc: "Mounts only this part of the volume."},
	}},
	{Type: "ingress", Doc: "Exposes the component. Needs `api_version = \"v1alpha1\"`.", Attrs: []schema.Attr{
		{Name: "host", Type: schema.String, Required: true, Doc: "The host name."},
		{Name: "class", Type: schema.String, Doc: "The ingress class."},
		{Name: "tls_secret", Type: schema.Ref, Doc: "The Secret with the certificate."},
		{Name: "gateway", Type: schema.String, Doc: "An Istio gateway, which selects a VirtualService."},
	}},
	{Type: "checkpoint", Doc: "Starts pods from a snapshot: the one named by `ref`, or else the one with this identity.", Attrs: []schema.Attr{
		{Name: "ref", Alias: "checkpoint_ref", Type: schema.String, Doc: "A DynamoCheckpoint's name. Also `checkpoint_ref`."},
		{Name: "mode", Type: schema.String, OneOf: []string{"Auto", "Manual"}, Doc: "Whether the operator makes a missing checkpoint. Default: Auto."},
		{Name: "model", Type: schema.String, Doc: "Default: the source of the worker's model."},
		{Name: "backend", Alias: "backend_framework", Type: schema.String, OneOf: dgd.Backends, Doc: "Default: the graph's. Also `backend_framework`."},
		{Name: "tensor_parallel", Alias: "tensor_parallel_size", Type: schema.Int, Doc: "Default: the worker's. Also `tensor_parallel_size`."},
		{Name: "pipeline_parallel", Alias: "pipeline_parallel_size", Type: schema.Int, Doc: "The number of pipeline stages. Also `pipeline_parallel_size`."},
		{Name: "dtype", Type: schema.String, Doc: "The weights' data type."},
		{Name: "max_model_len", Type: schema.Int, Doc: "The longest sequence."},
		{Name: "dynamo_version", Type: schema.String, Doc: "The version of Dynamo."},
		{Name: "extra_parameters", Type: schema.StringMap, Doc: "Anything else that tells checkpoints apart."},
		{Name: "storage", Type: schema.String, Public: true, Check: checkStorage, Doc: "Where the operator is set to keep checkpoints: `pvc`, `pvc://CLAIM/PATH`, `s3://[ENDPOINT/]BUCKET/PREFIX` or `oci://REGISTRY/REPOSITORY`. It is checked and not rendered, since a graph cannot choose it."},
	}},
}
