package schema

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

type mark string

const (
	sensitive mark = "sensitive"
	// unavailable marks an unknown value that is a secret not given to this run.
	// Some functions lose the marks of an unknown value: see converter.unknown.
	unavailable mark = "unavailable"
)

// errUnknown ends a conversion whose cause has been reported.
var errUnknown = errors.New("unknown value")

// converter turns a cty value into Go values, and notes its sensitive text.
type converter struct {
	*loader
	at      hcl.Range
	secrets []string
	marked  bool
}

// sharedValue is an attribute's value within one evaluation of a declaration.
type sharedValue struct {
	ctx     *hcl.EvalContext
	value   Value
	secrets []string
	cost    int
}

// attribute evaluates and checks an attribute, and adds its secrets to block.
// What does not vary with for_each is computed once.
func (l *loader) attribute(def *Attr, e *expression, ctx *hcl.EvalContext, block *Block) (Value, bool) {
	outer := e.invariantIn(ctx)
	if s := e.shared; s != nil && s.ctx == outer {
		l.budget.charge(s.value.Range, s.cost)
		block.secrets = append(block.secrets, s.secrets...)
		return s.value, true
	}
	c, before := converter{loader: l, at: e.syntax.Range()}, l.budget.converted
	raw, err := c.evaluate(e.syntax, ctx, def.Secret && def.Type != EnvValues && def.Type != FileData)
	out, ok := c.finish(def, raw, err, e.syntax)
	if def.Secret {
		c.secrets = nil
	}
	block.secrets = append(block.secrets, c.secrets...)
	if ok && outer != nil {
		e.shared = &sharedValue{outer, out, c.secrets, l.budget.converted - before}
	}
	return out, ok
}

// invariantIn returns the outermost context, if ctx lies inside one and the
// expression uses no name that is bound in between.
func (e *expression) invariantIn(ctx *hcl.EvalContext) *hcl.EvalContext {
	if ctx.Parent() == nil {
		return nil
	}
	for ; ctx.Parent() != nil; ctx = ctx.Parent() {
		for _, ref := range e.refs {
			if _, bound := ctx.Variables[ref.RootName()]; bound {
				return nil
			}
		}
	}
	return ctx
}

// typed converts and checks a value that belongs to no block.
func (l *loader) typed(def *Attr, v cty.Value, expr hcl.Expression) (Value, bool) {
	c := converter{loader: l, at: expr.Range()}
	raw, err := c.plain(v, false)
	return c.finish(def, raw, err, expr)
}

func (c *converter) finish(def *Attr, raw any, err error, expr hcl.Expression) (Value, bool) {
	out := Value{Range: c.at, expr: expr}
	if err == nil && def.Public && c.marked {
		err = errors.New("is always printed, so it cannot be sensitive")
	}
	if err == nil && raw != nil {
		raw, err = c.conformTo(def, raw)
	}
	if err != nil {
		c.fail(def.Name, err)
		return out, false
	}
	out.Raw, out.sensitive = raw, c.marked
	if text, ok := raw.(string); ok && text != "" {
		out.file = c.fileByContent[text]
	}
	return out, true
}

func (c *converter) fail(name string, err error) {
	if !errors.Is(err, errUnknown) {
		c.report(Errorf(c.at, "Invalid "+name, "%s %s", name, sentence(err.Error())))
	}
}

// evaluate is plain for an expression. It builds the objects and lists that are
// written out in place without go-cty, which is several times as fast.
func (c *converter) evaluate(expr hclsyntax.Expression, ctx *hcl.EvalContext, secret bool) (any, error) {
	var failure error
	item := func(e hclsyntax.Expression) any {
		raw, err := c.evaluate(e, ctx, secret)
		if failure == nil {
			failure = err
		}
		return raw
	}
	switch e := expr.(type) {
	case *hclsyntax.TupleConsExpr:
		c.spend(4)
		out := make([]any, len(e.Exprs))
		for i, element := range e.Exprs {
			out[i] = item(element)
		}
		return out, failure
	case *hclsyntax.ObjectConsExpr:
		if !slices.ContainsFunc(e.Items, hasComputedKey) {
			c.spend(4)
			out := make(map[string]any, len(e.Items))
			for _, entry := range e.Items {
				key, _ := literalKey(entry.KeyExpr)
				out[key] = item(entry.ValueExpr)
			}
			return out, failure
		}
	}
	return c.plain(c.syntaxValue(expr, ctx), secret)
}

func hasComputedKey(item hclsyntax.ObjectConsItem) bool {
	_, literal := literalKey(item.KeyExpr)
	return !literal
}

func (c *converter) spend(units int) {
	c.budget.converted += units
	c.budget.charge(c.at, units)
}

// unknown accounts for a value that could not be computed, so that no block is
// ever dropped without an error.
func (c *converter) unknown(v cty.Value) (any, error) {
	switch {
	case v.HasMark(unavailable), c.secretMissing && !c.failed:
		c.marked = true
		c.note(Unavailable)
		return Unavailable, nil
	case c.failed:
		return nil, errUnknown
	}
	return nil, errors.New("cannot be computed: a function was given a null that has no type. Compare with null first")
}

func sentence(s string) string {
	if strings.HasSuffix(s, "?") || strings.HasSuffix(s, ".") {
		return s
	}
	return s + "."
}

func (c *converter) note(text string) {
	if text != "" {
		c.secrets = append(c.secrets, text)
		c.config.Secrets = append(c.config.Secrets, text)
	}
}

func (c *converter) plain(v cty.Value, secret bool) (any, error) {
	if c.spend(4); !v.IsKnown() {
		return c.unknown(v)
	}
	if v.IsMarked() {
		v, _ = v.Unmark()
		secret, c.marked = true, true
	}
	switch t := v.Type(); {
	case v.IsNull():
		return nil, nil
	case t.IsPrimitiveType():
		raw, err := primitive(v)
		if text, ok := raw.(string); ok {
			c.spend(len(text) / 8)
		}
		if secret && err == nil {
			text, _ := Text(raw)
			c.note(text)
		}
		return raw, err
	case t.IsObjectType() || t.IsMapType():
		out := make(map[string]any, v.LengthInt())
		for it := v.ElementIterator(); it.Next(); {
			k, e := it.Element()
			var err error
			if out[k.AsString()], err = c.plain(e, secret); err != nil {
				return nil, err
			}
		}
		return out, nil
	}
	out := make([]any, 0, v.LengthInt())
	for it := v.ElementIterator(); it.Next(); {
		_, e := it.Element()
		item, err := c.plain(e, secret)
		if err != nil {
			return nil, err
		}
		out = append(out, item)
	}
	return out, nil
}

func primitive(v cty.Value) (any, error) {
	switch v.Type() {
	case cty.String:
		return v.AsString(), nil
	case cty.Bool:
		return v.True(), nil
	}
	n := v.AsBigFloat()
	if i, accuracy := n.Int64(); accuracy == big.Exact {
		return i, nil
	}
	if u, accuracy := n.Uint64(); accuracy == big.Exact && n.IsInt() {
		return u, nil
	}
	f, _ := n.Float64()
	if math.IsInf(f, 0) {
		return nil, errors.New("holds a number that is too large")
	}
	return f, nil
}

// Text spells a string, number or boolean as text, and is false for the rest.
func Text(raw any) (string, bool) {
	switch v := raw.(type) {
	case string:
		return v, true
	case int64:
		return strconv.FormatInt(v, 10), true
	case uint64:
		return strconv.FormatUint(v, 10), true
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), true
	case bool:
		return strconv.FormatBool(v), true
	}
	return "", false
}
