package acceptance

import (
	"net/http"
	"testing"

	"dynctl/acceptance/internal/harness"
)

// Other tests trust the proxy's log and faults, so they are held here against a client that is not ours.
func TestProxyRecordsAndBreaksRequests(t *testing.T) {
	t.Parallel()
	proxy, e := harness.New(t, harness.Default).Proxy()
	create := func(name string, flags ...string) harness.Result {
		e.Write("object.json", `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"`+name+`"}}`)
		return e.Kubectl(append([]string{"create", "--validate=false", "-f", "object.json"}, flags...)...)
	}

	writes := proxy.Record(func() {
		create("dry", "--dry-run=server").Exits(0)
		create("plain").Exits(0)
	}).Where(harness.Request.Writes)
	if len(writes) != 1 || writes[0].Name != "plain" || writes[0].Resource != "configmaps" || writes[0].Status != http.StatusCreated {
		t.Fatalf("want one create of plain, got %v", writes)
	}

	for _, c := range []struct {
		name   string
		fault  harness.Fault
		code   int
		stored bool
	}{
		{"throttled", harness.Status(http.StatusTooManyRequests, 1), 0, true},
		{"refused", harness.Status(http.StatusForbidden, 0), 1, false},
		{"expired", harness.Expired(), 1, false},
		{"reset", harness.Reset(), 1, false},
		{"lost", harness.LoseAnswer(), 1, true},
		{"dropped", harness.Instead(func() {}), 1, false},
		{"held", harness.After(func() {}), 0, true},
	} {
		proxy.Intercept(harness.Times(1, harness.Request.Writes, c.fault))
		create(c.name).Exits(c.code)
		if stored := e.Exists(harness.ConfigMap, c.name); stored != c.stored {
			t.Errorf("%s: stored is %t, want %t", c.name, stored, c.stored)
		}
	}
}

func TestFlavoursServeTheirGraphVersions(t *testing.T) {
	t.Parallel()
	for flavour, want := range map[harness.Flavour]string{
		harness.Compact: "v1beta1", harness.Beta: "v1beta1", harness.Alpha: "v1alpha1", harness.Unmodified: "v1alpha1 v1beta1",
	} {
		t.Run(string(flavour), func(t *testing.T) {
			got := harness.New(t, flavour).Kubectl("get", "crd", "dynamographdeployments.nvidia.com", "-o", "jsonpath={.spec.versions[*].name}").Exits(0)
			if got.Stdout != want {
				t.Errorf("versions are %q, want %q", got.Stdout, want)
			}
		})
	}
}
