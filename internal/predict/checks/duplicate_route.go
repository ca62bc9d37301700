package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

// A claim is one path of an Ingress or one match of an HTTPRoute.
type claim struct {
	object *manifest.Object
	field  manifest.Path
	// address is equal for two claims that compete. what is the part of it that a user knows.
	address, what string
	backend       string
}

var httpRouteKind = kube.HTTPRoute

func checkDuplicateRoutes(p *pass) {
	checkRoutesOf(p, kube.Ingress)
	checkRoutesOf(p, httpRouteKind)
}

func addressesOf(object *manifest.Object) (addresses []string) {
	for _, c := range claimsOf(object) {
		addresses = append(addresses, c.address)
	}
	return addresses
}

func checkRoutesOf(p *pass, kind schema.GroupKind) {
	rivalsFor := simulate.Rivals(p.Cluster, kind, addressesOf)
	for _, object := range p.own(kind) {
		own := claimsOf(object)
		for n, next := range own {
			var earlier []claim
			for _, rival := range rivalsFor(object, next.address) {
				earlier = append(earlier, claimsOf(rival)...)
			}
			earlier = append(earlier, own[:n]...)
			if i := slices.IndexFunc(earlier, func(other claim) bool { return other.address == next.address && other.backend != next.backend }); i >= 0 {
				first := earlier[i]
				p.report(rule.DuplicateRoute.At(object, next.field, "%s is routed twice: %s sends it to %s, and %s to %s; only one of them gets requests", next.what, first.object, first.backend, object, next.backend).
					WithRelated(first.object.Locate(first.field, manifest.AtValue).Location, "it is first routed here").
					WithFix("give one of the two another path or host"))
			}
		}
	}
}

func claimsOf(object *manifest.Object) []claim {
	if object.GroupKind() == httpRouteKind {
		return routeClaims(object)
	}
	for key := range object.GetAnnotations() {
		// With these, a controller tells like paths apart, or splits their traffic.
		if strings.Contains(key, "canary") || strings.Contains(key, "conditions.") || strings.HasSuffix(key, "router.entrypoints") {
			return nil
		}
	}
	var claims []claim
	for _, field := range object.Expand("spec.rules.*.http.paths.*") {
		host, urlPath := object.Text(field[:3].Child("host")), cmp.Or(object.Text(field.Child("path")), "/")
		isExact := object.Text(field.Child("pathType")) == string(networkingv1.PathTypeExact)
		service := field.Child("backend", "service")
		port, _ := service.Child("port").In(object.Object)
		// Without a host, each Ingress of a cloud's controller gets an address of its own.
		owner := ""
		if host == "" {
			owner = object.String()
		}
		claims = append(claims, claim{
			object: object, field: field.Child("path"), what: host + urlPath,
			address: fmt.Sprint(ingressClassOf(object), " ", owner, " ", host, urlPath, " ", isExact),
			backend: fmt.Sprintf("Service %s/%s%s", object.GetNamespace(), object.Text(service.Child("name")), portSuffix(port)),
		})
	}
	return claims
}

func portSuffix(port any) string {
	fields, _ := port.(map[string]any)
	if number, isSet := fields["number"]; isSet {
		return fmt.Sprint(":", number)
	}
	return fmt.Sprint(":", fields["name"])
}

func routeClaims(route *manifest.Object) []claim {
	var parents []string
	for _, parent := range route.Expand("spec.parentRefs.*") {
		port, _ := parent.Child("port").In(route.Object)
		parents = append(parents, fmt.Sprint(cmp.Or(route.Text(parent.Child("namespace")), route.GetNamespace()), route.Text(parent.Child("name")), route.Text(parent.Child("sectionName")), port))
	}
	hosts := route.Texts("spec.hostnames.*")
	if len(hosts) == 0 {
		hosts = []string{""}
	}
	var claims []claim
	for _, match := range route.Expand("spec.rules.*.matches.*") {
		conditions, _ := match.In(route.Object)
		fields, _ := conditions.(map[string]any)
		var services []string
		for backend := range route.Items(match[:3].Child("backendRefs")) {
			services = append(services, route.GetNamespace()+"/"+route.Text(backend.Child("name")))
		}
		urlPath := cmp.Or(route.Text(match.Child("path", "value")), "/")
		for _, host := range hosts {
			claims = append(claims, claim{
				object: route, field: match.Child("path", "value"), what: host + urlPath, backend: cmp.Or(finding.List(services), "a filter"),
				address: fmt.Sprint(parents, host, urlPath, cmp.Or(route.Text(match.Child("path", "type")), "PathPrefix"), fields["headers"], fields["queryParams"], fields["method"]),
			})
		}
	}
	return claims
}
