package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"

	"dynctl/plan"
)

// console writes results to stdout, and progress and diagnostics to stderr.
// Whatever goes to stderr is made inert and has known secrets masked.
type console struct {
	mu    *sync.Mutex
	scrub func(string) string
	// broken is the first failure to write a result.
	broken error
}

func newConsole() console {
	return console{mu: &sync.Mutex{}, scrub: func(text string) string { return text }}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func coloured(f *os.File) bool {
	return isTerminal(f) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// print writes a result as it is.
func (c *console) print(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, err := os.Stdout.WriteString(text); c.broken == nil {
		c.broken = err
	}
}

func (c *console) printJSON(value any, indent bool) {
	c.print(string(encodeJSON(value, indent)))
}

// encodeJSON escapes, besides what JSON must, what a terminal or a CI log would act on.
func encodeJSON(value any, indent bool) []byte {
	var raw, out bytes.Buffer
	encoder := json.NewEncoder(&raw)
	encoder.SetEscapeHTML(false)
	if indent {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(value); err != nil {
		panic(err) // only our own types come here
	}
	previous := ' '
	for _, r := range raw.String() {
		if r == '#' && previous == '#' || r >= 0x7f && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
		previous = r
	}
	return out.Bytes()
}

func (c *console) clean(text string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return plan.Inert(c.scrub(text))
}

func (c *console) writeError(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = os.Stderr.WriteString(text)
}

// say writes one line of progress.
func (c *console) say(format string, args ...any) {
	c.writeError(c.clean(fmt.Sprintf(format, args...)) + "\n")
}

func heading(isError bool) string {
	word, colour := "Warning:", "33"
	if isError {
		word, colour = "Error:", "31"
	}
	if coloured(os.Stderr) {
		return "\x1b[1;" + colour + "m" + word + "\x1b[0m "
	}
	return word + " "
}

func (c *console) warn(text string) { c.writeError(heading(false) + c.clean(text) + "\n") }

// fail writes an error. The lines after its first are its parts.
func (c *console) fail(err error) {
	lines := strings.Split(c.scrub(err.Error()), "\n")
	text := heading(true) + plan.Inert(lines[0]) + "\n"
	for _, line := range lines[1:] {
		text += "  - " + plan.Inert(line) + "\n"
	}
	c.writeError(text)
}
