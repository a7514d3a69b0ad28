package plan

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/crypto/argon2"

	"dynctl/providers"
)

// Saved is what makes a plan a record of approval that can be applied later.
type Saved struct {
	// Dir is the configuration, relative to where plan ran.
	Dir       string                     `json:"dir"`
	Variables map[string]json.RawMessage `json:"variables"`
	Options   Options                    `json:"options"`
	Secrets   *secretBinding             `json:"secrets,omitempty"`
}

// secretBinding ties a plan to its sensitive values without showing them. The
// hash is slow and salted, so it does not help in guessing one.
type secretBinding struct {
	Salt []byte `json:"salt"`
	Hash []byte `json:"argon2id"`
	// Paths lists, by object, the values that went into the hash.
	Paths map[string][]string `json:"paths"`
}

// Save adds what apply needs to repeat the plan.
func (p *Plan) Save(saved Saved, steps []*Step) {
	binding := &secretBinding{Salt: []byte(rand.Text()), Paths: map[string][]string{}}
	for _, s := range steps {
		if paths := outside(s.sensitive, s.Missing); s.Action != "" && s.Unreadable == "" && len(paths) > 0 {
			binding.Paths[s.Key.String()] = pathTexts(paths)
		}
	}
	if len(binding.Paths) > 0 {
		binding.Hash, saved.Secrets = binding.sum(steps), binding
	}
	p.Saved = &saved
}

func (b *secretBinding) sum(steps []*Step) []byte {
	values := providers.Body{}
	for _, s := range steps {
		for _, p := range parsePaths(b.Paths[s.Key.String()]) {
			values[s.Key.String()+" "+p.String()] = p.Get(s.Body)
		}
	}
	return argon2.IDKey(appendJSON(nil, values), b.Salt, 3, 64<<10, 4, 32)
}

// Read parses a JSON plan.
func Read(data []byte) (*Plan, error) {
	var head struct {
		FormatVersion int `json:"format_version"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, fmt.Errorf("it is not a dynctl plan, or it is cut short: %w", err)
	}
	switch {
	case head.FormatVersion < 1:
		return nil, errors.New("it is not a dynctl plan: it has no format_version")
	case head.FormatVersion > formatVersion:
		return nil, fmt.Errorf("its format version %d is newer than this dynctl reads (%d); upgrade dynctl", head.FormatVersion, formatVersion)
	}
	p := &Plan{}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(p); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	for _, c := range p.Changes {
		if symbols[c.Action] == "" {
			return nil, fmt.Errorf("it is damaged: %q is no action", c.Action)
		}
	}
	return p, nil
}

// Differences lists how a fresh plan departs from this approved one. Status,
// generations and ignored values do not count.
func (p *Plan) Differences(fresh *Plan, steps []*Step) []string {
	if p.Stack != fresh.Stack {
		return []string{fmt.Sprintf("the plan is for the stack %s, but the configuration is %s", p.Stack, fresh.Stack)}
	}
	if a, b := p.Cluster, fresh.Cluster; a.NamespaceUID != "" && b.NamespaceUID != "" {
		if a.NamespaceUID != b.NamespaceUID {
			return []string{fmt.Sprintf("the plan is for another cluster, or the namespace was recreated: its UID was %s at %s, and is %s at %s", a.NamespaceUID, a.Server, b.NamespaceUID, b.Server)}
		}
	} else if a.Server != b.Server {
		return []string{fmt.Sprintf("the plan is for the cluster at %s, not %s", a.Server, b.Server)}
	}
	approved := map[providers.Key]Change{}
	for _, c := range p.Changes {
		approved[c.key()] = c
	}
	// The stack's namespace is made before the rest is planned again.
	home := providers.Key{Kind: "Namespace", Name: p.Stack.Namespace}
	if c, ok := approved[home]; ok && c.Action == Create {
		delete(approved, home)
		steps = slices.DeleteFunc(slices.Clone(steps), func(s *Step) bool { return s.Key == home && (s.Action == "" || s.DesiredHash == c.DesiredHash) })
	}
	var out []string
	for _, s := range steps {
		if difference := s.Departure(approved[s.Key]); difference != "" {
			out = append(out, s.Address+": "+difference)
		}
		delete(approved, s.Key)
	}
	for _, c := range approved {
		if !c.Uncertain {
			out = append(out, fmt.Sprintf("%s: the plan would %s it, which is no longer needed", c.Address, c.Action))
		}
	}
	if len(out) == 0 && p.Saved != nil && p.Saved.Secrets != nil && !bytes.Equal(p.Saved.Secrets.sum(steps), p.Saved.Secrets.Hash) {
		out = append(out, "a sensitive value is not the one that was planned with, in "+strings.Join(slices.Sorted(maps.Keys(p.Saved.Secrets.Paths)), " or "))
	}
	slices.Sort(out)
	return out
}

// Departure says how the step differs from the change that was approved for its object.
func (s *Step) Departure(approved Change) string {
	// What could not be read was approved as "make it as declared".
	blind := strings.HasPrefix(approved.Unchecked, unreadablePrefix)
	switch {
	case approved.Action == "" && s.Action == "":
		return ""
	case approved.Action == "":
		return fmt.Sprintf("the plan leaves it alone, but apply would now %s it%s", s.Action, differingFields(approved, s.Change))
	case approved.DesiredHash != s.DesiredHash:
		return "its configuration has changed" + differingFields(approved, s.Change)
	case blind && s.Action != Replace && (s.Object != nil || s.Action == "" || s.Action == approved.Action), approved.Uncertain && s.Action == "":
		return ""
	case s.Action == "":
		return fmt.Sprintf("the plan would %s it, which is no longer needed", approved.Action)
	case approved.Action != s.Action:
		return fmt.Sprintf("the plan would %s it, but apply would now %s it", approved.Action, s.Action)
	case approved.UID != s.UID:
		return "it was deleted and created again"
	case approved.ValuesHash != s.ValuesHash:
		return "it has changed in the cluster" + differingFields(approved, s.Change)
	}
	return ""
}

const unreadablePrefix = "not readable: "

func differingFields(a, b Change) string {
	seen := map[string]string{}
	for _, f := range slices.Concat(a.Fields, b.Fields) {
		values := string(appendJSON(nil, []any{f.Before, f.After}))
		if seen[f.Path] == values {
			delete(seen, f.Path)
		} else {
			seen[f.Path] = values
		}
	}
	paths := slices.Sorted(maps.Keys(seen))
	if len(paths) == 0 {
		return ""
	}
	if len(paths) > 5 {
		paths = append(paths[:5], "…")
	}
	return " (" + strings.Join(paths, ", ") + ")"
}
