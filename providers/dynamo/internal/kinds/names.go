package kinds

import (
	"strconv"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
)

const (
	maxLabel = 63
	// maxGraphName leaves room in a label value for -k8s-service-discovery.
	maxGraphName = maxLabel - len("-k8s-service-discovery")
	// groveBudget is for the names that Grove joins, of which the graph's counts at most groveGraphPart.
	groveBudget, groveGraphPart = 45, 8
)

// nameLengths cannot know whether the cluster has Grove, so a name is an error
// only if the graph fails either way. foresee knows, and settles the rest.
func (k *graphCheck) nameLengths() {
	plain := tooLongOutsideGrove(k.Graph)
	if !k.GroveAllowed() {
		k.findings = append(k.findings, plain...)
		return
	}
	grove := tooLongForGrove(k.Graph)
	for _, f := range append(plain, grove...) {
		f.Warning = len(plain) == 0 || len(grove) == 0
		k.findings = append(k.findings, f)
	}
}

func tooLongOutsideGrove(g dgd.Graph) (out findings) {
	name := providers.KeyOf(g.Body).Name
	if len(name) > maxGraphName {
		out.errorf(providers.NewPath("metadata", "name"), "Graph name too long", "The name has %d characters. Without Grove, a graph whose name has more than %d is admitted and then fails.", len(name), maxGraphName)
	}
	for _, c := range g.Components {
		length := len(name) + 1 + len(c.Name)
		if c.IsWorker() {
			length += len("-01234567")
		}
		if length > maxLabel {
			out.errorf(c.At, "Component name too long", "Without Grove, the operator gives %s a name of %d characters, and above %d the graph stays pending. Shorten its name or the graph's by %d.", c.Subject(), length, maxLabel, length-maxLabel)
		}
	}
	return out
}

func tooLongForGrove(g dgd.Graph) (out findings) {
	for _, c := range g.Components {
		cost := len(c.Name)
		if c.InterPod("gpuMemoryService") {
			cost = 2*cost + 5 + len(strconv.FormatInt(c.Nodes()-1, 10))
		} else if c.Nodes() > 1 {
			cost = 2*cost + 4
		}
		if cost += min(len(providers.KeyOf(g.Body).Name), groveGraphPart); cost > groveBudget {
			out.errorf(c.At, "Component name too long for Grove", "Under Grove, the names derived from %s take %d characters, and the operator admits %d. Shorten its name.", c.Subject(), cost, groveBudget)
		}
	}
	return out
}
