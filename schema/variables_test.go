package schema

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestVariablePrecedence(t *testing.T) {
	main := `variable "v" { default = "default" }
output "v" { value = var.v }`
	auto := files{"main.hcl": main, "a.auto.vars.hcl": `v = "auto a"`, "b.auto.vars.hcl.json": `{"v": "auto b"}`, "prod.vars.hcl": `v = "file"`}
	env, file, flag := []string{"DYNCTL_VAR_v=env=1"}, Input{File: "prod.vars.hcl"}, Input{Assignment: "v=flag=1"}
	for _, c := range []struct {
		want    string
		files   files
		options Options
	}{
		{"default", files{"main.hcl": main, "prod.vars.hcl": `v = "file"`}, Options{}},
		{"env=1", files{"main.hcl": main}, Options{Env: env}},
		{"auto b", auto, Options{Env: env}},
		{"flag=1", auto, Options{Env: env, Inputs: []Input{file, flag}}},
		{"file", auto, Options{Env: env, Inputs: []Input{flag, file}}},
	} {
		equal(t, c.files.check(t, c.options).Outputs, []Output{{Name: "v", Value: c.want}})
	}
}

func TestVariableTypes(t *testing.T) {
	f := files{"main.hcl": `
variable "n" { type = number }
variable "tag" {}
variable "set" { type = set(string) }
variable "inferred" { default = [] }
variable "objects" { type = map(object({ size = optional(number, 2), tags = optional(list(string)) })) }
variable "mixed" { type = list(any) }
variable "firm" {
  default  = "kept"
  nullable = false
}
output "all" { value = [var.n, var.tag, var.set, var.inferred, var.objects, var.mixed, var.firm] }`,
		"x.auto.vars.hcl": "firm = null\nmixed = [1, \"a\"]\nobjects = { a = {}, b = { size = \"5\", tags = [1], extra = 0 } }"}
	c := f.check(t, Options{Env: []string{`DYNCTL_VAR_set=["b", "a", "b"]`}, Inputs: []Input{{Assignment: "n=4"}, {Assignment: "tag=1.20"}, {Assignment: "inferred=[1]"}}})
	want := `[4,"1.20",["a","b"],[1],{"a":{"size":2,"tags":null},"b":{"size":5,"tags":["1"]}},["1","a"],"kept"]`
	equal(t, asJSON(c.Outputs[0].Value), want)

	// A saved plan's variables give the same, whatever else is supplied.
	f["x.auto.vars.hcl"] = "n = 9"
	equal(t, asJSON(f.check(t, Options{Recorded: c.Variables}).Outputs[0].Value), want)
}

func TestVariableErrors(t *testing.T) {
	files{"x.auto.vars.hcl": `
size  = 9      # error: At most 8, not 9.
sise  = 1      # warning: Did you mean "size"?
tags  = "one"  # error: must be list(string)
other = var.x  # error: Variables not allowed`,
		"main.hcl": `
variable "unset" {}                  # error: --var unset=VALUE
variable "typo" {
  type    = strng                    # error: Invalid type
  default = ""
}
variable "tags" { type = list(string) }
variable "other" {}
variable "list" { type = list(any) } # error: takes an HCL value
variable "limit" { default = 8 }
variable "size" {
  validation {
    condition     = var.size <= var.limit
    error_message = "At most ${var.limit}, not ${var.size}."
  }
}
box "silent" { any = [var.unset, var.size, var.tags] }`}.check(t, Options{Inputs: []Input{{Assignment: "list=a,b"}}})

	for want, o := range map[string]Options{
		`Did you mean "size"?`: {Inputs: []Input{{Assignment: "sise=1"}}},
		"NAME=VALUE":           {Inputs: []Input{{Assignment: "size"}}},
		"missing.vars.hcl":     {Inputs: []Input{{File: "missing.vars.hcl"}}},
		"Damaged plan file":    {Recorded: map[string]json.RawMessage{"size": []byte(`{"type":7}`)}},
	} {
		_, diags := files{"main.hcl": `variable "size" { default = 1 }`}.load(t, o)
		mentions(t, diags, want)
	}
}

