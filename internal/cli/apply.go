package cli

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/urfave/cli/v2"

	"dynctl/engine"
	"dynctl/plan"
)

func lockTimeoutFlag() cli.Flag {
	return &cli.DurationFlag{Name: "lock-timeout", Value: time.Minute, Usage: "wait at most `DURATION` for the stack's lock"}
}

func (a *app) applyFlags(own ...cli.Flag) []cli.Flag {
	return a.planFlags(append(own,
		toggle("auto-approve", "do not ask"),
		toggle("wait", "wait until every object is ready"),
		&cli.DurationFlag{Name: "timeout", Value: 30 * time.Minute, Usage: "wait at most `DURATION` for readiness and for deletions"},
		lockTimeoutFlag(),
		toggle("json", "print events, one JSON object a line"),
	)...)
}

func (a *app) applyCommand() *cli.Command {
	return &cli.Command{
		Name: "apply", Usage: "Plan, ask, and write the changes", ArgsUsage: "[DIR | PLANFILE]",
		Description: example("dynctl apply --sandbox examples/quickstart", "dynctl apply --wait plan.json"),
		Flags:       a.applyFlags(&cli.StringFlag{Name: "dir", Usage: "with PLANFILE: the configuration's `DIR`, if not the recorded one"}),
		Action:      a.apply,
	}
}

func (a *app) destroyCommand() *cli.Command {
	return &cli.Command{
		Name: "destroy", Usage: "Remove the stack; retained objects and the namespace stay", ArgsUsage: "[DIR]",
		Description: example("dynctl destroy --sandbox examples/quickstart"),
		Flags:       a.applyFlags(),
		Action:      a.apply,
	}
}

func (a *app) apply(c *cli.Context) error {
	run := &applyRun{app: a, json: c.Bool("json"), start: time.Now()}
	err := run.run(c)
	if run.json && err != nil {
		message := a.scrub(err.Error())
		if errors.Is(err, failed) {
			message = "the configuration or the plan has errors"
		}
		run.progress(engine.Event{Type: "error", Time: time.Now().UTC(), Message: message})
	}
	return err
}

// applyRun is one apply or destroy.
type applyRun struct {
	*app
	json, ask bool
	start     time.Time
	plan      *plan.Plan
	done      atomic.Int64
}

func (r *applyRun) run(c *cli.Context) error {
	saved, err := savedPlan(c)
	if err != nil {
		return err
	}
	options := planOptions(c)
	var config *configuration
	if saved == nil {
		config, err = r.load(c, !options.Destroy)
	} else if options, err = recordedOptions(saved.Saved.Options, options); err == nil {
		config, err = r.loadRecorded(c, saved.Saved)
	}
	if err != nil {
		return err
	}
	if r.ask = saved == nil && !c.Bool("auto-approve"); r.ask && (r.json || !isTerminal(os.Stdin)) {
		return fmt.Errorf("%s cannot ask without a terminal or with --json; pass --auto-approve, or apply a saved plan", c.Command.Name)
	}
	cluster, err := r.connect(c, config.stack.Context)
	if err != nil {
		return err
	}
	ctx := r.interruptible(c, "Interrupted: finishing the writes in flight. Interrupt again to stop at once.")
	err = cluster.Apply(ctx, config.request(options), engine.ApplyOptions{
		Holder: holder(), LockTimeout: c.Duration("lock-timeout"), Wait: c.Bool("wait"), Timeout: c.Duration("timeout"),
		Approved: saved, Review: r.review, Progress: r.progress,
	})
	if errors.Is(err, errInterrupted) {
		return fmt.Errorf("interrupted after %s; apply again to go on", count(int(r.done.Load()), "change"))
	} else if err != nil {
		return err
	}
	r.finish(options.Destroy)
	return nil
}

// savedPlan reads the operand if it is a plan file.
func savedPlan(c *cli.Context) (*plan.Plan, error) {
	path, err := operand(c)
	if info, statErr := os.Stat(path); err != nil || statErr != nil || info.IsDir() || c.Command.Name != "apply" || filepath.Ext(path) == ".hcl" {
		if err == nil && statErr == nil && c.IsSet("dir") {
			err = errors.New("--dir goes with a plan file")
		}
		return nil, err
	}
	p, err := readPlan(path)
	if err == nil && p.Saved == nil {
		err = fmt.Errorf("%s was printed, not saved, so it lacks its variables and flags; make it with plan --out", path)
	}
	return p, err
}

