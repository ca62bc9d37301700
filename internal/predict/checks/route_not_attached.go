package checks

import (
	"cmp"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

var gatewayClassKind = schema.GroupKind{Group: kube.GatewayGroup, Kind: "GatewayClass"}

func checkRouteParents(p *pass) {
	need := func(r kube.Reference) *manifest.Object {
		object, missing := p.resolve(r)
		if missing != nil {
			p.reportAbsence(missing, p.finding(missing, "will not be served"))
		}
		return object
	}
	for _, object := range p.Objects {
		switch kind := object.GroupKind(); {
		case p.IsRefused(object):
		case kind == kube.Ingress && ingressClassOf(object) == "":
			checkDefaultClass(p, object)
		case kind == kube.Ingress:
			field := manifest.Field("spec", "ingressClassName")
			need(referenceAt(object, field, kube.Key(kube.IngressClass, "", object.Text(field))))
		case kind == gatewayKind:
			field := manifest.Field("spec", "gatewayClassName")
			need(referenceAt(object, field, kube.Key(gatewayClassKind, "", object.Text(field))))
		case kind.Group == kube.GatewayGroup && object.GetNamespace() != "":
			for _, parent := range object.Expand("spec.parentRefs.*") {
				if cmp.Or(object.Text(parent.Child("kind")), gatewayKind.Kind) != gatewayKind.Kind {
					continue
				}
				key := kube.Key(gatewayKind, cmp.Or(object.Text(parent.Child("namespace")), object.GetNamespace()), object.Text(parent.Child("name")))
				if gateway := need(referenceAt(object, parent.Child("name"), key)); gateway != nil {
					checkListeners(p, object, parent, gateway)
				}
			}
		}
	}
}

func ingressClassOf(ingress *manifest.Object) string {
	return cmp.Or(ingress.Text(manifest.Field("spec", "ingressClassName")), ingress.GetAnnotations()["kubernetes.io/ingress.class"])
}

func isDefaultClass(class *manifest.Object) bool {
	return class.GetAnnotations()[networkingv1.AnnotationIsDefaultIngressClass] == "true"
}

func checkDefaultClass(p *pass, ingress *manifest.Object) {
	classes, isComplete := p.List(kube.IngressClass, "")
	if isComplete && len(classes) > 0 && !slices.ContainsFunc(classes, isDefaultClass) {
		p.report(rule.RouteNotAttached.At(ingress, manifest.Field("spec"), "%s may not be served: it has no ingressClassName, and no IngressClass is the default", ingress).
			WithFix("set ingressClassName to one of %s", finding.List(slices.Sorted(manifest.Names(classes)))))
	}
}

func checkListeners(p *pass, route *manifest.Object, parent manifest.Path, gateway *manifest.Object) {
	section := route.Text(parent.Child("sectionName"))
	listeners := slices.DeleteFunc(gateway.Expand("spec.listeners.*"), func(listener manifest.Path) bool {
		return section != "" && gateway.Text(listener.Child("name")) != section
	})
	allows := func(listener manifest.Path) bool {
		return cmp.Or(gateway.Text(listener.Child("allowedRoutes", "namespaces", "from")), "Same") != "Same" || route.GetNamespace() == gateway.GetNamespace()
	}
	switch {
	case len(listeners) == 0:
		p.report(rule.RouteNotAttached.At(route, parent.Child("sectionName"), "%s will not be served: %s has no listener named %q", route, gateway, section).
			WithFix("name one of its listeners: %s", finding.List(gateway.Texts("spec.listeners.*.name"))))
	case !slices.ContainsFunc(listeners, allows):
		p.report(rule.RouteNotAttached.At(route, parent.Child("name"), "%s will not be served: %s takes routes only from its own namespace", route, gateway).
			WithRelated(gateway.Locate(listeners[0], manifest.AtKey).Location, "its listener is here").
			WithFix("set allowedRoutes.namespaces.from on the listener to All or Selector"))
	}
}
