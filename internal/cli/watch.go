package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"dynctl/engine"
	"dynctl/plan"
)

func (a *app) watchCommand() *cli.Command {
	return &cli.Command{
		Name: "watch", Usage: "Report drift as it happens", ArgsUsage: "[DIR]",
		Description: example("dynctl watch --revert --metrics-addr 127.0.0.1:9464 prod"),
		Flags: slices.Concat([]cli.Flag{
			toggle("revert", "undo drift, while DIR is what was last applied"),
			toggle("json", "print events, one JSON object a line"),
			&cli.StringFlag{Name: "metrics-addr", Usage: "serve /metrics and /healthz at `HOST:PORT`"},
			lockTimeoutFlag(),
		}, a.variableFlags(), clusterFlags()),
		Action: a.watch,
	}
}

func (a *app) watch(c *cli.Context) error {
	config, cluster, err := a.open(c, c.Bool("revert"))
	if err != nil {
		return err
	}
	var metrics *watchMetrics
	if address := c.String("metrics-addr"); address != "" {
		if metrics, err = serveMetrics(address, plan.Identity{Name: config.stack.Name, Namespace: config.stack.Namespace}); err != nil {
			return err
		}
		a.say("Serving metrics at http://%s/metrics", metrics.address)
	}
	options := engine.WatchOptions{
		Reload: func() (engine.Request, error) {
			again := a.evaluate(config.dir, nil, c.Bool("revert"))
			if again.diags.HasErrors() {
				return engine.Request{}, fmt.Errorf("the directory has errors: %w", again.diags.Errs()[0])
			}
			return again.request(plan.Options{}), nil
		},
		Report: func(e engine.Event) {
			metrics.observe(e)
			a.printWatchEvent(e, c.Bool("json"))
		},
	}
	if c.Bool("revert") {
		options.Revert = &engine.ApplyOptions{Holder: "watch by " + holder(), LockTimeout: c.Duration("lock-timeout"), Timeout: time.Minute}
	}
	return cluster.Watch(a.interruptible(c, ""), config.request(plan.Options{}), options)
}

func (a *app) printWatchEvent(e engine.Event, asJSON bool) {
	switch stamp := e.Time.Format("2006-01-02 15:04:05 UTC"); {
	case asJSON:
		e.Message = a.scrub(e.Message)
		a.printJSON(e, false)
	case e.Type == "drift":
		// Of the drawn report, only the object's own lines are wanted.
		text := stamp + "  drift  " + plan.Inert(e.Message) + "\n"
		for line := range strings.Lines(e.Plan.Text(coloured(os.Stdout))) {
			if strings.HasPrefix(line, " ") {
				text += line
			}
		}
		a.print(text)
	case e.Type == "resolved" || e.Type == "reverted":
		a.print(stamp + "  " + e.Type + "  " + plan.Inert(e.Address) + "\n")
	default:
		a.say("%s  %s  %s", stamp, e.Type, e.Message)
	}
}
