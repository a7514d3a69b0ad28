package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"dynctl/engine/internal/api"
	"dynctl/engine/internal/ledger"
	"dynctl/plan"
	"dynctl/providers"
)

// Result is a plan with the steps behind it.
type Result struct {
	Plan  *plan.Plan
	Steps []*plan.Step
}

// run is a survey that has been decided on.
type run struct {
	*survey
	Result
	planner *plan.Planner
	steps   map[providers.Key]*plan.Step
	// writing is set under apply, where nothing may stay unchecked for want of
	// a right or a value.
	writing bool
	trials  trials
}

// Plan says what apply would do. It writes nothing.
func (c *Cluster) Plan(ctx context.Context, r Request) (*Result, error) {
	run, err := c.plan(ctx, r, false)
	if err != nil {
		return nil, err
	}
	return &run.Result, nil
}

func (c *Cluster) plan(ctx context.Context, request Request, writing bool) (*run, error) {
	if len(request.Stack.Objects) == 0 && !request.Options.Destroy && !request.Options.DriftOnly {
		return nil, errors.New(`the configuration is empty: it makes no objects, and applying it would delete the whole stack; if that is meant, run "dynctl destroy"`)
	}
	s, err := c.survey(ctx, request)
	if err != nil {
		return nil, err
	}
	r := &run{survey: s, writing: writing, planner: plan.NewPlanner(s.Stack, s.Secrets, s.Options), steps: map[providers.Key]*plan.Step{}}
	subjects := make([]plan.Subject, len(s.ordered))
	for i, sub := range s.ordered {
		subjects[i] = sub.Subject
	}
	if r.Steps, err = r.planner.Decide(subjects); err != nil {
		return nil, err
	}
	if err := s.problems(r.Steps); err != nil {
		return nil, err
	}
	for _, step := range r.Steps {
		r.steps[step.Key] = step
	}
	var warnings []string
	if !s.Options.DriftOnly {
		warnings = r.foresee()
		if err := r.tryAll(ctx); err != nil {
			return nil, err
		}
	}
	r.assemble(ctx, warnings)
	return r, nil
}

// foresee asks each kind what this cluster will make of its objects.
func (r *run) foresee() (warnings []string) {
	for _, s := range r.Steps {
		if r.writing && s.Unreadable != "" {
			s.Fail("%s", s.Unreadable)
		}
		if r.writing && len(s.Missing) > 0 {
			s.Fail("%s: no value for %s; set the environment variable, the variable or the file behind it", source(s, s.Missing[0]), s.Missing[0])
		}
		if s.Object == nil || s.Kind.Foresee == nil {
			continue
		}
		changing := s.Action != "" && !s.Uncertain && (s.Action == plan.Replace || slices.ContainsFunc(s.Fields, func(f plan.Field) bool { return !strings.HasPrefix(f.Path, "metadata") }))
		for _, f := range s.Kind.Foresee(s.Body, r.facts) {
			if text := source(s, f.Path) + ": " + f.Detail; changing && !f.Warning {
				s.Fail("%s", text)
			} else {
				warnings = append(warnings, s.Address+": "+s.Redact(text))
			}
		}
	}
	return warnings
}

// source is the file and line behind a path of a declared object.
func source(s *plan.Step, p providers.Path) string {
	at := s.Object.Locate(p)
	return fmt.Sprintf("%s:%d", at.Filename, at.Start.Line)
}

func (r *run) homeKey() providers.Key {
	return providers.Key{Kind: api.Namespaces.Kind, Name: r.Stack.Namespace}
}

func (r *run) assemble(ctx context.Context, warnings []string) {
	var denials []string
	quotas := map[string][]providers.Body{}
	p := r.planner.Assemble(r.Steps, plan.Cluster{Server: r.client.Server, NamespaceUID: r.namespace.Meta("uid")}, func(namespace string) []providers.Body {
		if _, asked := quotas[namespace]; !asked {
			found, err := r.client.List(ctx, api.Ref{Resource: api.Quotas, Namespace: namespace}, api.Read{})
			if quotas[namespace] = nil; err != nil {
				denials = append(denials, fmt.Sprintf("the GPU quota was not looked at (%s)", err))
			}
			for _, quota := range found {
				quotas[namespace] = append(quotas[namespace], quota.Body)
			}
		}
		return quotas[namespace]
	})
	r.Plan, p.Warnings, p.Notes = p, append(p.Warnings, warnings...), append(p.Notes, slices.Concat(r.facts.denials, denials)...)
	if r.noNamespace && (!r.inspecting() && r.steps[r.homeKey()] == nil || r.Options.Destroy && p.Summary.Changes() > 0) {
		home := plan.Change{Address: "stack", Action: plan.Create, APIVersion: "v1", Kind: api.Namespaces.Kind, Name: r.Stack.Namespace, Impact: providers.None}
		if r.Options.Destroy {
			home.Reason = "it must hold the stack's lock"
		}
		p.Add(home)
		p.Changes = slices.Insert(p.Changes[:len(p.Changes)-1], 0, p.Changes[len(p.Changes)-1])
	}
	at := ledger.Ref(r.identity())
	unchecked := func(reason string) {
		p.Add(plan.Change{Address: "stack", Action: plan.Update, APIVersion: "v1", Kind: at.Kind, Namespace: at.Namespace, Name: at.Name, Impact: providers.None,
			Uncertain: true, Unchecked: reason})
	}
	switch {
	case r.ledgerDenied != nil && r.writing:
		p.Errors = append(p.Errors, "the ledger cannot be read: "+r.ledgerDenied.Error())
	case r.ledgerDenied != nil:
		unchecked("the ledger is not readable, so objects that left the configuration may be missed: " + r.ledgerDenied.Error())
	case !r.ledger.Exists() && r.Options.DriftOnly && slices.ContainsFunc(r.Steps, func(s *plan.Step) bool { return s.Object != nil && !s.Owned() }):
		unchecked("this cluster has no ledger of the stack: its missing objects were never applied here, or were deleted with the ledger")
	case !r.ledger.Exists() && slices.ContainsFunc(r.Steps, func(s *plan.Step) bool { return s.Owned() && s.Key != r.homeKey() }):
		p.Warnings = append(p.Warnings, fmt.Sprintf("the ledger (ConfigMap %s/%s) is missing; apply rebuilds it from the declared kinds and namespaces, and others were not searched", at.Namespace, at.Name))
	}
}
