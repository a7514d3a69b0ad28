package schema

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// frame is one open bracket, string, heredoc or template directive.
type frame struct {
	kind   byte // ( [ { for brackets, $ for an interpolation, " string, < heredoc, % directive, t bare template
	marker []byte
	// operators counts the links of the expression being read. The parser and
	// the evaluator recurse once for each, as they do for brackets.
	operators int
	// directive is set in %{ } until its keyword is read.
	directive bool
	// run is where the text since the last interpolation starts.
	run int
	// pieces counts the text's tokens, which the parser shifts for each that it joins.
	pieces int
}

// shape measures HCL source without parsing it. The HCL parser recurses without
// bound and needs about 100 bytes for each token, so source must pass here first.
type shape struct {
	src       []byte
	pos, line int
	stack     []frame
	tokens    int
	operators int
	joined    int64
	// broken is set at a certain syntax error. The parser's way of recovering from
	// one cannot be foreseen, so it must not be shown the rest.
	broken     bool
	longNumber bool
	// cuts are starts of lines that lie outside every bracket.
	cuts []hcl.Pos
}

var heredocStart = regexp.MustCompile(`^<<-?((?:[A-Za-z_]|[^\x00-\x7f])(?:[\w-]|[^\x00-\x7f])*)\r?\n`)

func newShape(src []byte) *shape {
	return &shape{src: src, line: 1, stack: []frame{{kind: '{'}}, cuts: []hcl.Pos{hcl.InitialPos}}
}

// measure reads a file or a bare template up to its end, or to where it is broken.
func measure(src []byte, template bool) (*shape, *limitError) {
	s := newShape(src)
	if template {
		s.push('t', nil)
	}
	for s.pos < len(src) && !s.broken {
		if err := s.step(); err != nil {
			return nil, err
		}
	}
	s.pos = min(s.pos, len(src))
	return s, nil
}

func (s *shape) step() *limitError {
	if text := s.text(); text != nil {
		s.stepText(text)
	} else {
		s.stepCode()
	}
	switch {
	case len(s.stack) > maxNesting:
		return &limitError{s.line, fmt.Sprintf("Brackets and templates nest more than %d deep.", maxNesting)}
	case s.operators > maxOperators:
		return &limitError{s.line, fmt.Sprintf("One expression chains more than %d operators.", maxOperators)}
	case s.tokens > maxTokens:
		return &limitError{s.line, fmt.Sprintf("The file has more than %d tokens. Split it.", maxTokens)}
	case s.longNumber:
		return &limitError{s.line, tooManyDigits}
	case s.joined > maxJoined:
		return &limitError{s.line, "The text has too many lines to be parsed in place. Put it in a file of its own, and read that with file()."}
	}
	return nil
}

// cost is the work of parsing, in tokens.
func (s *shape) cost() int { return s.tokens + int(s.joined/(maxJoined/maxTokens)) }

// syntaxError stands in where the parser finds no fault with broken source.
func (s *shape) syntaxError(name string, firstLine int, diags hcl.Diagnostics) hcl.Diagnostics {
	if s.broken && !diags.HasErrors() {
		diags = append(diags, Errorf(lineRange(name, firstLine+s.line-1), "Invalid syntax", "A bracket or a quote has no partner."))
	}
	return diags
}

func (s *shape) top() *frame { return &s.stack[len(s.stack)-1] }

func (s *shape) push(kind byte, marker []byte) {
	s.stack = append(s.stack, frame{kind: kind, marker: marker, run: s.pos})
}

func (s *shape) pop() {
	s.endExpression()
	s.stack = s.stack[:len(s.stack)-1]
}

func (s *shape) endExpression() {
	s.operators -= s.top().operators
	s.top().operators = 0
}

func (s *shape) operator() {
	s.operators++
	s.top().operators++
}

// text returns the string or heredoc being read, or nil in code.
func (s *shape) text() *frame {
	for i := len(s.stack) - 1; ; i-- {
		switch s.stack[i].kind {
		case '%':
		case '"', '<', 't':
			return &s.stack[i]
		default:
			return nil
		}
	}
}

func (s *shape) endText() {
	for s.top().kind == '%' {
		s.pop()
	}
	s.pop()
}

