// Package kinds holds what is known of Dynamo's kinds, whichever block made an
// object: its rules, what a change does, and when it is ready.
package kinds

import (
	"fmt"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/shape"
)

const install = "the Dynamo operator"

// operator is the field manager under which the Dynamo operator writes.
var operator = []string{"manager"}

// All returns Dynamo's kinds, less DynamoWorkerMetadata.
func All() []*providers.Kind {
	both, alpha := []string{dgd.Beta, dgd.Alpha}, []string{dgd.Alpha}
	all := []*providers.Kind{
		{
			Name: dgd.Kind, Plural: "dynamographdeployments", Versions: both, Converted: true,
			Unmanaged: annotations("current-worker-hash", "current-worker-hash-v2", "dgd-spec", "dgd-status", "dynamo-operator-origin-version", "workload-provider"),
			Check:     checkGraph, CheckPath: checkGraphPath, Needs: needs, Foresee: foresee,
			Translate: translate, Ceded: ceded, Replace: replaceGraph, Impact: impact, GPUs: graphGPUs, Explain: explain,
			Children: children, Ready: GraphReady, Clean: cleanGraph,
		},
		{
			Name: dgd.ModelKind, Plural: "dynamomodels", Versions: alpha,
			Check: checkModel, CheckPath: pathIn[modelSpec], Replace: replaceModel, Impact: modelImpact, Explain: explainModel, Ready: ModelReady,
		},
		{
			Name: dgd.ChildKind, Plural: "dynamocomponentdeployments", Versions: both, Converted: true,
			Unmanaged: annotations("dcd-spec", "dcd-status"), Impact: childImpact, Ready: childReady,
		},
		{
			Name: "DynamoGraphDeploymentRequest", Plural: "dynamographdeploymentrequests", Versions: both,
			Check: checkRequest, Replace: replaceRequest, Ready: requestReady,
		},
		{
			Name: "DynamoGraphDeploymentScalingAdapter", Plural: "dynamographdeploymentscalingadapters", Versions: both, Converted: true,
			Check: checkAdapter, Impact: adapterImpact,
		},
		{
			Name: "DynamoCheckpoint", Plural: "dynamocheckpoints", Versions: alpha,
			Check: checkCheckpoint, CheckAll: duplicateCheckpoints, CheckPath: pathIn[checkpointSpec], Replace: replaceCheckpoint, Ready: checkpointReady,
		},
	}
	for _, k := range all {
		k.Group, k.Install, k.Strict, k.Controllers = dgd.Group, install, true, operator
		k.Equivalent, k.Significant = equivalent, significant
	}
	return all
}

func annotations(names ...string) []providers.Path {
	var out []providers.Path
	for _, name := range names {
		out = append(out, providers.NewPath("metadata", "annotations", dgd.Group+"/"+name))
	}
	return out
}

func pathIn[Spec any](_ string, p providers.Path) error { return shape.CheckPath[resourceOf[Spec]](p) }

func checkGraphPath(apiVersion string, p providers.Path) error {
	if apiVersion == dgd.Alpha {
		return pathIn[alphaSpec](apiVersion, p)
	}
	return pathIn[betaSpec](apiVersion, p)
}

// findings collects what a check finds.
type findings []providers.Finding

func (f *findings) errorf(at providers.Path, summary, format string, args ...any) {
	*f = append(*f, providers.Finding{Path: at, Summary: summary, Detail: fmt.Sprintf(format, args...)})
}

func (f *findings) warnf(at providers.Path, summary, format string, args ...any) {
	*f = append(*f, providers.Finding{Path: at, Warning: true, Summary: summary, Detail: fmt.Sprintf(format, args...)})
}

func text(from any, keys ...string) string { return providers.Field[string](from, keys...) }

func child(from any, keys ...string) providers.Body {
	return providers.Field[providers.Body](from, keys...)
}

func list(from any, keys ...string) []any { return providers.Field[[]any](from, keys...) }
