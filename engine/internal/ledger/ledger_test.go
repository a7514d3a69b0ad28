package ledger

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"dynctl/internal/builtin"
	"dynctl/plan"
	"dynctl/providers"
	"dynctl/schema"
)

// testdata/v1 is what an apply of its main.hcl stored on a real API server, and
// the plan saved for replicas = 3. It must never be regenerated: every release
// has to read it as it is.

func readJSON(t *testing.T, name string, into any) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/v1/" + name)
	if err == nil && into != nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func version1(t *testing.T) *Ledger {
	t.Helper()
	l := &Ledger{}
	readJSON(t, "ledger.json", &l.head)
	return l
}

func decideVersion1(t *testing.T, variables map[string]json.RawMessage, records map[providers.Key]*plan.Record) (*plan.Planner, []*plan.Step) {
	t.Helper()
	registry := builtin.Registry()
	config, diags := schema.Load(schema.Options{Dir: "testdata/v1", Specs: registry.Specs, Functions: registry.Functions, Recorded: variables})
	stack, more := registry.Render(config)
	if diags = append(diags, more...); diags.HasErrors() {
		t.Fatal(diags)
	}
	var stored struct{ Items []*plan.Live }
	readJSON(t, "objects.json", &stored)
	var subjects []plan.Subject
	for _, o := range stack.Objects {
		s := plan.Subject{Key: o.Key, Kind: o.Kind, Object: o, Body: o.Body, Record: records[o.Key]}
		for _, live := range stored.Items {
			if providers.KeyOf(live.Body) == o.Key {
				s.Live = live
			}
		}
		subjects = append(subjects, s)
	}
	planner := plan.NewPlanner(stack, config.Secrets, plan.Options{})
	steps, err := planner.Decide(subjects)
	if err != nil || len(steps) != 6 {
		t.Fatal(len(steps), err)
	}
	return planner, steps
}

func TestVersion1LedgerAndMarksPlanClean(t *testing.T) {
	l := version1(t)
	if err := l.read(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, records := range []map[providers.Key]*plan.Record{l.Records, nil} {
		_, steps := decideVersion1(t, nil, records)
		for _, s := range steps {
			if s.Action != "" || len(s.Errors) > 0 || s.Stale() != (records == nil) {
				t.Errorf("%s: %q %v %v, stale %v", s.Address, s.Action, s.Drift, s.Errors, s.Stale())
			}
		}
	}
}

func TestVersion1PlanFileIsStillAnApproval(t *testing.T) {
	l := version1(t)
	saved, err := plan.Read(readJSON(t, "plan.json", nil))
	if err == nil {
		err = l.read(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	differences := func(variables map[string]json.RawMessage) []string {
		planner, steps := decideVersion1(t, variables, l.Records)
		return saved.Differences(planner.Assemble(steps, saved.Cluster, func(string) []providers.Body { return nil }), steps)
	}
	if d := differences(saved.Saved.Variables); d != nil || saved.Saved.Secrets == nil || !strings.Contains(saved.Text(false), "replicas  2 → 3") {
		t.Errorf("%v\n%s", d, saved.Text(false))
	}
	if differences(nil) == nil {
		t.Error("it also approves another configuration")
	}
}

func TestWhatIsNoLedgerOfOursIsRefused(t *testing.T) {
	for want, edit := range map[string]func(providers.Body) providers.Body{
		"upgrade dynctl":      func(b providers.Body) providers.Body { return providers.NewPath("data", "version").With(b, "2") },
		"is damaged":          func(b providers.Body) providers.Body { return providers.NewPath("binaryData", dataKey).With(b, "AAAA") },
		"not a dynctl ledger": func(providers.Body) providers.Body { return providers.Body{"data": providers.Body{"a": "b"}} },
	} {
		l := version1(t)
		l.head.Body = edit(l.head.Body)
		if err := l.read(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzDecode holds that whatever decodes survives being stored again.
func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"objects":[{"api_version":"v1","kind":"K","name":"n","marks":{"retain":"true"},"stored":{"values":{"a":1}}}]}`))
	f.Add([]byte(`{"objects":[null]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(text)
		_ = w.Close()
		records, err := decode(packed.Bytes())
		if err != nil {
			return
		}
		first, err := encode(records)
		if err != nil {
			t.Fatal(err)
		}
		again, err := decode(first)
		if err != nil {
			t.Fatal(err)
		}
		if second, _ := encode(again); len(again) != len(records) || !reflect.DeepEqual(first, second) {
			t.Error("a round trip changes it")
		}
	})
}
