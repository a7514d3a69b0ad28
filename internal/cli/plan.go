package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"dynctl/plan"
)

func (a *app) planCommand() *cli.Command {
	return &cli.Command{
		Name: "plan", Usage: "Show what apply would do; write nothing", ArgsUsage: "[DIR]",
		Description: example("dynctl plan --out plan.json --format markdown prod"),
		Flags: a.planFlags(append(formatFlags(),
			&cli.StringFlag{Name: "out", Usage: "save the plan to `FILE`, for apply"},
			toggle("detailed-exitcode", "exit with 2 if there are changes"),
			toggle("destroy", "plan the removal of the whole stack"),
		)...),
		Action: a.plan,
	}
}

func (a *app) plan(c *cli.Context) error {
	format, err := formatOf(c)
	if err != nil {
		return err
	}
	options := planOptions(c)
	config, cluster, err := a.open(c, !options.Destroy)
	if err != nil {
		return err
	}
	result, err := cluster.Plan(c.Context, config.request(options))
	if err != nil {
		return err
	}
	p := result.Plan
	if err := a.draw(p, format); err != nil {
		return err
	}
	if out := c.String("out"); out != "" {
		p.Save(plan.Saved{Dir: relative(config.dir), Variables: config.Variables, Options: options}, result.Steps)
		if err := replaceFile(out, encodeJSON(p, true), 0o600); err != nil {
			return fmt.Errorf("saving the plan: %w", err)
		}
		a.say("Saved the plan to %s.", out)
	}
	if c.Bool("detailed-exitcode") && p.Summary.Changes() > 0 {
		return changed
	}
	return nil
}

// draw prints a plan and its diagnostics, and fails if it cannot be applied.
func (a *app) draw(p *plan.Plan, format string) error {
	switch format {
	case "json":
		a.printJSON(p, true)
	case "markdown":
		a.print(p.Markdown())
	default:
		a.print(p.Text(coloured(os.Stdout)))
	}
	return a.complain(p)
}

func (a *app) complain(p *plan.Plan) error {
	for _, warning := range p.Warnings {
		a.warn(warning)
	}
	for _, text := range p.Errors {
		a.writeError(heading(true) + a.clean(text) + "\n")
	}
	if len(p.Errors) > 0 {
		return failed
	}
	return nil
}

// relative gives a directory as seen from here, so that another checkout finds it.
func relative(dir string) string {
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(dir) {
		if rel, err := filepath.Rel(here, dir); err == nil {
			dir = rel
		}
	}
	return filepath.ToSlash(filepath.Clean(dir))
}

// replaceFile writes a file whole or not at all, through any link to it.
func replaceFile(path string, data []byte, mode os.FileMode) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, mode)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".dynctl-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close(), os.Chmod(f.Name(), mode)); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}
