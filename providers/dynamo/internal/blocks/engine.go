package blocks

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"sigs.k8s.io/yaml"

	"dynctl/providers"
	"dynctl/schema"
)

const (
	engineDir  = "/etc/dynamo/engine"
	engineKey  = "engine.yaml"
	engineFile = engineDir + "/" + engineKey
)

// dialect is how one backend spells its flags.
type dialect struct {
	model, tensorParallel, config string
	// prefill and decode follow --disaggregation-mode, and p2p loads through ModelExpress.
	prefill, decode, p2p []flag
}

var sglangTransfer = []flag{
	{"--disaggregation-transfer-backend", "nixl"}, {"--disaggregation-bootstrap-port", "12345"}, {"--host", "0.0.0.0"},
}

// vllmTransfer goes on both roles: without it a decode worker starts, and computes every prompt again.
var vllmTransfer = []flag{{"--kv-transfer-config", `{"kv_connector":"NixlConnector","kv_role":"kv_both"}`}}

// trtllmOverride carries settings that TensorRT-LLM has no flag for, as JSON.
const trtllmOverride = "--override-engine-args"

var dialects = map[string]dialect{
	"vllm": {
		model: "--model", tensorParallel: "--tensor-parallel-size", config: "--config",
		prefill: vllmTransfer, decode: vllmTransfer,
		p2p: []flag{{"--load-format", "modelexpress"}},
	},
	"sglang": {
		model: "--model-path", tensorParallel: "--tp", config: "--config",
		prefill: sglangTransfer, decode: sglangTransfer,
		p2p: []flag{
			{"--load-format", "remote_instance"}, {"--remote-instance-weight-loader-backend", "modelexpress"},
			{"--modelexpress-config", `{"transport":"nixl"}`},
		},
	},
	"trtllm": {model: "--model-path", tensorParallel: "--tensor-parallel-size", config: "--extra-engine-args"},
}

// engine is what a worker's command line and environment are generated from.
type engine struct {
	backend, role  string
	model          model
	tensorParallel int64
	configured     bool
	// settings is the content of the engine's file.
	settings providers.Body
}

func (e engine) command() []any { return []any{"python3", "-m", "dynamo." + e.backend} }

func (e engine) flags() []flag {
	words := dialects[e.backend]
	var out []flag
	add := func(name, value string) {
		if value != "" {
			out = append(out, flag{name, value})
		}
	}
	add(words.model, e.model.source)
	add("--served-model-name", e.model.servedName)
	add("--revision", e.model.revision)
	if e.backend == "trtllm" && e.model.revision != "" {
		// Its --revision reaches diffusion models only.
		add(trtllmOverride, flagWord(providers.Body{"revision": e.model.revision}))
	}
	if e.tensorParallel > 0 {
		add(words.tensorParallel, strconv.FormatInt(e.tensorParallel, 10))
	}
	add("--disaggregation-mode", e.role)
	switch e.role {
	case "prefill":
		out = append(out, words.prefill...)
	case "decode":
		out = append(out, words.decode...)
	}
	if e.configured {
		add(words.config, engineFile)
	}
	if e.model.lora && e.backend == "vllm" {
		out = append(out, flag{"--enable-lora"})
	}
	if e.model.p2p {
		out = append(out, words.p2p...)
	}
	return out
}

func (e engine) env() providers.Body {
	env, m := providers.Body{}, e.model
	if m.claim != "" {
		env["HF_HOME"] = m.cachePath
	}
	if m.lora {
		env["DYN_LORA_ENABLED"] = "true"
	}
	if m.server != "" {
		// The deprecated name overrides the new one, and the operator may inject it.
		env["MX_SERVER_ADDRESS"], env["MODEL_EXPRESS_URL"] = m.server, m.server
	}
	if m.noSharedStorage {
		env["MODEL_EXPRESS_NO_SHARED_STORAGE"] = "1"
	}
	if m.p2p && e.backend == "vllm" {
		env["VLLM_PLUGINS"] = "modelexpress"
	}
	return env
}

