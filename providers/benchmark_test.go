package providers_test

import (
	"testing"

	"dynctl/providers/internal/fixture"
	"dynctl/schema"
)

// BenchmarkRenderAndCheck takes 1,000 devices and 1,000 ConfigMaps.
func BenchmarkRenderAndCheck(b *testing.B) {
	config, diags := schema.Load(schema.Options{Dir: ".", Specs: registry.Specs, Functions: registry.Functions, Files: map[string][]byte{"main.hcl": []byte(`
device "camera" {
  for_each = toset([for i in range(1000) : tostring(i)])
  udev { rules = ["KERNEL==\"video${each.key}\""] }
  broker { image = "broker" }
  service "grpc" { port = 80 }
}
manifest "settings" {
  for_each = toset([for i in range(1000) : tostring(i)])
  yaml     = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c${each.key}}, data: {a: b}}"
}` + fixture.Stack)}})
	for b.Loop() {
		stack, more := registry.Render(config)
		if more = append(more, stack.Check()...); len(diags)+len(more) > 0 || len(stack.Objects) != 2000 {
			b.Fatal(diags, more)
		}
	}
}
