package kube

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/manifest"
)

// A CustomReference is a field of a custom resource that names an object which its controller does not create.
type CustomReference struct {
	Reference
	// Outcome is what happens to the resource without that object. It follows the resource's name in a sentence.
	Outcome string
	// HasDefaultNamespace means that a flag of the controller may give the object another namespace.
	HasDefaultNamespace bool
}

// A referenceField leads to a name, or to a map with a name and perhaps a kind, a group and a namespace.
type referenceField struct {
	pattern string
	// kind holds where the map does not say otherwise.
	kind    schema.GroupKind
	outcome string
}

const (
	certManagerGroup     = "cert-manager.io"
	externalSecretsGroup = "external-secrets.io"

	notReady = "does not become ready"
)

var (
	clusterIssuer = schema.GroupKind{Group: certManagerGroup, Kind: "ClusterIssuer"}
	secretStore   = schema.GroupKind{Group: externalSecretsGroup, Kind: "SecretStore"}

	issuerFields = []referenceField{
		{"spec.ca.secretName", Secret, notReady},
		{"spec.acme.externalAccountBinding.keySecretRef", Secret, notReady},
		{"spec.acme.solvers.*.dns01.azureDNS.clientSecretSecretRef", Secret, "cannot solve a challenge"},
		{"spec.acme.solvers.*.dns01.cloudDNS.serviceAccountSecretRef", Secret, "cannot solve a challenge"},
		{"spec.acme.solvers.*.dns01.cloudflare.apiKeySecretRef", Secret, "cannot solve a challenge"},
		{"spec.acme.solvers.*.dns01.cloudflare.apiTokenSecretRef", Secret, "cannot solve a challenge"},
		{"spec.acme.solvers.*.dns01.digitalocean.tokenSecretRef", Secret, "cannot solve a challenge"},
		{"spec.acme.solvers.*.dns01.rfc2136.tsigSecretSecretRef", Secret, "cannot solve a challenge"},
		{"spec.acme.solvers.*.dns01.route53.secretAccessKeySecretRef", Secret, "cannot solve a challenge"},
	}

	// policyFields are those of any policy that attaches to objects in the way of the Gateway API.
	policyFields = []referenceField{
		{pattern: "spec.targetRef", outcome: "has no effect"},
		{pattern: "spec.targetRefs.*", outcome: "has no effect"},
	}
)

// referenceFields are by Kind.group.
var referenceFields = map[string][]referenceField{
	"Certificate.cert-manager.io": {
		{"spec.issuerRef", schema.GroupKind{Group: certManagerGroup, Kind: "Issuer"}, "is not issued"},
	},
	"Issuer.cert-manager.io":        issuerFields,
	"ClusterIssuer.cert-manager.io": issuerFields,

	"ExternalSecret.external-secrets.io": {{"spec.secretStoreRef", secretStore, "is not synced"}},
	"PushSecret.external-secrets.io":     {{"spec.secretStoreRefs.*", secretStore, "is not synced"}},

	"Kustomization.kustomize.toolkit.fluxcd.io": {{pattern: "spec.healthChecks.*", outcome: "fails its health check"}},
	"Receiver.notification.toolkit.fluxcd.io":   {{"spec.secretRef", Secret, notReady}},
	"Provider.notification.toolkit.fluxcd.io":   {{"spec.secretRef", Secret, "sends nothing"}},
	"Alert.notification.toolkit.fluxcd.io": {
		{"spec.providerRef", schema.GroupKind{Group: "notification.toolkit.fluxcd.io", Kind: "Provider"}, "sends nothing"},
	},

	"SecurityPolicy.gateway.envoyproxy.io": {
		{"spec.extAuth.http.backendRefs.*", Service, "is not accepted"},
		{"spec.extAuth.grpc.backendRefs.*", Service, "is not accepted"},
		{"spec.oidc.clientSecret", Secret, "is not accepted"},
		{"spec.basicAuth.users", Secret, "is not accepted"},
	},

	"ScaledObject.keda.sh":                     {{"spec.scaleTargetRef", Deployment, "scales nothing"}},
	"VerticalPodAutoscaler.autoscaling.k8s.io": {{pattern: "spec.targetRef", outcome: "scales nothing"}},
	"ReplicationSource.volsync.backube":        {{"spec.sourcePVC", PersistentVolumeClaim, "copies nothing"}},
	"Plan.upgrade.cattle.io": {
		{"spec.serviceAccountName", ServiceAccount, "cannot run its Jobs"},
		{"spec.secrets.*", Secret, "cannot run its Jobs"},
	},
}

// CustomReferences returns those of a popular kind, or of a policy of the Gateway API.
// The key of an object has a namespace even if its kind has none.
func CustomReferences(object *manifest.Object) []CustomReference {
	kind := object.GroupKind()
	if kind == Kustomization && !checksHealthAtHome(object) {
		return nil
	}
	var references []CustomReference
	for _, known := range referenceFields[kind.String()] {
		references = append(references, known.in(object)...)
	}
	if strings.HasSuffix(kind.Kind, "Policy") {
		for _, known := range policyFields {
			references = append(references, slices.DeleteFunc(known.in(object), func(r CustomReference) bool {
				return r.To.Group != GatewayGroup
			})...)
		}
	}
	return references
}

// checksHealthAtHome reports whether Flux reads the healthChecks of a Kustomization, and looks on its own cluster.
func checksHealthAtHome(kustomization *manifest.Object) bool {
	return !kustomization.IsTrue(manifest.Field("spec", "wait")) && !kustomization.Has(manifest.Field("spec", "kubeConfig"))
}

// numberedClaim matches the names that a StatefulSet or an operator gives to the claims of its replicas.
var numberedClaim = regexp.MustCompile(`-\d+$`)

func (f referenceField) in(object *manifest.Object) []CustomReference {
	var references []CustomReference
	for _, field := range object.Expand(f.pattern) {
		to := Key(f.kind, object.GetNamespace(), object.Text(field))
		if object.Block(field) != nil {
			to, field = keyAt(object, field, f.kind), field.Child("name")
		}
		if to.Name == "" || to.Kind == "" || to.GroupKind == PersistentVolumeClaim && numberedClaim.MatchString(to.Name) {
			continue
		}
		r := CustomReference{Reference: Reference{object, field, to}, Outcome: f.outcome}
		if object.GroupKind() == clusterIssuer {
			r.To.Namespace, r.HasDefaultNamespace = "cert-manager", true
		}
		references = append(references, r)
	}
	return references
}

func keyAt(object *manifest.Object, block manifest.Path, kind schema.GroupKind) manifest.Key {
	text := func(key string) string { return object.Text(block.Child(key)) }
	kind = schema.GroupKind{Group: cmp.Or(text("group"), kind.Group), Kind: cmp.Or(text("kind"), kind.Kind)}
	if version := text("apiVersion"); version != "" {
		kind.Group = schema.FromAPIVersionAndKind(version, kind.Kind).Group
	}
	return Key(kind, cmp.Or(text("namespace"), object.GetNamespace()), text("name"))
}