// engine reads a worker's engine, and gives the part what its model and its
// configuration file need.
func (d *decoder) engine(s source, p *part) engine {
	ref := s.inherited("model")
	e := engine{backend: s.graph.Get("backend").Str(), role: p.role, model: d.model(ref), tensorParallel: d.positive(s.get("tensor_parallel"), "tensor_parallel")}
	m := e.model
	if ref.Block() != nil {
		p.modelRef = providers.Body{"name": m.source}
		put(p.modelRef, "revision", m.revision)
	}
	if token := secretRef(m.token); m.token != "" && !slices.ContainsFunc(p.envFrom, func(entry any) bool { return reflect.DeepEqual(entry, token) }) {
		p.envFrom = slices.Insert(p.envFrom, 0, any(token))
	}
	if m.claim != "" && mountAt(p.mounts, m.cachePath) < 0 {
		p.mounts = append(p.mounts, mount{path: m.cachePath, from: fromClaim, source: m.claim})
	}
	if job := m.job(d.meta.Namespace); m.download && !slices.Contains(d.downloads, job) {
		d.downloads = append(d.downloads, job)
	}
	if m.lora && e.backend != "" && e.backend != "vllm" {
		d.report(schema.Warnf(ref.Range, "LoRA flags are not generated", "%s has lora = true, but dynctl knows the flags only for vllm. Give those of %s in flags.", ref.Block().Address, e.backend))
	}
	config := s.merged("engine_config")
	var text string
	if e.settings, text = d.engineText(config, e); text != "" {
		d.checkSettings(s, config, e)
		name := fmt.Sprintf("%s-%s-%.4x", d.meta.Name, strings.ToLower(p.name), sha256.Sum256([]byte(text)))
		body := object("v1", "ConfigMap", name, d.meta.Namespace)
		body["data"] = providers.Body{engineKey: text}
		d.configs = append(d.configs, &providers.Object{Body: body, Locate: func(providers.Path) hcl.Range { return config.Range }})
		p.mounts = append(p.mounts, mount{path: engineDir, from: fromConfigMap, source: name, name: "engine-config", readOnly: true})
		e.configured = true
	}
	return e
}

func (d *decoder) model(ref schema.Value) model {
	b := ref.Block()
	switch {
	case b == nil:
		return model{source: ref.Str()}
	case b.Type != "model":
		d.errorf(ref.Range, "Invalid model", "%s is not a model. Give a model block, or a Hugging Face id or path.", b.Address)
		return model{}
	case b.Get("base").IsSet():
		d.errorf(ref.Range, "Invalid model", "%s is a LoRA adapter. Serve its base model, and the operator loads the adapter onto those workers.", b.Address)
		return model{}
	}
	m := readModel(b)
	if diag := sameNamespace(ref, d.meta); diag != nil && (m.register || m.claim != "" || b.Get("token").Block() != nil) {
		d.report(diag)
	}
	return m
}

// engineText gives the engine's settings and their file, or nothing. Text stays
// as written unless settings must be added to it.
func (d *decoder) engineText(v schema.Value, e engine) (providers.Body, string) {
	settings := v.Map()
	if _, isText := v.Raw.(string); isText {
		if err := yaml.Unmarshal([]byte(v.Str()), &settings, exactNumbers); err != nil {
			d.errorf(v.Range, "Invalid engine_config", "The text must be a YAML map: %s.", err)
		}
	} else if v.IsSet() && settings == nil {
		d.errorf(v.Range, "Invalid engine_config", "engine_config must be an object, or the text of a YAML file.")
	}
	if e.model.p2p && e.backend == "trtllm" {
		if d.block.Sensitive(e.model.server) {
			d.errorf(v.Range, "Sensitive URL", "TensorRT-LLM reads the ModelExpress url from a ConfigMap, so it cannot be sensitive.")
		}
		settings = overlay(providers.Body{"checkpoint_format": "MX"}, settings)
		settings["mx_config"] = overlay(providers.Body{"server_url": e.model.server}, providers.Field[providers.Body](settings, "mx_config"))
	} else if v.Str() != "" || len(settings) == 0 {
		return settings, v.Str()
	}
	text, err := yaml.Marshal(settings)
	if err != nil {
		d.errorf(v.Range, "Invalid engine_config", "It cannot be written as YAML: %s.", err)
	}
	return settings, string(text)
}

func exactNumbers(decoder *json.Decoder) *json.Decoder {
	decoder.UseNumber()
	return decoder
}
