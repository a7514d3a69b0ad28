package operator

import "slices"

const defaultGPU = "nvidia.com/gpu"

// A facet is a field of the main container that v1alpha1 can spell in two places: flat on the
// service, or under extraPodSpec.mainContainer. v1beta1 has one place, so the way back needs either
// the saved spelling or a default one.
type facet struct {
	flat, main string
	join       func(flat, main any) any
	split      func(joined any) (flat, main any)
}

var facets = []facet{
	{"envs", "env", func(flat, main any) any { return mergeBy("name", objects(flat), objects(main)) }, allFlat},
	{"envFromSecret", "envFrom", joinEnvFrom, allMain},
	{"resources", "resources", joinResources, splitResources},
	{"volumeMounts", "volumeMounts", joinMounts, splitMounts},
	{"livenessProbe", "livenessProbe", mainWins, allMain},
	{"readinessProbe", "readinessProbe", mainWins, allMain},
}

func allFlat(v any) (flat, main any) { return v, nil }
func allMain(v any) (flat, main any) { return nil, v }

func mainWins(flat, main any) any {
	if empty(main) {
		return flat
	}
	return main
}

func mergeBy(key string, base, over []object) []any {
	for _, item := range over {
		if i := slices.IndexFunc(base, func(o object) bool { return o[key] == item[key] }); i >= 0 {
			base[i] = item
		} else {
			base = append(base, item)
		}
	}
	return list(base)
}

func joinEnvFrom(flat, main any) any {
	if empty(flat) {
		return main
	}
	secret := object{"secretRef": object{"name": flat}}
	return list(append([]object{secret}, slices.DeleteFunc(objects(main), func(o object) bool { return same(o, secret) })...))
}

func joinMounts(flat, main any) any {
	var mounts []object
	for _, m := range objects(flat) {
		mounts = append(mounts, object{"name": m["name"], "mountPath": text(m, "mountPoint")})
	}
	return mergeBy("mountPath", mounts, objects(main))
}

func splitMounts(joined any) (flat, main any) {
	var mounts []any
	for _, m := range objects(joined) {
		if len(m) > 2 {
			return nil, joined
		}
		mounts = append(mounts, object{"name": m["name"], "mountPoint": m["mountPath"]})
	}
	return mounts, nil
}

func joinResources(flat, main any) any {
	from, _ := flat.(object)
	over, _ := main.(object)
	out := object{}
	for _, section := range []string{"limits", "requests"} {
		item, amounts := child(from, section), object{}
		add := func(name string, v any) {
			if q, ok := canonical(v); ok {
				amounts[name] = q
			}
		}
		gpu := text(item, "gpuType")
		if gpu == "" {
			gpu = defaultGPU
		}
		add("cpu", item["cpu"])
		add("memory", item["memory"])
		add(gpu, item["gpu"])
		for _, extra := range []object{child(item, "custom"), child(over, section)} {
			for name, v := range extra {
				add(name, v)
			}
		}
		put(out, section, amounts)
	}
	put(out, "claims", mainWins(from["claims"], over["claims"]))
	return out
}

func splitResources(joined any) (flat, main any) {
	from, _ := joined.(object)
	out := object{}
	for _, section := range []string{"limits", "requests"} {
		for name, v := range child(from, section) {
			switch name {
			case "cpu", "memory":
				ensure(out, section)[name] = v
			case defaultGPU:
				ensure(out, section)["gpu"] = v
			default:
				ensure(out, section, "custom")[name] = v
			}
		}
	}
	put(out, "claims", from["claims"])
	return out, nil
}
