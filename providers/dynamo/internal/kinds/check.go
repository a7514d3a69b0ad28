package kinds

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/version"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/shape"
	"dynctl/schema"
)

const (
	maxComponents = 25
	maxClaims     = 100
	discoveryMode = "nvidia.com/dynamo-kube-discovery-mode"
	executor      = "nvidia.com/vllm-distributed-executor-backend"
	originVersion = "nvidia.com/dynamo-operator-origin-version"
)

var specAt = providers.NewPath("spec")

// graphCheck applies the rules of the CRD and of the operator's admission, and
// foresees what passes both and then fails. What can run is at most a warning.
type graphCheck struct {
	dgd.Graph
	findings
}

func checkGraph(body providers.Body) []providers.Finding {
	k := &graphCheck{Graph: dgd.Read(body)}
	switch body["apiVersion"] {
	case dgd.Alpha:
		k.findings = shape.Check[resourceOf[alphaSpec]](body, nil)
	case dgd.Beta:
		k.findings = shape.Check[resourceOf[betaSpec]](body, nil)
	default:
		return nil // a later version has rules of its own
	}
	k.oneOf(k.Spec, specAt, "backendFramework", dgd.Backends...)
	k.componentSet()
	k.nameLengths()
	k.annotations()
	k.claims()
	k.restart()
	k.topology()
	k.transferPolicy()
	k.variables(list(k.Spec, k.EnvAt()[1].Name), k.EnvAt())
	for _, c := range k.Components {
		k.component(c)
	}
	return k.findings
}

// oneOf checks a field that may be absent.
func (f *findings) oneOf(holder providers.Body, at providers.Path, field string, allowed ...string) {
	if value, ok := holder[field].(string); ok && !slices.Contains(allowed, value) {
		f.errorf(at.Field(field), "Invalid "+field, "%s must be one of %s, not %q.%s", field, strings.Join(allowed, ", "), value, schema.Suggest(value, allowed))
	}
}

// require checks the fields of a holder that may be absent.
func (f *findings) require(holder providers.Body, at providers.Path, fields ...string) {
	for _, field := range fields {
		if holder != nil && (holder[field] == nil || holder[field] == "") {
			f.errorf(at, "Missing "+field, "%s needs %s.", at, field)
		}
	}
}

func (f *findings) atLeast(holder providers.Body, at providers.Path, field string, least int64) {
	if n, ok := holder[field].(int64); ok && n < least {
		f.errorf(at.Field(field), "Invalid "+field, "%s must be %d or more.", field, least)
	}
}

func (k *graphCheck) componentSet() {
	if n := len(k.Components); n == 0 || n > maxComponents {
		k.errorf(k.ComponentsAt(), "Wrong number of components", "A graph has 1 to %d components, and this one has %d.", maxComponents, n)
	}
	names := make(map[string]string, len(k.Components))
	var epps int
	var prefill *dgd.Component
	decodes := false
	for i, c := range k.Components {
		if first, taken := names[strings.ToLower(c.Name)]; taken {
			k.errorf(c.At, "Duplicate component", "%q and %q are one name to the operator, which ignores case.", first, c.Name)
		}
		names[strings.ToLower(c.Name)] = c.Name
		switch c.Type {
		case "epp":
			if epps++; epps > 1 && !k.Alpha {
				k.errorf(c.At, "More than one epp", "A graph has at most one component of type epp.")
			}
		case "prefill":
			prefill = &k.Components[i]
		case "decode", "worker":
			decodes = true
		}
	}
	if prefill != nil && !decodes {
		k.warnf(prefill.At.Field("type"), "Prefill without decode", "%s only prefills, and no worker decodes, so this graph answers no request by itself. Add a worker with the role decode.", prefill.Subject())
	}
}

func (k *graphCheck) annotations() {
	invalid := func(key, must string) {
		value, _ := k.Annotation(key)
		k.errorf(providers.NewPath("metadata", "annotations", key), "Invalid annotation", "%s must be %s, not %q.", key, must, value)
	}
	if value, ok := k.Annotation(originVersion); ok {
		if _, err := version.ParseSemantic(value); err != nil {
			invalid(originVersion, "a version such as 1.2.0")
		}
	}
	if value, ok := k.Annotation(executor); ok && !strings.EqualFold(value, "mp") && !strings.EqualFold(value, "ray") {
		invalid(executor, "mp or ray")
	}
	if value, ok := k.Annotation(discoveryMode); ok && value != "pod" && value != "container" {
		invalid(discoveryMode, "pod or container")
	}
}

