// Package importer turns Kubernetes objects into HCL that renders exactly as
// they are. It talks to no cluster, and never writes a Secret's values.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"k8s.io/apimachinery/pkg/util/validation"

	"dynctl/providers"
)

// Options says what stack to write.
type Options struct {
	// Stack defaults to the first object's name, and Namespace to the one that
	// most objects have.
	Stack, Namespace string
	// Live says that the bodies come from a cluster, with their managedFields.
	Live bool
}

type importer struct {
	registry *providers.Registry
	options  Options
	// stack is the text of the stack block.
	stack    string
	labels   map[[2]string]bool
	warnings []string
}

// object is a cleaned body.
type object struct {
	body providers.Body
	key  providers.Key
	kind *providers.Kind
	// live is set when the object was read from a cluster, now or earlier.
	live bool
}

// Import writes a stack block, and a block for each body.
func Import(registry *providers.Registry, bodies []providers.Body, opts Options) (hcl []byte, warnings []string, err error) {
	im := &importer{registry: registry, options: opts, labels: map[[2]string]bool{}}
	objects := im.cleanAll(bodies)
	if len(objects) == 0 {
		return nil, im.warnings, errors.New("there is nothing to import")
	}
	if err := im.nameStack(objects); err != nil {
		return nil, im.warnings, err
	}
	parts := []string{im.stack}
	for _, o := range im.distinct(objects) {
		text, err := im.block(o)
		if err != nil {
			return nil, im.warnings, err
		}
		parts = append(parts, text)
	}
	hcl = hclwrite.Format([]byte(strings.Join(parts, "\n")))
	if _, err := im.render(hcl); err != nil {
		return nil, im.warnings, fmt.Errorf("the objects do not fit in one file: %w", err)
	}
	return hcl, im.warnings, nil
}

func (im *importer) warn(format string, args ...any) {
	im.warnings = append(im.warnings, fmt.Sprintf(format, args...))
}

func isDNSLabel(text string) bool { return len(validation.IsDNS1123Label(text)) == 0 }

func (im *importer) nameStack(objects []object) error {
	o := &im.options
	counts := map[string]int{}
	for _, obj := range objects {
		if isDNSLabel(obj.key.Namespace) {
			counts[obj.key.Namespace]++
		}
	}
	if o.Namespace == "" {
		o.Namespace = "default"
		if names := slices.Sorted(maps.Keys(counts)); len(names) > 0 {
			o.Namespace = slices.MaxFunc(names, func(a, b string) int { return cmp.Compare(counts[a], counts[b]) })
		}
		if slices.ContainsFunc(objects, func(obj object) bool { return obj.key.Namespace == "" && !obj.live && !obj.kind.ClusterScoped }) {
			im.warn("objects that name no namespace go to %q; choose another with --namespace", o.Namespace)
		}
	}
	if o.Stack == "" {
		o.Stack = "imported"
		// What has a block of its own says most about the stack.
		main := max(0, slices.IndexFunc(objects, func(obj object) bool { return obj.kind.Strict }))
		if name := objects[main].key.Name; isDNSLabel(name) {
			o.Stack = name
		}
	}
	for _, flag := range [][2]string{{"--stack", o.Stack}, {"--namespace", o.Namespace}} {
		if !isDNSLabel(flag[1]) {
			return fmt.Errorf("%s must be at most 63 lowercase letters, digits and inner dashes, which %q is not", flag[0], flag[1])
		}
	}
	im.stack = write(providers.Draft{Type: "stack", Attrs: []providers.DraftAttr{{Name: "name", Value: o.Stack}, {Name: "namespace", Value: o.Namespace}}})
	return nil
}

