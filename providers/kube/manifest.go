package kube

import (
	"cmp"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"dynctl/providers"
	"dynctl/providers/internal/patch"
	"dynctl/schema"
)

func manifestBlock() *providers.Block {
	// A block is read when it is evaluated, for its name, and kept until it is rendered.
	var pending sync.Map
	return &providers.Block{
		Spec: &schema.Spec{
			Type: "manifest", Label: "name",
			Doc: "Objects of any kind. Names come from the documents, and `manifest.NAME.name` is the first one's. A document's own namespace holds. `patch` goes on every object.",
			Attrs: []schema.Attr{
				{Name: "yaml", Type: schema.String, Doc: "One or many documents, or a List, usually from `file(...)`. It is never templated. Output of `kubectl get -o yaml` loses what the cluster added."},
				{Name: "object", Type: schema.Any, Doc: "One object, or a list of them, in Kubernetes' own field names."},
			},
			Export: func(b *schema.Block) map[string]string {
				r := read(b)
				pending.Store(b, r)
				if len(r.documents) == 0 {
					return nil
				}
				return map[string]string{"name": providers.KeyOf(r.documents[0].body).Name}
			},
		},
		Peers: true,
		Render: func(b *schema.Block, meta providers.Meta) ([]*providers.Object, hcl.Diagnostics) {
			kept, _ := pending.LoadAndDelete(b)
			r, ok := kept.(*reader)
			if !ok {
				r = read(b)
			}
			return manifestObjects(r, meta), r.diags
		},
		Import: importManifest,
	}
}

func manifestObjects(r *reader, meta providers.Meta) []*providers.Object {
	objects := make([]*providers.Object, len(r.documents))
	for i, d := range r.documents {
		if providers.KeyOf(d.body).Namespace == "" {
			providers.Field[providers.Body](d.body, "metadata")["namespace"] = meta.Namespace
		}
		objects[i] = &providers.Object{Body: d.body, Locate: d.locate, Pasted: d.pasted}
	}
	if len(objects) > 1 {
		order(objects, r.block.Get("patch").Map())
	}
	return objects
}

// unordered is the stage of what the engine writes first anyway.
const unordered = 0

// stage puts what pods and bindings need before them.
func stage(o *providers.Object) int {
	key := providers.KeyOf(o.Body)
	switch key.Group + "/" + key.Kind {
	case "/Namespace", "apiextensions.k8s.io/CustomResourceDefinition":
		return unordered
	case "/ServiceAccount", rbacGroup + "/Role", rbacGroup + "/ClusterRole":
		return 1
	case "/ConfigMap", "/Secret", "/PersistentVolumeClaim", rbacGroup + "/RoleBinding", rbacGroup + "/ClusterRoleBinding":
		return 2
	}
	return 3
}

// order sorts objects by stage and has each stage follow the one before. The
// last object of a stage waits for the rest of it and stands for them all, so
// that there are two edges for an object and not one for every pair.
func order(objects []*providers.Object, userPatch providers.Body) {
	slices.SortStableFunc(objects, func(a, b *providers.Object) int { return cmp.Compare(stage(a), stage(b)) })
	var gate, peers []providers.Key
	last := stage(objects[len(objects)-1])
	for i, o := range objects {
		if stage(o) == unordered {
			continue
		}
		if o.After = gate; stage(o) == last {
			continue
		}
		key := providers.KeyOf(patch.Apply(o.Body, userPatch))
		if key.Kind == "ClusterRole" || key.Kind == "ClusterRoleBinding" {
			key.Namespace = ""
		}
		if stage(objects[i+1]) == stage(o) {
			peers = append(peers, key)
		} else {
			o.After, gate, peers = slices.Concat(gate, peers), []providers.Key{key}, nil
		}
	}
}
