package cli

import (
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"dynctl/engine"
	"dynctl/plan"
)

// watchMetrics counts what watch reports.
type watchMetrics struct {
	address     string
	events      *prometheus.CounterVec
	drifted, up prometheus.Gauge
	healthy     atomic.Bool

	mu      sync.Mutex
	objects map[string]bool
}

func serveMetrics(address string, stack plan.Identity) (*watchMetrics, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--metrics-addr: %w", err)
	}
	labels := prometheus.Labels{"stack": stack.Name, "namespace": stack.Namespace}
	m := &watchMetrics{
		address: listener.Addr().String(), objects: map[string]bool{},
		events:  prometheus.NewCounterVec(prometheus.CounterOpts{Name: "dynctl_watch_events_total", Help: "Events reported, by type.", ConstLabels: labels}, []string{"type"}),
		drifted: prometheus.NewGauge(prometheus.GaugeOpts{Name: "dynctl_drifted_objects", Help: "Objects that differ from the last apply.", ConstLabels: labels}),
		up:      prometheus.NewGauge(prometheus.GaugeOpts{Name: "dynctl_watch_up", Help: "1 while every watch follows the API server.", ConstLabels: labels}),
	}
	for _, kind := range []string{"drift", "resolved", "reverted", "warning", "disconnected"} {
		m.events.WithLabelValues(kind)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.events, m.drifted, m.up, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if !m.healthy.Load() {
			http.Error(w, "not following the API server", http.StatusServiceUnavailable)
			return
		}
		_, _ = w.Write([]byte("ok\n"))
	})
	go func() { _ = (&http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}).Serve(listener) }()
	return m, nil
}

// observe does nothing on a nil receiver, which is metrics switched off.
func (m *watchMetrics) observe(e engine.Event) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.events.WithLabelValues(e.Type).Inc()
	switch e.Type {
	case "ready":
		m.healthy.Store(true)
		m.up.Set(1)
	case "disconnected":
		m.healthy.Store(false)
		m.up.Set(0)
	case "drift":
		m.objects[e.Message] = true
	case "resolved":
		delete(m.objects, e.Message)
	}
	m.drifted.Set(float64(len(m.objects)))
}
