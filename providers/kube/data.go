package kube

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"dynctl/providers"
	"dynctl/providers/internal/quantity"
	"dynctl/schema"
)

// dataKinds are the kinds that hold data for pods.
func dataKinds() []*providers.Kind {
	return []*providers.Kind{
		typed[corev1.ConfigMap]("v1", providers.Kind{
			Check:   func(body providers.Body) []providers.Finding { return checkData(body, "data", "binaryData") },
			Replace: replaceSealed,
		}),
		typed[corev1.Secret]("v1", providers.Kind{
			Secret:  []providers.Path{dotted("data.*"), dotted("stringData.*"), lastApplied},
			Check:   checkSecret,
			Replace: replaceSecret,
			Explain: func(_ providers.Body, at providers.Path, before, after any) []providers.Term {
				if at.Under(revisionPath) {
					return []providers.Term{{Label: "revision", Before: before, After: after}}
				}
				return nil
			},
			Clean: cleanSecret,
		}),
		typed[corev1.PersistentVolumeClaim]("v1", providers.Kind{
			Retain: true,
			Unmanaged: []providers.Path{
				annotation("pv.kubernetes.io/bind-completed"), annotation("volume.kubernetes.io/selected-node"),
				annotation("volume.kubernetes.io/storage-provisioner"), annotation("volume.beta.kubernetes.io/storage-provisioner"),
				annotation("volume.kubernetes.io/storage-resizer"),
			},
			Check:   checkClaim,
			Replace: replaceClaim,
			Impact:  onRemoval(providers.DataLoss, "may delete the volume and its data"),
			Ready:   claimReady,
			Clean:   cleanClaim,
		}),
	}
}

// checkData vets the keys and the size of a map of text and a map of base64. It
// never quotes a value.
func checkData(body providers.Body, textField, binaryField string) []providers.Finding {
	var out []providers.Finding
	size := 0
	for _, field := range []string{textField, binaryField} {
		for key, value := range providers.Field[providers.Body](body, field) {
			if !isDataKey(key) {
				out = append(out, problem(providers.NewPath(field, key), "Invalid key", "%q is not a valid key: use at most 253 letters, digits, -, _ and dots.", key))
			}
			text, _ := value.(string)
			if field == binaryField && text != schema.Unavailable {
				decoded, err := base64.StdEncoding.DecodeString(text)
				if text = string(decoded); err != nil {
					out = append(out, problem(providers.NewPath(field, key), "Invalid value", "The value of %q must be base64. Plain text goes under %s.", key, textField))
				}
			}
			size += len(text)
		}
	}
	if size > corev1.MaxSecretSize {
		out = append(out, problem(dotted("data"), "Too large", "The data is %d bytes, and Kubernetes takes at most 1 MiB.", size))
	}
	slices.SortStableFunc(out, func(a, b providers.Finding) int { return a.Path.Compare(b.Path) })
	return out
}

