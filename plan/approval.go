package plan

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dynctl/providers"
)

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
	unseen := parsePaths(approved.Unseen)
	switch {
	case approved.Action == "" && s.Action == "":
		return ""
	case approved.Action == "":
		return fmt.Sprintf("the plan leaves it alone, but apply would now %s it%s", s.Action, differingFields(approved, s.Change))
	case approved.DesiredHash != s.DesiredHash && (s.Object == nil || approved.DesiredHash != s.desiredHash(unseen)):
		return "its configuration has changed" + differingFields(approved, s.Change)
	case approved.LifecycleHash != "" && approved.LifecycleHash != s.LifecycleHash:
		return "its lifecycle has changed" + differingFields(approved, s.Change)
	case blind && s.Action != Replace && (s.Object != nil || s.Action == "" || s.Action == approved.Action), approved.Uncertain && s.Action == "":
		return ""
	case s.Action == "":
		return fmt.Sprintf("the plan would %s it, which is no longer needed", approved.Action)
	case approved.Action != s.Action:
		return fmt.Sprintf("the plan would %s it, but apply would now %s it", approved.Action, s.Action)
	case approved.UID != s.UID:
		return "it was deleted and created again"
	case approved.ValuesHash != s.ValuesHash && (s.Object == nil || approved.ValuesHash != s.valuesHash(unseen)), s.secretEditedSince(approved):
		return "it has changed in the cluster" + differingFields(approved, s.Change)
	}
	return ""
}

// desiredHash binds an approval to the configuration, but for what is at the unseen paths.
func (s *Step) desiredHash(unseen []providers.Path) string {
	return hashOf(hide(s.Body, unseen), slices.Concat(s.ignored, s.Object.Follows), s.sensitive)
}

// valuesHash binds an approval to the changes that show their values.
func (s *Step) valuesHash(unseen []providers.Path) string {
	bound, unbound := []any{}, slices.Concat(s.secret, s.Object.Follows, unseen)
	for _, d := range s.planned {
		if !underAny(d.path, unbound) {
			bound = append(bound, []any{d.path.String(), s.mask(d.path, d.a), s.mask(d.path, d.b)})
		}
	}
	return digest(bound)
}

// secretEditedSince reports drift that no hash binds, and that the approved change did not show.
func (s *Step) secretEditedSince(approved Change) bool {
	return slices.ContainsFunc(s.drift, func(d delta) bool {
		path := s.planner.scrub(d.path.String())
		return underAny(d.path, s.secret) && !slices.ContainsFunc(approved.Drift, func(shown Drift) bool { return shown.Path == path })
	})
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
