package plan

import (
	"flag"
	"testing"

	"pgregory.net/rapid"

	"dynctl/providers"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func someBody(depth int) *rapid.Generator[providers.Body] {
	name := rapid.SampledFrom([]string{"a", "b", "c", "d"})
	return rapid.Custom(func(t *rapid.T) providers.Body {
		body := providers.Body{"x": rapid.Int64Range(0, 2).Draw(t, "x")}
		if rapid.Bool().Draw(t, "args") {
			body["args"] = []any{name.Draw(t, "arg"), name.Draw(t, "arg")}
		}
		if depth == 0 {
			return body
		}
		if rapid.Bool().Draw(t, "map") {
			body["map"] = someBody(depth-1).Draw(t, "map")
		}
		var items []any
		for _, n := range rapid.SliceOfNDistinct(name, 1, 4, rapid.ID).Draw(t, "names") {
			item := someBody(depth-1).Draw(t, "item")
			item["name"] = n
			items = append(items, item)
		}
		body["items"] = items
		return body
	})
}

func TestCompareFindsADifferenceExactlyWhenTheHashDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := someBody(1).Draw(t, "a"), someBody(1).Draw(t, "b")
		if len(compare(a, providers.Copy(a), nil)) != 0 || (len(compare(a, b, nil)) == 0) != (digest(a) == digest(b)) {
			t.Fatalf("deltas %v", compare(a, b, nil))
		}
	})
}

func TestOverlayAfterRemovingAdditionsGivesTheTop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		live, want := someBody(2).Draw(t, "live"), someBody(2).Draw(t, "want")
		untouched, rest := digest(live), live
		for _, d := range compare(want, live, nil) {
			if d.a == nil {
				rest = removeAdded(rest, want, d.path)
			}
		}
		if got := overlay("", rest, want); !equal(got, want) || digest(live) != untouched {
			t.Fatalf("got %s", appendJSON(nil, got))
		}
	})
}

func TestTheHashIsPinned(t *testing.T) {
	// printf '{"a":[2,1],"n":9007199254740993,"s":"<é>\\n"}' | sha256sum
	got := digest(providers.Body{"s": "<é>\n", "n": int64(9007199254740993), "a": []any{int64(2), int64(1)}})
	if want := "6a1d170ba69349e337d319ccf35108e6a997222c2cf877a2faff15039b7dd17b"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestTheHashLeavesOutIgnoredPathsAndSensitiveValues(t *testing.T) {
	ignored, sensitive := parsePaths([]string{"spec.replicas", `metadata.labels["*"]`}), parsePaths([]string{"data.token"})
	a := providers.Body{"spec": providers.Body{"replicas": int64(1)}, "data": providers.Body{"token": "a"}}
	b := providers.Body{"metadata": providers.Body{"labels": providers.Body{"x": "y"}}, "data": providers.Body{"token": "b"}}
	if hashOf(a, ignored, sensitive) != hashOf(b, ignored, sensitive) {
		t.Error("the hashes differ")
	}
	if hashOf(a, ignored, sensitive) == hashOf(providers.Body{}, ignored, sensitive) {
		t.Error("a sensitive key's removal does not change the hash")
	}
}

func TestAddressPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, address string
		target, replace  bool
	}{
		{"graph.chat", "graph.chat", true, true},
		{"graph.chat", "graph.chat2", false, false},
		{"graph.chat", `graph.chat["a/b"]`, true, true},
		{`graph.chat["a"]`, `graph.chat["b"]`, false, false},
		{"model.m", "model.m/PersistentVolumeClaim/m-cache", true, false},
		{"model.m", `model.m["a"]/PersistentVolumeClaim/m-cache`, true, false},
		{"module.m", "module.m.graph.g", true, false},
		{"graph.*", `graph.chat["a"]`, true, true},
		{"*.ab*b", "graph.ab", false, false},
	} {
		p := Planner{options: Options{Replace: []string{c.pattern}}}
		if matchesAddress([]string{c.pattern}, c.address, "[./") != c.target || p.replaces(c.address) != c.replace {
			t.Errorf("%+v does not hold", c)
		}
	}
}
