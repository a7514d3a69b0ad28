package modelexpress

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/hashicorp/hcl/v2"

	"dynctl/providers"
	"dynctl/providers/internal/patch"
	"dynctl/schema"
)

var metadataSpec = &schema.Spec{
	Type: "model_metadata", Label: "name",
	Doc: "One ModelMetadata record, for a process that cannot publish its own. Its name defaults to `model_name(model)`. " +
		"The status is written when it is missing or newly declared; after that it belongs to the server, which expires records without a heartbeat.",
	Attrs: []schema.Attr{
		{Name: "model", Alias: "model_name", Type: schema.Ref, Required: true, Public: true, Doc: "A `model` block, or a model's name. Also `model_name`."},
		{Name: "source_type", Type: schema.String, Doc: "What the record offers, such as `weights`."},
	},
	Blocks: []*schema.Spec{{
		Type: "worker",
		Doc:  "The publishing rank. It becomes the record's status, with the Ready condition, and the ConfigMap `NAME-tensors-worker-RANK`.",
		Attrs: []schema.Attr{
			{Name: "rank", Alias: "worker_rank", Type: schema.Int, Public: true, Doc: "Default: 0. Also `worker_rank`."},
			{Name: "backend", Alias: "backend_type", Type: schema.String, Public: true, OneOf: []string{"nixl", "transfer_engine", "none"},
				Doc: "Default: `nixl` with `nixl_metadata`, `transfer_engine` with `transfer_engine_session_id`, otherwise `none`. Also `backend_type`."},
			{Name: "status", Type: schema.String, Public: true, OneOf: statusNames, Doc: "Only a `Ready` worker is offered to others. Default: `Unknown`."},
			{Name: "nixl_metadata", Type: schema.String, Public: true, Check: checkBase64, Doc: "The NIXL agent's metadata, in base64."},
			{Name: "transfer_engine_session_id", Type: schema.String, Public: true, Doc: "The transfer engine's session."},
			{Name: "metadata_endpoint", Type: schema.String, Public: true, Doc: "Where peers fetch the NIXL metadata, as `HOST:PORT`."},
			{Name: "agent_name", Type: schema.String, Public: true, Doc: "The NIXL agent's name."},
			{Name: "grpc_endpoint", Alias: "worker_grpc_endpoint", Type: schema.String, Public: true, Doc: "Where peers fetch the tensor list, as `HOST:PORT`. Also `worker_grpc_endpoint`."},
			{Name: "accelerator", Type: schema.String, Public: true, Doc: "The kind of device, such as `cuda`."},
		},
		Blocks: []*schema.Spec{{
			Type: "tensor", Label: "name", Doc: "One tensor in the worker's memory.",
			Attrs: []schema.Attr{
				{Name: "addr", Type: schema.String, Required: true, Public: true, Check: checkUint64, Doc: "Its address: a decimal number of up to 64 bits, kept exact."},
				{Name: "size", Type: schema.String, Required: true, Public: true, Check: checkUint64, Doc: "Its size in bytes, likewise."},
				{Name: "device_id", Type: schema.Int, Public: true, Doc: "Default: 0."},
				{Name: "dtype", Type: schema.String, Required: true, Public: true, Doc: "Such as `torch.bfloat16`."},
			},
		}},
	}},
	Export: func(b *schema.Block) map[string]string { return map[string]string{"name": recordName(b)} },
}

// workerFields gives the field of status.worker that an attribute is copied to.
var workerFields = map[string]string{
	"nixl_metadata": "nixlMetadata", "transfer_engine_session_id": "transferEngineSessionId", "metadata_endpoint": "metadataEndpoint",
	"agent_name": "agentName", "grpc_endpoint": "workerGrpcEndpoint", "accelerator": "accelerator",
}

func checkBase64(text string) error {
	if _, err := base64.StdEncoding.DecodeString(text); err != nil {
		return errors.New("must be base64; filebase64(PATH) gives that")
	}
	return nil
}

func checkUint64(text string) error {
	if _, err := strconv.ParseUint(text, 10, 64); err != nil {
		return fmt.Errorf("must be a decimal whole number from 0 to %d", uint64(math.MaxUint64))
	}
	return nil
}

