package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"dynctl/providers"
)

// Live is an object as the server holds it.
type Live struct {
	// Body lacks metadata.managedFields, which is half of an object's bytes and
	// is parsed only when there is a difference to attribute.
	Body     providers.Body
	managers []manager
}

// manager is an entry of managedFields.
type manager struct {
	Name        string         `json:"manager"`
	Operation   string         `json:"operation"`
	APIVersion  string         `json:"apiVersion"`
	Time        string         `json:"time,omitempty"`
	Subresource string         `json:"subresource,omitempty"`
	FieldsType  string         `json:"fieldsType"`
	Fields      jsontext.Value `json:"fieldsV1,omitempty"`
}

// UnmarshalJSON reads an object, keeping 64-bit integers exact.
func (l *Live) UnmarshalJSON(data []byte) (err error) {
	l.Body, err = decodeBody(data, &l.managers)
	return err
}

// Meta returns a text field of the metadata. A nil Live has none.
func (l *Live) Meta(field string) string {
	if l == nil {
		return ""
	}
	return providers.Field[string](l.Body, "metadata", field)
}

// Whole returns the body with its managedFields.
func (l *Live) Whole() providers.Body {
	encoded, _ := json.Marshal(map[string]any{"entries": l.managers})
	entries, _ := decodeBody(encoded, nil)
	return providers.NewPath("metadata", "managedFields").With(l.Body, entries["entries"])
}

// AppliedVersion returns the apiVersion in which dynctl last applied the
// object, or else that of the manager who owns most of it.
func (l *Live) AppliedVersion() string {
	if ours := l.ourEntry(); ours != nil {
		return ours.APIVersion
	}
	best := manager{}
	for _, m := range l.managers {
		if m.Subresource == "" && len(m.Fields) > len(best.Fields) && bytes.Contains(m.Fields, []byte(`"f:spec"`)) {
			best = m
		}
	}
	return best.APIVersion
}

func (l *Live) ourEntry() *manager {
	if i := slices.IndexFunc(l.managers, func(m manager) bool { return m.Name == FieldManager && m.Operation == "Apply" && m.Subresource == "" }); i >= 0 {
		return &l.managers[i]
	}
	return nil
}

func (l *Live) annotation(key string) string {
	return providers.Field[string](l.Body, "metadata", "annotations", key)
}

func (l *Live) generation() int64 { return providers.Field[int64](l.Body, "metadata", "generation") }

// decoder builds bodies from JSON. Keys and short values repeat in every object
// of a list, so they are shared.
type decoder struct {
	jsontext.Decoder
	texts    map[string]any
	managers *[]manager
}

var decoders = sync.Pool{New: func() any { return &decoder{texts: map[string]any{}} }}

func decodeBody(data []byte, managers *[]manager) (providers.Body, error) {
	d, _ := decoders.Get().(*decoder)
	defer decoders.Put(d)
	d.Reset(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	d.managers = managers
	value, err := d.value()
	body, ok := value.(providers.Body)
	if err == nil && !ok {
		err = errors.New("not a JSON object")
	}
	return body, err
}

func (d *decoder) value() (any, error) {
	switch d.PeekKind() {
	case '{':
		return d.object()
	case '[':
		list := []any{}
		_, err := d.ReadToken()
		for err == nil && d.PeekKind() != ']' {
			var item any
			item, err = d.value()
			list = append(list, item)
		}
		if err == nil {
			_, err = d.ReadToken()
		}
		return list, err
	}
	raw, err := d.ReadValue()
	if err != nil {
		return nil, err
	}
	switch raw.Kind() {
	case '"':
		return d.text(raw), nil
	case '0':
		if n, err := strconv.ParseInt(string(raw), 10, 64); err == nil {
			return n, nil
		}
		return strconv.ParseFloat(string(raw), 64)
	case 'n':
		return nil, nil
	}
	return raw.Kind() == 't', nil
}

func (d *decoder) object() (any, error) {
	body := providers.Body{}
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != '}' {
		var key any
		if key, err = d.value(); err != nil {
			break
		}
		if name, _ := key.(string); name == "managedFields" && d.managers != nil && d.StackDepth() == 2 && d.StackPointer() == "/metadata/managedFields" {
			err = jsonv2.UnmarshalDecode(&d.Decoder, d.managers)
		} else {
			body[name], err = d.value()
		}
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return body, err
}

func (d *decoder) text(quoted []byte) any {
	if shared, ok := d.texts[string(quoted)]; ok {
		return shared
	}
	var text any
	if bytes.IndexByte(quoted, '\\') < 0 {
		text = string(quoted[1 : len(quoted)-1])
	} else {
		unquoted, _ := jsontext.AppendUnquote(nil, quoted)
		text = string(unquoted)
	}
	if len(quoted) <= 64 && len(d.texts) < 2048 {
		d.texts[string(quoted)] = text
	}
	return text
}
