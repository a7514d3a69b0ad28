package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"dynctl/acceptance/internal/harness"
	"dynctl/acceptance/internal/workload"
)

// peer is another tool's way to make the same objects, and to learn that nothing has changed.
type peer struct {
	name string
	// files go beside objects.yaml and objects.json.
	files       map[string]string
	apply, plan []string
	// quickUpTo is the most objects at which a default run also times the peer when far, and repeats it
	// when near.
	quickUpTo int
}

var peers = []peer{
	{
		name: kubectl, quickUpTo: 1000,
		apply: []string{"apply", "--server-side", "-f", "objects.yaml"},
		plan:  []string{"diff", "--server-side", "-f", "objects.yaml"},
	},
	{
		name: helm, quickUpTo: 100,
		files: map[string]string{
			"Chart.yaml":  "apiVersion: v2\nname: bench\nversion: 1.0.0\n",
			".helmignore": "objects.json\n",
			// Not a template itself, since Akri's {{PLACEHOLDER}} looks like an action.
			"templates/objects.yaml": `{{ .Files.Get "objects.yaml" }}`,
		},
		apply: []string{"install", "bench", "."},
		plan:  []string{"upgrade", "bench", "."},
	},
	{
		name: terraform,
		files: map[string]string{"main.tf": `
resource "kubernetes_manifest" "all" {
  for_each = jsondecode(file("objects.json"))
  manifest = each.value
}
`},
		apply: []string{"apply", "-auto-approve", "-no-color"},
		plan:  []string{"plan", "-detailed-exitcode", "-no-color"},
	},
}

// render is where the floor and the peers get their objects, so that all make the same ones.
func (s *site) render(ctx context.Context, w workload.Workload, dir string) ([]*unstructured.Unstructured, error) {
	rendered, err := s.execute(ctx, command{tool: dynctl, dir: dir, args: []string{"render"}})
	if err != nil {
		return nil, err
	}
	objects, err := harness.Decode(rendered.stdout)
	if err == nil && len(objects) != w.Objects {
		err = fmt.Errorf("the workload renders %d objects instead of %d", len(objects), w.Objects)
	}
	return objects, err
}

func (s *site) timePeer(ctx context.Context, p peer) error {
	run := func(link string) error {
		dir, flags, err := s.prepare(ctx, p)
		if err != nil {
			return err
		}
		applyLink := link
		if !s.scenarios.has(firstApply) {
			applyLink = near
		}
		err = s.timeCommand(ctx, forEach, firstApply, applyLink, command{tool: p.name, dir: dir, args: append(flags, p.apply...)})
		if err != nil || !s.scenarios.has(noChange) {
			return err
		}
		return s.timeCommand(ctx, forEach, noChange, link, command{tool: p.name, dir: dir, args: append(flags, p.plan...)})
	}
	links := s.links.values
	if s.thorough {
		return s.each(s.repeats, links, run)
	}
	if s.size > p.quickUpTo {
		return run(links[0])
	}
	if err := s.each(1, links, run); err != nil {
		return err
	}
	return s.each(s.repeats-1, links[:1], run)
}

// prepare writes the peer's files for a new namespace.
func (s *site) prepare(ctx context.Context, p peer) (dir string, flags []string, err error) {
	w, configuration, err := s.fresh(ctx, s.size)
	if err != nil {
		return "", nil, err
	}
	objects, err := s.render(ctx, w, configuration)
	if err != nil {
		return "", nil, err
	}
	var stream []byte
	byName := map[string]json.RawMessage{}
	for _, object := range objects {
		data, err := object.MarshalJSON()
		if err != nil {
			return "", nil, err
		}
		stream = fmt.Appendf(stream, "---\n%s", data)
		byName[object.GetName()] = data
	}
	index, err := json.Marshal(byName)
	if err != nil {
		return "", nil, err
	}

	dir = configuration + "-" + p.name
	contents := map[string][]byte{"objects.yaml": stream, "objects.json": index}
	for name, text := range p.files {
		contents[name] = []byte(text)
	}
	for name, data := range contents {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", nil, err
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return "", nil, err
		}
	}
	if p.name != terraform {
		return dir, []string{"--namespace=" + w.Namespace}, nil
	}
	_, err = s.execute(ctx, command{tool: terraform, dir: dir, args: []string{"init", "-no-color", "-plugin-dir", s.plugins}})
	return dir, nil, err
}
