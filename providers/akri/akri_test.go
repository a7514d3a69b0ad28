package akri

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"dynctl/providers"
	"dynctl/providers/internal/fixture"
	"dynctl/providers/kube"
)

var registry = providers.NewRegistry(New(), kube.New())

func TestRender(t *testing.T) {
	for _, o := range fixture.Golden(t, registry, "devices") {
		fixture.Malformed(t, registry, o.Body)
		if text := imported(t, o.Body); strings.Contains(text, "\npatch") || strings.Contains(text, "\nhandler") != (o.Key.Name == "custom") {
			t.Errorf("not typed:\n%s", text)
		}
	}
}

func TestFiltersTakeAkrisSpelling(t *testing.T) {
	render := func(filter string) providers.Body {
		return fixture.Render(t, registry, "device \"d\" {\nonvif {\nscopes {\n"+filter+"\n}\n}\n}")[0].Body
	}
	fixture.Equal(t, render(`items = ["a"]`), render(`include = ["a"]`))
	fixture.Equal(t, render("action = \"Exclude\"\nitems = [\"a\"]"), render(`exclude = ["a"]`))
}

// imported returns the first draft, which must render as body.
func imported(t *testing.T, body providers.Body) string {
	t.Helper()
	text := fixture.HCL(importDevice(body)[0])
	got := fixture.Render(t, registry, text)[0].Body
	if details := detailsPath.Get(body); sameDetails(detailsPath.Get(got), details) {
		got = detailsPath.With(got, details)
	}
	fixture.Equal(t, got, body)
	return text
}

func TestImportPatchesTheRest(t *testing.T) {
	for _, spec := range []string{
		`{discoveryHandler: {name: udev, discoveryDetails: "udevRules: [a]\nextra: 1"}, brokerProperties: {}}`,
		`{discoveryHandler: {name: onvif, discoveryProperties: [{name: a, valueFrom: {secretKeyRef: {name: s, key: k}}}]}}`,
		`{discoveryHandler: {name: x}, brokerSpec: {brokerPodSpec: {containers: [{name: a, image: i, resources: {limits: {cpu: 1000m}}}, {name: b, image: i}]}}}`,
		`{discoveryHandler: {name: x}, brokerSpec: {brokerJobSpec: {parallelism: 2, template: {spec: {containers: [{name: a, image: i}]}}}}}`,
		`{discoveryHandler: {name: x}, instanceServiceSpec: {type: NodePort, ports: [{name: a, port: 1}]}, configurationServiceSpec: {ports: [{name: a, port: 2}, {port: 3}]}}`,
	} {
		imported(t, fixture.Body(t, "{apiVersion: akri.sh/v0, kind: Configuration, metadata: {name: d, namespace: ns}, spec: "+spec+"}"))
	}
}

func TestUpstreamManifests(t *testing.T) {
	count := 0
	err := filepath.WalkDir(fixture.Upstream(t, "manifests/akri"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		body := fixture.File(t, path)[0]
		body["metadata"] = providers.Body{"name": providers.KeyOf(body).Name, "namespace": "ns"}
		text := imported(t, body)
		if count++; strings.Contains(text, "\nhandler") {
			t.Errorf("%s is not typed:\n%s", path, text)
		}
		// One file is a template that a test fills in.
		template, refused := strings.Contains(text, "ENV{{"), false
		for _, f := range check(body) {
			refused = refused || !f.Warning
		}
		if refused != template {
			t.Errorf("%s: %v", path, check(body))
		}
		return nil
	})
	if err != nil || count == 0 {
		t.Fatal(count, err)
	}
}

