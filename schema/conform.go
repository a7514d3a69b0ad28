package schema

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

var errNoValue = errors.New("is computed from a sensitive variable that has no value")

// conformTo checks a converted value against its attribute's type.
func (c *converter) conformTo(def *Attr, raw any) (any, error) {
	list, isList := raw.([]any)
	object, isObject := raw.(map[string]any)
	text, isText := Text(raw)
	switch t := def.Type; {
	case t == Any, t == Object && isObject, t == List && isList:
		return raw, nil
	case raw == Unavailable && t != String && t != Ref && t != Refs:
		return nil, errNoValue
	case t == String && isText:
		return text, c.check(def, text)
	case t == Bool && (text == "true" || text == "false"):
		return text == "true", nil
	case t == Int && isText:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && n >= 0 {
			return n, nil
		} else if n > 0 {
			return nil, fmt.Errorf("must be at most %d", n) // ParseInt gives its limit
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
	if text == Unavailable && def.OneOf != nil {
		return errNoValue
	} else if text == Unavailable {
		return nil
	}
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
	var bad []string
	for key, item := range object {
		switch item.(type) {
		case string:
		case nil:
			delete(object, key)
		case []any, map[string]any:
			bad = append(bad, key)
		default:
			object[key], _ = Text(item)
		}
	}
	if bad != nil {
		return nil, fmt.Errorf("must hold only strings; the entry %q is not one", slices.Min(bad))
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
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		path, _ := byKey[key].(string)
		switch data, err := readFile(c.resolve(path)); {
		case errors.Is(err, fs.ErrNotExist), path == Unavailable:
			byKey[key] = Unavailable
		case err != nil:
			return nil, fmt.Errorf("names a bad file: %w", err)
		default:
			c.spend(len(data) / 8)
			byKey[key] = string(data)
			c.note(string(data))
		}
	}
	return byKey, err
}
