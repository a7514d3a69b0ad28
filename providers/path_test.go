package providers_test

import (
	"fmt"
	"slices"
	"testing"

	"dynctl/providers"
	"dynctl/providers/internal/fixture"
)

var paths = map[string]providers.Path{
	"spec.components[name=decode].replicas": providers.NewPath("spec", "components").Item("name", "decode").Field("replicas"),
	`metadata.labels["a.b/c"]`:              providers.NewPath("metadata", "labels", "a.b/c"),
	"args[0]":                               providers.NewPath("args").Index(0),
	"data.*":                                providers.NewPath("data", "*"),
	`env[name="a ]"]`:                       providers.NewPath("env").Item("name", "a ]"),
	"mounts[mountPath=/a.b]":                providers.NewPath("mounts").Item("mountPath", "/a.b"),
	`[""]["a=b"]`:                           providers.NewPath("", "a=b"),
}

func TestParsePath(t *testing.T) {
	for text, want := range paths {
		fixture.Equal(t, fixture.Path(t, text), want)
		fixture.Equal(t, want.String(), text)
	}
	for _, bad := range []string{"", ".", "a.", "a..b", "a[", "a[b]", "a[0]b", `a["b]`, "a[-1]", "a/b", `a[name="b"c]`} {
		if p, err := providers.ParsePath(bad); err == nil {
			t.Errorf("%q parses as %v", bad, p)
		}
	}
}

// A path is stored as text, so any key must survive the trip.
func FuzzParsePath(f *testing.F) {
	for text := range paths {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		trips := []providers.Path{providers.NewPath(text, text).Item("name", text)}
		if p, err := providers.ParsePath(text); err == nil {
			trips = append(trips, p)
		}
		for _, p := range trips {
			if again, err := providers.ParsePath(p.String()); err != nil || !slices.Equal(again, p) {
				t.Fatalf("%#v is written %s, and read as %#v, %v", p, p, again, err)
			}
		}
	})
}

const listed = `{env: [{name: A, value: a}, {name: B, value: b}], args: [p, q]}`

func TestWith(t *testing.T) {
	for _, c := range [][3]string{
		{"env[name=B].value", `c`, `{env: [{name: A, value: a}, {name: B, value: c}], args: [p, q]}`},
		{"env[name=C].value", `c`, `{env: [{name: A, value: a}, {name: B, value: b}, {name: C, value: c}], args: [p, q]}`},
		{"env[name=A]", ``, `{env: [{name: B, value: b}], args: [p, q]}`},
		{"args[0]", `z`, `{env: [{name: A, value: a}, {name: B, value: b}], args: [z, q]}`},
		{"a.b", `1`, `{env: [{name: A, value: a}, {name: B, value: b}], args: [p, q], a: {b: 1}}`},
		{"a.b", ``, listed},
	} {
		body, p, value := fixture.Body(t, listed), fixture.Path(t, c[0]), fixture.Value(t, c[1])
		got := p.With(body, value)
		fixture.Equal(t, got, fixture.Body(t, c[2]))
		fixture.Equal(t, p.Get(got), value)
		fixture.Equal(t, body, fixture.Body(t, listed))
	}
}

func TestExpand(t *testing.T) {
	for pattern, want := range map[string]string{
		"env[*].value":       "[env[name=A].value env[name=B].value]",
		"env[1].value":       "[env[name=B].value]",
		"env[value=a]":       "[env[name=A]]",
		"*[1]":               "[args[1] env[name=B]]",
		"env[name=C].value":  "[]",
		"args.value":         "[]",
		"env[name=*].absent": "[]",
	} {
		fixture.Equal(t, fmt.Sprint(fixture.Path(t, pattern).Expand(fixture.Body(t, listed))), want)
	}
}
