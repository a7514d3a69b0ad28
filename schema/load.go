package schema

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// Options says what to load.
type Options struct {
	Dir string
	// Files, if set, is the whole configuration by file name, in place of Dir's.
	Files map[string][]byte
	// Specs are the top-level block types. One without a label must stand
	// exactly once, in the root directory.
	Specs []*Spec
	// Functions adds to the built-in ones.
	Functions map[string]function.Function
	// Env is the environment, as os.Environ gives it.
	Env []string
	// Inputs are --var and --var-file, in command-line order.
	Inputs []Input
	// Recorded holds a saved plan's variables, which override all others.
	Recorded map[string]json.RawMessage
}

// Input sets variables: from a file, or one by NAME=VALUE.
type Input struct{ File, Assignment string }

// Config is an evaluated configuration.
type Config struct {
	// Blocks holds each sound instance, after those that it depends on.
	Blocks []*Block
	// Groups maps each group to those that it depends on. A group whose blocks
	// are all disabled is here too, so that order passes through it.
	Groups  map[string][]string
	Outputs []Output
	// Variables holds the values that were supplied and are not sensitive.
	Variables map[string]json.RawMessage
	// Secrets is all sensitive text that was seen, for keeping it out of output.
	Secrets []string
	// Sources holds the files whose lines may be quoted in diagnostics.
	Sources map[string][]byte
}

// Output is a root output's value.
type Output struct {
	Name      string
	Value     any
	Sensitive bool
}

type loader struct {
	options Options
	config  *Config
	diags   hcl.Diagnostics
	seen    map[diagKey]bool
	budget  *budget

	specs       map[string]*Spec
	schemas     map[*Spec]*hcl.BodySchema
	directories map[string]*declarations
	functions   map[string]function.Function
	env         map[string]string
	realPaths   map[string]string
	cwd         string
	// blocks finds the block behind a reference.
	blocks map[string]*Block
	// fileByContent lets a value that is a whole file point into that file.
	fileByContent map[string]string
	evaluating    []*result
	// supplied holds the values behind config.Variables.
	supplied map[string]cty.Value

	// failed is set by the first error, and secretMissing by the first sensitive
	// variable without a value. Nothing else explains an unknown value.
	failed, secretMissing bool

	tokens, bytes, instances, templateDepth, suggested int
}

type diagKey struct {
	at              hcl.Range
	summary, detail string
}

// Load evaluates a configuration and reports all its problems. The Config is
// never nil: after errors it holds the blocks that they did not touch.
func Load(options Options) (config *Config, diags hcl.Diagnostics) {
	l := &loader{
		options: options, budget: &budget{}, seen: map[diagKey]bool{},
		config: &Config{Groups: map[string][]string{}, Sources: map[string][]byte{}, Variables: map[string]json.RawMessage{}},
		specs:  map[string]*Spec{}, schemas: map[*Spec]*hcl.BodySchema{}, directories: map[string]*declarations{},
		blocks: map[string]*Block{}, fileByContent: map[string]string{}, env: environment(options.Env), realPaths: map[string]string{},
		supplied: map[string]cty.Value{},
	}
	for _, spec := range options.Specs {
		l.specs[spec.Type] = spec
	}
	cwd, _ := filepath.Abs(options.Dir)
	l.cwd = filepath.ToSlash(cwd)
	l.functions = l.builtinFunctions()
	defer func() {
		r := recover()
		if r != nil && r != l.budget {
			panic(r)
		}
		if l.budget.refusal != nil {
			l.config.Blocks = nil
			config, diags = l.config, hcl.Diagnostics{l.budget.refusal}
		}
	}()
	defer func() { l.config.Secrets = union(l.config.Secrets) }()
	if decls := l.declare(options.Dir, hcl.Range{}); decls != nil {
		l.evaluateRoot(decls)
	}
	return l.config, l.diags
}

func (l *loader) evaluateRoot(decls *declarations) {
	root := &scope{loader: l, decls: decls, dir: ".", results: map[*declaration]*result{}}
	root.inputs = l.rootInputs(decls)
	for _, spec := range l.options.Specs {
		if spec.Label == "" && decls.byKind[spec.Type] == nil {
			l.report(Errorf(lineRange(decls.files.config[0], 1), "Missing "+spec.Type+" block", "A configuration has exactly one %s block. %s", spec.Type, spec.Doc))
		}
	}
	root.evaluateAll()
	for _, d := range decls.order {
		if d.kind != "output" {
			continue
		}
		v := root.evaluate(d).value
		c := converter{loader: l, at: d.at}
		switch raw, err := c.plain(v, false); {
		case err != nil:
			c.fail(d.String(), err)
		case c.marked && !d.sensitive:
			l.report(Errorf(d.at, "Output holds a sensitive value", "Add sensitive = true to say that this is meant."))
		default:
			l.config.Outputs = append(l.config.Outputs, Output{d.name, raw, d.sensitive})
		}
	}
	slices.SortFunc(l.config.Outputs, func(a, b Output) int { return cmp.Compare(a.Name, b.Name) })
	l.forgetSecretVariables()
}

// report adds diagnostics, once each: for_each would repeat them.
func (l *loader) report(diags ...*hcl.Diagnostic) {
	for _, d := range diags {
		key := diagKey{summary: d.Summary, detail: d.Detail}
		if d.Subject != nil {
			key.at = *d.Subject
		}
		switch {
		case l.seen[key], len(l.diags) > maxDiagnostics && l.failed:
			continue
		case len(l.diags) >= maxDiagnostics && d.Severity == hcl.DiagWarning:
			continue
		case len(l.diags) >= maxDiagnostics && l.failed:
			d = Errorf(hcl.Range{}, "Too many problems", "Only the first %d are shown.", maxDiagnostics)
		}
		l.seen[key] = true
		l.diags = append(l.diags, d)
		l.failed = l.failed || d.Severity == hcl.DiagError
	}
}

// constant evaluates an attribute that may refer to nothing.
func (l *loader) constant(attr *hcl.Attribute) cty.Value {
	ctx := &hcl.EvalContext{Functions: l.functions}
	if isJSON(attr.Range.Filename) {
		v, diags := attr.Expr.Value(nil) // in JSON, a constant's strings are not templates
		l.report(diags...)
		l.budget.weigh(attr.Range, v, 0)
		return v
	}
	v := l.value(l.expression(attr), ctx)
	l.budget.weigh(attr.Range, v, 0)
	return v
}

func (l *loader) constantBool(attr *hcl.Attribute, fallback bool) bool {
	if attr == nil {
		return fallback
	}
	v, _ := l.typed(&Attr{Name: attr.Name, Type: Bool}, l.constant(attr), attr.Expr)
	return v.Bool()
}
