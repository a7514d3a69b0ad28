package blocks

import (
	"github.com/hashicorp/hcl/v2"

	"dynctl/providers"
	"dynctl/providers/internal/quantity"
	"dynctl/schema"
)

const (
	defaultCachePath = "/model-cache"
	downloadImage    = "python:3.12-slim"
	// maxJobName is the length of the label value that holds a Job's name.
	maxJobName = 63

	// downloadScript is constant: the user's text reaches it only in quoted variables.
	downloadScript = `set -eu
command -v hf >/dev/null || pip install --no-cache-dir huggingface_hub==1.11.0
exec hf download ${MODEL_REVISION:+"--revision=$MODEL_REVISION"} -- "$MODEL_NAME"
`
)

func (m model) job(namespace string) providers.Key {
	return providers.Key{Group: "batch", Kind: "Job", Namespace: namespace, Name: m.name + "-download"}
}

func renderCache(m model, cache *schema.Block, namespace string) ([]*providers.Object, hcl.Diagnostics) {
	var objects []*providers.Object
	var diags hcl.Diagnostics
	here := func(providers.Path) hcl.Range { return cache.Range }
	var after []providers.Key
	if cache.Get("claim").IsSet() {
		for _, name := range []string{"size", "storage_class", "access_modes"} {
			if v := cache.Get(name); v.IsSet() {
				diags = append(diags, schema.Errorf(v.Range, "The claim exists already", "%s describes a claim to make, and claim names an existing one. Keep one of the two.", name))
			}
		}
	} else {
		claim, more := renderClaim(m, cache, namespace)
		diags = append(diags, more...)
		objects, after = append(objects, &providers.Object{Body: claim, Locate: here}), []providers.Key{providers.KeyOf(claim)}
	}
	if download := cache.Get("download"); download.Bool() && !m.onHub() {
		diags = append(diags, schema.Errorf(download.Range, "Nothing to download", "The Job downloads from Hugging Face, and %q is not an id there.", m.source))
	}
	if m.download {
		if name := m.job(namespace).Name; len(name) > maxJobName {
			diags = append(diags, schema.Errorf(cache.Range, "Name too long", "The Job's name %q has more than %d characters. Give the model a shorter name.", name, maxJobName))
		}
		job := renderJob(m, cache.Get("image").StrOr(downloadImage), namespace)
		objects = append(objects, &providers.Object{Body: job, After: after, Rerun: true, Locate: here})
	}
	return objects, diags
}

func renderClaim(m model, cache *schema.Block, namespace string) (providers.Body, hcl.Diagnostics) {
	var diags hcl.Diagnostics
	v := cache.Get("size")
	size, err := quantity.Canonical(v.Raw)
	if !v.IsSet() {
		diags = append(diags, schema.Errorf(cache.Range, "Missing size", `A cache needs size, such as "100Gi", or the name of an existing claim.`))
	} else if err != nil || size == "0" || size[0] == '-' {
		diags = append(diags, schema.Errorf(v.Range, "Invalid size", `size must be a quantity above zero, such as "100Gi".`))
	}
	spec := providers.Body{"accessModes": []any{"ReadWriteMany"}, "resources": providers.Body{"requests": providers.Body{"storage": size}}}
	put(spec, "accessModes", cache.Get("access_modes").Raw)
	// An empty class differs from none: it turns dynamic provisioning off.
	if class := cache.Get("storage_class"); class.IsSet() {
		spec["storageClassName"] = class.Str()
	}
	body := object("v1", "PersistentVolumeClaim", m.claim, namespace)
	body["spec"] = spec
	return body, diags
}

func renderJob(m model, image, namespace string) providers.Body {
	env := []any{providers.Body{"name": "HF_HOME", "value": m.cachePath}, providers.Body{"name": "MODEL_NAME", "value": m.source}}
	if m.revision != "" {
		env = append(env, providers.Body{"name": "MODEL_REVISION", "value": m.revision})
	}
	volumeMounts, volumes := renderMounts([]mount{{path: m.cachePath, from: fromClaim, source: m.claim, name: "cache"}})
	container := providers.Body{"name": "download", "image": image, "command": shell, "args": []any{downloadScript}, "env": env, "volumeMounts": volumeMounts}
	if m.token != "" {
		container["envFrom"] = []any{secretRef(m.token)}
	}
	body := object("batch/v1", "Job", m.job(namespace).Name, namespace)
	body["spec"] = providers.Body{
		"backoffLimit": int64(3),
		"template":     providers.Body{"spec": providers.Body{"restartPolicy": "Never", "containers": []any{container}, "volumes": volumes}},
	}
	return body
}