// recordedOptions returns a saved plan's flags. Those that only permit or forbid may be added to.
func recordedOptions(recorded, given plan.Options) (plan.Options, error) {
	if given.Adopt && !recorded.Adopt || given.Targets != nil && !slices.Equal(given.Targets, recorded.Targets) ||
		given.Replace != nil && !slices.Equal(given.Replace, recorded.Replace) {
		return recorded, errors.New("--adopt, --target and --replace cannot change a saved plan; pass them to plan")
	}
	recorded.AllowOverlap = recorded.AllowOverlap || given.AllowOverlap
	recorded.FailOnDrift = recorded.FailOnDrift || given.FailOnDrift
	recorded.SkipDryRun = recorded.SkipDryRun || given.SkipDryRun
	return recorded, nil
}

func (r *applyRun) loadRecorded(c *cli.Context, saved *plan.Saved) (*configuration, error) {
	dir := cmp.Or(c.String("dir"), filepath.FromSlash(saved.Dir))
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("the plan's configuration is not at %s; run apply where plan ran, or pass --dir", dir)
	}
	// A --var is honoured, so that one that contradicts the plan makes it stale.
	variables := maps.Clone(saved.Variables)
	for _, in := range r.inputs {
		name, _, _ := strings.Cut(in.Assignment, "=")
		delete(variables, name)
	}
	config := r.evaluate(dir, variables, !saved.Options.Destroy)
	return config, r.diagnose(config.diags, config.Sources)
}

// holder names this process for the lock.
func holder() string {
	name := "unknown"
	if u, err := user.Current(); err == nil {
		name = u.Username
	}
	host, _ := os.Hostname()
	job := ""
	if id := cmp.Or(os.Getenv("GITHUB_RUN_ID"), os.Getenv("CI_JOB_ID")); id != "" {
		job = ", job " + id
	}
	return fmt.Sprintf("%s@%s (pid %d%s, %s)", name, host, os.Getpid(), job, strings.ToLower(rand.Text()[:8]))
}

func (r *applyRun) review(ctx context.Context, result *engine.Result) error {
	r.plan = result.Plan
	if r.json {
		r.progress(engine.Event{Type: "plan", Time: time.Now().UTC(), Plan: r.plan})
		return r.complain(r.plan)
	}
	if err := r.draw(r.plan, "text"); err != nil || r.plan.Summary.Changes() == 0 {
		return err
	}
	if r.writeError("\n"); !r.ask {
		return nil
	}
	r.writeError(fmt.Sprintf("Apply this to %s at %s? Type yes: ", r.plan.Stack, r.clean(r.plan.Cluster.Server)))
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.TrimSpace(line)
	}()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case text := <-answer:
		if r.start = time.Now(); !strings.EqualFold(text, "yes") {
			return errors.New("cancelled; nothing was written")
		}
		return nil
	}
}

var pastTense = map[plan.Action]string{
	plan.Create: "created", plan.Update: "updated", plan.Replace: "replaced", plan.Delete: "deleted", plan.Adopt: "adopted", plan.Release: "released",
}

func (r *applyRun) progress(e engine.Event) {
	done := int64(0)
	if e.Type == "applied" {
		done = r.done.Add(1)
	}
	switch {
	case r.json:
		r.printJSON(e, false)
	case e.Type == "applied":
		r.say("[%d/%d] %s %s", done, r.plan.Summary.Changes(), e.Address, pastTense[e.Action])
	case e.Type == "waiting", e.Type == "ready":
		r.say("[%s] %s %s", time.Since(r.start).Round(time.Second), e.Address, strings.TrimSuffix(e.Type+": "+e.Message, ": "))
	case e.Type == "warning":
		r.warn(e.Address + ": " + e.Message)
	case e.Type == "locked":
		r.say("%s", e.Message)
	}
}

func (r *applyRun) finish(destroy bool) {
	s := r.plan.Summary
	var parts []string
	for _, part := range []struct {
		n      int
		action plan.Action
	}{{s.Create, plan.Create}, {s.Update, plan.Update}, {s.Replace, plan.Replace}, {s.Adopt, plan.Adopt}, {s.Delete, plan.Delete}, {s.Release, plan.Release}} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.n, pastTense[part.action]))
		}
	}
	word := "Apply"
	if destroy {
		word = "Destroy"
	}
	if r.json {
		r.progress(engine.Event{Type: "complete", Time: time.Now().UTC(), Message: cmp.Or(strings.Join(parts, ", "), "no changes")})
	} else if len(parts) > 0 {
		r.print(fmt.Sprintf("\n%s complete: %s.\n", word, strings.Join(parts, ", ")))
	}
}
