package cli

import (
	"os"

	"github.com/urfave/cli/v2"

	"dynctl/internal/sandbox"
)

func (a *app) sandboxCommand() *cli.Command {
	commands := []*cli.Command{{
		Name: "up", Usage: "Start the sandbox", Description: example("dynctl sandbox up"),
		Action: func(c *cli.Context) error {
			path, err := sandbox.Up(a.interruptible(c, ""), os.Stderr)
			if err == nil {
				a.print("Pass --sandbox to dynctl, or give kubectl the kubeconfig " + path + "\n")
			}
			return err
		},
	}, {
		Name: "down", Usage: "Stop the sandbox and delete what it holds", Description: example("dynctl sandbox down"),
		Action: func(*cli.Context) error { return sandbox.Down(os.Stderr) },
	}, {
		Name: "kubeconfig", Usage: "Print the path of the sandbox's kubeconfig", Description: example(`kubectl --kubeconfig "$(dynctl sandbox kubeconfig)" get dgd -A`),
		Action: func(*cli.Context) error {
			path, err := sandbox.Kubeconfig()
			if err == nil {
				a.print(path + "\n")
			}
			return err
		},
	}}
	return &cli.Command{
		Name: "sandbox", Usage: "Run a real Kubernetes control plane on this machine; no pods run in it",
		Description: example("dynctl sandbox up"), Subcommands: commands, Action: group(commands),
	}
}
