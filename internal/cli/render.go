package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"sigs.k8s.io/yaml"

	"dynctl/plan"
	"dynctl/providers"
)

func (a *app) renderCommand() *cli.Command {
	return &cli.Command{
		Name: "render", Usage: "Print the objects as YAML, without dynctl's bookkeeping", ArgsUsage: "[DIR]",
		Description: example("dynctl render --api-version v1alpha1 examples/quickstart"),
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "api-version", Usage: "render graphs that are not pinned as `VERSION`: v1beta1 or v1alpha1"},
			toggle("show-secrets", "print sensitive values"),
		}, a.variableFlags()...),
		Action: a.render,
	}
}

func (a *app) render(c *cli.Context) error {
	version := c.String("api-version")
	isWanted := func(apiVersion string) bool {
		return apiVersion == version || strings.HasSuffix(apiVersion, "/"+version)
	}
	if version != "" && !slices.ContainsFunc(a.registry.Kinds, func(k *providers.Kind) bool { return k.Converted && slices.ContainsFunc(k.Versions, isWanted) }) {
		return fmt.Errorf("--api-version must be v1beta1 or v1alpha1, not %q", version)
	}
	config, err := a.load(c, withoutChecks)
	if err != nil {
		return err
	}
	var documents []string
	for _, o := range config.stack.Objects {
		body := o.Body
		if i := slices.IndexFunc(o.Versions, isWanted); i > 0 {
			if body, err = o.Render(o.Versions[i], nil); err != nil {
				return fmt.Errorf("%s: %w", o.Address, err)
			}
		}
		if missing := o.Missing(body); c.Bool("show-secrets") && len(missing) > 0 {
			return fmt.Errorf("%s has no value for %s", o.Address, missing[0])
		}
		for _, p := range o.Sensitive(body) {
			if !c.Bool("show-secrets") {
				body = p.With(body, "(sensitive)")
			}
		}
		text, err := yaml.Marshal(body)
		if err != nil {
			return fmt.Errorf("%s: %w", o.Address, err)
		}
		documents = append(documents, "# "+plan.Inert(o.Address)+"\n"+string(text))
	}
	a.print(strings.Join(documents, "---\n"))
	return nil
}
