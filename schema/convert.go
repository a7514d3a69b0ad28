package schema

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"math/big"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

type mark string

const (
	sensitive mark = "sensitive"
	// unavailable marks an unknown value that is a secret not given to this run.
	// Any other unknown value follows an error.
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
	missing bool
}

// typed converts and checks an attribute's value. Its secrets are added to block.
func (l *loader) typed(def *Attr, v cty.Value, expr hcl.Expression, block *Block) (Value, bool) {
	c := &converter{loader: l, at: expr.Range()}
	out := Value{Range: c.at, expr: expr}
	raw, err := c.plain(v, def.Secret && def.Type == StringMap)
	if err == nil && raw != nil {
		raw, err = c.conformTo(def, raw)
	}
	if err == nil && def.Public && c.marked {
		err = errors.New("is always printed, so it cannot be sensitive")
	}
	if err != nil {
		if !errors.Is(err, errUnknown) {
			l.report(Errorf(c.at, "Invalid "+def.Name, "%s %s", def.Name, sentence(err.Error())))
		}
		return out, false
	}
	out.Raw, out.sensitive = raw, c.marked
	if text, ok := raw.(string); ok {
		out.file = l.fileByContent[text]
	}
	if block != nil && !def.Secret {
		block.secrets = append(block.secrets, c.secrets...)
	}
	return out, true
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
	if v.HasMark(unavailable) {
		c.missing = true
	}
	if v.IsMarked() {
		v, _ = v.Unmark()
		secret, c.marked = true, true
	}
	c.budget.charge(c.at, 4)
	switch t := v.Type(); {
	case !v.IsKnown() && c.missing && secret:
		c.note(Unavailable)
		return Unavailable, nil
	case !v.IsKnown():
		return nil, errUnknown
	case v.IsNull():
		return nil, nil
	case t.IsPrimitiveType():
		raw, err := primitive(v)
		if text, ok := raw.(string); ok {
			c.budget.charge(c.at, len(text)/8)
		}
		if secret {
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

func (c *converter) conformTo(def *Attr, raw any) (any, error) {
	list, isList := raw.([]any)
	object, isObject := raw.(map[string]any)
	text, isText := Text(raw)
	switch t := def.Type; {
	case t == Any, t == Object && isObject, t == List && isList:
		return raw, nil
	case raw == Unavailable && (t != String || def.OneOf != nil || def.Check != nil):
		return nil, errors.New("is computed from a sensitive variable that has no value")
	case t == String && isText:
		return text, c.check(def, text)
	case t == Bool && (text == "true" || text == "false"):
		return text == "true", nil
	case t == Int && isText:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && n >= 0 {
			return n, nil
		}
		return nil, errors.New("must be a whole number, 0 or more")
	case t == Strings && isList:
		return c.texts(def, list)
	case t == StringMap && isObject:
		return textMap(object)
	case t == Ref && (isText || c.referent(raw) != nil):
		return c.reference(raw), nil
	case t == Refs:
		if !isList {
			list = []any{raw}
		}
		list = slices.DeleteFunc(list, func(item any) bool { return item == nil })
		for i := range list {
			list[i] = c.reference(list[i])
		}
		return list, nil
	case t == EnvValues && isList:
		return c.environmentValues(list)
	case t == FileData && (isList || isObject):
		return c.fileData(list, object)
	}
	hint := ""
	if b := c.referent(raw); b != nil {
		hint = fmt.Sprintf(". For its name, write %s.name", b.Address)
	}
	return nil, fmt.Errorf("must be of type %s%s", def.Type, hint)
}

func (c *converter) check(def *Attr, text string) error {
	var err error
	if def.OneOf != nil && !slices.Contains(def.OneOf, text) {
		err = fmt.Errorf("must be one of %s, not %q.%s", strings.Join(def.OneOf, ", "), text, Suggest(text, def.OneOf))
	} else if def.Check != nil {
		err = def.Check(text)
	}
	if err != nil && c.marked {
		return errors.New("has a sensitive value that is not valid there")
	}
	return err
}

func (c *converter) texts(def *Attr, list []any) ([]any, error) {
	for i, item := range list {
		text, ok := Text(item)
		if !ok {
			return nil, fmt.Errorf("must hold only strings; element %d is not one", i+1)
		}
		if err := c.check(def, text); err != nil {
			return nil, err
		}
		list[i] = text
	}
	return list, nil
}

func textMap(object map[string]any) (map[string]any, error) {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if text, ok := Text(object[key]); ok {
			object[key] = text
		} else if object[key] == nil {
			delete(object, key)
		} else {
			return nil, fmt.Errorf("must hold only strings; the entry %q is not one", key)
		}
	}
	return object, nil
}

func (c *converter) referent(raw any) *Block {
	object, _ := raw.(map[string]any)
	address, _ := object["address"].(string)
	return c.blocks[address]
}

// reference resolves a block's exported value to the block, whose secrets it inherits.
func (c *converter) reference(raw any) any {
	if b := c.referent(raw); b != nil {
		c.secrets = append(c.secrets, b.secrets...)
		return b
	}
	if text, ok := Text(raw); ok {
		return text
	}
	return raw
}

func (c *converter) environmentValues(names []any) (map[string]any, error) {
	names, err := c.texts(&Attr{}, names)
	out := map[string]any{}
	for _, name := range names {
		name, _ := name.(string)
		out[name] = Unavailable
		// CI systems hand an empty string to a job that may not see a secret.
		if value := c.env[name]; value != "" {
			out[name] = value
			c.note(value)
		}
	}
	return out, err
}

func (c *converter) fileData(list []any, byKey map[string]any) (map[string]any, error) {
	if byKey == nil {
		byKey = map[string]any{}
	}
	for _, item := range list {
		path, _ := Text(item)
		if byKey[filepath.Base(path)] != nil {
			return nil, fmt.Errorf("has two files named %q; give each a key with a map", filepath.Base(path))
		}
		byKey[filepath.Base(path)] = item
	}
	byKey, err := textMap(byKey)
	for key, path := range byKey {
		path, _ := path.(string)
		switch data, err := readFile(c.resolve(path)); {
		case errors.Is(err, fs.ErrNotExist):
			byKey[key] = Unavailable
		case err != nil:
			return nil, fmt.Errorf("names a bad file: %w", err)
		default:
			c.budget.charge(c.at, len(data)/8)
			byKey[key] = string(data)
			c.note(string(data))
		}
	}
	return byKey, err
}
