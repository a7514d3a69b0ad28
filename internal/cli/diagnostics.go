package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
)

const (
	mostDiagnostics = 100
	widestSnippet   = 160
)

func subjectOf(d *hcl.Diagnostic) hcl.Range {
	if d.Subject == nil {
		return hcl.Range{}
	}
	return *d.Subject
}

// sortDiagnostics puts errors last, where a reader looks first, each group in file order.
func sortDiagnostics(diags hcl.Diagnostics) hcl.Diagnostics {
	slices.SortStableFunc(diags, func(a, b *hcl.Diagnostic) int {
		x, y := subjectOf(a), subjectOf(b)
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(x.Filename, y.Filename), x.Start.Line-y.Start.Line, x.Start.Column-y.Start.Column)
	})
	return slices.CompactFunc(diags, func(a, b *hcl.Diagnostic) bool {
		return subjectOf(a) == subjectOf(b) && a.Summary == b.Summary && a.Detail == b.Detail
	})
}

// diagnose prints diagnostics with their source lines, and fails if any is an error.
func (c *console) diagnose(diags hcl.Diagnostics, sources map[string][]byte) error {
	diags = sortDiagnostics(diags)
	shown := map[hcl.DiagnosticSeverity]int{}
	for _, d := range diags {
		if shown[d.Severity]++; shown[d.Severity] > mostDiagnostics {
			continue
		}
		text := heading(d.Severity == hcl.DiagError) + c.clean(d.Summary) + "\n"
		if at := subjectOf(d); at.Filename != "" {
			text += fmt.Sprintf("  at %s:%d\n", c.clean(at.Filename), at.Start.Line) + c.snippet(sources[at.Filename], at)
		}
		for line := range strings.SplitSeq(c.scrub(d.Detail), "\n") {
			if len(line) > 2000 {
				line = strings.ToValidUTF8(line[:2000], "") + "…"
			}
			if line != "" {
				text += "  " + c.clean(line) + "\n"
			}
		}
		c.writeError(text + "\n")
		c.annotate(d)
	}
	if more := max(0, shown[hcl.DiagError]-mostDiagnostics) + max(0, shown[hcl.DiagWarning]-mostDiagnostics); more > 0 {
		c.say("… and %d more; validate --json lists all.", more)
	}
	if diags.HasErrors() {
		return failed
	}
	return nil
}

func (c *console) snippet(src []byte, at hcl.Range) string {
	lines := bytes.SplitN(src, []byte("\n"), at.Start.Line+1)
	if src == nil || at.Start.Line < 1 || at.Start.Line > len(lines) || mayHoldSecret(src, lines[:at.Start.Line], at.Filename) {
		return ""
	}
	raw := strings.ReplaceAll(string(lines[at.Start.Line-1]), "\t", " ")
	line := c.clean(raw)
	if strings.TrimSpace(line) == "" {
		return ""
	}
	if runes := []rune(line); len(runes) > widestSnippet {
		line = string(runes[:widestSnippet]) + "…"
	}
	text := fmt.Sprintf("  %4d | %s\n", at.Start.Line, line)
	end := utf8.RuneCountInString(line) + 1
	if at.End.Line == at.Start.Line {
		end = min(end, at.End.Column)
	}
	if line == raw && at.Start.Column >= 1 && end > at.Start.Column {
		text += "       | " + strings.Repeat(" ", at.Start.Column-1) + strings.Repeat("^", end-at.Start.Column) + "\n"
	}
	return text
}

var (
	topBlock    = regexp.MustCompile(`^\s*(secret|variable|stack|graph|model|device|manifest|module|output|locals)\s*(?:"[^"]*"\s*)?\{`)
	secretKind  = regexp.MustCompile(`kind"?\s*[:=]\s*["']?Secret\b`)
	secretWords = regexp.MustCompile(`"secret"\s*:|"sensitive"\s*:|\bsensitive\(`)
	literal     = regexp.MustCompile(`^\s*(?:secret|variable|manifest)\s*"[^"]*"\s*\{\s*$|^\s*from_(?:env|files)\s*=[^=]*$`)
)

// mayHoldSecret judges a line by its text alone, since a file with errors may
// never have been evaluated.
func mayHoldSecret(src []byte, upTo [][]byte, name string) bool {
	last := upTo[len(upTo)-1]
	if filepath.Ext(name) != ".hcl" {
		return secretKind.Match(src) || secretWords.Match(src)
	}
	if literal.Match(last) {
		return false
	}
	for _, line := range slices.Backward(upTo) {
		if m := topBlock.FindSubmatch(line); m != nil {
			switch string(m[1]) {
			case "secret":
				return true
			case "variable":
				return bytes.Contains(src, []byte("sensitive")) && bytes.Contains(last, []byte("default"))
			case "manifest":
				return secretKind.Match(src)
			}
			break
		}
	}
	return secretWords.Match(last)
}

var (
	annotationText     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// annotate repeats a diagnostic as a GitHub Actions annotation.
func (c *console) annotate(d *hcl.Diagnostic) {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return
	}
	properties := "title=" + annotationProperty.Replace(c.clean(d.Summary))
	if at := subjectOf(d); at.Filename != "" {
		name := at.Filename
		// Annotations name files from the repository's root.
		if abs, err := filepath.Abs(name); err == nil && os.Getenv("GITHUB_WORKSPACE") != "" {
			if rel, err := filepath.Rel(os.Getenv("GITHUB_WORKSPACE"), abs); err == nil && filepath.IsLocal(rel) {
				name = rel
			}
		}
		properties = fmt.Sprintf("file=%s,line=%d,endLine=%d,col=%d,%s", annotationProperty.Replace(c.clean(filepath.ToSlash(name))), at.Start.Line, at.End.Line, at.Start.Column, properties)
	}
	c.writeError(fmt.Sprintf("::%s %s::%s\n", severityName(d), properties, annotationText.Replace(c.clean(d.Detail))))
}

func severityName(d *hcl.Diagnostic) string {
	if d.Severity == hcl.DiagError {
		return "error"
	}
	return "warning"
}
