package harness

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"dynctl/internal/sandbox"
)

// Proxy stands between a client and an API server, on loopback, speaking TLS and HTTP/2 as the server
// does. It records requests, and can delay or break them.
type Proxy struct {
	// Kubeconfig reaches the cluster through the proxy, with the rights of the proxy's upstream access.
	Kubeconfig string
	// Config is the same for client-go.
	Config *rest.Config

	server  *httptest.Server
	forward http.Handler

	mu             sync.Mutex
	requests       []*Request
	latency        time.Duration
	inFlight, peak int

	hookMu sync.Mutex
	hook   func(Request) Fault
}

// Request is one request as the API server would understand it.
type Request struct {
	Method, Path string
	Query        url.Values
	Body         []byte
	Time         time.Time
	// Verb is RBAC's: get, list, watch, create, update, patch, delete or deletecollection.
	Verb string
	// Resource is empty for discovery. Name is also set for a create whose body is JSON.
	Group, Resource, Subresource, Namespace, Name string
	DryRun                                        bool
	// Status is the API server's answer: zero if it was not asked, or has not answered yet.
	Status int
}

// Writes tells whether the request, if it succeeds, stores something.
func (r Request) Writes() bool {
	review := r.Group == "authorization.k8s.io" || r.Group == "authentication.k8s.io"
	return r.Method != http.MethodGet && !r.DryRun && !review
}

func (r Request) String() string {
	return strings.TrimSuffix(r.Method+" "+r.Path+"?"+r.Query.Encode(), "?")
}

// Requests print one to a line.
type Requests []Request

// Where keeps the requests that match.
func (list Requests) Where(match func(Request) bool) Requests {
	return slices.DeleteFunc(slices.Clone(list), func(r Request) bool { return !match(r) })
}

func (list Requests) String() string {
	var text strings.Builder
	for _, r := range list {
		text.WriteString("\n  " + r.String())
	}
	return text.String()
}

// Proxy starts a proxy in front of the Env's current kubeconfig, and returns it with a copy of the Env
// whose commands go through it.
func (e *Env) Proxy() (*Proxy, *Env) {
	e.T.Helper()
	upstream, err := connect(e.vars["KUBECONFIG"], Default)
	Check(e.T, err)
	p, err := StartProxy(upstream.Config, e.T.TempDir())
	Check(e.T, err)
	e.T.Cleanup(p.Close)
	return p, e.Using(p.Kubeconfig)
}

type (
	connKey    struct{}
	requestKey struct{}
)

// StartProxy starts a proxy outside a test, and writes its kubeconfig into dir.
func StartProxy(upstream *rest.Config, dir string) (*Proxy, error) {
	target, err := url.Parse(upstream.Host)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(upstream)
	if err != nil {
		return nil, err
	}
	quiet := log.New(io.Discard, "", 0)
	p := &Proxy{Kubeconfig: filepath.Join(dir, "kubeconfig")}
	p.forward = &httputil.ReverseProxy{
		Transport: transport, ErrorLog: quiet,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("Authorization")
		},
		ModifyResponse: func(response *http.Response) error {
			p.mu.Lock()
			defer p.mu.Unlock()
			response.Request.Context().Value(requestKey{}).(*Request).Status = response.StatusCode
			return nil
		},
	}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.server.EnableHTTP2, p.server.Config.ErrorLog = true, quiet
	p.server.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, connKey{}, conn)
	}
	p.Config = &rest.Config{BearerToken: rand.Text(), QPS: -1}
	p.server.StartTLS()
	p.Config.Host = p.server.URL
	p.Config.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	if err := sandbox.WriteKubeconfig(p.Kubeconfig, p.Config); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Close stops the proxy, and does not wait for watches to end.
func (p *Proxy) Close() { _ = p.server.Config.Close() }

// Disconnect drops every open connection, watches included.
func (p *Proxy) Disconnect() { p.server.CloseClientConnections() }

// SetLatency adds a round trip's delay to each request.
func (p *Proxy) SetLatency(roundTrip time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latency = roundTrip
}

// Intercept asks hook about each request; a nil Fault, or a nil hook, lets it pass. Calls to hook never
// overlap, so it may count without a lock. The Faults that it returns do run in parallel.
func (p *Proxy) Intercept(hook func(Request) Fault) {
	p.hookMu.Lock()
	defer p.hookMu.Unlock()
	p.hook = hook
}

// Requests returns those since the last Clear, in order of arrival.
func (p *Proxy) Requests() Requests {
	p.mu.Lock()
	defer p.mu.Unlock()
	list := make(Requests, len(p.requests))
	for i, r := range p.requests {
		list[i] = *r
	}
	return list
}

// PeakInFlight is the most requests that were open at once since the last Clear.
func (p *Proxy) PeakInFlight() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.peak
}

// Clear forgets the requests so far.
func (p *Proxy) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests, p.peak = nil, 0
}

// Record returns the requests that arrive while f runs.
func (p *Proxy) Record(f func()) Requests {
	p.Clear()
	f()
	return p.Requests()
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	// The proxy lends its upstream's rights, so it must not serve everyone on the machine.
	if r.Header.Get("Authorization") != "Bearer "+p.Config.BearerToken {
		http.Error(w, "wrong token", http.StatusUnauthorized)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	request := describe(r, body)
	logged := request
	r = r.WithContext(context.WithValue(r.Context(), requestKey{}, &logged))
	r.Body = io.NopCloser(bytes.NewReader(body))

	p.mu.Lock()
	p.requests = append(p.requests, &logged)
	p.inFlight++
	p.peak = max(p.peak, p.inFlight)
	latency := p.latency
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.inFlight--
	}()

	time.Sleep(latency)
	if fault := p.faultFor(request); fault != nil {
		fault(w, r, p.forward)
		return
	}
	p.forward.ServeHTTP(w, r)
}

func (p *Proxy) faultFor(request Request) Fault {
	p.hookMu.Lock()
	defer p.hookMu.Unlock()
	if p.hook == nil {
		return nil
	}
	return p.hook(request)
}

func describe(r *http.Request, body []byte) Request {
	d := Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), Body: body, Time: time.Now()}
	var parts []string
	switch all := strings.Split(strings.Trim(d.Path, "/"), "/"); {
	case all[0] == "api" && len(all) > 2:
		parts = all[2:]
	case all[0] == "apis" && len(all) > 3:
		d.Group, parts = all[1], all[3:]
	}
	if len(parts) > 2 && parts[0] == "namespaces" {
		d.Namespace, parts = parts[1], parts[2:]
	}
	parts = append(parts, "", "", "")
	d.Resource, d.Name, d.Subresource = parts[0], parts[1], parts[2]

	d.Verb = map[string]string{"GET": "get", "POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}[d.Method]
	switch collection := d.Resource != "" && d.Name == ""; {
	case d.Query.Get("watch") == "true" || d.Query.Get("watch") == "1":
		d.Verb = "watch"
	case collection && d.Verb == "get":
		d.Verb = "list"
	case collection && d.Verb == "delete":
		d.Verb = "deletecollection"
	}

	// A create names its object in the body, and a delete says there that it is a dry run.
	var sent struct {
		Metadata struct{ Name string }
		DryRun   []string
	}
	if (d.Method == http.MethodPost || d.Method == http.MethodDelete) && json.Unmarshal(body, &sent) == nil && d.Name == "" {
		d.Name = sent.Metadata.Name
	}
	d.DryRun = d.Query.Has("dryRun") || len(sent.DryRun) > 0
	return d
}
