package schema

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// ReadText reads a text file as its clean form: UTF-8 without a byte-order
// mark, with LF line ends. So a Windows checkout renders what any other does.
func ReadText(path string) ([]byte, error) {
	raw, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return cleanText(path, raw)
}

// ReadTextFrom is ReadText for a stream.
func ReadTextFrom(name string, r io.Reader) ([]byte, error) {
	raw, err := readBounded(name, r)
	if err != nil {
		return nil, err
	}
	return cleanText(name, raw)
}

func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, plainFileError(path, err)
	}
	defer f.Close()
	return readBounded(path, f)
}

func readBounded(name string, r io.Reader) ([]byte, error) {
	raw, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if err != nil {
		return nil, plainFileError(name, err)
	}
	if len(raw) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxFileBytes>>20)
	}
	return raw, nil
}

func plainFileError(path string, err error) error {
	if pe := (*fs.PathError)(nil); errors.As(err, &pe) {
		err = pe.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}

func cleanText(name string, raw []byte) ([]byte, error) {
	if order, ok := utf16Order(raw); ok {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(raw)
		if err != nil || len(raw)%2 != 0 {
			return nil, fmt.Errorf("%s starts as UTF-16 but is cut short or damaged; save it as UTF-8", name)
		}
		raw = text
	}
	for bytes.HasPrefix(raw, []byte("\uFEFF")) {
		raw = raw[3:]
	}
	if bytes.IndexByte(raw, '\r') >= 0 {
		if bytes.IndexByte(raw, '\n') < 0 {
			raw = bytes.ReplaceAll(raw, []byte("\r"), []byte("\n"))
		}
		// A second conversion to CRLF leaves CR CR LF.
		raw = bytes.ReplaceAll(raw, []byte("\r\r\n"), []byte("\n"))
		raw = bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n"))
	}
	if utf8.Valid(raw) && bytes.IndexByte(raw, 0) < 0 {
		return raw, nil
	}
	line := 1
	for text := range bytes.Lines(raw) {
		if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
			break
		}
		line++
	}
	return nil, fmt.Errorf("%s:%d is not UTF-8 or UTF-16 text; save the file as UTF-8", name, line)
}

// utf16Order recognises UTF-16 by its mark, or by an ASCII first character.
func utf16Order(raw []byte) (unicode.Endianness, bool) {
	switch {
	case len(raw) < 2:
	case raw[0] == 0xff && raw[1] == 0xfe, raw[0] != 0 && raw[1] == 0:
		return unicode.LittleEndian, true
	case raw[0] == 0xfe && raw[1] == 0xff, raw[0] == 0 && raw[1] != 0:
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, false
}

const (
	noBreakSpace = "\u00a0"
	noBreakFault = "a no-break space, as web pages hold, stands for a space; replace it"
)

// pasteFault names what a web page or a terminal left in a line that does not
// parse, or in the one before it, where a parser notices late.
func pasteFault(src []byte, line int) string {
	lines := bytes.SplitN(src, []byte("\n"), line+1)
	for _, text := range lines[min(max(0, line-2), len(lines)):min(line, len(lines))] {
		switch {
		case bytes.HasPrefix(bytes.TrimSpace(text), []byte("```")):
			return "remove the Markdown fence, ```"
		case bytes.Contains(text, []byte("\x1b[")):
			return "the file holds a terminal's colour codes; save it without them"
		case bytes.Contains(text, []byte(noBreakSpace)):
			return noBreakFault
		}
	}
	return ""
}
