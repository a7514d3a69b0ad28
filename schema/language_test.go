package schema

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestAttributeTypes(t *testing.T) {
	c := check(t, `
box "a" {
  any    = { big = 9007199254740993, huge = 18446744073709551615, half = 0.5, none = null, list = [true, "x"] }
  text   = 0.5
  size   = "3"
  open   = "true"
  tags   = toset(["b", 1])
  env    = { N = 2, B = false, GONE = null, "a.b/c" = "x", (upper("k")) = "v" }
  object = { keep = null }
  list   = [{}, []]
  colour = null
  in     = box.b
  near   = [box.b, null, "outside"]
}
box "b" { in = "outside" }`)
	a, b := find(t, c, "box.a"), find(t, c, "box.b")
	for name, want := range map[string]any{
		"any":  map[string]any{"big": int64(9007199254740993), "huge": uint64(18446744073709551615), "half": 0.5, "none": nil, "list": []any{true, "x"}},
		"text": "0.5", "size": int64(3), "open": true, "tags": []any{"1", "b"}, "colour": nil,
		"env":    map[string]any{"N": "2", "B": "false", "a.b/c": "x", "K": "v"},
		"object": map[string]any{"keep": nil}, "list": []any{map[string]any{}, []any{}},
	} {
		equal(t, a.Get(name).Raw, want)
	}
	if near := a.Get("near"); a.Get("in").Block() != b || len(near.List()) != 2 || near.Index(0).Block() != b || near.Index(1).Str() != "outside" {
		t.Errorf("references: %v, %v", a.Get("in").Raw, near.Raw)
	}
	equal(t, b.Get("in").Str(), "outside")
	equal(t, a.Get("colour").StrOr("blue"), "blue")
}

func TestAllErrorsInOneRun(t *testing.T) {
	c := check(t, `
variable "region" { default = "eu" }
locals { words = ["a"] }
box "types" {
  size   = -1            # error: whole number
  open   = "yes"         # error: must be of type bool
  tags   = [["a"]]       # error: element 1
  env    = { A = [] }    # error: "A"
  text   = box.fine      # error: write box.fine.name
  object = []            # error: must be of type object
  colour = "gren"        # error: Did you mean "green"?
  word   = "two words"   # error: must be one word
  in     = ["x"]         # error: reference or name
}
box "names" {
  sise = 1               # error: Did you mean "size"?
  lidd {}                # error: Did you mean "lid"?
  any = [
    var.regoin,          # error: Did you mean "region"?
    locl.words,          # error: Did you mean "local"?
    box.fine.nmae,       # error: Did you mean "name"?
    vllm,                # error: double quotes
    uper("a"),           # error: Did you mean "upper"?
    local.words[1],      # error: Invalid index
  ]
}
box "whole" { text = box } # error: Write box.NAME
box "nested" {
  lid {}
  lid {}                 # error: Duplicate lid
  part "p" {}            # error: "any" is required
  part "q" { any = null } # error: must not be null
}
box "follows" { text = box.types.name }
box "fine" {}
box "fine" {}            # error: main.hcl:35
box "two words" {}       # error: Invalid label
boks "x" {}              # error: Did you mean "box"?
`)
	equal(t, addresses(c), []string{"box.fine"})
}

func TestAppStandsOnce(t *testing.T) {
	_, diags := files{"app.hcl": ""}.load(t, Options{})
	mentions(t, diags, "Missing app block")
	check(t, `app { name = "again" } # error: Duplicate app`)
	files{"main.hcl": `module "m" { source = "./m" }`, "m/main.hcl": `app { name = "inner" } # error: root directory`}.check(t, Options{})
}

func TestOrderAndDependencies(t *testing.T) {
	c := files{
		"a.hcl": `box "top" { text = local.name }
box "last" { depends_on = [box.off] }`,
		"z.hcl": `locals { name = "${box.base.name}-${app.name}" }
box "base" {}
box "off" {
  enabled    = false
  depends_on = [box.top]
}`}.check(t, Options{})
	equal(t, addresses(c), []string{"box.base", "box.top", "box.last"})
	equal(t, find(t, c, "box.top").Get("text").Str(), "base-test")
	equal(t, c.Groups["box.top"], []string{"box.base"})
	equal(t, c.Groups["box.last"], []string{"box.off"})
	equal(t, c.Groups["box.off"], []string{"box.top"})
}

