package acceptance

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"dynctl/acceptance/internal/harness"
)

const pipelineStack = `
stack {
  name      = "chat"
  namespace = "$NS"
}

secret "hf" { from_env = ["HF_TOKEN"] }

model "qwen" {
  source = "Qwen/Qwen3-0.6B"
  token  = secret.hf
  cache { size = "10Gi" }
}

graph "chat" {
  backend = "vllm"
  model   = model.qwen
  image   = "nvcr.io/nvidia/ai-dynamo/vllm-runtime:1.2.0"
  frontend "frontend" {}
  worker "decode" {
    replicas = 1
    gpus     = 1
  }
}

manifest "settings" {
  enabled = true
  object  = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "settings" }, data = { level = "info" } }
}
`

type roleRule struct{ APIGroups, Resources, Verbs []string }

// grant gives a new service account exactly what `dynctl rbac` prints, and returns its kubeconfig and rules.
func grant(e *harness.Env, account, access string) (kubeconfig string, rules []roleRule) {
	e.T.Helper()
	kubeconfig = e.ServiceAccount(account)
	printed := e.Dynctl("rbac", "deploy", access, "--service-account", e.NS+"/"+account).Exits(0).Stdout
	e.Apply("administrator", printed)
	objects, err := harness.Decode([]byte(printed))
	harness.Check(e.T, err)
	for _, object := range objects {
		if access == "--read" && object.GetNamespace() != e.NS {
			e.T.Errorf("reading should need one namespace only, but got %s %s", object.GetKind(), object.GetName())
		}
		var own []roleRule
		harness.Check(e.T, yaml.Unmarshal([]byte(harness.Field(object, "rules")), &own))
		rules = append(rules, own...)
	}
	// The authorizer learns of a binding a moment after it is stored.
	harness.Eventually(e.T, "the Roles to take effect", func() bool {
		review, err := e.Resource("authorization.k8s.io/v1/SubjectAccessReview").Create(e.T.Context(), &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview",
			"spec": map[string]any{
				"user":               "system:serviceaccount:" + e.NS + ":" + account,
				"resourceAttributes": map[string]any{"namespace": e.NS, "verb": "list", "resource": "configmaps"},
			},
		}}, metav1.CreateOptions{})
		return err == nil && harness.Field(review, "status.allowed") == "true"
	})
	return kubeconfig, rules
}

func TestPullRequestFlowUnderTheLeastRoles(t *testing.T) {
	t.Parallel()
	const token = "hf_pipeline_token_value"
	admin := harness.New(t, harness.Default)
	admin.Write("deploy/main.hcl", pipelineStack)

	readerConfig, readRules := grant(admin, "reader", "--read")
	writerConfig, writeRules := grant(admin, "writer", "--write")
	for _, rule := range readRules {
		if slices.Contains(rule.Resources, "secrets") || slices.ContainsFunc(rule.Verbs, func(v string) bool { return v != "get" && v != "list" }) {
			t.Errorf("the reader may do more than get and list, or may read Secrets: %+v", rule)
		}
	}
	for _, rule := range slices.Concat(readRules, writeRules) {
		if slices.Contains(slices.Concat(rule.APIGroups, rule.Resources, rule.Verbs), "*") {
			t.Errorf("a rule has a wildcard: %+v", rule)
		}
	}

	// Two jobs in two checkouts, which share the commit and the plan file. Only the second has the token.
	readerProxy, reader := admin.Using(readerConfig).In("plan-job").Proxy()
	writer := admin.Using(writerConfig).In("apply-job").With("HF_TOKEN", token)
	plan := func() harness.Result {
		t.Helper()
		for _, job := range []*harness.Env{reader, writer} {
			job.Write("deploy/main.hcl", admin.Read("deploy/main.hcl"))
		}
		result := reader.Dynctl("plan", "deploy", "--out", "plan.json", "--format", "markdown", "--detailed-exitcode").Exits(2).Omits(token)
		writer.Write("plan.json", reader.Read("plan.json"))
		return result
	}
	merge := func() {
		t.Helper()
		writer.Dynctl("apply", "plan.json").Exits(0).Omits(token)
		reader.Dynctl("plan", "deploy", "--detailed-exitcode").Exits(0).Says("secret.hf")
		writer.Dynctl("plan", "deploy", "--detailed-exitcode").Exits(0)
	}
	replicas := func() string {
		return harness.Field(admin.Get(harness.Graph, "chat"), "spec.components.decode.replicas")
	}

	plan().Says("graph.chat")
	reader.With("HF_TOKEN", token).Dynctl("apply", "plan.json").Exits(1)
	merge()
	if replicas() != "1" || harness.Field(admin.Get(harness.Secret, "hf"), "data.HF_TOKEN") == "" {
		t.Fatal("the first merge did not make the graph and its Secret")
	}

	// A change, a replaced Job and a prune.
	admin.Edit("deploy/main.hcl", "replicas = 1", "replicas = 2")
	admin.Edit("deploy/main.hcl", "enabled = true", "enabled = false")
	admin.Edit("deploy/main.hcl", "token  = secret.hf", "token  = secret.hf\n  revision = \"c1899de\"")
	plan().Says("replicas", "manifest.settings")
	merge()
	if replicas() != "2" || admin.Exists(harness.ConfigMap, "settings") {
		t.Fatal("the second merge did not scale and prune")
	}

	// What was edited after the review is not covered by it.
	admin.Edit("deploy/main.hcl", "replicas = 2", "replicas = 3")
	plan()
	admin.Patch("kubectl-edit", harness.Graph, "chat", `[{op: add, path: /spec/env, value: [{name: DYN_LOG, value: debug}]}]`)
	writer.Dynctl("apply", "plan.json").Exits(1).Says("graph.chat")
	if replicas() != "2" {
		t.Fatal("a stale plan was applied")
	}
	reader.Dynctl("drift", "deploy").Exits(2).Says("DYN_LOG")
	plan().Says("DYN_LOG")
	merge()

	writer.Dynctl("destroy", "deploy", "--auto-approve").Exits(0)
	if admin.Exists(harness.Graph, "chat") {
		t.Error("the writer could not destroy the stack")
	}
	stored := readerProxy.Requests().Where(func(r harness.Request) bool {
		return (r.Writes() || r.Resource == "secrets") && r.Status != 0 && r.Status < http.StatusBadRequest
	})
	if len(stored) > 0 {
		t.Errorf("the reader wrote, or read a Secret:%v", stored)
	}
}

