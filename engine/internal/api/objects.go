package api

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/url"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"dynctl/plan"
)

const pageSize = "500"

// Ref is where an object is, or with no Name its collection.
type Ref struct {
	Resource
	Namespace, Name string
}

// Read narrows a get or a list.
type Read struct {
	Selector     string
	MetadataOnly bool
	// Keep, if set, chooses by name the items of a list that are held in memory.
	Keep func(name string) bool
}

func (r Read) accept(as string) string {
	if !r.MetadataOnly {
		return ""
	}
	return "application/json;g=meta.k8s.io;v=v1;as=" + as
}

func (r Resource) decode(data []byte) (*plan.Live, error) {
	live := &plan.Live{}
	if err := live.UnmarshalJSON(data); err != nil {
		return nil, fmt.Errorf("unreadable answer about %s: %w", r.Plural, err)
	}
	// The items of a built-in list do not say what they are.
	if live.Body["kind"] != "Status" {
		live.Body["apiVersion"], live.Body["kind"] = r.APIVersion(), r.Kind
	}
	return live, nil
}

func (c *Client) object(ctx context.Context, at Ref, r request) (live *plan.Live, err error) {
	r.path = at.path(at.Namespace, at.Name) + r.path
	err = c.do(ctx, r, func(data []byte) error {
		live, err = at.decode(data)
		return err
	})
	return live, err
}

// Get returns an object, or nil if there is none.
func (c *Client) Get(ctx context.Context, at Ref, read Read) (*plan.Live, error) {
	live, err := c.object(ctx, at, request{method: http.MethodGet, accept: read.accept("PartialObjectMetadata")})
	if NotFound(err) {
		return nil, nil
	}
	return live, err
}

// List reads a collection page by page. If the server lets a continuation
// expire it starts over, so that the result is of one moment.
func (c *Client) List(ctx context.Context, at Ref, read Read) ([]*plan.Live, error) {
	var items []*plan.Live
	query := url.Values{"limit": {pageSize}}
	if read.Selector != "" {
		query.Set("labelSelector", read.Selector)
	}
	for restarts := 0; ; {
		next := ""
		err := c.do(ctx, request{method: http.MethodGet, path: at.path(at.Namespace, ""), query: query, accept: read.accept("PartialObjectMetadataList")}, func(data []byte) (err error) {
			next, err = eachItem(data, func(item []byte) error {
				live, err := at.decode(item)
				if err == nil && (read.Keep == nil || read.Keep(live.Meta("name"))) {
					items = append(items, live)
				}
				return err
			})
			return err
		})
		switch {
		case Refusal(err).Code == http.StatusGone && restarts < 4:
			if items, restarts = nil, restarts+1; restarts > 2 {
				query.Del("limit")
			}
			query.Del("continue")
		case err != nil || next == "":
			return items, err
		default:
			query.Set("continue", next)
		}
	}
}

// eachItem visits a list's items, and returns its continuation.
func eachItem(data []byte, visit func([]byte) error) (string, error) {
	var metadata struct {
		Continue string `json:"continue"`
	}
	d := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != '}' {
		var key jsontext.Token
		switch key, err = d.ReadToken(); {
		case err != nil:
		case key.String() == "metadata":
			err = jsonv2.UnmarshalDecode(d, &metadata)
		case key.String() == "items" && d.PeekKind() == '[':
			for _, err = d.ReadToken(); err == nil && d.PeekKind() != ']'; {
				var item jsontext.Value
				if item, err = d.ReadValue(); err == nil {
					err = visit(item)
				}
			}
			if err == nil {
				_, err = d.ReadToken()
			}
		default:
			err = d.SkipValue()
		}
	}
	return metadata.Continue, err
}

// Verb is a way of writing an object.
type Verb struct{ method, contentType, subresource string }

// The verbs. Apply is forced.
var (
	Apply       = Verb{http.MethodPatch, "application/apply-patch+yaml", ""}
	ApplyStatus = Verb{http.MethodPatch, "application/apply-patch+yaml", "/status"}
	Patch       = Verb{http.MethodPatch, "application/json-patch+json", ""}
	Create      = Verb{http.MethodPost, "application/json", ""}
	Update      = Verb{http.MethodPut, "application/json", ""}
)

// Write sends a body as dynctl's field manager, and returns the answer.
func (c *Client) Write(ctx context.Context, verb Verb, at Ref, body []byte, dryRun bool) (*plan.Live, error) {
	query := url.Values{"fieldManager": {plan.FieldManager}}
	switch verb {
	case Apply, ApplyStatus:
		// Apply refuses unknown fields by itself; being strict would parse the body twice.
		query.Set("force", "true")
	case Create:
		at.Name = ""
		fallthrough
	default:
		query.Set("fieldValidation", "Strict")
	}
	if dryRun {
		query.Set("dryRun", "All")
	}
	return c.object(ctx, at, request{method: verb.method, path: verb.subresource, query: query, contentType: verb.contentType, body: body})
}

// Deletion says how to delete.
type Deletion struct {
	// UID and ResourceVersion are preconditions, where set.
	UID, ResourceVersion string
	Foreground, DryRun   bool
}

// Delete asks for an object's deletion, and reports whether it is gone already.
func (c *Client) Delete(ctx context.Context, at Ref, how Deletion) (gone bool, err error) {
	type preconditions struct {
		UID             string `json:"uid,omitempty"`
		ResourceVersion string `json:"resourceVersion,omitempty"`
	}
	options := struct {
		Preconditions preconditions `json:"preconditions"`
		Propagation   string        `json:"propagationPolicy"`
		DryRun        []string      `json:"dryRun,omitempty"`
	}{Preconditions: preconditions{how.UID, how.ResourceVersion}, Propagation: "Background"}
	if how.Foreground {
		options.Propagation = "Foreground"
	}
	if how.DryRun {
		options.DryRun = []string{"All"}
	}
	body, _ := jsonv2.Marshal(options)
	answer, err := c.object(ctx, at, request{method: http.MethodDelete, contentType: "application/json", body: body})
	if NotFound(err) {
		return true, nil
	}
	return err == nil && answer.Body["kind"] == "Status", err
}
