package blocks

import (
	"slices"
	"strings"

	"dynctl/providers"
)

func (m *importer) commandLine() {
	p := m.part
	p.command, p.args = textList(m.wanted.Main["command"]), textList(m.wanted.Main["args"])
	switch n := len(p.command); {
	case n == 0 && len(p.args) == 0:
		m.noCommandLine()
	case m.generated():
	case len(p.args) == 1 && n > 1 && p.args[0] != "" && (p.command[n-1] == "-c" || p.command[n-1] == "-lc"):
		if !slices.Equal(p.command, shell) {
			m.set("command", p.command)
		}
		m.set("script", p.args[0])
	default:
		m.set("command", p.command)
		m.set("args", p.args)
	}
}

// noCommandLine keeps a worker from getting the backend's.
func (m *importer) noCommandLine() {
	if m.draft.Type == "worker" && m.graph.backend != "" {
		m.draft.Attrs = append(m.draft.Attrs, providers.DraftAttr{Name: "args", Value: []any{}})
	}
}

func textList(value any) []any {
	list, _ := value.([]any)
	if slices.ContainsFunc(list, func(item any) bool { _, ok := item.(string); return !ok }) {
		return nil
	}
	return list
}

// generated looks for attributes that generate exactly the wanted command line.
func (m *importer) generated() bool {
	p := m.part
	args := p.args
	if leads([]any{"-m", "dynamo." + p.typ}, args) {
		args = args[2:]
	}
	given, ok := parseFlags(args)
	if !ok {
		return false
	}
	candidates := []engine{{}}
	if m.draft.Type == "worker" {
		if m.graph.backend == "" {
			return false
		}
		words, base := dialects[m.graph.backend], engine{backend: m.graph.backend, role: p.role}
		withModel := base
		withModel.model.source, _ = given[words.model].(string)
		full := withModel
		// A checkpoint's identity would inherit it.
		if p.checkpoint == nil {
			full.tensorParallel, _ = given[words.tensorParallel].(int64)
		}
		candidates = []engine{full, withModel, base}
	}
	for _, e := range candidates {
		flags := overlay(given, nil)
		for _, f := range e.flags() {
			if slices.Equal(flagValues(flags[f[0]]), f[1:]) {
				delete(flags, f[0])
			} else if given[f[0]] == nil && given["--disaggregation-mode"] == e.role {
				// The role is spelled as usual, but without this flag of its own.
				flags[f[0]] = false
			}
		}
		if command, args := generate(p.typ, e, flags); !slices.Equal(command, p.command) || !slices.Equal(args, p.args) {
			continue
		}
		m.set("model", e.model.source)
		if e.tensorParallel > 0 {
			m.set("tensor_parallel", e.tensorParallel)
		}
		written := providers.Body{}
		for name, value := range flags {
			written[name[2:]] = value
		}
		m.set("flags", written)
		return true
	}
	return false
}

// parseFlags reads arguments as the flags attribute would give them.
func parseFlags(args []any) (providers.Body, bool) {
	flags, name := providers.Body{}, ""
	for _, arg := range args {
		word, _ := arg.(string)
		switch {
		case strings.HasPrefix(word, "--"):
			if len(word) == 2 || word[2] == '-' || strings.ContainsAny(word, " \t\r\n=") {
				return nil, false
			}
			name, flags[word] = word, true
		case name == "":
			return nil, false
		case flags[name] == true:
			flags[name] = plainNumber(word)
		default:
			values, several := flags[name].([]any)
			if !several {
				values = []any{flags[name]}
			}
			flags[name] = append(values, plainNumber(word))
		}
	}
	return flags, true
}
