package akri

import (
	"dynctl/providers"
	"dynctl/schema"
)

// handler is one of Akri's own discovery handlers. This table is the one source
// of its block, its details, their checks, their defaults and their import.
type handler struct {
	block, name, doc string
	settings         []setting
}

// setting is an attribute, or a filter block, and its place in the details.
type setting struct {
	schema.Attr
	at     providers.Path
	filter bool
	// fallback is what Akri takes when the setting is absent.
	fallback any
}

func filter(name, key, doc string) setting {
	return setting{Attr: schema.Attr{Name: name, Doc: doc}, at: providers.NewPath(key), filter: true}
}

var opcuaMethod = providers.NewPath("opcuaDiscoveryMethod", "standard")

var handlers = []handler{
	{"udev", "udev", "Finds devices that are attached to a node.", []setting{
		{at: providers.NewPath("udevRules"), Attr: schema.Attr{Name: "rules", Type: schema.Strings, Required: true,
			Doc: "A device is found if it matches any rule: comma-separated `FIELD==\"value\"` or `!=` terms."}},
		{at: providers.NewPath("groupRecursive"), fallback: false, Attr: schema.Attr{Name: "group_recursive", Type: schema.Bool,
			Doc: "Treat a device and those below it as one. Default: false."}},
		{at: providers.NewPath("permissions"), fallback: "rwm", Attr: schema.Attr{Name: "permissions", Type: schema.String,
			OneOf: []string{"r", "w", "m", "rw", "rm", "wm", "rwm"}, Doc: "What a container may do with the device. Default: `rwm`."}},
	}},
	{"onvif", "onvif", "Finds IP cameras.", []setting{
		{at: providers.NewPath("discoveryTimeoutSeconds"), fallback: int64(1), Attr: schema.Attr{Name: "discovery_timeout_seconds", Type: schema.Int,
			Doc: "How long cameras have to answer. Default: 1."}},
		filter("ip_addresses", "ipAddresses", "Filters cameras by IP address."),
		filter("mac_addresses", "macAddresses", "Filters cameras by MAC address."),
		filter("scopes", "scopes", "Filters cameras by ONVIF scope."),
		filter("uuids", "uuids", "Filters cameras by UUID."),
	}},
	{"opcua", "opcua", "Finds OPC UA servers.", []setting{
		{at: opcuaMethod.Field("discoveryUrls"), fallback: []any{"opc.tcp://localhost:4840/"}, Attr: schema.Attr{Name: "discovery_urls", Type: schema.Strings,
			Doc: "Servers, or discovery servers, to ask. Default: `opc.tcp://localhost:4840/`."}},
		filter("application_names", "applicationNames", "Filters servers by application name."),
	}},
	{"debug_echo", "debugEcho", "Makes up devices, for testing.", []setting{
		{at: providers.NewPath("descriptions"), Attr: schema.Attr{Name: "descriptions", Type: schema.Strings, Required: true, Doc: "One for each device."}},
	}},
}

func handlerNamed(name string) *handler {
	for i := range handlers {
		if handlers[i].name == name {
			return &handlers[i]
		}
	}
	return nil
}

// filterActions gives a filter's action by its attribute.
var filterActions = map[string]string{"include": "Include", "exclude": "Exclude"}

func handlerSpecs() []*schema.Spec {
	var specs []*schema.Spec
	for _, h := range handlers {
		spec := &schema.Spec{Type: h.block, Doc: h.doc}
		for _, s := range h.settings {
			if !s.filter {
				spec.Attrs = append(spec.Attrs, s.Attr)
				continue
			}
			spec.Blocks = append(spec.Blocks, &schema.Spec{Type: s.Name, Doc: s.Doc + " Give one of the lists.", Attrs: []schema.Attr{
				{Name: "include", Type: schema.Strings, Doc: "Only these."},
				{Name: "exclude", Type: schema.Strings, Doc: "All but these."},
				{Name: "items", Type: schema.Strings, Doc: "The list as Akri spells it, with `action`."},
				{Name: "action", Type: schema.String, OneOf: []string{"Include", "Exclude"}, Doc: "What to do with `items`. Default: `Include`."},
			}})
		}
		specs = append(specs, spec)
	}
	return append(specs, &schema.Spec{
		Type: "handler", Label: "name", Doc: "Any discovery handler, by the name under which it registers.",
		Attrs: []schema.Attr{{Name: "details", Type: schema.Any, Doc: "A string, passed as it is, or an object, passed as YAML."}},
	})
}
