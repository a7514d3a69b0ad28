package kube

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"dynctl/providers"
)

const rbacGroup = "rbac.authorization.k8s.io"

// clusterKinds are the kinds, other than workloads and their data, that have rules.
func clusterKinds() []*providers.Kind {
	return []*providers.Kind{
		typed[corev1.Namespace]("v1", providers.Kind{
			ClusterScoped: true, Retain: true,
			Unmanaged: []providers.Path{dotted("metadata.labels").Field(corev1.LabelMetadataName), dotted("spec.finalizers")},
			Check:     checkLabelName,
			Impact:    onRemoval(providers.DataLoss, "deletes everything in the namespace"),
			Clean: func(body providers.Body) providers.Body {
				return withoutDefaults(body, defaults{"spec": providers.Body{}})
			},
		}),
		typed[corev1.Service]("v1", providers.Kind{
			Check:   checkLabelName,
			Replace: replaceService,
			Impact:  onRemoval(providers.Outage, "its address stops answering"),
			Clean:   cleanService,
		}),
		typed[corev1.ServiceAccount]("v1", providers.Kind{}),
		typed[corev1.ResourceQuota]("v1", providers.Kind{Replace: immutable("spec.scopes", "spec.scopeSelector")}),
		typed[corev1.LimitRange]("v1", providers.Kind{}),
		typed[corev1.PersistentVolume]("v1", providers.Kind{
			ClusterScoped: true,
			Unmanaged:     []providers.Path{dotted("spec.claimRef.uid"), dotted("spec.claimRef.resourceVersion")},
			Impact:        onRemoval(providers.DataLoss, "may delete the volume's data"),
			Clean:         cleanVolume,
		}),
		{
			Group: "apiextensions.k8s.io", Name: "CustomResourceDefinition", Plural: "customresourcedefinitions",
			ClusterScoped: true, Retain: true,
			Replace: immutable("spec.scope", "spec.names.kind"),
			Impact:  onRemoval(providers.DataLoss, "deletes every object of the kind, in all namespaces"),
			Clean: func(body providers.Body) providers.Body {
				return withoutDefaults(body, defaults{
					"spec.conversion":     providers.Body{"strategy": "None"},
					"spec.names.listKind": providers.Field[string](body, "spec", "names", "kind") + "List",
				})
			},
		},
		{Group: rbacGroup, Name: "RoleBinding", Plural: "rolebindings", Replace: immutable("roleRef")},
		{Group: rbacGroup, Name: "ClusterRoleBinding", Plural: "clusterrolebindings", ClusterScoped: true, Replace: immutable("roleRef")},
		{
			Group: rbacGroup, Name: "ClusterRole", Plural: "clusterroles", ClusterScoped: true,
			Clean: func(body providers.Body) providers.Body {
				if body["aggregationRule"] != nil {
					return without(body, dotted("rules"))
				}
				return body
			},
		},
		{
			Group: "storage.k8s.io", Name: "StorageClass", Plural: "storageclasses", ClusterScoped: true,
			Replace: immutable("provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"),
		},
		{Group: "scheduling.k8s.io", Name: "PriorityClass", Plural: "priorityclasses", ClusterScoped: true, Replace: immutable("value", "preemptionPolicy")},
		{Group: "networking.k8s.io", Name: "IngressClass", Plural: "ingressclasses", ClusterScoped: true, Replace: immutable("spec.controller")},
		{Group: "node.k8s.io", Name: "RuntimeClass", Plural: "runtimeclasses", ClusterScoped: true, Replace: immutable("handler")},
		{Group: "resource.k8s.io", Name: "ResourceClaim", Plural: "resourceclaims", Replace: immutable("spec")},
		{Group: "resource.k8s.io", Name: "ResourceClaimTemplate", Plural: "resourceclaimtemplates", Replace: immutable("spec")},
	}
}

