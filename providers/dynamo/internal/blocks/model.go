package blocks

import (
	"cmp"
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/schema"
)

// Model is the model block.
func Model() *providers.Block {
	return &providers.Block{Spec: modelSpec, Render: renderModel, Import: importModel}
}

func notEmpty(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("must not be empty")
	}
	return nil
}

var modelSpec = &schema.Spec{
	Type: "model", Label: "NAME",
	Doc: "A model or a LoRA adapter. It makes a DynamoModel, and wires every worker that serves it.",
	Attrs: []schema.Attr{
		{Name: "source", Type: schema.String, Required: true, Public: true, Check: notEmpty, Doc: "A Hugging Face id or a path. For an adapter, an `s3://` or `hf://` URI."},
		{Name: "served_name", Type: schema.String, Public: true, Doc: "The name that clients ask for. Default: the source, or for an adapter the block's name."},
		{Name: "revision", Type: schema.String, Doc: "The commit or tag that is downloaded and served."},
		{Name: "token", Type: schema.Ref, Doc: "The secret that holds `HF_TOKEN`."},
		{Name: "lora", Type: schema.Bool, Doc: "Prepares the workers for adapters, so that adding one restarts nothing."},
		{Name: "base", Type: schema.Ref, Doc: "Makes this an adapter of a `model` block with `lora = true`, or of a base model's name."},
		{Name: "register", Type: schema.Bool, Doc: "Whether to make the DynamoModel. Default: true."},
	},
	Blocks: []*schema.Spec{
		{Type: "cache", Doc: "Keeps the weights on a volume that the workers share.", Attrs: []schema.Attr{
			{Name: "size", Type: schema.String, Doc: "The size of the claim `<name>-cache`. Required without `claim`."},
			{Name: "storage_class", Type: schema.String, Doc: "The claim's storage class. Default: the cluster's."},
			{Name: "access_modes", Type: schema.Strings, OneOf: []string{"ReadWriteMany", "ReadWriteOnce", "ReadOnlyMany", "ReadWriteOncePod"}, Doc: "Default: ReadWriteMany."},
			{Name: "claim", Type: schema.String, Check: notEmpty, Doc: "An existing claim to use instead."},
			{Name: "path", Type: schema.String, Check: checkAbsolute, Doc: "Where it is mounted, and `HF_HOME`. Default: `" + defaultCachePath + "`."},
			{Name: "download", Type: schema.Bool, Doc: "Whether the Job `<name>-download` fills it. Default: true for a Hugging Face id."},
			{Name: "image", Type: schema.String, Doc: "The Job's image, which needs `hf` or `pip`. Default: `" + downloadImage + "`."},
		}},
		{Type: "modelexpress", Doc: "Gets the weights through a ModelExpress server.", Attrs: []schema.Attr{
			{Name: "url", Type: schema.String, Required: true, Check: notEmpty, Doc: "The server's address, such as `modelexpress:8001`."},
			{Name: "p2p", Type: schema.Bool, Doc: "Loads weights from other workers' GPUs, through the backend's load flags. Default: false."},
			{Name: "shared_storage", Type: schema.Bool, Doc: "Whether the workers see the server's files. Default: true."},
		}},
	},
	Export: func(b *schema.Block) map[string]string {
		m := readModel(b)
		return map[string]string{"source": m.source, "served_name": m.publicName(), "claim": m.claim}
	},
}

func checkAbsolute(path string) error {
	if !strings.HasPrefix(path, "/") {
		return errors.New("must start with /")
	}
	return nil
}

// model is a model block's settings, with the defaults applied.
type model struct {
	name, source, servedName, revision, token string
	adapter, lora, register                   bool

	claim, cachePath string
	download         bool

	server               string
	p2p, noSharedStorage bool
}

func readModel(b *schema.Block) model {
	express := b.Child("modelexpress")
	m := model{
		name: providers.Name(b), source: b.Get("source").Str(), servedName: b.Get("served_name").Str(),
		revision: b.Get("revision").Str(), token: b.Get("token").Str(),
		adapter: b.Get("base").IsSet(), lora: b.Get("lora").Bool(), register: b.Get("register").Raw != false,
		server: express.Get("url").Str(), p2p: express.Get("p2p").Bool(), noSharedStorage: express.Get("shared_storage").Raw == false,
	}
	if secret := b.Get("token").Block(); secret != nil {
		m.token = providers.Name(secret)
	}
	if cache := b.Child("cache"); cache != nil {
		m.claim, m.cachePath = cache.Get("claim").StrOr(m.name+"-cache"), cache.Get("path").StrOr(defaultCachePath)
		m.download = m.onHub() && cache.Get("download").Raw != false
	}
	return m
}

