package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
)

// access is one way to the server.
type access struct {
	kubeconfig string
	config     *rest.Config
}

type bareRequest struct {
	method, path string
	body         []byte
	// answer is where the body goes, if anywhere.
	answer io.Writer
}

// send is the floor: requests made ready beforehand, 32 at a time on a new connection, their answers
// neither compressed nor parsed.
func send(ctx context.Context, config *rest.Config, requests ...bareRequest) (sample, error) {
	config = rest.CopyConfig(config)
	config.DisableCompression = true
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return sample{}, err
	}
	defer utilnet.CloseIdleConnectionsFor(client.Transport)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(32)
	start := time.Now()
	for _, r := range requests {
		group.Go(func() error {
			request, err := http.NewRequestWithContext(ctx, r.method, config.Host+r.path, bytes.NewReader(r.body))
			if err != nil {
				return err
			}
			if r.method == http.MethodPatch {
				request.Header.Set("Content-Type", "application/apply-patch+yaml")
			}
			response, err := client.Do(request)
			if err != nil {
				return err
			}
			defer func() { _ = response.Body.Close() }()
			if response.StatusCode >= http.StatusMultipleChoices {
				answer, _ := io.ReadAll(response.Body)
				return fmt.Errorf("%s %s: %.1000s", r.method, r.path, answer)
			}
			if r.answer == nil {
				r.answer = io.Discard
			}
			_, err = io.Copy(r.answer, response.Body)
			return err
		})
	}
	err = group.Wait()
	return sample{Elapsed: time.Since(start)}, err
}

// collection knows the plural of the workload's kinds only.
func collection(apiVersion, kind, namespace string) string {
	prefix := "/apis/"
	if apiVersion == "v1" {
		prefix = "/api/"
	}
	return prefix + apiVersion + "/namespaces/" + namespace + "/" + strings.ToLower(kind) + "s"
}

func listBare(ctx context.Context, config *rest.Config, namespace string) (sample, error) {
	var requests []bareRequest
	for apiVersion, kind := range map[string]string{
		"nvidia.com/v1beta1": "DynamoGraphDeployment", "nvidia.com/v1alpha1": "DynamoModel", "akri.sh/v0": "Configuration", "v1": "ConfigMap",
	} {
		requests = append(requests, bareRequest{method: http.MethodGet, path: collection(apiVersion, kind, namespace)})
	}
	return send(ctx, config, requests...)
}

func applyBare(ctx context.Context, config *rest.Config, objects []*unstructured.Unstructured) (sample, error) {
	requests := make([]bareRequest, len(objects))
	for i, o := range objects {
		body, err := o.MarshalJSON()
		if err != nil {
			return sample{}, err
		}
		path := collection(o.GetAPIVersion(), o.GetKind(), o.GetNamespace()) + "/" + o.GetName() + "?fieldManager=floor"
		requests[i] = bareRequest{method: http.MethodPatch, path: path, body: body}
	}
	return send(ctx, config, requests...)
}

func createNamespace(ctx context.Context, config *rest.Config, name string) error {
	_, err := send(ctx, config, bareRequest{
		method: http.MethodPatch, path: "/api/v1/namespaces/" + name + "?fieldManager=floor",
		body: fmt.Appendf(nil, "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", name),
	})
	return err
}

func serverVersion(ctx context.Context, config *rest.Config) (string, error) {
	var answer bytes.Buffer
	if _, err := send(ctx, config, bareRequest{method: http.MethodGet, path: "/version", answer: &answer}); err != nil {
		return "", err
	}
	var version struct{ GitVersion string }
	err := json.Unmarshal(answer.Bytes(), &version)
	return version.GitVersion, err
}

// crowd is other people's objects: n ConfigMaps and n Secrets, of 4 kB each that do not compress away.
func crowd(namespace string, n int) []*unstructured.Unstructured {
	random, noise := rand.NewChaCha8([32]byte{}), make([]byte, 3000)
	var objects []*unstructured.Unstructured
	for i := range n {
		for _, kind := range []string{"ConfigMap", "Secret"} {
			_, _ = random.Read(noise)
			objects = append(objects, &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": "v1", "kind": kind,
				"metadata": map[string]any{"name": fmt.Sprintf("other-%d", i), "namespace": namespace},
				"data":     map[string]any{"value": base64.StdEncoding.EncodeToString(noise)},
			}})
		}
	}
	return objects
}