func isDataKey(key string) bool {
	return key != "" && key != "." && len(key) <= 253 && !strings.HasPrefix(key, "..") && !strings.ContainsFunc(key, func(r rune) bool {
		return r != '-' && r != '_' && r != '.' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

var requiredKeys = map[corev1.SecretType][]string{
	corev1.SecretTypeTLS:              {corev1.TLSCertKey, corev1.TLSPrivateKeyKey},
	corev1.SecretTypeDockerConfigJson: {corev1.DockerConfigJsonKey},
	corev1.SecretTypeDockercfg:        {corev1.DockerConfigKey},
	corev1.SecretTypeSSHAuth:          {corev1.SSHAuthPrivateKey},
}

func secretType(body providers.Body) corev1.SecretType {
	return cmp.Or(corev1.SecretType(providers.Field[string](body, "type")), corev1.SecretTypeOpaque)
}

func checkSecret(body providers.Body) []providers.Finding {
	out := checkData(body, "stringData", "data")
	if plain := providers.Field[providers.Body](body, "stringData"); len(plain) > 0 {
		at := providers.NewPath("stringData", slices.Min(slices.Collect(maps.Keys(plain))))
		out = append(out, problem(at, "Invalid patch", "A patch cannot set stringData, whose keys the server never removes. Set data."))
	}
	for _, key := range requiredKeys[secretType(body)] {
		if providers.Field[any](body, "data", key) == nil {
			out = append(out, problem(dotted("type"), "Missing key", "A Secret of type %s needs the key %q.", secretType(body), key))
		}
	}
	return out
}

var sealedFields = immutable("data", "binaryData", "immutable")

func replaceSealed(t providers.Transition) string {
	if t.Live["immutable"] == true && sealedFields(t) != "" {
		return "it is marked immutable"
	}
	return ""
}

func replaceSecret(t providers.Transition) string {
	if changes(t, dotted("type")) && secretType(t.Live) != secretType(t.Next) {
		return "a Secret's type cannot be changed"
	}
	return replaceSealed(t)
}

func cleanSecret(body providers.Body) providers.Body {
	if secretType(body) == corev1.SecretTypeServiceAccountToken {
		body = without(body, dotted("data"), annotation(corev1.ServiceAccountUIDKey))
	}
	return withoutDefaults(without(body, revisionPath), defaults{"type": "Opaque"})
}

var (
	storagePath = dotted("spec.resources.requests.storage")
	claimFields = immutable("spec.accessModes", "spec.selector", "spec.volumeMode", "spec.dataSource", "spec.dataSourceRef", "spec.resources.limits")
)

func checkClaim(body providers.Body) []providers.Finding {
	var out []providers.Finding
	if q, err := quantity.Parse(storagePath.Get(body)); err != nil || q.Sign() <= 0 {
		out = append(out, problem(storagePath, "Missing size", "A claim needs %s, above zero.", storagePath))
	}
	at := dotted("spec.accessModes")
	modes, _ := at.Get(body).([]any)
	if len(modes) == 0 {
		out = append(out, problem(at, "Missing access mode", "A claim needs %s.", at))
	}
	known := []string{"ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"}
	for i, item := range modes {
		if mode, _ := item.(string); !slices.Contains(known, mode) {
			out = append(out, problem(at.Index(i), "Invalid access mode", "%q is not one of %s.%s", mode, strings.Join(known, ", "), schema.Suggest(mode, known)))
		}
	}
	return out
}

func replaceClaim(t providers.Transition) string {
	for _, p := range []providers.Path{dotted("spec.storageClassName"), dotted("spec.volumeName")} {
		if changes(t, p) && p.Get(t.Live) != nil {
			return p.String() + " cannot be changed"
		}
	}
	if reason := claimFields(t); reason != "" || !changes(t, storagePath) {
		return reason
	}
	if providers.Field[string](t.Live, "status", "phase") != "Bound" {
		return "only a bound claim can be resized"
	}
	// A request may fall back as far as what the volume really has.
	old, errOld := quantity.Parse(storagePath.Get(t.Live))
	next, errNext := quantity.Parse(storagePath.Get(t.Next))
	held, errHeld := quantity.Parse(providers.Field[any](t.Live, "status", "capacity", "storage"))
	if errOld == nil && errNext == nil && next.Cmp(old) < 0 && (errHeld != nil || next.Cmp(held) <= 0) {
		return "a claim cannot shrink"
	}
	return ""
}

// claimReady does not wait for a binding: most classes bind only for the first
// pod, which may never come. A pod that lacks its volume says so itself.
func claimReady(live providers.Body, _ providers.Facts) providers.Health {
	phase := cmp.Or(providers.Field[string](live, "status", "phase"), "Pending")
	if phase == "Lost" {
		return providers.Health{Failed: true, Reason: "its volume is lost"}
	}
	return providers.Health{Ready: true, Progress: strings.ToLower(phase)}
}

func cleanClaim(body providers.Body) providers.Body {
	if bound := annotation("pv.kubernetes.io/bound-by-controller"); bound.Get(body) != nil {
		body = without(body, bound, dotted("spec.volumeName"))
	}
	return withoutDefaults(body, defaults{"spec.volumeMode": "Filesystem"})
}
