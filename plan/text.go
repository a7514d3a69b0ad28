package plan

import "strings"

var colours = map[string]string{"+": "32", "-": "31", "~": "33", "±": "31", "!": "35", "?": "36", "←": "36", "→": "36"}

// Text draws the plan for a terminal. Its warnings and errors are diagnostics,
// and are left to the caller.
func (p *Plan) Text(colour bool) string {
	paint := func(code, text string) string {
		if !colour || code == "" {
			return text
		}
		return "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	var b strings.Builder
	for _, s := range p.sections() {
		b.WriteString(paint("1", s.title) + "\n\n")
		for _, group := range s.groups {
			for _, l := range group {
				b.WriteString(strings.Repeat(" ", 4*l.depth-2) + paint(colours[l.symbol], l.symbol) + " " + Inert(l.text) + "\n")
			}
		}
		b.WriteString("\n")
	}
	return b.String() + paint("1", Inert(p.headline())) + "\n"
}
