// Package api makes requests to a Kubernetes API server, and retries those that
// may be retried. It decodes answers straight into plan.Live, which is several
// times cheaper than client-go's unstructured objects.
package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
)

const (
	attempts       = 8
	longestPause   = 4 * time.Second
	longestRequest = 70 * time.Second
)

// Client talks to one server.
type Client struct {
	// Server is the server's URL.
	Server string

	config *rest.Config
	http   *http.Client
	// reached is set by the first answer. Until then a connection that fails
	// means a wrong address, not a passing fault.
	reached atomic.Bool
	// skew is the server's clock less ours.
	skew atomic.Int64
}

// New makes a client. It sends nothing.
func New(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	config.Dial = (&net.Dialer{Timeout: 10 * time.Second, KeepAlive: 30 * time.Second}).DialContext
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	if ip := net.ParseIP(server.Hostname()); ip != nil && ip.IsLoopback() {
		config.DisableCompression = true // it only costs time there
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	server.User = nil
	return &Client{Server: strings.TrimSuffix(server.String(), "/"), config: config, http: client}, nil
}

// Now is the time on the server's clock, to the second.
func (c *Client) Now() time.Time { return time.Now().Add(time.Duration(c.skew.Load())) }

type request struct {
	method, path        string
	query               url.Values
	contentType, accept string
	body                []byte
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// do sends a request and hands a successful answer to read, which must not keep
// it. Writes are safe to repeat because each carries a precondition.
func (c *Client) do(ctx context.Context, r request, read func([]byte) error) error {
	buffer, _ := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	for attempt := 1; ; attempt++ {
		buffer.Reset()
		pause, err := c.once(ctx, r, buffer)
		if err == nil {
			return read(buffer.Bytes())
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if attempt == attempts || !c.passing(err) {
			return err
		}
		backoff := min(longestPause, 25*time.Millisecond<<attempt)
		if err := Sleep(ctx, max(pause, backoff/2+rand.N(backoff/2))); err != nil {
			return err
		}
	}
}

// once returns the server's Retry-After with an error.
func (c *Client) once(ctx context.Context, r request, into *bytes.Buffer) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, longestRequest)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, r.method, c.Server+r.path, bytes.NewReader(r.body))
	if err != nil {
		return 0, err
	}
	req.URL.RawQuery = r.query.Encode()
	req.Header.Set("Accept", strings.TrimPrefix(r.accept+",application/json", ","))
	if r.contentType != "" {
		req.Header.Set("Content-Type", r.contentType)
	}
	response, err := c.http.Do(req)
	if err == nil {
		defer response.Body.Close()
		c.reached.Store(true)
		if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
			c.skew.Store(int64(time.Until(date)))
		}
		_, err = io.Copy(into, response.Body)
	}
	if err != nil {
		if inner := (*url.Error)(nil); errors.As(err, &inner) {
			err = inner.Err
		}
		return 0, fmt.Errorf("cannot reach the cluster at %s: %w", c.Server, err)
	}
	if response.StatusCode/100 == 2 {
		return 0, nil
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return time.Duration(min(seconds, 60)) * time.Second, statusError(response.StatusCode, into.Bytes(), c.Server)
}

// passing reports whether trying again may help.
func (c *Client) passing(err error) bool {
	if status := (*Error)(nil); errors.As(err, &status) {
		return status.Code == http.StatusTooManyRequests || status.Code >= 500 && status.Code != http.StatusNotImplemented && !status.BadSchema()
	}
	if c.reached.Load() {
		return true
	}
	var op *net.OpError
	text := err.Error()
	return (!errors.As(err, &op) || op.Op != "dial") && !errors.Is(err, context.DeadlineExceeded) &&
		!strings.Contains(text, "tls:") && !strings.Contains(text, "TLS") && !strings.Contains(text, "getting credentials") && !strings.Contains(text, "HTTP response to HTTPS")
}

// Sleep pauses, unless the context ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
