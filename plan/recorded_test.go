package plan_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"dynctl/plan"
	"dynctl/providers"
	"dynctl/schema"
)

// recording returns the objects in one file of the real operator's recordings.
func recording(t *testing.T, name string) []providers.Body {
	t.Helper()
	src, err := os.ReadFile(filepath.Join("..", "..", "shared", "upstream", "recorded", name+".yaml"))
	if os.IsNotExist(err) {
		t.Skip("SKIPPED: the operator's recordings are not in ../shared")
	}
	// The recordings leave the variable N unquoted, which kubectl would read as false.
	docs, bad := schema.DecodeYAML(bytes.ReplaceAll(src, []byte("name: N\n"), []byte("name: 'N'\n")))
	if err != nil || bad != nil {
		t.Fatal(err, bad)
	}
	var out []providers.Body
	for _, d := range docs {
		out = append(out, providers.Field[providers.Body](d.Value))
	}
	return out
}

func (f *fixture) recorded(answer providers.Body) *plan.Record {
	return f.decide(nil, nil).Recorded(f.marked(answer))
}

func TestRecordedGraphsShowExactlyTheirEdits(t *testing.T) {
	const alpha, beta = "spec.services.Decode.", "spec.components[name=Decode].podTemplate.spec."
	for version, files := range map[string]map[string][]string{
		"v1alpha1": {
			"02-settled-pending": nil, "03-ready": nil, "05-after-forced-reapply": nil, "13-hand-edit-removed": nil,
			"11-hand-edit-through-other-version": {"added " + alpha + "envs[name=HAND] by kubectl-patch", "added " + alpha + "extraPodSpec.nodeSelector.pool by kubectl-patch"},
			"12-hand-edit-after-forced-apply":    {"added " + alpha + "extraPodSpec.nodeSelector.pool by kubectl-patch"},
			"15-values-changed-through-v1beta1": {
				"added metadata.labels.a by kubectl-label",
				"added " + alpha + "extraPodSpec.mainContainer.envFrom by kubectl-patch",
				"changed " + alpha + "envs[name=Z_FIRST].value by kubectl-patch",
				"changed " + alpha + "extraPodSpec.mainContainer.image by kubectl-patch",
				"changed " + alpha + "resources.requests.cpu by kubectl-patch",
				"removed " + alpha + "envFromSecret by ",
				"removed " + alpha + "extraPodSpec.mainContainer.workingDir by ",
			},
		},
		"v1beta1": {
			"02-settled-pending": nil, "03-ready": nil, "05-after-forced-reapply": nil, "13-hand-edit-removed": nil,
			"11-hand-edit-through-other-version": {"added " + beta + "containers[name=main].env[name=HAND] by kubectl-patch", "added " + beta + "nodeSelector.pool by kubectl-patch"},
			"12-hand-edit-after-forced-apply":    {"added " + beta + "containers[name=main].env[name=HAND] by kubectl-patch", "added " + beta + "nodeSelector.pool by kubectl-patch"},
		},
	} {
		for file, want := range files {
			t.Run(version+"-"+file, func(t *testing.T) {
				f := manifest(t, recording(t, version+"-00-manifest")[0])
				live := f.marked(recording(t, version+"-"+file)[0])
				for name, record := range map[string]*plan.Record{"with a record": f.recorded(recording(t, version+"-01-after-apply")[0]), "with the ledger lost": nil} {
					s := f.decide(live, record)
					expect(t, name, drifts(s), want)
					if (s.Action == "") != (want == nil) || slices.ContainsFunc(s.Fields, func(f plan.Field) bool { return !f.Reverts }) {
						t.Errorf("%s: action %q with fields %+v", name, s.Action, s.Fields)
					}
				}
			})
		}
	}
}

func TestRecordedRolloutsAndScalingPlanClean(t *testing.T) {
	for _, version := range []string{"v1alpha1", "v1beta1"} {
		during := recording(t, version+"-06-rolling-update")[0]
		f := manifest(t, providers.Body{"apiVersion": during["apiVersion"], "kind": during["kind"], "metadata": providers.Body{"name": "g"}, "spec": during["spec"]})
		if s := f.decide(f.marked(recording(t, version+"-07-after-rolling-update")[0]), f.recorded(during)); s.Action != "" {
			t.Errorf("%s after the rollout: %s %v", version, s.Action, drifts(s))
		}

		scaled := recording(t, version+"-09-scaled-by-adapter")[0]
		replicas := providers.NewPath("spec", "components").Item("name", "Decode").Field("replicas")
		if version == "v1alpha1" {
			replicas = providers.NewPath("spec", "services", "Decode", "replicas")
		}
		before := replicas.With(scaled, int64(2))
		f = manifest(t, providers.Body{"apiVersion": before["apiVersion"], "kind": before["kind"], "metadata": providers.Body{"name": "g"}, "spec": before["spec"]})
		if s := f.decide(f.marked(scaled), f.recorded(before)); s.Action != "" {
			t.Errorf("%s after scaling: %s %v", version, s.Action, drifts(s))
		}
	}
}

func TestRecordedNormalisationIsNoDrift(t *testing.T) {
	states := recording(t, "v1alpha1-20-status-write-reorders-mounts")
	f := manifest(t, providers.Body{"apiVersion": states[0]["apiVersion"], "kind": states[0]["kind"], "metadata": providers.Body{"name": "g"}, "spec": states[0]["spec"]})
	if s := f.decide(f.marked(states[1]), f.recorded(states[0])); s.Action != "" {
		t.Errorf("%s %v", s.Action, drifts(s))
	}
}

func TestRecordedWrongAnswersAreNoticed(t *testing.T) {
	states := recording(t, "v1alpha1-19-unchanged-apply-drops-gms")
	f := manifest(t, states[0])
	if s := f.decide(f.marked(states[1]), nil); s.Action != "" {
		t.Errorf("the settled graph: %s %v", s.Action, drifts(s))
	}
	if dropped, _ := f.decide(nil, nil).Faults(f.marked(states[2])); len(dropped) != 1 {
		t.Errorf("dropped %v, want the GPU memory service", dropped)
	}

	states = recording(t, "v1alpha1-21-removal-goes-wrong")
	old := manifest(t, providers.Body{"apiVersion": states[1]["apiVersion"], "kind": states[1]["kind"], "metadata": providers.Body{"name": "g"}, "spec": states[1]["spec"]})
	f = manifest(t, states[0])
	dropped, kept := f.decide(old.marked(states[1]), nil).Faults(f.marked(states[2]))
	expect(t, "dropped", dropped, []string{"spec.services.Decode.extraPodSpec.mainContainer.env[name=N]"})
	expect(t, "kept", kept, []string{"spec.pvcs[name=models]", "spec.services.Decode.labels.a", "spec.services.Decode.labels.c"})
}
