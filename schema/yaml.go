package schema

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Document is one YAML document, with the values that kubectl would read.
type Document struct {
	Value any
	// Duplicates holds the lines of keys that override an earlier one.
	Duplicates []int
	node       *yaml.Node
}

// Line returns the line of the value at a path of keys and indexes, or of its
// nearest parent that is written out.
func (d Document) Line(path ...string) int {
	n, line := d.node, d.node.Line
	for _, step := range path {
		var next *yaml.Node
		if i, err := strconv.Atoi(step); n.Kind == yaml.SequenceNode && err == nil && i >= 0 && i < len(n.Content) {
			next, line = n.Content[i], n.Content[i].Line
		}
		for i := 0; n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
			if n.Content[i].Value == step {
				next, line = n.Content[i+1], n.Content[i].Line
			}
		}
		if next == nil {
			break
		}
		n = next
	}
	return line
}

// YAMLError is a problem in YAML text.
type YAMLError struct {
	Line    int
	Message string
}

func (e *YAMLError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

var yamlLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// DecodeYAML reads every document that is not empty, within the limits.
func DecodeYAML(src []byte) ([]Document, *YAMLError) {
	// The parser builds its whole tree first, at about 200 bytes for each node.
	if bytes.Count(src, []byte("\n"))+bytes.Count(src, []byte(","))+bytes.Count(src, []byte("["))+
		bytes.Count(src, []byte("{"))+bytes.Count(src, []byte("- "))+bytes.Count(src, []byte("? ")) > maxYAMLNodes {
		return nil, &YAMLError{1, tooManyNodes}
	}
	// Files that were joined with cat keep their byte-order marks.
	src = bytes.ReplaceAll(src, []byte("\n\uFEFF"), []byte("\n"))
	// As in kubectl, a script on the last line ends in a line break even if the file does not.
	if !bytes.HasSuffix(src, []byte("\n")) {
		src = append(src, '\n')
	}
	var docs []Document
	reader := &yamlReader{}
	for decoder := yaml.NewDecoder(bytes.NewReader(src)); ; {
		var root yaml.Node
		err := decoder.Decode(&root)
		if errors.Is(err, io.EOF) {
			return docs, nil
		}
		if err != nil {
			return nil, parserError(src, err)
		}
		reader.duplicates = nil
		value, bad := reader.value(root.Content[0], 0)
		if bad != nil {
			return nil, bad
		}
		if value != nil {
			docs = append(docs, Document{value, reader.duplicates, root.Content[0]})
		}
	}
}

func parserError(src []byte, err error) *YAMLError {
	out := &YAMLError{1, err.Error()}
	if m := yamlLine.FindStringSubmatch(out.Message); m != nil {
		out.Message = out.Message[len(m[0]):]
		if line, err := strconv.Atoi(m[1]); err == nil {
			out.Line = line
		}
	}
	if cause := pasteFault(src, out.Line); cause != "" {
		out.Message += " (" + cause + ")"
	} else if lines := bytes.SplitN(src, []byte("\n"), out.Line+1); len(lines) >= out.Line &&
		bytes.HasPrefix(bytes.TrimLeft(lines[out.Line-1], " "), []byte("\t")) {
		out.Message += " (YAML cannot be indented with tabs)"
	}
	return out
}

const tooManyNodes = "the YAML expands past the limit of a million values"

type yamlReader struct {
	nodes      int
	duplicates []int
}

func (r *yamlReader) value(n *yaml.Node, depth int) (any, *YAMLError) {
	if r.nodes += 1 + len(n.Value)/64; r.nodes > maxYAMLNodes {
		return nil, &YAMLError{n.Line, tooManyNodes}
	}
	if depth > maxNesting {
		return nil, &YAMLError{n.Line, fmt.Sprintf("the YAML nests past the limit of %d levels", maxNesting)}
	}
	switch n.Kind {
	case yaml.AliasNode:
		return r.value(n.Alias, depth+1)
	case yaml.MappingNode:
		return r.mapping(n, depth)
	case yaml.SequenceNode:
		out := make([]any, len(n.Content))
		for i, item := range n.Content {
			var err *YAMLError
			if out[i], err = r.value(item, depth+1); err != nil {
				return nil, err
			}
		}
		return out, nil
	}
	return scalar(n)
}

func (r *yamlReader) mapping(n *yaml.Node, depth int) (any, *YAMLError) {
	out := make(map[string]any, len(n.Content)/2)
	var merged []any
	for i := 0; i+1 < len(n.Content); i += 2 {
		key := n.Content[i]
		value, err := r.value(n.Content[i+1], depth+1)
		if err != nil {
			return nil, err
		}
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		switch list, isList := value.([]any); {
		case key.Kind != yaml.ScalarNode:
			return nil, &YAMLError{key.Line, "a key must be text; is this a template that was not rendered?"}
		case key.Style == 0 && strings.HasPrefix(key.Value, noBreakSpace):
			return nil, &YAMLError{key.Line, noBreakFault}
		case key.Tag == "!!merge" && isList:
			merged = append(merged, list...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		default:
			if _, again := out[key.Value]; again {
				r.duplicates = append(r.duplicates, key.Line)
			}
			out[key.Value] = value
		}
	}
	for _, base := range merged {
		entries, ok := base.(map[string]any)
		if !ok {
			return nil, &YAMLError{n.Line, "<< merges only maps"}
		}
		for k, v := range entries {
			if _, own := out[k]; !own {
				out[k] = v
			}
		}
	}
	return out, nil
}

// scalar follows YAML 1.1, as Kubernetes does: yes and off are booleans, and a date is text.
func scalar(n *yaml.Node) (any, *YAMLError) {
	if n.Style == 0 && len(n.Value) <= 3 {
		switch n.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
			return true, nil
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			return false, nil
		}
	}
	if n.Style == 0 && (strings.Contains(n.Value, ":"+noBreakSpace) || strings.HasPrefix(n.Value, "-"+noBreakSpace)) && !strings.Contains(n.Value, noBreakSpace+":") {
		return nil, &YAMLError{n.Line, noBreakFault}
	}
	if n.Tag == "!!str" || n.Tag == "!!timestamp" {
		return n.Value, nil
	}
	var v any
	if err := n.Decode(&v); err != nil || !strings.HasPrefix(n.Tag, "!!") {
		return nil, &YAMLError{n.Line, "the tag " + n.Tag + " cannot be read here"}
	}
	switch v := v.(type) {
	case int:
		return int64(v), nil
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			return nil, &YAMLError{n.Line, "JSON has no infinite numbers; put the value in quotes"}
		}
		if v == math.Trunc(v) && math.Abs(v) < 1<<53 {
			return int64(v), nil
		}
	}
	return v, nil
}
