package checks

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// findSources leaves out the volumes that the kubelet does not set up.
func findSources(w *simulate.Workload) []kube.PodSource {
	return slices.DeleteFunc(kube.PodSources(w.Object), func(source kube.PodSource) bool { return source.Volume != "" && !isMounted(w, source.Volume) })
}

// isMounted matters because the kubelet does not set up a volume that no container uses.
// One that a claim template replaces is never set up either.
func isMounted(w *simulate.Workload, volume string) bool {
	if slices.Contains(w.Texts("spec.volumeClaimTemplates.*.metadata.name"), volume) {
		return false
	}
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
