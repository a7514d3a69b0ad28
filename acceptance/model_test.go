package acceptance

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"dynctl/acceptance/internal/harness"
)

var (
	modelSteps = flag.Int("model.steps", 60, "steps in each run of the model-based test")
	modelSeed  = flag.Uint64("model.seed", 1, "seed of its first run")
	modelRuns  = flag.Uint64("model.runs", 1, "number of its runs, each with the next seed")
)

// clusterModel takes random steps on one stack beside the operator stand-in, and holds dynctl to its
// guarantees after each. A seed fixes the choices; the order of dynctl's parallel writes is not fixed.
type clusterModel struct {
	operated
	// direct spares plans the proxy.
	direct *harness.Env
	binary string
	random *rand.Rand
	serial int

	blocks  []*modelBlock
	live    map[string]*unstructured.Unstructured
	foreign map[string]*unstructured.Unstructured
	kept    map[keptField]bool
	// applied holds from a successful apply until the configuration changes or a run is cut short.
	applied bool
	// pending holds if the last plan had changes, and so an apply has writes to disturb.
	pending bool

	history    []string
	tally      map[string]int
	violations []string
}

// A step that cannot be taken at the moment returns "".
var modelMoves = []struct {
	name   string
	weight int
	take   func(*clusterModel) string
}{
	{"configuration edit", 28, (*clusterModel).editConfiguration},
	{"hand edit", 22, func(m *clusterModel) string { return m.editByHand("") }},
	{"hand deletion", 2, (*clusterModel).deleteByHand},
	{"foreign object", 1, (*clusterModel).plantForeign},
	{"controller write", 12, (*clusterModel).writeAsController},
	{"apply", 8, (*clusterModel).applyPlainly},
	{"killed apply", 12, (*clusterModel).applyAndKill},
	{"apply through faults", 9, (*clusterModel).applyThroughFaults},
	{"apply against a rival", 4, (*clusterModel).applyAgainstRival},
	{"lost ledger", 1, (*clusterModel).loseLedger},
}

func pickOne[T any](m *clusterModel, items []T) T { return items[m.random.IntN(len(items))] }

func (m *clusterModel) unique(prefix string) string {
	m.serial++
	return fmt.Sprint(prefix, m.serial)
}

func (m *clusterModel) violated(lines ...string) { m.violations = append(m.violations, lines...) }

func (m *clusterModel) run(e *harness.Env, args ...string) harness.Result {
	return m.screened(e.StartProgram(m.binary, args...).Wait())
}

func (m *clusterModel) screened(result harness.Result) harness.Result {
	for _, form := range disguises(modelCanary) {
		if strings.Contains(result.Stdout+result.Stderr, form) {
			m.violated("a secret is printed", result.String())
		}
	}
	return result
}

// runModel stops at the first step that violates a guarantee.
func runModel(t *testing.T, binary string, seed uint64, steps int) *clusterModel {
	o := newOperated(t, v1beta1)
	m := &clusterModel{operated: o, direct: o.Using(o.Cluster.Kubeconfig), binary: binary, random: rand.New(rand.NewPCG(seed, 0)),
		blocks: modelBlocks(), foreign: map[string]*unstructured.Unstructured{}, kept: map[keptField]bool{}, tally: map[string]int{}}
	var lottery []int
	for i, move := range modelMoves {
		lottery = append(lottery, slices.Repeat([]int{i}, move.weight)...)
	}
	m.writeConfiguration()
	m.observe()
	for len(m.history) < steps && m.violations == nil {
		move := modelMoves[pickOne(m, lottery)]
		if what := move.take(m); what != "" {
			m.tally[move.name]++
			m.history = append(m.history, fmt.Sprintf("%d. %s: %s", len(m.history)+1, move.name, what))
			m.judge()
		}
	}
	if m.violations == nil {
		m.history = append(m.history, "last apply: "+m.applyPlainly())
		m.judge()
	}
	return m
}

func (m *clusterModel) report() string {
	return strings.Join(slices.Concat(m.history[max(0, len(m.history)-40):], []string{""}, m.violations), "\n")
}

func TestModel(t *testing.T) {
	holdOperator(t)
	binary, err := harness.Binary()
	harness.Check(t, err)
	for seed := *modelSeed; seed < *modelSeed+*modelRuns; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := runModel(t, binary, seed, *modelSteps)
			if m.violations != nil {
				t.Errorf("repeat with -model.seed %d -model.steps %d\n%s", seed, len(m.history), m.report())
			}
			for _, name := range slices.Sorted(maps.Keys(m.tally)) {
				t.Logf("%5d %s", m.tally[name], name)
			}
		})
	}
}
