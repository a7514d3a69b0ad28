// Package shape holds unstructured values and paths against the Go types of
// the Kubernetes API, so that a misspelled field is found without a cluster.
package shape

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
)

type class int

const (
	anything class = iota
	text
	boolean
	integer
	number
	amount
	integerOrText
	list
	mapping
	object
)

func (c class) String() string {
	return [...]string{"anything", "a string", "true or false", "a whole number", "a number", "a quantity",
		"a whole number or a string", "a list", "a map", "an object"}[c]
}

// node is a Go type as JSON sees it.
type node struct {
	class class
	// bits is an integer's size.
	bits   int
	item   *node
	fields map[string]*node
	// named is set on a list whose items a server tells apart by name.
	named bool
}

var (
	mutex sync.Mutex
	nodes = map[reflect.Type]*node{}
)

func nodeFor[T any]() *node {
	mutex.Lock()
	defer mutex.Unlock()
	return build(reflect.TypeFor[T]())
}

func build(t reflect.Type) *node {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if n := nodes[t]; n != nil {
		return n
	}
	n := &node{}
	nodes[t] = n
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[resource.Quantity]():
		n.class = amount
	case t == reflect.TypeFor[intstr.IntOrString]():
		n.class = integerOrText
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
	case kind == reflect.String, kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		n.class = text
	case kind == reflect.Bool:
		n.class = boolean
	case kind >= reflect.Int && kind <= reflect.Int64:
		n.class, n.bits = integer, t.Bits()
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		n.class, n.bits = integer, 64
	case kind == reflect.Float32 || kind == reflect.Float64:
		n.class = number
	case kind == reflect.Slice:
		n.class, n.item = list, build(t.Elem())
	case kind == reflect.Map:
		n.class, n.item = mapping, build(t.Elem())
	case kind == reflect.Struct:
		n.class, n.fields = object, map[string]*node{}
		n.addFields(t)
	}
	return n
}

// addFields follows encoding/json: a struct's own fields hide embedded ones.
func (n *node) addFields(t reflect.Type) {
	var embedded []reflect.Type
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && name == "" && f.Type.Kind() == reflect.Pointer:
			embedded = append(embedded, f.Type.Elem())
		case f.Anonymous && name == "":
			embedded = append(embedded, f.Type)
		case name == "" || name == "-" || n.fields[name] != nil:
		case f.Tag.Get("patchMergeKey") == "name" && name != "imagePullSecrets":
			n.fields[name] = &node{class: list, item: build(f.Type.Elem()), named: true}
		default:
			n.fields[name] = build(f.Type)
		}
	}
	for _, inner := range embedded {
		n.addFields(inner)
	}
}
