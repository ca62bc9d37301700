package diagnose

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
)

// maxVolumes bounds the free volumes that a finding goes through.
const maxVolumes = 4

// withFreeVolumes says why each PersistentVolume that no claim uses does not fit one that is pending.
func (e examiner) withFreeVolumes(object *manifest.Object) func(finding.Finding) finding.Finding {
	return func(found finding.Finding) finding.Finding {
		claim := typed[corev1.PersistentVolumeClaim](e.Diagnoser, object)
		for _, volume := range e.freeVolumesFor(claim) {
			if reason := misfit(volume, claim); reason != "" {
				found = found.WithOtherFix("the free PersistentVolume %s does not fit: %s", volume.Name, reason)
			}
		}
		return found
	}
}

// freeVolumesFor returns those of the claim's class first.
func (e examiner) freeVolumesFor(claim *corev1.PersistentVolumeClaim) []*corev1.PersistentVolume {
	var ofClass, others []*corev1.PersistentVolume
	for _, object := range e.list(kube.PersistentVolume, "") {
		switch volume := typed[corev1.PersistentVolume](e.Diagnoser, object); {
		case volume.Status.Phase == corev1.VolumeBound, object.IsPartial():
		case claim.Spec.VolumeName != "" && claim.Spec.VolumeName != volume.Name:
		case volumehelper.GetPersistentVolumeClass(volume) == volumehelper.GetPersistentVolumeClaimClass(claim):
			ofClass = append(ofClass, volume)
		default:
			others = append(others, volume)
		}
	}
	if len(ofClass) == 0 {
		ofClass = others
	}
	return ofClass[:min(len(ofClass), maxVolumes)]
}

// misfit is empty for a volume that fits.
func misfit(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) string {
	class, wanted := volumehelper.GetPersistentVolumeClass(volume), volumehelper.GetPersistentVolumeClaimClass(claim)
	size, requested := volume.Spec.Capacity.Storage(), claim.Spec.Resources.Requests.Storage()
	switch holder := volume.Spec.ClaimRef; {
	case volume.Status.Phase == corev1.VolumeReleased:
		return "it is Released, and keeps the claimRef of a deleted claim"
	case holder != nil && (holder.Name != claim.Name || holder.Namespace != claim.Namespace):
		return fmt.Sprintf("it is reserved for the claim %s/%s", holder.Namespace, holder.Name)
	case class != wanted:
		return fmt.Sprintf("its class is %q, and not %q", class, wanted)
	case size.Cmp(*requested) < 0:
		return fmt.Sprintf("it has %s, and the claim requests %s", size, requested)
	case !volumehelper.CheckAccessModes(claim, volume):
		return fmt.Sprintf("its access modes are %v, and the claim asks for %v", volume.Spec.AccessModes, claim.Spec.AccessModes)
	case volumehelper.CheckVolumeModeMismatches(&claim.Spec, &volume.Spec):
		return "its volumeMode differs"
	case claim.Spec.Selector != nil && !kube.Selects(claim.Spec.Selector, volume.Labels):
		return "it lacks the labels of the claim's selector"
	}
	return ""
}
