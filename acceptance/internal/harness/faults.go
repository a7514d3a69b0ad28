package harness

import (
	"crypto/tls"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Fault handles a request in the proxy's place. forward passes it to the API server.
type Fault func(w http.ResponseWriter, r *http.Request, forward http.Handler)

// Times is a hook for Intercept that breaks the first n matching requests.
func Times(n int, match func(Request) bool, fault Fault) func(Request) Fault {
	return func(r Request) Fault {
		if n == 0 || !match(r) {
			return nil
		}
		n--
		return fault
	}
}

// Status answers with an error of the API server's own form, and a Retry-After if the seconds are above zero.
func Status(code, retryAfterSeconds int) Fault {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if retryAfterSeconds > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(retryAfterSeconds))
		}
		answer(w, apierrors.NewGenericServerResponse(code, r.Method, schema.GroupResource{}, "", "injected fault", retryAfterSeconds, false).ErrStatus)
	}
}

// Expired answers as the server does when a list's continuation or a watch's version was compacted away.
func Expired() Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		answer(w, apierrors.NewResourceExpired("the requested version is too old").ErrStatus)
	}
}

func answer(w http.ResponseWriter, status metav1.Status) {
	status.APIVersion, status.Kind = "v1", "Status"
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status)
}

// Reset resets the client's connection before the server sees the request. Other requests on that
// connection break too.
func Reset() Fault {
	return func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
		conn := r.Context().Value(connKey{}).(*tls.Conn).NetConn().(*net.TCPConn)
		_ = conn.SetLinger(0)
		_ = conn.Close()
		panic(http.ErrAbortHandler)
	}
}

// LoseAnswer lets the server carry the request out, and then resets the connection.
func LoseAnswer() Fault {
	return func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		forward.ServeHTTP(httptest.NewRecorder(), r)
		Reset()(w, r, forward)
	}
}

// Before runs f and then forwards the request: the place for a rival's edit. If f kills the client,
// the request may or may not arrive; use Instead for that.
func Before(f func()) Fault {
	return func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		f()
		forward.ServeHTTP(w, r)
	}
}

// Instead runs f, such as a Process's Kill, and drops the request.
func Instead(f func()) Fault {
	return func(http.ResponseWriter, *http.Request, http.Handler) {
		f()
		panic(http.ErrAbortHandler)
	}
}

// After runs f when the server has carried the request out and the client does not know yet.
// It holds the whole answer back, so it does not suit a watch.
func After(f func()) Fault {
	return func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		held := httptest.NewRecorder()
		forward.ServeHTTP(held, r)
		f()
		for name, values := range held.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(held.Code)
		_, _ = held.Body.WriteTo(w)
	}
}