// plainKinds are those of which only the scope and the resource name must be
// known without a cluster.
func plainKinds() []*providers.Kind {
	var kinds []*providers.Kind
	add := func(clusterScoped bool, group string, names ...string) {
		for _, name := range names {
			plural := strings.ToLower(name) + "s"
			if stem, ok := strings.CutSuffix(plural, "cys"); ok {
				plural = stem + "cies"
			} else if stem, ok := strings.CutSuffix(plural, "sss"); ok {
				plural = stem + "sses"
			}
			kinds = append(kinds, &providers.Kind{Group: group, Name: name, Plural: plural, ClusterScoped: clusterScoped})
		}
	}
	add(false, rbacGroup, "Role")
	add(false, "networking.k8s.io", "Ingress", "NetworkPolicy")
	add(false, "autoscaling", "HorizontalPodAutoscaler")
	add(false, "policy", "PodDisruptionBudget")
	add(true, "", "Node")
	add(true, "admissionregistration.k8s.io", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding")
	add(true, "apiregistration.k8s.io", "APIService")
	add(true, "certificates.k8s.io", "CertificateSigningRequest", "ClusterTrustBundle")
	add(true, "flowcontrol.apiserver.k8s.io", "FlowSchema", "PriorityLevelConfiguration")
	add(true, "gateway.networking.k8s.io", "GatewayClass")
	add(true, "networking.k8s.io", "ServiceCIDR")
	add(true, "resource.k8s.io", "DeviceClass", "ResourceSlice")
	add(true, "storage.k8s.io", "CSIDriver", "CSINode", "VolumeAttachment", "VolumeAttributesClass")
	return kinds
}

func checkLabelName(body providers.Body) []providers.Finding {
	key := providers.KeyOf(body)
	if len(key.Name) > validation.DNS1123LabelMaxLength || strings.Contains(key.Name, ".") {
		return []providers.Finding{problem(dotted("metadata.name"), "Invalid name", "A %s's name has at most 63 characters, and no dots.", key.Kind)}
	}
	return nil
}

func replaceService(t providers.Transition) string {
	old, next := providers.Field[string](t.Live, "spec", "clusterIP"), providers.Field[string](t.Next, "spec", "clusterIP")
	if old != "" && next != "" && old != next && providers.Field[string](t.Next, "spec", "type") != "ExternalName" {
		return "spec.clusterIP cannot be changed"
	}
	return ""
}

func cleanService(body providers.Body) providers.Body {
	if providers.Field[string](body, "spec", "clusterIP") != corev1.ClusterIPNone {
		body = without(body, dotted("spec.clusterIP"))
	}
	if providers.Field[string](body, "spec", "ipFamilyPolicy") == "SingleStack" {
		body = withoutDefaults(body, defaults{"spec.ipFamilies": []any{"IPv4"}})
	}
	body = without(body, dotted("spec.clusterIPs"), dotted("spec.healthCheckNodePort"))
	for _, p := range dotted("spec.ports.*").Expand(body) {
		if port := p.Field("port").Get(body); port != nil {
			body = withoutDefaultsAt(body, p, defaults{"targetPort": port, "protocol": "TCP"})
		}
	}
	// A headless Service without a selector defaults to both families.
	if providers.Field[any](body, "spec", "clusterIP") == nil || providers.Field[any](body, "spec", "selector") != nil {
		body = withoutDefaults(body, defaults{"spec.ipFamilyPolicy": "SingleStack"})
	}
	return withoutDefaults(body, defaults{
		"spec.type": "ClusterIP", "spec.sessionAffinity": "None", "spec.internalTrafficPolicy": "Cluster",
		"spec.externalTrafficPolicy": "Cluster", "spec.allocateLoadBalancerNodePorts": true,
	})
}

func cleanVolume(body providers.Body) providers.Body {
	if bound := annotation("pv.kubernetes.io/bound-by-controller"); bound.Get(body) != nil {
		body = without(body, bound, dotted("spec.claimRef"))
	}
	return withoutDefaults(body, defaults{"spec.volumeMode": "Filesystem"})
}
