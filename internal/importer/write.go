package importer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"dynctl/providers"
	"dynctl/schema"
)

const (
	// width is the length up to which a value stays on one line.
	width = 120
	step  = "  "
)

// write spells a draft as HCL. Aligning it is left to hclwrite.
func write(d providers.Draft) string {
	var b strings.Builder
	writeBlock(&b, d, "")
	return b.String()
}

func writeBlock(b *strings.Builder, d providers.Draft, indent string) {
	head := indent + d.Type
	if d.Label != "" {
		head += " " + quoted(d.Label)
	}
	if len(d.Blocks) == 0 && len(d.Attrs) == 0 {
		b.WriteString(head + " {}\n")
		return
	}
	if len(d.Blocks) == 0 && len(d.Attrs) == 1 {
		start := head + " { " + d.Attrs[0].Name + " = "
		if text, ok := inline(d.Attrs[0].Value, width-len(start)-2); ok {
			b.WriteString(start + text + " }\n")
			return
		}
	}
	b.WriteString(head + " {\n")
	for _, a := range d.Attrs {
		b.WriteString(entry(a.Name, a.Value, indent+step))
	}
	for i, child := range d.Blocks {
		if indent == "" && (i > 0 || len(d.Attrs) > 0) {
			b.WriteString("\n")
		}
		writeBlock(b, child, indent+step)
	}
	b.WriteString(indent + "}\n")
}

func entry(name string, v any, indent string) string {
	start := indent + name + " = "
	return start + strings.TrimSuffix(expression(v, indent, len(start)), "\n") + "\n"
}

// expression spells a value that starts at a column. A heredoc ends in a line break.
func expression(v any, indent string, column int) string {
	if text, ok := inline(v, width-column); ok {
		return text
	}
	switch v := v.(type) {
	case string:
		return longText(v, indent)
	case providers.Body:
		keys := sortedKeys(v)
		// A lone entry's brackets share their lines with the outer ones.
		if len(keys) == 1 && isCollection(v[keys[0]]) {
			start := "{ " + key(keys[0]) + " = "
			if _, fits := inline(v[keys[0]], width-len(indent+step+start)); !fits && column+len(start) < width {
				return start + expression(v[keys[0]], indent, width) + " }"
			}
		}
		var b strings.Builder
		for _, k := range keys {
			b.WriteString(entry(key(k), v[k], indent+step))
		}
		return "{\n" + b.String() + indent + "}"
	case []any:
		return list(v, indent)
	}
	text, _ := inline(v, 1<<30)
	return text
}

func isCollection(v any) bool {
	_, isMap := v.(providers.Body)
	_, isList := v.([]any)
	return isMap || isList
}

func list(items []any, indent string) string {
	inner := indent + step
	if len(items) == 1 && isCollection(items[0]) {
		if _, fits := inline(items[0], width-len(inner)-1); !fits {
			return "[" + expression(items[0], indent, width) + "]"
		}
	}
	var lines []string
	for i, item := range items {
		text := expression(item, inner, len(inner)+1)
		switch last := len(lines) - 1; {
		case strings.HasSuffix(text, "\n") && i == len(items)-1:
			lines = append(lines, inner+strings.TrimSuffix(text, "\n"))
		case strings.HasSuffix(text, "\n"):
			lines = append(lines, inner+text+inner+",")
		case i > 0 && isFlag(items[i-1]) && !isFlag(item) && !strings.Contains(lines[last]+text, "\n"):
			lines[last] += " " + text + ","
		default:
			lines = append(lines, inner+text+",")
		}
	}
	return "[\n" + strings.Join(lines, "\n") + "\n" + indent + "]"
}

func isFlag(v any) bool {
	text, _ := v.(string)
	return strings.HasPrefix(text, "-") && !strings.ContainsAny(text, "= ")
}

// inline spells a value on one line, and reports whether that fits and reads well.
func inline(v any, room int) (string, bool) {
	var parts []string
	add := func(prefix string, item any) bool {
		text, ok := inline(item, room-len(prefix))
		parts, room = append(parts, prefix+text), room-len(prefix)-len(text)-2
		return ok
	}
	switch v := v.(type) {
	case nil:
		return "null", true
	case string:
		if len(v) > room || isLong(v) {
			return "", false
		}
		text := quoted(v)
		return text, len(text) <= room
	case providers.Expr:
		room = 1 << 30
		for _, arg := range v.Args {
			text, isText := arg.(string)
			if isText {
				parts = append(parts, quoted(text))
			} else {
				add("", arg)
			}
		}
		return v.Function + "(" + strings.Join(parts, ", ") + ")", true
	case providers.Body:
		if len(v) == 0 {
			return "{}", true
		}
		room -= 2
		for _, k := range sortedKeys(v) {
			if !add(key(k)+" = ", v[k]) {
				return "", false
			}
		}
		return "{ " + strings.Join(parts, ", ") + " }", room >= 0
	case []any:
		for _, item := range v {
			if !add("", item) {
				return "", false
			}
		}
		return "[" + strings.Join(parts, ", ") + "]", room >= 0 || len(v) == 0
	}
	text, _ := schema.Text(v)
	return text, true
}

var leadingKeys = []string{"apiVersion", "kind", "name", "key", "metadata", "image"}

// sortedKeys puts first the keys that say what a thing is.
func sortedKeys(m providers.Body) []string {
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int {
		return cmp.Or(cmp.Compare(uint(slices.Index(leadingKeys, a)), uint(slices.Index(leadingKeys, b))), cmp.Compare(a, b))
	})
}
