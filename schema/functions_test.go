package schema

import (
	"slices"
	"strings"
	"testing"
)

func evaluateWithFiles(t *testing.T, expr string) (string, string) {
	t.Helper()
	c, diags := files{
		"main.hcl": "output \"v\" {\n  value = " + expr + "\n}", "data/a.txt": "hello\r\n", "data/sub/b.txt": "", "data/c.bin": "\xff\x01",
		"list.tpl": "%{ for n in names ~}\n${upper(n)}\n%{ endfor ~}\n", "bad.tpl": "\n${nobody}", "self.tpl": `${templatefile("self.tpl", {})}`,
	}.load(t, Options{})
	if diags.HasErrors() {
		return "", allText(diags)
	}
	return asJSON(c.Outputs[0].Value), ""
}

func TestFunctions(t *testing.T) {
	for expr, want := range map[string]string{
		`[sum([1, 2.5]), sum(toset([1, 2]))]`:                                      `[3.5,3]`,
		`[alltrue([]), alltrue([true, "true"]), alltrue([true, null])]`:            `[true,true,false]`,
		`[anytrue([]), anytrue([false, true]), anytrue([null])]`:                   `[false,true,false]`,
		`[coalesce(null, "", "a"), coalesce(null, 1), coalesce(1, "b")]`:           `["a",1,"1"]`,
		`[index(["a", "b"], "b"), index([1, "1"], "1")]`:                           `[1,1]`,
		`[one([]), one(["a"]), one(toset([1, 1]))]`:                                `[null,"a",1]`,
		`[contains(["a"], "a"), contains([1], "1"), contains(["a"], null)]`:        `[true,false,false]`,
		`[distinct(["b", "a", "b", 1]), distinct([]), distinct([[1], [1]])]`:       `[["b","a","1"],[],[[1]]]`,
		`matchkeys(["x", "y", "z"], ["a", "b", "a"], ["a"])`:                       `["x","z"]`,
		`[transpose({ a = ["1", "2"], b = ["2"] }), transpose({})]`:                `[{"1":["a"],"2":["a","b"]},{}]`,
		`[range(3), range(3, 1), range(0, 1, 0.5), range(0), length(range(5000))]`: `[[0,1,2],[3,2],[0,0.5],[],5000]`,
		`[length("é👍🏽"), length({ a = 1 }), length([sensitive(1)])]`:               `[2,1,1]`,
		`[lookup({ a = 1 }, "a"), lookup(tomap({ a = 1 }), "b", null)]`:            `[1,null]`,
		`lookup({ a = 1, b = sensitive(2) }, "a")`:                                 `1`,
		`[issensitive(sensitive(1)), issensitive(1), nonsensitive(sensitive(1))]`:  `[true,false,1]`,
		`[replace("a.b", ".", "-"), replace("ab12", "/([a-z]+)\\d/", "$1!")]`:      `["a-b","ab!2"]`,
		`[startswith("ab", "a"), endswith("ab", "a"), strcontains("abc", "b")]`:    `[true,false,true]`,
		`timecmp("2026-01-01T01:00:00+01:00", "2026-01-01T00:00:01Z")`:             `-1`,
		`base64gzip("test")`: `"H4sIAAAAAAAA/ypJLS4BAAAA//8BAAD//wx+f9gEAAAA"`,
		`[textencodebase64("Hi", "UTF-16LE"), textdecodebase64("SABpAA==", "UTF-16LE")]`: `["SABpAA==","Hi"]`,
		`[md5("a"), sha1("a")]`: `["0cc175b9c0f1b6a831c399e269772661","86f7e437faa5a7fce15d1ddcb9eaeaea377667b8"]`,
		`[substr(sha256("a"), 0, 8), substr(sha512("a"), 0, 8), base64sha256("a")]`:      `["ca978112","1f40fc92","ypeBEsobvcr6wjGzmiPcTaeG7/gUfE5yuYB3ha/uSLs="]`,
		`[file("data/a.txt"), filebase64("data/c.bin")]`:                                 `["hello\n","/wE="]`,
		`[filesha256("data/a.txt") == sha256("hello\n"), length(filemd5("data/c.bin"))]`: `[true,32]`,
		`[fileexists("data/a.txt"), fileexists("nothing")]`:                              `[true,false]`,
		`[fileset("data", "**/*.txt"), fileset(".", "data/*.bin"), fileset("no", "*")]`:  `[["a.txt","sub/b.txt"],["data/c.bin"],[]]`,
		`[basename("a/b.c"), dirname("a/b.c"), pathexpand("a/~")]`:                       `["b.c","a","a/~"]`,
		`abspath("x") == "${path.cwd}/x"`:                                                `true`,
		`templatefile("list.tpl", { names = ["a", "b"] })`:                               `"A\nB\n"`,
		`templatestring("$${a + 1}", { a = 1 })`:                                         `2`,
		`[try({}.a, "fallback"), can(file("nothing")), can(1)]`:                          `["fallback",false,true]`,
		`[yamldecode("a: [1, x]"), jsondecode("[9007199254740993]"), yamlencode([1])]`:   `[{"a":[1,"x"]},[9007199254740993],"- 1\n"]`,
		`[tolist([1, "a"]), tomap({ a = 1, b = 2 }), toset([2, 1, 2]), tolist([])]`:      `[["1","a"],{"a":1,"b":2},[1,2],[]]`,
		`[join("-", [1, "a"]), sort([10, 9]), compact(["a", "", null]), max([1, 3]...)]`: `["1-a",["10","9"],["a"],3]`,
		`[setproduct(["a"], [1, 2]), setunion(["a"], ["b"]), split(",", "a,b")]`:         `[[["a",1],["a",2]],["a","b"],["a","b"]]`,
		`[format("%03d", 7), formatlist("%s!", ["a"]), indent(1, "a\nb")]`:               `["007",["a!"],"a\n b"]`,
		`[regexall("\\d", "a1b2"), csvdecode("a\n1"), tonumber("1"), tonumber(null)]`:    `[["1","2"],[{"a":"1"}],1,null]`,
		`[cidrhost("10.0.0.0/24", 2), parseint("ff", 16), [{ a = 1 }][*].a]`:             `["10.0.0.2",255,[1]]`,
	} {
		if got, problem := evaluateWithFiles(t, expr); got != want {
			t.Errorf("%s = %s, want %s %s", expr, got, want, problem)
		}
	}
}

