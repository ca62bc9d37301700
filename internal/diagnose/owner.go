package diagnose

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// An ownerName is how an object is referred to from its own namespace.
type ownerName struct{ kind, name string }

// owned returns the objects of a kind that another one owns.
func (d *Doctor) owned(owner *manifest.Object, kind schema.GroupKind) []*manifest.Object {
	index := d.children.Get(kube.Key(kind, owner.GetNamespace(), ""), func() map[ownerName][]*manifest.Object {
		index := map[ownerName][]*manifest.Object{}
		for _, object := range d.list(kind, owner.GetNamespace()) {
			for _, reference := range object.GetOwnerReferences() {
				name := ownerName{reference.Kind, reference.Name}
				index[name] = append(index[name], object)
			}
		}
		return index
	})
	return slices.DeleteFunc(slices.Clone(index[ownerName{owner.GetKind(), owner.GetName()}]), func(object *manifest.Object) bool {
		return !slices.ContainsFunc(object.GetOwnerReferences(), func(reference metav1.OwnerReference) bool { return isSame(string(reference.UID), owner) })
	})
}

// isSame tells an object from an earlier one of its name, where both UIDs are known.
func isSame(uid string, object *manifest.Object) bool {
	return uid == "" || object.GetUID() == "" || uid == string(object.GetUID())
}

// ownerOf returns the key of an object's controller or, without one, of its first owner.
func (d *Doctor) ownerOf(object *manifest.Object) (manifest.Key, bool) {
	references := object.GetOwnerReferences()
	if len(references) == 0 {
		return manifest.Key{}, false
	}
	owner := references[max(0, slices.IndexFunc(references, func(r metav1.OwnerReference) bool { return r.Controller != nil && *r.Controller }))]
	key := kube.Key(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind(), object.GetNamespace(), owner.Name)
	if resource, isKnown := d.Server.Resource(key.GroupKind); isKnown && !resource.Namespaced {
		key.Namespace = ""
	}
	return key, true
}

var podOwnerKinds = []schema.GroupKind{kube.Deployment, kube.StatefulSet, kube.DaemonSet, kube.Job, kube.CronJob, kube.ReplicaSet, kube.Replicator}

// workloadOf returns the object with the template that a pod, or a part of a workload, was made from.
func (d *Doctor) workloadOf(object *manifest.Object) *manifest.Object {
	for range 2 {
		key, isOwned := d.ownerOf(object)
		if !isOwned || !slices.Contains(podOwnerKinds, key.GroupKind) {
			break
		}
		if owner, _ := d.Observed.Get(key); owner != nil {
			object = owner
		}
	}
	return object
}

// podSpecIn returns where a workload has the spec of its pods.
func podSpecIn(workload *manifest.Object) manifest.Path {
	switch workload.GroupKind() {
	case kube.Pod:
		return manifest.Field("spec")
	case kube.CronJob:
		return manifest.Field("spec", "jobTemplate", "spec", "template", "spec")
	default:
		return manifest.Field("spec", "template", "spec")
	}
}
