package simulate

import (
	"maps"
	"slices"

	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-dev/berth/internal/kube"
)

// applyRuntimeClass gives a pod the overhead, the node selector and the tolerations of its class, as admission does.
func (s *Cluster) applyRuntimeClass(a *pendingPod) {
	name := a.admitted.Spec.RuntimeClassName
	if name == nil {
		return
	}
	object, _ := s.Get(kube.Key(kube.RuntimeClass, "", *name))
	class := Stored[*nodev1.RuntimeClass](s, object)
	if class == nil {
		a.hasUnknownClass = true
		return
	}
	a.admitted = a.admitted.DeepCopy()
	spec := &a.admitted.Spec
	if class.Overhead != nil {
		spec.Overhead = maps.Clone(class.Overhead.PodFixed)
	}
	if class.Scheduling != nil {
		spec.NodeSelector = labels.Merge(class.Scheduling.NodeSelector, spec.NodeSelector)
		spec.Tolerations = slices.Concat(spec.Tolerations, class.Scheduling.Tolerations)
	}
}
