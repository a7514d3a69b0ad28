package schema

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

// Terraform's functions on text that go-cty lacks, or defines otherwise.

var twoStrings = []cty.Type{cty.String, cty.String}

func textFunc(f func(string) (string, error)) function.Function {
	return define(cty.String, []cty.Type{cty.String}, false, func(args []cty.Value) (cty.Value, error) {
		out, err := f(args[0].AsString())
		return cty.StringVal(out), err
	})
}

func textTest(f func(a, b string) bool) function.Function {
	return define(cty.Bool, twoStrings, false, func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(f(args[0].AsString(), args[1].AsString())), nil
	})
}

// pattern recognises a search string between slashes as a regular expression.
func pattern(search string) (string, bool) {
	if len(search) > 1 && search[0] == '/' && search[len(search)-1] == '/' {
		return search[1 : len(search)-1], true
	}
	return "", false
}

var replaceFunc = define(cty.String, []cty.Type{cty.String, cty.String, cty.String}, false, func(args []cty.Value) (cty.Value, error) {
	if re, ok := pattern(args[1].AsString()); ok {
		return stdlib.RegexReplace(args[0], cty.StringVal(re), args[2])
	}
	return stdlib.Replace(args[0], args[1], args[2])
})

var timeCompareFunc = define(cty.Number, twoStrings, false, func(args []cty.Value) (cty.Value, error) {
	a, errA := time.Parse(time.RFC3339, args[0].AsString())
	b, errB := time.Parse(time.RFC3339, args[1].AsString())
	return cty.NumberIntVal(int64(a.Compare(b))), errors.Join(errA, errB)
})

func base64Gzip(text string) (string, error) {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(text))
	err = errors.Join(err, w.Flush(), w.Close())
	return base64.StdEncoding.EncodeToString(out.Bytes()), err
}

func transcoder(f func(text string, e encoding.Encoding) (string, error)) function.Function {
	return define(cty.String, twoStrings, false, func(args []cty.Value) (cty.Value, error) {
		e, err := ianaindex.IANA.Encoding(args[1].AsString())
		if err != nil || e == nil {
			return cty.NilVal, fmt.Errorf("%q is not a known character encoding", args[1].AsString())
		}
		out, err := f(args[0].AsString(), e)
		return cty.StringVal(out), err
	})
}

var textEncodeFunc = transcoder(func(text string, e encoding.Encoding) (string, error) {
	raw, err := e.NewEncoder().Bytes([]byte(text))
	return base64.StdEncoding.EncodeToString(raw), err
})

var textDecodeFunc = transcoder(func(text string, e encoding.Encoding) (string, error) {
	raw, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return "", err
	}
	return e.NewDecoder().String(string(raw))
})
