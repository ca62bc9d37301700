package simulate

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// A Workload is an object that makes pods. Its Pod is one that it would make, with defaults and with what its controller adds.
type Workload struct {
	kube.Workload
	// Replicas is how many pods run at once. It is 1 for a DaemonSet.
	Replicas int32
	// Claims are those that are made with each pod.
	Claims []kube.VolumeClaim
	// IsValid is false if the object or its pod is refused, so that fields may be missing.
	IsValid bool
}

// Site returns a field of the workload, for a finding.
func (w *Workload) Site(field manifest.Path) finding.Site {
	return finding.Site{Object: w.Object, Field: field}
}

// ContainerSite returns a field of the workload, for a finding about a container.
func (w *Workload) ContainerSite(container kube.Container, field manifest.Path) finding.Site {
	return finding.Site{Object: w.Object, Field: field, Container: container.Name}
}

// request returns a field of the workload, for a finding about the refusal of its pods.
func (w *Workload) request(field manifest.Path) rule.Request {
	return rule.Request{Site: w.Site(field), Outcome: rule.RefusalOf(w.Object)}
}

// CanCreateFor reports whether the pod gets to run anything before it needs the object that a field names.
// Volumes are needed first, and the variables of a container after the init containers.
func (w *Workload) CanCreateFor(field manifest.Path) bool {
	if !field.HasPrefix(w.Spec("containers")) && !field.HasPrefix(w.Spec("initContainers")) {
		return false
	}
	isVariable := slices.ContainsFunc(field, func(step manifest.Step) bool { return step.Key == "valueFrom" || step.Key == "envFrom" })
	return !isVariable || len(w.Pod.Spec.InitContainers) > 0
}

// Weigh lowers an error in a workload that runs no pods for now.
func (w *Workload) Weigh(found finding.Finding) finding.Finding {
	if w.Replicas == 0 && found.Severity == finding.Error {
		return found.Doubted("this shows only once it is scaled up or resumed")
	}
	return found
}

var podMakers = append(slices.Clip(kube.WorkloadKinds), kube.Pod)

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
		if slices.Contains(podMakers, kind) {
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
