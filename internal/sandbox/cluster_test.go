package sandbox

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
}

func TestControlPlane(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	c, err := Start(ctx, Options{Progress: os.Stderr})
	check(t, err)
	defer c.Stop()
	admin, err := newAPI(c.Config)
	check(t, err)
	const core, graphs = "/api/v1/namespaces/default/", "/apis/nvidia.com/v1beta1/namespaces/default/dynamographdeployments"
	create := func(path, body string) string {
		var made struct{ Metadata struct{ UID string } }
		check(t, admin.call(ctx, http.MethodPost, path, []byte(body), &made))
		return made.Metadata.UID
	}
	awaitGone := func(path string) {
		check(t, poll(ctx, "deletion of "+path, func(ctx context.Context) error {
			if err := admin.call(ctx, http.MethodGet, path, nil, nil); err != nil && strings.Contains(err.Error(), "404") {
				return nil
			}
			return errors.New("still there")
		}))
	}

	// A pod can be created, and goes with the graph that owns it. A claim loses its finalizer.
	uid := create(graphs, `{"apiVersion":"nvidia.com/v1beta1","kind":"DynamoGraphDeployment","metadata":{"name":"g"},"spec":{}}`)
	create(core+"pods", fmt.Sprintf(`{"metadata":{"name":"p","ownerReferences":[{"apiVersion":"nvidia.com/v1beta1",
		"kind":"DynamoGraphDeployment","name":"g","uid":%q}]},"spec":{"containers":[{"name":"main","image":"x"}]}}`, uid))
	create(core+"persistentvolumeclaims", `{"metadata":{"name":"c"},"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}}}}`)
	check(t, admin.call(ctx, http.MethodDelete, graphs+"/g", nil, nil))
	check(t, admin.call(ctx, http.MethodDelete, core+"persistentvolumeclaims/c", nil, nil))
	awaitGone(core + "pods/p")
	awaitGone(core + "persistentvolumeclaims/c")

	// A service account is known but has no rights; a stranger gets into neither server.
	create(core+"serviceaccounts", `{"metadata":{"name":"s"}}`)
	var issued struct{ Status struct{ Token string } }
	check(t, admin.call(ctx, http.MethodPost, core+"serviceaccounts/s/token", []byte(`{}`), &issued))
	for token, status := range map[string]string{issued.Status.Token: "403", "": "401"} {
		config := rest.CopyConfig(c.Config)
		config.BearerToken = token
		user, err := newAPI(config)
		check(t, err)
		wantError(t, user.call(ctx, http.MethodGet, core+"secrets", nil, nil), status)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(c.Config.CAData)
	_, err = tls.Dial("tcp", hostPort(c.etcdPort), &tls.Config{RootCAs: roots, MaxVersion: tls.VersionTLS12})
	wantError(t, err, "remote error: tls")

	check(t, c.RestartAPIServer(ctx))
	check(t, admin.call(ctx, http.MethodGet, core+"serviceaccounts/s", nil, nil))

	processes := c.processes
	c.Stop()
	for _, p := range processes {
		if p.alive() {
			t.Errorf("%s survived Stop", p.Name)
		}
	}
}