const tokenVariable = `variable "token" { sensitive = true }
`

var withToken = Options{Env: []string{"DYNCTL_VAR_token=canary-1"}}

// derivations all give text that is computed from var.token.
var derivations = []string{
	`var.token`, `"Bearer ${var.token}"`, `upper(var.token)`, `base64encode(var.token)`, `sha256(var.token)`,
	`format("%s!", var.token)`, `join(",", ["a", var.token])`, `jsonencode({ k = var.token })`, `yamlencode([var.token])`,
	`replace(var.token, "/a/", "b")`, `split("-", var.token)[0]`, `try(var.token, "x")`, `coalesce(var.token, "x")`,
	`lookup({ k = var.token }, "k")`, `merge({ k = var.token }, {}).k`, `element([var.token], 0)`, `concat([var.token], [])[0]`,
	`flatten([[var.token]])[0]`, `values({ k = var.token })[0]`, `one(toset([var.token]))`, `tostring(var.token)`,
	`[for t in [var.token] : t][0]`, `[for t in split("-", var.token) : t][0]`, `var.token == "" ? "empty" : "filled"`,
	`templatestring("t=$${t}", { t = var.token })`, `"%{if var.token != ""}set%{endif}"`, `tostring(length(var.token))`,
	`formatlist("%s", [var.token])[0]`, `indent(2, var.token)`, `(var.token != "" ? ["given"] : [])[0]`,
	`zipmap(["k"], [var.token]).k`, `tolist([var.token, "x"])[0]`, `distinct([var.token])[0]`, `reverse([var.token])[0]`,
}

func TestDerivedValuesAreSensitive(t *testing.T) {
	for _, expr := range derivations {
		t.Run(expr, func(t *testing.T) {
			f := files{"main.hcl": tokenVariable + "locals { v = " + expr + " }\n" + `box "a" {
  for_each = ["x", "y"]
  env      = { SECRET = local.v, PLAIN = "plain" }
}`}
			c := f.check(t, withToken)
			b := find(t, c, `box.a["y"]`)
			if text := b.Get("env").At("SECRET").Str(); !b.Sensitive(text) || !slices.Contains(c.Secrets, text) || b.Sensitive("plain") {
				t.Errorf("%q is not known as the secret among %q", text, c.Secrets)
			}

			b = find(t, f.check(t, Options{}), `box.a["y"]`)
			equal(t, b.Get("env").Map(), map[string]any{"SECRET": Unavailable, "PLAIN": "plain"})
			equal(t, b.Sensitive(Unavailable), true)
		})
	}
}

func TestSensitiveValuesCannotBePrinted(t *testing.T) {
	src := tokenVariable + `
box "a" { title = var.token }               # error: always printed
box "b" { for_each = toset([var.token]) }   # error: Invalid for_each
box "c" { for_each = [var.token] }          # error: Invalid for_each
box "d" { in = box.source }
box "e" { title = box.source.text }         # error: always printed
box "f" { title = box.source.name }
box "source" { text = var.token }
output "leak" { value = [var.token] }       # error: sensitive = true
output "meant" {
  value     = var.token
  sensitive = true
}`
	c := files{"main.hcl": src}.check(t, withToken)
	equal(t, c.Outputs, []Output{{"meant", "canary-1", true}})
	equal(t, find(t, c, "box.d").Sensitive("x canary-1 y"), true)
	files{"main.hcl": src}.check(t, Options{})

	c = files{"main.hcl": tokenVariable + `box "a" { title = nonsensitive(substr(var.token, 0, 3)) }`}.check(t, withToken)
	equal(t, find(t, c, "box.a").Get("title").Str(), "can")
}

