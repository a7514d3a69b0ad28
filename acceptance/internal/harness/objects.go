package harness

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"path/filepath"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"dynctl/internal/sandbox"
)

// Kind is an apiVersion and a kind, joined by a slash. Any served one works.
type Kind string

// Kinds that tests often need.
const (
	Graph          Kind = "nvidia.com/v1beta1/DynamoGraphDeployment"
	AlphaGraph     Kind = "nvidia.com/v1alpha1/DynamoGraphDeployment"
	Model          Kind = "nvidia.com/v1alpha1/DynamoModel"
	WorkerMetadata Kind = "nvidia.com/v1alpha1/DynamoWorkerMetadata"
	ModelMetadata  Kind = "modelexpress.nvidia.com/v1alpha1/ModelMetadata"
	Device         Kind = "akri.sh/v0/Configuration"
	ConfigMap      Kind = "v1/ConfigMap"
	Secret         Kind = "v1/Secret"
	Service        Kind = "v1/Service"
	ServiceAccount Kind = "v1/ServiceAccount"
	Pod            Kind = "v1/Pod"
	Claim          Kind = "v1/PersistentVolumeClaim"
	Namespace      Kind = "v1/Namespace"
	Deployment     Kind = "apps/v1/Deployment"
	Job            Kind = "batch/v1/Job"
	Lease          Kind = "coordination.k8s.io/v1/Lease"
	CRD            Kind = "apiextensions.k8s.io/v1/CustomResourceDefinition"
)

// Resource returns the administrator's client for a kind, in the namespace if the kind has one.
func (c *Cluster) Resource(kind Kind, namespace string) (dynamic.ResourceInterface, error) {
	found, ok := c.resources.Load(kind)
	if !ok {
		resource, err := c.discover(kind)
		if err != nil {
			return nil, err
		}
		found, _ = c.resources.LoadOrStore(kind, resource)
	}
	resource := found.(metav1.APIResource)
	client := c.Client.Resource(schema.GroupVersionResource{Group: resource.Group, Version: resource.Version, Resource: resource.Name})
	if resource.Namespaced {
		return client.Namespace(namespace), nil
	}
	return client, nil
}

func (c *Cluster) discover(kind Kind) (metav1.APIResource, error) {
	version, err := schema.ParseGroupVersion(path.Dir(string(kind)))
	if err != nil {
		return metav1.APIResource{}, err
	}
	client, err := rest.HTTPClientFor(c.Config)
	if err != nil {
		return metav1.APIResource{}, err
	}
	prefix := "/apis/"
	if version.Group == "" {
		prefix = "/api/"
	}
	response, err := client.Get(strings.TrimSuffix(c.Config.Host, "/") + prefix + version.String())
	if err != nil {
		return metav1.APIResource{}, err
	}
	defer func() { _ = response.Body.Close() }()
	var list metav1.APIResourceList
	if response.StatusCode == http.StatusOK {
		if err := json.NewDecoder(response.Body).Decode(&list); err != nil {
			return metav1.APIResource{}, err
		}
	}
	for _, resource := range list.APIResources {
		if resource.Kind == path.Base(string(kind)) && !strings.Contains(resource.Name, "/") {
			resource.Group, resource.Version = version.Group, version.Version
			return resource, nil
		}
	}
	return metav1.APIResource{}, fmt.Errorf("discovery (%s) does not list %s", response.Status, kind)
}

// Resource returns the administrator's client for a kind in the Env's namespace.
func (e *Env) Resource(kind Kind) dynamic.ResourceInterface {
	e.T.Helper()
	client, err := e.Cluster.Resource(kind, e.NS)
	Check(e.T, err)
	return client
}

// Get returns an object that must exist.
func (e *Env) Get(kind Kind, name string) *unstructured.Unstructured {
	e.T.Helper()
	object, err := e.Resource(kind).Get(e.T.Context(), name, metav1.GetOptions{})
	Check(e.T, err)
	return object
}

