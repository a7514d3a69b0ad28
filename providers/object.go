package providers

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"dynctl/schema"
)

// Object is one desired object. A Block's Render sets the first group of
// fields, as far as it needs them; the Registry sets the second.
type Object struct {
	// Body is the object as it renders without a cluster. It holds no nulls.
	Body Body
	// Versions lists the apiVersions in which Render can give the object, the
	// preferred one (Body's) first. It is empty when the version is fixed.
	Versions []string
	// Lookups are what Render needs to know.
	Lookups []Lookup
	// Render, if set, gives the body for a cluster, in Body's apiVersion or one
	// of Versions. Objects that this one depends on are rendered before it, so
	// Facts.Declared has their final form. Facts is nil where there is no cluster.
	Render func(apiVersion string, facts Facts) (Body, error)
	// Follows holds paths whose value Render derives from the state of secrets,
	// which a plan made without those secrets cannot know. Inputs names them.
	Follows []Path
	// Inputs are objects that this one is derived from.
	Inputs []Key
	// Status, if set, is published through the status subresource.
	Status Body
	// After holds objects of the same block that are written first.
	After []Key
	// Awaits holds objects that must be ready first, under --wait.
	Awaits []Key
	// Owner, if set, is an object of the same block that becomes this one's
	// controller, once its UID is known. It must be in After.
	Owner Key
	// UsedBy, if set, is an object whose running pods may still use this one
	// after it left the configuration. It is deleted once that object is ready.
	UsedBy Key
	// Rerun has a Job replaced when it failed, or an object in After is new.
	Rerun bool
	// Pasted says that Body was read from a cluster, so that it loses its kind's
	// Unmanaged paths and is cleaned as for import.
	Pasted bool
	// Locate finds the source of a path in the body. Where it is nil or gives no
	// file name, the block's patch or the block itself is taken.
	Locate func(Path) hcl.Range

	Key     Key
	Kind    *Kind
	Address string
	// Group names the declaration; Stack.Groups has its dependencies.
	Group     string
	Lifecycle Lifecycle
	// Sensitive finds the sensitive paths of Body, or of what Render gave. A
	// list whose items go by position is sensitive as a whole.
	Sensitive func(Body) []Path
}

// Missing returns the sensitive paths of a body whose values this run was not given.
func (o *Object) Missing(body Body) []Path {
	return slices.DeleteFunc(o.Sensitive(body), func(p Path) bool {
		found := false
		Walk(p.Get(body), func(_ Path, value any) bool {
			text, _ := value.(string)
			found = found || strings.Contains(text, schema.Unavailable)
			return !found
		})
		return !found
	})
}

// Lifecycle is a block's lifecycle, with the kind's defaults.
type Lifecycle struct {
	IgnoreChanges          []Path
	PreventDestroy, Retain bool
}

// Stack is a rendered configuration.
type Stack struct {
	Name, Namespace, Context string
	TrustedManagers          []string
	// Objects are sorted so that each follows those that it depends on.
	Objects []*Object
	// Groups maps each declaration to those that it depends on.
	Groups map[string][]string
}
