package upgrade

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A release is the objects of one revision, without hooks. They go by kind and name, since a bare render has no namespaces.
type release []*manifest.Object

func newRelease(objects []*manifest.Object) release {
	return slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool { return object.Phase != manifest.PhaseMain })
}

func (r release) list(kind schema.GroupKind) release {
	return slices.DeleteFunc(slices.Clone(r), func(object *manifest.Object) bool { return object.GroupKind() != kind })
}

func (r release) get(kind schema.GroupKind, name string) *manifest.Object {
	for _, object := range r {
		if object.GroupKind() == kind && object.GetName() == name {
			return object
		}
	}
	return nil
}

// without returns the objects that another revision lacks.
func (r release) without(other release) release {
	return slices.DeleteFunc(slices.Clone(r), func(object *manifest.Object) bool { return other.get(object.GroupKind(), object.GetName()) != nil })
}

func (r release) workloads() release {
	return slices.DeleteFunc(slices.Clone(r), func(object *manifest.Object) bool { return !kube.IsWorkload(object.GroupKind()) })
}

// nearest returns the object whose name starts and ends most like some name, or nil if there is none.
func (r release) nearest(name string) (best *manifest.Object) {
	most := -1
	for _, object := range r {
		other, start, end := object.GetName(), 0, 0
		for start < min(len(name), len(other)) && name[start] == other[start] {
			start++
		}
		for end < min(len(name), len(other)) && name[len(name)-1-end] == other[len(other)-1-end] {
			end++
		}
		if start+end > most {
			best, most = object, start+end
		}
	}
	return best
}

var claimTemplates = manifest.Field("spec", "volumeClaimTemplates")

// claimsOf returns, by the name of each volume of a workload, the claim that it is. For a StatefulSet's own, that is its first pod's.
func claimsOf(workload *manifest.Object) map[string]string {
	claims := map[string]string{}
	for volume := range workload.Items(kube.PodField(workload, "volumes")) {
		if claim := workload.Text(volume.Child("persistentVolumeClaim", "claimName")); claim != "" {
			claims[workload.Text(volume.Child("name"))] = claim
		}
	}
	maps.Copy(claims, ownClaimsOf(workload))
	return claims
}

// ownClaimsOf is claimsOf for those that a StatefulSet makes from its templates.
func ownClaimsOf(workload *manifest.Object) map[string]string {
	claims := map[string]string{}
	for template := range workload.Items(claimTemplates) {
		name := workload.Text(template.Child("metadata", "name"))
		claims[name] = name + "-" + workload.GetName() + "-0"
	}
	return claims
}

func (r release) mounts(claim string) bool {
	for _, workload := range r.workloads() {
		for _, name := range claimsOf(workload) {
			if name == claim {
				return true
			}
		}
	}
	return false
}
