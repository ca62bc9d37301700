package simulate

import (
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// inert are the groups of which the objects make nothing that is not in providers.
var inert = []string{
	"cert-manager.io", "external-secrets.io", "bitnami.com", "gateway.networking.k8s.io", "networking.istio.io", "security.istio.io",
	"traefik.io", "autoscaling.k8s.io", "image.toolkit.fluxcd.io", "notification.toolkit.fluxcd.io",
}

// inertKinds are the same, for groups that have both sorts.
var inertKinds = []string{
	"ServiceMonitor", "PodMonitor", "PrometheusRule", "Probe", "ScrapeConfig", "AlertmanagerConfig", "GrafanaDashboard",
	"SecurityPolicy", "BackendTrafficPolicy", "ClientTrafficPolicy", "CiliumNetworkPolicy", "DNSEndpoint",
	"ScaledObject", "TriggerAuthentication", "ReplicationSource", "VMServiceScrape", "VMPodScrape", "PodMonitoring",
}

// installers may create anything anywhere.
var installers = []string{
	"HelmRelease.helm.toolkit.fluxcd.io", "Kustomization.kustomize.toolkit.fluxcd.io", "Application.argoproj.io", "ApplicationSet.argoproj.io",
	"HelmChart.helm.cattle.io", "Subscription.operators.coreos.com", "App.kappctrl.k14s.io", "PackageInstall.packaging.carvel.dev",
	"GeneratingPolicy.policies.kyverno.io", "Addon.berth.dev", "AddonKind.berth.dev", "ResourceSet.fluxcd.controlplane.io",
}

// InstallsMore reports whether a controller may make any objects for one.
func InstallsMore(object *manifest.Object) bool {
	if object.GroupKind().Group == "kyverno.io" {
		return len(object.Texts("spec.rules.*.generate.kind")) > 0
	}
	return strings.Contains(object.GetAPIVersion(), ".") && slices.Contains(installers, object.GroupKind().String())
}

// Operands returns the install's custom resources that an operator may turn into objects in a namespace.
func (s *Cluster) Operands(namespace string) []*manifest.Object {
	if s.operands == nil {
		s.operands = map[string][]*manifest.Object{}
		for _, object := range slices.Concat(s.Objects, s.env.Peers) {
			if s.isOperand(object) {
				s.operands[object.GetNamespace()] = append(s.operands[object.GetNamespace()], object)
			}
		}
	}
	if namespace == "" {
		return s.operands[""]
	}
	return slices.Concat(s.operands[""], s.operands[namespace])
}

func (s *Cluster) isOperand(object *manifest.Object) bool {
	kind := object.GroupKind()
	resource, isKnown := s.Server.Resource(kind)
	isFollowed := s.env.Peers != nil && (InstallsMore(object) || strings.HasSuffix(kind.Group, ".fluxcd.io"))
	return (!isKnown || resource.Definition != nil) && !isFollowed && !slices.Contains(inert, kind.Group) && !slices.Contains(inertKinds, kind.Kind)
}

// operatorMayMake goes by names: an operator names what it makes after its resource, or as the resource says.
func (s *Cluster) operatorMayMake(key manifest.Key) bool {
	return key.GroupKind != kube.CRD && slices.ContainsFunc(s.Operands(key.Namespace), func(operand *manifest.Object) bool {
		isNamedAfter := strings.Contains(key.Name, operand.GetName()) || strings.Contains(key.Name, strings.ToLower(operand.GetKind()))
		return key.Namespace != "" && (isNamedAfter || manifest.Mentions(operand.Object["spec"], key.Name)) && !needs(operand, key)
	})
}

// needs reports whether a custom resource is known to expect an object from others.
func needs(operand *manifest.Object, key manifest.Key) bool {
	return slices.ContainsFunc(kube.CustomReferences(operand), func(r kube.CustomReference) bool { return r.To == key && !r.MayDangle })
}

// operatorMaySend looks for a custom resource of another namespace that names both an object and its namespace.
func (s *Cluster) operatorMaySend(key manifest.Key) bool {
	if key.Namespace == "" {
		return false
	}
	if s.operandsByText == nil {
		s.operandsByText = map[string][]*manifest.Object{}
		for _, object := range slices.Concat(s.Objects, s.env.Peers) {
			if s.isOperand(object) {
				manifest.EachText(object.Object["spec"], func(text string) { s.operandsByText[text] = append(s.operandsByText[text], object) })
			}
		}
	}
	return slices.ContainsFunc(s.operandsByText[key.Name], func(operand *manifest.Object) bool {
		return slices.Contains(s.operandsByText[key.Namespace], operand) && !needs(operand, key)
	})
}
