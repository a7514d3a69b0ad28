// Package quantity reads and compares Kubernetes quantities.
package quantity

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"dynctl/providers"
	"dynctl/schema"
)

// The library expands an exponent digit by digit, which takes minutes for 1e999999999.
const (
	maxLength   = 64
	maxExponent = 30
)

// Parse reads a string or a number. Its errors go on from the value's name:
// "must be a quantity...".
func Parse(v any) (resource.Quantity, error) {
	text, ok := schema.Text(v)
	if !ok || len(text) > maxLength {
		return resource.Quantity{}, errors.New("must be a quantity, such as 2, 500m or 8Gi")
	}
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		if n, err := strconv.ParseInt(text[i+1:], 10, 64); errors.Is(err, strconv.ErrRange) || n > maxExponent || n < -maxExponent {
			return resource.Quantity{}, fmt.Errorf("must be a quantity, and the exponent of %q is out of range", text)
		}
	}
	q, err := resource.ParseQuantity(text)
	if err != nil || !strings.ContainsAny(text, "0123456789") {
		return resource.Quantity{}, fmt.Errorf("must be a quantity, such as 2, 500m or 8Gi, which %q is not", text)
	}
	return q, nil
}

// Canonical spells a quantity that is not negative as the API server would.
func Canonical(v any) (string, error) {
	q, err := Parse(v)
	if err != nil {
		return "", err
	}
	if q.Sign() < 0 {
		return "", errors.New("must not be negative")
	}
	return q.String(), nil
}

// Check is Canonical as an attribute's check.
func Check(text string) error {
	_, err := Canonical(text)
	return err
}

// Equivalent reports whether two values at a path are equal but for the
// spelling of the quantities in them.
func Equivalent(at providers.Path, a, b any) bool {
	return equivalent(slices.Clip(at), a, b)
}

func equivalent(at providers.Path, a, b any) bool {
	switch x := a.(type) {
	case providers.Body:
		y, ok := b.(providers.Body)
		if !ok || len(x) != len(y) {
			return false
		}
		for name, item := range x {
			if other, ok := y[name]; !ok || !equivalent(append(at, providers.Step{Name: name}), item, other) {
				return false
			}
		}
		return true
	case []any:
		y, ok := b.([]any)
		item := at.Index(0)
		return ok && slices.EqualFunc(x, y, func(a, b any) bool { return equivalent(item, a, b) })
	}
	if a == b {
		return true
	}
	if !holds(at) {
		return false
	}
	x, errX := Parse(a)
	y, errY := Parse(b)
	return errX == nil && errY == nil && x.Cmp(y) == 0
}

// holds reports whether a path is a quantity's. Elsewhere "1.0" and "1" differ.
func holds(at providers.Path) bool {
	var up [3]string // the last map keys, innermost first
	n := 0
	for i := len(at) - 1; i >= 0 && n < len(up); i-- {
		if at[i].Key == "" {
			up[n], n = at[i].Name, n+1
		}
	}
	switch up[1] {
	case "requests", "limits":
		return up[2] == "resources" || up[2] == "capacity"
	case "custom":
		return up[2] == "requests" || up[2] == "limits"
	case "hard", "capacity", "overhead":
		return up[2] == "spec" || up[2] == "extraPodSpec" || up[2] == "brokerPodSpec"
	case "max", "min", "default", "defaultRequest", "maxLimitRequestRatio":
		return up[2] == "limits"
	case "podFixed":
		return up[2] == "overhead"
	case "sharedMemory", "pvcs":
		return up[0] == "size"
	case "emptyDir":
		return up[0] == "sizeLimit"
	case "resourceFieldRef":
		return up[0] == "divisor"
	case "target":
		return (up[0] == "value" || up[0] == "averageValue") && len(at) > 1 && at[1].Name == "metrics"
	case "components", "spec":
		return up[0] == "sharedMemorySize"
	}
	return false
}
