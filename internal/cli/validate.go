package cli

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/urfave/cli/v2"
)

func (a *app) validateCommand() *cli.Command {
	return &cli.Command{
		Name: "validate", Usage: "Run every check that needs no cluster", ArgsUsage: "[DIR]",
		Description: example("dynctl validate examples/quickstart"),
		Flags:       append([]cli.Flag{toggle("json", "print the diagnostics as JSON, with their ranges")}, a.variableFlags()...),
		Action:      a.validate,
	}
}

type validation struct {
	FormatVersion int          `json:"format_version"`
	Valid         bool         `json:"valid"`
	ErrorCount    int          `json:"error_count"`
	WarningCount  int          `json:"warning_count"`
	Diagnostics   []diagnostic `json:"diagnostics"`
}

type diagnostic struct {
	Severity string       `json:"severity"`
	Summary  string       `json:"summary"`
	Detail   string       `json:"detail"`
	Range    *sourceRange `json:"range,omitempty"`
}

type sourceRange struct {
	Filename string   `json:"filename"`
	Start    position `json:"start"`
	End      position `json:"end"`
}

type position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	Byte   int `json:"byte"`
}

func (a *app) validate(c *cli.Context) error {
	dir, err := directory(c)
	if err != nil {
		return err
	}
	config := a.evaluate(dir, nil, withChecks)
	if !c.Bool("json") {
		if err := a.diagnose(config.diags, config.Sources); err != nil {
			return err
		}
		a.print(fmt.Sprintf("The configuration is valid: %s in the stack %s/%s.\n", count(len(config.stack.Objects), "object"), config.stack.Namespace, config.stack.Name))
		return nil
	}
	out := validation{FormatVersion: 1, Valid: !config.diags.HasErrors(), Diagnostics: []diagnostic{}}
	for _, d := range sortDiagnostics(config.diags) {
		entry := diagnostic{Severity: severityName(d), Summary: a.scrub(d.Summary), Detail: a.scrub(d.Detail)}
		if at := subjectOf(d); at.Filename != "" {
			entry.Range = &sourceRange{at.Filename, position(at.Start), position(at.End)}
		}
		if out.Diagnostics = append(out.Diagnostics, entry); d.Severity == hcl.DiagError {
			out.ErrorCount++
		} else {
			out.WarningCount++
		}
		a.annotate(d)
	}
	if a.printJSON(out, true); !out.Valid {
		return failed
	}
	return nil
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
