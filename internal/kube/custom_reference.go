package kube

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/manifest"
)

// A CustomReference is a field that names an object which the controller of its resource needs, and does not create.
type CustomReference struct {
	Reference
	// Outcome is what happens to the resource without that object. It follows the resource's name in a sentence.
	Outcome string
	// MayDangle means that sound installs often lack the object, so that only a slip is a fault.
	MayDangle bool
	// HasDefaultNamespace means that a flag of the controller may give the object another namespace.
	HasDefaultNamespace bool
}

// CustomReferences returns those of a popular kind, or of a policy of the Gateway API.
// The key of an object has a namespace even if its kind has none.
func CustomReferences(object *manifest.Object) []CustomReference {
	kind := object.GroupKind()
	if kind == Kustomization && !checksHealthAtHome(object) {
		return nil
	}
	var references []CustomReference
	for _, row := range linksOf(kind) {
		references = append(references, row.references(object)...)
	}
	if strings.HasSuffix(kind.Kind, "Policy") {
		for _, row := range policyLinks {
			references = append(references, slices.DeleteFunc(row.references(object), func(r CustomReference) bool {
				return r.To.Group != GatewayGroup
			})...)
		}
	}
	return references
}

func linksOf(kind schema.GroupKind) []link { return links[kind.Kind+"."+kind.Group] }

// checksHealthAtHome reports whether Flux reads the healthChecks of a Kustomization, and looks on its own cluster.
func checksHealthAtHome(kustomization *manifest.Object) bool {
	return !kustomization.IsTrue(manifest.Field("spec", "wait")) && !kustomization.Has(manifest.Field("spec", "kubeConfig"))
}

// numberedClaim matches the names that a StatefulSet or an operator gives to the claims of its replicas.
var numberedClaim = regexp.MustCompile(`-\d+$`)

func (l link) references(object *manifest.Object) []CustomReference {
	var references []CustomReference
	for _, field := range l.nameFields(object) {
		to := Key(l.to, object.GetNamespace(), object.Text(field))
		if object.Block(field) != nil {
			to, field = keyAt(object, field, l.to), field.Child("name")
		}
		isUnknowable := to.Name == "*" || to.GroupKind == PersistentVolumeClaim && numberedClaim.MatchString(to.Name)
		if to.Name == "" || to.Kind == "" || isUnknowable || object.IsTrue(field.Parent().Child("optional")) {
			continue
		}
		r := CustomReference{Reference: Reference{object, field, to}, Outcome: l.outcome, MayDangle: l.mayDangle}
		if object.GroupKind() == clusterIssuer {
			r.To.Namespace, r.HasDefaultNamespace = "cert-manager", true
		}
		references = append(references, r)
	}
	return references
}

func (l link) nameFields(object *manifest.Object) []manifest.Path {
	annotations := manifest.Field("metadata", "annotations")
	switch {
	case l.name != "":
		return object.Existing(nil, l.name)
	// cert-manager takes the kind of an external issuer from a second annotation.
	case l.annotation != "" && !object.Has(annotations.Child(l.annotation+"-kind")):
		return []manifest.Path{annotations.Child(l.annotation)}
	}
	return nil
}

func keyAt(object *manifest.Object, block manifest.Path, kind schema.GroupKind) manifest.Key {
	text := func(key string) string { return object.Text(block.Child(key)) }
	if short, isKnown := shortKinds[cmp.Or(text("kind"), text("resource"))]; isKnown {
		kind = short
	}
	kind = schema.GroupKind{Group: cmp.Or(text("group"), kind.Group), Kind: cmp.Or(text("kind"), kind.Kind)}
	// Where a reference has no kind, its apiVersion may be of something else, such as the API of an Alertmanager.
	if version := text("apiVersion"); version != "" && text("kind") != "" {
		kind.Group = schema.FromAPIVersionAndKind(version, kind.Kind).Group
	}
	return Key(kind, cmp.Or(text("namespace"), object.GetNamespace()), text("name"))
}
