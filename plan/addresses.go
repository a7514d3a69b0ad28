package plan

import (
	"fmt"
	"slices"
	"strings"

	"dynctl/providers"
)

func (p *Planner) replaces(address string) bool {
	// A block's address does not stand for its other objects here: that would
	// take a model's cache with it.
	return len(p.options.Replace) > 0 && (matchAny(p.options.Replace, address) ||
		!strings.Contains(address[strings.LastIndex(address, "]")+1:], "/") && matchesAddress(p.options.Replace, address, "["))
}

// matchesAddress reports whether a pattern matches the address, or its start up
// to one of the separators.
func matchesAddress(patterns []string, address, separators string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return match(pattern, address) || strings.ContainsFunc(separators, func(r rune) bool { return match(pattern+string(r)+"*", address) })
	})
}

// selected applies --target, and refuses an address that matches nothing.
func (p *Planner) selected(steps []*Step, byKey map[providers.Key]*Step) ([]*Step, error) {
	for _, pattern := range p.options.Replace {
		only := Planner{options: Options{Replace: []string{pattern}}}
		if !slices.ContainsFunc(steps, func(s *Step) bool { return s.Object != nil && only.replaces(s.Address) }) {
			return nil, fmt.Errorf("--replace %s matches no declared object", shellQuote(pattern))
		}
	}
	if len(p.options.Targets) == 0 {
		return steps, nil
	}
	chosen, groups := map[*Step]bool{}, map[string]bool{}
	for _, pattern := range p.options.Targets {
		found := false
		for _, s := range steps {
			if matchesAddress([]string{pattern}, s.Address, "[./") {
				found = true
				p.choose(s, byKey, chosen, groups)
			}
		}
		if !found {
			return nil, fmt.Errorf("--target %s matches no object", shellQuote(pattern))
		}
	}
	kinds := map[[2]string]bool{}
	for _, s := range steps {
		if s.Object != nil && groups[s.Object.Group] {
			p.choose(s, byKey, chosen, groups)
		}
		kinds[[2]string{s.Key.Group, s.Key.Kind}] = kinds[[2]string{s.Key.Group, s.Key.Kind}] || chosen[s]
	}
	return slices.DeleteFunc(slices.Clone(steps), func(s *Step) bool {
		defined := [2]string{providers.Field[string](s.Body, "spec", "group"), providers.Field[string](s.Body, "spec", "names", "kind")}
		return !chosen[s] && (s.Key.Kind != "CustomResourceDefinition" || !kinds[defined])
	}), nil
}

func (p *Planner) choose(s *Step, byKey map[providers.Key]*Step, chosen map[*Step]bool, groups map[string]bool) {
	if s == nil || chosen[s] {
		return
	}
	if chosen[s] = true; s.Object == nil {
		return
	}
	for pending := slices.Clone(p.groups[s.Object.Group]); len(pending) > 0; pending = pending[1:] {
		if g := pending[0]; !groups[g] {
			groups[g], pending = true, append(pending, p.groups[g]...)
		}
	}
	for _, key := range s.Object.After {
		p.choose(byKey[key], byKey, chosen, groups)
	}
	if home := byKey[providers.Key{Kind: "Namespace", Name: s.Key.Namespace}]; home != nil && home.Object != nil {
		chosen[home] = true
	}
}

// shellQuote makes an address safe to paste into a shell.
func shellQuote(text string) string {
	if strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._/-") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
