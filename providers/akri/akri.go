// Package akri provides the device block, what is known of Akri's kinds, and
// the devices section of status. It does no I/O.
package akri

import (
	"dynctl/providers"
	"dynctl/providers/internal/pod"
	"dynctl/schema"
)

const (
	group      = "akri.sh"
	apiVersion = group + "/v0"
	install    = "Akri"
)

// New returns the provider.
func New() providers.Provider {
	return providers.Provider{
		Blocks:  []*providers.Block{{Spec: deviceSpec, Render: renderDevice, Import: importDevice}},
		Kinds:   []*providers.Kind{configurationKind(), instanceKind()},
		Reports: []providers.Report{{Name: "devices", Lookups: reportLookups, Build: buildReport}},
	}
}

var deviceSpec = &schema.Spec{
	Type: "device", Label: "name",
	Doc: "One Akri Configuration, with exactly one handler: `udev`, `onvif`, `opcua`, `debug_echo` or `handler`. " +
		"Akri ignores edits to the handler, so changing it is a replacement. `device.NAME.resource` is the extended resource that pods request.",
	Attrs: []schema.Attr{
		{Name: "capacity", Type: schema.Int, Doc: "How many workloads may use one device at once. Akri's default is 1."},
		{Name: "properties", Type: schema.StringMap, Doc: "Environment variables for every pod that uses a device."},
		{Name: "discovery_properties", Type: schema.Any, Doc: "Values for the handler, written like `env`. `secret_key(...)` reads from the device's namespace."},
	},
	Blocks: append(handlerSpecs(), brokerSpec, serviceSpec),
	Export: func(b *schema.Block) map[string]string {
		return map[string]string{"resource": group + "/" + providers.Name(b)}
	},
}

var brokerSpec = &schema.Spec{
	Type: "broker",
	Doc:  "What Akri runs for each device that it finds. Its container, `NAME-broker`, requests the device.",
	Attrs: []schema.Attr{
		{Name: "kind", Type: schema.String, OneOf: []string{"pod", "job"}, Doc: "A pod on each node that sees the device (the default), or one Job for the device."},
		{Name: "image", Type: schema.String, Required: true, Doc: "The container's image."},
		{Name: "command", Type: schema.Strings, Doc: "As in Kubernetes."},
		{Name: "args", Type: schema.Strings, Doc: "As in Kubernetes."},
		{Name: "env", Type: schema.Any, Doc: "A map, whose values may be `field(...)` or `secret_key(...)`, or a Kubernetes list."},
		{Name: "privileged", Type: schema.Bool, Doc: "Run the container privileged."},
		{Name: "backoff_limit", Type: schema.Int, Doc: "How often a Job is retried."},
		{Name: "container_patch", Type: schema.Object, Doc: "Merged into the container."},
		{Name: "pod_patch", Type: schema.Object, Doc: "Merged into the pod spec. A Job's `restartPolicy` starts as `OnFailure`."},
	},
	Blocks: []*schema.Spec{pod.ResourcesSpec},
}

var serviceSpec = &schema.Spec{
	Type: "service", Label: "port_name",
	Doc: "A port of the Services that Akri puts before the brokers.",
	Attrs: []schema.Attr{
		{Name: "port", Type: schema.Int, Required: true, Doc: "The Service's port."},
		{Name: "target_port", Type: schema.String, Doc: "The broker's port, by number or name. Default: `port`."},
		{Name: "protocol", Type: schema.String, OneOf: []string{"TCP", "UDP", "SCTP"}, Doc: "Default: `TCP`."},
		{Name: "scope", Type: schema.String, OneOf: []string{"instance", "configuration", "both"}, Doc: "A Service for each device, one for all devices, or both (the default)."},
	},
}
