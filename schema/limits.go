package schema

import (
	"bytes"
	"fmt"
	"regexp"
)

// The limits of the language, as docs/language.md states them.
const (
	maxFileBytes   = 16 << 20
	maxTotalBytes  = 128 << 20
	maxTokens      = 1_500_000
	maxTotalTokens = 3_000_000
	maxNesting     = 200
	maxOperators   = 2000
	maxModuleDepth = 16
	maxChain       = 1000
	maxInstances   = 50_000
	maxYAMLNodes   = 1_000_000
)

// limitError is input past a limit, at a line.
type limitError struct {
	line int
	what string
}

func (e *limitError) Error() string { return e.what }

// frame is one open bracket, string, heredoc or template directive.
type frame struct {
	kind   byte // ( [ { for brackets, $ for an interpolation, " string, < heredoc, % directive, t bare template
	marker []byte
	// operators counts the links of the expression being read. The parser and
	// the evaluator recurse once for each, as they do for brackets.
	operators int
}

// shape measures HCL source without parsing it. The HCL parser recurses without
// bound and needs about 100 bytes for each token, so source must pass here first.
type shape struct {
	src       []byte
	pos, line int
	stack     []frame
	tokens    int
	operators int
}

var (
	heredocStart = regexp.MustCompile(`^<<-?([\pL_][\pL\pN_-]*)\n`)
	directive    = regexp.MustCompile(`^%\{~?\s*(if|for|endif|endfor)\b`)
)

// measure returns the rough number of tokens in a file, or in a bare template.
func measure(src []byte, template bool) (int, *limitError) {
	s := &shape{src: src, line: 1, stack: []frame{{kind: '{'}}}
	if template {
		s.push('t', nil)
	}
	for s.pos < len(src) {
		if text := s.text(); text != nil {
			s.stepText(text)
		} else {
			s.stepCode()
		}
		switch {
		case len(s.stack) > maxNesting:
			return 0, &limitError{s.line, fmt.Sprintf("Brackets and templates nest more than %d deep.", maxNesting)}
		case s.operators > maxOperators:
			return 0, &limitError{s.line, fmt.Sprintf("One expression chains more than %d operators.", maxOperators)}
		case s.tokens > maxTokens:
			return 0, &limitError{s.line, fmt.Sprintf("The file has more than %d tokens. Split it.", maxTokens)}
		}
	}
	return s.tokens, nil
}

func (s *shape) top() *frame { return &s.stack[len(s.stack)-1] }

func (s *shape) push(kind byte, marker []byte) {
	s.stack = append(s.stack, frame{kind: kind, marker: marker})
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
	s.pos++
	switch c := rest[0]; {
	case c == '\n':
		s.line++
		s.tokens++
	case text.kind == '"' && c == '\\':
		s.pos++
	case text.kind == '"' && c == '"':
		s.endText()
	case c != '$' && c != '%':
	case len(rest) > 2 && rest[1] == c && rest[2] == '{':
		s.pos += 2
		s.tokens++
	case len(rest) > 1 && rest[1] == '{':
		s.pos++
		s.tokens += 2
		if c == '%' {
			s.stepDirective(rest)
		}
		s.push('$', nil)
	default:
		s.tokens += 2
	}
}

func (s *shape) stepDirective(rest []byte) {
	switch m := directive.FindSubmatch(rest); {
	case m != nil && m[1][0] == 'e':
		if s.top().kind == '%' {
			s.pop()
		}
	case m != nil:
		s.push('%', nil)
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
	case c == ',':
		s.endExpression()
	case c == '#' || bytes.HasPrefix(rest, []byte("//")):
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		s.pos += len(line) - 1
	case bytes.HasPrefix(rest, []byte("/*")):
		comment, _, _ := bytes.Cut(rest[2:], []byte("*/"))
		s.line += bytes.Count(comment, []byte("\n"))
		s.pos += len(comment) + 3
	case c == '"' || c == '(' || c == '[' || c == '{':
		s.push(c, nil)
	case c == ')' || c == ']' || c == '}':
		if len(s.stack) > 1 {
			s.pop()
		}
		if c == ']' {
			s.operator()
		}
	case c == '<' && heredocStart.Match(rest):
		m := heredocStart.FindSubmatch(rest)
		s.pos += len(m[0]) - 1
		s.line++
		s.push('<', m[1])
	case isWordByte(c):
		start := s.pos - 1
		for s.pos < len(s.src) && isWordByte(s.src[s.pos]) {
			s.pos++
		}
		if word := s.src[start:s.pos]; string(word) == "for" {
			s.top().marker = word // newlines do not end a for expression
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
	line, depth, tokens, inString := 1, 0, 0, false
	for i := 0; i < len(src); i++ {
		switch c := src[i]; {
		case c == '\n':
			line++
		case c == '\\':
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
		case c == ',':
			tokens += 2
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
