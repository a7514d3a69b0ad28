package plan

import (
	"fmt"

	"dynctl/providers"
)

// Subject is all that is known of one object.
type Subject struct {
	Key  providers.Key
	Kind *providers.Kind
	// Object is nil if the configuration does not declare it. Body is its form
	// for this cluster, in Live's version.
	Object *providers.Object
	Body   providers.Body
	// Live is nil if the object is absent, or if Unreadable gives a reason.
	Live       *Live
	Unreadable string
	Record     *Record
}

// Step is the decision on one object: the Change that is shown, and what is
// needed to carry it out.
type Step struct {
	Subject
	Change
	// Key and Kind are the Subject's.
	Key  providers.Key
	Kind *providers.Kind
	// Wave is the step's place in the order. Steps of one wave are independent.
	Wave int
	// Errors say why the step must not be carried out.
	Errors []string
	// Missing holds the sensitive paths that have no value in this run.
	Missing []providers.Path

	planner *Planner
	notes   []string
	// additions holds, by manager, the added paths that are left alone.
	additions map[string][]string
	// held is set when the ledger's entry must stay as it is.
	held bool
	// renew is why the object must be made anew although it did not change.
	renew string

	hash  string
	marks providers.Body
	// ignored holds patterns and sensitive holds paths of the desired object;
	// secret holds every pattern to be masked on either side.
	ignored, sensitive, secret []providers.Path

	owners *owners
	// base is the baseline if the record counts; earlier is it even if stale.
	base, earlier *baseline
	cleaned       providers.Body
	drift         []delta
	edit          edit
	// planned holds the edit's changes as they were before any dry run.
	planned []delta
	effect  providers.Effect
}

func (s *Step) note(format string, args ...any) {
	s.notes = append(s.notes, s.Address+": "+fmt.Sprintf(format, args...))
}

// Fail adds a reason why the step must not be carried out.
func (s *Step) Fail(format string, args ...any) {
	s.Errors = append(s.Errors, fmt.Sprintf("%s (%s): %s", s.Address, s.Key, s.Redact(fmt.Sprintf(format, args...))))
}

func (s *Step) uncheck(reason string) {
	if s.Unchecked == "" {
		s.Unchecked = reason
	}
}

// Untried notes that the server could not be asked whether it accepts the step.
func (s *Step) Untried(reason string) { s.uncheck("not tried on the server: " + reason) }
