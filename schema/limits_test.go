package schema

import (
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// numbered repeats text, in which # counts from 1 and @ from 0.
func numbered(n int, text string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(strings.ReplaceAll(text, "#", strconv.Itoa(i+1)), "@", strconv.Itoa(i)))
	}
	return b.String()
}

func local(expr string) files { return files{"main.hcl": "locals {\n  x = " + expr + "\n}\n"} }

func doubling(first, next string) files {
	return files{"main.hcl": "locals {\n  v0 = " + first + "\n" + numbered(80, "  v# = "+next+"\n") + "}"}
}

func TestLimits(t *testing.T) {
	const million = 1_000_000
	repeat := strings.Repeat
	aliasBomb := "v0: &v0 [x, x]\n" + numbered(40, "v#: &v# [*v@, *v@]\n")
	deepModules, wideModules := files{}, files{}
	for i := range 20 {
		deepModules[repeat("m/", i)+"main.hcl"] = `module "m" { source = "./m" }`
		wideModules[repeat("m/", i)+"main.hcl"] = "module \"m\" {\n source = \"./m\"\n for_each = [\"a\", \"b\", \"c\", \"d\", \"e\"]\n}"
		if i > 10 {
			wideModules[repeat("m/", i)+"main.hcl"] = ""
		}
	}
	for name, f := range map[string]files{
		"file size":             {"main.hcl": repeat(" ", maxFileBytes+1)},
		"brackets":              local(repeat("[", million)),
		"parentheses":           local(repeat("(", million)),
		"blocks":                {"main.hcl": repeat("a {\n", million)},
		"interpolations":        local(repeat(`"${`, million)),
		"directives":            local(`"` + repeat("%{/**/if true}", 100_000) + `"`),
		"JSON brackets":         {"main.hcl.json": repeat("[", million)},
		"JSON template":         {"main.hcl.json": `{"locals": {"x": "${` + repeat("(", million) + `"}}`},
		"template file":         {"t.tpl": "${" + repeat("[", million), "main.hcl": `locals { x = templatefile("t.tpl", {}) }`},
		"variable file":         {"x.auto.vars.hcl": "x = " + repeat("{a=", million)},
		"sum chain":             local(repeat("1+", million) + "1"),
		"negations":             local(repeat("!", million) + "true"),
		"conditional chain":     local("(" + repeat("true ? 1 :\n", 100_000) + "1)"),
		"index chain":           local("[]" + repeat("[*]", 100_000)),
		"tokens":                local("[" + repeat("1,", million) + "]"),
		"stray characters":      local(repeat("€", 2*million)),
		"long heredoc":          local("<<E\n" + repeat("a line of text\n", 500_000) + "E"),
		"many digits":           local(repeat("9", 10*million)),
		"many JSON digits":      {"main.hcl.json": `{"locals": {"x": ` + repeat("9", 10*million) + `}}`},
		"exponent":              local(`"${1e600000000}x"`),
		"exponent as a key":     local(`{ (1e600000000) = 1 }`),
		"exponent as index":     local(`{}[1e600000000]`),
		"squaring":              doubling("10", "local.v@ * local.v@"),
		"doubling text":         doubling(`"text"`, `"${local.v@}${local.v@}"`),
		"doubling lists":        doubling(`[1]`, `[local.v@, local.v@]`),
		"doubling concat":       doubling(`[1]`, `concat(local.v@, local.v@)`),
		"comprehension":         local(`[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : c]]]`),
		"filtered":              local(`[for r in [range(1000)] : [for a in r : [for b in r : [for c in r : c if false]]]]`),
		"hidden by try":         local(`try([for r in [range(1000)] : [for a in r : [for b in r : [for c in r : c]]]], 1)`),
		"template loops":        local(`[for r in [range(1000)] : "%{for a in r}%{for b in r}%{for c in r}x%{endfor}%{endfor}%{endfor}"]`),
		"range":                 local(`range(1000000000)`),
		"many ranges":           local("[" + repeat("range(100000),", 10_000) + "]"),
		"setproduct":            local(`setproduct(range(1000), range(1000), range(1000))`),
		"format":                local(`format("%2000000000s", "")`),
		"indent":                local(`indent(2000000000, "a\nb")`),
		"replace":               local(`replace(format("%100000s", ""), " ", format("%100000s", ""))`),
		"mixed list":            local(`tolist([for n in range(100000) : [n, "a"][n % 2]])`),
		"jsondecode":            {"x.json": repeat("[", million), "main.hcl": `locals { x = jsondecode(file("x.json")) }`},
		"alias bomb":            {"x.yaml": aliasBomb, "main.hcl": `locals { x = yamldecode(file("x.yaml")) }`},
		"YAML brackets":         {"x.yaml": repeat("[", million), "main.hcl": `locals { x = yamldecode(file("x.yaml")) }`},
		"instances":             {"main.hcl": `box "a" { for_each = { for n in range(60000) : n => n } }`},
		"large shared value":    {"main.hcl": "box \"a\" {\n for_each = { for n in range(40000) : n => n }\n any = range(40000)\n}"},
		"reference chain":       {"main.hcl": "locals {\n" + numbered(5000, "v@ = local.v#\n") + "v5000 = 1\n}"},
		"module depth":          deepModules,
		"module multiplication": wideModules,
	} {
		t.Run(name, func(t *testing.T) {
			_, diags := f.load(t, Options{})
			text := allText(diags)
			if !diags.HasErrors() || !strings.Contains(strings.ToLower(text), "limit") || len(text) > 1000 || strings.Contains(text, "goroutine") {
				t.Errorf("no short refusal: %.1000s", text)
			}
			// Sys is the most that the process has held so far.
			var memory runtime.MemStats
			if runtime.ReadMemStats(&memory); memory.Sys > 1<<30 {
				t.Errorf("%d MiB were used", memory.Sys>>20)
			}
			runtime.GC()
		})
	}
}

