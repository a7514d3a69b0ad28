package acceptance

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"dynctl/acceptance/internal/harness"
)

// closed forbids unlisted keys, so that the published schema, which allows for
// later ones, cannot fall behind the output.
func closed(schema any) {
	if m, ok := schema.(map[string]any); ok {
		for _, inner := range m {
			closed(inner)
		}
		if m["type"] == "object" && m["properties"] != nil {
			m["additionalProperties"] = false
		}
	}
}

func planSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	text, err := os.ReadFile(harness.Root("docs", "plan.schema.json"))
	harness.Check(t, err)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(string(text)))
	harness.Check(t, err)
	closed(document)
	compiler := jsonschema.NewCompiler()
	harness.Check(t, compiler.AddResource("plan.json", document))
	schema, err := compiler.Compile("plan.json")
	harness.Check(t, err)
	return schema
}

const jsonConfiguration = `variable "tag" { default = "1" }
stack {
  name      = "s"
  namespace = "$NS"
}
secret "token" { data = { key = "not-a-real-token" } }
graph "chat" {
  backend = "vllm"
  model   = "m"
  image   = "example.com/runtime:${var.tag}"
  worker "decode" { gpus = 1 }
}
`

func TestJSONOutputFollowsItsDocumentation(t *testing.T) {
	t.Parallel()
	e, schema := harness.New(t, harness.Default), planSchema(t)
	conforms := func(text string, holds ...string) {
		t.Helper()
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		harness.Check(t, err)
		harness.Check(t, schema.Validate(value))
		for _, want := range holds {
			if !strings.Contains(text, want) {
				t.Errorf("no %s in %s", want, text)
			}
		}
	}
	e.Write("main.hcl", jsonConfiguration)
	e.Dynctl("plan", "--out", "create.json", "--var", "tag=1").Exits(0)
	conforms(e.Read("create.json"), `"argon2id"`, `"action": "create"`)

	var types []string
	for line := range strings.Lines(e.Dynctl("apply", "--json", "create.json").Exits(0).Stdout) {
		var event struct {
			Type string
			Plan json.RawMessage
		}
		harness.Check(t, json.Unmarshal([]byte(line), &event))
		if types = append(types, event.Type); event.Plan != nil {
			conforms(string(event.Plan))
		}
	}
	if got := strings.Join(types, " "); got != "plan applied applied complete" {
		t.Errorf("events: %s", got)
	}

	e.Kubectl("label", "dgd", "chat", "by=hand").Exits(0)
	e.Kubectl("create", "quota", "gpus", "--hard=requests.nvidia.com/gpu=8").Exits(0)
	conforms(e.Dynctl("drift", "--json").Exits(2).Stdout, `"manager": "kubectl-label"`)
	conforms(e.Dynctl("plan", "--json", "--var", "tag=2", "--out", "restart.json").Exits(0).Stdout, `"terms"`, `"reverts"`, `"quota": 8`, `"impact": "restart"`)
	conforms(e.Dynctl("plan", "--json", "--replace", "graph.chat", "--out", "outage.json").Exits(0).Stdout, `"action": "replace"`)
	conforms(e.Dynctl("plan", "--json", "--destroy").Exits(0).Stdout, `"action": "delete"`)

	t.Run("the manual's policy check", func(t *testing.T) {
		if _, err := exec.LookPath("jq"); err != nil {
			t.Skip("SKIPPED: jq is not installed")
		}
		manual, err := os.ReadFile(harness.Root("docs", "pipelines.md"))
		harness.Check(t, err)
		policy := regexp.MustCompile(`jq -e '(.*)'`).FindSubmatch(manual)[1]
		for file, allowed := range map[string]bool{"restart.json": true, "outage.json": false} {
			jq := exec.CommandContext(t.Context(), "jq", "-e", string(policy))
			jq.Stdin = strings.NewReader(e.Dynctl("show", "--json", file).Exits(0).Stdout)
			if err := jq.Run(); (err == nil) != allowed {
				t.Errorf("%s: %v", file, err)
			}
		}
	})
}
