// Package operator stands in for the Dynamo 1.2.0 operator on a real API server: its conversion and
// admission webhooks, and its controllers. It runs no pods; a test says whether they come up.
// It shares no code with dynctl, and follows recordings of the real operator.
package operator

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
)

const (
	manager        = "manager"
	serviceAccount = "system:serviceaccount:dynamo-system:dynamo-operator"
	retryDelay     = 50 * time.Millisecond
)

var (
	graphs   = schema.GroupVersionResource{Group: "nvidia.com", Version: "v1beta1", Resource: "dynamographdeployments"}
	children = graphs.GroupVersion().WithResource("dynamocomponentdeployments")
	adapters = graphs.GroupVersion().WithResource("dynamographdeploymentscalingadapters")
	models   = schema.GroupVersionResource{Group: "nvidia.com", Version: "v1alpha1", Resource: "dynamomodels"}
	claims   = schema.GroupVersionResource{Version: "v1", Resource: "persistentvolumeclaims"}
)

// Mode is how the operator treats one namespace.
type Mode int

const (
	// Running brings new pods up at once.
	Running Mode = iota
	// Held keeps new pods unready, so that a rollout stays in progress.
	Held
	// Failing makes every graph fail to reconcile, with FailureMessage.
	Failing
	// Paused runs the webhooks but no controller, so that status goes stale. Settle still works.
	Paused
)

// FailureMessage is the Ready condition's message under Failing.
const FailureMessage = "failed to reconcile the resources: the scheduler is out of order"

// Operator is a running stand-in.
type Operator struct {
	client     dynamic.Interface
	server     *httptest.Server
	queue      workqueue.TypedDelayingInterface[string]
	cancel     context.CancelFunc
	running    sync.WaitGroup
	namespaces sync.Map
}

type namespace struct {
	sync.Mutex
	mode Mode
}

// Start installs the webhooks and runs the controllers. The configuration must be an administrator's,
// and the Dynamo CRDs must be established; kinds that serve one version get no conversion.
func Start(ctx context.Context, config *rest.Config) (*Operator, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	config.Impersonate = rest.ImpersonationConfig{UserName: serviceAccount, Groups: []string{"system:masters"}}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	background, cancel := context.WithCancel(context.WithoutCancel(ctx))
	o := &Operator{client: client, server: serveWebhooks(), queue: workqueue.NewTypedDelayingQueue[string](), cancel: cancel}
	if err = o.install(ctx); err == nil {
		err = retry(ctx, func() error { return o.probe(ctx) })
	}
	if err != nil {
		o.Stop()
		return nil, fmt.Errorf("start the operator stand-in: %w", err)
	}
	for _, resource := range []schema.GroupVersionResource{graphs, children, adapters, models} {
		o.running.Go(func() { o.watch(background, resource) })
		o.running.Go(func() { o.work(background) })
	}
	return o, nil
}

// Stop ends the controllers and webhooks. The webhooks stay registered, as after a crash.
func (o *Operator) Stop() {
	o.cancel()
	o.queue.ShutDown()
	o.running.Wait()
	o.server.Close()
}

// Set changes a namespace's mode. No write made under the earlier mode follows its return.
func (o *Operator) Set(name string, mode Mode) {
	ns := o.namespace(name)
	ns.Lock()
	defer ns.Unlock()
	ns.mode = mode
	o.queue.Add(name)
}

// Settle reconciles a namespace until there is nothing left to write.
func (o *Operator) Settle(ctx context.Context, name string) error {
	ns := o.namespace(name)
	ns.Lock()
	defer ns.Unlock()
	return retry(ctx, func() error {
		for range 20 {
			p := pass{client: o.client, namespace: name, mode: ns.mode}
			if err := p.run(ctx); err != nil || !p.wrote {
				return err
			}
		}
		return errors.New("the operator stand-in does not come to rest")
	})
}

func (o *Operator) namespace(name string) *namespace {
	ns, _ := o.namespaces.LoadOrStore(name, &namespace{})
	return ns.(*namespace)
}

func retry(ctx context.Context, attempt func() error) error {
	deadline := time.Now().Add(time.Minute)
	for {
		err := attempt()
		if err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(retryDelay)
	}
}

// watch queues the namespace of every change. A new watch starts with all that exists, so none is lost.
func (o *Operator) watch(ctx context.Context, resource schema.GroupVersionResource) {
	for ; ctx.Err() == nil; time.Sleep(retryDelay) {
		w, err := o.client.Resource(resource).Watch(ctx, metav1.ListOptions{})
		if err != nil {
			continue
		}
		for event := range w.ResultChan() {
			if changed, ok := event.Object.(*unstructured.Unstructured); ok {
				o.queue.Add(changed.GetNamespace())
			}
		}
	}
}

func (o *Operator) work(ctx context.Context) {
	for {
		name, stopped := o.queue.Get()
		if stopped {
			return
		}
		ns := o.namespace(name)
		ns.Lock()
		if p := (pass{client: o.client, namespace: name, mode: ns.mode}); ns.mode != Paused && p.run(ctx) != nil {
			o.queue.AddAfter(name, 4*retryDelay)
		}
		ns.Unlock()
		o.queue.Done(name)
	}
}
