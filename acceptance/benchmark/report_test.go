package main

import (
	"strings"
	"testing"
	"time"
)

func TestReportJudgesMediansAndOnlyWhatWasMeasured(t *testing.T) {
	r := new(results)
	plan := figure{1000, forEach, noChange, dynctl}
	for _, elapsed := range []time.Duration{9 * time.Second, time.Second, 500 * time.Millisecond} {
		r.add(plan, near, sample{Elapsed: elapsed, PeakBytes: 80e6})
	}
	r.add(plan.by(kubectl), near, sample{Elapsed: 20 * time.Second})
	r.add(plan.by(floor), near, sample{Elapsed: 400 * time.Millisecond})

	report := (&bench{results: r}).report()
	for _, want := range []string{"| 1.00 s (3) |", "`kubectl diff` | ≥ 15 | 20 | met |", "floor | ≤ 2 | 2.50 | **missed** |", "MB | ≤ 150 | 80 | met |", "did not measure"} {
		if !strings.Contains(report, want) {
			t.Errorf("want %q in:\n%s", want, report)
		}
	}
	if strings.Contains(report, "when far") {
		t.Errorf("nothing was measured when far:\n%s", report)
	}
}