// Exists tells whether the object is there, be it terminating.
func (e *Env) Exists(kind Kind, name string) bool {
	e.T.Helper()
	_, err := e.Resource(kind).Get(e.T.Context(), name, metav1.GetOptions{})
	if !apierrors.IsNotFound(err) {
		Check(e.T, err)
	}
	return err == nil
}

// List returns the objects that a label selector matches; an empty one matches all.
func (e *Env) List(kind Kind, selector string) []unstructured.Unstructured {
	e.T.Helper()
	list, err := e.Resource(kind).List(e.T.Context(), metav1.ListOptions{LabelSelector: selector})
	Check(e.T, err)
	return list.Items
}

// Apply force-applies YAML documents as a field manager, and returns the last one as stored.
// The namespace defaults to the Env's.
func (e *Env) Apply(manager, documents string, subresource ...string) (stored *unstructured.Unstructured) {
	e.T.Helper()
	// The marker keeps a document that starts with a brace from being read as JSON.
	objects, err := Decode([]byte("---\n" + e.expand(documents)))
	Check(e.T, err)
	for _, object := range objects {
		namespace := object.GetNamespace()
		if namespace == "" {
			namespace = e.NS
		}
		client, err := e.Cluster.Resource(Kind(object.GetAPIVersion()+"/"+object.GetKind()), namespace)
		Check(e.T, err)
		stored, err = client.Apply(e.T.Context(), object.GetName(), object, metav1.ApplyOptions{FieldManager: manager, Force: true}, subresource...)
		Check(e.T, err)
	}
	return stored
}

// Patch edits an object as a field manager. The patch, in YAML or JSON, is a JSON patch if it is a
// list, and otherwise a merge patch.
func (e *Env) Patch(manager string, kind Kind, name, patch string, subresource ...string) *unstructured.Unstructured {
	e.T.Helper()
	body, err := yaml.YAMLToJSON([]byte(e.expand(patch)))
	Check(e.T, err)
	patchType := types.MergePatchType
	if body[0] == '[' {
		patchType = types.JSONPatchType
	}
	object, err := e.Resource(kind).Patch(e.T.Context(), name, patchType, body, metav1.PatchOptions{FieldManager: manager}, subresource...)
	Check(e.T, err)
	return object
}

// Delete asks for an object's deletion and does not wait for finalizers.
func (e *Env) Delete(kind Kind, name string) {
	e.T.Helper()
	background := metav1.DeletePropagationBackground
	Check(e.T, e.Resource(kind).Delete(e.T.Context(), name, metav1.DeleteOptions{PropagationPolicy: &background}))
}

// ServiceAccount creates a service account with no rights, and returns the path of a kubeconfig for it.
func (e *Env) ServiceAccount(name string) (kubeconfig string) {
	e.T.Helper()
	e.Apply("harness", fmt.Sprintf("{apiVersion: v1, kind: ServiceAccount, metadata: {name: %q}}", name))
	request := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "metadata": map[string]any{"name": name},
	}}
	answer, err := e.Resource(ServiceAccount).Create(e.T.Context(), request, metav1.CreateOptions{}, "token")
	Check(e.T, err)
	config := rest.AnonymousClientConfig(e.Cluster.Config)
	config.BearerToken = Field(answer, "status.token")
	kubeconfig = filepath.Join(e.T.TempDir(), "kubeconfig")
	Check(e.T, sandbox.WriteKubeconfig(kubeconfig, config))
	return kubeconfig
}

// Field returns the value at a dotted path: a string as it is, anything else as JSON, and "" if it is
// absent. In a list, a step selects the item of that name or index, as in "spec.components.decode.replicas".
func Field(object *unstructured.Unstructured, dotted string) string {
	var value any = object.Object
	for step := range strings.SplitSeq(dotted, ".") {
		parent := value
		value = nil
		switch parent := parent.(type) {
		case map[string]any:
			value = parent[step]
		case []any:
			for i, item := range parent {
				if fields, _ := item.(map[string]any); fields["name"] == step || fmt.Sprint(i) == step {
					value = item
				}
			}
		}
	}
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	data, _ := json.Marshal(value)
	return string(data)
}
