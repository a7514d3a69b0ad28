package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"dynctl/plan"
	"dynctl/schema"
)

// collector is a repeatable flag that takes its values whole and in order.
type collector func(string)

func (f collector) Set(value string) error { f(value); return nil }
func (collector) String() string           { return "" }

func (a *app) variableFlags() []cli.Flag {
	return []cli.Flag{
		&cli.GenericFlag{Name: "var", Usage: "set a variable, as `NAME=VALUE` (repeatable)",
			Value: collector(func(v string) { a.inputs = append(a.inputs, schema.Input{Assignment: v}) })},
		&cli.GenericFlag{Name: "var-file", Usage: "set variables from `FILE` (repeatable)",
			Value: collector(func(v string) { a.inputs = append(a.inputs, schema.Input{File: v}) })},
	}
}

func clusterFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "kubeconfig", Usage: "use this kubeconfig `FILE`"},
		&cli.StringFlag{Name: "context", Usage: "use this kubeconfig context `NAME`"},
		toggle("sandbox", "use the local sandbox, starting it if need be"),
		&cli.IntFlag{Name: "parallelism", Value: 32, Usage: "send at most `N` requests at once", Action: func(_ *cli.Context, n int) error {
			if n < 1 || n > 256 {
				return errors.New("--parallelism must be from 1 to 256")
			}
			return nil
		}},
	}
}

func toggle(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

// choice is a flag whose default is the first of its values.
func choice(name, usage string, values ...string) cli.Flag {
	return &cli.StringFlag{Name: name, Value: values[0], Usage: usage + ": `" + strings.Join(values, "|") + "`", Action: func(_ *cli.Context, v string) error {
		if !slices.Contains(values, v) {
			return fmt.Errorf("--%s must be one of %s, not %q", name, strings.Join(values, ", "), v)
		}
		return nil
	}}
}

func addresses(name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage + " (repeatable; * matches any text)"}
}

// planFlags are shared by plan, apply and destroy.
func (a *app) planFlags(own ...cli.Flag) []cli.Flag {
	return slices.Concat(own, a.variableFlags(), clusterFlags(), []cli.Flag{
		toggle("adopt", "take over objects that exist and belong to no stack"),
		choice("drift", "what to do about changes made outside dynctl", "revert", "fail"),
		choice("validate", "whether to try each write on the server first", "server", "client"),
		toggle("allow-overlap", "restart a graph that is still rolling out"),
		addresses("target", "plan only `ADDRESS` and what it depends on"),
		addresses("replace", "delete `ADDRESS` and create it again"),
		addresses("allow-replace", "let `ADDRESS` be replaced if its change needs that"),
	})
}

func planOptions(c *cli.Context) plan.Options {
	return plan.Options{
		Destroy: c.Bool("destroy") || c.Command.Name == "destroy", Adopt: c.Bool("adopt"), FailOnDrift: c.String("drift") == "fail",
		AllowOverlap: c.Bool("allow-overlap"), SkipDryRun: c.String("validate") == "client",
		Targets: c.StringSlice("target"), Replace: c.StringSlice("replace"), AllowReplace: c.StringSlice("allow-replace"),
	}
}

func formatFlags() []cli.Flag {
	return []cli.Flag{choice("format", "how to print", "text", "markdown", "json"), toggle("json", "short for --format json")}
}

func formatOf(c *cli.Context) (string, error) {
	switch format := c.String("format"); {
	case !c.Bool("json"):
		return format, nil
	case c.IsSet("format") && format != "json":
		return "", errors.New("--json contradicts --format " + format)
	}
	return "json", nil
}

// operand returns the command's one argument, which defaults to the current directory.
func operand(c *cli.Context) (string, error) {
	switch c.NArg() {
	case 0:
		return ".", nil
	case 1:
		return c.Args().First(), nil
	}
	return "", fmt.Errorf("%s takes one argument, %s, but got %s", c.Command.Name, c.Command.ArgsUsage, strings.Join(c.Args().Slice(), " and "))
}
