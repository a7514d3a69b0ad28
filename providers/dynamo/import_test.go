package dynamo_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"dynctl/internal/importer"
	"dynctl/providers"
	"dynctl/schema"
)

// imported returns a graph's HCL, having checked that it renders back.
func imported(t *testing.T, graph providers.Body) (string, *providers.Stack) {
	t.Helper()
	text, _, err := importer.Import(registry, []providers.Body{graph}, importer.Options{Stack: "s"})
	if err != nil {
		t.Fatal(err)
	}
	stack, diags := loadWith(schema.Options{Files: map[string][]byte{"main.hcl": text}})
	if diags.HasErrors() {
		t.Fatalf("%v\n%s", diags, text)
	}
	if got, want := toYAML(t, stack.Objects[0].Body["spec"]), toYAML(t, withoutNulls(graph["spec"])); got != want {
		t.Errorf("%s\nrenders\n%s\nnot\n%s", text, got, want)
	}
	if !strings.Contains(string(text), "\ngraph ") || strings.Contains(string(text), "services =") || strings.Contains(string(text), "components =") {
		t.Errorf("the components are not typed:\n%s", text)
	}
	return string(text), stack
}

func withoutNulls(v any) any {
	v = providers.Copy(v)
	providers.Walk(v, func(_ providers.Path, item any) bool {
		m, _ := item.(providers.Body)
		for key := range m {
			if m[key] == nil {
				delete(m, key)
			}
		}
		return true
	})
	return v
}

func TestOurOwnRendersImport(t *testing.T) {
	files, _ := filepath.Glob("testdata/render/*.yaml")
	graphs := 0
	for _, file := range files {
		for _, doc := range documents(t, read(t, file)) {
			if doc["kind"] == graphKind.Name {
				graphs++
				imported(t, doc)
			}
		}
	}
	if graphs < 11 {
		t.Errorf("only %d graphs", graphs)
	}
}

func TestImportHoistsAndKeepsSpellings(t *testing.T) {
	text, _ := imported(t, body(t, read(t, "testdata/import/graph.yaml")))
	if want := read(t, "testdata/import/graph.hcl"); text != want {
		t.Errorf("got\n%s", text)
	}
}

func TestImportOfAwkwardComponents(t *testing.T) {
	for _, component := range []string{
		`{name: w, type: worker}`,
		`{name: w, podTemplate: {spec: {containers: [{name: main}]}}}`,
		`{name: w, type: worker, podTemplate: {spec: {containers: [{name: side, image: s}, {name: main, image: i}]}}}`,
		`{name: w, type: worker, podTemplate: {spec: {containers: [{name: main, image: i, args: [], env: []}], imagePullSecrets: [{name: a}, {name: a}]}}}`,
		`{name: w, type: decode, podTemplate: {spec: {containers: [{name: main, command: [python3, -m, dynamo.vllm], args: [--b, "01", --a, --a]}]}}}`,
		`{name: w, type: worker, podTemplate: {spec: {containers: [{name: main, volumeMounts: [{name: b, mountPath: /b}, {name: a, mountPath: /a}]}],
			volumes: [{name: a, configMap: {name: a}}, {name: b, configMap: {name: b}}]}}}`,
	} {
		imported(t, body(t, `{apiVersion: `+beta+`, kind: DynamoGraphDeployment, metadata: {name: g}, spec: {backendFramework: vllm, components: [`+strings.ReplaceAll(component, "\t", " ")+`]}}`))
	}
}

func TestModelsImportTyped(t *testing.T) {
	for spec, want := range map[string]string{
		`{modelName: org/m, baseModelName: org/m, modelType: base}`:                          `source = "org/m"`,
		`{modelName: sql, baseModelName: org/m, modelType: lora, source: {uri: "s3://b/a"}}`: `served_name = "sql"`,
		`{modelName: org/m, baseModelName: org/m}`:                                           "modelType = null",
	} {
		text, _, err := importer.Import(registry, []providers.Body{body(t, `{apiVersion: `+alpha+`, kind: DynamoModel, metadata: {name: m}, spec: `+spec+`}`)}, importer.Options{})
		if err != nil {
			t.Fatal(err)
		}
		holds(t, string(text), `model "m"`, want)
	}
}

func TestUpstreamGraphsImportAndPass(t *testing.T) {
	root, graphs := upstream(t, "manifests"), 0
	err := filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.Contains(filepath.Ext(file), "ml") {
			return err
		}
		for _, doc := range documents(t, read(t, file)) {
			if doc["kind"] != graphKind.Name {
				continue
			}
			graphs++
			_, stack := imported(t, doc)
			graph := stack.Objects[0].Body
			for _, f := range graphKind.Check(graph) {
				if found, _ := f.Path.Get(graph).(string); !f.Warning && !strings.HasPrefix(found, "${") {
					t.Errorf("%s is refused, and not for a placeholder: %s", file, f.Detail)
				}
			}
		}
		return nil
	})
	if err != nil || graphs < 103 {
		t.Errorf("%d graphs: %v", graphs, err)
	}
}
