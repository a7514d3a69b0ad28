package cli

import (
	"slices"

	"github.com/urfave/cli/v2"

	"dynctl/plan"
)

func (a *app) driftCommand() *cli.Command {
	return &cli.Command{
		Name: "drift", Usage: "Show what changed in the cluster since the last apply; exit with 2 if anything did", ArgsUsage: "[DIR]",
		Description: example("dynctl drift --format markdown prod"),
		Flags:       slices.Concat(formatFlags(), a.variableFlags(), clusterFlags(), []cli.Flag{addresses("target", "look only at `ADDRESS` and what it depends on")}),
		Action: func(c *cli.Context) error {
			format, err := formatOf(c)
			if err != nil {
				return err
			}
			config, cluster, err := a.open(c, withoutChecks)
			if err != nil {
				return err
			}
			result, err := cluster.Plan(c.Context, config.request(plan.Options{DriftOnly: true, Targets: c.StringSlice("target")}))
			if err != nil {
				return err
			}
			if err := a.draw(result.Plan, format); err != nil || result.Plan.Summary.Drifted == 0 {
				return err
			}
			return changed
		},
	}
}
