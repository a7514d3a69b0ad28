package plan_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"dynctl/internal/builtin"
	"dynctl/plan"
	"dynctl/providers"
	"dynctl/schema"
)

var registry = builtin.Registry()

// fixture is a configuration of one object.
type fixture struct {
	t       *testing.T
	stack   *providers.Stack
	secrets []string
	options plan.Options
}

func load(t *testing.T, blocks string) *fixture {
	t.Helper()
	src := "stack {\n name = \"s\"\n namespace = \"ns\"\n trusted_managers = [\"friend-*\"]\n}\n" + blocks
	config, diags := schema.Load(schema.Options{Files: map[string][]byte{"main.hcl": []byte(src)}, Specs: registry.Specs, Functions: registry.Functions})
	stack, more := registry.Render(config)
	if diags = append(diags, more...); diags.HasErrors() {
		t.Fatal(diags)
	}
	return &fixture{t: t, stack: stack, secrets: config.Secrets}
}

func manifest(t *testing.T, body providers.Body) *fixture {
	t.Helper()
	return load(t, fmt.Sprintf("manifest \"m\" {\n object = %s\n}", encode(t, providers.NewPath("metadata", "namespace").With(body, nil))))
}

func encode(t *testing.T, value any) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func parse(t *testing.T, data []byte) *plan.Live {
	t.Helper()
	live := &plan.Live{}
	if err := live.UnmarshalJSON(data); err != nil {
		t.Fatal(err)
	}
	return live
}

func (f *fixture) planner() *plan.Planner { return plan.NewPlanner(f.stack, f.secrets, f.options) }

func (f *fixture) decide(live *plan.Live, record *plan.Record) *plan.Step {
	f.t.Helper()
	o := f.stack.Objects[0]
	steps, err := f.planner().Decide([]plan.Subject{{Key: o.Key, Kind: o.Kind, Object: o, Body: o.Body, Live: live, Record: record}})
	if err != nil {
		f.t.Fatal(err)
	}
	return steps[0]
}

func (f *fixture) assemble(steps ...*plan.Step) *plan.Plan {
	return f.planner().Assemble(steps, plan.Cluster{Server: "https://127.0.0.1:6443"}, func(string) []providers.Body { return nil })
}

// marked gives a stored object this configuration's marks and identity.
func (f *fixture) marked(body providers.Body) *plan.Live {
	f.t.Helper()
	sent := parse(f.t, f.decide(nil, nil).ApplyBody(false, nil)).Body
	for _, field := range []string{"labels", "annotations"} {
		for key, value := range providers.Field[providers.Body](sent, "metadata", field) {
			if at := providers.NewPath("metadata", field, key); at.Get(f.stack.Objects[0].Body) == nil {
				body = at.With(body, value)
			}
		}
	}
	if at := providers.NewPath("metadata", "managedFields"); at.Get(body) == nil {
		body = at.With(body, []any{providers.Body{"manager": "dynctl", "operation": "Apply", "apiVersion": body["apiVersion"], "fieldsV1": providers.Body{}}})
	}
	body = providers.NewPath("metadata", "namespace").With(body, "ns")
	return parse(f.t, encode(f.t, providers.NewPath("metadata", "uid").With(body, "uid-1")))
}

// drifts lists a step's drift as "how path by manager".
func drifts(s *plan.Step) []string {
	var out []string
	for _, d := range s.Drift {
		out = append(out, d.How+" "+d.Path+" by "+d.Manager)
	}
	slices.Sort(out)
	return out
}

func expect[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}
