// Package engine is the only code that talks to a cluster: it reads, locks,
// keeps the ledger, writes, waits and watches. What to do is decided by package
// plan, and it knows kinds only through the providers' contract.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/rest"

	"dynctl/engine/internal/api"
	"dynctl/plan"
	"dynctl/providers"
)

const defaultParallelism = 32

// Cluster is a connection to one cluster.
type Cluster struct {
	client      *api.Client
	registry    *providers.Registry
	parallelism int
}

// Connect prepares a connection. parallelism bounds the requests in flight; 0
// is the default.
func Connect(config *rest.Config, registry *providers.Registry, parallelism int) (*Cluster, error) {
	client, err := api.New(config)
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	return &Cluster{client, registry, cmp.Or(parallelism, defaultParallelism)}, nil
}

// Request is a configuration, and how to plan it.
type Request struct {
	Stack *providers.Stack
	// Secrets is the configuration's sensitive text.
	Secrets []string
	Options plan.Options
}

func (r Request) identity() plan.Identity {
	return plan.Identity{Name: r.Stack.Name, Namespace: r.Stack.Namespace}
}

// each calls f for the items in parallel. Once the context ends or a call
// fails it starts no more, lets the others finish, and returns the first error.
func each[T any](ctx context.Context, parallelism int, items []T, f func(T) error) error {
	var next atomic.Int64
	var first atomic.Pointer[error]
	var workers sync.WaitGroup
	for range min(parallelism, len(items)) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(items)) && first.Load() == nil; i = next.Add(1) - 1 {
				err := context.Cause(ctx)
				if err == nil {
					err = f(items[i])
				}
				if err != nil {
					first.CompareAndSwap(nil, &err)
				}
			}
		})
	}
	workers.Wait()
	if err := first.Load(); err != nil {
		return *err
	}
	return nil
}

// together runs functions at once, and returns the earliest one's error.
func together(functions ...func() error) error {
	errs := make([]error, len(functions))
	var group sync.WaitGroup
	for i, f := range functions {
		group.Go(func() { errs[i] = f() })
	}
	group.Wait()
	return cmp.Or(errs...)
}
