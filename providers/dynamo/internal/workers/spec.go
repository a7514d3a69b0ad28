// Package workers reads and writes DynamoWorkerMetadata, the record by which a
// worker announces its endpoints, models and events.
package workers

import (
	"slices"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/schema"
)

// Block is the worker_metadata block.
func Block() *providers.Block { return &providers.Block{Spec: spec, Render: render} }

// Kind is DynamoWorkerMetadata.
func Kind() *providers.Kind {
	return &providers.Kind{
		Group: dgd.Group, Name: dgd.MetadataKind, Plural: "dynamoworkermetadatas", Versions: []string{dgd.Alpha},
		Install: "the Dynamo operator", Strict: true, Check: check,
		Protected: func(_ providers.Body, managers []string) string {
			if slices.Contains(managers, "dynamo-worker") {
				return "the Dynamo runtime in its pod wrote this record and keeps it current, so dynctl leaves it alone; declare only records of processes that cannot write their own"
			}
			return ""
		},
		Impact: func(t providers.Transition) providers.Effect {
			if t.Live != nil && (t.Next == nil || t.Replace) {
				return providers.Effect{Impact: providers.Outage, Summary: "routers stop finding this worker"}
			}
			return providers.Effect{}
		},
	}
}

func check(body providers.Body) []providers.Finding {
	var out []providers.Finding
	_, faults := readRecord(body)
	for _, f := range faults {
		out = append(out, providers.Finding{Path: f.at, Summary: "Malformed worker record", Detail: f.String() + "."})
	}
	return out
}

var place = []schema.Attr{
	{Name: "namespace", Type: schema.String, Public: true, Doc: "The Dynamo namespace. Default: the block's `dynamo_namespace`."},
	{Name: "component", Type: schema.String, Public: true, Doc: "Default: the block's. For events, an empty one means the whole namespace."},
}

var (
	instanceID = schema.Attr{Name: "instance_id", Type: schema.Int, Public: true, Doc: "Default: the id that the runtime derives from the record's name."}
	eventScope = schema.Attr{Name: "endpoint", Type: schema.String, Public: true, Doc: "Narrows the scope to one endpoint of the component."}
	eventTopic = schema.Attr{Name: "topic", Type: schema.String, Public: true, Doc: "Default: the label."}
)

var spec = &schema.Spec{
	Type: "worker_metadata", Label: "NAME",
	Doc: "One DynamoWorkerMetadata for a process that cannot write its own. It is named after its pod and owned by it, so the pod must exist.",
	Attrs: []schema.Attr{
		{Name: "pod", Type: schema.String, Required: true, Public: true, Doc: "The pod's name."},
		{Name: "container", Type: schema.String, Public: true, Doc: "For container discovery mode. Any but `main` makes the name `<pod>-<container>`."},
		{Name: "dynamo_namespace", Type: schema.String, Public: true, Doc: "The Dynamo namespace of the entries; for a graph, `<namespace>-<graph>`."},
		{Name: "component", Type: schema.String, Public: true, Doc: "The engine's own component name. Default: `backend`."},
	},
	Blocks: []*schema.Spec{
		{Type: "endpoint", Label: "NAME", Doc: "Where requests go. It takes exactly one of `tcp`, `nats_tcp` and `http`.", Attrs: slices.Concat(place, []schema.Attr{
			instanceID,
			{Name: "tcp", Type: schema.String, Doc: "`HOST:PORT`, to which the id and the name are added, or the whole address."},
			{Name: "nats_tcp", Type: schema.String, Doc: "A NATS subject."},
			{Name: "http", Type: schema.String, Doc: "A URL."},
			{Name: "device_type", Type: schema.String, Doc: "Such as `cuda`."},
		})},
		{Type: "model_card", Label: "SERVED_NAME", Doc: "A model that an endpoint serves.", Attrs: slices.Concat(place, []schema.Attr{
			instanceID,
			{Name: "endpoint", Type: schema.String, Public: true, Doc: "Default: `generate`."},
			{Name: "suffix", Alias: "model_suffix", Type: schema.String, Public: true, Doc: "Marks a LoRA adapter, and sets it apart from the base model's card. Also `model_suffix`."},
			{Name: "card", Alias: "card_json", Type: schema.Object, Doc: "The rest of the card, beside `display_name`. Also `card_json`."},
		})},
		{Type: "event_channel", Label: "TOPIC", Doc: "Where events are published, in both the scoped and the v1.2 shape. It takes `nats`, `zmq`, or a broker's two lists.", Attrs: slices.Concat(place, []schema.Attr{
			eventScope, eventTopic, instanceID,
			{Name: "nats", Type: schema.String, Doc: "A NATS subject prefix."},
			{Name: "zmq", Type: schema.String, Doc: "A ZeroMQ endpoint, such as `tcp://worker:5555`."},
			{Name: "xsub_endpoints", Type: schema.Strings, Doc: "Where a ZeroMQ broker takes events."},
			{Name: "xpub_endpoints", Type: schema.Strings, Doc: "Where it gives them out."},
		})},
		{Type: "event_source", Label: "TOPIC", Doc: "A publisher of events.", Attrs: slices.Concat(place, []schema.Attr{
			eventScope, eventTopic,
			{Name: "publisher_id", Type: schema.Int, Public: true, Doc: "At most 9007199254740991. Default: the id that the runtime derives from the record's name."},
			{Name: "metadata", Type: schema.Object, Doc: "Anything that subscribers should know."},
		})},
	},
	Export: func(b *schema.Block) map[string]string { return map[string]string{"name": recordName(b)} },
}