func TestForEach(t *testing.T) {
	c := check(t, `
box "m" {
  for_each = { a = 1, "b\"" = 2, off = 0 }
  enabled  = each.value > 0
  size     = each.value
  text     = "${each.key}!"
  env      = { SAME = "for all" }
}
box "s" {
  for_each = toset(["y", "x"])
  in       = box.m["a"]
  any      = keys(box.m)
}
box "chained" {
  for_each = box.s
  in       = each.value
}
box "none" { for_each = [] }`)
	equal(t, addresses(c), []string{`box.m["a"]`, `box.m["b\""]`, `box.s["x"]`, `box.s["y"]`, `box.chained["x"]`, `box.chained["y"]`})
	second := find(t, c, `box.m["b\""]`)
	equal(t, []any{second.Key, second.Group, second.Get("size").Raw, second.Get("text").Raw, second.Get("env").Raw},
		[]any{`b"`, "box.m", int64(2), `b"!`, map[string]any{"SAME": "for all"}})
	equal(t, find(t, c, `box.s["y"]`).Get("any").List(), []any{"a", `b"`})
	equal(t, find(t, c, `box.chained["y"]`).Get("in").Block().Address, `box.s["y"]`)
}

func TestBadMetaArguments(t *testing.T) {
	check(t, `
box "a" { for_each = 3 }              # error: use enabled
box "b" { for_each = [{ n = 1 }] }    # error: Turn a list of objects into a map
box "c" { for_each = ["x", "x"] }     # error: stands twice
box "d" { for_each = null }           # error: Invalid for_each
box "e" { enabled = 1 }               # error: bool
box "f" { depends_on = ["box.a"] }    # error: without quotes
box "g" { depends_on = [box.nobody] } # error: not declared
box "h" { text = each.key }           # error: only in a block that has for_each
box "i" {
  for_each = ["x", "y", "z"]
  size     = "once"                   # error: whole number
}`)
}

func TestDynamicBlocks(t *testing.T) {
	c := check(t, `
box "a" {
  for_each = ["k"]
  part "first" { any = 0 }
  dynamic "part" {
    for_each = { p = ["s", "t"], q = [] }
    labels   = [part.key]
    content {
      any = "${each.key}/${part.key}"
      dynamic "screw" {
        for_each = part.value
        iterator = s
        labels   = [s.value]
        content { any = "${part.key}${s.key}" }
      }
    }
  }
  dynamic "lid" {
    for_each = []
    content {}
  }
}`)
	var got []any
	for _, part := range find(t, c, `box.a["k"]`).Blocks {
		got = append(got, part.Label, part.Get("any").Raw)
		for _, screw := range part.Children("screw") {
			got = append(got, screw.Label, screw.Get("any").Raw)
		}
	}
	equal(t, got, []any{"first", int64(0), "p", "k/p", "s", "p0", "t", "p1", "q", "k/q"})

	c = check(t, `
box "a" {
  dynamic "prat" {}  # error: Did you mean "part"?
}
box "b" {
  dynamic "part" {   # error: Add labels
    for_each = [1]
    content { any = 1 }
  }
}
box "c" {
  dynamic "lid" {    # error: Duplicate lid
    for_each = [1, 2]
    content {}
  }
}
box "d" {
  dynamic "lid" { for_each = [1] } # error: one content block
}
box "e" {
  dynamic "part" {
    for_each = [1]
    labels   = []    # error: exactly one label
    content { any = 1 }
  }
}`)
	equal(t, addresses(c), nil)
}

