// Package known has the Go types of popular custom kinds, which stand in where their CRD is not at hand.
// A type tells the names and types of fields. What is required, and the allowed values, are only in the CRD.
package known

import (
	"iter"
	"maps"
	"reflect"
	"slices"
	"sync"

	acmev1 "github.com/cert-manager/cert-manager/pkg/apis/acme/v1"
	certmanagerv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	helmv2beta1 "github.com/fluxcd/helm-controller/api/v2beta1" //nolint:staticcheck // clusters still serve it
	helmv2beta2 "github.com/fluxcd/helm-controller/api/v2beta2" //nolint:staticcheck // clusters still serve it
	automationv1 "github.com/fluxcd/image-automation-controller/api/v1"
	automationv1beta1 "github.com/fluxcd/image-automation-controller/api/v1beta1" //nolint:staticcheck // clusters still serve it
	automationv1beta2 "github.com/fluxcd/image-automation-controller/api/v1beta2" //nolint:staticcheck // clusters still serve it
	reflectorv1 "github.com/fluxcd/image-reflector-controller/api/v1"
	reflectorv1beta1 "github.com/fluxcd/image-reflector-controller/api/v1beta1" //nolint:staticcheck // clusters still serve it
	reflectorv1beta2 "github.com/fluxcd/image-reflector-controller/api/v1beta2" //nolint:staticcheck // clusters still serve it
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	kustomizev1beta1 "github.com/fluxcd/kustomize-controller/api/v1beta1" //nolint:staticcheck // clusters still serve it
	kustomizev1beta2 "github.com/fluxcd/kustomize-controller/api/v1beta2"
	notificationv1 "github.com/fluxcd/notification-controller/api/v1"
	notificationv1beta1 "github.com/fluxcd/notification-controller/api/v1beta1" //nolint:staticcheck // clusters still serve it
	notificationv1beta2 "github.com/fluxcd/notification-controller/api/v1beta2" //nolint:staticcheck // clusters still serve it
	notificationv1beta3 "github.com/fluxcd/notification-controller/api/v1beta3"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	sourcev1beta1 "github.com/fluxcd/source-controller/api/v1beta1" //nolint:staticcheck // clusters still serve it
	sourcev1beta2 "github.com/fluxcd/source-controller/api/v1beta2"
	watcherv1beta1 "github.com/fluxcd/source-watcher/api/v2/v1beta1"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	monitoringv1beta1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1beta1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	gatewayv1alpha2 "sigs.k8s.io/gateway-api/apis/v1alpha2"
	gatewayv1alpha3 "sigs.k8s.io/gateway-api/apis/v1alpha3"
	gatewayv1beta1 "sigs.k8s.io/gateway-api/apis/v1beta1"
	gatewayxv1alpha1 "sigs.k8s.io/gateway-api/apisx/v1alpha1"
)

var apis = runtime.SchemeBuilder{
	acmev1.AddToScheme, certmanagerv1.AddToScheme,
	helmv2.AddToScheme, helmv2beta1.AddToScheme, helmv2beta2.AddToScheme,
	automationv1.AddToScheme, automationv1beta1.AddToScheme, automationv1beta2.AddToScheme,
	reflectorv1.AddToScheme, reflectorv1beta1.AddToScheme, reflectorv1beta2.AddToScheme,
	kustomizev1.AddToScheme, kustomizev1beta1.AddToScheme, kustomizev1beta2.AddToScheme,
	notificationv1.AddToScheme, notificationv1beta1.AddToScheme, notificationv1beta2.AddToScheme, notificationv1beta3.AddToScheme,
	sourcev1.AddToScheme, sourcev1beta1.AddToScheme, sourcev1beta2.AddToScheme, watcherv1beta1.AddToScheme,
	monitoringv1.AddToScheme, monitoringv1alpha1.AddToScheme, monitoringv1beta1.AddToScheme,
	gatewayv1.Install, gatewayv1alpha2.Install, gatewayv1alpha3.Install, gatewayv1beta1.Install, gatewayxv1alpha1.Install,
}

// clusterScoped are the kinds without a namespace. Their types say so only in a comment.
var clusterScoped = []schema.GroupKind{
	{Group: certmanagerv1.SchemeGroupVersion.Group, Kind: certmanagerv1.ClusterIssuerKind},
	{Group: gatewayv1.GroupName, Kind: "GatewayClass"},
	{Group: gatewayxv1alpha1.GroupName, Kind: "XMesh"},
}

// versions holds the type of each version of one kind.
type versions map[string]reflect.Type

// kinds is lazy, since many runs meet no custom resource.
var kinds = sync.OnceValue(func() map[schema.GroupKind]versions {
	scheme := runtime.NewScheme()
	utilruntime.Must(apis.AddToScheme(scheme))
	all := argoCDKinds()
	maps.Copy(all, operatorKinds())
	for gvk, goType := range scheme.AllKnownTypes() {
		// A scheme also has lists, and the options of requests.
		if _, isObject := goType.FieldByName("ObjectMeta"); !isObject {
			continue
		}
		if all[gvk.GroupKind()] == nil {
			all[gvk.GroupKind()] = versions{}
		}
		all[gvk.GroupKind()][gvk.Version] = goType
	}
	return all
})

// Type returns the struct of one version of a kind.
func Type(gvk schema.GroupVersionKind) (reflect.Type, bool) {
	goType, isKnown := kinds()[gvk.GroupKind()][gvk.Version]
	return goType, isKnown
}

// Scope reports whether the objects of a kind have a namespace, which is the same in all its versions.
func Scope(kind schema.GroupKind) (isNamespaced, isKnown bool) {
	_, isKnown = kinds()[kind]
	return isKnown && !slices.Contains(clusterScoped, kind), isKnown
}

// Kinds returns all kinds, in no fixed order.
func Kinds() iter.Seq[schema.GroupKind] { return maps.Keys(kinds()) }
