package workers

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/patch"
	"dynctl/schema"
)

func recordName(b *schema.Block) string {
	if container := b.Get("container").Str(); container != "" && container != dgd.MainContainer {
		return b.Get("pod").Str() + "-" + container
	}
	return b.Get("pod").Str()
}

// writer builds a record's data.
type writer struct {
	block *schema.Block
	id    int64
	data  map[string]providers.Body
	diags hcl.Diagnostics
}

func render(b *schema.Block, meta providers.Meta) ([]*providers.Object, hcl.Diagnostics) {
	name := recordName(b)
	// The runtime always writes these three.
	w := &writer{block: b, id: workerID(name), data: map[string]providers.Body{"endpoints": {}, "model_cards": {}, "event_channels": {}}}
	if v := b.Get("name"); v.IsSet() && v.Str() != name {
		w.errorf(v.Range, "Invalid name", "Discovery finds a record by its pod's name, so this one must be named %q. Leave name out.", name)
	}
	writers := map[string]func(*schema.Block){"endpoint": w.endpoint, "model_card": w.card, "event_channel": w.channel, "event_source": w.source}
	for _, child := range b.Blocks {
		if write := writers[child.Type]; write != nil {
			write(child)
		}
	}
	if w.diags.HasErrors() {
		return nil, w.diags
	}
	data := providers.Body{}
	for field, entries := range w.data {
		data[field] = entries
	}
	body := providers.Body{
		"apiVersion": dgd.Alpha, "kind": dgd.MetadataKind,
		"metadata": providers.Body{"name": name, "namespace": meta.Namespace}, "spec": providers.Body{"data": data},
	}
	pod := providers.Lookup{Key: providers.Key{Kind: "Pod", Namespace: meta.Namespace, Name: b.Get("pod").Str()}, MetadataOnly: true}
	return []*providers.Object{{
		Body: body, Lookups: []providers.Lookup{pod},
		Render: func(_ string, facts providers.Facts) (providers.Body, error) { return owned(body, pod, facts) },
		Locate: func(p providers.Path) hcl.Range {
			if _, ok := dgd.Cut(p, "metadata", "name"); ok {
				return b.Get("pod").Range
			}
			return hcl.Range{}
		},
	}}, w.diags
}

// owned adds the owner reference, which needs the pod's UID.
func owned(body providers.Body, pod providers.Lookup, facts providers.Facts) (providers.Body, error) {
	if facts == nil {
		return body, nil
	}
	found, readable := facts.Find(pod)
	switch {
	case !readable:
		return nil, fmt.Errorf("its owner %s may not be read; these credentials need get on pods", pod.Key)
	case len(found) == 0:
		return nil, fmt.Errorf("its owner %s does not exist; start the pod first, with --target if this configuration makes it", pod.Key)
	}
	return providers.NewPath("metadata", "ownerReferences").With(body, []any{providers.Body{
		"apiVersion": "v1", "kind": "Pod", "name": pod.Name, "uid": providers.Field[string](found[0], "metadata", "uid"),
		"controller": providers.KeyOf(body).Name == pod.Name, "blockOwnerDeletion": false,
	}}), nil
}

func (w *writer) errorf(at hcl.Range, summary, format string, args ...any) {
	w.diags = append(w.diags, schema.Errorf(at, summary, format, args...))
}

func (w *writer) add(b *schema.Block, field, key string, entry providers.Body) {
	if w.data[field] == nil {
		w.data[field] = providers.Body{}
	}
	if w.data[field][key] != nil {
		w.errorf(b.Range, "Duplicate "+b.Type, "An earlier %s has the same key, %s. Give this one another id, scope or suffix.", b.Type, key)
	}
	w.data[field][key] = entry
}

func (w *writer) scope(b *schema.Block, endpoint string) scope {
	s := newScope(b.Get("namespace").StrOr(w.block.Get("dynamo_namespace").Str()), b.Get("component").StrOr(w.block.Get("component").StrOr("backend")), endpoint)
	if s.Namespace == "" {
		w.errorf(b.Range, "Missing Dynamo namespace", "Set namespace here, or dynamo_namespace on %s.", w.block.Address)
	}
	if s.Component == "" && endpoint != "" {
		w.errorf(b.Range, "Missing component", "An endpoint belongs to a component, so component must not be empty.")
	}
	return s
}