func TestModules(t *testing.T) {
	c := files{
		"main.hcl": `
box "before" {}
box "shared" {}
module "env" {
  source     = "./modules/env"
  for_each   = { staging = 1, production = 3, off = 0 }
  enabled    = each.value > 0
  size       = each.value
  home       = box.shared
  depends_on = [box.before]
}
box "after" { text = module.env["production"].note }
output "sizes" { value = { for k, m in module.env : k => m.size } }`,
		"modules/env/main.hcl": `
variable "size" { type = number }
variable "home" {}
box "x" {
  for_each = ["k"]
  size     = var.size
  in       = var.home
  text     = "${app.name}:${file("${path.module}/note.txt")}"
}
module "leaf" { source = "../leaf" }
output "note" { value = box.x["k"].text }
output "size" { value = box.x["k"].name == "x" ? var.size : 0 }`,
		"modules/env/note.txt":  "hello",
		"modules/leaf/main.hcl": `box "y" { text = path.module }`,
	}.check(t, Options{})
	equal(t, addresses(c), []string{"box.before", "box.shared",
		`module.env["production"].box.x["k"]`, `module.env["production"].module.leaf.box.y`,
		`module.env["staging"].box.x["k"]`, `module.env["staging"].module.leaf.box.y`, "box.after"})
	staging := find(t, c, `module.env["staging"].box.x["k"]`)
	equal(t, []any{staging.Get("size").Raw, staging.Get("in").Block().Address}, []any{int64(1), "box.shared"})
	equal(t, find(t, c, "box.after").Get("text").Str(), "test:hello")
	equal(t, find(t, c, `module.env["staging"].module.leaf.box.y`).Get("text").Str(), "modules/leaf")
	equal(t, c.Outputs, []Output{{Name: "sizes", Value: map[string]any{"staging": int64(1), "production": int64(3)}}})
	equal(t, c.Groups[staging.Group], []string{"box.before", "box.shared"})
	equal(t, c.Groups[`module.env["staging"].module.leaf.box.y`], []string{"box.before"})
	equal(t, c.Groups["box.after"], []string{"module.env"})
	if !slices.Contains(c.Groups["module.env"], staging.Group) {
		t.Errorf("the call does not depend on its blocks: %v", c.Groups["module.env"])
	}
}

func TestModuleErrors(t *testing.T) {
	files{
		"main.hcl": `
module "a" {}                                # error: needs a source
module "b" { source = "git::https://x/y" }   # error: local directory
module "c" { source = "./missing" }          # error: Unreadable directory
module "d" { source = "./m" }                # error: "size" has no default
module "e" {
  source = "./m"
  size   = "large"                           # error: must be number
  sise   = 1                                 # error: Did you mean "size"?
}
module "f" { source = "./" }                 # error: includes itself
module "g" { source = "./ping" }`,
		"m/main.hcl":    `variable "size" { type = number }`,
		"ping/main.hcl": `module "pong" { source = "../pong" }`,
		"pong/main.hcl": `module "ping" { source = "../ping" } # error: includes itself`,
	}.check(t, Options{})
}

func TestCycles(t *testing.T) {
	c := check(t, `
locals {
  a = local.b # error: local.a → local.b → box.x → local.a
  b = box.x.name
}
box "x" { text = local.a }
box "self" { in = box.self } # error: Reference cycle`)
	equal(t, addresses(c), nil)
}

func TestJSONSyntax(t *testing.T) {
	c := files{"main.hcl.json": `{
  "//": "a comment",
  "variable": {"sizes": {"type": "map(number)", "default": {"a": 1}}, "raw": {"default": "${kept}"}},
  "locals": {"twice": "${var.sizes.a * 2}"},
  "box": {
    "base": {},
    "x": {
      "for_each": "${var.sizes}", "depends_on": ["box.base"],
      "size": "${local.twice}", "text": "${var.raw} $${escaped}", "any": {"${each.key}": [1.5, null, true]},
      "part": {"p": {"any": 1}},
      "dynamic": {"lid": {"for_each": [7], "iterator": "it", "content": {"any": "${it.value}"}}}
    }
  }
}`}.check(t, Options{})
	x := find(t, c, `box.x["a"]`)
	equal(t, asJSON([]any{x.Get("size").Raw, x.Get("text").Raw, x.Get("any").Raw, x.Child("part").Label, x.Child("lid").Get("any").Raw}),
		`[2,"${kept} ${escaped}",{"a":[1.5,null,true]},"p",7]`)
	equal(t, c.Groups["box.x"], []string{"box.base"})

	_, diags := files{"main.hcl.json": "{\"box\": {\"x\": {\n\"text\": \"${var.nobody}\"}}}"}.load(t, Options{})
	mentions(t, diags, "main.hcl.json:2")
}

