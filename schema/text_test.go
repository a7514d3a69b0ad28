package schema

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func utf16(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
	return func(text string) string {
		out, _ := unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return out
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := files{
		"größe.hcl":       "variable \"v\" {}\nbox \"a\" {\n  any  = [var.v, file(\"日本.sh\"), local.script, local.json]\n}\nlocals {\n  script = <<-EOT\n    echo é \\\n      👍\n  EOT\n}\n",
		"more.hcl.json":   "{\"locals\": {\n\"json\": \"ü\"}}\n",
		"x.auto.vars.hcl": "v = <<EOT\none\ntwo\nEOT\n",
		"日本.sh":           "a\nb",
	}
	for name, save := range map[string]func(string) string{
		"clean":            func(s string) string { return s },
		"byte-order mark":  func(s string) string { return "\uFEFF" + s },
		"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
		"CRLF twice":       strings.NewReplacer("\n", "\r\r\n").Replace,
		"CR":               strings.NewReplacer("\n", "\r").Replace,
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"UTF-16LE":         utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":         utf16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16, no mark":  utf16(unicode.LittleEndian, unicode.IgnoreBOM),
	} {
		t.Run(name, func(t *testing.T) {
			saved := files{}
			for name, text := range clean {
				saved[name] = save(text)
			}
			equal(t, find(t, saved.check(t, Options{}), "box.a").Get("any").List(), []any{"one\ntwo\n", "a\nb", "echo é \\\n  👍\n", "ü"})
		})
	}
}

func TestUnreadableTextNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"\n# caf\xe9\n":             "main.hcl:2 is not UTF-8",
		"\xff\xfea\x00b":            "cut short",
		"locals { a = “x” }":        "Curly quotes",
		"```hcl\nlocals {}":         "Markdown",
		"\x1b[1mlocals {}":          "colour codes",
		"locals {\n\u00a0 a = 1\n}": "no-break",
		"locals { a = 'x' }":        "Single quotes",
		"locals {\n a = \"x\n}":     "main.hcl:2",
		"locals {\n a = [1)\n}":     "main.hcl:2",
		"locals {\n a = 1\n":        "Unclosed",
		"/* open\nlocals {}":        "main.hcl:1",
		"locals { a = \"\\d\" }":    "escape",
	} {
		_, diags := files{"main.hcl": text}.load(t, Options{})
		mentions(t, diags, want)
	}
}

func TestWhichFilesAreRead(t *testing.T) {
	junk := "not { hcl"
	dir := files{
		"elsewhere/real.txt": `box "linked" {}`, "main.hcl": `box "main" {}`, "sub/other.hcl": junk, "dir.hcl/x": junk, ".hidden.hcl": junk,
		".terraform.lock.hcl": junk, "main.hcl~": junk, "main.hcl.bak": junk, "#main.hcl": junk, "prod.vars.hcl": junk, "data.json": junk,
	}.write(t)
	link := filepath.Join(t.TempDir(), "link")
	for name, target := range map[string]string{filepath.Join(dir, "link.hcl"): "elsewhere/real.txt", filepath.Join(dir, ".#main.hcl"): "gone", link: dir} {
		if err := os.Symlink(target, name); err != nil {
			t.Skip("no symbolic links here: ", err)
		}
	}
	c, diags := Load(Options{Dir: link, Specs: testSpecs})
	equal(t, allText(diags), "")
	equal(t, addresses(c), []string{"box.linked", "box.main"})
}

func TestDecodeYAML(t *testing.T) {
	docs, err := DecodeYAML([]byte(`---
# nothing
---
base: &base {a: 1, b: 2}
merged:
  <<: *base
  b: 3
scalars: [yes, "yes", 2026-01-01, 0.5, 1e3, 0x10, 9007199254740993, ~, "1", !!str on]
twice: 1
twice: 2
---
` + "\uFEFF- x\n...\n"))
	if err != nil || len(docs) != 2 {
		t.Fatal(docs, err)
	}
	equal(t, asJSON(docs[0].Value), `{"base":{"a":1,"b":2},"merged":{"a":1,"b":3},"scalars":[true,"yes","2026-01-01",0.5,1000,16,9007199254740993,null,"1","on"],"twice":2}`)
	equal(t, docs[0].Duplicates, []int{10})
	equal(t, []int{docs[0].Line(), docs[0].Line("merged", "b"), docs[0].Line("merged", "absent"), docs[1].Line("0")}, []int{4, 7, 5, 12})

	docs, _ = DecodeYAML([]byte("script: |\n  last line"))
	equal(t, asJSON(docs[0].Value), `{"script":"last line\n"}`)

	for text, want := range map[string]string{
		"a:\n\tb: 1": "tabs", "a: 1\nb: {{ .Values.x }}": "line 2: a key must be text", "a: !Ref x": "!Ref", "a: .inf": "quotes",
		"a: *nobody": "nobody", "a: &a [*a]": "limit", "<<: 1": "only maps",
		"```yaml\na: 1": "Markdown", "a:\u00a01\nb: 2": "no-break", "a:\n\u00a0 b: 1": "no-break", "a:\n  b:\u00a01": "no-break",
	} {
		if _, err := DecodeYAML([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestLongFilesKeepTheirLines(t *testing.T) {
	filler := numbered(400, "/* a\n comment */\nbox \"b#\" {\n  text = <<E\n}\n\nE\n}\n\n")
	c := check(t, filler+`box "bad" { size = "x" } # error: whole number`)
	equal(t, len(addresses(c)), 400)
	check(t, filler+`box "bad" { size = } # error: Invalid expression`)

	_, diags := files{"x.auto.vars.hcl": numbered(1000, "v# = 1\n") + "v1 = 2"}.load(t, Options{})
	mentions(t, diags, "x.auto.vars.hcl:1001,1-3: Attribute redefined")
}
