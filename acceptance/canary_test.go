package acceptance

import (
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"dynctl/acceptance/internal/harness"
)

// storedBytes is an object as JSON, followed by the decompressed content of its binaryData.
func storedBytes(t testing.TB, object map[string]any) []byte {
	t.Helper()
	data, err := json.Marshal(object)
	harness.Check(t, err)
	parts, _, _ := unstructured.NestedStringMap(object, "binaryData")
	for _, key := range slices.Sorted(maps.Keys(parts)) {
		reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(parts[key])))
		harness.Check(t, err)
		plain, err := io.ReadAll(reader)
		harness.Check(t, err)
		data = append(data, plain...)
	}
	return data
}

// disguises are the forms in which a secret could leak: plain, encoded at any offset, or under a fast hash.
func disguises(secret string) []string {
	encoded := base64.StdEncoding.EncodeToString([]byte(secret))
	forms := []string{secret, hex.EncodeToString([]byte(secret))}
	for offset := range 3 {
		rest := secret[offset:]
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
	}
	for _, text := range []string{secret, encoded, `"` + secret + `"`, `"` + encoded + `"`} {
		a, b, c := sha256.Sum256([]byte(text)), sha1.Sum([]byte(text)), md5.Sum([]byte(text))
		for _, sum := range [][]byte{a[:], b[:], c[:]} {
			forms = append(forms, hex.EncodeToString(sum)[:10], base64.StdEncoding.EncodeToString(sum)[:10])
		}
	}
	return forms
}

var canaries = []string{"canary-first-7f3a9c1e", "canary-second-52bd80aa", "canary-by-hand-c4e61d07"}

// canaryHunt runs commands and searches all that they print and store.
type canaryHunt struct{ operated }

func (h canaryHunt) search(where string, data []byte) {
	h.T.Helper()
	for _, canary := range canaries {
		for _, form := range disguises(canary) {
			if at := bytes.Index(data, []byte(form)); at >= 0 {
				h.T.Errorf("%s holds %s as %q:\n%s", where, canary, form, data[max(0, at-300):min(len(data), at+100)])
				break
			}
		}
	}
}

func (h canaryHunt) run(code int, args ...string) {
	h.T.Helper()
	var result harness.Result
	for _, r := range h.proxy.Record(func() { result = h.Dynctl(args...).Exits(code) }) {
		h.search("the URL "+r.String(), []byte(r.String()))
		// A ledger that is overwritten a moment later was stored all the same.
		var body map[string]any
		if strings.HasPrefix(r.Name, "dynctl-") && json.Unmarshal(r.Body, &body) == nil {
			h.search("the body of "+r.String(), storedBytes(h.T, body))
		}
	}
	h.search("the output of "+strings.Join(args, " "), []byte(result.Stdout+result.Stderr))
}

// round shows a pending change in every way there is, applies it from its plan file, and searches what is left.
func (h canaryHunt) round(driftCode int) {
	h.T.Helper()
	for _, format := range []string{"text", "markdown", "json"} {
		h.run(2, "plan", "--detailed-exitcode", "--format", format, "--out", "saved.plan")
		h.run(0, "show", "--format", format, "saved.plan")
		h.run(driftCode, "drift", "--format", format)
	}
	h.run(0, "plan", "--destroy", "--json")
	h.run(0, "apply", "saved.plan")
	h.settle()
	h.run(0, "plan", "--detailed-exitcode")

	// Only the places that the configuration names may hold a value.
	for _, kind := range []harness.Kind{harness.ConfigMap, harness.Secret, harness.Graph, harness.Model, harness.Lease, "v1/Event"} {
		for _, item := range h.List(kind, "") {
			if kind == harness.Secret || item.GetName() == "settings" {
				delete(item.Object, "data")
			} else if kind == harness.Graph {
				delete(item.Object, "spec")
			}
			h.search(string(kind)+" "+item.GetName(), storedBytes(h.T, item.Object))
		}
	}
	for _, dir := range []string{h.Dir, h.Getenv("HOME")} {
		harness.Check(h.T, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := os.ReadFile(path)
			h.search(path, data)
			return err
		}))
	}
}

func (h canaryHunt) holding(canary string) canaryHunt {
	h.Env = h.With("TOKEN", canary).With("DYNCTL_VAR_key", canary)
	return h
}

func TestCanarySecretReachesNoOutputOrRecord(t *testing.T) {
	holdOperator(t)
	h := canaryHunt{newOperated(t, v1beta1)}.holding(canaries[0])
	h.declare("", `env = { KEY = var.key, TOKEN = secret_key(secret.token, "TOKEN") }`)
	h.Write("secrets.hcl", `
variable "key" { sensitive = true }
secret "token" {
  from_env          = ["TOKEN"]
  data              = { extra = var.key }
  restart_on_change = true
}
manifest "settings" {
  object = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "settings" }, data = { plain = "a", url = "https://${var.key}@host" } }
}
output "key" {
  value     = var.key
  sensitive = true
}
`)
	h.run(0, "validate", "--json")
	h.run(0, "render")
	h.round(0)
	if !bytes.Contains(storedBytes(t, h.Get(harness.Secret, "token").Object), []byte(base64.StdEncoding.EncodeToString([]byte(canaries[0])))) ||
		!bytes.Contains(storedBytes(t, h.Get(harness.ConfigMap, "dynctl-s").Object), []byte("registry.example/runtime")) {
		t.Fatal("the search is blind: it sees neither the Secret's value nor into the ledger")
	}
	h.run(0, "status", "--json")
	h.run(0, "output")

	t.Log("rotation, which no stored hash may follow")
	const hashKey = "dynctl.dev/last-applied-hash"
	before := h.Get(harness.ConfigMap, "settings").GetAnnotations()[hashKey]
	h = h.holding(canaries[1])
	h.run(0, "apply", "--auto-approve", "--json")
	h.settle()
	if settings := h.Get(harness.ConfigMap, "settings"); before == "" || settings.GetAnnotations()[hashKey] != before ||
		!strings.Contains(harness.Field(settings, "data.url"), canaries[1]) {
		t.Errorf("want the new value under the hash %q, got %v", before, settings.Object)
	}

	t.Log("hand edits")
	byHand := base64.StdEncoding.EncodeToString([]byte(canaries[2]))
	h.Patch("kubectl-edit", harness.Secret, "token", `{data: {TOKEN: `+byHand+`, added: `+byHand+`}}`)
	h.Patch("kubectl-edit", harness.ConfigMap, "settings", `{data: {url: `+canaries[2]+`}}`)
	h.round(2)

	t.Log("a server error that echoes the value")
	h.Write("bad.hcl", `manifest "bad" {
  object = { apiVersion = "v1", kind = "Service", metadata = { name = "bad" }, spec = { type = var.key, ports = [{ port = 80 }] } }
}`)
	h.run(1, "plan")
	h.run(1, "apply", "--auto-approve", "--json")
	h.run(1, "apply", "--auto-approve", "--validate", "client")
	harness.Check(t, os.Remove(h.Path("bad.hcl")))

	t.Log("removal, after which only the cluster knows what was sensitive")
	h.declare("", "")
	h.Write("secrets.hcl", `manifest "settings" {
  object = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "settings" }, data = { plain = "a" } }
}`)
	h.round(0)
	h.run(0, "destroy", "--auto-approve")
}
