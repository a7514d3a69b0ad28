package plan

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"dynctl/providers"
)

// field shows a delta, masked.
func (s *Step) field(d delta) Field {
	f := Field{Path: s.planner.scrub(d.path.String()), Before: s.mask(d.path, d.a), After: s.mask(d.path, d.b)}
	if d.reordered {
		f.Before, f.After = itemNames(d, d.a), itemNames(d, d.b)
	}
	if s.Kind.Explain == nil {
		return f
	}
	body := s.Body
	if body == nil {
		body = s.Live.Body
	}
	if !d.reordered {
		f.Terms = s.Kind.Explain(body, d.path, f.Before, f.After)
	} else if terms := s.Kind.Explain(body, d.path, []any{}, []any{}); len(terms) == 1 {
		f.Terms = []providers.Term{{Subject: terms[0].Subject, Label: "order of " + terms[0].Label, Before: f.Before, After: f.After}}
	}
	if f.Terms == nil && d.reordered {
		f.Terms = []providers.Term{{Label: "order of " + f.Path, Before: f.Before, After: f.After}}
	}
	return f
}

func itemNames(d delta, value any) []any {
	a, _ := d.a.([]any)
	b, _ := d.b.([]any)
	key := providers.ItemKey(d.path[len(d.path)-1].Name, a, b)
	list, _ := value.([]any)
	var names []any
	for _, item := range list {
		names = append(names, providers.ItemName(item, key))
	}
	return names
}

// mask returns the value at a path without anything sensitive in it: neither a
// sensitive path's value, nor a known secret that was copied elsewhere.
func (s *Step) mask(at providers.Path, value any) any {
	if value == nil || len(s.secret) == 0 && len(s.planner.secrets) == 0 {
		return value
	}
	if underAny(at, s.secret) {
		return masked
	}
	switch v := value.(type) {
	case string:
		return s.planner.scrub(v)
	case providers.Body:
		out := make(providers.Body, len(v))
		for key, item := range v {
			out[key] = s.mask(at.Field(key), item)
		}
		return out
	case []any:
		// An item is named as the secret paths name it, even in a list that an
		// edit left without a usable key.
		key := ""
		if i := slices.IndexFunc(s.secret, func(p providers.Path) bool { return len(p) > len(at) && at.Under(p[:len(at)]) }); i >= 0 {
			key = s.secret[i][len(at)].Key
		}
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = s.mask(at.Item(key, providers.ItemName(item, key)), item)
		}
		return out
	}
	return value
}

// Redact masks in a message the object's sensitive values, desired and live,
// and the configuration's secrets. Servers echo what they reject.
func (s *Step) Redact(message string) string {
	if message == "" {
		return ""
	}
	var values []string
	collect := func(body providers.Body) {
		for _, p := range expand(body, s.secret) {
			providers.Walk(p.Get(body), func(_ providers.Path, value any) bool {
				if text, ok := value.(string); ok {
					values = append(values, text)
					if plain, err := base64.StdEncoding.DecodeString(text); err == nil {
						values = append(values, string(plain))
					}
				}
				return true
			})
		}
	}
	collect(s.Body)
	if s.Live != nil {
		collect(s.Live.Body)
	}
	return s.planner.scrub(scrubber(values, 4).Replace(message))
}

// Scrubber masks secrets in text, also where they are quoted or in base64. One
// under eight bytes is masked only between quotes: it would match common words.
func Scrubber(secrets []string) *strings.Replacer { return scrubber(secrets, 8) }

func scrubber(secrets []string, shortest int) *strings.Replacer {
	var forms []string
	for _, secret := range secrets {
		if len(secret) < shortest {
			if secret != "" {
				forms = append(forms, `"`+secret+`"`)
			}
			continue
		}
		asJSON, _ := json.Marshal(secret)
		quoted := strconv.Quote(secret)
		forms = append(forms, secret, quoted[1:len(quoted)-1], string(asJSON[1:len(asJSON)-1]), base64.StdEncoding.EncodeToString([]byte(secret)))
		if trimmed := strings.TrimSpace(secret); len(trimmed) >= shortest {
			forms = append(forms, trimmed)
		}
	}
	// The longest goes first, so that no remainder of it is left.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var pairs []string
	for _, form := range slices.Compact(forms) {
		pairs = append(pairs, form, masked)
	}
	return strings.NewReplacer(pairs...)
}
