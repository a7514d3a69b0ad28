package quantity_test

import (
	"strings"
	"testing"

	"dynctl/providers/internal/fixture"
	"dynctl/providers/internal/quantity"
)

func TestCanonical(t *testing.T) {
	for given, want := range map[any]string{
		0.5: "500m", "1000m": "1", "1024Mi": "1Gi", int64(2): "2", "1.5Gi": "1536Mi", "1E": "1E", "2Ei": "2Ei", "1e3": "1e3", "0": "0",
		"": "", "Gi": "", "8GB": "", "-1": "", true: "", nil: "", "1e999999999": "", "1e-999999999": "", "1e99999999999999999999": "", strings.Repeat("9", 99): "",
	} {
		if got, err := quantity.Canonical(given); got != want || (err != nil) != (want == "") {
			t.Errorf("Canonical(%v) = %q, %v; want %q", given, got, err, want)
		}
	}
}

func TestEquivalent(t *testing.T) {
	for _, c := range []struct {
		path, a, b string
		want       bool
	}{
		{"spec.containers[name=a].resources.limits.cpu", `1000m`, `1`, true},
		{"spec.containers[name=a].resources.limits.cpu", `1001m`, `1`, false},
		{"spec.containers[name=a].resources.limits.cpu", `"0"`, ``, false},
		{"spec.components[name=a].sharedMemorySize", `1024Mi`, `1Gi`, true},
		{"spec.hard.pods", `"1000"`, `1k`, true},
		{"spec.limits", `[{max: {cpu: 0.5}}]`, `[{max: {cpu: 500m}}]`, true},
		{"spec.pvcs", `[{name: a, size: 1024Mi}]`, `[{name: a, size: 1Gi}]`, true},
		{"spec.pvcs", `[{name: a}, {name: b}]`, `[{name: b}, {name: a}]`, false},
		{"spec.containers[name=a].env[name=limits].value", `"1.0"`, `"1"`, false},
		{"spec.containers[name=a].args", `["1.0"]`, `["1"]`, false},
		{"data.sizeLimit", `"1.0"`, `"1"`, false},
	} {
		if got := quantity.Equivalent(fixture.Path(t, c.path), fixture.Value(t, c.a), fixture.Value(t, c.b)); got != c.want {
			t.Errorf("%v: got %v", c, got)
		}
	}
}
