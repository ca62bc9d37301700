package simulate

import (
	"fmt"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// A Workload is an object that makes pods, and one pod that it would make.
type Workload struct {
	*manifest.Object
	// Template is where the object has its pod. It is empty for a Pod.
	Template manifest.Path
	// Pod has its defaults, and what its controller adds. Its lists are in the order of the template's.
	Pod *corev1.Pod
	// Replicas is how many of them run at once. It is 1 for a DaemonSet.
	Replicas int32
	// Claims are those that are made with each pod.
	Claims []Claim
	// IsValid is false if the object or its pod is refused, so that fields may be missing.
	IsValid bool

	containers []Container
}

// A Claim is a PersistentVolumeClaim, or the template of one.
type Claim struct {
	Owner *manifest.Object
	Name  string
	Spec  corev1.PersistentVolumeClaimSpec
	// Field is where the owner has the spec.
	Field manifest.Path
}

// String names the claim in a sentence.
func (c Claim) String() string {
	if c.Owner.GroupKind() == kube.Claim {
		return c.Owner.String()
	}
	return fmt.Sprintf("the claim %s of %s", c.Name, c.Owner)
}

// A Container is one container of a workload.
type Container struct {
	*corev1.Container
	Field  manifest.Path
	IsInit bool
}

// RunsAlongside reports whether the container runs for as long as its pod.
func (c Container) RunsAlongside() bool {
	return !c.IsInit || podutil.IsRestartableInitContainer(c.Container)
}

// Spec returns the path of a field of the pod's spec.
func (w *Workload) Spec(keys ...string) manifest.Path { return w.Template.Child("spec").Child(keys...) }

// Containers yields the init containers, and then the others.
func (w *Workload) Containers() iter.Seq[Container] { return slices.Values(w.containers) }

// Account returns the ServiceAccount of the pods.
func (w *Workload) Account() manifest.Key {
	return kube.Key(kube.ServiceAccount, w.GetNamespace(), w.Pod.Spec.ServiceAccountName)
}

// Completes reports whether the pods are meant to end.
func (w *Workload) Completes() bool { return w.Pod.Spec.RestartPolicy != corev1.RestartPolicyAlways }

// CanCreateFor reports whether the pod gets to run anything before it needs the object that a field names.
// Volumes are needed first, and the variables of a container after the init containers.
func (w *Workload) CanCreateFor(field manifest.Path) bool {
	if !field.HasPrefix(w.Spec("containers")) && !field.HasPrefix(w.Spec("initContainers")) {
		return false
	}
	isVariable := slices.ContainsFunc(field, func(step manifest.Step) bool { return step.Key == "valueFrom" || step.Key == "envFrom" })
	return !isVariable || len(w.Pod.Spec.InitContainers) > 0
}

// RefusalOutcome words the outcome of a fault at admission.
func (w *Workload) RefusalOutcome() string {
	if w.GroupKind() == kube.Pod {
		return "is refused"
	}
	return "will create no pods"
}

// Weigh lowers an error in a workload that runs no pods for now.
func (w *Workload) Weigh(found finding.Finding) finding.Finding {
	if w.Replicas == 0 && found.Severity == finding.Error {
		return found.Doubted("this shows only once it is scaled up or resumed")
	}
	return found
}

var (
	workloadKinds = []schema.GroupKind{kube.Deployment, kube.StatefulSet, kube.DaemonSet, kube.Job, kube.CronJob, kube.Pod}
	podMakers     = append(slices.Clip(workloadKinds), kube.ReplicaSet, kube.Replicator)
)

// Workloads returns those of the install, but for the hooks that it does not run.
func (s *Cluster) Workloads() []*Workload {
	var workloads []*Workload
	for _, object := range s.OfKinds(podMakers...) {
		if workload := s.WorkloadOf(object); workload != nil && object.Phase != manifest.PhaseOnDemand {
			workloads = append(workloads, workload)
		}
	}
	return workloads
}

// WorkloadsIn returns all that makes pods in a namespace, and whether there can be no others.
func (s *Cluster) WorkloadsIn(namespace string) (workloads []*Workload, isComplete bool) {
	known := s.workloadsIn.Get(namespace, func() (known workloadListing) {
		known.workloads, known.isComplete = s.findWorkloads(namespace)
		return known
	})
	return slices.Clone(known.workloads), known.isComplete
}

func (s *Cluster) findWorkloads(namespace string) (workloads []*Workload, isComplete bool) {
	isComplete = true
	for _, kind := range podMakers {
		objects, isAll := s.List(kind, namespace)
		isComplete = isComplete && isAll
		for _, object := range objects {
			if workload := s.WorkloadOf(object); workload == nil {
				isComplete = false
			} else if !s.isOutdated(object) {
				workloads = append(workloads, workload)
			}
		}
	}
	return workloads, isComplete
}

// isOutdated reports whether an object on the cluster is one that a workload has made, which speaks for it.
func (s *Cluster) isOutdated(object *manifest.Object) bool {
	for _, owner := range object.GetOwnerReferences() {
		kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
		if kind == kube.ReplicaSet || slices.Contains(workloadKinds, kind) {
			return s.Own(object.Key()) == nil
		}
	}
	return false
}

// WorkloadOf returns nil for an object that makes no pods, or that cannot be read.
func (s *Cluster) WorkloadOf(object *manifest.Object) *Workload {
	workload, isMade := s.workloads[object]
	if !isMade && object != nil {
		if slices.Contains(podMakers, object.GroupKind()) {
			if stored := Stored[runtime.Object](s, object); stored != nil {
				workload = newWorkload(object, stored.DeepCopyObject())
			}
		}
		if workload != nil {
			workload.IsValid = !s.refused[object]
		}
		s.workloads[object] = workload
	}
	return workload
}

// Previous returns the workload that one of the install replaces, or nil.
func (s *Cluster) Previous(w *Workload) *Workload {
	existing, _ := s.Before.Get(w.Key())
	if existing == w.Object {
		return nil
	}
	return s.WorkloadOf(existing)
}
