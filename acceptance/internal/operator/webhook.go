package operator

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
)

var definitions = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}

func serveWebhooks() *httptest.Server {
	mux := http.NewServeMux()
	mux.Handle("/convert", review(conversion))
	mux.Handle("/mutate", review(mutation))
	mux.Handle("/validate", review(validation))
	server := httptest.NewUnstartedServer(mux)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // The API server drops idle connections mid-handshake.
	server.StartTLS()
	return server
}

// review answers a ConversionReview or an AdmissionReview, which share an envelope.
func review(answer func(request object) object) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var envelope object
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = json.Unmarshal(body, &envelope)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		request, _ := take(envelope, "request").(object)
		response := answer(request)
		response["uid"], envelope["response"] = request["uid"], response
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(encode(envelope))
	}
}

func conversion(request object) object {
	var converted []any
	for _, o := range objects(request["objects"]) {
		converted = append(converted, convert(o, text(request, "desiredAPIVersion")))
	}
	return object{"convertedObjects": converted, "result": object{"status": "Success"}}
}

func mutation(request object) object {
	graph := defaulted(child(request, "object"))
	patch := []object{{"op": "add", "path": "/metadata/annotations", "value": at(graph, "metadata", "annotations")}}
	if graph["spec"] != nil {
		patch = append(patch, object{"op": "add", "path": "/spec", "value": graph["spec"]})
	}
	return object{"allowed": true, "patchType": "JSONPatch", "patch": encode(patch)}
}

func validation(request object) object {
	o, old := child(request, "object"), child(request, "oldObject")
	var err error
	if o["kind"] == graphKind {
		err = validateGraph(o, old, text(request, "userInfo", "username"))
	} else {
		err = validateModel(o, old)
	}
	if err != nil {
		return object{"allowed": false, "status": object{"code": http.StatusForbidden, "reason": "Forbidden", "message": err.Error()}}
	}
	return object{"allowed": true}
}

func (o *Operator) endpoint(path string) object {
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: o.server.Certificate().Raw})
	return object{"url": o.server.URL + path, "caBundle": base64.StdEncoding.EncodeToString(authority)}
}

// install gives every kind that has two versions its conversion webhook, and registers admission.
func (o *Operator) install(ctx context.Context) error {
	admitted := "v1beta1"
	for _, resource := range []schema.GroupVersionResource{graphs, children, adapters} {
		name := resource.GroupResource().String()
		crd, err := o.client.Resource(definitions).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if len(objects(at(crd.Object, "spec", "versions"))) < 2 {
			continue
		}
		admitted = "v1alpha1"
		patch := object{"spec": object{"conversion": object{"strategy": "Webhook",
			"webhook": object{"conversionReviewVersions": []any{"v1"}, "clientConfig": o.endpoint("/convert")}}}}
		if _, err := o.client.Resource(definitions).Patch(ctx, name, types.MergePatchType, encode(patch), metav1.PatchOptions{}); err != nil {
			return err
		}
	}
	hook := func(name, path, resource, version string, operations ...any) object {
		return object{"name": name, "clientConfig": o.endpoint(path), "sideEffects": "None", "failurePolicy": "Fail",
			"admissionReviewVersions": []any{"v1"}, "timeoutSeconds": int64(30),
			"rules": []any{object{"apiGroups": []any{"nvidia.com"}, "apiVersions": []any{version}, "resources": []any{resource}, "operations": operations}}}
	}
	for kind, hooks := range map[string][]any{
		"MutatingWebhookConfiguration": {hook("mdynamographdeployment.kb.io", "/mutate", graphs.Resource, admitted, "CREATE")},
		"ValidatingWebhookConfiguration": {
			hook("vdynamographdeployment.kb.io", "/validate", graphs.Resource, admitted, "CREATE", "UPDATE"),
			hook("vdynamomodel.kb.io", "/validate", models.Resource, models.Version, "CREATE", "UPDATE"),
		},
	} {
		resource := schema.GroupVersionResource{Group: "admissionregistration.k8s.io", Version: "v1", Resource: strings.ToLower(kind) + "s"}
		configuration := object{"apiVersion": resource.GroupVersion().String(), "kind": kind, "metadata": object{"name": "dynamo-operator"}, "webhooks": hooks}
		_, err := o.client.Resource(resource).Apply(ctx, "dynamo-operator", &unstructured.Unstructured{Object: configuration},
			metav1.ApplyOptions{FieldManager: manager, Force: true})
		if err != nil {
			return err
		}
	}
	return nil
}

// probe succeeds once the API server calls all three webhooks, which it learns of in the background.
func (o *Operator) probe(ctx context.Context) error {
	try := func(mode string) (*unstructured.Unstructured, error) {
		graph := object{"apiVersion": beta, "kind": graphKind,
			"metadata": object{"name": "probe", "annotations": object{discoveryKey: mode}},
			"spec":     object{"components": []any{object{"name": "probe", "type": "frontend"}}}}
		return o.client.Resource(graphs).Namespace("default").Create(ctx, &unstructured.Unstructured{Object: graph},
			metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	}
	answer, err := try("pod")
	if err != nil {
		return err
	}
	if components := objects(at(answer.Object, "spec", "components")); len(components) != 1 || components[0]["replicas"] == nil {
		return fmt.Errorf("a graph is not yet converted and defaulted: %v", answer.Object["spec"])
	}
	if _, err := try("neither"); err == nil {
		return fmt.Errorf("a graph with a bad %s is not yet rejected", discoveryKey)
	}
	return nil
}