func TestBlockChecks(t *testing.T) {
	fixture.Diagnose(t, registry, `
device "none" {} # error: exactly one of the blocks
device "two" {
  onvif {}
  opcua {} # error: exactly one of the blocks
}
device "unrendered" {
  onvif {
    uuids {} # error: exactly one of include and exclude
    scopes { # error: or else items with its action
      action  = "Exclude"
      include = ["a"]
    }
  }
  broker {
    image         = "i"
    backoff_limit = 1 # error: needs kind = "job"
    env = {
      A = [1] # error: Invalid env
    }
    resources {
      limits = { memory = "8GB" } # error: Invalid quantity
    }
  }
}
device "rules" {
  name     = "a2345678901234567890123456789012345678901234567890123" # error: at most 52 characters
  capacity = 0 # warning: No capacity
  udev {
    rules = [
      "KERNEL==\"video0\"",
      "KERNAL==\"video0\"", # error: Did you mean "KERNEL"?
      "ACTION==\"add\"", # error: Rule 3 would crash
    ]
  }
  discovery_properties = {
    "a-b" = "x" # error: not a valid name
    pod   = field("metadata.name") # error: fieldRef is not a field
  }
  broker {
    image = "i"
    container_patch = {
      imagePulPolicy = "Always" # error: Did you mean "imagePullPolicy"?
    }
    pod_patch = {
      hostIPC = "yes" # error: must be true or false
    }
  }
  service "a" {
    port = 70000 # warning: Invalid port
  }
}
device "alone" {
  handler "debugecho" {} # warning: Did you mean "debugEcho"?
  service "a" { port = 80 } # warning: Service without a broker
}
device "again" {
  name      = "alone" # error: unique across namespaces
  namespace = "other"
  onvif {}
  lifecycle { ignore_changes = ["spec.capacty"] } # error: Did you mean "capacity"?
}
`)
}

func TestManifestChecks(t *testing.T) {
	for _, spec := range []string{
		`discoveryHandler: {} # error: name is required`,
		`discoveryHandler: {name: udev} # error: need udevRules`,
		`discoveryHandler: {name: udev, discoveryDetails: "udevRules: x"} # error: must be a list of strings`,
		`discoveryHandler: {name: udev, discoveryDetails: "udevRules: []"} # warning: No udev rule`,
		`discoveryHandler: {name: udev, discoveryDetails: "{udevRules: ['TAG==\"a\"'], permissions: x}"} # error: must be one of r, w`,
		`discoveryHandler: {name: udev, discoveryDetails: "{udevRules: ['TAG==\"a\"'], groupRecursive: 1}"} # error: true or false`,
		`discoveryHandler: {name: udev, discoveryDetails: "["} # error: not YAML`,
		`discoveryHandler: {name: udev, discoveryDetails: {udevRules: []}} # error: must be a string`,
		`discoveryHandler: {name: onvif, discoveryDetails: "scope: {}"} # warning: Did you mean "scopes"?`,
		`discoveryHandler: {name: onvif, discoveryDetails: "scopes: [a]"} # error: must be a map with items`,
		`discoveryHandler: {name: onvif, discoveryDetails: "scopes: {items: [], action: include}"} # error: one of Include, Exclude`,
		`discoveryHandler: {name: opcua, discoveryDetails: "{}"} # error: need the map opcuaDiscoveryMethod.standard`,
		`discoveryHandler: {name: debugEcho, discoveryDetails: "a"} # error: must be a YAML map`,
		`discoveryHandler: {name: own, discoveryDetails: "["}`,
		`discoveryHandler: {name: own, discoveryProperties: [{name: a}]} # error: exactly one of a value`,
		`{discoveryHandler: {name: own}, capacity: -1} # error: must not be negative`,
		`{discoveryHandler: {name: own}, brokerSpec: {}} # error: exactly one of brokerPodSpec`,
		`{discoveryHandler: {name: own}, brokerSpec: {brokerPodSpec: {containers: [{name: a, image: i}]}}} # warning: Broker without its device`,
		`{discoveryHandler: {name: own}, brokerSpec: {brokerPodSpec: {containers: [{name: a, image: i, resources: {limits: {"{{PLACEHOLDER}}": 1}}}]}}} # error: a quantity that is a number`,
	} {
		fixture.Diagnose(t, registry, "manifest \"m\" {\n  yaml = <<EOT\napiVersion: akri.sh/v0\nkind: Configuration\nmetadata: {name: d}\nspec:\n  "+spec+"\nEOT\n}")
	}
}

