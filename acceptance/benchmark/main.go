// Benchmark times dynctl beside bare requests, kubectl, Helm and Terraform, on one workload and one
// API server, and prints the figures and their ratios as Markdown.
//
//	go run ./acceptance/benchmark
//	go run ./acceptance/benchmark -sizes 1000 -scenarios plan -peers floor -keep
//
// Every figure is of a whole process with an empty home folder. It starts its own control planes and
// touches no other cluster.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"dynctl/acceptance/internal/harness"
)

// Scenarios.
const (
	firstApply  = "apply"
	clientApply = "apply-client"
	noChange    = "plan"
	oneChange   = "change"
	validate    = "validate"
)

// Layouts.
const (
	forEach = "for_each"
	files   = "files"
	crowded = "crowded"
)

// Tools.
const (
	dynctl    = "dynctl"
	floor     = "floor"
	kubectl   = "kubectl"
	helm      = "helm"
	terraform = "terraform"
)

// Links.
const (
	near = "near"
	far  = "far"
)

// list is a flag of comma-separated values.
type list struct {
	values []string
	check  func(string) error
}

func (l *list) String() string        { return strings.Join(l.values, ",") }
func (l *list) has(value string) bool { return slices.Contains(l.values, value) }

func (l *list) Set(text string) error {
	l.values = strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
	for _, value := range l.values {
		if err := l.check(value); err != nil {
			return err
		}
	}
	return nil
}

func someOf(name, usage string, all ...string) *list {
	l := &list{values: all, check: func(value string) error {
		if !slices.Contains(all, value) {
			return fmt.Errorf("%q is none of %s", value, strings.Join(all, ", "))
		}
		return nil
	}}
	flag.Var(l, name, usage)
	return l
}

type options struct {
	sizes, scenarios, layouts, peers, links *list
	repeats                                 int
	thorough, keep                          bool
}

func parseFlags() options {
	o := options{
		sizes: &list{values: []string{"100", "1000", "10000"}, check: func(value string) error {
			if n, err := strconv.Atoi(value); err != nil || n < 4 || n%4 != 0 {
				return errors.New("a size is a positive multiple of 4")
			}
			return nil
		}},
		scenarios: someOf("scenarios", "what to time", firstApply, clientApply, noChange, oneChange, validate),
		layouts:   someOf("layouts", "forms of the workload; first applies and peers use for_each", forEach, files, crowded),
		peers:     someOf("peers", "what to time beside dynctl; may be empty", floor, kubectl, helm, terraform),
		links:     someOf("links", "near is direct; far adds 30 ms of round trip and counts requests", near, far),
	}
	flag.Var(o.sizes, "sizes", "numbers of objects")
	flag.IntVar(&o.repeats, "repeats", 3, "runs of each figure; the quickest get three times as many, the slowest one")
	flag.BoolVar(&o.thorough, "thorough", false, "repeat the slowest figures too, and time them all when far (takes over an hour)")
	flag.BoolVar(&o.keep, "keep", false, "leave the last size applied and its server running until interrupted, for profiling")
	flag.Parse()
	if flag.NArg() > 0 || o.repeats < 1 || len(o.links.values) == 0 {
		flag.Usage()
		os.Exit(2)
	}
	return o
}

func main() {
	if len(os.Args) > 2 && os.Args[1] == launchCommand {
		os.Exit(launch(os.Args[2], os.Args[3:]))
	}
	if err := run(parseFlags()); err != nil {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

func run(o options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	defer harness.Shutdown()
	dir, err := os.MkdirTemp("", "dynctl-benchmark-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	b := &bench{options: o, dir: dir, results: new(results)}
	if err := b.findTools(ctx); err != nil {
		return err
	}
	if o.scenarios.has(validate) {
		if err := b.timeValidate(ctx); err != nil {
			return err
		}
	}
	var failures []error
	var last *site
	for _, text := range o.sizes.values {
		// Each size gets a new server, so that none pays for the objects of the one before.
		last.close()
		size, _ := strconv.Atoi(text)
		if last, err = b.open(ctx, size); err == nil {
			err = last.timeAll(ctx)
		}
		if failures = append(failures, err); ctx.Err() != nil {
			break
		}
	}
	defer last.close()
	fmt.Print(b.report())
	if o.keep && last != nil && ctx.Err() == nil {
		fmt.Fprintf(os.Stderr, "\nStill running; interrupt to end.\n  export KUBECONFIG=%s  # far: %s\n  %s plan %s\n",
			last.cluster.Kubeconfig, last.proxy.Kubeconfig, b.programs[dynctl], last.configuration)
		<-ctx.Done()
	}
	return errors.Join(failures...)
}
