package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dynctl/providers"
)

// commentLimit is the size of a pull-request comment. Counting bytes keeps
// within it however a host counts characters.
const commentLimit = 65_536

// Markdown draws the plan for a pull-request comment: the summary and the
// impact first, the details folded, and cut between lines to fit.
func (p *Plan) Markdown() string {
	var b strings.Builder
	noun := "plan"
	if p.DriftOnly {
		noun = "drift"
	}
	fmt.Fprintf(&b, "### dynctl %s: %s\n\n**%s**\n", noun, code(p.Stack.String()), escape(clip(p.headline(), 0)))
	var impacts []string
	for _, c := range slices.SortedStableFunc(slices.Values(p.Changes), func(a, b Change) int { return severity(b.Impact) - severity(a.Impact) }) {
		if severity(c.Impact) > 0 {
			impacts = append(impacts, fmt.Sprintf("**%s** %s: %s", c.Impact, code(c.Address), code(cmp.Or(c.Effect, string(c.Action)))))
		}
	}
	writeList(&b, "Cannot be applied", mapped(p.Errors, code))
	writeList(&b, "Impact", impacts)
	writeList(&b, "Warnings", mapped(p.Warnings, code))
	if len(impacts) == 0 && p.Summary.Changes() > 0 {
		fmt.Fprintf(&b, "\nImpact: %s.\n", providers.None)
	}
	sections := p.sections()
	for i, s := range sections {
		// Later sections keep a share, so that one long diff hides no other kind of news.
		writeSection(&b, s, commentLimit-b.Len()-(len(sections)-1-i)*commentLimit/8)
	}
	return b.String()
}

func mapped(texts []string, f func(string) string) []string {
	out := make([]string, len(texts))
	for i, text := range texts {
		out[i] = f(text)
	}
	return out
}

func writeList(b *strings.Builder, title string, items []string) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(b, "\n#### %s\n\n", title)
	end := b.Len() + commentLimit/10
	for i, item := range items {
		if b.Len()+len(item) > end {
			fmt.Fprintf(b, "- … and %d more\n", len(items)-i)
			return
		}
		b.WriteString("- " + item + "\n")
	}
}

func writeSection(b *strings.Builder, s section, room int) {
	const frame = 400 // for the tags, the fences and the notice of a cut
	var body strings.Builder
	cut := 0
	for _, l := range slices.Concat(s.groups...) {
		// No line starts with a backtick, so none can close the fence. The symbol
		// comes first, where diff highlighting looks for it.
		text := l.symbol + strings.Repeat(" ", 4*l.depth-3) + Inert(l.text) + "\n"
		if l.symbol == " " {
			text = "|" + text[1:]
		}
		text = strings.ReplaceAll(text, "```", "`\u200b`\u200b`")
		if cut > 0 || body.Len()+len(text) > room-frame {
			cut++
		} else {
			body.WriteString(text)
		}
	}
	fmt.Fprintf(b, "\n<details><summary>%s (%d)</summary>\n\n```diff\n%s```\n", s.title, len(s.groups), body.String())
	if cut > 0 {
		fmt.Fprintf(b, "\n%s left out to fit this comment. `--format text` shows all.\n", count(cut, "more line"))
	}
	b.WriteString("\n</details>\n")
}

// code is a code span, inside which nothing is markup.
func code(text string) string {
	return "`" + strings.ReplaceAll(Inert(clip(text, 0)), "`", "'") + "`"
}

var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "@", "&#64;", `\`, `\\`)

func escape(text string) string { return markup.Replace(Inert(text)) }
