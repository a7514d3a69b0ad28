package dynamo_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"dynctl/providers"
	"dynctl/providers/internal/revision"
	"dynctl/schema"
)

// A difference from a golden file restarts users' workers on upgrade. Add files;
// never change one. A missing one is written, and fails once for review.
func TestRendersAreKeptForEver(t *testing.T) {
	files, _ := filepath.Glob("testdata/render/*.hcl")
	if len(files) == 0 {
		t.Fatal("no fixtures")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			stack := render(t, read(t, file))
			if diags := stack.Check(); len(diags) > 0 {
				t.Error(diags)
			}
			var docs []string
			for _, o := range stack.Objects {
				if o.Key.Kind != "Secret" {
					docs = append(docs, toYAML(t, o.Body))
				}
				if len(o.Versions) > 1 {
					other, err := o.Render(alpha, nil)
					if err != nil {
						t.Fatal(err)
					}
					equal(t, "findings in v1alpha1", o.Kind.Check(other), []providers.Finding(nil))
					docs = append(docs, toYAML(t, other))
				}
			}
			got, golden := strings.Join(docs, "---\n"), strings.TrimSuffix(file, ".hcl")+".yaml"
			if _, err := os.Stat(golden); err != nil {
				t.Fatalf("wrote %s: %v", golden, os.WriteFile(golden, []byte(got), 0o644))
			}
			if got != read(t, golden) {
				t.Errorf("the render differs from %s:\n%s", golden, got)
			}
		})
	}
}

func TestExamplesAreCleanAndCanonical(t *testing.T) {
	names := []string{"quickstart", "lora", "environments"}
	for _, backend := range []string{"vllm", "sglang", "trtllm"} {
		names = append(names, backend+"-aggregated", backend+"-disaggregated")
	}
	for _, name := range names {
		dir := filepath.Join("..", "..", "examples", name)
		stack, diags := loadWith(schema.Options{Dir: dir})
		if diags = append(diags, stack.Check()...); len(diags) > 0 {
			t.Fatalf("%s: %v", name, diags)
		}
		var cluster facts
		for _, o := range stack.Objects {
			cluster.declared = append(cluster.declared, o.Body)
		}
		if found := graphKind.Foresee(find(t, stack, graphKind.Name).Body, cluster); len(found) > 0 {
			t.Errorf("%s: %v", name, found)
		}
		if text := read(t, filepath.Join(dir, "main.hcl")); string(hclwrite.Format([]byte(text))) != text {
			t.Errorf("%s is not in canonical layout", name)
		}
	}
}

func TestObjectsAreOrdered(t *testing.T) {
	stack := render(t, read(t, "testdata/render/trtllm.hcl"))
	graph, job, config := find(t, stack, graphKind.Name), find(t, stack, "Job"), find(t, stack, "ConfigMap")
	equal(t, "the Job follows", job.After, []providers.Key{find(t, stack, "PersistentVolumeClaim").Key})
	equal(t, "the Job reruns", job.Rerun, true)
	equal(t, "the graph awaits", graph.Awaits, []providers.Key{job.Key})
	equal(t, "the graph follows its ConfigMap", slices.Contains(graph.After, config.Key), true)
	equal(t, "the ConfigMap's user", config.UsedBy, graph.Key)
}

func TestAPinnedGraphHasOneVersion(t *testing.T) {
	graph := find(t, render(t, read(t, "testdata/render/pinned.hcl")), graphKind.Name)
	if _, err := graph.Render(beta, nil); err == nil || len(graph.Versions) > 0 {
		t.Errorf("a v1alpha1 graph rendered as v1beta1; versions %v", graph.Versions)
	}
}

