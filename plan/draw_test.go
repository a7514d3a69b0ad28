package plan_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"dynctl/plan"
	"dynctl/providers"
)

const chat = `graph "chat" {
  backend = "vllm"
  model   = "m"
  image   = "nvcr.io/nvidia/vllm-runtime:%s"
  frontend "frontend" {}
  worker "decode" {
    replicas = %d
    gpus     = 2
    flags    = %s
  }
}`

func TestTextSpeaksTheConfigurationsTerms(t *testing.T) {
	old := load(t, fmt.Sprintf(chat, "1.2.0", 2, "{ max-model-len = 100 }"))
	live := old.marked(old.stack.Objects[0].Body)
	f := load(t, fmt.Sprintf(chat, "1.2.1", 3, "{ max-model-len = 200, enforce-eager = true }"))
	text := f.assemble(f.decide(live, old.decide(nil, nil).Recorded(live))).Text(false)
	for _, want := range []string{
		"  ~ graph.chat  DynamoGraphDeployment ns/chat   restarts all workers",
		"      ~ frontend, worker.decode  image  …/vllm-runtime:1.2.0 → 1.2.1\n",
		"      ~ worker.decode  replicas  2 → 3\n",
		"      ~ worker.decode  --max-model-len  100 → 200\n",
		"      + worker.decode  --enforce-eager\n",
		"Plan: 0 to add, 1 to change, 0 to destroy. GPUs: 4 → 6",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

const hostile = "x\n```\n</details><img src=x>\x1b[2J\r\u009b\u202e\n::error::boo\n##[error]boo `a` @team"

func hostilePlan(changes int) *plan.Plan {
	p := &plan.Plan{Stack: plan.Identity{Name: hostile}, Notes: []string{hostile}, Warnings: []string{hostile}, Errors: []string{hostile}}
	p.Summary.GPUs = []plan.GPUs{{Resource: hostile}}
	for range changes {
		field := plan.Field{Path: hostile, Before: "a", After: hostile}
		p.Add(plan.Change{
			Address: hostile, Action: plan.Update, Name: hostile, Impact: providers.Restart, Effect: hostile, Unchecked: hostile,
			Fields: []plan.Field{field}, Drift: []plan.Drift{{Field: field, Manager: hostile}},
		})
	}
	return p
}

func TestValuesStayInert(t *testing.T) {
	p := hostilePlan(1)
	for name, text := range map[string]string{"text": p.Text(false), "markdown": p.Markdown()} {
		if bad := regexp.MustCompile("(?m)[\x1b\r\u009b\u202e]|^\\s*::|##\\[").FindString(text); bad != "" {
			t.Errorf("%s holds %q", name, bad)
		}
	}
	markup := regexp.MustCompile("(?s)\n```diff\n.*?\n```\n").ReplaceAllString(p.Markdown(), "")
	markup = regexp.MustCompile("\\\\.|`[^`\n]*`").ReplaceAllString(markup, "")
	if strings.Contains(markup, "<img") || strings.Contains(markup, "@team") || strings.Contains(markup, "`") || strings.Count(markup, "</details>") != 4 {
		t.Errorf("outside code:\n%s", markup)
	}
}

func TestMarkdownIsCutToFitAComment(t *testing.T) {
	text := hostilePlan(5000).Markdown()
	if len(text) > 65_536 || len(text) < 40_000 || !utf8.ValidString(text) {
		t.Errorf("%d bytes", len(text))
	}
	if strings.Count(text, "\n```diff\n") != strings.Count(text, "\n```\n") || !strings.HasSuffix(text, "</details>\n") ||
		!strings.Contains(text, "left out to fit") || !strings.Contains(text, "5000 to change") {
		t.Errorf("not cut cleanly:\n%s", text[len(text)-500:])
	}
}

func TestASecretIsMaskedAfterItsFieldMovesOrGoes(t *testing.T) {
	const canary = "canary-value-1"
	old := load(t, fmt.Sprintf(chat, "1", 1, `{ api-key = sensitive("`+canary+`") }`))
	live := old.marked(old.stack.Objects[0].Body)
	record := old.decide(nil, nil).Recorded(live)
	f := load(t, fmt.Sprintf(chat, "1", 1, "{ a = 1 }"))
	for _, r := range []*plan.Record{record, nil} {
		p := f.assemble(f.decide(live, r))
		if all := p.Text(false) + p.Markdown() + string(encode(t, p)) + string(encode(t, record)); strings.Contains(all, canary) || !strings.Contains(p.Text(false), "(sensitive)") {
			t.Error(all)
		}
	}
}

// FuzzRead holds that no file makes reading or drawing a plan panic.
func FuzzRead(f *testing.F) {
	f.Add([]byte(`{"format_version":1,"changes":[{"action":"update","fields":[{"path":"a","before":"x\ny","after":{"n":1e400}}],"drift":[{"time":"x"}]}],"saved":{}}`))
	f.Add([]byte(`{"format_version":1,"changes":[{"action":"create","fields":[{"terms":[{"label":"image","before":"a:b","after":"a:"}]}]}],"saved":{"secrets":{}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := plan.Read(data); err == nil {
			if text := p.Text(true) + p.Markdown(); strings.ContainsAny(text, "\r\x00") || len(p.Markdown()) > 65_536 {
				t.Errorf("%q", text)
			}
		}
	})
}
