package blocks

import (
	"errors"
	"regexp"
	"strings"

	"dynctl/providers"
	"dynctl/schema"
)

func (d *decoder) ingress(b *schema.Block) providers.Body {
	if b == nil {
		return nil
	}
	if d.block.Get("api_version").Str() != "v1alpha1" {
		d.errorf(b.Range, "ingress needs api_version", `Only v1alpha1 has ingress. Set api_version = "v1alpha1" on %s, or declare an Ingress in a manifest block.`, d.block.Address)
	}
	out := providers.Body{"enabled": true, "host": b.Get("host").Str()}
	put(out, "ingressControllerClassName", b.Get("class").Raw)
	put(out, "virtualServiceGateway", b.Get("gateway").Raw)
	put(out, "useVirtualService", b.Get("gateway").Str() != "")
	if tls := b.Get("tls_secret"); tls.IsSet() {
		out["tls"] = providers.Body{"secretName": d.secret(tls)}
	}
	return out
}

var identityFields = map[string]string{
	"model": "model", "backend": "backendFramework", "tensor_parallel": "tensorParallelSize", "pipeline_parallel": "pipelineParallelSize",
	"dtype": "dtype", "max_model_len": "maxModelLen", "dynamo_version": "dynamoVersion", "extra_parameters": "extraParameters",
}

func (d *decoder) checkpoint(b *schema.Block, e engine) providers.Body {
	if b == nil {
		return nil
	}
	out, identity := providers.Body{}, providers.Body{}
	put(out, "checkpointRef", b.Get("ref").Raw)
	put(out, "mode", b.Get("mode").Raw)
	for attr, field := range identityFields {
		put(identity, field, b.Get(attr).Raw)
	}
	if out["checkpointRef"] == nil || len(identity) > 0 {
		implied := providers.Body{}
		put(implied, "model", e.model.source)
		put(implied, "backendFramework", d.block.Get("backend").Raw)
		if e.tensorParallel > 0 {
			implied["tensorParallelSize"] = e.tensorParallel
		}
		if identity = overlay(implied, identity); identity["model"] == nil || identity["backendFramework"] == nil {
			d.errorf(b.Range, "Incomplete checkpoint", "A checkpoint needs ref, or else a model and a backend: its own, or those of its worker.")
		}
		out["identity"] = identity
	}
	if storage := b.Get("storage"); storage.IsSet() && !strings.HasPrefix(storage.Str(), "pvc") {
		d.report(schema.Warnf(storage.Range, "Checkpoint storage is not implemented", "Dynamo 1.2.0 accepts s3 and oci storage, but keeps checkpoints only on a pvc."))
	}
	return out
}

var storageForm = regexp.MustCompile(`^(pvc|pvc://[a-z0-9]([-.a-z0-9]*[a-z0-9])?(/\S*)?|(s3|oci)://[^/\s]+(/[^/\s]+)+/?)$`)

func checkStorage(text string) error {
	if !storageForm.MatchString(text) {
		return errors.New("must be pvc, pvc://CLAIM/PATH, s3://[ENDPOINT/]BUCKET/PREFIX or oci://REGISTRY/REPOSITORY")
	}
	return nil
}
