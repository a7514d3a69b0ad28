package akri

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"dynctl/providers"
	"dynctl/providers/internal/pod"
	"dynctl/providers/internal/shape"
)

// configuration is the shape of a Configuration.
type configuration struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        any `json:"metadata"`
	Spec            struct {
		DiscoveryHandler struct {
			Name       string `json:"name"`
			Details    string `json:"discoveryDetails"`
			Properties []struct {
				Name      string `json:"name"`
				Value     string `json:"value"`
				ValueFrom struct {
					Secret    keySelector `json:"secretKeyRef"`
					ConfigMap keySelector `json:"configMapKeyRef"`
				} `json:"valueFrom"`
			} `json:"discoveryProperties"`
		} `json:"discoveryHandler"`
		Capacity int64 `json:"capacity"`
		Broker   struct {
			Pod corev1.PodSpec  `json:"brokerPodSpec"`
			Job batchv1.JobSpec `json:"brokerJobSpec"`
		} `json:"brokerSpec"`
		InstanceService      corev1.ServiceSpec `json:"instanceServiceSpec"`
		ConfigurationService corev1.ServiceSpec `json:"configurationServiceSpec"`
		BrokerProperties     map[string]string  `json:"brokerProperties"`
	} `json:"spec"`
}

type keySelector struct {
	Name      string `json:"name"`
	Key       string `json:"key"`
	Namespace string `json:"namespace"`
	Optional  bool   `json:"optional"`
}

// maxName is what fits in the path of a device plugin's socket and in the name
// of an Instance's Service. Akri does not check it.
const maxName = 52

// checker gathers one Configuration's findings.
type checker struct {
	body     providers.Body
	findings []providers.Finding
}

func (c *checker) fail(at providers.Path, summary, format string, args ...any) {
	c.findings = append(c.findings, providers.Finding{Path: at, Summary: summary, Detail: fmt.Sprintf(format, args...)})
}

func (c *checker) warn(at providers.Path, summary, format string, args ...any) {
	c.fail(at, summary, format, args...)
	c.findings[len(c.findings)-1].Warning = true
}

var namePath = providers.NewPath("metadata", "name")

func check(body providers.Body) []providers.Finding {
	c := &checker{body: body, findings: shape.Check[configuration](body, nil)}
	for i, f := range c.findings {
		// A broker has no schema, so the server takes its lists as they are.
		c.findings[i].Warning = f.Summary == shape.Duplicate && slices.Contains(f.Path, providers.Step{Name: "env"})
	}
	if body["apiVersion"] != apiVersion {
		c.fail(providers.NewPath("apiVersion"), "Unknown version", "The apiVersion of a Configuration is %s.", apiVersion)
	}
	if name := providers.KeyOf(body).Name; len(name) > maxName {
		c.fail(namePath, "Name too long", "A device's name has at most %d characters, and %q has %d. Akri would accept it and then fail to serve the device.", maxName, name, len(name))
	}
	at := providers.NewPath("spec", "capacity")
	if n, ok := at.Get(body).(int64); ok && n < 0 {
		c.fail(at, "Invalid capacity", "capacity must not be negative.")
	} else if ok && n == 0 {
		c.warn(at, "No capacity", "With a capacity of 0, no pod can use the device.")
	}
	c.checkHandler()
	c.checkProperties()
	c.checkBroker()
	c.checkServices()
	return c.findings
}

var propertyName = regexp.MustCompile(`^[_A-Za-z][_A-Za-z0-9]*$`)

func (c *checker) checkProperties() {
	list, _ := propertiesPath.Get(c.body).([]any)
	for i, item := range list {
		at, source := pod.ItemPath(propertiesPath, list, i), providers.Field[providers.Body](item, "valueFrom")
		if name := providers.Field[string](item, "name"); !propertyName.MatchString(name) {
			c.fail(at, "Invalid property", "%q is not a valid name: use letters, digits and _, and no digit first.", name)
		}
		if (providers.Field[any](item, "value") != nil) == (source != nil) || source != nil && len(source) != 1 {
			c.fail(at, "Invalid property", "A discovery property needs exactly one of a value, a Secret's key and a ConfigMap's key.")
		}
		for _, field := range []string{"secretKeyRef", "configMapKeyRef"} {
			if ref := source[field]; ref != nil && (providers.Field[string](ref, "name") == "" || providers.Field[string](ref, "key") == "") {
				c.fail(at, "Invalid property", "%s needs a name and a key.", field)
			}
		}
	}
}