func (m model) onHub() bool {
	return !strings.HasPrefix(m.source, "/") && !strings.Contains(m.source, "://")
}

func (m model) publicName() string {
	if m.adapter {
		return cmp.Or(m.servedName, m.name)
	}
	return cmp.Or(m.servedName, m.source)
}

// spec is the DynamoModel's, given the name by which it finds its workers.
func (m model) spec(base string) providers.Body {
	spec := providers.Body{"modelName": m.publicName(), "baseModelName": base, "modelType": "base"}
	if m.adapter {
		spec["modelType"], spec["source"] = "lora", providers.Body{"uri": m.source}
	}
	return spec
}

func renderModel(b *schema.Block, meta providers.Meta) ([]*providers.Object, hcl.Diagnostics) {
	m := readModel(b)
	var diags hcl.Diagnostics
	if token := b.Get("token"); token.IsSet() {
		if _, diag := secretName(token, meta); diag != nil {
			diags = append(diags, diag)
		} else if secret := token.Block(); secret != nil && !holdsToken(secret) {
			diags = append(diags, schema.Warnf(token.Range, "Token is not passed", "The keys of %s become environment variables, and Hugging Face reads HF_TOKEN. Store the token under that key.", secret.Address))
		}
	}
	if strings.HasPrefix(m.source, "hf://") && !m.adapter {
		diags = append(diags, schema.Warnf(b.Get("source").Range, "Source is a URI", "Engines take a Hugging Face id without hf://. Leave that out, or set base if this is a LoRA adapter."))
	}
	base := m.source
	if m.adapter {
		name, more := adapterBase(b, meta)
		base, diags = name, append(diags, more...)
	}
	var objects []*providers.Object
	if m.register {
		body := object(dgd.Alpha, dgd.ModelKind, meta.Name, meta.Namespace)
		body["spec"] = m.spec(base)
		objects = append(objects, &providers.Object{Body: body, Locate: func(p providers.Path) hcl.Range {
			if rest, ok := dgd.Cut(p, "spec"); ok && len(rest) > 0 {
				return b.Get(map[string]string{"source": "source", "modelName": "served_name", "baseModelName": "base"}[rest[0].Name]).Range
			}
			return hcl.Range{}
		}})
	} else if p := b.Get("patch"); p.IsSet() {
		diags = append(diags, schema.Errorf(p.Range, "Nothing to patch", "patch is for the DynamoModel, which register = false leaves out."))
	}
	if cache := b.Child("cache"); cache != nil && !m.adapter {
		more, cacheDiags := renderCache(m, cache, meta.Namespace)
		objects, diags = append(objects, more...), append(diags, cacheDiags...)
	}
	if diags.HasErrors() {
		return nil, diags
	}
	return objects, diags
}

// holdsToken reports whether a secret block may have a key that Hugging Face's clients read.
func holdsToken(secret *schema.Block) bool {
	for _, source := range []string{"data", "from_env", "from_files"} {
		if keys := secret.Get(source).Map(); keys["HF_TOKEN"] != nil || keys["HUGGING_FACE_HUB_TOKEN"] != nil {
			return true
		}
	}
	return secret.Get("patch").IsSet()
}

// adapterBase gives the name by which an adapter finds its base's workers.
func adapterBase(b *schema.Block, meta providers.Meta) (string, hcl.Diagnostics) {
	var diags hcl.Diagnostics
	misplaced := func(at hcl.Range, name string) {
		diags = append(diags, schema.Errorf(at, "Not for an adapter", "The base model's workers load an adapter, so %s has no effect here. Set it on the base.", name))
	}
	for _, name := range []string{"revision", "token", "lora"} {
		if v := b.Get(name); !isEmpty(v.Raw) {
			misplaced(v.Range, name)
		}
	}
	for _, name := range []string{"cache", "modelexpress"} {
		if child := b.Child(name); child != nil {
			misplaced(child.Range, name)
		}
	}
	ref := b.Get("base")
	switch base := ref.Block(); {
	case base == nil:
		return ref.Str(), diags
	case base.Type != "model" || base.Get("base").IsSet():
		diags = append(diags, schema.Errorf(ref.Range, "Invalid base", "%s is not a base model.", base.Address))
	case !base.Get("lora").Bool():
		diags = append(diags, schema.Errorf(ref.Range, "Base is not prepared for adapters", "Set lora = true on %s. That restarts its workers once; adapters then come and go without a restart.", base.Address))
	default:
		if diag := sameNamespace(ref, meta); diag != nil {
			diags = append(diags, diag)
		}
	}
	return ref.Block().Get("source").Str(), diags
}
