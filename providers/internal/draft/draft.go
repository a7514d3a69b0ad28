// Package draft holds what every block's Import needs.
package draft

import (
	"strings"

	"dynctl/providers"
	"dynctl/providers/internal/patch"
)

// Meta starts a draft, without its Type, from an object's metadata: a label,
// the name where the label does not give it, namespace, labels and annotations.
func Meta(body providers.Body) providers.Draft {
	key := providers.KeyOf(body)
	d := providers.Draft{Label: Label(key.Name)}
	if strings.ReplaceAll(d.Label, "_", "-") != key.Name {
		Set(&d, "name", key.Name)
	}
	Set(&d, "namespace", key.Namespace)
	for _, field := range []string{"labels", "annotations"} {
		Set(&d, field, providers.Field[providers.Body](body, "metadata", field))
	}
	return d
}

// Label turns a name into an identifier.
func Label(name string) string {
	label := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, name)
	if label == "" || label[0] >= '0' && label[0] <= '9' {
		return "_" + label
	}
	return label
}

// Set adds an attribute, unless its value is nil or an empty string, map or list.
func Set(d *providers.Draft, name string, value any) {
	empty := value == nil || value == ""
	switch v := value.(type) {
	case providers.Body:
		empty = len(v) == 0
	case []any:
		empty = len(v) == 0
	}
	if !empty {
		d.Attrs = append(d.Attrs, providers.DraftAttr{Name: name, Value: value})
	}
}

// Residual returns the patch that turns rendered into wanted, or nil if they
// are equal. No patch removes or reorders the items of a keyed list, or empties
// a map, so only rendering the draft shows whether it is exact.
func Residual(rendered, wanted providers.Body) providers.Body {
	return patch.Diff(rendered, wanted)
}
