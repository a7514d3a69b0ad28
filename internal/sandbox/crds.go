package sandbox

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	yamlstream "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"
)

//go:embed kinds.yaml
var kindsYAML []byte

// kind is an entry of kinds.yaml: what differs between two of our CRDs.
type kind struct {
	Group, Version, Kind, Plural string
	ShortNames                   []string
	Scale, Columns, Spec, Status json.RawMessage
}

// CompactCRDs returns the sandbox's own CRDs for the Dynamo, ModelExpress and Akri kinds, as JSON.
// Each serves one version, so none needs a conversion webhook.
func CompactCRDs() ([][]byte, error) {
	var file struct{ Kinds []kind }
	if err := yaml.Unmarshal(kindsYAML, &file); err != nil {
		return nil, err
	}
	crds := make([][]byte, len(file.Kinds))
	for i, k := range file.Kinds {
		var err error
		if crds[i], err = json.Marshal(k.crd()); err != nil {
			return nil, err
		}
	}
	return crds, nil
}

func (k kind) crd() map[string]any {
	type object = map[string]any
	properties, subresources := object{"spec": k.Spec}, object{}
	if k.Status != nil {
		properties["status"], subresources["status"] = k.Status, object{}
	}
	if k.Scale != nil {
		subresources["scale"] = k.Scale
	}
	return object{
		"apiVersion": "apiextensions.k8s.io/v1",
		"kind":       "CustomResourceDefinition",
		"metadata":   object{"name": k.Plural + "." + k.Group},
		"spec": object{
			"group": k.Group,
			"scope": "Namespaced",
			"names": object{"kind": k.Kind, "singular": strings.ToLower(k.Kind), "plural": k.Plural, "shortNames": k.ShortNames},
			"versions": []object{{
				"name": k.Version, "served": true, "storage": true,
				"subresources": subresources, "additionalPrinterColumns": k.Columns,
				"schema": object{"openAPIV3Schema": object{"type": "object", "properties": properties}},
			}},
		},
	}
}

// InstallCRDs creates those CRDs that the cluster lacks, changes none that it has, and waits until
// all are served. Each file is YAML or JSON, of one or more documents.
func InstallCRDs(ctx context.Context, config *rest.Config, files [][]byte) error {
	api, err := newAPI(config)
	if err != nil {
		return err
	}
	var crds []json.RawMessage
	for _, file := range files {
		for decoder := yamlstream.NewYAMLOrJSONDecoder(bytes.NewReader(file), 4096); ; {
			var crd json.RawMessage
			if err := decoder.Decode(&crd); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return fmt.Errorf("read a CRD: %w", err)
			}
			if len(crd) > 0 && string(crd) != "null" {
				crds = append(crds, crd)
			}
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, crd := range crds {
		group.Go(func() error { return installCRD(ctx, api, crd) })
	}
	return group.Wait()
}

type (
	named      struct{ Name string }
	crdVersion struct {
		Name   string
		Served bool
	}
	crdSummary struct {
		Metadata named
		Spec     struct {
			Group    string
			Names    struct{ Plural string }
			Versions []crdVersion
		}
	}
)

func installCRD(ctx context.Context, api apiClient, body []byte) error {
	const path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	var crd crdSummary
	if err := json.Unmarshal(body, &crd); err != nil {
		return fmt.Errorf("read a CRD: %w", err)
	}
	name := crd.Metadata.Name
	err := api.call(ctx, http.MethodPost, path, body, nil)
	if errors.Is(err, errExists) {
		crd = crdSummary{}
		err = api.call(ctx, http.MethodGet, path+"/"+name, nil, &crd)
	}
	if err != nil {
		return fmt.Errorf("create the CRD %s: %w", name, err)
	}
	served := slices.IndexFunc(crd.Spec.Versions, func(v crdVersion) bool { return v.Served })
	if served < 0 {
		return nil
	}
	// Discovery lists a kind only once it is established, and is where clients look for it.
	return poll(ctx, name, func(ctx context.Context) error {
		var list struct{ Resources []named }
		if err := api.call(ctx, http.MethodGet, "/apis/"+crd.Spec.Group+"/"+crd.Spec.Versions[served].Name, nil, &list); err != nil {
			return err
		}
		if !slices.Contains(list.Resources, named{crd.Spec.Names.Plural}) {
			return errors.New("it is not established")
		}
		return nil
	})
}
