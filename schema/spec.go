// Package schema is the dynctl language: files, variables, functions, modules,
// expansion and references. It turns a directory into evaluated blocks.
//
// It reads files and the environment. It knows no Kubernetes kind and never
// talks to a cluster: the block types are given to it as Specs.
package schema

// Type says how an attribute's value is checked and converted.
type Type int

// The attribute types. Numbers and booleans convert wherever text is wanted.
const (
	Any       Type = iota // any value, as JSON would hold it
	String                // text
	Int                   // a whole number that is not negative
	Bool                  // true or false
	Strings               // a list of text
	StringMap             // a map of text; null entries are dropped
	Object                // a map of any values; null entries are kept
	List                  // a list of any values
	Ref                   // a reference to a block, or a name
	Refs                  // one or a list of references, names or objects
	EnvValues             // names of environment variables, read into a map
	FileData              // paths, or a map of key to path, read into a map
)

// String names the type as the manual does.
func (t Type) String() string {
	return [...]string{"any", "string", "number", "bool", "list of strings", "map of strings", "object", "list",
		"reference or name", "list of references or names", "list of names", "list or map of paths"}[t]
}

// Attr defines one attribute of a block.
type Attr struct {
	Name     string
	Type     Type
	Doc      string
	Required bool
	// Alias is a second spelling, for the name that the target system uses. The value is read by Name.
	Alias string
	// OneOf lists the only values that a String may take.
	OneOf []string
	// Check vets a String, or each element of Strings.
	Check func(string) error
	// Secret marks an attribute that holds secret data by its nature.
	Secret bool
	// Public refuses sensitive values, for attributes that are always printed.
	Public bool
}

// Spec defines a block type.
type Spec struct {
	Type string
	// Label names the block's one label; empty for none. A nested block with a
	// label may repeat, and one without may stand once.
	Label  string
	Doc    string
	Attrs  []Attr
	Blocks []*Spec
	// Export gives the text attributes that a reference to a top-level block has.
	Export func(*Block) map[string]string
}

func (s *Spec) block(name string) *Spec {
	for _, b := range s.Blocks {
		if b.Type == name {
			return b
		}
	}
	return nil
}