func TestMissingSecretThatShapesABlockIsAnError(t *testing.T) {
	c := check(t, tokenVariable+`
box "a" { enabled = var.token != "" }                 # error: has no value
box "b" { size = length(var.token) }                  # error: has no value
box "c" { object = jsondecode(var.token) }            # error: has no value
box "d" { colour = var.token }                        # error: has no value
box "f" {
  word = var.token
  in   = var.token
}
variable "checked" {
  sensitive = true
  validation {
    condition     = can(regex("^hf_", var.checked))
    error_message = "Not a token."
  }
}`)
	equal(t, addresses(c), []string{"box.f"})
	check(t, tokenVariable+`box "a" { for_each = try(jsondecode(var.token), {}) } # error: has no value`)
}

func TestErrorsDoNotEchoSecrets(t *testing.T) {
	for _, body := range []string{
		`any = tonumber(var.token)`, `colour = var.token`, `word = "a ${var.token}"`, `any = file(var.token)`,
		`any = [for t in sensitive([var.token]) : tonumber(t)]`, `any = [for t in split("!", var.token) : tonumber(t)]`,
		`any = { for t in [1, 2] : var.token => t }`, `any = lookup({}, var.token)`, `any = format("%d", var.token)`,
		`any = regex("(${var.token}", "a")`, `any = templatestring("$${tonumber(t)}", { t = var.token })`, `any = timeadd(var.token, "1h")`,
	} {
		_, diags := files{"main.hcl": tokenVariable + `box "a" { ` + body + ` }`}.load(t, withToken)
		if text := allText(diags); !diags.HasErrors() || strings.Contains(text, "canary") {
			t.Errorf("%s: %s", body, text)
		}
	}
	c := files{"x.auto.vars.hcl": `token = "canary-1" # error: withheld`, "main.hcl": `variable "token" {
  sensitive = true
  validation {
    condition     = var.token == ""
    error_message = "Bad: ${var.token}"
  }
}`}.check(t, Options{})
	for name, text := range c.Sources {
		if strings.Contains(string(text), "canary") {
			t.Errorf("%s may be quoted", name)
		}
	}
}

func TestSecretAttributes(t *testing.T) {
	c := files{"key.bin": "\xff\r\n", "main.hcl": tokenVariable + `
variable "unmarked" {}
variable "tag" {}
box "a" {
  data       = { url = "https://u:${var.unmarked}@host", token = var.token }
  from_env   = ["GIVEN", "EMPTY", "ABSENT"]
  from_files = ["key.bin", "absent.pem"]
  text       = var.tag
}
box "user" { in = box.a }`}.check(t, Options{Env: []string{"GIVEN=given-1", "EMPTY=", "DYNCTL_VAR_token=", "DYNCTL_VAR_unmarked=password-1", "DYNCTL_VAR_tag=1.2"}})
	a := find(t, c, "box.a")
	equal(t, a.Get("data").At("token").Str(), Unavailable)
	equal(t, a.Get("from_env").Map(), map[string]any{"GIVEN": "given-1", "EMPTY": Unavailable, "ABSENT": Unavailable})
	equal(t, a.Get("from_files").Map(), map[string]any{"key.bin": "\xff\r\n", "absent.pem": Unavailable})
	equal(t, c.Secrets, []string{Unavailable, "given-1", "https://u:password-1@host", "\xff\r\n"})
	equal(t, slices.Collect(maps.Keys(c.Variables)), []string{"tag"})
	equal(t, find(t, c, "box.user").HasSecrets(), false)
}

func TestSensitivityCrossesModules(t *testing.T) {
	f := files{
		"main.hcl": tokenVariable + `module "m" {
  source = "./m"
  plain  = { k = var.token }
}
box "a" { text = module.m.out }`,
		"m/main.hcl": `variable "plain" { type = map(string) }
output "out" { value = "<${var.plain.k}>" }`}
	equal(t, find(t, f.check(t, withToken), "box.a").Sensitive("<canary-1>"), true)
	equal(t, find(t, f.check(t, Options{}), "box.a").Get("text").Str(), Unavailable)
}
