package checks

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func checkBackends(p *pass) {
	// Many webhooks or CRDs often share one Service.
	type socket struct {
		service manifest.Key
		port    intstr.IntOrString
		isVital bool
	}
	seen := map[socket]bool{}
	for _, object := range p.own(kube.KindsWithBackends()...) {
		for _, b := range kube.Backends(object) {
			called := socket{b.To, b.Port, whyDispensable(b) == ""}
			if seen[called] {
				continue
			}
			seen[called] = true
			found, missing := p.resolve(b.Reference)
			if missing != nil {
				p.reportAbsence(missing, p.weighBackend(b, p.finding(missing, "leads nowhere")))
			} else if service := simulate.Stored[*corev1.Service](p.Cluster, found); service != nil && !p.IsRefused(found) {
				checkBackendPort(p, b, found, service)
				checkReferenceGrant(p, b.Reference)
			}
		}
	}
	checkCalledPorts(p)
}

func checkBackendPort(p *pass, b kube.Backend, object *manifest.Object, service *corev1.Service) {
	found, isMissing := rule.ServicePortMissing(finding.Site{Object: b.From, Field: b.PortField}, b.Port, b.To, service.Spec.Ports)
	if !isMissing || service.Spec.Type == corev1.ServiceTypeExternalName {
		return
	}
	found = found.WithRelated(object.Locate(manifest.Field("spec", "ports"), manifest.AtKey).Location, "the ports of the Service are here")
	isTargetPort := slices.ContainsFunc(service.Spec.Ports, func(port corev1.ServicePort) bool { return port.TargetPort == b.Port })
	if isTargetPort && b.From.GroupKind() == kube.Ingress && p.isForNginx(b.From) {
		found = found.Doubted("ingress-nginx takes a targetPort too, and other controllers do not")
	}
	p.report(p.weighBackend(b, found))
}

// whyDispensable says why nothing fails while a backend does not answer. It is empty if something does.
func whyDispensable(b kube.Backend) string {
	switch {
	case b.Field[0].Key == "webhooks" && b.From.Text(b.Field[:2].Child("failurePolicy")) == string(admissionv1.Ignore):
		return "its failurePolicy is Ignore, so requests pass without it"
	case b.From.GroupKind() == kube.CRD && len(b.From.Expand("spec.versions.*")) == 1:
		return "the CRD has one version, so nothing is converted yet"
	}
	return ""
}

func (p *pass) weighBackend(b kube.Backend, found finding.Finding) finding.Finding {
	if reason := whyDispensable(b); reason != "" && found.Severity == finding.Error && !p.hasSymptom {
		return found.Doubted("%s", reason)
	}
	return found
}

// isForNginx goes by the controller of an Ingress's class where that is known, and else by its class's name and its annotations.
func (p *pass) isForNginx(ingress *manifest.Object) bool {
	name := ingressClassOf(ingress)
	classes, _ := p.List(kube.IngressClass, "")
	for _, class := range classes {
		if class.GetName() == name || name == "" && isDefaultClass(class) {
			return strings.HasSuffix(class.Text(manifest.Field("spec", "controller")), "ingress-nginx")
		}
	}
	for key := range ingress.GetAnnotations() {
		if strings.HasPrefix(key, "nginx.ingress.kubernetes.io/") {
			return true
		}
	}
	return strings.Contains(name, "nginx")
}

func checkReferenceGrant(p *pass, r kube.Reference) {
	if r.From.GroupKind().Group != kube.GatewayGroup || r.To.Namespace == r.From.GetNamespace() || r.From.GetNamespace() == "" {
		return
	}
	grants, isComplete := p.List(schema.GroupKind{Group: kube.GatewayGroup, Kind: "ReferenceGrant"}, r.To.Namespace)
	if isComplete && !slices.ContainsFunc(grants, func(grant *manifest.Object) bool {
		return slices.Contains(grant.Texts("spec.from.*.namespace"), r.From.GetNamespace()) && slices.Contains(grant.Texts("spec.to.*.kind"), r.To.Kind)
	}) {
		// Routes of a mesh need no grant.
		p.report(rule.MissingBackend.At(r.From, r.Field, "%s may not use %s: no ReferenceGrant in that namespace allows it", r.From, r.To).
			As(finding.Warning).
			WithFix("add a ReferenceGrant to %s, from %s in %s to %s", r.To.Namespace, r.From.GetKind(), r.From.GetNamespace(), r.To.Kind))
	}
}