func (k *graphCheck) claims() {
	claims := list(k.Spec, "pvcs")
	if len(claims) > maxClaims {
		k.errorf(specAt.Field("pvcs"), "Too many claims", "spec.pvcs holds at most %d claims.", maxClaims)
	}
	for i, item := range claims {
		claim, at := child(item), specAt.Field("pvcs").Index(i)
		if k.require(claim, at, "name"); claim["create"] == true {
			k.require(claim, at, "storageClass", "size", "volumeAccessMode")
		}
	}
}

func (k *graphCheck) restart() {
	restart, at := child(k.Spec, "restart"), specAt.Field("restart")
	k.require(restart, at, "id")
	strategy, at := child(restart, "strategy"), at.Field("strategy")
	k.oneOf(strategy, at, "type", "Sequential", "Parallel")
	order := list(strategy, "order")
	if len(order) == 0 {
		return
	}
	if strategy["type"] == "Parallel" {
		k.errorf(at.Field("order"), "Invalid restart order", "A Parallel restart has no order.")
	}
	if len(order) != len(k.Components) || slices.ContainsFunc(k.Components, func(c dgd.Component) bool { return !slices.Contains(order, any(c.Name)) }) {
		k.errorf(at.Field("order"), "Invalid restart order", "order must list every component once: %s.", strings.Join(componentNames(k.Graph), ", "))
	}
}

func componentNames(g dgd.Graph) []string {
	names := make([]string, len(g.Components))
	for i, c := range g.Components {
		names[i] = c.Name
	}
	return names
}

var domainForm = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]*[a-z0-9])?$`)

func (f *findings) domain(holder providers.Body, at providers.Path, field string) {
	if value := text(holder, field); value != "" && !domainForm.MatchString(value) {
		f.errorf(at.Field(field), "Invalid "+field, "%q is not a topology domain: use lowercase letters, digits and inner dashes.", value)
	}
}

func (k *graphCheck) topology() {
	profile, at := "clusterTopologyName", specAt.Field("topologyConstraint")
	if k.Alpha {
		profile = "topologyProfile"
	}
	shared := child(k.Spec, "topologyConstraint")
	k.require(shared, at, profile)
	k.domain(shared, at, "packDomain")
	for _, c := range k.Components {
		switch own := child(c.Body, "topologyConstraint"); {
		case own != nil:
			k.require(own, c.At.Field("topologyConstraint"), "packDomain")
			k.domain(own, c.At.Field("topologyConstraint"), "packDomain")
			if shared == nil {
				k.errorf(c.At.Field("topologyConstraint"), "Missing "+profile, "A component's topology constraint needs %s.%s.", at, profile)
			}
		case shared != nil && text(shared, "packDomain") == "":
			k.errorf(c.At, "Missing packDomain", "%s needs a topologyConstraint, since %s has no packDomain.", c.Subject(), at)
		}
	}
}

func (k *graphCheck) transferPolicy() {
	policy := child(k.Spec, "experimental", "kvTransferPolicy")
	if policy == nil {
		return
	}
	at := specAt.Field("experimental", "kvTransferPolicy")
	k.require(policy, at, "labelKey", "domain")
	k.domain(policy, at, "domain")
	k.oneOf(policy, at, "enforcement", "required", "preferred")
	if key := text(policy, "labelKey"); key != "" && len(validation.IsQualifiedName(key)) > 0 {
		k.errorf(at.Field("labelKey"), "Invalid labelKey", "%q is not a label's key.", key)
	}
	weight := providers.Field[float64](policy, "preferredWeight") + float64(providers.Field[int64](policy, "preferredWeight"))
	if (policy["preferredWeight"] != nil) != (policy["enforcement"] == "preferred") || weight < 0 || weight > 1 {
		k.errorf(at.Field("preferredWeight"), "Invalid preferredWeight", "preferredWeight is from 0 to 1, and is given exactly when enforcement is preferred.")
	}
}
