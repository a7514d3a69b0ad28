package acceptance

import (
	"flag"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"dynctl/acceptance/internal/harness"
)

var modelAllBroken = flag.Bool("model.broken", false, "try every broken planner, and not only the first")

// Each entry changes one line of the planner, and names the violation that must follow.
var brokenPlanners = []struct{ name, file, from, to, violation string }{
	{"blind to additions", "drift.go", `s.drifted(d, "added", who.other)`, ``, "a clean plan is false|apply does not converge"},
	{"blind to removals", "drift.go", `case d.b == nil && certain:`, `case false:`, "a clean plan is false|apply does not converge"},
	{"trusts no manager", "drift.go", ` || matchAny(s.planner.trusted, m.Name)`, ``, "a change is invented|which is another's"},
	{"believes copied marks", "decide.go", `marked == stack && applied:`, `marked == stack:`, "foreign object"},
	{"never deletes", "decide.go", `s.Action = Delete`, `s.Action = Release`, "is orphaned"},
}

// A check that cannot fail proves nothing, so the model is shown planners that are known to be wrong.
func TestModelCatchesBrokenPlanners(t *testing.T) {
	holdOperator(t)
	planners := brokenPlanners[:1]
	if *modelAllBroken {
		planners = brokenPlanners
	}
	for _, broken := range planners {
		t.Run(broken.name, func(t *testing.T) {
			t.Parallel()
			e, path := harness.Offline(t), harness.Root("plan", broken.file)
			source, err := os.ReadFile(path)
			harness.Check(t, err)
			if strings.Count(string(source), broken.from) != 1 {
				t.Fatalf("%s no longer holds %q once; choose another line to break", path, broken.from)
			}
			changed := e.Write(broken.file, strings.Replace(string(source), broken.from, broken.to, 1))
			overlay := e.Write("overlay.json", literal(jsonMap{"Replace": jsonMap{path: changed}}))
			build := exec.Command("go", "build", "-ldflags=-s -w", "-overlay", overlay, "-o", e.Path("broken.exe"), ".")
			build.Dir = harness.Root()
			if out, err := build.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}

			m := runModel(t, e.Path("broken.exe"), *modelSeed, 1000)
			found := strings.Join(m.violations, "\n")
			if !slices.ContainsFunc(strings.Split(broken.violation, "|"), func(want string) bool { return strings.Contains(found, want) }) {
				t.Fatalf("want %q\n%s", broken.violation, m.report())
			}
			t.Logf("caught at step %d: %s", len(m.history), m.violations[0])
		})
	}
}
