package checks

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func checkFileModes(p *pass) {
	for _, w := range p.valid() {
		if security := w.Pod.Spec.SecurityContext; security != nil && security.FSGroup != nil {
			continue
		}
		for i, volume := range w.Pod.Spec.Volumes {
			field, mode := tightestMode(w, volume)
			for container := range w.Containers() {
				mounts := slices.ContainsFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume.Name })
				if field != nil && mounts && !mayRead(w, container, mode) {
					p.report(rule.UnreadableFileMode.At(w.Object, w.Spec("volumes").Index(i).Join(field),
						"the container %q of %s cannot read the volume %q: its files belong to root and have the mode %#o, and the container is not root", container.Name, w, volume.Name, mode).
						WithFix("set an fsGroup in the pod's securityContext, or a defaultMode of 0444"))
					break
				}
			}
		}
	}
}

// tightestMode returns a mode that keeps others from reading, and its field in the volume.
func tightestMode(w *simulate.Workload, volume corev1.Volume) (manifest.Path, int32) {
	v, isKeyVolume := kube.KeyVolumeOf(w.GetNamespace(), volume)
	// The kubelet hands a token to the pod's user.
	if projected := volume.Projected; projected != nil && !slices.ContainsFunc(projected.Sources, func(source corev1.VolumeProjection) bool { return source.ServiceAccountToken != nil }) {
		v, isKeyVolume = kube.KeyVolume{Field: "projected", Mode: ptr.Deref(projected.DefaultMode, 0)}, true
	}
	usesDefault := len(v.Items) == 0
	for i, item := range v.Items {
		if item.Mode != nil && *item.Mode&0o004 == 0 {
			return manifest.Field(v.Field, "items").Index(i).Child("mode"), *item.Mode
		}
		usesDefault = usesDefault || item.Mode == nil
	}
	if isKeyVolume && usesDefault && v.Mode&0o004 == 0 {
		return manifest.Field(v.Field, "defaultMode"), v.Mode
	}
	return nil, 0
}

func mayRead(w *simulate.Workload, container kube.Container, mode int32) bool {
	who := container.Identity()
	mayBeRoot := who.User == nil && !who.IsNonRoot || who.User != nil && *who.User == 0
	// A user that the image does not list is in the group of root.
	mayBeInRootGroup := ptr.Deref(who.Group, 0) == 0 || w.Pod.Spec.SecurityContext != nil && slices.Contains(w.Pod.Spec.SecurityContext.SupplementalGroups, 0)
	return mayBeRoot || mode&0o040 != 0 && mayBeInRootGroup
}
