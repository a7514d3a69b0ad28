package acceptance

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"dynctl/acceptance/internal/harness"
)

// withoutMetadata is what adopting an object must leave as it is.
func withoutMetadata(o *unstructured.Unstructured) map[string]any {
	kept := o.DeepCopy().Object
	kept["metadata"] = map[string]any{"uid": o.GetUID(), "generation": o.GetGeneration()}
	// A Deployment's generation counts its annotations too, where dynctl keeps its hash.
	if o.GetKind() == "Deployment" {
		kept["metadata"] = o.GetUID()
	}
	delete(kept, "status")
	return kept
}

// liveRoundTrip applies objects with kubectl, imports those that the server
// accepts, and adopts them. It returns how many those are.
func liveRoundTrip(t *testing.T, objects []*unstructured.Unstructured, flavour harness.Flavour) int {
	e := harness.New(t, flavour)
	var documents []string
	for _, o := range objects {
		o.SetNamespace("")
		text, err := yaml.Marshal(o.Object)
		harness.Check(t, err)
		documents = append(documents, string(text))
	}
	e.Write("input.yaml", strings.Join(documents, "---\n"))
	applied := e.Kubectl("apply", "-f", "input.yaml", "-o", "name")
	if applied.Code != 0 {
		t.Logf("the server refused some:\n%s", applied.Stderr)
	}
	names := strings.Fields(applied.Stdout)
	importAll := func() harness.Result {
		e.Write("stack/main.hcl", e.Dynctl(append([]string{"import", "--namespace", e.NS}, names...)...).Exits(0).Stdout)
		return e.Dynctl("validate", "stack")
	}
	if len(names) == 0 {
		return 0
	}
	// The server takes placeholders in places where it checks nothing, and dynctl does.
	if result := importAll(); result.Code != 0 {
		names = slices.DeleteFunc(names, func(name string) bool {
			refused := regexp.MustCompile(`(?m)^Error: .*\n(.+\n)*?  \w+\.` + strings.ReplaceAll(path.Base(name), "-", "_") + ":").MatchString(result.Stderr)
			if refused {
				t.Logf("%s is left out, since it is not valid", name)
			}
			return refused && placeholder.MatchString(e.Kubectl("get", name, "-o", "jsonpath={.spec}").Stdout)
		})
		importAll().Exits(0)
	}
	read := func() (live []map[string]any) {
		for _, o := range objects {
			kind := harness.Kind(o.GetAPIVersion() + "/" + o.GetKind())
			for _, name := range names {
				if strings.HasPrefix(name, strings.ToLower(o.GetKind())) && strings.HasSuffix(name, "/"+o.GetName()) {
					live = append(live, withoutMetadata(e.Get(kind, o.GetName())))
				}
			}
		}
		return live
	}
	before := read()
	if len(before) < len(names) {
		t.Fatalf("only %d of %v were read", len(before), names)
	}
	e.Dynctl("apply", "stack", "--adopt", "--auto-approve").Exits(0)
	if diff := cmp.Diff(before, read()); diff != "" {
		t.Errorf("adopting changed the objects (-before +after):\n%s\n%s", diff, e.Read("stack/main.hcl"))
	}
	e.Dynctl("plan", "stack", "--detailed-exitcode").Exits(0)
	requireBothVersions(t, e.Read("stack/main.hcl"))
	return len(names)
}

var (
	graphBlock   = regexp.MustCompile(`(?ms)^graph "\w+" \{\n.*?^\}\n\n?`)
	versionBound = regexp.MustCompile(`\b(patch +=|ingress \{)`)
	versionPin   = regexp.MustCompile(`(?m)^  api_version .*\n`)
)

// requireBothVersions has the real CRDs of each version judge the graphs that
// are written without anything that belongs to one.
func requireBothVersions(t *testing.T, hcl string) {
	// Only a heredoc that is not indented could end a match early.
	graphs := slices.DeleteFunc(graphBlock.FindAllString(hcl, -1), func(block string) bool {
		return versionBound.MatchString(block) || strings.Contains(block, "<<EOT")
	})
	if len(graphs) == 0 || harness.Default.Resolve() == harness.Compact {
		return
	}
	for _, flavour := range []harness.Flavour{harness.Alpha, harness.Beta} {
		e := harness.New(t, flavour)
		e.Write("main.hcl", "stack {\n  name = \"both\"\n  namespace = \"$NS\"\n}\n"+versionPin.ReplaceAllString(strings.Join(graphs, ""), ""))
		e.Write("graphs.yaml", e.Dynctl("render", "--api-version", string(flavour)).Exits(0).Stdout)
		accepted := e.Kubectl("create", "--dry-run=server", "--validate=strict", "-f", "graphs.yaml", "-o", "name").Exits(0).Stdout
		if n := strings.Count(accepted, "\n"); n != len(graphs) {
			t.Errorf("%s accepted %d of %d graphs", flavour, n, len(graphs))
		}
	}
	t.Logf("%d graphs are valid in both versions", len(graphs))
}

var placeholder = regexp.MustCompile(`\$\{?[A-Z_]+|<[\w -]+>|"\{\}\\*"`)

func importFromCluster(t *testing.T, dir string) {
	var total, adopted atomic.Int64
	t.Cleanup(func() {
		if t.Logf("%d of %d objects were accepted, imported and adopted unchanged", adopted.Load(), total.Load()); adopted.Load()*4 < total.Load()*3 {
			t.Error("that is too few to show anything")
		}
	})
	// Files share a namespace for as long as their names differ, which saves most of the runs.
	type batch struct {
		flavour harness.Flavour
		names   map[string]bool
		objects []*unstructured.Unstructured
	}
	var batches []*batch
	harness.Check(t, filepath.WalkDir(dir, func(file string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(file) != ".yaml" && filepath.Ext(file) != ".yml" {
			return err
		}
		text, err := os.ReadFile(file)
		harness.Check(t, err)
		objects, err := harness.Decode(text)
		for _, o := range objects {
			flavour, id := harness.Default, o.GetKind()+"/"+o.GetName()
			if o.GetKind() == "Secret" {
				continue
			}
			if o.GetKind() == "DynamoGraphDeployment" && o.GetAPIVersion() == "nvidia.com/v1alpha1" {
				flavour = harness.Alpha
			}
			i := 0
			for i < len(batches) && (batches[i].flavour != flavour || batches[i].names[id]) {
				i++
			}
			if i == len(batches) {
				batches = append(batches, &batch{flavour: flavour, names: map[string]bool{}})
			}
			batches[i].names[id], batches[i].objects = true, append(batches[i].objects, o)
		}
		return err
	}))
	for _, b := range batches {
		t.Run(string(b.flavour), func(t *testing.T) {
			t.Parallel()
			n := liveRoundTrip(t, b.objects, b.flavour)
			total.Add(int64(len(b.objects)))
			adopted.Add(int64(n))
		})
	}
}

func TestImportFromClusterChangesNothing(t *testing.T) {
	t.Parallel()
	t.Run("own", func(t *testing.T) { importFromCluster(t, harness.Root("internal", "importer", "testdata")) })
	t.Run("upstream", func(t *testing.T) { importFromCluster(t, harness.Upstream(t, "manifests")) })
}
