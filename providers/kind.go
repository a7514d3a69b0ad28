package providers

import "time"

// Kind is what is known of one kind of object, whichever block made it. Every
// field but Group and Name is optional. A function must bear any body, however
// malformed, in any of the kind's versions, and must not change it.
//
// The Kind named "*" stands for all that have no entry of their own, and lends
// its Equivalent and Ready to those that lack them.
type Kind struct {
	Group, Name string
	// Plural is the resource name, for RBAC rules.
	Plural string
	// Versions lists the apiVersions that dynctl can read, the preferred first.
	Versions []string
	// Install names what brings the kind's CRD, as in "install the Dynamo operator".
	Install       string
	ClusterScoped bool
	// Retain is the default of lifecycle.retain.
	Retain bool
	// Disposable objects are replaced without --allow-replace.
	Disposable bool
	// Converted says that the versions differ in shape, so that writing any but
	// the storage version needs the CRD's conversion webhook.
	Converted bool
	// Strict makes any addition under spec drift, unless a controller made it.
	Strict bool
	// Controllers are field managers (globs) whose additions are never drift.
	// Those of the "*" kind count for every kind.
	Controllers []string
	// Unmanaged holds patterns that belong to controllers whoever wrote them.
	// They are never drift, never removed and never imported.
	Unmanaged []Path
	// Secret holds patterns whose values are always sensitive.
	Secret []Path
	// Sticky holds paths that keep their live value when they leave the
	// configuration, like a count that the server would set back to 1.
	Sticky []Path

	// Check finds what needs no cluster.
	Check func(Body) []Finding
	// CheckAll finds conflicts among all the stack's objects of the kind, and
	// returns them by the object's position.
	CheckAll func([]Body) map[int][]Finding
	// CheckPath says why an ignore_changes path cannot exist in a version.
	CheckPath func(apiVersion string, p Path) error
	// Needs says what Foresee must know about an object.
	Needs func(Body) []Lookup
	// Foresee finds what this cluster will make of an object. An error stops a
	// plan only if it changes the object. A lookup that may not be read is
	// noted by the caller.
	Foresee func(Body, Facts) []Finding

	// Equivalent reports whether two values that differ mean the same, such as
	// two spellings of a quantity. It is asked at the outermost path where one
	// side is absent (nil), at leaves, for lists that go by position, and for
	// a keyed list whose common items changed order.
	Equivalent func(at Path, a, b any) bool
	// Significant reports whether a false, zero or empty value that was sent
	// must come back, like scalingAdapter: {}. Others the server may drop.
	Significant func(at Path, value any) bool
	// Translate maps a path that a field manager owns in another version to
	// the paths that may hold its value in apiVersion. List items come keyed.
	Translate func(p Path, apiVersion string) []Path
	// Ceded returns the paths that an autoscaler sets in this body. They are
	// treated like ignore_changes, and keep their live value when ceding ends
	// and the configuration gives none.
	Ceded func(Body) []Path
	// Displaces returns defaulted paths that must go for a body to be valid,
	// like rollingUpdate under the strategy Recreate.
	Displaces func(Body) []Path
	// Protected says why a live object, given its field managers, must never be
	// adopted, overwritten or deleted.
	Protected func(live Body, managers []string) string
	// Expires reports whether the cluster removes the object when it is done.
	Expires func(Body) bool

	// Replace says why a change cannot be made in place.
	Replace func(Transition) string
	// Impact says what a change does to what runs.
	Impact func(Transition) Effect
	// GPUs counts the accelerators that an object asks for, by resource name.
	GPUs func(Body) map[string]int64
	// Explain puts one changed field in the configuration's own terms, or gives
	// nothing to have the path shown. Values may be masked as "(sensitive)".
	Explain func(body Body, at Path, before, after any) []Term

	// Children says what Ready must know besides the object. Each lookup is
	// watched, so objects of one namespace should ask for the same.
	Children func(Body) []Lookup
	// Ready judges a live object for its current generation. Facts is nil when
	// the children were not read.
	Ready func(live Body, facts Facts) Health
	// Publish gives the status to write for a declared one, over the live
	// status, which may be nil.
	Publish func(declared, live Body, generation int64, now time.Time) Body
	// Clean strips a live object of what the server and controllers added, for
	// import. Status and server-set metadata are already gone.
	Clean func(Body) Body
}

// Finding is a problem at a path of a body.
type Finding struct {
	Path    Path
	Warning bool
	// Summary is a short title, and Detail whole sentences that say what to do.
	Summary, Detail string
}

// Transition is a change to one object. All bodies are in one version.
type Transition struct {
	// Live is the object now, with its status; nil for a creation.
	Live Body
	// Applied holds the declared values as last applied, or is nil.
	Applied Body
	// Next is Live as it will be, with the defaults that it already has, or for
	// a creation or replacement the new object; nil for a deletion.
	Next Body
	// Changed holds the paths that differ between Live and Next.
	Changed []Path
	// Replace is set when the object is deleted and created again.
	Replace bool
}

// Impact is what a change does to running workloads.
type Impact string

// The impacts, from least to most.
const (
	None     Impact = "none"
	Scale    Impact = "scale"
	Restart  Impact = "restart"
	Outage   Impact = "outage"
	DataLoss Impact = "data-loss"
)

// Effect is an Impact with its details.
type Effect struct {
	// Impact is None if empty.
	Impact Impact
	// Summary is like "restarts all workers (3 pods, 8 GPUs)".
	Summary string
	// Surge counts the extra GPUs that a rolling update holds, by resource name.
	Surge map[string]int64
	// Overlaps is set when this restarts an object that is still rolling out.
	Overlaps bool
}

// Term is a change as the configuration would say it: the Subject
// "worker.decode" and the Label "env DYN_LOG" or "--max-model-len".
type Term struct {
	Subject string `json:"subject,omitempty"`
	Label   string `json:"label"`
	Before  any    `json:"before"`
	After   any    `json:"after"`
}

// Health is how far a live object is.
type Health struct {
	Ready bool
	// Failed is set when waiting longer cannot help.
	Failed bool
	// Progress is like "frontend 1/1, decode 0/2", and Reason says why the
	// object is not ready.
	Progress, Reason string
}
