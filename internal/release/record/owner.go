package record

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// The annotations by which a release knows its objects. They are written with the object, so a killed run leaves none unmarked.
const (
	ReleaseAnnotation = "berth.dev/release"
	// AdoptedAnnotation marks an object that was there before its release.
	AdoptedAnnotation = "berth.dev/adopted"
	// HookRunAnnotation says what a hook was made for, as REVISION/EVENT/START.
	HookRunAnnotation = "berth.dev/hook-run"
	// ReloadAnnotation is put on a running pod so that its kubelet updates its volumes.
	ReloadAnnotation = "berth.dev/reload"
)

// The annotations by which Helm knows its own objects.
const (
	HelmNameAnnotation      = "meta.helm.sh/release-name"
	HelmNamespaceAnnotation = "meta.helm.sh/release-namespace"
)

// Owns reports whether an object on the cluster belongs to the release.
func (r Release) Owns(object *manifest.Object) bool {
	return object.GetAnnotations()[ReleaseAnnotation] == r.String()
}

// HelmReleaseOf returns the zero value for an object that belongs to no Helm release.
func HelmReleaseOf(object *manifest.Object) Release {
	annotations := object.GetAnnotations()
	return Release{Namespace: annotations[HelmNamespaceAnnotation], Name: annotations[HelmNameAnnotation]}
}

// IsAdopted reports whether an object was taken over.
func IsAdopted(object *manifest.Object) bool { return object.GetAnnotations()[AdoptedAnnotation] != "" }

// Mark returns a copy of an object that belongs to the release.
func (r Release) Mark(object *manifest.Object, isAdopted bool) *manifest.Object {
	marked := &manifest.Object{Unstructured: *object.DeepCopy()}
	// Not SetAnnotations, which would hide a value of the wrong type from the API server.
	if annotations, _ := manifest.Field("metadata", "annotations").In(marked.Object); annotations == nil {
		marked.SetAnnotations(map[string]string{})
	}
	_ = unstructured.SetNestedField(marked.Object, r.String(), "metadata", "annotations", ReleaseAnnotation) // the server refuses what is no map
	if isAdopted {
		_ = unstructured.SetNestedField(marked.Object, "true", "metadata", "annotations", AdoptedAnnotation)
	}
	return marked
}

// The label that Helm asks of an object beside its annotations, and its value.
const (
	ManagedByLabel = "app.kubernetes.io/managed-by"
	ManagedByHelm  = "Helm"
)

// MarkForHelm returns a copy of an object with the marks that Helm adds to it.
func (r Release) MarkForHelm(object *manifest.Object) *manifest.Object {
	marked := &manifest.Object{Unstructured: *object.DeepCopy()}
	set := func(block, key, value string) {
		if entries, _ := manifest.Field("metadata", block).In(marked.Object); entries == nil {
			unstructured.RemoveNestedField(marked.Object, "metadata", block)
		}
		_ = unstructured.SetNestedField(marked.Object, value, "metadata", block, key) // the server refuses what is no map
	}
	set("labels", ManagedByLabel, ManagedByHelm)
	set("annotations", HelmNameAnnotation, r.Name)
	set("annotations", HelmNamespaceAnnotation, r.Namespace)
	return marked
}

// Manager says who manages an object, for a sentence.
func Manager(object *manifest.Object) string {
	annotations := object.GetAnnotations()
	if release := annotations[ReleaseAnnotation]; release != "" {
		return "the Berth release " + release
	}
	if release := HelmReleaseOf(object); release.Name != "" {
		return "the Helm release " + release.String()
	}
	var managers []string
	for _, entry := range object.GetManagedFields() {
		if entry.Subresource == "" && !slices.Contains(managers, entry.Manager) {
			managers = append(managers, entry.Manager)
		}
	}
	return cmp.Or(finding.List(managers), "someone else")
}

// Protection is a sort of object that is kept unless the user says otherwise, since more than the release would go with it.
type Protection string

// The sorts of protected objects.
const (
	Namespaces Protection = "namespaces"
	CRDs       Protection = "crds"
	Claims     Protection = "claims"
	Adopted    Protection = "adopted"
	// Secrets are those with generated values, for as long as a claim may need them.
	Secrets Protection = "secrets"
)

// Protections lists the sorts.
var Protections = []Protection{Namespaces, CRDs, Claims, Adopted, Secrets}

// ProtectionsOf returns the sorts that an object is of, as far as the object itself tells.
func ProtectionsOf(object *manifest.Object) []Protection {
	var sorts []Protection
	switch object.GroupKind() {
	case kube.Namespace:
		sorts = append(sorts, Namespaces)
	case kube.CRD:
		sorts = append(sorts, CRDs)
	case kube.PersistentVolumeClaim, kube.PersistentVolume:
		sorts = append(sorts, Claims)
	}
	if IsAdopted(object) {
		sorts = append(sorts, Adopted)
	}
	return sorts
}

// PolicyAnnotation is Helm's mark for an object that is to outlast its release.
const PolicyAnnotation = "helm.sh/resource-policy"

// IsKeptByPolicy reports whether an object asks not to be pruned. Like Helm, it takes "keep" in any letter case.
func IsKeptByPolicy(object *manifest.Object) bool {
	return strings.EqualFold(strings.TrimSpace(object.GetAnnotations()[PolicyAnnotation]), "keep")
}

// HasPolicy reports whether "helm uninstall" would leave an object, which it does whatever the policy says.
func HasPolicy(object *manifest.Object) bool {
	_, hasPolicy := object.GetAnnotations()[PolicyAnnotation]
	return hasPolicy
}
