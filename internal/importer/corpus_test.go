package importer

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"dynctl/providers"
	"dynctl/schema"
)

const upstream = "../../../shared/upstream/manifests"

// manifests returns the text of the YAML files below a directory, by path.
func manifests(t *testing.T, dir string) (paths []string, texts map[string]string) {
	t.Helper()
	if _, err := os.Stat(dir); err != nil {
		fmt.Fprintf(os.Stderr, "SKIPPED %s: %v\n", t.Name(), err)
		t.Skip(err)
	}
	texts = map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if ext := filepath.Ext(path); err != nil || ext != ".yaml" && ext != ".yml" {
			return err
		}
		text, err := schema.ReadText(path)
		name, _ := filepath.Rel(dir, path)
		paths, texts[name] = append(paths, name), string(text)
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatal("no manifests: ", err)
	}
	return paths, texts
}

func forEachCorpus(t *testing.T, test func(t *testing.T, paths []string, texts map[string]string)) {
	for name, dir := range map[string]string{"own": "testdata", "upstream": upstream} {
		t.Run(name, func(t *testing.T) {
			paths, texts := manifests(t, dir)
			test(t, paths, texts)
		})
	}
}

var (
	comment = regexp.MustCompile(`(?m)^\s*#.*\n`)
	filled  = regexp.MustCompile(`(?m)^.*\S`)
)

// isTyped is false for a graph that is all patch.
func isTyped(b *schema.Block) bool {
	return b.Type == "device" || b.Type == "graph" && len(b.Blocks) > 0
}

func TestCorpusRendersBack(t *testing.T) {
	forEachCorpus(t, func(t *testing.T, paths []string, texts map[string]string) {
		var objects, candidates, typed, yamlLines, hclLines, yamlFilled, hclFilled int
		for _, path := range paths {
			t.Run(path, func(t *testing.T) {
				hcl, _ := importText(t, texts[path], Options{})
				rendered := rendersAs(t, hcl, decode(t, texts[path]))
				config, _, _ := load(hcl)
				for i, o := range rendered {
					if objects++; o.Key.Kind == "DynamoGraphDeployment" || o.Key.Kind == "Configuration" {
						if candidates++; isTyped(config.Blocks[i+1]) {
							typed++
						} else {
							t.Logf("%s is not typed", o.Key)
						}
					}
				}
				bare := comment.ReplaceAllString(texts[path], "")
				yamlLines, yamlFilled = yamlLines+strings.Count(bare, "\n"), yamlFilled+len(filled.FindAllString(bare, -1))
				hclLines, hclFilled = hclLines+strings.Count(hcl, "\n"), hclFilled+len(filled.FindAllString(hcl, -1))
			})
		}
		t.Logf("%d files, %d objects; %d of %d graphs and devices typed; %d lines of HCL for %d of YAML (without blank lines, %d for %d)",
			len(paths), objects, typed, candidates, hclLines, yamlLines, hclFilled, yamlFilled)
		if typed*100 < candidates*95 || hclLines >= yamlLines {
			t.Error("too few blocks are typed, or the HCL is no shorter")
		}
	})
}

func usesPatch(b *schema.Block) bool {
	return b.Get("patch").IsSet() || b.Type == "ingress" || slices.ContainsFunc(b.Blocks, usesPatch)
}

var pin = regexp.MustCompile(`(?m)^  api_version += ".*"\n`)

func TestTypedGraphsRenderInBothVersions(t *testing.T) {
	forEachCorpus(t, func(t *testing.T, paths []string, texts map[string]string) {
		portable := 0
		for _, path := range paths {
			bodies, _ := Read(path, []byte(texts[path]))
			for _, body := range bodies {
				hcl, _, _ := Import(registry, []providers.Body{body}, Options{Namespace: "x"})
				config, pinned, _ := load(string(hcl))
				if b := config.Blocks[1]; b.Type != "graph" || usesPatch(b) || pinned.Check().HasErrors() {
					continue
				}
				portable++
				for _, version := range []string{"v1alpha1", "v1beta1"} {
					_, stack, err := load(pin.ReplaceAllString(string(hcl), "  api_version = \""+version+"\"\n"))
					if err != nil || stack.Objects[0].Body["apiVersion"] != "nvidia.com/"+version {
						t.Errorf("%s does not render in %s: %v", path, version, err)
					} else if diags := stack.Check(); diags.HasErrors() {
						t.Errorf("%s is not valid in %s: %v", path, version, diags)
					}
				}
			}
		}
		if t.Logf("%d valid graphs need no patch of one version", portable); portable == 0 {
			t.Fail()
		}
	})
}

var oddValues = []any{
	"", "0.5", "1024Mi", "007", "true", "null", "${X} $${Y} %{if} %%{ $$${", "a\nb", "a\n  b\n\n", "  indented\n  all\n", "EOT\n\t\nx\n", "cr\r\n", "e\u0301 \x1b[0m 👍",
	int64(0), int64(-1), int64(9007199254740993), 0.1, 1e-9, 1e300, true, false,
	providers.Body{}, []any{}, []any{"x", int64(1)}, providers.Body{"for": "x", "a.b/c": providers.Body{}, "": "empty", "${k}": []any{[]any{}}},
}

// mutate changes one random place below spec or data.
func mutate(r *rand.Rand, body providers.Body) providers.Body {
	var places []providers.Path
	providers.Walk(body, func(at providers.Path, _ any) bool {
		if len(at) > 0 && (at[0].Name == "spec" || at[0].Name == "data") {
			places = append(places, slices.Clone(at))
		}
		return true
	})
	if len(places) == 0 {
		return body
	}
	slices.SortFunc(places, providers.Path.Compare)
	at, odd := places[r.IntN(len(places))], oddValues[r.IntN(len(oddValues))]
	list, _ := at.Get(body).([]any)
	_, isMap := at.Get(body).(providers.Body)
	switch choice := r.IntN(4); {
	case choice == 0:
		return at.With(body, nil)
	case choice == 1 && len(list) > 0:
		return at.With(body, append(slices.Clone(list[1:]), list[0]))
	case choice == 2 && len(list) > 0:
		return at.With(body, append(slices.Clone(list), list[0]))
	case choice < 3 && isMap:
		return at.Field("newField").With(body, odd)
	}
	return at.With(body, odd)
}

func TestMutatedManifestsRenderBack(t *testing.T) {
	forEachCorpus(t, func(t *testing.T, paths []string, texts map[string]string) {
		var bodies []providers.Body
		for _, path := range paths {
			bodies = append(bodies, decode(t, texts[path])...)
		}
		bodies = slices.DeleteFunc(bodies, func(b providers.Body) bool { return b["kind"] == "Secret" })
		r := rand.New(rand.NewPCG(1, 2))
		for range 400 {
			body := bodies[r.IntN(len(bodies))]
			for range 1 + r.IntN(3) {
				body = mutate(r, body)
			}
			hcl, _, err := Import(registry, []providers.Body{body}, Options{})
			if err != nil {
				t.Fatalf("%v\n%s", err, escapedYAML(body, ""))
			}
			rendersAs(t, string(hcl), []providers.Body{body})
		}
	})
}
