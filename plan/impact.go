package plan

import (
	"cmp"
	"slices"

	"dynctl/providers"
)

func (s *Step) transition() providers.Transition {
	t := providers.Transition{Next: s.edit.next, Replace: s.Action == Replace}
	if s.Live != nil && s.Action != Create {
		t.Live = s.Live.Body
	}
	if s.base != nil {
		identity := providers.Body{"apiVersion": s.APIVersion, "kind": s.Key.Kind, "metadata": providers.Body{"name": s.Key.Name, "namespace": s.Key.Namespace}}
		t.Applied, _ = overlay("", s.settleSecrets(s.base.values, s.Live.Body), identity).(providers.Body)
	}
	for _, d := range s.edit.changes {
		t.Changed = append(t.Changed, d.path)
	}
	return t
}

// assess works out what the step does to running workloads.
func (s *Step) assess() {
	s.effect = providers.Effect{}
	t := s.transition()
	if s.Kind.Impact != nil && (t.Live != nil || t.Next != nil) {
		s.effect = s.Kind.Impact(t)
	}
	switched := len(t.Changed) > 0 && t.Changed[0][0].Name == "apiVersion"
	if switched && severity(s.effect.Impact) < severity(providers.Restart) {
		s.effect.Impact, s.effect.Summary = providers.Restart, "may restart its pods, as the API version changes"
	}
	s.Impact, s.Effect = cmp.Or(s.effect.Impact, providers.None), s.Redact(s.effect.Summary)
}

func severity(i providers.Impact) int {
	return max(0, slices.Index([]providers.Impact{providers.None, providers.Scale, providers.Restart, providers.Outage, providers.DataLoss}, i))
}
