package kinds

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/pod"
	"dynctl/providers/internal/quantity"
	"dynctl/schema"
)

var (
	componentTypes = []string{"frontend", "worker", "prefill", "decode", "planner", "epp"}
	componentName  = regexp.MustCompile(`^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?$`)
)

const sidecarName = "sidecar-frontend"

func (k *graphCheck) component(c dgd.Component) {
	if len(c.Name) > maxLabel || !componentName.MatchString(c.Name) {
		k.errorf(c.At, "Invalid component name", "%q is not a valid name: use at most %d letters, digits and inner dashes.", c.Name, maxLabel)
	}
	k.componentType(c)
	k.atLeast(c.Body, c.At, "replicas", 0)
	if multinode := child(c.Body, "multinode"); multinode != nil {
		k.atLeast(multinode, c.At.Field("multinode"), "nodeCount", 2)
	}
	k.requireIn(c, "modelRef", "name")
	if c.Alpha {
		k.service(c)
	} else {
		k.requireIn(c, "compilationCache", "pvcName")
		if size := c.Body["sharedMemorySize"]; size != nil {
			k.amount(size, c.At.Field("sharedMemorySize"))
		}
		if name := text(c.Body, "frontendSidecar"); name != "" && !hasItem(list(c.Pod, "containers"), name) {
			k.errorf(c.At.Field("frontendSidecar"), "Missing sidecar", "frontendSidecar names the container %q, which the pod lacks.", name)
		}
	}
	k.container(c)
	k.epp(c)
	k.memoryService(c)
	k.checkpoint(c)
	if c.IsWorker() {
		k.engine(c)
	}
}

func (k *graphCheck) requireIn(c dgd.Component, holder string, fields ...string) {
	if body := child(c.Body, holder); body != nil {
		k.require(body, c.At.Field(holder), fields...)
	}
}

func hasItem(items []any, name string) bool {
	return slices.ContainsFunc(items, func(item any) bool { return text(item, "name") == name })
}

// componentType refuses a misspelling even in v1alpha1, which takes any text and
// then gives the component none of a worker's or frontend's set-up.
func (k *graphCheck) componentType(c dgd.Component) {
	if !c.Alpha {
		k.oneOf(c.Body, c.At, "type", componentTypes...)
		return
	}
	for _, field := range []string{"componentType", "subComponentType"} {
		value, known := text(c.Body, field), componentTypes
		if field == "subComponentType" {
			known = []string{"prefill", "decode"}
		}
		if value == "" || slices.Contains(known, value) {
			continue
		}
		if hint := schema.Suggest(value, known); hint != "" && value != "encode" {
			k.errorf(c.At.Field(field), "Unknown "+field, "The operator knows no %s %q.%s", field, value, hint)
		} else if field == "componentType" && value != "default" {
			k.warnf(c.At.Field(field), "Unknown "+field, "The operator knows %s, and gives a component of type %q no set-up.", strings.Join(known, ", "), value)
		}
	}
}

// amount refuses a negative quantity. The shape's check has refused a malformed one.
func (f *findings) amount(value any, at providers.Path) {
	if q, err := quantity.Parse(value); err == nil && q.Sign() < 0 {
		f.errorf(at, "Invalid quantity", "%s must not be negative.", at)
	}
}

// service checks the fields that only v1alpha1 has.
func (k *graphCheck) service(c dgd.Component) {
	for _, field := range []string{"autoscaling", "dynamoNamespace"} {
		if c.Body[field] != nil {
			k.warnf(c.At.Field(field), "Ignored field", "The operator ignores %s.", field)
		}
	}
	if ingress := child(c.Body, "ingress"); ingress["enabled"] == true {
		k.require(ingress, c.At.Field("ingress"), "host")
	}
	k.requireIn(c, "multinode", "nodeCount")
	k.requireIn(c, "frontendSidecar", "image")
	k.requireIn(c, "failover", "enabled")
	k.requireIn(c, "gpuMemoryService", "enabled")
	if c.Body["frontendSidecar"] != nil && hasItem(list(c.Pod, "containers"), sidecarName) {
		k.errorf(c.At.Field("frontendSidecar"), "Two sidecars", "frontendSidecar makes the container %s, which the pod has already.", sidecarName)
	}
	k.sharedMemory(child(c.Body, "sharedMemory"), c.At.Field("sharedMemory"))
	for i, item := range list(c.Body, "volumeMounts") {
		mount, at := child(item), c.At.Field("volumeMounts").Index(i)
		if k.require(mount, at, "name"); mount["useAsCompilationCache"] != true {
			k.require(mount, at, "mountPoint")
		} else {
			k.warnf(at, "Compilation cache may not start", "Dynamo 1.2.0 gives a mount with useAsCompilationCache a duplicate volume, and the graph stays pending. Use compilationCache in v1beta1.")
		}
	}
	k.variables(list(c.Body, "envs"), c.At.Field("envs"))
	for _, name := range []string{"requests", "limits"} {
		if section := child(c.Body, "resources", name); section != nil {
			k.serviceAmounts(section, c.At.Field("resources", name))
		}
	}
}

