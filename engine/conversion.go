package engine

import (
	"context"
	"fmt"
	"strings"

	"dynctl/engine/internal/api"
	"dynctl/plan"
	"dynctl/providers"
)

func (r *run) loss(s *plan.Step, dropped []string) string {
	if len(dropped) > 4 {
		dropped = append(dropped[:4], "…")
	}
	text := "the cluster accepts it but loses " + strings.Join(dropped, ", ")
	if served := r.facts.kinds.Versions(s.Key.Group, s.Key.Kind); s.Kind.Converted && len(served) > 1 {
		return text + "; " + noConversion(s)
	}
	return text + "; its CRD or an admission webhook drops what it does not know"
}

func noConversion(s *plan.Step) string {
	return fmt.Sprintf("its CRD lacks the conversion webhook that %s needs: install %s, or set api_version to the version that the CRD stores", s.APIVersion, strings.TrimPrefix(s.Kind.Install, "install "))
}

// checkConversion refuses what no dry run vouched for and the CRD would lose.
// The CRD is large, so it is read only then.
func (r *run) checkConversion(ctx context.Context, steps []*plan.Step) error {
	crds := map[[2]string]providers.Body{}
	for _, s := range steps {
		id := kindOf(s.Key)
		if _, answered := r.trials.answered.Load(s); answered || s.Object == nil || !s.Kind.Converted || len(s.Errors) > 0 {
			continue
		}
		if _, read := crds[id]; !read {
			if crds[id] = r.facts.Declared(r.facts.kinds.crds[id]); crds[id] == nil {
				crd, err := r.client.Get(ctx, api.Ref{Resource: api.CRDs, Name: r.at(s).Plural + "." + s.Key.Group}, api.Read{})
				if err != nil && !api.Denied(err) {
					return err
				}
				if crd != nil {
					crds[id] = crd.Body
				}
			}
		}
		stored := providers.NewPath("spec", "versions").Item("name", r.at(s).Version).Field("storage").Get(crds[id]) == true
		if crds[id] != nil && !stored && providers.Field[string](crds[id], "spec", "conversion", "strategy") != "Webhook" {
			s.Fail("the cluster would lose its spec: %s", noConversion(s))
		}
	}
	return nil
}
