package importer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"dynctl/providers"
	"dynctl/schema"
)

var bareKey = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

func isBare(name string) bool {
	return bareKey.MatchString(name) && !slices.Contains([]string{"for", "null", "true", "false"}, name)
}

func key(name string) string {
	if isBare(name) {
		return name
	}
	return quoted(name)
}

func quoted(text string) string {
	out := string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
	// HCL misreads some runs of these signs before a brace, however they are doubled.
	if strings.ContainsAny(text, "$%") && !reads(out, text) {
		out = strings.NewReplacer("$${", `\u0024{`, "%%{", `\u0025{`, "$", `\u0024`, "%", `\u0025`).Replace(out)
	}
	return out
}

// reads reports whether an expression gives exactly the text.
func reads(expression, text string) bool {
	body, diags := schema.Parse("text.hcl", []byte("text = "+expression+"\n"))
	if diags.HasErrors() {
		return false
	}
	attrs, _ := body.JustAttributes()
	v, diags := attrs["text"].Expr.Value(nil)
	return !diags.HasErrors() && v.RawEquals(cty.StringVal(text))
}

// isLong reports whether text has several lines.
func isLong(text string) bool { return strings.Contains(strings.TrimSuffix(text, "\n"), "\n") }

func isUnprintable(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }

var templateSigns = strings.NewReplacer("${", "$${", "%{", "%%{")

// longText spells text as a heredoc where that is exact, indented if possible.
func longText(text, indent string) string {
	whole := text
	if !strings.HasSuffix(text, "\n") {
		whole += "\n"
	}
	if whole != text && !isLong(text) || strings.ContainsFunc(text, isUnprintable) {
		return quoted(text)
	}
	marker := "EOT"
	for n := 2; strings.Contains(text, marker); n++ {
		marker = "EOT" + strconv.Itoa(n)
	}
	escaped := templateSigns.Replace(whole)
	var indented strings.Builder
	for line := range strings.Lines(escaped) {
		if strings.TrimSpace(line) != "" {
			indented.WriteString(indent + step)
		}
		indented.WriteString(line)
	}
	for _, heredoc := range []string{"<<-" + marker + "\n" + indented.String() + indent + marker + "\n", "<<" + marker + "\n" + escaped + marker + "\n"} {
		switch {
		case !reads(heredoc, whole):
		case whole == text:
			return heredoc
		default:
			return "chomp(" + heredoc + indent + ")"
		}
	}
	return quoted(text)
}

// escapedYAML spells a value as YAML in plain ASCII.
func escapedYAML(v any, indent string) string {
	var parts []string
	switch v := v.(type) {
	case string:
		return strconv.QuoteToASCII(v)
	case float64:
		return strconv.FormatFloat(v, 'e', -1, 64)
	case []any:
		for _, item := range v {
			parts = append(parts, escapedYAML(item, indent))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case providers.Body:
		for _, k := range sortedKeys(v) {
			parts = append(parts, "\n"+indent+step+strconv.QuoteToASCII(k)+": "+escapedYAML(v[k], indent+step))
		}
		return "{" + strings.Join(parts, ",") + "}"
	}
	text, _ := schema.Text(v)
	return text
}
