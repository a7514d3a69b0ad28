package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"dynctl/engine/internal/api"
	"dynctl/engine/internal/ledger"
	"dynctl/plan"
	"dynctl/providers"
)

// survey is one reading of everything that a plan depends on.
type survey struct {
	*Cluster
	Request
	facts  *facts
	ledger *ledger.Ledger
	// ledgerDenied is why the ledger could not be read.
	ledgerDenied error
	// namespace is nil if the stack's is missing or may not be read.
	namespace   *plan.Live
	noNamespace bool
	// ordered holds the declared subjects in the stack's order, then the rest.
	ordered []*subject
}

type subject struct {
	plan.Subject
	// at is where the object is read, if it is served.
	at     api.Ref
	served bool
	// problem is why a declared object cannot be rendered for this cluster.
	problem error
}

func (c *Cluster) survey(ctx context.Context, r Request) (*survey, error) {
	s := &survey{Cluster: c, Request: r}
	if err := s.readStack(ctx); err != nil {
		return nil, err
	}
	if err := s.gather(); err != nil {
		return nil, err
	}
	lookups := s.lookups()
	if err := together(func() error { return s.readObjects(ctx) }, func() error { return c.look(ctx, s.facts, lookups) }); err != nil {
		return nil, err
	}
	s.render()
	return s, nil
}

// readStack reads the catalog, the ledger and the namespace.
func (s *survey) readStack(ctx context.Context) error {
	return together(func() error {
		catalog, err := s.client.Discover(ctx)
		s.facts = &facts{kinds: newKinds(catalog, s.registry, s.Stack.Objects), answers: map[providers.Lookup]answer{}, subjects: map[providers.Key]*subject{}}
		return err
	}, func() (err error) {
		if s.ledger, err = ledger.Load(ctx, s.client, s.identity()); api.Denied(err) {
			s.ledgerDenied, err = err, nil
		}
		return err
	}, func() (err error) {
		s.namespace, err = s.client.Get(ctx, api.Ref{Resource: api.Namespaces, Name: s.Stack.Namespace}, api.Read{})
		if s.noNamespace = err == nil && s.namespace == nil; api.Denied(err) {
			return nil
		}
		return err
	})
}

func (s *survey) add(key providers.Key, o *providers.Object, apiVersions ...string) *subject {
	sub := &subject{Subject: plan.Subject{Key: key, Kind: s.registry.Kind(key), Object: o, Record: s.ledger.Records[key]}}
	var r api.Resource
	r, sub.served = s.facts.kinds.readable(key, apiVersions...)
	sub.at = refTo(r, key)
	s.facts.subjects[key], s.ordered = sub, append(s.ordered, sub)
	return sub
}

