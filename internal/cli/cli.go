// Package cli is the command line: a file per command. It wires the providers
// to the language and the engine, and is the only code that prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"dynctl/internal/builtin"
	"dynctl/providers"
	"dynctl/schema"
)

// exitCode ends a command that has said all there is to say.
type exitCode int

const (
	failed  exitCode = 1
	changed exitCode = 2
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

var errInterrupted = errors.New("interrupted")

// app is one run of the program.
type app struct {
	console
	registry *providers.Registry
	// inputs collects --var and --var-file in command-line order.
	inputs []schema.Input
}

// Main runs the command line and returns the exit code.
func Main(args []string) int {
	// Most runs are over before they hold 40 MB, and collecting a small heap
	// again and again would take a sixth of their time. These pages are never touched.
	ballast := make([]byte, 32<<20)
	defer runtime.KeepAlive(ballast)
	a := &app{console: newConsole(), registry: builtin.Registry()}
	root := a.root()
	err := root.RunContext(context.Background(), flagsFirst(root.Commands, args))
	var code exitCode
	if err != nil && !errors.As(err, &code) {
		a.fail(err)
		code = failed
	}
	if a.broken != nil && code != failed {
		a.fail(fmt.Errorf("writing the output: %w", a.broken))
		code = failed
	}
	return int(code)
}

func (a *app) root() *cli.App {
	root := &cli.App{
		Name: "dynctl", HelpName: "dynctl", Version: buildVersion(),
		Usage:       "plan and apply GPU inference and edge devices on Kubernetes",
		Description: "Example:\n\n  dynctl apply --sandbox examples/quickstart",
		Commands: []*cli.Command{
			a.validateCommand(), a.renderCommand(), a.planCommand(), a.applyCommand(), a.destroyCommand(), a.showCommand(),
			a.driftCommand(), a.watchCommand(), a.statusCommand(), a.outputCommand(), a.importCommand(), a.fmtCommand(),
			a.rbacCommand(), a.sandboxCommand(), a.completionCommand(), a.versionCommand(),
		},
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              usageError,
	}
	root.Action = group(root.Commands)
	for _, c := range root.Commands {
		for _, c := range append([]*cli.Command{c}, c.Subcommands...) {
			c.OnUsageError, c.HideHelpCommand = usageError, true
		}
	}
	return root
}

// group is the action of a command that only holds others.
func group(commands []*cli.Command) cli.ActionFunc {
	return func(c *cli.Context) error {
		if !c.Args().Present() {
			return cli.ShowSubcommandHelp(c)
		}
		word := c.Args().First()
		if word == "init" {
			return errors.New(`there is nothing to initialise: dynctl has no plugins and no state file; run "dynctl plan"`)
		}
		var names []string
		for _, command := range commands {
			names = append(names, command.Name)
		}
		return fmt.Errorf("there is no command %q.%s", word, schema.Suggest(word, names))
	}
}

func usageError(c *cli.Context, err error, _ bool) error {
	if name, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); ok {
		var names []string
		for _, f := range c.Command.Flags {
			names = append(names, "--"+f.Names()[0])
		}
		return fmt.Errorf("%s has no flag --%s.%s", c.Command.HelpName, name, schema.Suggest("--"+name, names))
	}
	return fmt.Errorf("%w; see %s --help", err, c.Command.HelpName)
}

// flagsFirst moves a command's flags before its arguments, where Go's flag
// package stops reading them.
func flagsFirst(commands []*cli.Command, args []string) []string {
	i := -1
	if len(args) > 1 {
		i = slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[1]) })
	}
	if i < 0 {
		return args
	}
	if len(commands[i].Subcommands) > 0 {
		return append(args[:1:1], flagsFirst(commands[i].Subcommands, args[1:])...)
	}
	out, operands := slices.Clone(args[:2]), []string(nil)
	for rest := args[2:]; len(rest) > 0; rest = rest[1:] {
		switch arg := rest[0]; {
		case arg == "--":
			return slices.Concat(out, []string{"--"}, operands, rest[1:])
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			operands = append(operands, arg)
		case !takesValue(commands[i], strings.TrimLeft(arg, "-")):
			out = append(out, arg)
		case len(rest) == 1:
			return append(out, arg)
		default:
			out, rest = append(out, arg, rest[1]), rest[1:]
		}
	}
	return append(out, operands...)
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(f cli.Flag) bool {
		_, isBool := f.(*cli.BoolFlag)
		return !isBool && slices.Contains(f.Names(), name)
	})
}

// interruptible returns a context that the first Ctrl-C ends. The second ends the process.
func (a *app) interruptible(c *cli.Context, notice string) context.Context {
	ctx, cancel := context.WithCancelCause(c.Context)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A reader that went away must not end a run between two writes.
	signal.Ignore(syscall.SIGPIPE)
	go func() {
		<-signals
		cancel(errInterrupted)
		if notice != "" {
			a.say("%s", notice)
		}
		<-signals
		os.Exit(int(failed))
	}()
	return ctx
}

func example(lines ...string) string { return "Example:\n\n  " + strings.Join(lines, "\n  ") }