func (s *shape) stepText(text *frame) {
	rest := s.src[s.pos:]
	if text.kind == '<' && s.src[s.pos-1] == '\n' {
		if line, _, _ := bytes.Cut(rest, []byte("\n")); bytes.Equal(bytes.TrimSpace(line), text.marker) {
			s.pos += len(line)
			s.endText()
			return
		}
	}
	if plain := bytes.IndexAny(rest, "\n\\\"$%"); plain != 0 {
		if plain < 0 {
			plain = len(rest)
		}
		s.pos += plain
		return
	}
	s.pos++
	switch c := rest[0]; {
	case c == '\n':
		s.line++
		s.piece(text)
		s.broken = text.kind == '"'
	case text.kind == '"' && c == '\\':
		s.broken = len(rest) < 2 || !strings.ContainsRune(`nrt"\uU`, rune(rest[1]))
		s.pos++
	case text.kind == '"' && c == '"':
		s.tokens += 2
		s.endText()
	case c != '$' && c != '%':
	case len(rest) > 2 && rest[1] == c && rest[2] == '{':
		s.pos += 2
		s.piece(text)
	case len(rest) > 1 && rest[1] == '{':
		s.pos++
		s.tokens += 2
		text.run = s.pos
		s.push('$', nil)
		s.top().directive = c == '%'
	default:
		s.piece(text)
		s.piece(text)
	}
}

func (s *shape) piece(text *frame) {
	s.tokens++
	s.joined += int64(s.pos - text.run + 16*text.pieces)
	text.pieces++
}

// keyword opens or closes the directive that the innermost %{ } starts with.
func (s *shape) keyword(word string) {
	s.pop()
	switch {
	case word == "if", word == "for":
		s.push('%', nil)
	case word == "else":
	case (word == "endif" || word == "endfor") && s.top().kind == '%':
		s.pop()
	default:
		s.broken = true
	}
	s.push('$', nil)
}

func (s *shape) close(c byte) {
	switch open := s.top().kind; {
	case len(s.stack) > 1 && (c == ')' && open == '(' || c == ']' && open == '[' || c == '}' && (open == '{' || open == '$')):
		s.pop()
	default:
		s.broken = true
	}
	if c == ']' {
		s.operator()
	}
}

func (s *shape) stepCode() {
	rest := s.src[s.pos:]
	c := rest[0]
	s.pos++
	if c == ' ' || c == '\t' {
		return
	}
	s.tokens++
	switch {
	case c == '\n':
		s.line++
		if s.top().kind == '{' && s.top().marker == nil {
			s.endExpression()
		}
		if len(s.stack) == 1 && s.pos-s.cuts[len(s.cuts)-1].Byte > partBytes {
			s.cuts = append(s.cuts, hcl.Pos{Line: s.line, Column: 1, Byte: s.pos})
		}
	case c == ',':
		s.endExpression()
	case c == '#' || bytes.HasPrefix(rest, []byte("//")):
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		s.pos += len(line) - 1
	case bytes.HasPrefix(rest, []byte("/*")):
		comment, _, closed := bytes.Cut(rest[2:], []byte("*/"))
		if !closed {
			s.pos++
			s.broken = true
			return
		}
		s.line += bytes.Count(comment, []byte("\n"))
		s.pos += len(comment) + 3
	case c == '"' || c == '(' || c == '[' || c == '{':
		s.push(c, nil)
	case c == ')' || c == ']' || c == '}':
		s.close(c)
	case c == '<' && heredocStart.Match(rest):
		m := heredocStart.FindSubmatch(rest)
		s.pos += len(m[0]) - 1
		s.line++
		s.push('<', m[1])
	case isWordByte(c):
		start := s.pos - 1
		for s.pos < len(s.src) && isWordByte(s.src[s.pos]) {
			if s.src[s.pos] >= 0x80 {
				s.tokens++ // one that is no letter is a token of its own
			}
			s.pos++
		}
		switch word := s.src[start:s.pos]; {
		case s.top().directive:
			s.keyword(string(word))
		case string(word) == "for":
			s.top().marker = word // newlines do not end a for expression
		case c <= '9' && len(word) > maxDigits:
			s.longNumber = true
		}
	case c != '=' || bytes.HasPrefix(rest, []byte("==")):
		s.operator()
	}
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// measureJSON is measure for JSON text.
func measureJSON(src []byte) (int, *limitError) {
	line, depth, tokens, digits, inString := 1, 0, 0, 0, false
	for i := 0; i < len(src); i++ {
		switch c := src[i]; {
		case c == '\n':
			line++
		case c == '\\' && inString:
			i++
		case c == '"':
			inString = !inString
			tokens++
		case inString:
		case c == '[' || c == '{':
			depth++
			tokens++
		case c == ']' || c == '}':
			depth = max(0, depth-1)
			tokens++
		case c == ',' || c == ':':
			tokens++
			digits = 0
		case c >= '0' && c <= '9':
			if digits++; digits > maxDigits {
				return 0, &limitError{line, tooManyDigits}
			} else if digits == 1 {
				tokens++
			}
		}
		if depth > maxNesting {
			return 0, &limitError{line, fmt.Sprintf("Brackets nest more than %d deep.", maxNesting)}
		}
		if tokens > maxTokens {
			return 0, &limitError{line, fmt.Sprintf("The JSON has more than %d tokens.", maxTokens)}
		}
	}
	return tokens, nil
}
