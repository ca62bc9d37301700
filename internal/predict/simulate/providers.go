package simulate

import (
	"cmp"
	"iter"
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
	// kindField, if set, is where the object may name another kind to make than a Secret.
	kindField string
}

const (
	externalKind        = "spec.target.manifest.kind"
	clusterExternalKind = "spec.externalSecretSpec.target.manifest.kind"
)

var (
	externalNames        = []string{"spec.target.name", "metadata.name"}
	clusterExternalNames = []string{"spec.externalSecretSpec.target.name", "spec.externalSecretName", "metadata.name"}
)

var providers = []provider{
	{kind: "Certificate.cert-manager.io", makes: kube.Secret, names: []string{"spec.secretName"}},
	{kind: "Ingress.networking.k8s.io", makes: kube.Secret, names: []string{"spec.tls.*.secretName"}, annotation: "cert-manager.io/"},
	{kind: "Ingress.networking.k8s.io", makes: kube.Secret, names: []string{"spec.tls.*.secretName"}, annotation: "kubernetes.io/tls-acme"},
	{kind: "Gateway.gateway.networking.k8s.io", makes: kube.Secret, names: []string{"spec.listeners.*.tls.certificateRefs.*.name"}, annotation: "cert-manager.io/"},
	{kind: "Bundle.trust.cert-manager.io", makes: kube.ConfigMap, names: []string{"metadata.name"}},
	{kind: "Bundle.trust.cert-manager.io", makes: kube.Secret, names: []string{"metadata.name"}},
	{kind: "ExternalSecret.external-secrets.io", makes: kube.Secret, names: externalNames, kindField: externalKind},
	{kind: "ExternalSecret.external-secrets.io", makes: kube.ConfigMap, names: externalNames, kindField: externalKind},
	{kind: "ClusterExternalSecret.external-secrets.io", makes: kube.Secret, names: clusterExternalNames, kindField: clusterExternalKind},
	{kind: "ClusterExternalSecret.external-secrets.io", makes: kube.ConfigMap, names: clusterExternalNames, kindField: clusterExternalKind},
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

// copyMarks start the annotations that have a controller copy a Secret or ConfigMap to other namespaces.
var copyMarks = []string{"reflector.v1.k8s.emberstack.com/", "replicator.v1.mittwald.de/", "kubed.appscode.com/sync"}

// secretMarks are the annotations whose value is the name of a Secret that a controller makes.
var secretMarks = []string{
	"service.beta.openshift.io/serving-cert-secret-name", "service.alpha.openshift.io/serving-cert-secret-name",
	"operator.1password.io/item-name",
}

// injectedConfigMaps are those that Istio and OpenShift put into each new namespace, and injectedAccounts those of OpenShift.
var (
	injectedConfigMaps = []string{"istio-ca-root-cert", "istio-ca-crl", "openshift-service-ca.crt"}
	injectedAccounts   = []string{"builder", "deployer", "pipeline"}
)

// Provider returns the object of the install for which a controller makes or fills another one, or nil.
func (s *Cluster) Provider(key manifest.Key) *manifest.Object {
	for provider := range providersAmong(s.mayProvide(), key) {
		return provider
	}
	return nil
}

// makerAmong returns the object for which a controller creates another one, or nil.
func makerAmong(objects []*manifest.Object, key manifest.Key) *manifest.Object {
	for provider := range providersAmong(objects, key) {
		if !onlyFills(provider) {
			return provider
		}
	}
	return nil
}

// onlyFills reports whether an ExternalSecret leaves it to others to create its target.
func onlyFills(provider *manifest.Object) bool {
	policies := slices.Concat(provider.Texts("spec.target.creationPolicy"), provider.Texts("spec.externalSecretSpec.target.creationPolicy"))
	return slices.Contains(policies, "Merge") || slices.Contains(policies, "None")
}

func providersAmong(objects []*manifest.Object, key manifest.Key) iter.Seq[*manifest.Object] {
	return func(yield func(*manifest.Object) bool) {
		if key.GroupKind != kube.Secret && key.GroupKind != kube.ConfigMap {
			return
		}
		for _, object := range objects {
			isNear := object.GetNamespace() == key.Namespace || object.GetNamespace() == ""
			isOriginal := object.GroupKind() == key.GroupKind && object.GetName() == key.Name && hasAnnotation(object, copyMarks...)
			if (isOriginal || Provides(object, key) && (isNear || marksForCopying(object))) && !yield(object) {
				return
			}
		}
	}
}

// marksForCopying reports whether a provider has a copy mark for what it makes. Each kind has its own template for that.
func marksForCopying(provider *manifest.Object) bool {
	for field := range provider.Leaves(nil) {
		if slices.ContainsFunc(copyMarks, func(mark string) bool { return strings.HasPrefix(field.LastKey(), mark) }) {
			return true
		}
	}
	return false
}

// markedSecrets returns the Secrets that the annotations of an object, or of its pod template, ask for.
func markedSecrets(object *manifest.Object) []string {
	var names []string
	for _, mark := range secretMarks {
		for _, field := range []manifest.Path{annotationsField, templateAnnotationsField} {
			if name := object.Text(field.Child(mark)); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

var (
	annotationsField         = manifest.Field("metadata", "annotations")
	templateAnnotationsField = manifest.Field("spec", "template").Join(annotationsField)
)

// ProviderOn returns the object of a cluster for which a controller makes another one, or nil.
func ProviderOn(view cluster.View, key manifest.Key) *manifest.Object {
	for _, p := range providers {
		if p.makes != key.GroupKind {
			continue
		}
		objects, _ := view.List(schema.ParseGroupKind(p.kind), key.Namespace)
		if i := slices.IndexFunc(objects, func(object *manifest.Object) bool { return Provides(object, key) }); i >= 0 {
			return objects[i]
		}
	}
	return nil
}

// Provides reports whether a controller makes something of the kind and the name of a key for an object.
func Provides(object *manifest.Object, key manifest.Key) bool {
	if key.GroupKind == kube.Secret && slices.Contains(markedSecrets(object), key.Name) {
		return true
	}
	kind := object.GroupKind().String()
	for _, p := range providers {
		if p.makes != key.GroupKind || p.kind != kind || !p.appliesTo(object) {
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

// appliesTo reports whether an object of the provider's kind asks for what that makes.
func (p provider) appliesTo(object *manifest.Object) bool {
	if p.kindField != "" {
		return cmp.Or(append(object.Texts(p.kindField), kube.Secret.Kind)...) == p.makes.Kind
	}
	return p.annotation == "" || hasAnnotation(object, p.annotation)
}

func hasAnnotation(object *manifest.Object, prefixes ...string) bool {
	for key := range maps.Keys(object.GetAnnotations()) {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			return true
		}
	}
	return false
}

// mayProvide returns the few objects that are worth asking, of the install and its peers.
func (s *Cluster) mayProvide() []*manifest.Object {
	if s.providers == nil {
		s.providers = slices.DeleteFunc(slices.Concat([]*manifest.Object{}, s.Objects, s.env.Peers), func(object *manifest.Object) bool {
			kind := object.GroupKind().String()
			return !hasAnnotation(object, copyMarks...) && len(markedSecrets(object)) == 0 &&
				!slices.ContainsFunc(providers, func(p provider) bool { return p.kind == kind && p.appliesTo(object) })
		})
	}
	return s.providers
}

// mayBeInjected reports whether a namespace that does not exist yet may get an object from the cluster.
func (s *Cluster) mayBeInjected(key manifest.Key) bool {
	switch {
	case key.GroupKind == kube.ServiceAccount && slices.Contains(injectedAccounts, key.Name):
		// These are common names, so they count only if the cluster may be OpenShift.
		if _, api := s.Before.Get(kube.Key(kube.CRD, "", "securitycontextconstraints.security.openshift.io")); api == cluster.Absent {
			return false
		}
	case key.GroupKind != kube.ConfigMap || !slices.Contains(injectedConfigMaps, key.Name):
		return false
	}
	_, namespace := s.Before.Get(kube.Key(kube.Namespace, "", key.Namespace))
	return namespace != cluster.Present
}

// MayBeAddedByHand reports whether a Secret is absent only in that the files do not hold it, as is usual for credentials.
func (s *Cluster) MayBeAddedByHand(key manifest.Key) bool {
	if key.GroupKind != kube.Secret || s.env.Pruned.Get(key) != nil || s.Provider(key) != nil {
		return false
	}
	_, presence := s.Before.Get(key)
	return presence == cluster.Unknown
}
