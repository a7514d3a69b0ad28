// Package providers is the contract between the language and the cluster: what
// a block must do to become objects, and what is known of an object's kind. The
// packages below it fulfil the contract.
//
// Nothing here or below does I/O. What a provider needs from the cluster it
// declares as a Lookup, and gets back as Facts.
package providers

import (
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty/function"

	"dynctl/schema"
)

// Provider is everything that one target system adds.
type Provider struct {
	Blocks    []*Block
	Kinds     []*Kind
	Functions map[string]function.Function
	Reports   []Report
}

// Block is a top-level block type that makes objects.
type Block struct {
	// Spec holds the block's own attributes. The common ones (name, namespace,
	// labels, annotations, patch, lifecycle) are added, and so is the export name.
	Spec *schema.Spec
	// Render makes the block's objects, the main one first, each with its
	// metadata.name and metadata.namespace. The common labels, annotations and
	// lifecycle are then put on all of them, and the patch on the main one.
	Render func(b *schema.Block, meta Meta) ([]*Object, hcl.Diagnostics)
	// Peers says that no object is the main one: the patch goes on all, and
	// with more than one, all have long addresses.
	Peers bool
	// Import proposes blocks that may render exactly as body, best first, or
	// none for another block's kind. The caller renders them to find out.
	Import func(body Body) []Draft
}

// Meta is a block's name and namespace, with the defaults applied.
type Meta struct {
	Name, Namespace string
	// StackNamespace is the default, for placing the blocks that this one refers to.
	StackNamespace string
}

// Draft is a block to be written as HCL. Its values are a Body's, or an Expr.
type Draft struct {
	Type, Label string
	Attrs       []DraftAttr
	Blocks      []Draft
}

// DraftAttr is one attribute of a Draft.
type DraftAttr struct {
	Name  string
	Value any
}

// Expr is a call to be written in a Draft, such as field("metadata.uid").
type Expr struct {
	Function string
	Args     []any
}

// Lookup asks for the objects of a kind in a namespace: the one with Name, or
// else all that match the label Selector. An object of this configuration comes
// with its managedFields.
type Lookup struct {
	Key
	Selector string
	// MetadataOnly leaves out everything but the objects' metadata.
	MetadataOnly bool
}

// Facts is what the cluster answered to the lookups that were declared.
type Facts interface {
	// Serves reports whether the cluster has an API group, or will have it from
	// a CRD of this configuration.
	Serves(group string) bool
	// Find returns what a declared lookup found, sorted by name, in the kind's
	// first served version. A kind that is not served has no objects. It is
	// false if the credentials may not read them.
	Find(Lookup) ([]Body, bool)
	// Declared returns this configuration's object, or nil.
	Declared(Key) Body
}

// Report is one section of the status command.
type Report struct {
	// Name is the section's JSON key.
	Name string
	// Lookups says what to read in one namespace.
	Lookups func(namespace string) []Lookup
	// Build describes the namespaces. managed gives the address of an object
	// that the stack manages, and otherwise nothing.
	Build func(namespaces []string, facts Facts, managed func(Key) string, now time.Time) Section
}

// Section is a built Report.
type Section struct {
	// Data is encoded as JSON.
	Data     any
	Tables   []Table
	Warnings []string
}

// Table is plain text in columns.
type Table struct {
	Title   string
	Columns []string
	Rows    [][]string
}
