package checks

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// findSources leaves out the volumes that a pod starts without.
func findSources(w *simulate.Workload) []kube.PodSource {
	return slices.DeleteFunc(kube.PodSources(w.Object), func(source kube.PodSource) bool {
		if source.Volume == "" {
			return false
		}
		isReplaced := slices.Contains(w.Texts("spec.volumeClaimTemplates.*.metadata.name"), source.Volume)
		// The kubelet sets up only the volumes that a container uses, but the scheduler needs every claim.
		return isReplaced || source.To.GroupKind != kube.PersistentVolumeClaim && !isMounted(w, source.Volume)
	})
}

func isMounted(w *simulate.Workload, volume string) bool {
	for container := range w.Containers() {
		if slices.ContainsFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume }) ||
			slices.ContainsFunc(container.VolumeDevices, func(device corev1.VolumeDevice) bool { return device.Name == volume }) {
			return true
		}
	}
	return false
}

// keysOf returns the keys of a ConfigMap or Secret, in order.
func keysOf(object *manifest.Object) []string {
	return slices.Sorted(maps.Keys(object.Entries()))
}