func TestSecretRevisionsRollTheGraph(t *testing.T) {
	stack := render(t, `
		secret "hf" { from_env = ["HF_TOKEN"] }
		secret "key" { data = { k = "value" } }
		secret "unused" { data = { k = "value" } }
		model "m" {
			source = "org/m"
			token  = secret.hf
		}
		graph "g" {
			backend = "vllm"
			model   = model.m
			env     = { K = secret_key(secret.key, "k") }
			worker "w" {}
		}`)
	graph := find(t, stack, graphKind.Name)
	equal(t, "inputs", fmt.Sprint(graph.Inputs), "[Secret ns/hf Secret ns/key]")
	for _, c := range []struct {
		hf, key int
		want    any
	}{{0, 0, nil}, {2, 0, "hf=2"}, {2, 1, "hf=2,key=1"}} {
		var cluster facts
		for name, n := range map[string]int{"hf": c.hf, "key": c.key, "unused": 7} {
			cluster.declared = append(cluster.declared, body(t, fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {namespace: ns, name: %s, annotations: {%s: "%d"}}}`, name, revision.Annotation, n)))
		}
		for _, version := range graph.Versions {
			got, err := graph.Render(version, cluster)
			if err != nil {
				t.Fatal(err)
			}
			equal(t, version, graph.Follows[0].Get(got), c.want)
			equal(t, "spec.annotations exists", providers.Field[any](got, "spec", "annotations") != nil, c.want != nil)
		}
	}
}

func TestSensitiveValuesStaySensitiveInJSONFlags(t *testing.T) {
	graph := find(t, render(t, `
		variable "key" {
			default   = "quo\"ted-key"
			sensitive = true
		}
		graph "g" {
			backend = "vllm"
			worker "w" { flags = { auth = { key = var.key } } }
		}`), graphKind.Name)
	equal(t, "sensitive paths", fmt.Sprint(graph.Sensitive(graph.Body)), "[spec.components[name=w].podTemplate.spec.containers[name=main].args]")
}

func TestTheDownloadTakesUserTextAsArguments(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	const source, rev = "-org/m'; echo `hi` $HOME \"", "a b; false"
	job := find(t, render(t, fmt.Sprintf("model \"m\" {\nsource = %q\nrevision = %q\ncache { size = \"1Gi\" }\n}", source, rev)), "Job")
	container := path(t, "spec.template.spec.containers[0]").Get(job.Body)
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "hf"), []byte("#!/bin/sh\nprintf '%s\\n' \"$@\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("/bin/sh", "-c", fmt.Sprint(path(t, "args[0]").Get(container)))
	cmd.Env = []string{"PATH=" + dir}
	for _, v := range providers.Field[[]any](container, "env") {
		cmd.Env = append(cmd.Env, providers.Field[string](v, "name")+"="+providers.Field[string](v, "value"))
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatal(err, string(out))
	}
	equal(t, "arguments", string(out), "download\n--revision="+rev+"\n--\n"+source+"\n")
}

func TestEverythingIsDocumented(t *testing.T) {
	var visit func(s *schema.Spec)
	visit = func(s *schema.Spec) {
		if s.Doc == "" || slices.ContainsFunc(s.Attrs, func(a schema.Attr) bool { return a.Doc == "" }) {
			t.Errorf("%s or one of its attributes has no Doc", s.Type)
		}
		for _, child := range s.Blocks {
			visit(child)
		}
	}
	for _, s := range registry.Specs {
		visit(s)
	}
}

func BenchmarkGraph(b *testing.B) {
	files := map[string][]byte{"main.hcl": []byte(read(b, "testdata/render/vllm.hcl") + "stack {\nname = \"s\"\nnamespace = \"ns\"\n}\n")}
	config, diags := schema.Load(schema.Options{Files: files, Specs: registry.Specs, Functions: registry.Functions})
	if diags.HasErrors() {
		b.Fatal(diags)
	}
	for b.Loop() {
		stack, _ := registry.Render(config)
		_ = stack.Check()
		graph := find(b, stack, graphKind.Name).Body
		graphKind.Needs(graph)
		graphKind.Foresee(graph, facts{})
		graphKind.GPUs(graph)
	}
}
