package schema

import (
	"fmt"
	"strings"
	"testing"
)

const benchmarkBody = `
  text = "registry.example/runtime:${var.tag}"
  env  = { LOG = "info", NAME = NAME }
  part "frontend" { any = { router-mode = "kv" } }
  part "prefill" { any = { replicas = 2, gpus = 1 } }
  part "decode" { any = { replicas = SIZE, args = ["--model", "small"] } }
}
`

func BenchmarkLoad(b *testing.B) {
	const head = `variable "tag" { default = "1.2.0" }` + "\n"
	for _, n := range []int{1000, 10_000} {
		body := func(name, size string) string {
			return strings.NewReplacer("= NAME", "= "+name, "SIZE", size).Replace(benchmarkBody)
		}
		for _, c := range []struct{ name, src string }{
			{"separate", numbered(n, `box "b#" {`+body(`"b#"`, "#"))},
			{"for_each", "variable \"sizes\" {\n type = map(number)\n default = {\n" + numbered(n, "b# = #\n") + "}\n}\nbox \"b\" {\n for_each = var.sizes" + body("each.key", "each.value")},
		} {
			b.Run(fmt.Sprintf("%s/%d", c.name, n), func(b *testing.B) {
				options := Options{Dir: files{"main.hcl": head + c.src}.write(b), Specs: testSpecs}
				b.ReportAllocs()
				for b.Loop() {
					if config, diags := Load(options); len(config.Blocks) != n+1 {
						b.Fatal(diags)
					}
				}
			})
		}
	}
}
