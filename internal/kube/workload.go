package kube

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/manifest"
)

// WorkloadKinds are those with a pod template.
var WorkloadKinds = []schema.GroupKind{Deployment, StatefulSet, DaemonSet, Job, CronJob, ReplicaSet, ReplicationController}

// IsWorkload reports whether a kind has a pod template.
func IsWorkload(kind schema.GroupKind) bool { return slices.Contains(WorkloadKinds, kind) }

// TemplateIn returns where an object has the metadata and the spec of its pods. That is empty for a Pod.
func TemplateIn(object *manifest.Object) manifest.Path {
	switch object.GroupKind() {
	case Pod:
		return nil
	case CronJob:
		return manifest.Field("spec", "jobTemplate", "spec", "template")
	default:
		return manifest.Field("spec", "template")
	}
}

// PodField returns where a workload or a Pod has a field of the pod's spec.
func PodField(object *manifest.Object, keys ...string) manifest.Path {
	return TemplateIn(object).Child("spec").Child(keys...)
}

// A Workload is an object that the user writes, with one of its pods: a simulated one, or one that exists.
type Workload struct {
	*manifest.Object
	Pod *corev1.Pod

	containers []Container
}

// NewWorkload matches the containers of a pod with those of the object's template.
func NewWorkload(object *manifest.Object, pod *corev1.Pod) Workload {
	w := Workload{Object: object, Pod: pod}
	add := func(list string, containers []corev1.Container) {
		for i := range containers {
			w.containers = append(w.containers, Container{
				Container: &containers[i], Pod: pod, Field: w.item(list, i, containers[i].Name), IsInit: list == "initContainers",
			})
		}
	}
	add("initContainers", pod.Spec.InitContainers)
	add("containers", pod.Spec.Containers)
	return w
}

// item looks at the same position first, which is where a pod has an item unless a webhook has added another.
func (w Workload) item(list string, position int, name string) manifest.Path {
	if field := w.Spec(list).Index(position); w.Text(field.Child("name")) == name && w.Has(field) {
		return field
	}
	return w.Named(list, name)
}

// Named returns where the object has the item with a name, in a list of the pod's spec. It is nil if there is none.
func (w Workload) Named(list, name string) manifest.Path {
	for field := range w.Items(w.Spec(list)) {
		if w.Text(field.Child("name")) == name {
			return field
		}
	}
	return nil
}

// Template returns where the object has its pod. It is empty for a Pod.
func (w Workload) Template() manifest.Path { return TemplateIn(w.Object) }

// Spec returns where the object has a field of the pod's spec.
func (w Workload) Spec(keys ...string) manifest.Path { return PodField(w.Object, keys...) }

// Containers yields the init containers, and then the others.
func (w Workload) Containers() iter.Seq[Container] { return slices.Values(w.containers) }

// Account returns the ServiceAccount of the pod.
func (w Workload) Account() manifest.Key {
	return Key(ServiceAccount, w.GetNamespace(), cmp.Or(w.Pod.Spec.ServiceAccountName, "default"))
}

// Completes reports whether the pod is meant to end.
func (w Workload) Completes() bool {
	policy := w.Pod.Spec.RestartPolicy
	return policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure || w.GroupKind() == Job || w.GroupKind() == CronJob
}

// LargestRequest returns the field of the container that requests the most of a resource, or nil.
func (w Workload) LargestRequest(name corev1.ResourceName) manifest.Path {
	if len(w.containers) == 0 {
		return nil
	}
	largest := slices.MaxFunc(w.containers, func(a, b Container) int {
		return new(a.Resources.Requests[name]).Cmp(b.Resources.Requests[name])
	})
	if largest.Field == nil {
		return nil
	}
	return largest.Field.Child("resources", "requests", string(name))
}

// Replicas returns how many pods a workload wants, and how many its status counts as ready.
func Replicas(workload *manifest.Object) (wanted, ready int) {
	if workload.GroupKind() == DaemonSet {
		return workload.Int("status", "desiredNumberScheduled"), workload.Int("status", "numberReady")
	}
	if !workload.Has(manifest.Field("spec", "replicas")) {
		return 1, workload.Int("status", "readyReplicas")
	}
	return workload.Int("spec", "replicas"), workload.Int("status", "readyReplicas")
}

// A VolumeClaim is a PersistentVolumeClaim, or the template of one.
type VolumeClaim struct {
	Owner *manifest.Object
	Name  string
	Spec  corev1.PersistentVolumeClaimSpec
	// Field is where the owner has the spec.
	Field manifest.Path
}

// String names the claim in a sentence.
func (c VolumeClaim) String() string {
	if c.Owner.GroupKind() == PersistentVolumeClaim {
		return c.Owner.String()
	}
	return fmt.Sprintf("the claim %s of %s", c.Name, c.Owner)
}

// IsSuspended reports whether a Job, a CronJob or an object of Flux has been told to do nothing.
func IsSuspended(object *manifest.Object) bool {
	return object.IsTrue(manifest.Field("spec", "suspend"))
}
