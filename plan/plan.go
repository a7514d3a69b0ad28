// Package plan decides what to do: it hashes, compares, attributes drift and
// orders the writes. A Plan is plain data, and text and Markdown are drawn from it.
//
// It does no I/O, and knows kinds only through the providers' contract.
package plan

import "dynctl/providers"

const formatVersion = 1

// Plan is the JSON plan. docs/plan.schema.json describes it.
type Plan struct {
	FormatVersion int      `json:"format_version"`
	Stack         Identity `json:"stack"`
	Cluster       Cluster  `json:"cluster"`
	Changes       []Change `json:"changes"`
	Summary       Summary  `json:"summary"`
	Notes         []string `json:"notes"`
	Warnings      []string `json:"warnings"`
	// Errors say why the plan cannot be applied.
	Errors []string `json:"errors"`
	// DriftOnly marks a report of drift, which proposes nothing.
	DriftOnly bool   `json:"drift_only,omitempty"`
	Saved     *Saved `json:"saved,omitempty"`
}

// Identity names a stack within a cluster.
type Identity struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

func (i Identity) String() string { return i.Namespace + "/" + i.Name }

// Cluster is what is known of the cluster's identity.
type Cluster struct {
	Server string `json:"server"`
	// NamespaceUID is empty if the stack's namespace is missing or unreadable.
	NamespaceUID string `json:"namespace_uid,omitempty"`
}

// Action is what happens to an object. It is empty for a no-op.
type Action string

// The actions.
const (
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	Adopt   Action = "adopt"
	Release Action = "release"
)

// Change is what happens to one object. Its values are masked.
type Change struct {
	Address    string           `json:"address"`
	Action     Action           `json:"action"`
	APIVersion string           `json:"api_version"`
	Kind       string           `json:"kind"`
	Namespace  string           `json:"namespace"`
	Name       string           `json:"name"`
	Impact     providers.Impact `json:"impact"`
	// Effect puts the impact in words, and Reason says what causes the action.
	Effect     string      `json:"effect,omitempty"`
	Reason     string      `json:"reason,omitempty"`
	Fields     []Field     `json:"fields"`
	Drift      []Drift     `json:"drift"`
	Generation *Generation `json:"generation,omitempty"`
	// Unchecked says what could not be compared or tried on the server.
	Unchecked string `json:"unchecked,omitempty"`
	// Uncertain is set when the object could not be compared and no difference
	// is known, so that apply may find nothing to do.
	Uncertain bool `json:"uncertain,omitempty"`

	// Unseen holds the paths of the sensitive values that the run was not given.
	Unseen []string `json:"unseen,omitempty"`

	// UID and the hashes bind an approval to this change.
	LifecycleHash string `json:"lifecycle_hash,omitempty"`
	UID           string `json:"uid,omitempty"`
	DesiredHash   string `json:"desired_hash,omitempty"`
	ValuesHash    string `json:"values_hash,omitempty"`
}

func (c *Change) key() providers.Key {
	return providers.KeyOf(providers.Body{"apiVersion": c.APIVersion, "kind": c.Kind, "metadata": providers.Body{"namespace": c.Namespace, "name": c.Name}})
}

// Field is a value that changes. Nil is absent.
type Field struct {
	Path   string `json:"path"`
	Before any    `json:"before"`
	After  any    `json:"after"`
	// Terms say the same in the configuration's words.
	Terms []providers.Term `json:"terms,omitempty"`
	// Reverts is set when the change only undoes drift.
	Reverts bool `json:"reverts,omitempty"`
}

// Drift is a change made outside dynctl: Before is as applied, After as live.
type Drift struct {
	Field
	// How is changed, added, removed or reordered, or for the whole object,
	// with an empty path, deleted or recreated.
	How string `json:"how"`
	// Manager and Time are empty where managedFields does not record them.
	Manager string `json:"manager"`
	Time    string `json:"time"`
}

// Generation is an object's generation after the last apply, and now.
type Generation struct {
	Applied int64 `json:"applied"`
	Live    int64 `json:"live"`
}

// Summary counts a plan's changes.
type Summary struct {
	Create    int              `json:"create"`
	Update    int              `json:"update"`
	Replace   int              `json:"replace"`
	Delete    int              `json:"delete"`
	Adopt     int              `json:"adopt"`
	Release   int              `json:"release"`
	Unchanged int              `json:"unchanged"`
	Unchecked int              `json:"unchecked"`
	Drifted   int              `json:"drifted"`
	Impact    providers.Impact `json:"impact"`
	GPUs      []GPUs           `json:"gpus"`
}

// Changes counts the objects that are known to change.
func (s Summary) Changes() int {
	return s.Create + s.Update + s.Replace + s.Delete + s.Adopt + s.Release
}

// GPUs is the stack's use of one resource in one namespace.
type GPUs struct {
	Resource  string `json:"resource"`
	Namespace string `json:"namespace"`
	Before    int64  `json:"before"`
	After     int64  `json:"after"`
	// Surge is held on top of After while a rolling update lasts.
	Surge int64  `json:"surge"`
	Quota *int64 `json:"quota,omitempty"`
}

// Options are the flags that shape a plan. A saved plan records them.
type Options struct {
	Destroy      bool     `json:"destroy,omitempty"`
	Adopt        bool     `json:"adopt,omitempty"`
	FailOnDrift  bool     `json:"fail_on_drift,omitempty"`
	AllowOverlap bool     `json:"allow_overlap,omitempty"`
	SkipDryRun   bool     `json:"skip_dry_run,omitempty"`
	Targets      []string `json:"targets,omitempty"`
	Replace      []string `json:"replace,omitempty"`
	AllowReplace []string `json:"allow_replace,omitempty"`
	// Wait says that deletions will follow a wait for readiness.
	Wait bool `json:"-"`
	// DriftOnly asks only what changed since the last apply.
	DriftOnly bool `json:"-"`
}
