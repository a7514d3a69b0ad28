package kinds

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/conditions"
	"dynctl/providers/internal/shape"
)

func changes(t providers.Transition, matters func(field string) bool) bool {
	return slices.ContainsFunc(t.Changed, func(p providers.Path) bool { return len(p) > 1 && p[0].Name == "spec" && matters(p[1].Name) })
}

func anyField(string) bool { return true }

func childImpact(t providers.Transition) providers.Effect {
	switch {
	case t.Live == nil:
	case t.Next == nil || t.Replace:
		return providers.Effect{Impact: providers.Outage, Summary: "stops its pods"}
	case changes(t, func(field string) bool { return !slices.Contains(outsidePods, field) }):
		return providers.Effect{Impact: providers.Restart, Summary: "restarts its pods"}
	}
	return adapterImpact(t)
}

func childReady(live providers.Body, _ providers.Facts) providers.Health {
	available := conditions.Find(live, "Available")
	if available["status"] == "True" && dgd.Read(live).Observed() {
		return providers.Health{Ready: true}
	}
	if available["status"] == "False" {
		return providers.Health{Reason: cmp.Or(text(available, "message"), "it is not available")}
	}
	return providers.Health{Reason: "the operator has not seen this generation yet"}
}

func checkAdapter(body providers.Body) []providers.Finding {
	var out findings
	out.require(specOf(body), specAt, "replicas", "dgdRef")
	out.atLeast(specOf(body), specAt, "replicas", 0)
	out.warnf(nil, "The operator owns scaling adapters", "The operator creates and overwrites a component's scaling adapter. Set autoscaled = true on the component instead.")
	return out
}

func adapterImpact(t providers.Transition) providers.Effect {
	if changes(t, func(field string) bool { return field == "replicas" }) {
		return providers.Effect{Impact: providers.Scale}
	}
	return providers.Effect{}
}

func checkRequest(body providers.Body) []providers.Finding {
	var out findings
	spec := specOf(body)
	out.require(spec, specAt, "model")
	out.oneOf(spec, specAt, "backend", append([]string{"auto"}, dgd.Backends...)...)
	out.oneOf(spec, specAt, "searchStrategy", "rapid", "thorough")
	if spec["searchStrategy"] == "thorough" && cmp.Or(text(spec, "backend"), "auto") == "auto" {
		out.errorf(specAt.Field("searchStrategy"), "Invalid searchStrategy", "A thorough search needs a backend other than auto.")
	}
	return out
}

func replaceRequest(t providers.Transition) string {
	if phase := text(t.Live, "status", "phase"); slices.Contains([]string{"Profiling", "Ready", "Deploying", "Deployed"}, phase) && changes(t, anyField) {
		return "the operator takes no edit to a request in the phase " + phase
	}
	return ""
}

func requestReady(live providers.Body, _ providers.Facts) providers.Health {
	goal := "Deployed"
	if providers.Field[any](live, "spec", "autoApply") == false {
		goal = "Ready"
	}
	return byPhase(live, goal)
}

func checkpointReady(live providers.Body, _ providers.Facts) providers.Health {
	return byPhase(live, "Ready")
}

func byPhase(live providers.Body, goal string) providers.Health {
	phase := text(live, "status", "phase")
	seen, dated := providers.Field[any](live, "status", "observedGeneration").(int64)
	if phase == "" || dated && seen < providers.Field[int64](live, "metadata", "generation") && phase != goal {
		return providers.Health{Reason: "the operator has not seen this generation yet"}
	}
	if phase == goal {
		return providers.Health{Ready: true, Progress: phase}
	}
	reason := text(live, "status", "message")
	for _, condition := range list(live, "status", "conditions") {
		if text(condition, "status") == "False" {
			reason = cmp.Or(reason, text(condition, "message"))
		}
	}
	return providers.Health{Failed: phase == "Failed", Progress: phase, Reason: cmp.Or(reason, "its phase is "+phase)}
}

func checkCheckpoint(body providers.Body) []providers.Finding {
	out := findings(shape.Check[resourceOf[checkpointSpec]](body, nil))
	spec := specOf(body)
	out.require(spec, specAt, "identity", "job")
	out.identity(child(spec, "identity"), specAt.Field("identity"))
	out.require(child(spec, "job"), specAt.Field("job"), "podTemplateSpec")
	out.sharedMemory(child(spec, "job", "sharedMemory"), specAt.Field("job", "sharedMemory"))
	return out
}

// identityOf spells a checkpoint's identity with the CRD's defaults.
func identityOf(body providers.Body) string {
	identity := providers.Body{"tensorParallelSize": 1, "pipelineParallelSize": 1}
	maps.Copy(identity, child(body, "spec", "identity"))
	spelled, _ := json.Marshal(identity) // a body is always JSON
	return string(spelled)
}

func duplicateCheckpoints(bodies []providers.Body) map[int][]providers.Finding {
	out, first := map[int][]providers.Finding{}, map[[2]string]string{}
	for i, body := range bodies {
		key := providers.KeyOf(body)
		id := [2]string{key.Namespace, identityOf(body)}
		if other, taken := first[id]; taken {
			var f findings
			f.errorf(specAt.Field("identity"), "Duplicate checkpoint", "The checkpoint %s has the same identity, so the operator fails this one.", other)
			out[i] = f
		} else {
			first[id] = key.Name
		}
	}
	return out
}

func replaceCheckpoint(t providers.Transition) string {
	if t.Live != nil && t.Next != nil && identityOf(t.Live) != identityOf(t.Next) {
		return "a checkpoint's identity cannot change"
	}
	return ""
}