func (w *writer) idOr(v schema.Value) int64 {
	if v.IsSet() {
		return v.Int()
	}
	return w.id
}

// instance starts the entry of an endpoint or a card, and gives its key.
func (w *writer) instance(b *schema.Block, typ, endpoint string) (providers.Body, string) {
	s, id := w.scope(b, endpoint), w.idOr(b.Get("instance_id"))
	return providers.Body{"type": typ, "namespace": s.Namespace, "component": s.Component, "endpoint": endpoint, "instance_id": id}, fmt.Sprintf("%s/%x", s, id)
}

func (w *writer) endpoint(b *schema.Block) {
	entry, key := w.instance(b, "Endpoint", b.Label)
	transport := providers.Body{}
	for _, name := range []string{"tcp", "nats_tcp", "http"} {
		if address := b.Get(name).Str(); name == "tcp" && address != "" && !strings.Contains(address, "/") {
			transport[name] = fmt.Sprintf("%s/%x/%s", address, entry["instance_id"], b.Label)
		} else if address != "" {
			transport[name] = address
		}
	}
	if entry["transport"] = transport; len(transport) != 1 {
		w.errorf(b.Range, "Invalid transport", "An endpoint takes exactly one of tcp, nats_tcp and http.")
	}
	if v := b.Get("device_type"); v.IsSet() {
		entry["device_type"] = v.Str()
	}
	w.add(b, "endpoints", key, entry)
}

func (w *writer) card(b *schema.Block) {
	entry, key := w.instance(b, "Model", b.Get("endpoint").StrOr("generate"))
	entry["card_json"] = patch.Apply(providers.Body{"display_name": b.Label}, b.Get("card").Map())
	if suffix := b.Get("suffix").Str(); suffix != "" {
		entry["model_suffix"], key = suffix, key+"/"+suffix
	}
	w.add(b, "model_cards", key, entry)
}

func (w *writer) channel(b *schema.Block) {
	s, id, topic := w.scope(b, b.Get("endpoint").Str()), w.idOr(b.Get("instance_id")), b.Get("topic").StrOr(b.Label)
	var transports []providers.Body
	if v := b.Get("nats"); v.IsSet() {
		transports = append(transports, providers.Body{"kind": "Nats", "config": providers.Body{"subject_prefix": v.Str()}})
	}
	if v := b.Get("zmq"); v.IsSet() {
		transports = append(transports, providers.Body{"kind": "Zmq", "config": providers.Body{"endpoint": v.Str()}})
	}
	xsub, xpub := b.Get("xsub_endpoints"), b.Get("xpub_endpoints")
	if xsub.IsSet() {
		transports = append(transports, providers.Body{"kind": "ZmqBroker", "config": providers.Body{"xsub_endpoints": xsub.Raw, "xpub_endpoints": xpub.Raw}})
	}
	if len(transports) != 1 || xsub.IsSet() != xpub.IsSet() {
		w.errorf(b.Range, "Invalid transport", "An event channel takes exactly one of nats, zmq, and xsub_endpoints with xpub_endpoints.")
		return
	}
	w.add(b, "event_channels", s.key(topic, id), providers.Body{
		"type": "EventChannel", "scope": s.body(), "namespace": s.Namespace, "component": s.Component,
		"topic": topic, "instance_id": id, "transport": transports[0],
	})
}

func (w *writer) source(b *schema.Block) {
	s, id, topic := w.scope(b, b.Get("endpoint").Str()), w.idOr(b.Get("publisher_id")), b.Get("topic").StrOr(b.Label)
	if id > maxID {
		w.errorf(b.Get("publisher_id").Range, "Invalid publisher_id", "publisher_id must be at most %d.", int64(maxID))
	}
	w.add(b, "event_sources", s.key(topic, id), providers.Body{
		"type": "EventSource", "scope": s.body(), "topic": topic, "publisher_id": id, "metadata": patch.Apply(nil, b.Get("metadata").Map()),
	})
}
