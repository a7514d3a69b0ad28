package providers

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty/function"

	"dynctl/schema"
)

// Registry joins providers.
type Registry struct {
	// Specs and Functions are for schema.Load.
	Specs     []*schema.Spec
	Functions map[string]function.Function
	Blocks    []*Block
	Kinds     []*Kind
	Reports   []Report

	kinds   map[[2]string]*Kind
	generic *Kind
}

// NewRegistry registers providers. Their order is the order in which Import is tried.
func NewRegistry(all ...Provider) *Registry {
	r := &Registry{Specs: []*schema.Spec{stackSpec}, Functions: map[string]function.Function{}, kinds: map[[2]string]*Kind{}, generic: &Kind{}}
	for _, p := range all {
		maps.Copy(r.Functions, p.Functions)
		r.Reports = append(r.Reports, p.Reports...)
		for _, b := range p.Blocks {
			r.Blocks = append(r.Blocks, b)
			r.Specs = append(r.Specs, withCommon(b.Spec))
		}
		for _, k := range p.Kinds {
			if own := *k; k.Name == "*" {
				r.generic = &own
			} else {
				r.kinds[[2]string{k.Group, k.Name}] = &own
				r.Kinds = append(r.Kinds, &own)
			}
		}
	}
	for _, k := range r.Kinds {
		k.Controllers = slices.Concat(k.Controllers, r.generic.Controllers)
		k.Unmanaged = slices.Concat(k.Unmanaged, r.generic.Unmanaged)
		if k.Equivalent == nil {
			k.Equivalent = r.generic.Equivalent
		}
		if k.Ready == nil {
			k.Ready = r.generic.Ready
		}
	}
	return r
}

// Kind returns what is known of a key's kind. It is never nil.
func (r *Registry) Kind(key Key) *Kind {
	if k := r.kinds[[2]string{key.Group, key.Kind}]; k != nil {
		return k
	}
	return r.generic
}

// Name returns the name of a block's main object: its name attribute, or its
// label with _ as -, then -<key> under for_each.
func Name(b *schema.Block) string {
	if name := b.Get("name"); name.IsSet() {
		return name.Str()
	}
	name := strings.ReplaceAll(b.Label, "_", "-")
	if b.Key != "" {
		name += "-" + b.Key
	}
	return name
}

var dnsLabel = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)

func checkDNSLabel(text string) error {
	if !dnsLabel.MatchString(text) {
		return fmt.Errorf("must be at most 63 lowercase letters, digits and inner dashes, which %q is not", text)
	}
	return nil
}

// checkNotEmpty leaves the rest to Check, so that a placeholder still renders.
func checkNotEmpty(text string) error {
	if text == "" {
		return errors.New("must not be empty; null gives the default")
	}
	return nil
}

var stackSpec = &schema.Spec{
	Type: "stack",
	Doc:  "It names the set of objects that the configuration owns.",
	Attrs: []schema.Attr{
		{Name: "name", Type: schema.String, Required: true, Public: true, Check: checkDNSLabel, Doc: "With the namespace and the cluster, the stack's identity."},
		{Name: "namespace", Type: schema.String, Required: true, Public: true, Check: checkDNSLabel, Doc: "Holds the ledger, and is every object's default. Apply creates it; nothing deletes it."},
		{Name: "context", Type: schema.String, Public: true, Doc: "The kubeconfig context. A missing one, or a different `--context`, is an error."},
		{Name: "labels", Type: schema.StringMap, Public: true, Doc: "Added to every object."},
		{Name: "trusted_managers", Type: schema.Strings, Public: true, Doc: "Field managers (with `*`) whose additions are not drift."},
	},
	Export: func(b *schema.Block) map[string]string {
		return map[string]string{"name": b.Get("name").Str(), "namespace": b.Get("namespace").Str()}
	},
}

// CommonSpec holds what every block that makes objects has.
var CommonSpec = &schema.Spec{
	Attrs: []schema.Attr{
		{Name: "name", Type: schema.String, Public: true, Doc: "The object's name. Default: the label with `_` as `-`, then `-KEY` under `for_each`."},
		{Name: "namespace", Type: schema.String, Public: true, Check: checkNotEmpty, Doc: "Default: the stack's."},
		{Name: "labels", Type: schema.StringMap, Doc: "Added to each of the block's objects."},
		{Name: "annotations", Type: schema.StringMap, Doc: "Added to each of the block's objects."},
		{Name: "patch", Type: schema.Object, Doc: "Merged last into the block's main object, in Kubernetes' own field names."},
	},
	Blocks: []*schema.Spec{{
		Type: "lifecycle",
		Doc:  "How the block's objects are changed and removed.",
		Attrs: []schema.Attr{
			{Name: "ignore_changes", Type: schema.Strings, Public: true, Doc: "Quoted paths, as JSON plans print them, with `*` for any key. Set at creation, then left as the cluster has them.",
				Check: func(text string) error {
					if _, err := ParsePath(text); err != nil {
						return fmt.Errorf("holds a bad entry: %w", err)
					}
					return nil
				}},
			{Name: "prevent_destroy", Type: schema.Bool, Doc: "Deleting or replacing is an error, also once the block is gone. Turn it off by an apply first."},
			{Name: "retain", Type: schema.Bool, Doc: "When the block goes, release its objects instead of deleting them. Default: true for claims, namespaces and CRDs."},
		},
	}},
}

func withCommon(own *schema.Spec) *schema.Spec {
	spec := *own
	spec.Attrs = slices.Concat(own.Attrs, CommonSpec.Attrs)
	spec.Blocks = slices.Concat(own.Blocks, CommonSpec.Blocks)
	spec.Export = func(b *schema.Block) map[string]string {
		attrs := map[string]string{"name": Name(b)}
		if own.Export != nil {
			maps.Copy(attrs, own.Export(b))
		}
		return attrs
	}
	return &spec
}