func TestFunctionErrors(t *testing.T) {
	for expr, want := range map[string]string{
		`sum([null])`: "null", `coalesce(null, "")`: "null or empty", `index([], 1)`: "does not hold", `index("a", 1)`: "list",
		`one([1, 2])`: "more than one", `matchkeys([1], [], [])`: "length", `transpose({ a = null })`: "null", `contains("a", "a")`: "list",
		`range(1, 5, 0)`: "step", `range(1, 5, -1)`: "step", `range(1, 2, 3, 4)`: "three", `length(null)`: "required", `length(1)`: "required",
		`lookup({}, "k")`: `no key "k"`, `lookup([], 0)`: "takes a map", `replace("a", "/(/", "")`: "regexp", `timecmp("now", "then")`: "parse",
		`textencodebase64("a", "klingon")`: "encoding", `file("nothing")`: "cannot read", `file("data")`: "cannot read", `file("data/c.bin")`: "not UTF-8",
		`fileset(".", "[")`: "pattern", `templatefile("bad.tpl", {})`: "bad.tpl:2", `templatefile("list.tpl", [])`: "map", `indent(-1, "a")`: "negative",
		`templatefile("self.tpl", {})`: "include one another", `yamldecode("a: [")`: "line 1", `1 / 0`: "too large", `sum([1 / 0, -1 / 0])`: "sum",
		`upper()`: "Not enough", `upper("a", "b")`: "Too many", `uuid()`: "two plans", `tolist([1, []])`: "convert",
	} {
		got, problem := evaluateWithFiles(t, expr)
		if !strings.Contains(problem, want) || strings.Contains(problem, "goroutine") {
			t.Errorf("%s = %s, with %q; want an error with %q", expr, got, problem, want)
		}
	}
}

func TestFunctionNames(t *testing.T) {
	names := FunctionNames()
	if !slices.IsSorted(names) || !slices.Contains(names, "templatefile") || slices.ContainsFunc(unstableFunctions, func(n string) bool { return slices.Contains(names, n) }) {
		t.Error(names)
	}
}