// brokerPodSpec returns the broker's pod spec and its path, or nil.
func brokerPodSpec(body providers.Body) (providers.Body, providers.Path) {
	at := podBrokerPath
	if at.Get(body) == nil {
		at = jobBrokerPath
	}
	spec, _ := at.Get(body).(providers.Body)
	return spec, at
}

func (c *checker) checkBroker() {
	broker, ok := brokerPath.Get(c.body).(providers.Body)
	if !ok {
		return
	}
	if (broker["brokerPodSpec"] != nil) == (broker["brokerJobSpec"] != nil) {
		c.fail(brokerPath, "Invalid broker", "brokerSpec needs exactly one of brokerPodSpec and brokerJobSpec.")
		return
	}
	spec, at := brokerPodSpec(c.body)
	if len(providers.Field[[]any](spec, "containers")) == 0 {
		c.fail(at, "Invalid broker", "A broker needs at least one container.")
		return
	}
	requested := false
	for _, field := range []string{"containers", "initContainers"} {
		list := providers.Field[[]any](spec, field)
		for i, container := range list {
			requested = c.checkContainer(container, pod.ItemPath(at.Field(field), list, i)) || requested
		}
	}
	if !requested {
		c.warn(at, "Broker without its device", "No container has the resource %s, so the broker is given no device and takes no slot.", placeholder)
	}
	if policy := spec["restartPolicy"]; broker["brokerJobSpec"] != nil && policy != "Never" && policy != "OnFailure" {
		c.warn(at.Field("restartPolicy"), "Invalid restartPolicy", "Kubernetes refuses a Job whose restartPolicy is not Never or OnFailure.")
	}
}

// checkContainer reports whether the container requests the device.
func (c *checker) checkContainer(container any, at providers.Path) (requested bool) {
	if providers.Field[string](container, "name") == "" || providers.Field[string](container, "image") == "" {
		c.fail(at, "Incomplete container", "A container needs a name and an image.")
	}
	for _, section := range []string{"requests", "limits"} {
		var numeric []string
		for name, amount := range providers.Field[providers.Body](container, "resources", section) {
			switch requested = requested || name == placeholder; amount.(type) {
			case int64, float64:
				numeric = append(numeric, name)
			}
		}
		slices.Sort(numeric)
		for _, name := range numeric {
			c.fail(at.Field("resources", section, name), "Invalid quantity", "Akri refuses a quantity that is a number. Put the value of %q in quotes.", name)
		}
	}
	return requested
}

func (c *checker) checkServices() {
	var first providers.Path
	for _, scope := range serviceScopes {
		at := providers.NewPath("spec", scope+"ServiceSpec")
		if first == nil && at.Get(c.body) != nil {
			first = at
		}
		ports, _ := at.Field("ports").Get(c.body).([]any)
		for i, port := range ports {
			here := pod.ItemPath(at.Field("ports"), ports, i)
			if n, ok := providers.Field[any](port, "port").(int64); providers.Field[any](port, "port") == nil {
				c.fail(here, "Missing port", "Each of %s needs a port.", at.Field("ports"))
			} else if ok && (n < 1 || n > 65535) {
				c.warn(here.Field("port"), "Invalid port", "Akri accepts the port %d, but Kubernetes will refuse the %s's Service.", n, scope)
			}
			if name := providers.Field[string](port, "name"); name != "" && len(validation.IsDNS1123Label(name)) > 0 {
				c.warn(here, "Invalid port name", "Kubernetes will refuse the %s's Service: a port's name is lowercase letters, digits and inner dashes, which %q is not.", scope, name)
			}
		}
	}
	switch {
	case first == nil:
	case brokerPath.Get(c.body) == nil:
		c.warn(first, "Service without a broker", "Akri makes Services only for brokers, and this device has none.")
	case strings.Contains(providers.KeyOf(c.body).Name, "."):
		c.warn(namePath, "Invalid Service name", "Akri names its Services after the device, and a Service's name has no dots.")
	}
}

// checkNames finds devices that share a name: Akri's agents know them by it alone.
func checkNames(bodies []providers.Body) map[int][]providers.Finding {
	out := map[int][]providers.Finding{}
	first := make(map[string]string, len(bodies))
	for i, body := range bodies {
		key := providers.KeyOf(body)
		if namespace, taken := first[key.Name]; taken {
			out[i] = []providers.Finding{{Path: namePath, Summary: "Duplicate device name",
				Detail: fmt.Sprintf("The namespace %s has a device named %q too. Akri needs names that are unique across namespaces.", namespace, key.Name)}}
		} else {
			first[key.Name] = key.Namespace
		}
	}
	return out
}
