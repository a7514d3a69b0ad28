package akri

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"dynctl/providers"
	"dynctl/schema"
)

// detailsText spells details as YAML. No library does it, because a library's
// style may change with its version, and this text must not.
func detailsText(details providers.Body) string {
	if len(details) == 0 {
		return "{}\n"
	}
	var b strings.Builder
	writeMap(&b, details, "")
	return b.String()
}

func writeMap(b *strings.Builder, m providers.Body, indent string) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if m[key] == nil {
			continue
		}
		b.WriteString(indent + quoteKey(key) + ":")
		inner, _ := m[key].(providers.Body)
		items, _ := m[key].([]any)
		if len(inner)+len(items) == 0 {
			b.WriteString(" " + flow(m[key]))
		}
		b.WriteString("\n")
		writeMap(b, inner, indent+"  ")
		for _, item := range items {
			b.WriteString(indent + "- " + flow(item) + "\n")
		}
	}
}

// quoteKey leaves a key bare only if no YAML reader takes it for anything but text.
func quoteKey(key string) string {
	word := key != "" && !strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsLetter(r) })
	if word && !slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, strings.ToLower(key)) {
		return key
	}
	return flow(key)
}

// flow spells a value on one line.
func flow(value any) string {
	if text, ok := value.(string); ok && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	text, _ := json.Marshal(value) // a Body's values always encode
	var b strings.Builder
	for _, r := range string(text) {
		// JSON leaves characters bare that YAML refuses, or reads as line ends.
		if r >= 0x7f && r <= 0x9f || r == 0xfeff || r == 0xfffe || r == 0xffff {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// parseDetails is nil, without an error, for text that holds no document.
func parseDetails(text string) (any, *schema.YAMLError) {
	docs, err := schema.DecodeYAML([]byte(text))
	switch {
	case err != nil || len(docs) == 0:
		return nil, err
	case len(docs) > 1:
		return nil, &schema.YAMLError{Line: docs[1].Line(), Message: "there is more than one document"}
	}
	return docs[0].Value, nil
}

// meaning is what details say, without what only repeats Akri's defaults. Text
// that is no YAML map may be anything to its handler, and means itself.
func meaning(value any) any {
	text, _ := value.(string)
	parsed, err := parseDetails(text)
	details, isMap := parsed.(providers.Body)
	if err != nil || !isMap && parsed != nil {
		return text
	}
	for _, h := range handlers {
		if !h.knowsKeys(details) {
			continue
		}
		for _, s := range h.settings {
			at, fallback := s.at, s.fallback
			if s.filter {
				at, fallback = at.Field("action"), "Include"
			}
			if reflect.DeepEqual(at.Get(details), fallback) {
				details = at.With(details, nil)
			}
		}
	}
	if len(details) == 0 {
		return providers.Body{}
	}
	return details
}

func (h handler) keys() []string {
	keys := make([]string, len(h.settings))
	for i, s := range h.settings {
		keys[i] = s.at[0].Name
	}
	return keys
}

func (h handler) knowsKeys(details providers.Body) bool {
	keys := h.keys()
	for key := range details {
		if !slices.Contains(keys, key) {
			return false
		}
	}
	return true
}

func sameDetails(a, b any) bool {
	x, isTextA := a.(string)
	y, isTextB := b.(string)
	if !isTextA && a != nil || !isTextB && b != nil {
		return false
	}
	return x == y || reflect.DeepEqual(meaning(x), meaning(y))
}