func TestChanges(t *testing.T) {
	live := fixture.File(t, "testdata/devices.yaml")[0]
	const details, container = "spec.discoveryHandler.discoveryDetails", "spec.brokerSpec.brokerPodSpec.containers[name=camera-broker]"
	for _, c := range [][3]string{
		{details, `"{permissions: rwm, groupRecursive: false, udevRules: ['KERNEL==\"video[0-9]*\"']}"`, `none []`},
		{details, `"{permissions: r, udevRules: ['KERNEL==\"video[0-9]*\"']}"`, `outage [{udev permissions rwm r}]`},
		{"spec.discoveryHandler.name", `own`, `outage [{ handler udev own}]`},
		{"spec.discoveryHandler.discoveryProperties[name=a]", `{name: a, value: b}`, `outage [{ discovery_properties a <nil> b}]`},
		{"spec.capacity", `6`, `scale [{ capacity 5 6}]`},
		{container + ".image", `b`, `restart [{broker image example.com/broker:1 b}]`},
		{"spec.instanceServiceSpec.ports[name=grpc].targetPort", `1`, `restart [{service.grpc target_port (instance) 8083 1}]`},
		{"metadata.labels.a", `b`, `none []`},
	} {
		change := fixture.Change(t, live, c[0], c[1])
		change.Replace = replace(change) != ""
		at, effect := change.Changed[0], impact(change).Impact
		if effect == "" {
			effect = providers.None
		}
		fixture.Equal(t, fmt.Sprint(effect, " ", explain(change.Next, at, at.Get(live), at.Get(change.Next))), c[2])
	}
}

func TestReplaceGoesByWhatWasApplied(t *testing.T) {
	applied := fixture.File(t, "testdata/devices.yaml")[0]
	edited := detailsPath.With(applied, "udevRules: []")
	for name, c := range map[string]struct {
		providers.Transition
		want bool
	}{
		"reverting a hand edit":       {providers.Transition{Applied: applied, Live: edited, Next: applied}, false},
		"following a hand edit":       {providers.Transition{Applied: applied, Live: edited, Next: edited}, true},
		"adopting another handler":    {providers.Transition{Live: edited, Next: applied}, true},
		"details that are ignored":    {providers.Transition{Applied: detailsPath.With(applied, nil), Live: edited, Next: edited}, false},
		"details that are given anew": {providers.Transition{Applied: detailsPath.With(applied, nil), Live: detailsPath.With(applied, nil), Next: edited}, true},
	} {
		if got := replace(c.Transition); (got != "") != c.want {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestPropertySecretsAreLookedUp(t *testing.T) {
	body := fixture.File(t, "testdata/devices.yaml")[1]
	fixture.Equal(t, configurationKind().Needs(body), []providers.Lookup{{Key: providers.Key{Kind: "Secret", Namespace: "ns", Name: "cameras"}, MetadataOnly: true}})
}

func TestReport(t *testing.T) {
	instance := func(name, spec string) providers.Body {
		return fixture.Body(t, "{apiVersion: akri.sh/v0, kind: Instance, metadata: {namespace: ns, name: "+name+"}, spec: "+spec+"}")
	}
	sound := instance("camera-1", `{configurationName: camera, capacity: 4, nodes: [b, a], deviceUsage: {s0: a, s1: "C:camera-0:b", s2: ""}}`)
	fixture.Malformed(t, registry, sound)
	facts := fixture.Facts{Live: append(fixture.File(t, "testdata/devices.yaml")[:2], sound, instance("broken", `{capacity: x}`))}
	section := buildReport([]string{"ns"}, facts, func(k providers.Key) string { return map[string]string{"camera": "device.camera"}[k.Name] }, fixture.Now)
	fixture.Equal(t, fixture.JSON(t, section.Data), fixture.Value(t, `
- {namespace: ns, name: camera, managed: true, address: device.camera, handler: udev, resource: akri.sh/camera,
   instances: [{name: camera-1, shared: false, nodes: [a, b], capacity: 4, free: 2, used_by: [a, b]}]}
- {namespace: ns, name: ip-camera, managed: false, handler: onvif, resource: akri.sh/ip-camera, instances: []}`))
	fixture.Equal(t, section.Warnings, []string{"Instance ns/broken is malformed: it needs a configurationName and a capacity"})
}

func TestReportOfObservedObjects(t *testing.T) {
	section := buildReport([]string{"inference"}, fixture.Facts{Live: fixture.File(t, fixture.Upstream(t, "observed.yaml"))}, providers.Key.String, fixture.Now)
	fixture.Equal(t, section.Tables[0].Rows, [][]string{
		{"inference", "ip-camera", "-", "ip-camera-e62c3e", "edge-1, edge-2", "2/2", "-"},
		{"inference", "usb-camera", "-", "usb-camera-c54179", "edge-1", "1/3", "-"},
	})
}
