package schema

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// estimate gives the work, in the budget's units, that a call is about to do.
type estimate func(args []cty.Value) (float64, error)

var formatWidth = regexp.MustCompile(`%[-+# 0]*(\d*)(?:\.(\d+))?`)

// amplifiers are the functions whose result can dwarf their arguments, which
// is too late to notice afterwards.
var amplifiers = map[string]estimate{
	"setproduct": func(args []cty.Value) (float64, error) {
		n := float64(turnCost * len(args))
		for _, a := range args {
			n *= size(a)
		}
		return n, nil
	},
	"range":      func([]cty.Value) (float64, error) { return 0, nil }, // it has a limit of its own
	"tonumber":   digitsEstimate,
	"parseint":   digitsEstimate,
	"matchkeys":  func(args []cty.Value) (float64, error) { return size(args[1]) * size(args[2]), nil },
	"format":     formatEstimate,
	"formatlist": formatEstimate,
	"join": func(args []cty.Value) (float64, error) {
		n := 0.0
		for _, list := range args[1:] {
			n += size(list)
		}
		return n * size(args[0]) / 4, nil
	},
	"indent": func(args []cty.Value) (float64, error) {
		spaces, _ := args[0].AsBigFloat().Float64()
		if spaces < 0 {
			return 0, errors.New("the number of spaces must not be negative")
		}
		return spaces * float64(1+strings.Count(args[1].AsString(), "\n")) / 4, nil
	},
	"replace": func(args []cty.Value) (float64, error) {
		matches := size(args[0]) + 1
		if _, isPattern := pattern(args[1].AsString()); !isPattern {
			matches = float64(strings.Count(args[0].AsString(), args[1].AsString()))
		}
		return matches * size(args[2]) / 4, nil
	},
	"split": func(args []cty.Value) (float64, error) {
		return float64(turnCost * strings.Count(args[1].AsString(), args[0].AsString())), nil
	},
	"regexall": func(args []cty.Value) (float64, error) {
		return 4 * size(args[1]) * float64(1+strings.Count(args[0].AsString(), "(")), nil
	},
	"csvdecode": func(args []cty.Value) (float64, error) {
		text := args[0].AsString()
		return float64(turnCost * (strings.Count(text, ",") + strings.Count(text, "\n"))), nil
	},
	"jsondecode": func(args []cty.Value) (float64, error) {
		tokens, tooMuch := measureJSON([]byte(args[0].AsString()))
		if tooMuch != nil {
			return 0, errors.New("limit exceeded: " + strings.TrimSuffix(tooMuch.what, "."))
		}
		return float64(4 * tokens), nil
	},
	"yamldecode": func(args []cty.Value) (float64, error) {
		if _, err := DecodeYAML([]byte(args[0].AsString())); err != nil {
			return 0, err
		}
		return 0, nil
	},
}

func digitsEstimate(args []cty.Value) (float64, error) {
	if size(args[0]) > maxDigits {
		return 0, fmt.Errorf("the number is past the limit of %d digits", maxDigits)
	}
	return 0, nil
}

func formatEstimate(args []cty.Value) (float64, error) {
	rows, widest, row := 1.0, 0.0, size(args[0])
	for _, a := range args[1:] {
		if a.Type() == cty.String {
			widest = max(widest, size(a))
		} else {
			rows = max(rows, size(a))
		}
	}
	for _, verb := range formatWidth.FindAllStringSubmatch(args[0].AsString(), -1) {
		width, _ := strconv.ParseFloat("0"+verb[1], 64)
		precision, _ := strconv.ParseFloat("0"+verb[2], 64)
		row += width + precision + widest
	}
	return rows * row / 4, nil
}

// size is a string's length in bytes, or a collection's in elements.
func size(v cty.Value) float64 {
	switch {
	case v.IsNull():
	case v.Type() == cty.String:
		return float64(len(v.AsString()))
	case v.CanIterateElements():
		return float64(v.LengthInt())
	}
	return 1
}

// guarded refuses a call whose estimate is past the limit. Its result type is
// dynamic, because finding the type can be the whole work.
func (l *loader) guarded(f function.Function, cost estimate) function.Function {
	return function.New(&function.Spec{
		Params: f.Params(), VarParam: f.VarParam(), Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			plain := make([]cty.Value, len(args))
			for i, a := range args {
				if plain[i], _ = a.Unmark(); !a.IsKnown() {
					return f.Call(args)
				}
			}
			work, err := cost(plain)
			if err != nil {
				return cty.NilVal, err
			}
			if work > maxWork {
				return cty.NilVal, errors.New("the result would be past the limit of about a million elements or 100 MiB")
			}
			out, err := f.Call(args)
			if err == nil {
				// A call that fits may still be one of thousands.
				made, _ := out.Unmark()
				if made.CanIterateElements() && made.IsKnown() {
					work = max(work, turnCost*size(made))
				}
				l.budget.charge(l.budget.at, int(work))
				l.budget.weigh(l.budget.at, out, 0)
			}
			return out, err
		},
	})
}