func TestTheActionsScriptPlansAppliesAndKeepsInputsInert(t *testing.T) {
	t.Parallel()
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("SKIPPED: needs bash")
	}
	dynctl, err := harness.Binary()
	harness.Check(t, err)
	e := harness.New(t, harness.Default)

	var action struct {
		Runs struct{ Steps []struct{ ID, Run string } }
	}
	harness.Check(t, yaml.Unmarshal([]byte(e.Read(harness.Root("action.yml"))), &action))
	for _, step := range action.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("step %s interpolates into its script", step.ID)
		}
		if step.ID == "run" {
			e.Write("step.sh", step.Run)
		}
	}

	const awkward = `a b; $(touch ran) "c"`
	e.Write("my deploy/main.hcl", `
variable "note" {}
stack {
  name      = "action"
  namespace = "$NS"
}
manifest "settings" {
  object = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "settings" }, data = { note = var.note } }
}`)
	temp := e.In("temp").Dir
	step := func(command, planFile, args string, code int, output string) {
		t.Helper()
		job := e.Using("absent")
		for name, value := range map[string]string{
			"PATH":        filepath.Dir(dynctl) + string(filepath.ListSeparator) + os.Getenv("PATH"),
			"RUNNER_TEMP": temp, "GITHUB_OUTPUT": e.Write("output", ""), "GITHUB_STEP_SUMMARY": e.Write("summary", ""),
			"INPUT_COMMAND": command, "INPUT_DIRECTORY": "my deploy", "INPUT_PLAN_FILE": planFile, "INPUT_ARGS": args,
			"INPUT_KUBECONFIG": e.Read(e.Cluster.Kubeconfig),
		} {
			job = job.With(name, value)
		}
		job.StartProgram(bash, "--noprofile", "--norc", "-eo", "pipefail", "step.sh").Wait().Exits(code)
		if got := e.Read("output"); !strings.Contains(got, output) {
			t.Fatalf("%s: want the output %q, got %q", command, output, got)
		}
	}

	variable := "--var=note=" + awkward + "\n"
	step("validate", "", variable, 0, "")
	step("plan", "saved plan.json", variable, 0, "changes=true")
	if summary := e.Read("summary"); !strings.Contains(summary, "manifest.settings") {
		t.Errorf("the job's summary lacks the plan:\n%s", summary)
	}
	step("apply", "saved plan.json", "", 0, "")
	step("plan", "", variable, 0, "changes=false")
	if got := harness.Field(e.Get(harness.ConfigMap, "settings"), "data.note"); got != awkward {
		t.Errorf("the variable arrived as %q", got)
	}
	e.Patch("kubectl-edit", harness.ConfigMap, "settings", "data: {note: edited}")
	step("drift", "", variable, 0, "changes=true")
	step("apply", "", variable, 0, "")
	step("drift", "", variable, 0, "changes=false")
	step("plan", "", "--no-such-flag", 1, "")
	step("destroy", "", variable, 1, "")
	if left, _ := filepath.Glob(filepath.Join(temp, "kubeconfig*")); len(left) > 0 {
		t.Errorf("the step left credentials behind: %v", left)
	}
}
