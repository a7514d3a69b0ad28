package blocks

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"dynctl/providers"
	"dynctl/schema"
)

// flag is a flag's name with its dashes, then its values.
type flag []string

var shell = []any{"/bin/sh", "-c"}

func (d *decoder) commandLine(s source, p *part, e engine) {
	command, args, script := s.get("command"), s.get("args"), s.get("script")
	if command.IsSet() || args.IsSet() || script.IsSet() {
		d.verbatim(s, p)
		return
	}
	flags := d.flags(s)
	if s.own.Type == "worker" && e.backend == "" {
		if e.model.source != "" || e.tensorParallel > 0 || e.configured || len(flags) > 0 {
			d.errorf(s.own.Range, "Missing backend", `To generate the command line of worker %q, set backend = "vllm", "sglang" or "trtllm" on %s. Or give the worker a command.`, p.name, s.graph.Address)
		}
		return
	}
	d.checkFlags(s, p.typ, e, flags)
	p.command, p.args = generate(p.typ, e, flags)
	if b := s.graph; b.HasSecrets() {
		// JSON escapes can hide a sensitive value from the search for its text.
		for _, from := range []*schema.Block{s.defaults, s.own} {
			for name, value := range from.Get("flags").Map() {
				if _, scalar := schema.Text(value); !scalar && holdsSecret(b, value) {
					for _, word := range flagValues(value) {
						b.Derive(from.Get("flags").At(name), word)
					}
				}
			}
		}
	}
}

func holdsSecret(b *schema.Block, value any) (found bool) {
	providers.Walk(value, func(_ providers.Path, v any) bool {
		text, ok := schema.Text(v)
		found = found || ok && b.Sensitive(text)
		return !found
	})
	return found
}

func (d *decoder) verbatim(s source, p *part) {
	if flags := s.own.Get("flags"); flags.IsSet() {
		d.errorf(flags.Range, "flags has no command line to go on", "With command, args or script, dynctl generates no command line. Put these flags in args or in the script.")
	}
	// args and script fill one place, so a component's own wins over a default of either.
	from := s.own
	if !from.Get("args").IsSet() && !from.Get("script").IsSet() {
		from = s.defaults
	}
	p.command, p.args = s.get("command").List(), from.Get("args").List()
	if script := from.Get("script"); script.IsSet() {
		if from.Get("args").IsSet() {
			d.errorf(script.Range, "Both script and args", "The script is the command's only argument. Keep one of the two.")
		}
		if p.args = []any{script.Str()}; len(p.command) == 0 {
			p.command = shell
		}
	}
}

// flags merges the user's flags, by their names with dashes.
func (d *decoder) flags(s source) providers.Body {
	out := providers.Body{}
	for _, b := range []*schema.Block{s.defaults, s.own} {
		v := b.Get("flags")
		for _, key := range slices.Sorted(maps.Keys(v.Map())) {
			if strings.Trim(key, "-") == "" || strings.ContainsAny(key, " \t\r\n=") {
				d.errorf(v.At(key).Range, "Invalid flag", "%q is not a flag's name. Write NAME = VALUE, as in max-model-len = 4096.", key)
			}
			name := key
			if !strings.HasPrefix(key, "-") {
				name = "--" + key
			}
			maps.DeleteFunc(out, func(old string, _ any) bool { return sameFlag(old, name) })
			out[name] = v.Map()[key]
		}
	}
	return out
}

// sameFlag treats _ and - alike, as vLLM does.
func sameFlag(a, b string) bool {
	return len(a) == len(b) && strings.ReplaceAll(a, "_", "-") == strings.ReplaceAll(b, "_", "-")
}

// generate gives the command line of a component of a type. The engine is zero
// for all but workers.
func generate(typ string, e engine, flags providers.Body) (command, args []any) {
	names := slices.Sorted(maps.Keys(flags))
	for _, f := range e.flags() {
		if !slices.ContainsFunc(names, func(name string) bool { return sameFlag(name, f[0]) }) {
			for _, word := range f {
				args = append(args, word)
			}
		}
	}
	for _, name := range names {
		values := flagValues(flags[name])
		if len(values) > 0 || flags[name] == true {
			args = append(args, name)
		}
		for _, word := range values {
			args = append(args, word)
		}
	}
	switch {
	case e.backend != "":
		return e.command(), args
	case len(args) > 0 && (typ == "frontend" || typ == "planner"):
		// Arguments replace the operator's, which name the module.
		return []any{"python3"}, append([]any{"-m", "dynamo." + typ}, args...)
	}
	return nil, args
}

func flagValues(value any) []string {
	switch v := value.(type) {
	case nil, bool:
		return nil
	case []any:
		var words []string
		for _, item := range v {
			if item != nil {
				words = append(words, flagWord(item))
			}
		}
		return words
	}
	return []string{flagWord(value)}
}

func flagWord(value any) string {
	if text, ok := schema.Text(value); ok {
		return text
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // an attribute's value is always JSON
	return strings.TrimSuffix(out.String(), "\n")
}
