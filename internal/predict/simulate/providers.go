package simulate

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/cluster"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A provider is a kind of object for which a controller makes another object.
type provider struct {
	// kind is Kind.group.
	kind  string
	makes schema.GroupKind
	// names are the fields that may name what it makes. The first that is set counts. A * stands for each item of a list.
	names []string
	// annotation, if set, is the start of one that the object must have.
	annotation string
}

var providers = []provider{
	{kind: "Certificate.cert-manager.io", makes: kube.Secret, names: []string{"spec.secretName"}},
	{kind: "Ingress.networking.k8s.io", makes: kube.Secret, names: []string{"spec.tls.*.secretName"}, annotation: "cert-manager.io/"},
	{kind: "Ingress.networking.k8s.io", makes: kube.Secret, names: []string{"spec.tls.*.secretName"}, annotation: "kubernetes.io/tls-acme"},
	{kind: "Gateway.gateway.networking.k8s.io", makes: kube.Secret, names: []string{"spec.listeners.*.tls.certificateRefs.*.name"}, annotation: "cert-manager.io/"},
	{kind: "Bundle.trust.cert-manager.io", makes: kube.ConfigMap, names: []string{"metadata.name"}},
	{kind: "Bundle.trust.cert-manager.io", makes: kube.Secret, names: []string{"metadata.name"}},
	{kind: "ExternalSecret.external-secrets.io", makes: kube.Secret, names: []string{"spec.target.name", "metadata.name"}},
	{kind: "ClusterExternalSecret.external-secrets.io", makes: kube.Secret, names: []string{"spec.externalSecretSpec.target.name", "spec.externalSecretName", "metadata.name"}},
	{kind: "SealedSecret.bitnami.com", makes: kube.Secret, names: []string{"metadata.name"}},
	{kind: "SopsSecret.isindir.github.com", makes: kube.Secret, names: []string{"spec.secretTemplates.*.name"}},
	{kind: "SecretProviderClass.secrets-store.csi.x-k8s.io", makes: kube.Secret, names: []string{"spec.secretObjects.*.secretName"}},
	{kind: "VaultStaticSecret.secrets.hashicorp.com", makes: kube.Secret, names: []string{"spec.destination.name"}},
	{kind: "VaultDynamicSecret.secrets.hashicorp.com", makes: kube.Secret, names: []string{"spec.destination.name"}},
	{kind: "VaultPKISecret.secrets.hashicorp.com", makes: kube.Secret, names: []string{"spec.destination.name"}},
	{kind: "OnePasswordItem.onepassword.com", makes: kube.Secret, names: []string{"metadata.name"}},
	{kind: "ObjectBucketClaim.objectbucket.io", makes: kube.Secret, names: []string{"metadata.name"}},
	{kind: "ObjectBucketClaim.objectbucket.io", makes: kube.ConfigMap, names: []string{"metadata.name"}},
}

// inert are the groups of which the objects make nothing that is not in providers.
var inert = []string{"cert-manager.io", "external-secrets.io", "bitnami.com", "gateway.networking.k8s.io", "networking.istio.io", "security.istio.io", "traefik.io", "autoscaling.k8s.io"}

// inertKinds are the same, for groups that have both sorts.
var inertKinds = []string{"ServiceMonitor", "PodMonitor", "PrometheusRule", "Probe"}

// installers may create anything anywhere.
var installers = []string{
	"HelmRelease.helm.toolkit.fluxcd.io", "Kustomization.kustomize.toolkit.fluxcd.io", "Application.argoproj.io", "ApplicationSet.argoproj.io",
	"HelmChart.helm.cattle.io", "Subscription.operators.coreos.com", "App.kappctrl.k14s.io", "PackageInstall.packaging.carvel.dev",
	"GeneratingPolicy.policies.kyverno.io", "Addon.berth.dev", "AddonKind.berth.dev", "ResourceSet.fluxcd.controlplane.io",
}

// The annotations that have a controller copy a Secret or ConfigMap to other namespaces, or make one for a Service.
var (
	copyMarks   = []string{"reflector.v1.k8s.emberstack.com/", "replicator.v1.mittwald.de/", "kubed.appscode.com/sync"}
	servingCert = []string{"service.beta.openshift.io/serving-cert-secret-name", "service.alpha.openshift.io/serving-cert-secret-name"}
)

// Provider returns the object of the install for which a controller makes another one, or nil.
func (s *Cluster) Provider(key manifest.Key) *manifest.Object {
	return providerAmong(s.mayProvide(), key)
}

func providerAmong(objects []*manifest.Object, key manifest.Key) *manifest.Object {
	if key.GroupKind != kube.Secret && key.GroupKind != kube.ConfigMap {
		return nil
	}
	for _, object := range objects {
		isNear := object.GetNamespace() == key.Namespace || object.GetNamespace() == ""
		if isNear && provides(object, key) || object.GroupKind() == key.GroupKind && object.GetName() == key.Name && hasAnnotation(object, copyMarks...) {
			return object
		}
	}
	return nil
}

// ProviderOn returns the object of a cluster for which a controller makes another one, or nil.
func ProviderOn(view cluster.View, key manifest.Key) *manifest.Object {
	for _, p := range providers {
		if p.makes != key.GroupKind {
			continue
		}
		objects, _ := view.List(schema.ParseGroupKind(p.kind), key.Namespace)
		if i := slices.IndexFunc(objects, func(object *manifest.Object) bool { return provides(object, key) }); i >= 0 {
			return objects[i]
		}
	}
	return nil
}

func provides(object *manifest.Object, key manifest.Key) bool {
	if object.GroupKind() == kube.Service && key.GroupKind == kube.Secret {
		return slices.ContainsFunc(servingCert, func(annotation string) bool { return object.GetAnnotations()[annotation] == key.Name })
	}
	for _, p := range providers {
		if p.makes != key.GroupKind || p.kind != object.GroupKind().String() || p.annotation != "" && !hasAnnotation(object, p.annotation) {
			continue
		}
		for _, pattern := range p.names {
			if names := object.Texts(pattern); len(names) > 0 {
				return slices.Contains(names, key.Name)
			}
		}
	}
	return false
}

func hasAnnotation(object *manifest.Object, prefixes ...string) bool {
	for key := range maps.Keys(object.GetAnnotations()) {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			return true
		}
	}
	return false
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

// mayProvide returns the few objects that are worth asking, of the install and its peers.
func (s *Cluster) mayProvide() []*manifest.Object {
	if s.providers == nil {
		s.providers = slices.DeleteFunc(slices.Concat([]*manifest.Object{}, s.Objects, s.env.Peers), func(object *manifest.Object) bool {
			kind := object.GroupKind().String()
			return !hasAnnotation(object, copyMarks...) && !hasAnnotation(object, servingCert...) &&
				!slices.ContainsFunc(providers, func(p provider) bool {
					return p.kind == kind && (p.annotation == "" || hasAnnotation(object, p.annotation))
				})
		})
	}
	return s.providers
}

// operatorMayMake goes by names: an operator names what it makes after its resource, or as the resource says.
func (s *Cluster) operatorMayMake(key manifest.Key) bool {
	return key.GroupKind != kube.CRD && slices.ContainsFunc(s.Operands(key.Namespace), func(operand *manifest.Object) bool {
		isNamedAfter := strings.Contains(key.Name, operand.GetName()) || strings.Contains(key.Name, strings.ToLower(operand.GetKind()))
		return key.Namespace != "" && (isNamedAfter || manifest.Mentions(operand.Object["spec"], key.Name))
	})
}
