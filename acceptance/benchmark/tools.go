package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"dynctl/acceptance/internal/harness"
	"dynctl/internal/sandbox"
)

// bench is one run.
type bench struct {
	options
	dir      string
	programs map[string]string
	versions []string
	// plugins is the folder of Terraform's provider.
	plugins string
	server  string
	results *results
}

// largest is the most objects that a peer is given, beyond which it would take hours.
var largest = map[string]int{floor: 1 << 30, kubectl: 1000, helm: 1000, terraform: 100}

func (b *bench) uses(peer string, size int) bool { return b.peers.has(peer) && size <= largest[peer] }

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)

func (b *bench) findTools(ctx context.Context) error {
	binary, err := harness.Binary()
	if err != nil {
		return err
	}
	b.programs = map[string]string{dynctl: binary}
	for _, peer := range []struct{ name, conda, versionFlag string }{
		{kubectl, "kubernetes-client=1.34", "--client"},
		{helm, "kubernetes-helm", "--short"},
		{terraform, "terraform", "-no-color"},
	} {
		needed := slices.ContainsFunc(b.sizes.values, func(text string) bool {
			size, _ := strconv.Atoi(text)
			return b.uses(peer.name, size)
		})
		if !needed && (peer.name != kubectl || !b.peers.has(kubectl)) {
			continue
		}
		if b.programs[peer.name], err = harness.Tool(ctx, peer.name, peer.conda); err != nil {
			return err
		}
		version, err := b.execute(ctx, command{tool: peer.name, dir: b.dir, args: []string{"version", peer.versionFlag}})
		if err != nil {
			return err
		}
		b.versions = append(b.versions, fmt.Sprintf("%s %s", peer.name, versionNumber.Find(version.stdout)))
	}
	if b.programs[terraform] == "" {
		return nil
	}
	// conda-forge installs providers beside bin, so a Terraform from there may have it already.
	prefix := filepath.Dir(filepath.Dir(b.programs[terraform]))
	if _, err := os.Stat(filepath.Join(prefix, "plugins", "registry.terraform.io", "hashicorp", "kubernetes")); err != nil {
		if prefix, err = sandbox.FromConda(ctx, os.Stderr, "terraform-provider-kubernetes"); err != nil {
			return err
		}
	}
	b.plugins = filepath.Join(prefix, "plugins")
	return nil
}

// timeValidate takes more runs than the rest, since each is over in milliseconds.
func (b *bench) timeValidate(ctx context.Context) error {
	commands := []command{{tool: dynctl, dir: harness.Root("examples", "quickstart"), args: []string{"validate"}}}
	if b.peers.has(kubectl) {
		commands = append(commands, command{tool: kubectl, dir: b.dir, args: []string{"version", "--client"}})
	}
	for range 5 * b.repeats {
		for _, c := range commands {
			s, err := b.execute(ctx, c)
			if err != nil {
				return err
			}
			b.results.add(figure{scenario: validate, tool: c.tool}, near, s)
		}
	}
	return nil
}