func TestConditionalWithEmptySideKeepsTypes(t *testing.T) {
	c := check(t, `
box "a" {
  object = 1 < 2 ? { hostIPC = true, priority = 1, class = "high", list = [] } : {}
  list   = 1 < 2 ? [] : [local.none.x]
}
locals { none = null }`)
	equal(t, asJSON(find(t, c, "box.a").Get("object").Raw), `{"class":"high","hostIPC":true,"list":[],"priority":1}`)
	equal(t, find(t, c, "box.a").Get("list").List(), []any{})
}

func TestNoBlockVanishesWithoutAnError(t *testing.T) {
	for _, body := range []string{`any = coalescelist(null, [1])`, `for_each = coalescelist(null, ["a"])`, `any = flatten([null, [1]])`, `enabled = element(null, 0)`, `any = format("%v", null)`, `any = zipmap(["a"], null)`} {
		c, diags := files{"main.hcl": `box "a" { ` + body + ` }`}.load(t, Options{})
		if kept := len(addresses(c)) > 0; kept == diags.HasErrors() {
			t.Errorf("%s: kept %v, diagnostics %v", body, kept, diags)
		}
	}
}

func TestValuesKnowTheirLines(t *testing.T) {
	c := files{"notes.txt": "a\nb\n", "main.hcl": `box "a" {
  object = {
    first    = 1
    "second" = [
      "x",
      "y",
    ]
  }
  text = <<-EOT
    one
    two
  EOT
  any = file("notes.txt")
}`}.check(t, Options{})
	a := find(t, c, "box.a")
	equal(t, []int{a.Get("object").At("first").Range.Start.Line, a.Get("object").At("second").Index(1).Range.Start.Line,
		a.Get("object").At("absent").Range.Start.Line, a.Get("text").Line(2).Start.Line, a.Get("size").Range.Start.Line}, []int{3, 6, 2, 11, 1})
	at := a.Get("any").Line(2)
	equal(t, []any{filepath.Base(at.Filename), at.Start.Line}, []any{"notes.txt", 2})
}

func TestNilBlockIsEmpty(t *testing.T) {
	var b *Block
	if b.Get("x").IsSet() || b.Child("x") != nil || b.Children("x") != nil || b.HasSecrets() || b.Sensitive("x") {
		t.Error("a nil block has content")
	}
}

func TestTerraformHabits(t *testing.T) {
	files{"terraform.tfvars": `a = 1 # warning: auto.vars.hcl`, "main.hcl": `
terraform {}                          # error: stack block
provider "kubernetes" {}              # error: kubeconfig
resource "kubernetes_manifest" "x" {} # error: manifest "NAME"
data "kubernetes_secret" "x" {}       # error: no data sources
moved {}                              # error: rename
import {}                             # error: --adopt
box "a" {
  count = 2                           # error: Use for_each for several, or enabled
  any = [
    count.index,                      # error: for_each
    terraform.workspace,              # error: no workspaces
    timestamp(),                      # error: two plans
    spec.replicas,                    # error: goes in double quotes
    all,                              # error: List quoted paths
  ]
}
module "m" {
  source = "./m"
  count  = 1                          # error: for_each
}`, "m/main.tf": `# error: reads *.hcl, not *.tf`}.check(t, Options{})

	_, diags := Load(Options{Dir: t.TempDir(), Specs: testSpecs})
	mentions(t, diags, "No configuration")
}
