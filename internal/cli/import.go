package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"dynctl/internal/importer"
	"dynctl/providers"
	"dynctl/schema"
)

func (a *app) importCommand() *cli.Command {
	return &cli.Command{
		Name: "import", Usage: "Write HCL for YAML files or live objects", ArgsUsage: "-f FILE... | KIND/NAME... | --all",
		Description: example("dynctl import -f deploy.yaml --stack chat --namespace llm > main.hcl", "dynctl import dgd/chat --namespace llm > main.hcl"),
		Flags: append([]cli.Flag{
			&cli.StringSliceFlag{Name: "filename", Aliases: []string{"f"}, Usage: "read `FILE`, a directory's YAML files, or - for standard input; needs no cluster"},
			toggle("all", "read everything in the namespace that no controller made"),
			&cli.StringFlag{Name: "stack", Usage: "the stack's `NAME`"},
			&cli.StringFlag{Name: "namespace", Aliases: []string{"n"}, Usage: "the stack's `NAMESPACE`, and where to read"},
		}, clusterFlags()...),
		Action: a.importObjects,
	}
}

func (a *app) importObjects(c *cli.Context) (err error) {
	files := c.StringSlice("filename")
	options := importer.Options{Stack: c.String("stack"), Namespace: c.String("namespace"), Live: len(files) == 0}
	var bodies []providers.Body
	switch {
	case c.Bool("all") == (len(files) > 0 || c.NArg() > 0):
		return errors.New("import takes one of -f FILE..., KIND/NAME... and --all")
	case options.Live:
		bodies, err = a.liveObjects(c, &options)
	default:
		bodies, err = fileObjects(append(files, c.Args().Slice()...))
	}
	if err != nil {
		return err
	}
	if len(bodies) == 0 {
		return errors.New("there are no objects to import")
	}
	text, warnings, err := importer.Import(a.registry, bodies, options)
	for _, warning := range warnings {
		a.warn(warning)
	}
	if err == nil {
		a.print(string(text))
	}
	return err
}

func fileObjects(paths []string) (bodies []providers.Body, err error) {
	for _, path := range paths {
		var more []providers.Body
		if entries, notDir := os.ReadDir(path); notDir == nil {
			var inside []string
			for _, e := range entries {
				if !e.IsDir() && !strings.HasPrefix(e.Name(), ".") && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(e.Name())) {
					inside = append(inside, filepath.Join(path, e.Name()))
				}
			}
			more, err = fileObjects(inside)
		} else {
			more, err = oneFile(path)
		}
		if err != nil {
			return nil, err
		}
		bodies = append(bodies, more...)
	}
	return bodies, nil
}

func oneFile(path string) (bodies []providers.Body, err error) {
	var text []byte
	if path == "-" {
		path = "standard input"
		text, err = schema.ReadTextFrom(path, os.Stdin)
	} else {
		text, err = schema.ReadText(path)
	}
	if err != nil {
		return nil, err
	}
	return importer.Read(path, text)
}

// records are kinds that running software writes, not people.
var records = []string{
	"Event", "Endpoints", "EndpointSlice", "Lease", "ControllerRevision", "CSIStorageCapacity", "PodCertificateRequest",
	"DynamoWorkerMetadata", "ModelMetadata", "ModelCacheEntry", "Instance",
}

func (a *app) liveObjects(c *cli.Context, options *importer.Options) ([]providers.Body, error) {
	config, err := a.kubeconfig(c, "")
	if err != nil {
		return nil, err
	}
	cluster, err := a.connectTo(c, config)
	if err != nil {
		return nil, err
	}
	current, _, _ := config.Namespace()
	options.Namespace = cmp.Or(options.Namespace, current)
	bodies, notes, err := cluster.Export(c.Context, options.Namespace, c.Args().Slice(), func(_, kind string) bool { return !slices.Contains(records, kind) })
	for _, note := range notes {
		a.warn(note)
	}
	if c.Bool("all") {
		if bodies = slices.DeleteFunc(bodies, isGenerated); err == nil && len(bodies) == 0 {
			err = fmt.Errorf("the namespace %s holds nothing to import", options.Namespace)
		}
	}
	return bodies, err
}

// isGenerated recognises what controllers, Helm and dynctl make for themselves.
func isGenerated(body providers.Body) bool {
	key := providers.KeyOf(body)
	labels := providers.Field[providers.Body](body, "metadata", "labels")
	return len(providers.Field[[]any](body, "metadata", "ownerReferences")) > 0 ||
		providers.Field[string](body, "metadata", "deletionTimestamp") != "" ||
		labels["dynctl.dev/ledger"] != nil || labels["dynctl.dev/ledger-part"] != nil ||
		key.Kind == "ServiceAccount" && key.Name == "default" ||
		key.Kind == "ConfigMap" && slices.Contains([]string{"kube-root-ca.crt", "openshift-service-ca.crt", "istio-ca-root-cert"}, key.Name) ||
		key.Kind == "Secret" && (body["type"] == "helm.sh/release.v1" || body["type"] == "kubernetes.io/service-account-token")
}
