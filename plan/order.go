package plan

import "dynctl/providers"

// waves numbers the declared objects so that each follows what it depends on.
// Namespaces and CRDs are wave 0.
func (p *Planner) waves(subjects []Subject) map[providers.Key]int {
	objects, members := map[providers.Key]*providers.Object{}, map[string][]providers.Key{}
	for _, s := range subjects {
		if s.Object != nil {
			objects[s.Key] = s.Object
			members[s.Object.Group] = append(members[s.Object.Group], s.Key)
		}
	}
	waves, starts, ends := make(map[providers.Key]int, len(objects)), map[string]int{}, map[string]int{}
	var wave func(providers.Key) int
	var start, end func(group string) int
	start = func(group string) int {
		return memo(starts, group, func() (last int) {
			for _, dependency := range p.groups[group] {
				last = max(last, end(dependency))
			}
			return last
		})
	}
	end = func(group string) int {
		return memo(ends, group, func() int {
			last := start(group)
			for _, key := range members[group] {
				last = max(last, wave(key))
			}
			return last
		})
	}
	wave = func(key providers.Key) int {
		o := objects[key]
		if o == nil || key.Group == "" && key.Kind == "Namespace" || key.Kind == "CustomResourceDefinition" {
			return 0
		}
		return memo(waves, key, func() int {
			last := start(o.Group)
			for _, before := range o.After {
				last = max(last, wave(before))
			}
			return last + 1
		})
	}
	for _, s := range subjects {
		wave(s.Key)
	}
	return waves
}

// memo computes once for each key. A key that is asked for again meanwhile gives 0.
func memo[K comparable](known map[K]int, key K, compute func() int) int {
	if _, ok := known[key]; !ok {
		known[key] = 0
		known[key] = compute()
	}
	return known[key]
}
