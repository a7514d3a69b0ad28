package blocks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/pod"
	"dynctl/providers/internal/revision"
	"dynctl/schema"
)

// decoder reads one graph block.
type decoder struct {
	block *schema.Block
	meta  providers.Meta
	diags hcl.Diagnostics
	// configs are the engine ConfigMaps, and downloads the Jobs of the models.
	configs   []*providers.Object
	downloads []providers.Key
}

// report drops repeats, since a mistake in defaults is met once for each worker.
func (d *decoder) report(diags ...*hcl.Diagnostic) {
	for _, diag := range diags {
		if !slices.ContainsFunc(d.diags, func(old *hcl.Diagnostic) bool { return old.Error() == diag.Error() }) {
			d.diags = append(d.diags, diag)
		}
	}
}

func (d *decoder) errorf(at hcl.Range, summary, format string, args ...any) {
	d.report(schema.Errorf(at, summary, format, args...))
}

func renderGraph(b *schema.Block, meta providers.Meta) ([]*providers.Object, hcl.Diagnostics) {
	d := &decoder{block: b, meta: meta}
	g := d.graph()
	if d.diags.HasErrors() {
		return nil, d.diags
	}
	o := &providers.Object{Awaits: d.downloads, Locate: locator(b)}
	version := dgd.Beta
	if pin := b.Get("api_version"); pin.IsSet() {
		version = dgd.Group + "/" + pin.Str()
	} else {
		o.Versions = []string{dgd.Beta, dgd.Alpha}
	}
	body := g.render(version)
	secrets := secretsOf(body)
	if o.Body, o.Inputs = body, secrets; len(secrets) > 0 {
		o.Follows = []providers.Path{revisionsAt}
	}
	o.Render = func(apiVersion string, facts providers.Facts) (providers.Body, error) {
		if apiVersion == version {
			return withRevisions(body, secrets, facts), nil
		}
		if !slices.Contains(o.Versions, apiVersion) {
			return nil, fmt.Errorf("%s cannot be written as %s", b.Address, apiVersion)
		}
		return withRevisions(g.render(apiVersion), secrets, facts), nil
	}
	for _, config := range d.configs {
		config.UsedBy = providers.KeyOf(body)
		o.After = append(o.After, providers.KeyOf(config.Body))
	}
	return append([]*providers.Object{o}, d.configs...), d.diags
}

func (d *decoder) graph() *graph {
	b := d.block
	g := &graph{
		name: d.meta.Name, namespace: d.meta.Namespace,
		backend: b.Get("backend").Str(), discovery: b.Get("discovery_backend").Str(),
		restartID: b.Get("restart_id").Raw, pvcs: b.Get("pvcs").List(), env: d.env(b.Get("env")),
	}
	d.needsPin(b.Get("patch"))
	seen := map[string]*schema.Block{}
	for _, child := range b.Blocks {
		if !isComponent(child) {
			continue
		}
		if first := seen[child.Label]; first != nil {
			d.errorf(child.Range, "Duplicate component", "The name %q is taken by the %s on line %d.", child.Label, first.Type, first.Range.Start.Line)
			continue
		}
		seen[child.Label] = child
		g.parts = append(g.parts, d.part(sourceOf(b, child)))
	}
	return g
}

func isComponent(b *schema.Block) bool {
	return b.Type == "frontend" || b.Type == "worker" || b.Type == "component"
}

func (d *decoder) needsPin(patch schema.Value) {
	if patch.IsSet() && !d.block.Get("api_version").IsSet() {
		d.errorf(patch.Range, "patch needs api_version", `The field names differ between API versions. Set api_version = "v1beta1" or "v1alpha1" on %s, or use container_patch or pod_patch, which work in both.`, d.block.Address)
	}
}

func (d *decoder) env(v schema.Value) []any {
	if !v.IsSet() {
		return nil
	}
	list, diags := pod.Env(d.block, v)
	d.report(diags...)
	return list
}

// secretName reads a reference to a secret block or a Secret's name, for an
// object in meta's namespace.
func secretName(v schema.Value, meta providers.Meta) (string, *hcl.Diagnostic) {
	b := v.Block()
	switch {
	case b == nil && v.Str() == "":
		return "", schema.Errorf(v.Range, "Invalid secret", "Give a secret block, such as secret.hf, or the name of a Secret.")
	case b == nil:
		return v.Str(), nil
	case b.Type != "secret":
		return "", schema.Errorf(v.Range, "Invalid secret", "%s is not a secret. Give a secret block or the name of a Secret.", b.Address)
	}
	return providers.Name(b), sameNamespace(v, meta)
}

// sameNamespace refuses a reference that Kubernetes could not follow.
func sameNamespace(ref schema.Value, meta providers.Meta) *hcl.Diagnostic {
	if theirs := ref.Block().Get("namespace").StrOr(meta.StackNamespace); theirs != meta.Namespace {
		return schema.Errorf(ref.Range, "Reference across namespaces", "%s is in the namespace %s, so it cannot be used in %s.", ref.Block().Address, theirs, meta.Namespace)
	}
	return nil
}

func (d *decoder) secret(v schema.Value) string {
	name, diag := secretName(v, d.meta)
	if diag != nil {
		d.report(diag)
	}
	return name
}

var revisionsAt = providers.NewPath("spec", "annotations", dgd.SecretRevisions)

func secretsOf(body providers.Body) []providers.Key {
	var keys []providers.Key
	for _, ref := range dgd.Read(body).References() {
		if ref.Key.Kind == "Secret" {
			keys = append(keys, ref.Key)
		}
	}
	slices.SortFunc(keys, providers.Key.Compare)
	return slices.Compact(keys)
}

// withRevisions records the secrets' revision counters where a change rolls the workers.
func withRevisions(body providers.Body, secrets []providers.Key, facts providers.Facts) providers.Body {
	if facts == nil {
		return body
	}
	var entries []string
	for _, key := range secrets {
		if n := revision.Of(facts.Declared(key)); n > 0 {
			entries = append(entries, fmt.Sprintf("%s=%d", key.Name, n))
		}
	}
	if len(entries) == 0 {
		return body
	}
	return revisionsAt.With(body, strings.Join(entries, ","))
}
