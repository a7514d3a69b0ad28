package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"dynctl/plan"
)

const maxPlanBytes = 256 << 20

func (a *app) showCommand() *cli.Command {
	return &cli.Command{
		Name: "show", Usage: "Draw a saved plan", ArgsUsage: "PLANFILE",
		Description: example("dynctl show --format markdown plan.json"),
		Flags:       formatFlags(),
		Action: func(c *cli.Context) error {
			format, err := formatOf(c)
			if err != nil {
				return err
			}
			if c.NArg() != 1 {
				return errors.New("show takes one argument, a file that plan --out saved")
			}
			p, err := readPlan(c.Args().First())
			if err != nil {
				return err
			}
			return a.draw(p, format)
		},
	}
}

func readPlan(path string) (*plan.Plan, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxPlanBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxPlanBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB for a plan", path, maxPlanBytes>>20)
	}
	p, err := plan.Read(data)
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", path, err)
	}
	return p, nil
}
