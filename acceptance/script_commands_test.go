package acceptance

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"dynctl/acceptance/internal/harness"
)

// The commands of the scripts about plans and objects. KIND is a key of
// scriptKinds or a harness.Kind, and PATH is dotted as for harness.Field.
//
//	use NAME...                      Copies testdata/blocks/NAME.hcl.
//	converge ARG... [-- ARG...]      Applies with all the arguments, then requires a clean plan with those before --.
//	report CODE ARG...               Runs dynctl with --json, requires the exit code, and prints the plan a fact to a line.
//	stored KIND NAME PATH [VALUE]    Requires a live value, or without VALUE prints it.
//	present KIND NAME                Requires an object to exist, or with ! not to.
//	change MANAGER KIND NAME PATH [YAML]
//	                                 Sets a live value, appends it if PATH ends in .-, or without YAML removes it.
//	patch MANAGER KIND NAME YAML [SUBRESOURCE]
//	requests CODE ARG...             Runs dynctl, and prints its requests as "read|dry|write VERB RESOURCE/NAME PATH".
//	racing CODE NAME KUBECTL-ARG... -- ARG...
//	                                 Runs dynctl, and kubectl just before its first write to NAME arrives.
//	webhook JSON-PATCH               Has a mutating webhook patch the namespace's ConfigMap "settings".
//	closedport NAME                  Sets a variable to a loopback port that was just closed.
func init() {
	maps.Copy(scriptCommands, map[string]harness.Command{
		"use": useCommand, "converge": convergeCommand, "report": reportCommand, "stored": storedCommand, "present": presentCommand,
		"change": changeCommand, "patch": patchCommand, "requests": requestsCommand, "racing": racingCommand, "webhook": webhookCommand,
		"closedport": closedPortCommand,
	})
}

var scriptKinds = map[string]harness.Kind{
	"graph": harness.Graph, "alphagraph": harness.AlphaGraph, "model": harness.Model, "device": harness.Device, "configmap": harness.ConfigMap,
	"secret": harness.Secret, "service": harness.Service, "claim": harness.Claim, "deployment": harness.Deployment, "job": harness.Job,
	"pod": harness.Pod, "namespace": harness.Namespace, "lease": harness.Lease,
}

func scriptKind(name string) harness.Kind {
	if kind, ok := scriptKinds[name]; ok {
		return kind
	}
	return harness.Kind(name)
}

func scriptUsage(ts *testscript.TestScript, negated bool, args []string, least int) {
	if negated || len(args) < least {
		ts.Fatalf("this command takes no ! and at least %d arguments", least)
	}
}

func scriptPrint(ts *testscript.TestScript, stdout, stderr string) {
	_, _ = fmt.Fprint(ts.Stdout(), stdout)
	_, _ = fmt.Fprint(ts.Stderr(), stderr)
}

