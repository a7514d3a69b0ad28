package akri

import (
	"maps"
	"slices"
	"strings"

	"dynctl/providers"
	"dynctl/schema"
)

func (c *checker) checkHandler() {
	name, _ := handlerPath.Field("name").Get(c.body).(string)
	text, isText := detailsPath.Get(c.body).(string)
	h := handlerNamed(name)
	if name == "" {
		c.fail(handlerPath.Field("name"), "Missing handler", "spec.discoveryHandler.name is required.")
	} else if h == nil {
		var names []string
		for _, known := range handlers {
			names = append(names, known.name)
		}
		if hint := schema.Suggest(name, names); hint != "" {
			c.warn(handlerPath.Field("name"), "Unknown handler", "Akri has no handler %q of its own.%s", name, hint)
		}
	}
	if h == nil || !isText && detailsPath.Get(c.body) != nil || strings.Contains(text, schema.Unavailable) {
		return
	}
	parsed, err := parseDetails(text)
	details, isMap := parsed.(providers.Body)
	switch {
	case err != nil:
		c.fail(detailsPath, "Invalid details", "The details are not YAML: %s.", err)
	case parsed != nil && !isMap:
		c.fail(detailsPath, "Invalid details", "The details of %s must be a YAML map.", name)
	default:
		c.checkDetails(h, details)
	}
}

func inDetails(p providers.Path) providers.Path { return slices.Concat(detailsPath, p) }

func (c *checker) checkDetails(h *handler, details providers.Body) {
	c.checkKeys(nil, details, h.keys())
	if method, ok := opcuaMethod.Get(details).(providers.Body); h.name == "opcua" && ok {
		c.checkKeys(opcuaMethod, method, []string{"discoveryUrls"})
	} else if h.name == "opcua" {
		c.fail(inDetails(opcuaMethod), "Invalid details", "The details of opcua need the map %s.", opcuaMethod)
	}
	for _, s := range h.settings {
		switch value := s.at.Get(details); {
		case value == nil && s.Required:
			c.fail(inDetails(s.at), "Invalid details", "The details of %s need %s.", h.name, s.at)
		case value == nil:
		case s.filter:
			c.checkFilter(s.at, value)
		default:
			c.checkSetting(s.Attr, s.at, value)
		}
	}
	rules, isList := details["udevRules"].([]any)
	if h.name != "udev" || !isList {
		return
	}
	if len(rules) == 0 {
		c.warn(detailsPath.Field("udevRules"), "No udev rule", "Without a rule, no device is found.")
	}
	for i, rule := range rules {
		text, isText := schema.Text(rule)
		if _, err := parseUdevRule(text); err != nil && isText {
			reason := err.Error()
			if !strings.HasSuffix(reason, "?") {
				reason += "."
			}
			c.fail(detailsPath.Field("udevRules").Index(i), "Invalid udev rule", "Rule %d would crash Akri's discovery: %s", i+1, reason)
		}
	}
}

func (c *checker) checkKeys(at providers.Path, m providers.Body, known []string) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if !slices.Contains(known, key) {
			c.warn(inDetails(at.Field(key)), "Unknown detail", "Akri ignores %s.%s", at.Field(key), schema.Suggest(key, known))
		}
	}
}

func (c *checker) checkFilter(at providers.Path, value any) {
	f, _ := value.(providers.Body)
	if f["items"] == nil {
		c.fail(inDetails(at), "Invalid details", "%s must be a map with items, and optionally an action.", at)
		return
	}
	c.checkKeys(at, f, []string{"items", "action"})
	c.checkSetting(schema.Attr{Type: schema.Strings}, at.Field("items"), f["items"])
	if f["action"] != nil {
		c.checkSetting(schema.Attr{Type: schema.String, OneOf: []string{"Include", "Exclude"}}, at.Field("action"), f["action"])
	}
}

func (c *checker) checkSetting(attr schema.Attr, at providers.Path, value any) {
	var ok bool
	var want string
	switch attr.Type {
	case schema.Strings:
		list, isList := value.([]any)
		want, ok = "a list of strings", isList && !slices.ContainsFunc(list, func(item any) bool { _, isText := schema.Text(item); return !isText })
	case schema.Bool:
		want, ok = "true or false", value == true || value == false
	case schema.Int:
		n, isInt := value.(int64)
		want, ok = "a whole number, 0 or more", isInt && n >= 0
	default:
		text, _ := value.(string)
		want, ok = "one of "+strings.Join(attr.OneOf, ", "), slices.Contains(attr.OneOf, text)
	}
	if !ok {
		c.fail(inDetails(at), "Invalid details", "%s must be %s.", at, want)
	}
}
