package kinds

import (
	"cmp"
	"fmt"
	"strings"

	"dynctl/providers"
	"dynctl/providers/internal/conditions"
	"dynctl/providers/internal/phrase"
	"dynctl/providers/internal/shape"
)

// ModelType returns a DynamoModel's type, with the default applied.
func ModelType(body providers.Body) string { return cmp.Or(text(body, "spec", "modelType"), "base") }

func checkModel(body providers.Body) []providers.Finding {
	out := findings(shape.Check[resourceOf[modelSpec]](body, nil))
	spec := specOf(body)
	out.require(spec, specAt, "modelName", "baseModelName")
	out.oneOf(spec, specAt, "modelType", "base", "lora", "adapter")
	if ModelType(body) != "lora" {
		out.require(child(spec, "source"), specAt.Field("source"), "uri")
	} else if scheme, rest, _ := strings.Cut(text(spec, "source", "uri"), "://"); scheme != "s3" && scheme != "hf" || rest == "" {
		out.errorf(specAt.Field("source", "uri"), "Invalid source", "A LoRA adapter's source is a URI that starts with s3:// or hf://, which %q is not.", text(spec, "source", "uri"))
	}
	return out
}

// specOf is never nil, so that a missing spec lacks its required fields.
func specOf(body providers.Body) providers.Body {
	if spec := child(body, "spec"); spec != nil {
		return spec
	}
	return providers.Body{}
}

func replaceModel(t providers.Transition) string {
	switch {
	case t.Live == nil || t.Next == nil:
	case ModelType(t.Live) != ModelType(t.Next):
		return "a model's type (spec.modelType) cannot change"
	case text(t.Live, "spec", "baseModelName") != text(t.Next, "spec", "baseModelName"):
		return "a model's base (spec.baseModelName) cannot change"
	}
	return ""
}

// modelImpact is none for a base model, whose DynamoModel only finds workers.
func modelImpact(t providers.Transition) providers.Effect {
	if t.Live != nil && ModelType(t.Live) == "lora" && (t.Next == nil || t.Replace) {
		return providers.Effect{Impact: providers.Outage, Summary: "unloads the adapter " + text(t.Live, "spec", "modelName") + "; no worker restarts"}
	}
	return providers.Effect{}
}

func explainModel(body providers.Body, at providers.Path, before, after any) []providers.Term {
	names := map[string]string{"spec.modelName": "served_name", "spec.baseModelName": "source"}
	if ModelType(body) != "base" {
		names["spec.baseModelName"], names["spec.source.uri"] = "base", "source"
	}
	if label := names[at.String()]; label != "" {
		return []providers.Term{{Label: label, Before: before, After: after}}
	}
	return nil
}

// ModelReady judges a DynamoModel. A base model deploys nothing, and need not
// have workers, so it is ready once the operator has seen it.
func ModelReady(live providers.Body, _ providers.Facts) providers.Health {
	condition := conditions.Find(live, "EndpointsReady")
	seen, dated := condition["observedGeneration"].(int64)
	if condition == nil || dated && seen < providers.Field[int64](live, "metadata", "generation") {
		return providers.Health{Reason: "the operator has not seen this generation yet"}
	}
	ready, total := providers.Field[int64](live, "status", "readyEndpoints"), providers.Field[int64](live, "status", "totalEndpoints")
	if ModelType(live) != "lora" {
		return providers.Health{Ready: true, Progress: phrase.Count(total, "endpoint")}
	}
	h := providers.Health{Ready: condition["status"] == "True", Progress: fmt.Sprintf("loaded %d/%d", ready, total)}
	if !h.Ready {
		h.Reason = cmp.Or(text(condition, "message"), text(condition, "reason"))
	}
	return h
}
