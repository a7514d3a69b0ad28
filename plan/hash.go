package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"dynctl/providers"
)

// hashOf is the last-applied hash: of the desired object less ignored paths and
// sensitive values. A change to it would update every object there is.
func hashOf(body providers.Body, ignored, sensitive []providers.Path) string {
	return digest(without(hide(body, sensitive), ignored))
}

func digest(value any) string {
	sum := sha256.Sum256(appendJSON(make([]byte, 0, 2048), value))
	return hex.EncodeToString(sum[:])
}

// appendJSON writes compact JSON with sorted keys and the fewest escapes.
func appendJSON(out []byte, value any) []byte {
	switch v := value.(type) {
	case string:
		out, _ = jsontext.AppendQuote(out, v)
	case int64:
		out = strconv.AppendInt(out, v, 10)
	case []any:
		out = append(out, '[')
		for i, item := range v {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendJSON(out, item)
		}
		out = append(out, ']')
	case providers.Body:
		keys := make([]string, 0, 16)
		for key := range v {
			keys = append(keys, key)
		}
		slices.Sort(keys)
		out = append(out, '{')
		for i, key := range keys {
			if i > 0 {
				out = append(out, ',')
			}
			out, _ = jsontext.AppendQuote(out, key)
			out = appendJSON(append(out, ':'), v[key])
		}
		out = append(out, '}')
	default:
		encoded, _ := json.Marshal(v)
		out = append(out, encoded...)
	}
	return out
}
