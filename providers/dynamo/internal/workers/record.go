package workers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"dynctl/providers"
)

// record is what a DynamoWorkerMetadata announces.
type record struct {
	Endpoints []endpoint `json:"endpoints"`
	Models    []card     `json:"models"`
	Channels  []channel  `json:"event_channels"`
	Sources   []source   `json:"event_sources"`
}

type instance struct {
	Namespace string `json:"namespace"`
	Component string `json:"component"`
	Endpoint  string `json:"endpoint"`
	ID        uint64 `json:"instance_id"`
}

type endpoint struct {
	instance
	Transport  string `json:"transport"`
	Address    string `json:"address"`
	DeviceType string `json:"device_type,omitempty"`
}

type card struct {
	Name string `json:"name"`
	LoRA bool   `json:"lora"`
	instance
}

type channel struct {
	Scope     scope  `json:"scope"`
	Topic     string `json:"topic"`
	ID        uint64 `json:"instance_id"`
	Transport string `json:"transport"`
	Address   string `json:"address"`
}

type source struct {
	Scope    scope  `json:"scope"`
	Topic    string `json:"topic"`
	ID       uint64 `json:"publisher_id"`
	Metadata any    `json:"metadata,omitempty"`
}

// fault is an entry that could not be read.
type fault struct {
	at  providers.Path
	err error
}

func (f fault) String() string { return fmt.Sprintf("%s cannot be read: %s", f.at, f.err) }

var errNoMap = errors.New("it is not a map")

// readRecord reads every entry that it can.
func readRecord(body providers.Body) (record, []fault) {
	var faults []fault
	at := providers.NewPath("spec", "data")
	if _, ok := at.Get(body).(providers.Body); !ok {
		faults = append(faults, fault{at, errNoMap})
	}
	return record{
		Endpoints: readAll(body, at.Field("endpoints"), readEndpoint, &faults),
		Models:    readAll(body, at.Field("model_cards"), readCard, &faults),
		Channels:  readAll(body, at.Field("event_channels"), readChannel, &faults),
		Sources:   readAll(body, at.Field("event_sources"), readSource, &faults),
	}, faults
}

func readAll[T any](body providers.Body, at providers.Path, read func(key string, entry providers.Body) (T, error), faults *[]fault) []T {
	out := []T{}
	entries, ok := at.Get(body).(providers.Body)
	if !ok && at.Get(body) != nil {
		*faults = append(*faults, fault{at, errNoMap})
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		entry, ok := entries[key].(providers.Body)
		item, err := read(key, entry)
		if !ok {
			err = errNoMap
		}
		if err != nil {
			*faults = append(*faults, fault{at.Field(key), err})
		} else {
			out = append(out, item)
		}
	}
	return out
}

// readID takes a number past int64 from the key's hex digits, since JSON
// decoders have rounded the field.
func readID(key string, entry providers.Body, field string) (uint64, error) {
	switch id := entry[field].(type) {
	case int64:
		if id >= 0 {
			return uint64(id), nil
		}
	case uint64:
		return id, nil
	case float64:
		for segment := range strings.SplitSeq(key, "/") {
			if exact, err := strconv.ParseUint(segment, 16, 64); err == nil && float64(exact) == id {
				return exact, nil
			}
		}
	}
	return 0, fmt.Errorf("its %s is not an id", field)
}

func readInstance(key string, entry providers.Body) (instance, error) {
	id, err := readID(key, entry, "instance_id")
	out := instance{providers.Field[string](entry, "namespace"), providers.Field[string](entry, "component"), providers.Field[string](entry, "endpoint"), id}
	if out.Namespace == "" || out.Component == "" || out.Endpoint == "" {
		return out, errors.New("it lacks a namespace, a component or an endpoint")
	}
	return out, err
}

func (i instance) path() string { return i.Namespace + "/" + i.Component + "/" + i.Endpoint }

func readEndpoint(key string, entry providers.Body) (endpoint, error) {
	in, err := readInstance(key, entry)
	out := endpoint{instance: in, DeviceType: providers.Field[string](entry, "device_type")}
	transport := providers.Field[providers.Body](entry, "transport")
	if len(transport) > 0 {
		out.Transport = slices.Min(slices.Collect(maps.Keys(transport)))
		out.Address = addresses(transport[out.Transport])
	}
	return out, err
}

func readCard(key string, entry providers.Body) (card, error) {
	in, err := readInstance(key, entry)
	suffix := providers.Field[string](entry, "model_suffix")
	return card{cmp.Or(providers.Field[string](entry, "card_json", "display_name"), suffix), suffix != "", in}, err
}

func readChannel(key string, entry providers.Body) (channel, error) {
	s, scopeErr := readScope(entry)
	id, idErr := readID(key, entry, "instance_id")
	transport := providers.Field[providers.Body](entry, "transport")
	return channel{s, providers.Field[string](entry, "topic"), id, providers.Field[string](transport, "kind"), addresses(transport["config"])}, cmp.Or(scopeErr, idErr)
}

func readSource(key string, entry providers.Body) (source, error) {
	s, scopeErr := readScope(entry)
	id, idErr := readID(key, entry, "publisher_id")
	return source{s, providers.Field[string](entry, "topic"), id, entry["metadata"]}, cmp.Or(scopeErr, idErr)
}

// addresses joins the text in a transport's settings, whatever their shape.
func addresses(config any) string {
	var found []string
	providers.Walk(config, func(_ providers.Path, value any) bool {
		if text, ok := value.(string); ok {
			found = append(found, text)
		}
		return true
	})
	slices.Sort(found)
	return strings.Join(found, ", ")
}
