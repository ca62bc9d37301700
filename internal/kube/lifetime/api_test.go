package lifetime

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// parse reads "apps/v1 Deployment".
func parse(name string) schema.GroupVersionKind {
	apiVersion, kind, _ := strings.Cut(name, " ")
	return schema.FromAPIVersionAndKind(apiVersion, kind)
}

func TestSpanHas(t *testing.T) {
	for _, test := range []struct {
		span  Span
		minor int
		want  bool
	}{
		{Span{}, 1, true},
		{Span{}, 99, true},
		{Span{21, 25}, 20, false},
		{Span{21, 25}, 21, true},
		{Span{21, 25}, 24, true},
		{Span{21, 25}, 25, false},
	} {
		if got := test.span.Has(test.minor); got != test.want {
			t.Errorf("%v.Has(%d) = %t", test.span, test.minor, got)
		}
	}
}

func TestLookup(t *testing.T) {
	for _, want := range []API{
		{parse("v1 Pod"), "pods", true, Span{}, false},
		{parse("v1 Namespace"), "namespaces", false, Span{}, false},
		{parse("batch/v1 CronJob"), "cronjobs", true, Span{21, 0}, false},
		{parse("batch/v1beta1 CronJob"), "cronjobs", true, Span{0, 25}, false},
		{parse("batch/v2alpha1 CronJob"), "cronjobs", true, Span{0, 21}, true},
		{parse("extensions/v1beta1 Deployment"), "deployments", true, Span{0, 16}, false},
		{parse("extensions/v1beta1 Ingress"), "ingresses", true, Span{0, 22}, false},
		{parse("apiextensions.k8s.io/v1beta1 CustomResourceDefinition"), "customresourcedefinitions", false, Span{0, 22}, false},
		{parse("apiregistration.k8s.io/v1 APIService"), "apiservices", false, Span{}, false},
		{parse("flowcontrol.apiserver.k8s.io/v1beta3 FlowSchema"), "flowschemas", false, Span{26, 32}, false},
		{parse("admissionregistration.k8s.io/v1beta1 ValidatingAdmissionPolicy"), "validatingadmissionpolicies", false, Span{28, 34}, true},
	} {
		if got, _ := Lookup(want.GroupVersionKind); got != want {
			t.Errorf("got %#v, want %#v", got, want)
		}
	}
	for _, name := range []string{"v1 PodList", "autoscaling/v1 Scale", "policy/v1 Eviction", "v1 DeleteOptions", "v1 Deployment", "v1 Zebra", "v1 "} {
		if api, ok := Lookup(parse(name)); ok {
			t.Errorf("Lookup(%s) = %#v", name, api)
		}
	}
}

func TestEveryAPICanBeFound(t *testing.T) {
	for _, api := range All() {
		if got, _ := Lookup(api.GroupVersionKind); got != api || !slices.Contains(Versions(api.Kind), api) {
			t.Errorf("%s is not found", api.GroupVersionKind)
		}
		if api.Group == "extensions" && leftExtensions[api.Kind] == "" {
			t.Errorf("%s has no group to move to", api.GroupVersionKind)
		}
	}
}

func TestReplacement(t *testing.T) {
	for _, test := range []struct {
		of    string
		minor int
		want  string
	}{
		{"extensions/v1beta1 Deployment", 34, "apps/v1"},
		{"extensions/v1beta1 Ingress", 34, "networking.k8s.io/v1"},
		{"networking.k8s.io/v1 Ingress", 18, "networking.k8s.io/v1beta1"},
		{"batch/v2alpha1 CronJob", 20, "batch/v1beta1"},
		{"autoscaling/v2beta1 HorizontalPodAutoscaler", 34, "autoscaling/v2"},
		{"autoscaling/v2 HorizontalPodAutoscaler", 22, "autoscaling/v2beta2"},
		{"flowcontrol.apiserver.k8s.io/v1beta1 FlowSchema", 27, "flowcontrol.apiserver.k8s.io/v1beta3"},
		{"events.k8s.io/v1beta1 Event", 34, "events.k8s.io/v1"},
		{"apps/v7 Deployment", 34, "apps/v1"},
		{"extensions/v1beta1 PodSecurityPolicy", 24, "policy/v1beta1"},
		{"extensions/v1beta1 PodSecurityPolicy", 25, ""},
		{"policy/v1beta1 PodSecurityPolicy", 25, ""},
		{"resource.k8s.io/v1 DeviceClass", 33, ""},
		{"serving.knative.dev/v1 Service", 34, ""},
		{"extensions/v1beta1 Service", 34, ""},
	} {
		got, ok := Replacement(parse(test.of), test.minor)
		if got.GroupVersion().String() != test.want || ok != (test.want != "") {
			t.Errorf("Replacement(%s, %d) = %s, %t; want %q", test.of, test.minor, got, ok, test.want)
		}
	}
}

// The Go types are a second source: no API outlives the removal that they declare.
func TestAgreesWithDeclaredRemovals(t *testing.T) {
	compared := 0
	for _, api := range All() {
		object, _ := scheme.Scheme.New(api.GroupVersionKind) // The oldest alpha types are gone.
		declared, ok := object.(interface{ APILifecycleRemoved() (major, minor int) })
		if !ok {
			continue
		}
		compared++
		if _, removed := declared.APILifecycleRemoved(); removed <= Newest && api.Has(removed) {
			t.Errorf("%s has the span %v, but is declared removed in 1.%d", api.GroupVersionKind, api.Span, removed)
		}
	}
	if compared < 50 {
		t.Errorf("only %d APIs declare a removal", compared)
	}
}

// This fails when Kubernetes is upgraded and the tables are not.
func TestKnowsEveryStableKind(t *testing.T) {
	for gvk := range scheme.Scheme.AllKnownTypes() {
		stable := gvk.Version == "v1" || gvk.Version == "v2"
		listed := scheme.Scheme.Recognizes(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
		if api, ok := Lookup(gvk); stable && listed && gvk.Kind != "APIGroup" && (!ok || !api.Has(Newest)) {
			t.Errorf("%s is missing: raise Newest and run make lifetimes", gvk)
		}
	}
}
