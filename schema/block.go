package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Unavailable stands in for a secret value that this run was not given.
const Unavailable = "\x00unavailable\x00"

// Block is an evaluated block: one instance of a top-level block, or a block
// nested in one. The methods of a nil Block answer as for an empty one.
type Block struct {
	Type  string
	Label string
	// Address is graph.chat, graph.chat["key"] or module.m.graph.chat.
	Address string
	// Key is the for_each key, or empty.
	Key string
	// Group is the address without the key: dependencies join groups.
	Group  string
	Range  hcl.Range
	Blocks []*Block

	attrs map[string]Value
	top   *Block
	// secrets holds the sensitive text that went into this block.
	secrets []string
	// broken is set when a value could not be computed; the cause was reported.
	broken bool
}

// Get returns an attribute. An absent or null one is not set, and has the
// block's range.
func (b *Block) Get(name string) Value {
	if b == nil {
		return Value{}
	}
	if v, ok := b.attrs[name]; ok {
		return v
	}
	return Value{Range: b.Range}
}

// Child returns the first nested block of a type, or nil.
func (b *Block) Child(typ string) *Block {
	if b == nil {
		return nil
	}
	for _, c := range b.Blocks {
		if c.Type == typ {
			return c
		}
	}
	return nil
}

// Children returns the nested blocks of a type, in source order.
func (b *Block) Children(typ string) []*Block {
	if b == nil {
		return nil
	}
	var out []*Block
	for _, c := range b.Blocks {
		if c.Type == typ {
			out = append(out, c)
		}
	}
	return out
}

// Sensitive reports whether text is, or holds, a sensitive value given to this
// block. Values under four bytes count only when they are the whole text.
func (b *Block) Sensitive(text string) bool {
	return b.HasSecrets() && slices.ContainsFunc(b.top.secrets, func(s string) bool {
		return s == text || len(s) >= minSecret && strings.Contains(text, s)
	})
}

// HasSecrets reports whether any sensitive value went into the block.
func (b *Block) HasSecrets() bool { return b != nil && b.top != nil && len(b.top.secrets) > 0 }

// Derive returns text, which was computed from the value from, and makes it
// sensitive if that value is. It is for rewrites that hide the original text.
func (b *Block) Derive(from Value, text string) string {
	if b != nil && from.sensitive && text != "" {
		b.top.secrets = append(b.top.secrets, text)
	}
	return text
}

const minSecret = 4

// Value is an evaluated attribute. Its content may be shared between blocks, so
// it must not be changed.
type Value struct {
	// Raw is nil, string, int64, uint64 (past int64), float64, bool, []any, map[string]any or *Block.
	Raw   any
	Range hcl.Range

	expr      hcl.Expression
	sensitive bool
	// file is the file whose whole content the value is.
	file string
}

// IsSet reports whether the attribute was given and is not null.
func (v Value) IsSet() bool { return v.Raw != nil }

// Str returns a String, or a Ref given as a name.
func (v Value) Str() string { s, _ := v.Raw.(string); return s }

// StrOr is Str with a default.
func (v Value) StrOr(fallback string) string {
	if !v.IsSet() {
		return fallback
	}
	return v.Str()
}

// Int returns an Int.
func (v Value) Int() int64 { n, _ := v.Raw.(int64); return n }

// Bool returns a Bool.
func (v Value) Bool() bool { b, _ := v.Raw.(bool); return b }

// List returns the elements of any list type.
func (v Value) List() []any { l, _ := v.Raw.([]any); return l }

// Map returns the entries of any map type.
func (v Value) Map() map[string]any { m, _ := v.Raw.(map[string]any); return m }

// Block returns the block that a Ref refers to, or nil.
func (v Value) Block() *Block { b, _ := v.Raw.(*Block); return b }

// At returns a map's entry, with the range of that entry where the map is
// written out in place.
func (v Value) At(key string) Value {
	out := Value{Raw: v.Map()[key], Range: v.Range, sensitive: v.sensitive}
	if cons, ok := v.expr.(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range cons.Items {
			if k, ok := literalKey(item.KeyExpr); ok && k == key {
				out.expr, out.Range = item.ValueExpr, hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range())
			}
		}
	}
	return out
}

// Index is At for a list's element.
func (v Value) Index(i int) Value {
	out := Value{Range: v.Range, sensitive: v.sensitive}
	if l := v.List(); i >= 0 && i < len(l) {
		out.Raw = l[i]
	}
	if cons, ok := v.expr.(*hclsyntax.TupleConsExpr); ok && i >= 0 && i < len(cons.Exprs) {
		out.expr, out.Range = cons.Exprs[i], cons.Exprs[i].Range()
	}
	return out
}

// Line returns the range of a line of the value's text, where that text is a
// file's content or a heredoc, and otherwise the value's own range.
func (v Value) Line(line int) hcl.Range {
	name := v.file
	if name == "" {
		if !v.heredoc() || v.Range.End.Line-v.Range.Start.Line < line {
			return v.Range
		}
		name, line = v.Range.Filename, v.Range.Start.Line+line
	}
	return lineRange(name, line)
}

// heredoc reports whether the value is text written out over several lines.
func (v Value) heredoc() bool {
	_, ok := v.expr.(*hclsyntax.TemplateExpr)
	return ok && v.Range.End.Line > v.Range.Start.Line
}

func lineRange(file string, line int) hcl.Range {
	pos := hcl.Pos{Line: line, Column: 1}
	return hcl.Range{Filename: file, Start: pos, End: pos}
}

// Errorf makes an error diagnostic at a range.
func Errorf(at hcl.Range, summary, format string, args ...any) *hcl.Diagnostic {
	d := &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(format, args...)}
	if at.Filename != "" {
		d.Subject = &at
	}
	return d
}

// Warnf makes a warning diagnostic at a range.
func Warnf(at hcl.Range, summary, format string, args ...any) *hcl.Diagnostic {
	d := Errorf(at, summary, format, args...)
	d.Severity = hcl.DiagWarning
	return d
}
