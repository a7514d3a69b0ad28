package main

import (
	"math"
	"slices"
)

// figure is a row of the report.
type figure struct {
	size                   int
	layout, scenario, tool string
}

// results answer NaN for what was not measured, which carries through every ratio.
type results struct {
	figures []figure
	samples map[figure]map[string][]sample
}

func (r *results) add(f figure, link string, s sample) {
	if r.samples == nil {
		r.samples = map[figure]map[string][]sample{}
	}
	if r.samples[f] == nil {
		r.samples[f] = map[string][]sample{}
		r.figures = append(r.figures, f)
	}
	s.stdout = nil
	r.samples[f][link] = append(r.samples[f][link], s)
}

func sorted(samples []sample, value func(sample) float64) []float64 {
	if len(samples) == 0 {
		return []float64{math.NaN()}
	}
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = value(s)
	}
	slices.Sort(values)
	return values
}

// time is the median, in seconds.
func (r *results) time(f figure, link string) float64 {
	values := sorted(r.samples[f][link], func(s sample) float64 { return s.Elapsed.Seconds() })
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// megabytes, requests and written are the highest of any run.
func (r *results) megabytes(f figure) float64 {
	all := slices.Concat(r.samples[f][near], r.samples[f][far])
	if peak := slices.Max(sorted(all, func(s sample) float64 { return float64(s.PeakBytes) / 1e6 })); peak > 0 {
		return peak
	}
	return math.NaN()
}

func (r *results) requests(f figure) float64 {
	return slices.Max(sorted(r.samples[f][far], func(s sample) float64 { return float64(s.requests) }))
}

func (r *results) written(f figure) float64 {
	return slices.Max(sorted(r.samples[f][far], func(s sample) float64 { return float64(s.written) }))
}
