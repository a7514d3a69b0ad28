package pod

import (
	"fmt"
	"slices"

	"dynctl/providers"
)

// Reference is an object that a pod needs, and the path of its name.
type Reference struct {
	Key  providers.Key
	Path providers.Path
	// entry is the one key of its data that the pod reads, if any.
	entry string
}

// source is where a list's item names an object.
type source struct {
	kind   string
	holder []string
	name   string
}

var (
	envSources = []source{
		{"Secret", []string{"valueFrom", "secretKeyRef"}, "name"}, {"ConfigMap", []string{"valueFrom", "configMapKeyRef"}, "name"},
	}
	envFromSources   = []source{{"Secret", []string{"secretRef"}, "name"}, {"ConfigMap", []string{"configMapRef"}, "name"}}
	pullSources      = []source{{"Secret", nil, "name"}}
	projectedSources = []source{{"Secret", []string{"secret"}, "name"}, {"ConfigMap", []string{"configMap"}, "name"}}
	volumeSources    = []source{
		{"Secret", []string{"secret"}, "secretName"}, {"ConfigMap", []string{"configMap"}, "name"},
		{"PersistentVolumeClaim", []string{"persistentVolumeClaim"}, "claimName"},
	}
)

// References finds the Secrets, ConfigMaps and claims that a pod spec at a path
// names and does not mark as optional. It reads a v1alpha1 mainContainer too.
func References(namespace string, podSpec providers.Body, at providers.Path) []Reference {
	var out []Reference
	scan := func(parent any, at providers.Path, field string, sources []source) {
		list := providers.Field[[]any](parent, field)
		for i, item := range list {
			for _, s := range sources {
				holder := providers.Field[providers.Body](item, s.holder...)
				// Every namespace is given kube-root-ca.crt.
				if name, _ := holder[s.name].(string); name != "" && holder["optional"] != true && name != "kube-root-ca.crt" {
					key := providers.Key{Kind: s.kind, Namespace: namespace, Name: name}
					out = append(out, Reference{key, ItemPath(at.Field(field), list, i).Field(s.holder...).Field(s.name), providers.Field[string](holder, "key")})
				}
			}
		}
	}
	container := func(c any, at providers.Path) {
		scan(c, at, "env", envSources)
		scan(c, at, "envFrom", envFromSources)
	}
	if main := podSpec["mainContainer"]; main != nil {
		container(main, at.Field("mainContainer"))
	}
	for _, field := range []string{"containers", "initContainers"} {
		list := providers.Field[[]any](podSpec, field)
		for i, c := range list {
			container(c, ItemPath(at.Field(field), list, i))
		}
	}
	scan(podSpec, at, "volumes", volumeSources)
	volumes := providers.Field[[]any](podSpec, "volumes")
	for i, v := range volumes {
		if projected := providers.Field[any](v, "projected"); projected != nil {
			scan(projected, ItemPath(at.Field("volumes"), volumes, i).Field("projected"), "sources", projectedSources)
		}
	}
	scan(podSpec, at, "imagePullSecrets", pullSources)
	return out
}

// ItemPath returns the path of an item of the list at a path, as plans spell it.
func ItemPath(at providers.Path, list []any, i int) providers.Path {
	if len(at) > 0 {
		if key := providers.ItemKey(at[len(at)-1].Name, list); key != "" {
			return at.Item(key, providers.ItemName(list[i], key))
		}
	}
	return at.Index(i)
}

func (r Reference) lookup() providers.Lookup {
	return providers.Lookup{Key: r.Key, MetadataOnly: true}
}

// Lookups returns what Missing must know.
func Lookups(references []Reference) []providers.Lookup {
	var out []providers.Lookup
	for _, r := range references {
		if !slices.Contains(out, r.lookup()) {
			out = append(out, r.lookup())
		}
	}
	return out
}

// Missing warns once of each object that neither exists nor is declared, and of
// keys that a declared one lacks. It is no error, since something else may yet create it.
func Missing(references []Reference, facts providers.Facts) []providers.Finding {
	var out []providers.Finding
	var reported []providers.Key
	for _, r := range references {
		if facts == nil || slices.Contains(reported, r.Key) {
			continue
		}
		if declared := facts.Declared(r.Key); declared != nil {
			if r.entry != "" && !hasEntry(declared, r.entry) {
				out = append(out, providers.Finding{Path: r.Path, Warning: true, Summary: "Missing key",
					Detail: fmt.Sprintf("%s is declared without the key %q. Pods that read it cannot start until it has one.", r.Key, r.entry)})
			}
		} else if found, readable := facts.Find(r.lookup()); readable && len(found) == 0 {
			reported = append(reported, r.Key)
			out = append(out, providers.Finding{Path: r.Path, Warning: true, Summary: "Missing " + r.Key.Kind,
				Detail: fmt.Sprintf("%s neither exists nor is declared. Pods that need it cannot start until it does.", r.Key)})
		}
	}
	return out
}

func hasEntry(body providers.Body, key string) bool {
	return slices.ContainsFunc([]string{"data", "stringData", "binaryData"}, func(field string) bool {
		return providers.Field[any](body, field, key) != nil
	})
}
