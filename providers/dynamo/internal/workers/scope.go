package workers

import (
	"errors"
	"fmt"
	"strings"

	"dynctl/providers"
)

// scope is a Dynamo namespace, a component in it, or an endpoint of that.
type scope struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Component string `json:"component,omitempty"`
	Endpoint  string `json:"endpoint,omitempty"`
}

func newScope(namespace, component, endpoint string) scope {
	s := scope{"namespace", namespace, component, endpoint}
	if endpoint != "" {
		s.Kind = "endpoint"
	} else if component != "" {
		s.Kind = "component"
	}
	return s
}

func (s scope) String() string {
	return strings.TrimRight(s.Namespace+"/"+s.Component+"/"+s.Endpoint, "/")
}

func (s scope) body() providers.Body {
	switch s.Kind {
	case "endpoint":
		return providers.Body{"kind": s.Kind, "endpoint": providers.Body{"namespace": s.Namespace, "component": s.Component, "name": s.Endpoint}}
	case "component":
		return providers.Body{"kind": s.Kind, "namespace": s.Namespace, "component": s.Component}
	}
	return providers.Body{"kind": s.Kind, "name": s.Namespace}
}

// readScope takes an entry's scope, or builds one from the flat fields of v1.2.
func readScope(entry providers.Body) (scope, error) {
	if entry["scope"] == nil {
		namespace, hasNamespace := entry["namespace"].(string)
		component, hasComponent := entry["component"].(string)
		if !hasNamespace || !hasComponent {
			return scope{}, errors.New("it has neither a scope nor a namespace and a component")
		}
		return newScope(namespace, component, ""), nil
	}
	field := func(keys ...string) string { return providers.Field[string](entry["scope"], keys...) }
	var s scope
	switch field("kind") {
	case "namespace":
		s = newScope(field("name"), "", "")
	case "component":
		s = newScope(field("namespace"), field("component"), "")
	case "endpoint":
		s = newScope(field("endpoint", "namespace"), field("endpoint", "component"), field("endpoint", "name"))
	}
	if s.Namespace == "" || s.Kind != field("kind") || s.Endpoint != "" && s.Component == "" {
		return scope{}, errors.New("its scope is malformed")
	}
	return s, nil
}

// key is the map key of a topic's publisher in the scope.
func (s scope) key(topic string, id int64) string {
	key := "namespace/" + escape(s.Namespace)
	if s.Component != "" {
		key += "/component/" + escape(s.Component)
	}
	if s.Endpoint != "" {
		key += "/endpoint/" + escape(s.Endpoint)
	}
	return fmt.Sprintf("%s/topic/%s/%x", key, escape(topic), id)
}

// escape encodes more than net/url does: dots and tildes too.
func escape(segment string) string {
	var out strings.Builder
	for _, c := range []byte(segment) {
		if c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '-' || c == '_' {
			out.WriteByte(c)
		} else {
			fmt.Fprintf(&out, "%%%02X", c)
		}
	}
	return out.String()
}