// gather makes a subject of everything that is declared or recorded.
func (s *survey) gather() error {
	k := s.facts.kinds
	reserved := ledger.Ref(s.identity())
	for _, o := range s.Stack.Objects {
		versions := versionsOf(o)
		r, err := k.writable(o.Key, versions...)
		if err == nil && !r.Namespaced && o.Key.Namespace != "" {
			o.Body, o.Key.Namespace = providers.NewPath("metadata", "namespace").With(o.Body, nil), ""
		}
		if first := s.facts.subjects[o.Key]; first != nil {
			return fmt.Errorf("%s and %s both make %s", first.Object.Address, o.Address, o.Key)
		}
		if o.Key.Namespace == reserved.Namespace && o.Key.Name == reserved.Name && (r == api.ConfigMaps || r == api.Leases) {
			return fmt.Errorf("%s makes %s, which is the name of the stack's ledger and lock", o.Address, o.Key)
		}
		if record := s.ledger.Records[o.Key]; record != nil && (s.inspecting() || slices.Contains(versions, record.APIVersion)) {
			versions = slices.Concat([]string{record.APIVersion}, versions)
		}
		s.add(o.Key, o, versions...).problem = err
	}
	for _, key := range slices.SortedFunc(maps.Keys(s.ledger.Records), providers.Key.Compare) {
		if s.facts.subjects[key] == nil {
			s.add(key, nil, s.ledger.Records[key].APIVersion)
		}
		if err := k.outage(key); err != nil && !s.facts.subjects[key].served {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

// inspecting reports whether the run looks only at what was applied before.
func (s *survey) inspecting() bool { return s.Options.DriftOnly || s.Options.Destroy }

func (s *survey) lookups() map[providers.Lookup]bool {
	out := map[providers.Lookup]bool{}
	for _, o := range s.Stack.Objects {
		asked := o.Lookups
		if o.Kind.Needs != nil && !s.inspecting() {
			asked = slices.Concat(asked, o.Kind.Needs(o.Body))
		}
		for _, l := range asked {
			if declared := s.facts.subjects[l.Key]; (declared == nil || declared.Object == nil) && !s.Options.Destroy {
				out[l] = true
			}
		}
	}
	return out
}

// readObjects reads each collection at once.
func (s *survey) readObjects(ctx context.Context) error {
	collections := map[api.Ref]map[string]*subject{}
	for _, sub := range s.ordered {
		at := sub.at
		if at.Name = ""; !sub.served || s.noNamespace && at.Namespace == s.Stack.Namespace {
			continue
		}
		if collections[at] == nil {
			collections[at] = map[string]*subject{}
		}
		collections[at][sub.Key.Name] = sub
	}
	var mu sync.Mutex
	var strays []*plan.Live
	err := each(ctx, s.parallelism, slices.Collect(maps.Keys(collections)), func(at api.Ref) error {
		found, err := s.readCollection(ctx, at, collections[at])
		if err != nil {
			return fmt.Errorf("reading %s: %w", at.Plural, err)
		}
		mu.Lock()
		defer mu.Unlock()
		strays = append(strays, found...)
		return nil
	})
	slices.SortFunc(strays, func(a, b *plan.Live) int { return providers.KeyOf(a.Body).Compare(providers.KeyOf(b.Body)) })
	for _, live := range strays {
		if key := providers.KeyOf(live.Body); s.facts.subjects[key] == nil {
			s.add(key, nil, providers.Field[string](live.Body, "apiVersion")).Live = live
		}
	}
	return err
}

// readCollection lists what carries the stack's label, so that other people's
// objects cost nothing, and then looks for whatever that did not find. It
// returns the labelled objects that were not asked for.
func (s *survey) readCollection(ctx context.Context, at api.Ref, wanted map[string]*subject) (strays []*plan.Live, err error) {
	found, err := s.client.List(ctx, at, api.Read{Selector: plan.StackLabel + "=" + s.Stack.Name})
	missing := make(map[string]bool, len(wanted))
	for name := range wanted {
		missing[name] = true
	}
	for _, live := range found {
		delete(missing, live.Meta("name"))
	}
	if err == nil || api.Denied(err) {
		var more []*plan.Live
		more, err = s.byName(ctx, at, missing, false)
		found = append(found, more...)
	}
	if err == nil {
		found, err = s.inAppliedVersion(ctx, s.facts.kinds, at, found, func(name, apiVersion string) bool {
			sub := wanted[name]
			return sub == nil || sub.Object == nil || s.inspecting() || slices.Contains(versionsOf(sub.Object), apiVersion)
		})
	}
	if api.Denied(err) {
		for name := range missing {
			wanted[name].Unreadable = err.Error()
		}
	} else if err != nil {
		return nil, err
	}
	for _, live := range found {
		if sub := wanted[live.Meta("name")]; sub == nil {
			strays = append(strays, live)
		} else {
			sub.Live, sub.Unreadable = live, ""
			sub.at.Resource, _ = s.facts.kinds.readable(sub.Key, providers.Field[string](live.Body, "apiVersion"))
		}
	}
	return strays, nil
}

// render gives each declared object its form for this cluster.
func (s *survey) render() {
	for _, sub := range s.ordered {
		o := sub.Object
		if o == nil {
			continue
		}
		versions := versionsOf(o)
		if read := sub.at.APIVersion(); (sub.Live != nil || sub.Unreadable != "") && slices.Contains(versions, read) {
			versions = []string{read}
		}
		r, err := s.facts.kinds.writable(o.Key, versions...)
		if sub.Body = o.Body; err == nil && o.Render != nil && !s.Options.Destroy {
			var body providers.Body
			if body, err = o.Render(r.APIVersion(), s.facts); err == nil {
				sub.Body = s.followingLive(sub, body)
			}
		}
		switch sub.problem = err; {
		case !s.inspecting() && err == nil:
			sub.at.Resource = r
		case s.Options.DriftOnly && (err != nil || sub.Live != nil && r != sub.at.Resource):
			sub.Object, sub.Body = nil, nil // the record alone says what was applied
		}
	}
}

// followingLive keeps the live values that derive from an object that may not be read.
func (s *survey) followingLive(sub *subject, body providers.Body) providers.Body {
	blind := slices.ContainsFunc(sub.Object.Inputs, func(key providers.Key) bool {
		input := s.facts.subjects[key]
		return input != nil && input.Unreadable != ""
	})
	if blind && sub.Live != nil {
		for _, p := range sub.Object.Follows {
			body = p.With(body, p.Get(sub.Live.Body))
		}
	}
	return body
}

// problems joins the reasons why chosen objects cannot be planned, each once.
func (s *survey) problems(steps []*plan.Step) error {
	var errs []error
	seen := map[string]bool{}
	for _, step := range steps {
		if err := s.facts.subjects[step.Key].problem; err != nil && !s.inspecting() && !seen[err.Error()] {
			seen[err.Error()] = true
			errs = append(errs, fmt.Errorf("%s: %s", step.Address, step.Redact(err.Error())))
		}
	}
	return errors.Join(errs...)
}
