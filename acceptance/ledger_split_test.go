package acceptance

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"dynctl/acceptance/internal/harness"
)

// bulkyStack declares values that do not compress, more than one ConfigMap can record, and the named
// service accounts. Once none is declared, only the ledger can say that their kind needs pruning.
func bulkyStack(e *harness.Env, round int, accounts ...string) {
	random, noise := rand.NewChaCha8([32]byte{}), make([]byte, 96)
	var documents strings.Builder
	for i := range 3 {
		fmt.Fprintf(&documents, "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: bulk-%d}\ndata:\n", i)
		if i == 0 {
			fmt.Fprintf(&documents, "  round: round-%d\n", round)
		}
		for key := range 12 {
			fmt.Fprintf(&documents, "  key-%d: x", key)
			for range 240 {
				_, _ = random.Read(noise)
				documents.WriteString(base64.StdEncoding.EncodeToString(noise))
			}
			documents.WriteString("\n")
		}
	}
	for _, name := range accounts {
		fmt.Fprintf(&documents, "---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: %s}\n", name)
	}
	e.Write("objects.yaml", documents.String())
	e.Write("main.hcl", "stack {\n  name = \"bulky\"\n  namespace = \"$NS\"\n}\nmanifest \"all\" { yaml = file(\"objects.yaml\") }\n")
}

func TestASplitLedgerSurvivesAKillAtEachOfItsWrites(t *testing.T) {
	t.Parallel()
	direct := harness.New(t, harness.Default)
	proxy, e := direct.Proxy()
	apply := []string{"apply", "--auto-approve", "--validate", "client"}
	ledgerWrite := func(r harness.Request) bool {
		return r.Writes() && r.Resource == "configmaps" && strings.HasPrefix(r.Name, "dynctl-bulky")
	}
	names := func(kind harness.Kind, prefix string) (found []string) {
		for _, object := range e.List(kind, "") {
			if strings.HasPrefix(object.GetName(), prefix) {
				found = append(found, object.GetName())
			}
		}
		return found
	}

	bulkyStack(e, 0, "account-0")
	direct.Dynctl(apply...).Exits(0)
	parts := len(names(harness.ConfigMap, "dynctl-bulky"))
	if parts < 2 {
		t.Fatalf("the ledger is in %d part, so this test would prove nothing", parts)
	}

	// Round n updates, creates and prunes, and dies once its nth write to the ledger is stored.
	for round := 1; ; round++ {
		bulkyStack(e, round, "account-doomed")
		victim, seen := make(chan *harness.Process, 1), 0
		proxy.Intercept(func(r harness.Request) harness.Fault {
			if !ledgerWrite(r) {
				return nil
			}
			if seen++; seen != round {
				return nil
			}
			return harness.After(func() { (<-victim).Kill() })
		})
		process := e.Start(apply...)
		victim <- process
		result := process.Wait()
		if result.Code == 0 {
			if round <= parts {
				t.Fatalf("only %d writes were interrupted, for a ledger of %d parts", round-1, parts)
			}
			break
		}
		if len(victim) > 0 {
			t.Fatalf("round %d failed by itself\n%s", round, result)
		}
		// The lock would expire by itself, in half a minute.
		e.Delete(harness.Lease, "dynctl-bulky")

		// The next apply wants something else, so whatever the dead one made has to be in the ledger.
		bulkyStack(e, round)
		direct.Dynctl(apply...).Exits(0).Omits("not searched")
		if orphans := names(harness.ServiceAccount, "account-"); len(orphans) > 0 {
			t.Fatalf("a kill at ledger write %d orphaned %v", round, orphans)
		}
		if got := harness.Field(e.Get(harness.ConfigMap, "bulk-0"), "data.round"); got != fmt.Sprint("round-", round) {
			t.Fatalf("after a kill at ledger write %d, the next apply left %s", round, got)
		}
		bulkyStack(e, round, "account-0")
		direct.Dynctl(apply...).Exits(0)
	}

	direct.Dynctl("plan", "--detailed-exitcode").Exits(0)
	if left := names(harness.ConfigMap, "dynctl-bulky"); len(left) != parts {
		t.Errorf("the ledger had %d parts, and the kills left %v", parts, left)
	}
	e.Patch("kubectl-edit", harness.ConfigMap, "bulk-2", "data: {key-11: edited}")
	direct.Dynctl("drift").Exits(2).Says("bulk-2")
	direct.Dynctl("destroy", "--auto-approve").Exits(0)
	if left := slices.Concat(names(harness.ConfigMap, "dynctl-"), names(harness.ConfigMap, "bulk-")); len(left) > 0 {
		t.Errorf("destroy left %v", left)
	}
}
