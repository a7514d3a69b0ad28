package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"dynctl/acceptance/internal/harness"
	"dynctl/acceptance/internal/workload"
)

const roundTrip = 30 * time.Millisecond

// site is a server and the workload of one size on it.
type site struct {
	*bench
	size    int
	cluster *harness.Cluster
	proxy   *harness.Proxy
	// namespaces counts those made, since each first apply needs an empty one.
	namespaces int
	// applied is dynctl's latest stack, and configuration is its directory.
	applied       workload.Workload
	configuration string
}

func (b *bench) open(ctx context.Context, size int) (*site, error) {
	cluster, err := harness.StartCluster(ctx, harness.Default)
	if err != nil {
		return nil, err
	}
	proxy, err := harness.StartProxy(cluster.Config, b.dir)
	if err != nil {
		cluster.Stop()
		return nil, err
	}
	proxy.SetLatency(roundTrip)
	s := &site{bench: b, size: size, cluster: cluster, proxy: proxy}
	if err := s.warmUp(ctx); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *site) close() {
	if s != nil {
		s.proxy.Close()
		s.cluster.Stop()
	}
}

// warmUp keeps the server's own start out of the figures: it compiles a CRD's schema on first use,
// and delays creations while a CRD is under five seconds old.
func (s *site) warmUp(ctx context.Context) error {
	time.Sleep(5 * time.Second)
	w, dir, err := s.fresh(ctx, 4)
	if err != nil {
		return err
	}
	objects, err := s.render(ctx, w, dir)
	if err != nil {
		return err
	}
	if s.server, err = serverVersion(ctx, s.cluster.Config); err != nil {
		return err
	}
	_, err = applyBare(ctx, s.cluster.Config, objects)
	return err
}

// fresh writes a configuration for a new, empty namespace.
func (s *site) fresh(ctx context.Context, size int) (workload.Workload, string, error) {
	s.namespaces++
	w := workload.Workload{Namespace: fmt.Sprintf("bench-%d-%d", s.size, s.namespaces), Objects: size}
	dir := filepath.Join(s.dir, w.Namespace)
	return w, dir, errors.Join(createNamespace(ctx, s.cluster.Config, w.Namespace), w.Write(dir))
}

func (s *site) timeAll(ctx context.Context) error {
	if err := s.timeFirstApplies(ctx); err != nil {
		return err
	}
	if err := s.timeApplied(ctx, forEach); err != nil {
		return err
	}
	// A peer that fails costs its own figures only.
	var failures []error
	for _, p := range peers {
		if s.uses(p.name, s.size) && (s.scenarios.has(firstApply) || s.scenarios.has(noChange)) {
			failures = append(failures, s.timePeer(ctx, p))
		}
	}
	for _, layout := range []string{files, crowded} {
		failures = append(failures, s.timeApplied(ctx, layout))
	}
	return errors.Join(failures...)
}

// each calls f for every link, so many times over. The links alternate, and so do the tools within f,
// so that a slow spell of the machine hits them alike.
func (s *site) each(rounds int, links []string, f func(link string) error) error {
	for range rounds {
		for _, link := range links {
			if err := f(link); err != nil {
				return err
			}
		}
	}
	return nil
}

// timeFirstApplies leaves a stack applied, whichever scenarios are asked for.
func (s *site) timeFirstApplies(ctx context.Context) error {
	apply := func(scenario, link string, flags ...string) (err error) {
		if s.applied, s.configuration, err = s.fresh(ctx, s.size); err != nil {
			return err
		}
		c := command{tool: dynctl, dir: s.configuration, args: append([]string{"apply", "--auto-approve"}, flags...)}
		return s.timeCommand(ctx, forEach, scenario, link, c)
	}
	// The largest size is there to show how dynctl scales, for which one near apply is enough.
	brief := s.size > 1000 && !s.thorough
	rounds, links := s.repeats, s.links.values
	if brief {
		rounds, links = 1, links[:1]
	}
	err := s.each(rounds, links, func(link string) error {
		if s.scenarios.has(firstApply) {
			if err := apply(firstApply, link); err != nil || brief {
				return err
			}
		}
		if !s.scenarios.has(clientApply) || link == far && !s.thorough {
			return nil
		}
		if err := apply(clientApply, link, "--validate", "client"); err != nil || !s.uses(floor, s.size) {
			return err
		}
		w, dir, err := s.fresh(ctx, s.size)
		if err != nil {
			return err
		}
		objects, err := s.render(ctx, w, dir)
		if err != nil {
			return err
		}
		return s.measure(figure{s.size, forEach, clientApply, floor}, link, func(a access) (sample, error) {
			return applyBare(ctx, a.config, objects)
		})
	})
	if err != nil || s.configuration != "" {
		return err
	}
	return apply("", near, "--validate", "client")
}

