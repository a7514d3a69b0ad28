package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/urfave/cli/v2"
)

// version is set when a release is linked.
var version string

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

func (a *app) versionCommand() *cli.Command {
	return &cli.Command{
		Name: "version", Usage: "Print dynctl's version", Description: example("dynctl version"),
		Action: func(*cli.Context) error {
			a.print(fmt.Sprintf("dynctl %s %s/%s\n", buildVersion(), runtime.GOOS, runtime.GOARCH))
			return nil
		},
	}
}
