package cli

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/hashicorp/hcl/v2"
	"github.com/urfave/cli/v2"

	"dynctl/engine"
	"dynctl/plan"
	"dynctl/providers"
	"dynctl/schema"
)

// configuration is a directory, evaluated and rendered.
type configuration struct {
	*schema.Config
	dir   string
	stack *providers.Stack
	diags hcl.Diagnostics
}

// How much of validate's work a command does. One that only looks at or removes
// what was applied must not be stopped by a check.
const (
	withChecks    = true
	withoutChecks = false
)

func (a *app) evaluate(dir string, recorded map[string]json.RawMessage, check bool) *configuration {
	c := &configuration{dir: dir}
	c.Config, c.diags = schema.Load(schema.Options{
		Dir: dir, Specs: a.registry.Specs, Functions: a.registry.Functions, Env: os.Environ(), Inputs: a.inputs, Recorded: recorded,
	})
	a.mu.Lock()
	a.scrub = plan.Scrubber(c.Secrets).Replace
	a.mu.Unlock()
	var more hcl.Diagnostics
	c.stack, more = a.registry.Render(c.Config)
	if c.diags = append(c.diags, more...); check {
		c.diags = append(c.diags, c.stack.Check()...)
	}
	return c
}

// load evaluates the command's directory and prints its diagnostics.
func (a *app) load(c *cli.Context, check bool) (*configuration, error) {
	dir, err := directory(c)
	if err != nil {
		return nil, err
	}
	config := a.evaluate(dir, nil, check)
	return config, a.diagnose(config.diags, config.Sources)
}

func directory(c *cli.Context) (string, error) {
	dir, err := operand(c)
	if info, statErr := os.Stat(dir); err == nil && statErr == nil && !info.IsDir() {
		return "", fmt.Errorf("%s is a file; %s takes the directory that holds the configuration", dir, c.Command.Name)
	}
	return dir, err
}

func (c *configuration) request(options plan.Options) engine.Request {
	return engine.Request{Stack: c.stack, Secrets: c.Secrets, Options: options}
}
