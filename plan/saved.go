package plan

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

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
