package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"dynctl/plan"
	"dynctl/providers"
)

func (a *app) statusCommand() *cli.Command {
	return &cli.Command{
		Name: "status", Usage: "Show the graphs, workers, models and devices in the stack's namespaces", ArgsUsage: "[DIR]",
		Description: example("dynctl status --sandbox examples/quickstart"),
		Flags:       slices.Concat([]cli.Flag{toggle("json", "print JSON")}, a.variableFlags(), clusterFlags()),
		Action:      a.status,
	}
}

func (a *app) status(c *cli.Context) error {
	config, cluster, err := a.open(c, withoutChecks)
	if err != nil {
		return err
	}
	sections, notes, err := cluster.Status(c.Context, config.request(plan.Options{}))
	if err != nil {
		return err
	}
	warnings := append([]string{}, notes...)
	document := map[string]any{"format_version": 1, "stack": plan.Identity{Name: config.stack.Name, Namespace: config.stack.Namespace}}
	var tables []string
	for _, report := range a.registry.Reports {
		section := sections[report.Name]
		document[report.Name], warnings = section.Data, append(warnings, section.Warnings...)
		for _, table := range section.Tables {
			if len(table.Rows) > 0 {
				tables = append(tables, drawTable(table))
			}
		}
	}
	if document["warnings"] = warnings; c.Bool("json") {
		a.printJSON(document, true)
	} else {
		a.print(cmp.Or(strings.Join(tables, "\n"), "No graphs, workers, models or devices were found.\n"))
	}
	for _, warning := range warnings {
		a.warn(warning)
	}
	return nil
}

func drawTable(table providers.Table) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range slices.Concat([][]string{table.Columns}, table.Rows) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(plan.Inert(cell), "-")
		}
		_, _ = fmt.Fprintln(w, "  "+strings.Join(cells, "\t"))
	}
	_ = w.Flush()
	return table.Title + "\n\n" + b.String()
}
