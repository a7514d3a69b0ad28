package kinds

import (
	"slices"
	"strconv"
	"strings"

	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/phrase"
)

var (
	tensorFlags   = []string{"--tensor-parallel-size", "--tp", "--tp-size", "-tp"}
	pipelineFlags = []string{"--pipeline-parallel-size", "--pp", "--pp-size", "-pp"}
)

// engine holds a worker's command line against the rest of its spec.
func (k *graphCheck) engine(c dgd.Component) {
	words := c.Words()
	if len(list(c.Main, "command")) == 0 && (len(words) == 0 || strings.HasPrefix(words[0], "-")) {
		k.warnf(c.At, "Missing command", "%s has no command, and a worker's default is a bare /bin/sh -c. Set backend on the graph to generate one, or give command.", c.Subject())
	}
	for _, backend := range dgd.Backends {
		i := slices.Index(words, "dynamo."+backend)
		if i > 0 && words[i-1] == "-m" && slices.Contains(dgd.Backends, k.Backend()) && !slices.Contains(words, "dynamo."+k.Backend()) {
			k.errorf(c.MainAt().Field("command"), "Command contradicts the backend", "%s runs dynamo.%s in a graph whose backend is %s. The operator admits that, and the graph then stays pending.", c.Subject(), backend, k.Backend())
		}
	}
	tensor, flag := flagNumber(words, tensorFlags)
	pipeline, other := flagNumber(words, pipelineFlags)
	needed, gpus := tensor*pipeline, perPod(c)
	// Resource claims bring GPUs that cannot be counted here.
	if needed == 1 || needed <= gpus*c.Nodes() || gpus == 0 && c.Pod["resourceClaims"] != nil {
		return
	}
	what := "tensor parallel " + strconv.FormatInt(tensor, 10)
	if pipeline > 1 {
		what += " times pipeline parallel " + strconv.FormatInt(pipeline, 10)
	}
	if flag == "" {
		flag = other
	}
	at := c.MainAt().Field("args", flag)
	if gpus == 0 {
		k.warnf(at, "Parallelism without GPUs", "%s has %s, but asks for no GPU. Set gpus.", c.Subject(), what)
		return
	}
	k.errorf(at, "Too few GPUs", "%s has %s, which needs %d GPUs, but a replica has %d (%s on %s).", c.Subject(), what, needed, gpus*c.Nodes(), phrase.Count(gpus, "GPU"), phrase.Count(c.Nodes(), "node"))
}

// flagNumber returns the last value of a flag and its spelling, or 1 if the
// flag is absent or its value is no plain number.
func flagNumber(words, spellings []string) (n int64, flag string) {
	n = 1
	for i, word := range words {
		if word[0] != '-' {
			continue
		}
		name, value, joined := strings.Cut(word, "=")
		if !slices.Contains(spellings, strings.ReplaceAll(name, "_", "-")) {
			continue
		}
		if !joined && i+1 < len(words) {
			value = words[i+1]
		}
		given, err := strconv.ParseInt(strings.Trim(value, `"';`), 10, 32)
		if n, flag = max(given, 1), name; err != nil {
			n = 1
		}
	}
	return n, flag
}

func perPod(c dgd.Component) int64 { return sum(c.GPUs()) }

func sum(gpus map[string]int64) (total int64) {
	for _, n := range gpus {
		total += n
	}
	return total
}
