// Package ledger stores a stack's records in the ConfigMap dynctl-<stack>.
//
// Records that outgrow it go into further ConfigMaps, named for their content
// and written before the head that lists them. So a kill at any point leaves
// either the old ledger or the new one, whole.
package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"dynctl/engine/internal/api"
	"dynctl/plan"
	"dynctl/providers"
)

const (
	label     = "dynctl.dev/ledger"
	partLabel = "dynctl.dev/ledger-part"
	dataKey   = "ledger.json.gz"
	// partSize leaves room under a ConfigMap's limit of 1 MiB.
	partSize = 700 << 10
)

// Ledger is a stack's records. It is not safe for concurrent use.
type Ledger struct {
	Records map[providers.Key]*plan.Record

	client *api.Client
	stack  plan.Identity
	// head is the ConfigMap as last read or written, or nil.
	head *plan.Live
}

// Ref is where a stack's ledger is.
func Ref(stack plan.Identity) api.Ref {
	return api.Ref{Resource: api.ConfigMaps, Namespace: stack.Namespace, Name: "dynctl-" + stack.Name}
}

// Exists reports whether the ledger is stored.
func (l *Ledger) Exists() bool { return l.head != nil }

// Revision changes whenever the stored ledger does.
func (l *Ledger) Revision() string { return l.head.Meta("resourceVersion") }

var errPartGone = errors.New("one of its parts is missing")

// Load reads a ledger, which is empty if none is stored. The Ledger is never nil.
func Load(ctx context.Context, client *api.Client, stack plan.Identity) (*Ledger, error) {
	l := &Ledger{Records: map[providers.Key]*plan.Record{}, client: client, stack: stack}
	for {
		seen := l.Revision()
		var err error
		if l.head, err = client.Get(ctx, Ref(stack), api.Read{}); err != nil || l.head == nil {
			return l, err
		}
		// A writer may have replaced the parts since the head was read.
		if err = l.read(ctx); !errors.Is(err, errPartGone) || seen == l.Revision() {
			return l, err
		}
	}
}

// payload is a ConfigMap's share of the records, in base64.
func payload(holder *plan.Live) string {
	if holder == nil {
		return ""
	}
	return providers.Field[string](holder.Body, "binaryData", dataKey)
}

func (l *Ledger) parts() []string {
	if l.head == nil {
		return nil
	}
	return strings.Fields(providers.Field[string](l.head.Body, "data", "parts"))
}

func (l *Ledger) part(name string) api.Ref {
	at := Ref(l.stack)
	at.Name = name
	return at
}

func (l *Ledger) read(ctx context.Context) error {
	key := providers.KeyOf(l.head.Body)
	damaged := func(err error) error {
		return fmt.Errorf("the ledger %s is damaged: %w; delete it, and the next apply rebuilds it", key, err)
	}
	switch stored, err := strconv.Atoi(providers.Field[string](l.head.Body, "data", "version")); {
	case err != nil && providers.Field[string](l.head.Body, "metadata", "labels", label) == "":
		return fmt.Errorf("%s is not a dynctl ledger, but has the name that this stack's needs; rename one of them", key)
	case err != nil || stored < 1:
		return damaged(errors.New("it has no version"))
	case stored > version:
		return fmt.Errorf("the ledger %s has format version %d, newer than this dynctl reads (%d); upgrade dynctl", key, stored, version)
	}
	holders := []*plan.Live{l.head}
	for _, name := range l.parts() {
		part, err := l.client.Get(ctx, l.part(name), api.Read{})
		if err != nil {
			return err
		}
		if part == nil {
			return damaged(errPartGone)
		}
		holders = append(holders, part)
	}
	var data []byte
	for _, holder := range holders {
		var err error
		if data, err = base64.StdEncoding.AppendDecode(data, []byte(payload(holder))); err != nil {
			return damaged(err)
		}
	}
	records, err := decode(data)
	if err != nil {
		return damaged(err)
	}
	l.Records = records
	return nil
}

// Save stores the records, or removes the ledger if there are none.
func (l *Ledger) Save(ctx context.Context) error {
	if len(l.Records) == 0 {
		return l.remove(ctx)
	}
	data, err := encode(l.Records)
	if err != nil {
		return err
	}
	chunks, old := slices.Collect(slices.Chunk(data, partSize)), l.parts()
	var names []string
	for _, chunk := range chunks[1:] {
		sum := sha256.Sum256(chunk)
		at := l.part(fmt.Sprintf("dynctl-%s.%x", l.stack.Name, sum[:8]))
		names = append(names, at.Name)
		if _, err := l.client.Write(ctx, api.Create, at, l.configMap(at.Name, partLabel, nil, chunk, nil), false); err != nil && !api.Conflict(err) {
			return err
		}
	}
	if err := l.writeHead(ctx, names, chunks[0]); err != nil {
		return err
	}
	if len(old)+len(names) == 0 {
		return nil
	}
	return l.sweep(ctx)
}

func (l *Ledger) writeHead(ctx context.Context, parts []string, chunk []byte) error {
	at, fields := Ref(l.stack), map[string]string{"version": strconv.Itoa(version)}
	if len(parts) > 0 {
		fields["parts"] = strings.Join(parts, "\n")
	}
	for attempt := 1; ; attempt++ {
		verb := api.Update
		if l.head == nil {
			verb = api.Create
		}
		head, err := l.client.Write(ctx, verb, at, l.configMap(at.Name, label, fields, chunk, l.head), false)
		if err == nil {
			l.head = head
		}
		if attempt == 4 || !api.Conflict(err) && !api.NotFound(err) {
			return err
		}
		// A conflict may be a lost answer, a label that someone added, or a
		// deletion. Records that another writer stored are never overwritten.
		if head, err = l.client.Get(ctx, at, api.Read{}); err != nil {
			return err
		}
		if found := payload(head); found != "" && found != payload(l.head) && found != base64.StdEncoding.EncodeToString(chunk) {
			return errors.New("another writer changed it; apply again")
		}
		l.head = head
	}
}

func (l *Ledger) configMap(name, labelKey string, fields map[string]string, chunk []byte, old *plan.Live) []byte {
	metadata := providers.Body{"name": name}
	if old != nil {
		metadata = providers.Field[providers.Body](old.Body, "metadata")
	}
	body, _ := json.Marshal(providers.Body{
		"apiVersion": "v1", "kind": "ConfigMap", "metadata": providers.NewPath("labels", labelKey).With(metadata, l.stack.Name),
		"data": fields, "binaryData": map[string][]byte{dataKey: chunk},
	})
	return body
}

func (l *Ledger) remove(ctx context.Context) error {
	if l.head == nil {
		return nil
	}
	if _, err := l.client.Delete(ctx, Ref(l.stack), api.Deletion{UID: l.head.Meta("uid")}); err != nil {
		return err
	}
	l.head = nil
	return l.sweep(ctx)
}

// sweep deletes the parts that the head does not list, also those that a killed run left.
func (l *Ledger) sweep(ctx context.Context) error {
	found, err := l.client.List(ctx, Ref(l.stack), api.Read{Selector: partLabel + "=" + l.stack.Name, MetadataOnly: true})
	for _, part := range found {
		if name := part.Meta("name"); err == nil && strings.HasPrefix(name, Ref(l.stack).Name+".") && !slices.Contains(l.parts(), name) {
			_, err = l.client.Delete(ctx, l.part(name), api.Deletion{UID: part.Meta("uid")})
		}
	}
	return err
}
