package ledger

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"dynctl/plan"
	"dynctl/providers"
)

// version is the stored format. Every later release must read version 1.
const version = 1

const maxDecoded = 512 << 20

type document struct {
	Objects []*plan.Record `json:"objects"`
}

// encode gives gzipped JSON, the same for the same records.
func encode(records map[providers.Key]*plan.Record) ([]byte, error) {
	var doc document
	for _, key := range slices.SortedFunc(maps.Keys(records), providers.Key.Compare) {
		doc.Objects = append(doc.Objects, records[key])
	}
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	err := jsonv2.MarshalWrite(w, doc, jsonv2.Deterministic(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

func decode(data []byte) (map[providers.Key]*plan.Record, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var doc document
	if err := jsonv2.UnmarshalRead(io.LimitReader(r, maxDecoded), &doc, jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, err
	}
	records := make(map[providers.Key]*plan.Record, len(doc.Objects))
	for i, record := range doc.Objects {
		if record == nil || record.APIVersion == "" || record.Kind == "" || record.Name == "" {
			return nil, fmt.Errorf("entry %d names no object", i+1)
		}
		records[record.Key()] = record
	}
	return records, nil
}
