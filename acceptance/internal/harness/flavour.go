package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"dynctl/internal/sandbox"
)

// Flavour says which CRDs a cluster holds.
type Flavour string

// The real CRDs come without their conversion webhook, so each graph version gets a cluster of its own.
const (
	// Default is Beta where the real CRDs are at hand, and otherwise Compact.
	Default Flavour = "default"
	// Compact is the sandbox's own CRDs, with graphs in v1beta1.
	Compact Flavour = "compact"
	// Beta is the real CRDs, with graphs in v1beta1 only.
	Beta Flavour = "v1beta1"
	// Alpha is the real CRDs, with graphs in v1alpha1 only.
	Alpha Flavour = "v1alpha1"
	// Unmodified is the real CRDs as published, which lose a v1beta1 graph's spec.
	Unmodified Flavour = "unmodified"
	// Bare has no CRDs.
	Bare Flavour = "bare"
)

// ErrNoRealCRDs is the error of a flavour that needs files which are not part of the repository.
var ErrNoRealCRDs = errors.New("the real CRDs are not in ../shared/upstream/crds")

func realFiles() []string {
	files, _ := filepath.Glob(Root("..", "shared", "upstream", "crds", "*.yaml"))
	return files
}

// Resolve turns Default into the flavour that it stands for here.
func (f Flavour) Resolve() Flavour {
	switch {
	case f != Default:
		return f
	case len(realFiles()) > 0:
		return Beta
	}
	return Compact
}

// CRDs returns the flavour's CRDs as JSON.
func (f Flavour) CRDs() ([][]byte, error) {
	switch f = f.Resolve(); f {
	case Bare:
		return [][]byte{}, nil
	case Compact:
		return sandbox.CompactCRDs()
	case Beta, Alpha, Unmodified:
	default:
		return nil, fmt.Errorf("unknown flavour %q", f)
	}
	crds, err := realCRDs()
	if err != nil || f == Unmodified {
		return crds, err
	}
	crds = slices.Clone(crds)
	for i := range crds {
		if crds[i], err = keepVersion(crds[i], string(f)); err != nil {
			return nil, err
		}
	}
	return crds, nil
}

var realCRDs = sync.OnceValues(func() ([][]byte, error) {
	var crds [][]byte
	for _, file := range realFiles() {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		objects, err := Decode(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for _, object := range objects {
			crd, err := object.MarshalJSON()
			if err != nil {
				return nil, err
			}
			crds = append(crds, crd)
		}
	}
	if crds == nil {
		return nil, ErrNoRealCRDs
	}
	return crds, nil
})

// keepVersion leaves a CRD that lacks the version as it is.
func keepVersion(data []byte, name string) ([]byte, error) {
	var crd map[string]any
	if err := json.Unmarshal(data, &crd); err != nil {
		return nil, err
	}
	spec, _ := crd["spec"].(map[string]any)
	versions, _ := spec["versions"].([]any)
	for _, v := range versions {
		if version, _ := v.(map[string]any); version["name"] == name {
			version["storage"], version["deprecated"] = true, false
			delete(version, "deprecationWarning")
			spec["versions"] = []any{version}
		}
	}
	return json.Marshal(crd)
}

// Decode parses a stream of YAML or JSON objects.
func Decode(data []byte) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(data), 4096); ; {
		var document json.RawMessage
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if len(document) == 0 || string(document) == "null" {
			continue
		}
		object := new(unstructured.Unstructured)
		if err := object.UnmarshalJSON(document); err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
}
