// Package kube holds the facts about Kubernetes that both predictions and diagnoses need.
package kube

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/manifest"
)

// The kinds that objects refer to.
var (
	ConfigMap             = schema.GroupKind{Kind: "ConfigMap"}
	Endpoints             = schema.GroupKind{Kind: "Endpoints"}
	Event                 = schema.GroupKind{Kind: "Event"}
	LimitRange            = schema.GroupKind{Kind: "LimitRange"}
	Namespace             = schema.GroupKind{Kind: "Namespace"}
	Node                  = schema.GroupKind{Kind: "Node"}
	PersistentVolume      = schema.GroupKind{Kind: "PersistentVolume"}
	PersistentVolumeClaim = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	Pod                   = schema.GroupKind{Kind: "Pod"}
	ReplicationController = schema.GroupKind{Kind: "ReplicationController"}
	ResourceQuota         = schema.GroupKind{Kind: "ResourceQuota"}
	Secret                = schema.GroupKind{Kind: "Secret"}
	Service               = schema.GroupKind{Kind: "Service"}
	ServiceAccount        = schema.GroupKind{Kind: "ServiceAccount"}

	ControllerRevision      = schema.GroupKind{Group: "apps", Kind: "ControllerRevision"}
	DaemonSet               = schema.GroupKind{Group: "apps", Kind: "DaemonSet"}
	Deployment              = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	ReplicaSet              = schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}
	StatefulSet             = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	HorizontalPodAutoscaler = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}
	PodDisruptionBudget     = schema.GroupKind{Group: "policy", Kind: "PodDisruptionBudget"}
	CronJob                 = schema.GroupKind{Group: "batch", Kind: "CronJob"}
	Job                     = schema.GroupKind{Group: "batch", Kind: "Job"}

	ClusterRole        = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole"}
	ClusterRoleBinding = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRoleBinding"}
	Role               = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "Role"}
	RoleBinding        = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "RoleBinding"}

	AdmissionPolicy        = schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "ValidatingAdmissionPolicy"}
	AdmissionPolicyBinding = schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "ValidatingAdmissionPolicyBinding"}
	MutatingPolicy         = schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "MutatingAdmissionPolicy"}
	MutatingWebhooks       = schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "MutatingWebhookConfiguration"}
	ValidatingWebhooks     = schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "ValidatingWebhookConfiguration"}

	// RulesReview stands for what the user may do in a namespace.
	RulesReview = schema.GroupKind{Group: "authorization.k8s.io", Kind: "SelfSubjectRulesReview"}

	APIService    = schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}
	CRD           = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	EndpointSlice = schema.GroupKind{Group: "discovery.k8s.io", Kind: "EndpointSlice"}
	Ingress       = schema.GroupKind{Group: "networking.k8s.io", Kind: "Ingress"}
	IngressClass  = schema.GroupKind{Group: "networking.k8s.io", Kind: "IngressClass"}
	Lease         = schema.GroupKind{Group: "coordination.k8s.io", Kind: "Lease"}
	NetworkPolicy = schema.GroupKind{Group: "networking.k8s.io", Kind: "NetworkPolicy"}
	PriorityClass = schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
	RuntimeClass  = schema.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}
	StorageClass  = schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}

	Application    = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}
	ApplicationSet = schema.GroupKind{Group: "argoproj.io", Kind: "ApplicationSet"}
	GitRepository  = schema.GroupKind{Group: "source.toolkit.fluxcd.io", Kind: "GitRepository"}
	FluxRelease    = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	Kustomization  = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
)

// VersionLabel is where a chart states the version of the program that it was written for.
const VersionLabel = "app.kubernetes.io/version"

// Key returns the key of an object. The namespace is empty for a kind that has none.
func Key(kind schema.GroupKind, namespace, name string) manifest.Key {
	return manifest.Key{GroupKind: kind, Namespace: namespace, Name: name}
}

// GatewayGroup is that of the Gateway API.
const GatewayGroup = "gateway.networking.k8s.io"

// The routes of the Gateway API.
var (
	HTTPRoute = schema.GroupKind{Group: GatewayGroup, Kind: "HTTPRoute"}
	GRPCRoute = schema.GroupKind{Group: GatewayGroup, Kind: "GRPCRoute"}
	TLSRoute  = schema.GroupKind{Group: GatewayGroup, Kind: "TLSRoute"}
	TCPRoute  = schema.GroupKind{Group: GatewayGroup, Kind: "TCPRoute"}
	UDPRoute  = schema.GroupKind{Group: GatewayGroup, Kind: "UDPRoute"}
)
