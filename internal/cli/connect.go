package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"
	"k8s.io/client-go/tools/clientcmd"

	"dynctl/engine"
	"dynctl/internal/sandbox"
)

// kubeconfig chooses the cluster as kubectl does, but never falls back from a
// context that was asked for. pinned is the stack's context.
func (a *app) kubeconfig(c *cli.Context, pinned string) (clientcmd.ClientConfig, error) {
	rules, context := clientcmd.NewDefaultClientConfigLoadingRules(), c.String("context")
	rules.ExplicitPath, rules.MigrationRules = c.String("kubeconfig"), nil
	switch {
	case c.IsSet("kubeconfig") && rules.ExplicitPath == "", c.IsSet("context") && context == "":
		return nil, errors.New("--kubeconfig or --context is empty; leave the flag out to use the default")
	case c.Bool("sandbox") && rules.ExplicitPath+context != "":
		return nil, errors.New("--sandbox excludes --kubeconfig and --context")
	case c.Bool("sandbox"):
		path, err := sandbox.Up(c.Context, os.Stderr)
		if err != nil {
			return nil, err
		}
		rules.ExplicitPath, pinned = path, ""
	case pinned != "" && context != "" && context != pinned:
		return nil, fmt.Errorf("--context is %q, but the stack is pinned to the context %q", context, pinned)
	}
	context = cmp.Or(pinned, context)
	config := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: context})
	raw, err := config.RawConfig()
	if err != nil {
		return nil, fmt.Errorf("cannot read the kubeconfig: %w", err)
	}
	if context != "" && raw.Contexts[context] == nil {
		return nil, fmt.Errorf("the kubeconfig has no context %q", context)
	}
	return config, nil
}

func (a *app) connect(c *cli.Context, pinned string) (*engine.Cluster, error) {
	config, err := a.kubeconfig(c, pinned)
	if err != nil {
		return nil, err
	}
	return a.connectTo(c, config)
}

func (a *app) connectTo(c *cli.Context, config clientcmd.ClientConfig) (*engine.Cluster, error) {
	rest, err := config.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured; set KUBECONFIG, pass --kubeconfig, or try things out with --sandbox")
	} else if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	rest.UserAgent = "dynctl/" + buildVersion()
	return engine.Connect(rest, a.registry, c.Int("parallelism"))
}

// open loads the command's directory, and connects to its cluster.
func (a *app) open(c *cli.Context, check bool) (*configuration, *engine.Cluster, error) {
	config, err := a.load(c, check)
	if err != nil {
		return nil, nil, err
	}
	cluster, err := a.connect(c, config.stack.Context)
	return config, cluster, err
}
