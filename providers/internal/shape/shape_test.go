package shape_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"dynctl/providers"
	"dynctl/providers/internal/fixture"
	"dynctl/providers/internal/shape"
)

func TestCheck(t *testing.T) {
	var got []string
	for _, f := range shape.Check[corev1.PodSpec](fixture.Value(t, `
hostIpc: true
priority: 3000000000
nodeSelector: {gpu: true}
tolerations: {key: a}
affinity: null
volumes: [{name: shm, emptyDir: {sizeLimit: 1}}]
containers:
- name: main
  env: [{name: A}, {name: A}]
  livenessProbe: {httpGet: {port: http}, periodSeconds: "5"}
  resources: {limits: {cpu: 0.5, memory: 8GB}}
`), providers.NewPath("spec")) {
		got = append(got, f.Detail)
	}
	fixture.Equal(t, got, []string{
		`spec.containers[name=main].env[1] repeats the name "A". Keep one.`,
		`spec.containers[name=main].livenessProbe.periodSeconds must be a whole number of at most 32 bits.`,
		`spec.containers[name=main].resources.limits.memory must be a quantity, such as 2, 500m or 8Gi, which "8GB" is not.`,
		`spec.hostIpc is not a field. Did you mean "hostIPC"?`,
		`spec.nodeSelector.gpu must be a string. Put it in quotes.`,
		`spec.priority must be a whole number of at most 32 bits.`,
		`spec.tolerations must be a list.`,
	})
}

func TestCheckPath(t *testing.T) {
	for path, want := range map[string]string{
		"spec.containers[*].image":                      "<nil>",
		"spec.containers[name=a].resources.limits.*":    "<nil>",
		`spec.nodeSelector["a.b/c"]`:                    "<nil>",
		"spec.*.anything":                               "<nil>",
		"spec.contaners":                                `spec has no field "contaners". Did you mean "containers"?`,
		"spec.containers.image":                         "spec.containers is a list, so [*], [INDEX] or [name=VALUE] must follow it",
		"spec.containers[id=1]":                         `the items of spec.containers have no field "id"`,
		"spec.containers[0].image.tag":                  "spec.containers[0].image is a string, which has no tag",
		"spec[0]":                                       "spec is an object, which has no [0]",
		"spec.containers[0].livenessProbe.httpGet.port": "<nil>",
	} {
		fixture.Equal(t, fmt.Sprint(shape.CheckPath[corev1.Pod](fixture.Path(t, path))), want)
	}
}
