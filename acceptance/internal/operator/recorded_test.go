package operator

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"
)

var upstream = filepath.Join("..", "..", "..", "..", "shared", "upstream")

func needUpstream(t *testing.T) {
	t.Helper()
	if _, err := os.Stat(upstream); err != nil {
		t.Skipf("SKIPPED: the recordings of the real operator are not at hand: %v", err)
	}
}

func recorded(t *testing.T, name string) []object {
	t.Helper()
	needUpstream(t)
	files, _ := filepath.Glob(filepath.Join(upstream, "recorded", name+"*.yaml"))
	if len(files) == 0 {
		t.Fatalf("no recording %s", name)
	}
	data, err := os.ReadFile(files[len(files)-1])
	must(t, err)
	// The recordings are YAML 1.2, where N is a string.
	data = bytes.ReplaceAll(data, []byte("name: N\n"), []byte("name: 'N'\n"))
	var documents []object
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(data)); ; {
		var loose, document object
		err := decoder.Decode(&loose)
		if errors.Is(err, io.EOF) {
			return documents
		}
		must(t, err)
		must(t, json.Unmarshal(encode(loose), &document))
		documents = append(documents, document)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var volatile = regexp.MustCompile(`-[0-9a-f]{8}\b|\d{4}-\d\d-\d\dT[\d:]{8}Z`)

// agree compares the given dotted paths, apart from hashes and times.
func agree(t *testing.T, want, got object, paths ...string) {
	t.Helper()
	for _, path := range paths {
		view := func(o object) (v any) {
			must(t, json.Unmarshal(volatile.ReplaceAll(encode(at(o, strings.Split(path, ".")...)), nil), &v))
			return v
		}
		if diff := cmp.Diff(view(want), view(got)); diff != "" {
			t.Errorf("%s differs (-recorded +stand-in):\n%s", path, diff)
		}
	}
}

func TestConversionMatchesRecordings(t *testing.T) {
	for _, version := range []string{"v1alpha1", "v1beta1"} {
		own, other := recorded(t, version+"-03-ready")[0], recorded(t, version+"-03-ready-read")[0]
		for _, pair := range [][2]object{{own, other}, {other, own}} {
			want, got := clone(pair[1]), convert(pair[0], text(pair[1], "apiVersion"))
			for _, o := range []object{want, got} {
				o["saved"] = unstash(o, graphSpecKey)
				for name := range child(o, "spec", "services") {
					for _, mount := range objects(at(o, "spec", "services", name, "volumeMounts")) {
						delete(mount, "useAsCompilationCache") // The schema's default, added after conversion.
					}
				}
			}
			agree(t, want, got, "spec", "status", "saved")
		}
	}
}
