package kube

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"dynctl/providers"
	"dynctl/providers/internal/draft"
)

// importManifest proposes a flat object as HCL, and a deep one as YAML, which
// spends no lines on closing brackets. A Secret's values must not be written.
func importManifest(body providers.Body) []providers.Draft {
	key := providers.KeyOf(body)
	if isSecret(key) {
		return nil
	}
	body = namespacePath.With(body, nil)
	with := func(name string, value any) providers.Draft {
		d := providers.Draft{Type: "manifest", Label: draft.Label(key.Name)}
		draft.Set(&d, "namespace", key.Namespace)
		draft.Set(&d, name, value)
		return d
	}
	drafts := []providers.Draft{with("object", body)}
	if text, err := toYAML(body); err == nil {
		drafts = append(drafts, with("yaml", text))
	}
	if body["spec"] != nil {
		slices.Reverse(drafts)
	}
	return drafts
}

func toYAML(body providers.Body) (string, error) {
	var root yaml.Node
	if err := root.Encode(body); err != nil {
		return "", err
	}
	arrange(&root)
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(&root); err != nil {
		return "", err
	}
	err := encoder.Close()
	return text.String(), err
}

var leadingKeys = []string{"apiVersion", "kind", "name", "metadata", "image"}

// arrange puts the keys that people look for first, and short lists on one line.
func arrange(n *yaml.Node) {
	width, flat := 0, true
	for _, child := range n.Content {
		arrange(child)
		width += len(child.Value) + 2
		flat = flat && child.Kind == yaml.ScalarNode && !strings.Contains(child.Value, "\n")
	}
	if n.Kind == yaml.SequenceNode && flat && width <= 60 {
		n.Style = yaml.FlowStyle
	}
	if n.Kind != yaml.MappingNode {
		return
	}
	rank := func(pair []*yaml.Node) uint { return uint(slices.Index(leadingKeys, pair[0].Value)) }
	pairs := slices.Collect(slices.Chunk(n.Content, 2))
	slices.SortStableFunc(pairs, func(a, b []*yaml.Node) int { return cmp.Compare(rank(a), rank(b)) })
	n.Content = slices.Concat(pairs...)
}
