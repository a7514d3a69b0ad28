package patch_test

import (
	"testing"

	"dynctl/providers"
	"dynctl/providers/internal/fixture"
	"dynctl/providers/internal/patch"
)

func TestApply(t *testing.T) {
	for name, c := range map[string][3]string{
		"maps merge":                {`{a: {b: 1, c: 2}}`, `{a: {c: 3, d: 4}}`, `{a: {b: 1, c: 3, d: 4}}`},
		"emptied maps go":           {`{a: {b: {c: 1}}, d: 1}`, `{a: {b: {c: null}}}`, `{d: 1}`},
		"an empty map is meant":     {`{}`, `{scalingAdapter: {}}`, `{scalingAdapter: {}}`},
		"nulls in new lists":        {`{}`, `{l: [null, {a: null, b: [null, 1]}]}`, `{l: [{b: [1]}]}`},
		"keyed list":                {`{env: [{name: A, value: a}, {name: B, value: b}]}`, `{env: [{name: C, value: 1}, {name: A, value: true}]}`, `{env: [{name: A, value: "true"}, {name: B, value: b}, {name: C, value: "1"}]}`},
		"nothing for a keyed list":  {`{env: [{name: A}]}`, `{env: []}`, `{env: [{name: A}]}`},
		"ports by protocol":         {`{ports: [{port: 53}]}`, `{ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]}`, `{ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}]}`},
		"atomic list":               {`{args: [a, b]}`, `{args: [--max, 8, 0.5]}`, `{args: [--max, "8", "0.5"]}`},
		"a graph's env":             {`{spec: {env: [{name: A}]}}`, `{spec: {env: [{name: B}]}}`, `{spec: {env: [{name: B}]}}`},
		"a service's claims":        {`{spec: {services: {W: {resources: {claims: [{name: a}]}}}}}`, `{spec: {services: {W: {resources: {claims: [{name: b}]}}}}}`, `{spec: {services: {W: {resources: {claims: [{name: b}]}}}}}`},
		"a service's pod":           {`{componentType: worker, extraPodSpec: {volumes: [{name: a}]}}`, `{extraPodSpec: {volumes: [{name: b}]}}`, `{componentType: worker, extraPodSpec: {volumes: [{name: a}, {name: b}]}}`},
		"a service's resources":     {`{componentType: worker}`, `{replicas: 2, resources: {limits: {gpu: 2, custom: {a/b: 1}}}}`, `{componentType: worker, replicas: 2, resources: {limits: {gpu: "2", custom: {a/b: "1"}}}}`},
		"a container's resources":   {`{}`, `{resources: {limits: {cpu: 0.5, nvidia.com/gpu: 2, memory: 1024Mi}}}`, `{resources: {limits: {cpu: 500m, nvidia.com/gpu: 2, memory: 1024Mi}}}`},
		"labels and node selectors": {`{}`, `{metadata: {labels: {v: 1}}, nodeSelector: {gpu: true}, hostIPC: true}`, `{metadata: {labels: {v: "1"}}, nodeSelector: {gpu: "true"}, hostIPC: true}`},
		"odd keys":                  {`{env: [{name: [a]}, 1]}`, `{env: [{name: [a]}]}`, `{env: [{name: [a]}]}`},
		"another type":              {`{a: 1, b: {c: 1}}`, `{a: {c: 1}, b: [1]}`, `{a: {c: 1}, b: [1]}`},
	} {
		t.Run(name, func(t *testing.T) {
			base, given := fixture.Body(t, c[0]), fixture.Body(t, c[1])
			fixture.Equal(t, patch.Apply(base, given), fixture.Body(t, c[2]))
			fixture.Equal(t, []providers.Body{base, given}, []providers.Body{fixture.Body(t, c[0]), fixture.Body(t, c[1])})
		})
	}
}

func TestDiff(t *testing.T) {
	for _, c := range [][3]string{
		{`{a: 1}`, `{a: 1}`, ``},
		{`{a: {b: 1, c: 2}, d: 1}`, `{a: {b: 1, e: {}}}`, `{a: {c: null, e: {}}, d: null}`},
		{`{containers: [{name: a, image: i}, {name: b}]}`, `{containers: [{name: a, image: i, tty: true}, {name: b}, {name: c}]}`, `{containers: [{name: a, tty: true}, {name: c}]}`},
		{`{ports: [{port: 1, protocol: UDP}]}`, `{ports: [{port: 1, protocol: UDP, name: u}]}`, `{ports: [{port: 1, protocol: UDP, name: u}]}`},
		{`{spec: {env: [{name: A}]}}`, `{spec: {env: [{name: B}, {name: A}]}}`, `{spec: {env: [{name: B}, {name: A}]}}`},
	} {
		base, wanted := fixture.Body(t, c[0]), fixture.Body(t, c[1])
		fixture.Equal(t, patch.Diff(base, wanted), fixture.Body(t, c[2]))
		fixture.Equal(t, patch.Apply(base, patch.Diff(base, wanted)), wanted)
	}
}