// distinct keeps the last of several definitions of one object, as kubectl apply does.
func (im *importer) distinct(objects []object) []object {
	var out []object
	position := map[providers.Key]int{}
	for _, o := range objects {
		key := o.key
		key.Namespace = cmp.Or(key.Namespace, im.options.Namespace)
		if i, again := position[key]; again {
			if !same(nil, out[i].body, o.body, nil) {
				im.warn("%s is defined more than once; the last definition is imported", o.key)
			}
			out[i] = o
			continue
		}
		position[key] = len(out)
		out = append(out, o)
	}
	return out
}

// block returns the first draft that renders as the object.
func (im *importer) block(o object) (string, error) {
	var problem error
	for _, def := range im.registry.Blocks {
		for _, d := range drafts(def, o) {
			d = im.place(d, def, o)
			text := write(d)
			if problem = im.verify(text, o); problem == nil {
				im.labels[[2]string{d.Type, d.Label}] = true
				im.explainSecret(d, o)
				return text, nil
			}
		}
	}
	return "", fmt.Errorf("%s cannot be written exactly: %w", o.key, cmp.Or(problem, errors.New("no block makes its kind")))
}

func drafts(def *providers.Block, o object) []providers.Draft {
	if def.Import == nil {
		return nil
	}
	all := def.Import(providers.Copy(o.body))
	if def.Peers && len(all) > 0 {
		// HCL normalises Unicode, and reads numbers in its own way. Escaped YAML holds anything.
		all = append(all, providers.Draft{Type: all[0].Type, Label: all[0].Label, Attrs: []providers.DraftAttr{{Name: "yaml", Value: escapedYAML(o.body, "") + "\n"}}})
	}
	return all
}

// place gives a draft a free label, and fits its namespace to the stack's.
func (im *importer) place(d providers.Draft, def *providers.Block, o object) providers.Draft {
	taken := func(label string) bool { return im.labels[[2]string{d.Type, label}] }
	if base := d.Label; taken(base) {
		if kind := strings.ToLower(o.key.Kind); def.Peers && isBare(kind) {
			base += "_" + kind
		} else if !def.Peers && attribute(d, "name") == nil {
			d.Attrs = slices.Insert(slices.Clone(d.Attrs), 0, providers.DraftAttr{Name: "name", Value: o.key.Name})
		}
		d.Label = base
		for n := 2; taken(d.Label); n++ {
			d.Label = base + "_" + strconv.Itoa(n)
		}
	}
	switch namespace := o.key.Namespace; {
	case namespace == im.options.Namespace:
		d = with(d, "namespace", nil)
	case namespace != "" && !isDNSLabel(namespace):
		// The attribute refuses a placeholder at once. In a patch it renders, and validate points at it.
		patch, _ := attribute(d, "patch").(providers.Body)
		d = with(with(d, "namespace", nil), "patch", namespacePath.With(patch, namespace))
	}
	return d
}

var namespacePath = providers.NewPath("metadata", "namespace")

func attribute(d providers.Draft, name string) any {
	for _, a := range d.Attrs {
		if a.Name == name {
			return a.Value
		}
	}
	return nil
}

// with sets an attribute, or removes it if value is nil.
func with(d providers.Draft, name string, value any) providers.Draft {
	d.Attrs = slices.DeleteFunc(slices.Clone(d.Attrs), func(a providers.DraftAttr) bool { return a.Name == name })
	if value != nil {
		d.Attrs = append(d.Attrs, providers.DraftAttr{Name: name, Value: value})
	}
	return d
}

func (im *importer) explainSecret(d providers.Draft, o object) {
	var sources []string
	variables, _ := attribute(d, "from_env").([]any)
	for _, name := range variables {
		sources = append(sources, fmt.Sprintf("the environment variable %s", name))
	}
	files, _ := attribute(d, "from_files").(providers.Body)
	for _, key := range slices.Sorted(maps.Keys(files)) {
		sources = append(sources, fmt.Sprintf("the file %s", files[key]))
	}
	if len(sources) > 0 {
		im.warn("the values of %s are not imported; apply reads them from %s", o.key, strings.Join(sources, ", "))
	}
}
