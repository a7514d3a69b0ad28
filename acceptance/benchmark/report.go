package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"dynctl/acceptance/internal/harness"
)

var scenarioTitles = map[string]string{
	firstApply: "first apply", clientApply: "first apply, no dry run", noChange: "plan, nothing changed",
	oneChange: "apply of one change", validate: "validate the quickstart",
}

func (b *bench) report() string {
	var out strings.Builder
	row := func(cells ...string) { out.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	crds := "the real CRDs"
	if harness.Default.Resolve() == harness.Compact {
		crds = "the sandbox's compact CRDs, NOT the real ones"
	}
	fmt.Fprintf(&out, "`%s`\n\n%s, %d cores shared by clients and server. %s; %s.\n",
		strings.Join(append([]string{"go run ./acceptance/benchmark"}, os.Args[1:]...), " "), processor(), runtime.NumCPU(),
		strings.Join(append([]string{"Kubernetes " + b.server}, b.versions...), ", "), crds)
	fmt.Fprintf(&out, "Times are medians, with the number of runs in brackets. Far adds %s to each request.\n"+
		"The floor is bare requests. Helm's plan is `upgrade`; kubectl's is `diff`, and its validate is `version --client`.\n\n", roundTrip)

	r := b.results
	figures := slices.Clone(r.figures)
	order := []string{validate, firstApply, clientApply, noChange, oneChange, forEach, files, crowded}
	slices.SortStableFunc(figures, func(x, y figure) int {
		return cmp.Or(x.size-y.size,
			slices.Index(order, x.scenario)-slices.Index(order, y.scenario), slices.Index(order, x.layout)-slices.Index(order, y.layout))
	})
	row("objects", "scenario", "layout", "tool", "near", "far", "near ÷ dynctl", "requests", "peak MB")
	row("--:", "---", "---", "---", "--:", "--:", "--:", "--:", "--:")
	for _, f := range figures {
		timing := func(link string) string {
			if runs := len(r.samples[f][link]); runs > 0 {
				return fmt.Sprintf("%s (%d)", seconds(r.time(f, link)), runs)
			}
			return ""
		}
		size, ratio := "", ""
		if f.size > 0 {
			size = fmt.Sprint(f.size)
		}
		if f.tool != dynctl {
			ratio = number("%.2f×", r.time(f, near)/r.time(f.by(dynctl), near))
		}
		row(size, scenarioTitles[f.scenario], f.layout, f.tool, timing(near), timing(far), ratio,
			number("%.0f", r.requests(f)), number("%.0f", r.megabytes(f)))
	}

	out.WriteString("\n")
	row("target", "wanted", "measured", "")
	row("---", "--:", "--:", "---")
	unmeasured := 0
	for _, t := range r.targets() {
		if math.IsNaN(t.measured) {
			unmeasured++
			continue
		}
		verdict := "**missed**"
		if t.met() {
			verdict = "met"
		}
		row(t.name, fmt.Sprintf("%s %g", t.relation, t.wanted), strings.TrimSuffix(number("%.2f", t.measured), ".00"), verdict)
	}
	if unmeasured > 0 {
		fmt.Fprintf(&out, "\nThis run did not measure %d of the targets.\n", unmeasured)
	}
	return out.String()
}

func (f figure) by(tool string) figure {
	f.tool = tool
	return f
}

const atLeast, atMost, exactly = "≥", "≤", "="

type target struct {
	name, relation   string
	wanted, measured float64
}

func (t target) met() bool {
	return t.measured == t.wanted || t.relation == atLeast && t.measured > t.wanted || t.relation == atMost && t.measured < t.wanted
}

func (r *results) targets() []target {
	var targets []target
	add := func(name, relation string, wanted, measured float64) {
		targets = append(targets, target{name, relation, wanted, measured})
	}
	ratio := func(x, y figure, link string) float64 { return r.time(x, link) / r.time(y, link) }
	of := func(size int, scenario string) figure { return figure{size, forEach, scenario, dynctl} }

	for _, layout := range []string{forEach, files, crowded} {
		plan, change := figure{1000, layout, noChange, dynctl}, figure{1000, layout, oneChange, dynctl}
		diff := of(1000, noChange).by(kubectl)
		name := "Plan of 1,000, " + layout + ": "
		add(name+"times faster than `kubectl diff`", atLeast, 15, ratio(diff, plan, near))
		add(name+"the same when far", atLeast, 60, ratio(diff, plan, far))
		add(name+"times the floor", atMost, 2, ratio(plan, plan.by(floor), near))
		add(name+"requests", atMost, 20, r.requests(plan))
		add(name+"peak MB", atMost, 150, r.megabytes(plan))
		name = "One change in 1,000, " + layout + ": "
		add(name+"times the plan", atMost, 1.5, ratio(change, plan, near))
		add(name+"objects written", exactly, 1, r.written(change))
	}
	add("Plan of 100: times faster than Terraform", atLeast, 200, ratio(of(100, noChange).by(terraform), of(100, noChange), near))
	apply, client := of(1000, firstApply), of(1000, clientApply)
	add("First apply of 1,000: times faster than kubectl", atLeast, 1.2, ratio(apply.by(kubectl), apply, near))
	add("First apply of 1,000: the same when far", atLeast, 4, ratio(apply.by(kubectl), apply, far))
	add("First apply of 1,000, `--validate client`: times the floor", atMost, 1.25, ratio(client, client.by(floor), near))
	for _, scenario := range []string{firstApply, noChange, oneChange} {
		large, small := of(10000, scenario), of(1000, scenario)
		add("10,000 against 1,000, "+scenarioTitles[scenario]+": time", atMost, 12, ratio(large, small, near))
		add("10,000 against 1,000, "+scenarioTitles[scenario]+": memory", atMost, 12, r.megabytes(large)/r.megabytes(small))
	}
	check := figure{scenario: validate, tool: dynctl}
	add("`validate`: times `kubectl version --client`", atMost, 1.5, ratio(check, check.by(kubectl), near))
	return targets
}

func number(format string, value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	return fmt.Sprintf(format, value)
}

func seconds(value float64) string {
	if value < 1 {
		return fmt.Sprintf("%.0f ms", 1000*value)
	}
	return fmt.Sprintf("%.2f s", value)
}

func processor() string {
	name := runtime.GOOS + "/" + runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo")
	if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); model != nil {
		name += ", " + string(model[1])
	}
	return name
}