func (f *findings) sharedMemory(settings providers.Body, at providers.Path) {
	if settings == nil || settings["disabled"] == true {
		return
	}
	if q, err := quantity.Parse(settings["size"]); settings["size"] == nil || err == nil && q.Sign() <= 0 {
		f.errorf(at, "Invalid shared memory", "sharedMemory needs a size above zero, unless it is disabled.")
	}
}

// serviceAmounts checks what the CRD holds as plain strings.
func (k *graphCheck) serviceAmounts(section providers.Body, at providers.Path) {
	check := func(holder providers.Body, at providers.Path, name string) {
		if value := text(holder, name); value != "" {
			if err := quantity.Check(value); err != nil {
				k.errorf(at.Field(name), "Invalid quantity", "%s %s. The operator would drop it without a word.", at.Field(name), err)
			}
		}
	}
	for _, name := range []string{"cpu", "memory", "gpu"} {
		check(section, at, name)
	}
	for _, name := range slices.Sorted(maps.Keys(child(section, "custom"))) {
		check(child(section, "custom"), at.Field("custom"), name)
	}
}

func (f *findings) variables(env []any, at providers.Path) {
	for i, item := range env {
		if entry := child(item); text(entry, "name") == "" {
			f.require(entry, at.Index(i), "name")
		} else if text(entry, "value") != "" && entry["valueFrom"] != nil {
			f.errorf(pod.ItemPath(at, env, i), "Invalid variable", "%s has both value and valueFrom.", text(entry, "name"))
		}
	}
}

func (k *graphCheck) container(c dgd.Component) {
	at := c.MainAt()
	if image := text(c.Main, "image"); image == "" {
		k.warnf(c.At, "Missing image", "%s has no image, so its pods cannot start. Set image on it or on the graph.", c.Subject())
	} else if strings.ContainsAny(image, "<>${} ") {
		k.warnf(at.Field("image"), "Placeholder in image", "%q is not an image's name. Fill in the placeholder.", image)
	}
	k.variables(list(c.Main, "env"), at.Field("env"))
	mounts := list(c.Main, "volumeMounts")
	for i, mount := range mounts {
		if text(mount, "name") == "" || text(mount, "mountPath") == "" {
			k.require(child(mount), at.Field("volumeMounts").Index(i), "name", "mountPath")
		}
	}
	k.resources(c, child(c.Main, "resources"), at.Field("resources"))
	if resources := child(c.Body, "resources"); c.Alpha && resources != nil {
		k.resources(c, providers.Body{
			"requests": dgd.Amounts(child(resources, "requests")), "limits": dgd.Amounts(child(resources, "limits")), "claims": resources["claims"],
		}, c.At.Field("resources"))
	}
}

// resources finds what Dynamo admits and Kubernetes then refuses in a pod.
func (k *graphCheck) resources(c dgd.Component, resources providers.Body, at providers.Path) {
	requests, limits := child(resources, "requests"), child(resources, "limits")
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		request, errRequest := quantity.Parse(requests[name])
		limit, errLimit := quantity.Parse(limits[name])
		if errRequest == nil && errLimit == nil && (request.Cmp(limit) > 0 || pod.IsGPU(name) && request.Cmp(limit) != 0) {
			k.errorf(at.Field("requests", name), "Request does not fit the limit", "%s requests %s of %s with a limit of %s, so Kubernetes refuses its pods.", c.Subject(), &request, name, &limit)
		}
	}
	for _, claim := range list(resources, "claims") {
		if name := text(claim, "name"); !hasItem(list(c.Pod, "resourceClaims"), name) {
			k.warnf(at.Field("claims"), "Missing resource claim", "%s uses the claim %q, which is not among its pod's resourceClaims. Add it with pod_patch.", c.Subject(), name)
		}
	}
}
