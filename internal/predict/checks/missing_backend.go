package checks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// MissingBackend reports a route or a registration whose Service or port is not there.
var MissingBackend = newRule("missing-backend", finding.Error, finding.Reach,
	"An Ingress, route, webhook or APIService names a Service or port that does not exist",
	`These name a port of the Service, not of the container. A broken route answers 503. A broken webhook blocks what it matches, and a broken
APIService or conversion webhook makes its whole API fail. A Gateway API route needs a ReferenceGrant for a Service in another namespace.`)

// A backend is a port of a Service that an object sends requests to.
type backend struct {
	reference
	port      intstr.IntOrString
	portField manifest.Path
}

// backendFields has the maps that name a Service, by the kind that holds them.
var backendFields = map[schema.GroupKind][]string{
	kube.Ingress:            {"spec.defaultBackend.service", "spec.rules.*.http.paths.*.backend.service"},
	kube.MutatingWebhooks:   {"webhooks.*.clientConfig.service"},
	kube.ValidatingWebhooks: {"webhooks.*.clientConfig.service"},
	kube.APIService:         {"spec.service"},
	kube.CRD:                {"spec.conversion.webhook.clientConfig.service"},
	kube.HTTPRoute:          {"spec.rules.*.backendRefs.*"},
	kube.GRPCRoute:          {"spec.rules.*.backendRefs.*"},
	kube.TLSRoute:           {"spec.rules.*.backendRefs.*"},
	kube.TCPRoute:           {"spec.rules.*.backendRefs.*"},
	kube.UDPRoute:           {"spec.rules.*.backendRefs.*"},
}

func backendsOf(object *manifest.Object) []backend {
	var backends []backend
	for _, pattern := range backendFields[object.GroupKind()] {
		for _, field := range object.Expand(pattern) {
			name, kind := object.Text(field.Child("name")), cmp.Or(object.Text(field.Child("kind")), "Service")
			// One controller takes this port name to mean that the backend is no Service.
			if name == "" || kind != "Service" || object.Text(field.Child("group")) != "" || object.Text(field.Child("port", "name")) == "use-annotation" {
				continue
			}
			namespace := cmp.Or(object.Text(field.Child("namespace")), object.GetNamespace())
			next := backend{reference{object, field.Child("name"), kube.Key(kube.Service, namespace, name)}, intstr.FromInt32(443), field}
			for _, at := range []manifest.Path{field.Child("port"), field.Child("port", "number"), field.Child("port", "name")} {
				if value, _ := at.In(object.Object); value != nil && !isMap(value) {
					next.port, next.portField = intstr.Parse(fmt.Sprint(value)), at
				}
			}
			backends = append(backends, next)
		}
	}
	return backends
}

// Backends returns the Services that a route, a webhook configuration, an APIService or a CRD sends requests to.
func Backends(object *manifest.Object) []manifest.Key {
	var services []manifest.Key
	for _, b := range backendsOf(object) {
		if !slices.Contains(services, b.to) {
			services = append(services, b.to)
		}
	}
	return services
}

func isMap(value any) bool { _, is := value.(map[string]any); return is }

func checkBackends(p *pass) {
	// Many webhooks or CRDs often share one Service.
	type socket struct {
		service manifest.Key
		port    intstr.IntOrString
	}
	seen := map[socket]bool{}
	for _, object := range p.own(slices.Collect(maps.Keys(backendFields))...) {
		for _, b := range backendsOf(object) {
			if seen[socket{b.to, b.port}] {
				continue
			}
			seen[socket{b.to, b.port}] = true
			found, missing := p.resolve(b.reference)
			if missing != nil {
				p.reportAbsence(missing, p.finding(MissingBackend, missing, "leads nowhere"))
			} else if service := simulate.Stored[*corev1.Service](p.Cluster, found); service != nil && !p.IsRefused(found) {
				checkBackendPort(p, b, found, service)
				checkReferenceGrant(p, b.reference)
			}
		}
	}
}

func checkBackendPort(p *pass, b backend, object *manifest.Object, service *corev1.Service) {
	var offered []string
	fix := "use a port of the Service, or add this one to it"
	for _, port := range service.Spec.Ports {
		if b.port == intstr.FromInt32(port.Port) || b.port == intstr.FromString(port.Name) {
			return
		}
		offered = append(offered, strings.TrimSuffix(fmt.Sprintf("%d (%s)", port.Port, port.Name), " ()"))
		if port.TargetPort == b.port {
			fix = fmt.Sprintf("use %d, the port of the Service; %s is that of the container", port.Port, b.port.String())
		}
	}
	if service.Spec.Type != corev1.ServiceTypeExternalName && len(offered) > 0 {
		p.report(MissingBackend.At(b.from, b.portField, "%s leads nowhere: it calls the port %s of %s, which has %s", b.from, b.port.String(), object, finding.List(offered)).
			WithRelated(object.Locate(manifest.Field("spec", "ports"), manifest.AtKey).Location, "the ports of the Service are here").
			WithFix("%s", fix))
	}
}

func checkReferenceGrant(p *pass, r reference) {
	if r.from.GroupKind().Group != kube.GatewayGroup || r.to.Namespace == r.from.GetNamespace() || r.from.GetNamespace() == "" {
		return
	}
	grants, isComplete := p.List(schema.GroupKind{Group: kube.GatewayGroup, Kind: "ReferenceGrant"}, r.to.Namespace)
	if isComplete && !slices.ContainsFunc(grants, func(grant *manifest.Object) bool {
		return slices.Contains(grant.Texts("spec.from.*.namespace"), r.from.GetNamespace()) && slices.Contains(grant.Texts("spec.to.*.kind"), r.to.Kind)
	}) {
		// Routes of a mesh need no grant.
		p.report(MissingBackend.At(r.from, r.field, "%s may not use %s: no ReferenceGrant in that namespace allows it", r.from, r.to).
			As(finding.Warning).
			WithFix("add a ReferenceGrant to %s, from %s in %s to %s", r.to.Namespace, r.from.GetKind(), r.from.GetNamespace(), r.to.Kind))
	}
}