// tensor is an element of tensors.json. Its 64-bit numbers are strings, which
// no JSON reader rounds.
type tensor struct {
	Name     string `json:"name"`
	Addr     uint64 `json:"addr,string"`
	Size     uint64 `json:"size,string"`
	DeviceID uint32 `json:"device_id"`
	Dtype    string `json:"dtype"`
}

func modelOf(b *schema.Block) string {
	if model := b.Get("model").Block(); model != nil {
		return model.Get("source").Str()
	}
	return b.Get("model").Str()
}

func recordName(b *schema.Block) string { return b.Get("name").StrOr(sanitize(modelOf(b))) }

func renderMetadata(b *schema.Block, meta providers.Meta) ([]*providers.Object, hcl.Diagnostics) {
	model, name := b.Get("model"), recordName(b)
	switch {
	case modelOf(b) == "" || model.Block() != nil && model.Block().Type != "model":
		return nil, hcl.Diagnostics{schema.Errorf(model.Range, "Invalid model", "model must be a model block or a model's name.")}
	case name == "":
		return nil, hcl.Diagnostics{schema.Errorf(model.Range, "Invalid name", "Nothing of %q is left for a name. Set name.", modelOf(b))}
	}
	spec := providers.Body{"modelName": modelOf(b)}
	if v := b.Get("source_type"); v.IsSet() {
		spec["sourceType"] = v.Raw
	}
	record := &providers.Object{Body: providers.Body{
		"apiVersion": apiVersion, "kind": "ModelMetadata", "metadata": providers.Body{"name": name, "namespace": meta.Namespace}, "spec": spec,
	}}
	worker := b.Child("worker")
	if worker == nil {
		return []*providers.Object{record}, nil
	}
	owner, rank := providers.KeyOf(patch.Apply(record.Body, b.Get("patch").Map())), worker.Get("rank").Int()
	configMap := fmt.Sprintf("%s-tensors-worker-%d", owner.Name, rank)
	text, diags := tensorsText(worker)
	if rank > math.MaxInt32 {
		diags = append(diags, schema.Errorf(worker.Get("rank").Range, "Invalid rank", "rank must be at most %d.", math.MaxInt32))
	}
	record.Status = providers.Body{"worker": workerStatus(worker, configMap)}
	return []*providers.Object{record, {
		Body: providers.Body{
			"apiVersion": "v1", "kind": "ConfigMap",
			"metadata": providers.Body{"name": configMap, "namespace": owner.Namespace, "labels": providers.Body{rankLabel: strconv.FormatInt(rank, 10)}},
			"data":     providers.Body{tensorsKey: text},
		},
		After: []providers.Key{owner}, Owner: owner,
	}}, diags
}

func workerStatus(b *schema.Block, configMap string) providers.Body {
	backend := "none"
	if b.Get("nixl_metadata").IsSet() {
		backend = "nixl"
	} else if b.Get("transfer_engine_session_id").IsSet() {
		backend = "transfer_engine"
	}
	status := providers.Body{
		"workerRank": b.Get("rank").Int(), "backendType": b.Get("backend").StrOr(backend), "status": b.Get("status").StrOr(unknown),
		"tensorCount": int64(len(b.Children("tensor"))), "tensorConfigMap": configMap,
	}
	for attr, field := range workerFields {
		if v := b.Get(attr); v.IsSet() {
			status[field] = v.Raw
		}
	}
	return status
}

func tensorsText(worker *schema.Block) (string, hcl.Diagnostics) {
	var diags hcl.Diagnostics
	tensors := []tensor{}
	for _, b := range worker.Children("tensor") {
		device := b.Get("device_id")
		if device.Int() > math.MaxUint32 {
			diags = append(diags, schema.Errorf(device.Range, "Invalid device_id", "device_id must be at most %d.", uint32(math.MaxUint32)))
		}
		addr, _ := strconv.ParseUint(b.Get("addr").Str(), 10, 64) // vetted by the attributes' Check
		size, _ := strconv.ParseUint(b.Get("size").Str(), 10, 64)
		tensors = append(tensors, tensor{b.Label, addr, size, uint32(device.Int()), b.Get("dtype").Str()})
	}
	text, _ := json.MarshalIndent(tensors, "", "  ") // strings and numbers always encode
	return string(text), diags
}
