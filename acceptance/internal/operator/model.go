package operator

import (
	"context"
	"fmt"
)

// reconcileModel finds one endpoint for each ready replica whose modelRef names the base model.
func (p *pass) reconcileModel(ctx context.Context, model object) error {
	gone := deleting(model)
	model, err := p.update(ctx, models, model, finalized(model))
	if err != nil || gone {
		return err
	}
	base, lora := text(model, "spec", "baseModelName"), text(model, "spec", "modelType") == "lora"
	var total, ready int64
	for _, live := range p.live[children] {
		if text(live, "spec", "modelRef", "name") == base {
			total += number(live, 0, "status", "component", "readyReplicas")
		}
	}
	services := condition(model, "ServicesFound", true, "ServicesFound", "Found 1 service(s)")
	endpoints := condition(model, "EndpointsReady", true, "EndpointsDiscovered", fmt.Sprintf("Found %d endpoint(s) for base model", total))
	switch {
	case total == 0:
		message := "No endpoint slices found for base model " + base
		services = condition(model, "ServicesFound", false, "NoServicesFound", message)
		endpoints = condition(model, "EndpointsReady", false, "NoEndpoints", message)
	case lora:
		ready = total
		endpoints = condition(model, "EndpointsReady", true, "AllEndpointsReady", fmt.Sprintf("All %d endpoint(s) are ready", total))
	}
	services["observedGeneration"], endpoints["observedGeneration"] = generation(model), generation(model)
	_, err = p.report(ctx, models, model, object{"conditions": []any{services, endpoints}, "readyEndpoints": ready, "totalEndpoints": total})
	return err
}