// scriptDynctl runs dynctl in the script's environment, and requires an exit code.
func scriptDynctl(ts *testscript.TestScript, code string, args ...string) (stdout, stderr string) {
	got := "0"
	if err := ts.Exec("dynctl", args...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if got != code {
		ts.Fatalf("dynctl %s: exit code %s, want %s", strings.Join(args, " "), got, code)
	}
	return ts.ReadFile("stdout"), ts.ReadFile("stderr")
}

func aroundDashes(args []string) (before, after []string) {
	if i := slices.Index(args, "--"); i >= 0 {
		return args[:i], args[i+1:]
	}
	return args, nil
}

func useCommand(e *harness.Env, ts *testscript.TestScript, negated bool, args []string) {
	scriptUsage(ts, negated, args, 1)
	for _, name := range args {
		text, err := os.ReadFile(harness.Root("acceptance", "testdata", "blocks", name+".hcl"))
		ts.Check(err)
		e.Write(ts.MkAbs(name+".hcl"), string(text))
	}
}

func convergeCommand(_ *harness.Env, ts *testscript.TestScript, negated bool, args []string) {
	scriptUsage(ts, negated, args, 0)
	both, applyOnly := aroundDashes(args)
	stdout, stderr := scriptDynctl(ts, "0", slices.Concat([]string{"apply", "--auto-approve"}, both, applyOnly)...)
	scriptDynctl(ts, "0", append([]string{"plan", "--detailed-exitcode"}, both...)...)
	scriptPrint(ts, stdout, stderr)
}

func reportCommand(_ *harness.Env, ts *testscript.TestScript, negated bool, args []string) {
	scriptUsage(ts, negated, args, 2)
	stdout, stderr := scriptDynctl(ts, args[0], append(slices.Clone(args[1:]), "--json")...)
	var plan struct {
		Changes []struct {
			Address, Action, Impact, Unchecked string
			Fields                             []struct {
				Path          string
				Before, After json.RawMessage
			}
			Drift      []struct{ How, Path, Manager, Time string }
			Generation *struct{ Applied, Live int }
		}
		Notes, Warnings, Errors []string
	}
	ts.Check(json.Unmarshal([]byte(stdout), &plan))
	var out strings.Builder
	line := func(words ...any) {
		out.WriteString(strings.Join(strings.Fields(fmt.Sprintln(words...)), " ") + "\n")
	}
	for _, c := range plan.Changes {
		line(c.Address, c.Action, c.Impact)
		for _, f := range c.Fields {
			line(c.Address, "field", f.Path, string(f.Before), "->", string(f.After))
		}
		for _, d := range c.Drift {
			line(c.Address, "drift", d.How, d.Path, d.Manager, d.Time)
		}
		if g := c.Generation; g != nil {
			line(c.Address, "generation", g.Applied, g.Live)
		}
		if c.Unchecked != "" {
			line(c.Address, "unchecked", c.Unchecked)
		}
	}
	for i, texts := range [][]string{plan.Notes, plan.Warnings, plan.Errors} {
		for _, text := range texts {
			line([]string{"note", "warning", "error"}[i], text)
		}
	}
	scriptPrint(ts, out.String(), stderr)
}

func storedCommand(e *harness.Env, ts *testscript.TestScript, negated bool, args []string) {
	scriptUsage(ts, false, args, 3)
	got := harness.Field(e.Get(scriptKind(args[0]), args[1]), args[2])
	if len(args) == 3 && !negated {
		scriptPrint(ts, got+"\n", "")
	} else if (got == args[3]) == negated {
		ts.Fatalf("%s is %q", args[2], got)
	}
}

func presentCommand(e *harness.Env, ts *testscript.TestScript, negated bool, args []string) {
	scriptUsage(ts, false, args, 2)
	if e.Exists(scriptKind(args[0]), args[1]) == negated {
		ts.Fatalf("it exists: %v", negated)
	}
}

func patchCommand(e *harness.Env, ts *testscript.TestScript, negated bool, args []string) {
	scriptUsage(ts, negated, args, 4)
	e.Patch(args[0], scriptKind(args[1]), args[2], args[3], args[4:]...)
}

func changeCommand(e *harness.Env, ts *testscript.TestScript, negated bool, args []string) {
	scriptUsage(ts, negated, args, 4)
	var at any = e.Get(scriptKind(args[1]), args[2]).Object
	pointer := ""
	for step := range strings.SplitSeq(args[3], ".") {
		fields, _ := at.(map[string]any)
		items, _ := at.([]any)
		at = fields[step]
		for i, item := range items {
			if named, _ := item.(map[string]any); named["name"] == step || strconv.Itoa(i) == step {
				at, step = item, strconv.Itoa(i)
				break
			}
		}
		pointer += "/" + step
	}
	operation := "op: remove"
	if len(args) > 4 && at != nil {
		operation = "op: replace, value: " + args[4]
	} else if len(args) > 4 {
		operation = "op: add, value: " + args[4]
	}
	e.Patch(args[0], scriptKind(args[1]), args[2], fmt.Sprintf("[{path: %q, %s}]", pointer, operation))
}
