package blocks

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"dynctl/providers"
)

// volumeSource says how Kubernetes spells what one attribute of a mount names.
type volumeSource struct{ attr, field, key string }

var (
	fromClaim     = volumeSource{"claim", "persistentVolumeClaim", "claimName"}
	fromConfigMap = volumeSource{"config_map", "configMap", "name"}
	fromSecret    = volumeSource{"secret", "secret", "secretName"}
	volumeSources = []volumeSource{fromClaim, fromConfigMap, fromSecret}
)

// mount is a volume and where it is mounted.
type mount struct {
	path, subPath string
	from          volumeSource
	// source names the claim, ConfigMap or Secret, and name the volume if the user did.
	source, name string
	readOnly     bool
}

func (d *decoder) mounts(s source) []mount {
	var out []mount
	for _, b := range slices.Concat(s.defaults.Children("mount"), s.own.Children("mount")) {
		m := mount{path: b.Label, name: b.Get("name").Str(), subPath: b.Get("sub_path").Str(), readOnly: b.Get("read_only").Bool()}
		given := 0
		for _, from := range volumeSources {
			if v := b.Get(from.attr); v.IsSet() {
				given++
				if m.from, m.source = from, v.Str(); from == fromSecret {
					m.source = d.secret(v)
				}
			}
		}
		if given != 1 || m.source == "" && m.from != fromSecret {
			d.errorf(b.Range, "Invalid mount", "A mount takes exactly one of claim, config_map and secret, with a name.")
		}
		if i := mountAt(out, m.path); i >= 0 {
			out[i] = m
		} else {
			out = append(out, m)
		}
	}
	return out
}

func mountAt(mounts []mount, path string) int {
	return slices.IndexFunc(mounts, func(m mount) bool { return m.path == path })
}

// volumeName makes a DNS label of an object's name.
func volumeName(source string) string {
	const room = 60 // of 63, leaving some for a number
	name := strings.ReplaceAll(source, ".", "-")
	return strings.TrimRight(name[:min(len(name), room)], "-")
}

// renderMounts gives a container's mounts and the pod's volumes. Mounts of one
// source share a volume, and different sources never do.
func renderMounts(mounts []mount) (volumeMounts, volumes []any) {
	taken := map[string]mount{}
	for _, m := range mounts {
		base := cmp.Or(m.name, volumeName(m.source))
		name := base
		for n := 2; ; n++ {
			other, used := taken[name]
			if !used {
				taken[name] = m
				volumes = append(volumes, providers.Body{"name": name, m.from.field: providers.Body{m.from.key: m.source}})
			}
			if !used || other.from == m.from && other.source == m.source {
				break
			}
			name = base + "-" + strconv.Itoa(n)
		}
		entry := providers.Body{"name": name, "mountPath": m.path}
		put(entry, "subPath", m.subPath)
		put(entry, "readOnly", m.readOnly)
		volumeMounts = append(volumeMounts, entry)
	}
	return volumeMounts, volumes
}
