package akri

import (
	"slices"
	"strings"
	"testing"

	"dynctl/providers"
	"dynctl/providers/internal/fixture"
)

var udevRules = map[string]string{
	`KERNEL=="video[0-9]*"`:                              "",
	` SUBSYSTEMS != "usb" , ATTRS{power/control}=="a,b"`: "",
	`DEVPATH=="",DRIVER=="a",DRIVERS=="a",KERNELS=="a"`:  "",
	`SUBSYSTEM=="a",TAG=="a",TAGS=="a",ENV{ID}=="a"`:     "",
	``:                        "starts with a field",
	`KERNEL=="a",`:            "starts with a field",
	`kernel=="a"`:             `Did you mean "KERNEL"?`,
	`SYMLINK+="a"`:            "is not one of",
	`KERNEL="a"`:              "== or != must follow",
	`KERNEL{a}=="a"`:          "== or != must follow",
	`KERNEL==a`:               "double quotes",
	`KERNEL=="a`:              "double quotes",
	`ATTR=="a"`:               "needs a key",
	`ENV{{A}}=="a"`:           "needs a key",
	`KERNEL=="a" DRIVER=="a"`: "a comma must follow",
}

func TestUdevRules(t *testing.T) {
	for rule, want := range udevRules {
		if _, err := parseUdevRule(rule); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", rule, err, want)
		}
	}
}

// What is accepted must lose nothing but blanks when it is written again.
func FuzzUdevRule(f *testing.F) {
	for rule := range udevRules {
		f.Add(rule)
	}
	f.Fuzz(func(t *testing.T, rule string) {
		terms, err := parseUdevRule(rule)
		if err != nil {
			return
		}
		var written []string
		for _, term := range terms {
			if term.key != "" {
				term.field += "{" + term.key + "}"
			}
			written = append(written, term.field+term.operator+`"`+term.value+`"`)
		}
		text := strings.Join(written, ",")
		if again, err := parseUdevRule(text); err != nil || !slices.Equal(again, terms) || strings.ReplaceAll(text, " ", "") != strings.ReplaceAll(rule, " ", "") {
			t.Fatalf("%q was read as %q (%v)", rule, text, err)
		}
	})
}

func FuzzDetailsText(f *testing.F) {
	for _, seed := range []string{"", "on", "it's", "a: b", "two\nlines", " #", "\u2028", "\u0085", "\x7f", "\ufeff", "é😀", "<<"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text = strings.ToValidUTF8(text, ""); len(text) > 100 {
			return // YAML limits a key's length
		}
		details := providers.Body{text: []any{text, providers.Body{"k": text}}}
		got, err := parseDetails(detailsText(details))
		if err != nil {
			t.Fatalf("%v in %q", err, detailsText(details))
		}
		fixture.Equal[any](t, got, details)
	})
}
