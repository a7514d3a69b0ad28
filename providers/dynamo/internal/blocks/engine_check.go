package blocks

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"dynctl/providers"
	"dynctl/schema"
)

// checkSettings vets an engine file, which the graph's own check cannot see.
func (d *decoder) checkSettings(s source, config schema.Value, e engine) {
	key, tensor := e.size("tensor_parallel_size", "tp_size", "tp")
	_, pipeline := e.size("pipeline_parallel_size", "pp_size", "pp")
	// TensorRT-LLM lays its file over the flags; the others do the reverse.
	fileWins := e.backend == "trtllm" || e.tensorParallel == 0
	gpus := s.get("gpus").Int() * max(s.get("nodes").Int(), 1)
	if needed := tensor * max(pipeline, 1); fileWins && gpus > 0 && needed > gpus {
		d.errorf(config.At(key).Range, "Too few GPUs", "The parallelism in engine_config needs %d GPUs, but a replica of worker %q has %d.", needed, s.own.Label, gpus)
	} else if fileWins && tensor > 0 && e.tensorParallel > 0 && tensor != e.tensorParallel {
		d.report(schema.Warnf(config.At(key).Range, "Two parallel sizes", "TensorRT-LLM takes %d from engine_config, and ignores the tensor_parallel of worker %q.", tensor, s.own.Label))
	}
	if e.backend == "sglang" {
		for _, key := range slices.Sorted(maps.Keys(e.settings)) {
			d.needsDashes(config, key)
		}
	}
}

// size reads a number from the engine's file, under any of its names.
func (e engine) size(names ...string) (string, int64) {
	for _, name := range names {
		for _, key := range []string{name, strings.ReplaceAll(name, "_", "-")} {
			if n, err := strconv.ParseInt(flagWord(e.settings[key]), 10, 32); err == nil {
				return key, n
			}
		}
	}
	return "", 0
}

// checkFlags warns of a generated command line that its program would refuse or misread.
func (d *decoder) checkFlags(s source, typ string, e engine, flags providers.Body) {
	for _, b := range []*schema.Block{s.defaults, s.own} {
		v := b.Get("flags")
		for _, key := range slices.Sorted(maps.Keys(v.Map())) {
			name := strings.TrimLeft(key, "-")
			passed := flags["--"+name] != nil && flags["--"+name] != false
			// vLLM's own parser takes both spellings, but Dynamo's, which reads first, does not.
			lenient := e.backend == "vllm" && !strings.HasPrefix(name, "dyn_") && name != "disaggregation_mode"
			if passed && !lenient && (e.backend != "" || typ == "frontend" || typ == "planner") {
				d.needsDashes(v, key)
			}
		}
	}
	if e.backend != "trtllm" {
		return
	}
	override, overridden := flags[trtllmOverride]
	mentions := func(setting string) bool {
		return e.settings[setting] != nil || strings.Contains(flagWord(override), setting)
	}
	if overridden && e.model.revision != "" && !mentions("revision") {
		d.report(schema.Warnf(s.own.Range, "Revision is not passed", "The flag %s of worker %q replaces the one that carries the model's revision. Add revision to it.", trtllmOverride, s.own.Label))
	}
	ownFile := flags[dialects[e.backend].config] != nil
	if e.role != "" && !ownFile && !mentions("cache_transceiver_config") {
		d.report(schema.Warnf(s.get("role").Range, "No KV cache transfer", `TensorRT-LLM moves the cache between roles only when told how. Add cache_transceiver_config = { backend = "DEFAULT" } to engine_config.`))
	}
}

// needsDashes warns of a key that becomes a flag with an underscore. What follows a dot is a field's name.
func (d *decoder) needsDashes(in schema.Value, key string) {
	if name, _, _ := strings.Cut(key, "."); strings.Contains(name, "_") {
		d.report(schema.Warnf(in.At(key).Range, "Underscore in a flag", "%q is passed as written, and this program's flags have dashes. Write %s.", key, strings.ReplaceAll(name, "_", "-")+key[len(name):]))
	}
}
