package api

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"dynctl/plan"
	"dynctl/providers"
)

// Mirror is a collection kept current by one watch.
type Mirror struct {
	at       Ref
	informer cache.SharedIndexInformer
	failure  atomic.Pointer[error]
}

// Informers would log each retry; Err reports those.
var silenceLogs = sync.OnceFunc(func() { klog.SetLogger(logr.Discard()) })

// Mirror follows a collection, or one named object, until the context ends.
// changed gets an object's old and new body; either may be nil.
func (c *Client) Mirror(ctx context.Context, at Ref, selector string, changed func(before, after providers.Body)) (*Mirror, error) {
	silenceLogs()
	client, err := dynamic.NewForConfigAndClient(c.config, c.http)
	if err != nil {
		return nil, err
	}
	collection := client.Resource(schema.GroupVersionResource{Group: at.Group, Version: at.Version, Resource: at.Plural}).Namespace(at.Namespace)
	narrow := func(o metav1.ListOptions) metav1.ListOptions {
		if o.LabelSelector = selector; at.Name != "" {
			o.FieldSelector = "metadata.name=" + at.Name
		}
		return o
	}
	m := &Mirror{at: at}
	m.informer = cache.NewSharedIndexInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			list, err := collection.List(ctx, narrow(o))
			if err != nil {
				m.failure.Store(&err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) {
			w, err := collection.Watch(ctx, narrow(o))
			// An older server refuses a streamed list, and the informer falls back.
			if err == nil || o.SendInitialEvents == nil || !apierrors.IsInvalid(err) {
				m.failure.Store(&err)
			}
			return w, err
		},
	}, &unstructured.Unstructured{}, 0, nil)
	_, err = m.informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(o any) { changed(nil, bodyOf(o)) },
		UpdateFunc: func(before, after any) { changed(bodyOf(before), bodyOf(after)) },
		DeleteFunc: func(o any) { changed(bodyOf(o), nil) },
	})
	go m.informer.RunWithContext(ctx)
	return m, err
}

func bodyOf(o any) providers.Body {
	if missed, ok := o.(cache.DeletedFinalStateUnknown); ok {
		o = missed.Obj
	}
	if u, ok := o.(*unstructured.Unstructured); ok {
		return u.Object
	}
	return nil
}

// Synced reports whether the first list has arrived.
func (m *Mirror) Synced() bool { return m.informer.HasSynced() }

// Err is why the mirror cannot follow the server at present, or nil.
func (m *Mirror) Err() error {
	last := m.failure.Load()
	if last == nil {
		return nil
	}
	if status := (*apierrors.StatusError)(nil); errors.As(*last, &status) {
		return &Error{Code: int(status.ErrStatus.Code), Message: status.ErrStatus.Message}
	}
	return *last
}

// Body returns an object, or nil. It must not be changed.
func (m *Mirror) Body(name string) providers.Body {
	o, _, _ := m.informer.GetStore().GetByKey(cache.NewObjectName(m.at.Namespace, name).String())
	return bodyOf(o)
}

// Bodies returns all objects, in no order.
func (m *Mirror) Bodies() []providers.Body {
	var out []providers.Body
	for _, o := range m.informer.GetStore().List() {
		out = append(out, bodyOf(o))
	}
	return out
}

// Live is Body for the planner.
func (m *Mirror) Live(name string) (*plan.Live, error) {
	body := m.Body(name)
	if body == nil {
		return nil, nil
	}
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	return m.at.decode(data)
}
