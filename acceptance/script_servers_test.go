package acceptance

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"dynctl/acceptance/internal/harness"
)

// The script commands that start a server on loopback. script_commands_test.go describes them.

func requestsCommand(e *harness.Env, ts *testscript.TestScript, negated bool, args []string) {
	scriptUsage(ts, negated, args, 2)
	proxy, _ := e.Proxy()
	stdout, stderr := scriptDynctl(ts, args[0], append(args[1:], "--kubeconfig", proxy.Kubeconfig)...)
	var out strings.Builder
	for _, r := range proxy.Requests() {
		effect := "read"
		if r.Writes() {
			effect = "write"
		} else if r.DryRun {
			effect = "dry"
		}
		fmt.Fprintf(&out, "%s %s %s/%s %s\n", effect, r.Verb, r.Resource, r.Name, r.Path)
	}
	scriptPrint(ts, out.String(), stdout+stderr)
}

func racingCommand(e *harness.Env, ts *testscript.TestScript, negated bool, args []string) {
	scriptUsage(ts, negated, args, 5)
	rival, own := aroundDashes(args[2:])
	proxy, _ := e.Proxy()
	raced := make(chan harness.Result, 1)
	proxy.Intercept(harness.Times(1, func(r harness.Request) bool { return r.Writes() && r.Name == args[1] },
		harness.Before(func() { raced <- e.Kubectl(rival...) })))
	stdout, stderr := scriptDynctl(ts, args[0], append(own, "--kubeconfig", proxy.Kubeconfig)...)
	select {
	case result := <-raced:
		result.Exits(0)
	default:
		ts.Fatalf("dynctl never wrote to %s", args[1])
	}
	scriptPrint(ts, stdout, stderr)
}

func webhookCommand(e *harness.Env, ts *testscript.TestScript, negated bool, args []string) {
	scriptUsage(ts, negated, args, 1)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review struct{ Request struct{ UID, Name string } }
		_ = json.NewDecoder(r.Body).Decode(&review)
		response := map[string]any{"uid": review.Request.UID, "allowed": true}
		if review.Request.Name == "settings" {
			response["patchType"], response["patch"] = "JSONPatch", []byte(args[0])
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
	}))
	ts.Defer(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	e.Apply("harness", fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: $NS}
webhooks:
- name: settings.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {url: %q, caBundle: %q}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NS}}
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE]}]
`, server.URL, base64.StdEncoding.EncodeToString(authority)))
}

func closedPortCommand(_ *harness.Env, ts *testscript.TestScript, negated bool, args []string) {
	scriptUsage(ts, negated, args, 1)
	server := httptest.NewServer(nil)
	server.Close()
	ts.Setenv(args[0], server.URL[strings.LastIndex(server.URL, ":")+1:])
}
