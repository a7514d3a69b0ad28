package cli

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"sigs.k8s.io/yaml"

	"dynctl/engine"
	"dynctl/providers"
)

func (a *app) rbacCommand() *cli.Command {
	return &cli.Command{
		Name: "rbac", Usage: "Print the least Roles that plan or apply needs for a configuration", ArgsUsage: "[DIR]",
		Description: example("dynctl rbac --read --service-account ci/planner prod | kubectl apply -f -"),
		Flags: append([]cli.Flag{
			toggle("read", "for plan and drift; Secrets stay unreadable"),
			toggle("write", "for apply and destroy"),
			toggle("watch", "with --read: for the watch command too"),
			&cli.StringFlag{Name: "service-account", Usage: "also print bindings to `NAMESPACE/NAME`"},
		}, a.variableFlags()...),
		Action: a.rbac,
	}
}

type rule struct {
	APIGroups     []string `json:"apiGroups"`
	Resources     []string `json:"resources"`
	ResourceNames []string `json:"resourceNames,omitempty"`
	Verbs         []string `json:"verbs"`
}

const rbacGroup = "rbac.authorization.k8s.io"

func (a *app) rbac(c *cli.Context) error {
	if c.Bool("read") == c.Bool("write") {
		return errors.New("rbac takes one of --read and --write")
	}
	accountNamespace, account, _ := strings.Cut(c.String("service-account"), "/")
	if c.IsSet("service-account") && (accountNamespace == "" || account == "") {
		return errors.New("--service-account is NAMESPACE/NAME")
	}
	config, err := a.load(c, withoutChecks)
	if err != nil {
		return err
	}
	access := engine.ReadAccess
	if c.Bool("write") {
		access = engine.WriteAccess
	} else if c.Bool("watch") {
		access = engine.WatchAccess
	}
	rules := rulesByNamespace(engine.Rights(config.stack, a.registry, access))
	var documents []string
	for _, namespace := range slices.Sorted(maps.Keys(rules)) {
		kind, name := "Role", "dynctl-"+config.stack.Name+"-"+string(access)
		if namespace != config.stack.Namespace {
			name = "dynctl-" + config.stack.Namespace + "." + config.stack.Name + "-" + string(access)
		}
		metadata := providers.Body{"name": name, "namespace": namespace}
		if namespace == "" {
			kind, metadata = "ClusterRole", providers.Body{"name": name}
		}
		objects := []providers.Body{{"kind": kind, "rules": rules[namespace]}}
		if account != "" {
			objects = append(objects, providers.Body{
				"kind": kind + "Binding", "roleRef": providers.Body{"apiGroup": rbacGroup, "kind": kind, "name": name},
				"subjects": []providers.Body{{"kind": "ServiceAccount", "namespace": accountNamespace, "name": account}},
			})
		}
		for _, object := range objects {
			object["apiVersion"], object["metadata"] = rbacGroup+"/v1", metadata
			text, err := yaml.Marshal(object)
			if err != nil {
				return err
			}
			documents = append(documents, string(text))
		}
	}
	a.print(strings.Join(documents, "---\n"))
	return nil
}

// rulesByNamespace joins the rights that differ only in their resource or their name.
func rulesByNamespace(rights []engine.Right) map[string][]rule {
	out := map[string][]rule{}
	for _, right := range rights {
		rules := out[right.Namespace]
		i := slices.IndexFunc(rules, func(r rule) bool {
			return r.APIGroups[0] == right.Group && slices.Equal(r.Verbs, right.Verbs) &&
				(r.ResourceNames == nil) == (right.Name == "") && (right.Name == "" || r.Resources[0] == right.Resource)
		})
		if i < 0 {
			i, rules = len(rules), append(rules, rule{APIGroups: []string{right.Group}, Verbs: right.Verbs})
		}
		if !slices.Contains(rules[i].Resources, right.Resource) {
			rules[i].Resources = append(rules[i].Resources, right.Resource)
		}
		if right.Name != "" {
			rules[i].ResourceNames = append(rules[i].ResourceNames, right.Name)
		}
		out[right.Namespace] = rules
	}
	return out
}
