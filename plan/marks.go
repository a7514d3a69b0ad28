package plan

import (
	"encoding/json"
	"maps"
	"strings"

	"dynctl/providers"
)

// FieldManager is the manager of every write, and StackLabel is on every object.
const (
	FieldManager = "dynctl"
	StackLabel   = "dynctl.dev/stack"
)

// The annotations on each object. With the label they are its marks, whose
// format every later release must read.
const (
	markPrefix         = "dynctl.dev/"
	hashMark           = markPrefix + "last-applied-hash"
	namespaceMark      = markPrefix + "stack-namespace"
	preventDestroyMark = markPrefix + "prevent-destroy"
	retainMark         = markPrefix + "retain"
	ignoreMark         = markPrefix + "ignore-changes"
	sensitiveMark      = markPrefix + "sensitive-paths"
	usedByMark         = markPrefix + "used-by"
	statusMark         = markPrefix + "status-hash"
	releasedMark       = markPrefix + "released-by"

	// kubectlCopy repeats a whole object, a Secret's data included.
	kubectlCopy = "kubectl.kubernetes.io/last-applied-configuration"
)

var (
	labelsPath      = providers.NewPath("metadata", "labels")
	annotationsPath = providers.NewPath("metadata", "annotations")
	stackLabelPath  = labelsPath.Field(StackLabel)
)

// desiredMarks returns the annotations that the object should carry.
func (s *Step) desiredMarks(sensitive []providers.Path) providers.Body {
	marks := providers.Body{hashMark: s.hash, namespaceMark: s.planner.stack.Namespace}
	o := s.Object
	if o.Lifecycle.PreventDestroy {
		marks[preventDestroyMark] = "true"
	}
	if o.Lifecycle.Retain {
		marks[retainMark] = "true"
	}
	if len(o.Lifecycle.IgnoreChanges) > 0 {
		marks[ignoreMark] = encodePaths(o.Lifecycle.IgnoreChanges)
	}
	// A kind's own secret paths go without saying.
	if paths := outside(sensitive, s.Kind.Secret); len(paths) > 0 {
		marks[sensitiveMark] = encodePaths(paths)
	}
	if o.UsedBy.Name != "" {
		marks[usedByMark] = strings.Join([]string{o.UsedBy.Group, o.UsedBy.Kind, o.UsedBy.Namespace, o.UsedBy.Name}, "/")
	}
	if o.Status != nil {
		marks[statusMark] = digest(o.Status)
	}
	return marks
}

func (l *Live) marks() providers.Body {
	marks := providers.Body{}
	for key, value := range providers.Field[providers.Body](l.Body, "metadata", "annotations") {
		if strings.HasPrefix(key, markPrefix) {
			marks[key] = value
		}
	}
	return marks
}

// markedStack returns the stack that the marks name, if any.
func (l *Live) markedStack() Identity {
	return Identity{providers.Field[string](l.Body, "metadata", "labels", StackLabel), l.annotation(namespaceMark)}
}

// withMarks returns body with exactly these marks, and without kubectl's copy.
func withMarks(body providers.Body, stack string, marks providers.Body) providers.Body {
	annotations := withoutMarks(providers.Field[providers.Body](body, "metadata", "annotations"))
	maps.Copy(annotations, marks)
	return stackLabelPath.With(annotationsPath.With(body, annotations), stack)
}

func withoutMarks(entries providers.Body) providers.Body {
	out := providers.Body{}
	for key, value := range entries {
		if !strings.HasPrefix(key, markPrefix) && key != kubectlCopy {
			out[key] = value
		}
	}
	return out
}

// content is the part of an object that is compared: all but its identity, its
// status, the marks and the metadata that belongs to the server and controllers.
func content(body providers.Body) providers.Body {
	out := make(providers.Body, len(body))
	for key, value := range body {
		if key != "apiVersion" && key != "kind" && key != "metadata" && key != "status" {
			out[key] = value
		}
	}
	metadata := providers.Body{}
	for _, field := range []string{"labels", "annotations"} {
		if entries := withoutMarks(providers.Field[providers.Body](body, "metadata", field)); len(entries) > 0 {
			metadata[field] = entries
		}
	}
	if len(metadata) > 0 {
		out["metadata"] = metadata
	}
	return out
}

func pathTexts(paths []providers.Path) []string {
	var out []string
	for _, p := range paths {
		out = append(out, p.String())
	}
	return out
}

func parsePaths(texts []string) []providers.Path {
	var out []providers.Path
	for _, text := range texts {
		if p, err := providers.ParsePath(text); err == nil {
			out = append(out, p)
		}
	}
	return out
}

func encodePaths(paths []providers.Path) string {
	encoded, _ := json.Marshal(pathTexts(paths))
	return string(encoded)
}

func decodePaths(mark any) []providers.Path {
	var texts []string
	if text, ok := mark.(string); !ok || json.Unmarshal([]byte(text), &texts) != nil {
		return nil
	}
	return parsePaths(texts)
}
