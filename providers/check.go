package providers

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"k8s.io/apimachinery/pkg/util/validation"

	"dynctl/schema"
)

// Check runs every check that needs no cluster.
func (s *Stack) Check() hcl.Diagnostics {
	var diags hcl.Diagnostics
	peers := map[*Kind][]*Object{}
	var kinds []*Kind
	for _, o := range s.Objects {
		findings := checkMetadata(o.Body)
		if o.Kind.Check != nil {
			findings = append(findings, o.Kind.Check(o.Body)...)
		}
		diags = append(diags, o.Diagnostics(findings)...)
		for _, p := range o.Missing(o.Body) {
			diags = append(diags, schema.Warnf(o.Locate(p), "Secret value not available",
				"%s has no value for %s, so a plan leaves it unchecked. Apply needs the environment variable, variable or file behind it.", o.Address, p))
		}
		if o.Kind.CheckAll != nil {
			if peers[o.Kind] == nil {
				kinds = append(kinds, o.Kind)
			}
			peers[o.Kind] = append(peers[o.Kind], o)
		}
	}
	for _, kind := range kinds {
		var bodies []Body
		for _, o := range peers[kind] {
			bodies = append(bodies, o.Body)
		}
		found := kind.CheckAll(bodies)
		for i, o := range peers[kind] {
			diags = append(diags, o.Diagnostics(found[i])...)
		}
	}
	return diags
}

// Diagnostics points findings at their source. A finding about a value that
// this run was not given is dropped, and one about a sensitive value says less.
func (o *Object) Diagnostics(findings []Finding) hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, f := range findings {
		if text, ok := f.Path.Get(o.Body).(string); ok && strings.Contains(text, schema.Unavailable) {
			continue
		}
		if o.Kind.Secret == nil && slices.ContainsFunc(o.Sensitive(o.Body), f.Path.Under) {
			f.Detail = "The value at " + f.Path.String() + " is sensitive, so the details are withheld."
		}
		d := schema.Errorf(o.Locate(f.Path), f.Summary, "%s: %s", o.Address, f.Detail)
		if f.Warning {
			d.Severity = hcl.DiagWarning
		}
		diags = append(diags, d)
	}
	return diags
}

// looseNames are the groups whose objects may have names that are no DNS names.
var looseNames = []string{"rbac.authorization.k8s.io", "apiregistration.k8s.io", "certificates.k8s.io", "networking.k8s.io"}

func checkMetadata(body Body) []Finding {
	var out []Finding
	add := func(at Path, summary, detail string) {
		out = append(out, Finding{Path: at, Summary: summary, Detail: detail})
	}
	key := KeyOf(body)
	loose := slices.Contains(looseNames, key.Group) && key.Name != "" && key.Name != "." && key.Name != ".." && !strings.ContainsAny(key.Name, "/%")
	if !loose && !isDNSName(key.Name) {
		add(NewPath("metadata", "name"), "Invalid name", fmt.Sprintf("%q is not a valid name: use at most 253 lowercase letters, digits, inner dashes and dots. The name attribute sets another.", key.Name))
	}
	if key.Namespace != "" {
		if err := checkDNSLabel(key.Namespace); err != nil {
			add(NewPath("metadata", "namespace"), "Invalid namespace", "A namespace "+err.Error()+".")
		}
	}
	for _, field := range []string{"labels", "annotations"} {
		entries := Field[Body](body, "metadata", field)
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			at := NewPath("metadata", field, name)
			switch value, isText := entries[name].(string); {
			case strings.HasPrefix(name, "dynctl.dev/"):
				add(at, "Reserved key", "Keys under dynctl.dev/ are dynctl's own bookkeeping.")
			case len(validation.IsQualifiedName(strings.ToLower(name))) > 0:
				add(at, "Invalid key", fmt.Sprintf("%q is not a valid key: use at most 63 letters, digits and inner -, _ and ., after an optional DOMAIN/.", name))
			case !isText:
				add(at, "Invalid value", fmt.Sprintf("The value of %q must be a string. Put it in quotes.", name))
			case field == "labels" && len(validation.IsValidLabelValue(value)) > 0:
				add(at, "Invalid label", fmt.Sprintf("%q is not a valid label value: use at most 63 letters, digits and inner -, _ and dots.", value))
			}
		}
	}
	return out
}

func isDNSName(name string) bool {
	for part := range strings.SplitSeq(name, ".") {
		if part == "" || part[0] == '-' || part[len(part)-1] == '-' || strings.Trim(part, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			return false
		}
	}
	return len(name) <= 253
}

func checkIgnored(o *Object, source schema.Value) hcl.Diagnostics {
	var diags hcl.Diagnostics
	for i, p := range o.Lifecycle.IgnoreChanges {
		var err error
		switch top := p[0].Name; {
		case top == "apiVersion" || top == "kind" || top == "status" || top == wildcard && len(p) == 1:
			err = errors.New("it must lead into the object's content, such as spec or data")
		case top == "metadata" && (len(p) < 2 || p[1].Name != "labels" && p[1].Name != "annotations"):
			err = errors.New("of metadata, only labels and annotations can be ignored")
		case top == "metadata":
		case len(o.Versions) > 1:
			err = errors.New("the path differs between API versions, so set api_version")
		case o.Kind.CheckPath != nil:
			err = o.Kind.CheckPath(Field[string](o.Body, "apiVersion"), p)
		}
		if err != nil {
			detail := err.Error()
			if !strings.HasSuffix(detail, "?") {
				detail += "."
			}
			diags = append(diags, schema.Errorf(source.Index(i).Range, "Invalid ignore_changes", "%s cannot ignore %s: %s", o.Key.Kind, p, detail))
		}
	}
	return diags
}