func TestFloodsOfErrorsAreCutShort(t *testing.T) {
	for _, src := range []string{
		strings.Repeat("a {\n x = )\n", 200_000),
		"locals {\n" + numbered(5000, "v# = local.w#\n") + "}",
		strings.Repeat("@", 1000),
	} {
		if _, diags := (files{"main.hcl": src}).load(t, Options{}); !diags.HasErrors() || len(diags) > maxDiagnostics+1 {
			t.Errorf("%.20q: %d diagnostics", src, len(diags))
		}
	}
}

func TestLargeHonestConfigurationsFit(t *testing.T) {
	c := files{"x.auto.vars.hcl": "sizes = {\n" + numbered(10_000, "k# = { size = # }\n") + "}", "main.hcl": `
variable "sizes" { type = map(object({ size = number, tags = optional(list(string), []) })) }
locals { names = distinct([for k, v in var.sizes : k]) }
box "a" {
  for_each = length(local.names) > 0 ? toset(local.names) : []
  size     = lookup(var.sizes, each.key).size + length(var.sizes)
}
box "long" {
  text = <<E
` + strings.Repeat("some $TEXT\n", 3000) + "E\n}"}.check(t, Options{})
	equal(t, len(addresses(c)), 10_001)
	equal(t, find(t, c, `box.a["k7"]`).Get("size").Int(), 10_007)
}

// FuzzPrescan holds the pre-scanner against HCL's own scanner: it breaks off
// only where the parser finds a fault, and misses no nesting.
func FuzzPrescan(f *testing.F) {
	for _, seed := range []string{
		"a = [(1), {b = \"x${[\"y\"]}\\\"\"}] # [[\n", "a = <<-E\n  %{ if x ~}${{}}%{ else }$${%%{%{ endif }\n  E\nb \"c\" { /* { */ }\n",
		"a = \"$$${[[1]]}\"\n", "a = <<E\n${1}E\n[[\nE\n", "a = <<é\r\n\"\r\né\r\nb = [[[1]]]\n", "a = \"%{for x in y}%{endfor}\" // (\n", "a = <<E\n$\nE\nb = \"$\"\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		src, err := cleanText("", src)
		if err != nil {
			return
		}
		s, deepest := newShape(src), 0
		for s.pos < len(src) && !s.broken {
			if s.step() != nil {
				return
			}
			deepest = max(deepest, len(s.stack)-1)
		}
		if _, diags := hclsyntax.ParseConfig(src, "", hcl.InitialPos); s.broken && !diags.HasErrors() {
			t.Fatalf("valid source is taken as broken at byte %d", s.pos)
		}
		tokens, _ := hclsyntax.LexConfig(src[:min(s.pos, len(src))], "", hcl.InitialPos)
		depth := 0
		for _, token := range tokens {
			switch token.Type {
			case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
				depth++
			case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
				depth--
			}
			if depth > deepest {
				t.Fatalf("HCL nests %d deep at byte %d, the pre-scanner saw %d", depth, token.Range.Start.Byte, deepest)
			}
		}
	})
}
