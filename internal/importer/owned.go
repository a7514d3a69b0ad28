package importer

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v4/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v4/value"

	"dynctl/providers"
)

// withoutControllers removes, in place, what only controllers own.
func withoutControllers(body providers.Body, controllers []string) providers.Body {
	theirs, others := &fieldpath.Set{}, &fieldpath.Set{}
	for _, entry := range providers.Field[[]any](body, "metadata", "managedFields") {
		set := &fieldpath.Set{}
		encoded, _ := json.Marshal(providers.Field[any](entry, "fieldsV1"))
		if set.FromJSON(bytes.NewReader(encoded)) != nil {
			continue
		}
		manager := providers.Field[string](entry, "manager")
		isController := slices.ContainsFunc(controllers, func(glob string) bool {
			matches, _ := path.Match(glob, manager)
			return matches
		})
		switch sameVersion := providers.Field[any](entry, "apiVersion") == body["apiVersion"]; {
		case !isController:
			others = others.Union(set)
		case sameVersion:
			theirs = theirs.Union(set)
		default:
			// Of another version's paths, only those under metadata mean the same here.
			theirs = theirs.Union(only(set, "metadata"))
		}
	}
	// An object that only controllers wrote would be left with nothing.
	if !others.Empty() {
		prune(body, theirs, others)
	}
	return body
}

func only(set *fieldpath.Set, field string) *fieldpath.Set {
	out, e := &fieldpath.Set{}, fieldpath.PathElement{FieldName: &field}
	*out.Children.Descend(e) = *set.WithPrefix(e)
	return out
}

// prune returns what is left of a value, or nil if nothing is.
func prune(v any, theirs, others *fieldpath.Set) any {
	keep := func(e fieldpath.PathElement, item any) any {
		inner, hasInner := theirs.Children.Get(e)
		_, shared := others.Children.Get(e)
		shared = shared || others.Members.Has(e)
		switch {
		case theirs.Members.Has(e) && !shared && (!hasInner || e.FieldName == nil):
			return nil
		case !hasInner:
			return item
		}
		// A controller may have been first to make a map in which unowned entries stand.
		item = prune(item, inner, others.WithPrefix(e))
		if !shared && isEmpty(item) {
			return nil
		}
		return item
	}
	switch v := v.(type) {
	case providers.Body:
		for name, item := range v {
			if v[name] = keep(fieldpath.PathElement{FieldName: &name}, item); v[name] == nil {
				delete(v, name)
			}
		}
	case []any:
		out := []any{}
		for _, item := range v {
			if e, ok := elementOf(item, theirs); ok {
				item = keep(e, item)
			}
			if item != nil {
				out = append(out, item)
			}
		}
		return out
	}
	return v
}

func isEmpty(v any) bool {
	entries, isMap := v.(providers.Body)
	items, isList := v.([]any)
	return isMap && len(entries) == 0 || isList && len(items) == 0
}

// elementOf finds the element by which a set names a list's item.
func elementOf(item any, set *fieldpath.Set) (found fieldpath.PathElement, ok bool) {
	try := func(e fieldpath.PathElement) {
		differs := func(f value.Field) bool {
			return !value.Equals(f.Value, value.NewValueInterface(providers.Field[any](item, f.Name)))
		}
		if e.Key != nil && !slices.ContainsFunc(*e.Key, differs) || e.Value != nil && value.Equals(*e.Value, value.NewValueInterface(item)) {
			found, ok = e, true
		}
	}
	set.Members.Iterate(try)
	set.Children.Iterate(try)
	return found, ok
}