// timeApplied times plans and single changes of the applied stack, put into a layout.
func (s *site) timeApplied(ctx context.Context, layout string) error {
	if !s.layouts.has(layout) || !s.scenarios.has(noChange) && !s.scenarios.has(oneChange) {
		return nil
	}
	apply := command{tool: dynctl, args: []string{"apply", "--auto-approve"}}
	if layout != forEach {
		s.applied.Separate, s.configuration = layout == files, filepath.Join(s.dir, s.applied.Namespace+"-"+layout)
		// The blocks' addresses differ between layouts, and the ledger has to learn them first.
		apply.dir = s.configuration
		if err := errors.Join(s.applied.Write(s.configuration), s.timeCommand(ctx, layout, "", near, apply)); err != nil {
			return err
		}
	}
	if layout == crowded {
		if _, err := applyBare(ctx, s.cluster.Config, crowd(s.applied.Namespace, min(2*s.size, 2000))); err != nil {
			return err
		}
	}
	apply.dir = s.configuration
	// A run this short doubles when the server collects garbage during it, so the median needs more.
	rounds := 3 * s.repeats
	if s.size > 1000 && !s.thorough {
		rounds = s.repeats
	}
	return s.each(rounds, s.links.values, func(link string) error {
		if s.scenarios.has(noChange) {
			plan := command{tool: dynctl, dir: s.configuration, args: []string{"plan", "--detailed-exitcode"}}
			if err := s.timeCommand(ctx, layout, noChange, link, plan); err != nil {
				return err
			}
		}
		if s.scenarios.has(noChange) && s.uses(floor, s.size) {
			err := s.measure(figure{s.size, layout, noChange, floor}, link, func(a access) (sample, error) {
				return listBare(ctx, a.config, s.applied.Namespace)
			})
			if err != nil {
				return err
			}
		}
		if !s.scenarios.has(oneChange) {
			return nil
		}
		s.applied.Revision++
		if err := s.applied.Write(s.configuration); err != nil {
			return err
		}
		return s.timeCommand(ctx, layout, oneChange, link, apply)
	})
}

func (s *site) timeCommand(ctx context.Context, layout, scenario, link string, c command) error {
	return s.measure(figure{s.size, layout, scenario, c.tool}, link, func(a access) (sample, error) {
		c.kubeconfig = a.kubeconfig
		return s.execute(ctx, c)
	})
}

// measure records nothing for a scenario that was not asked for: such a run only prepares the next.
func (s *site) measure(f figure, link string, run func(access) (sample, error)) error {
	via := access{s.cluster.Kubeconfig, s.cluster.Config}
	if link == far {
		via = access{s.proxy.Kubeconfig, s.proxy.Config}
	}
	s.proxy.Clear()
	got, err := run(via)
	if err != nil || !s.scenarios.has(f.scenario) {
		return err
	}
	requests := s.proxy.Requests()
	got.requests = len(requests)
	got.written = len(requests.Where(func(r harness.Request) bool { return r.Writes() && !workload.IsBookkeeping(r.Name) }))
	s.results.add(f, link, got)
	fmt.Fprintf(os.Stderr, "%6d %-8s %-12s %-9s %-4s %s\n", f.size, f.layout, f.scenario, f.tool, link, seconds(got.Elapsed.Seconds()))
	return nil
}
