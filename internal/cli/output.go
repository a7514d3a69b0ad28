package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"dynctl/schema"
)

func (a *app) outputCommand() *cli.Command {
	return &cli.Command{
		Name: "output", Usage: "Print the configuration's outputs; needs no cluster", ArgsUsage: "[DIR] [NAME]",
		Description: example("dynctl output --raw prod endpoint"),
		Flags: append([]cli.Flag{
			toggle("json", "print JSON"), toggle("raw", "with NAME: print text without quotes or a newline"), toggle("show-secrets", "print sensitive values"),
		}, a.variableFlags()...),
		Action: a.output,
	}
}

func (a *app) output(c *cli.Context) error {
	dir, name := ".", c.Args().First()
	switch info, err := os.Stat(c.Args().First()); {
	case c.NArg() > 2:
		return errors.New("output takes a directory and a name at most")
	case c.NArg() == 2 || err == nil && info.IsDir():
		dir, name = c.Args().First(), c.Args().Get(1)
	}
	config := a.evaluate(dir, nil, withoutChecks)
	if err := a.diagnose(config.diags, config.Sources); err != nil {
		return err
	}
	type entry struct {
		Value     any  `json:"value"`
		Sensitive bool `json:"sensitive"`
	}
	entries, names, text := map[string]entry{}, []string(nil), ""
	for _, o := range config.Outputs {
		shown := strings.TrimSpace(string(encodeJSON(o.Value, true)))
		if o.Sensitive && !c.Bool("show-secrets") {
			o.Value, shown = "(sensitive)", "(sensitive)"
		} else if (name == "" || name == o.Name) && strings.Contains(shown, strings.Trim(string(encodeJSON(schema.Unavailable, false)), "\"\n")) {
			return fmt.Errorf("output %s needs a sensitive variable that has no value", o.Name)
		}
		entries[o.Name], names, text = entry{o.Value, o.Sensitive}, append(names, o.Name), text+o.Name+" = "+shown+"\n"
	}
	raw, isText := schema.Text(entries[name].Value)
	switch {
	case name != "" && !slices.Contains(names, name):
		return fmt.Errorf("there is no output %q.%s", name, schema.Suggest(name, names))
	case entries[name].Sensitive && !c.Bool("show-secrets"):
		return fmt.Errorf("output %s is sensitive; pass --show-secrets to print it", name)
	case c.Bool("raw") && !isText:
		return errors.New("--raw needs the name of an output that is text, a number or a boolean")
	case c.Bool("raw"):
		a.print(raw)
	case name != "":
		a.printJSON(entries[name].Value, true)
	case c.Bool("json"):
		a.printJSON(entries, true)
	default:
		a.print(text)
	}
	return nil
}
