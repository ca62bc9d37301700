package simulate

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	volumehelper "k8s.io/component-helpers/storage/volume"
	storageutil "k8s.io/kubernetes/pkg/apis/storage/util"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/rule"
)

// singleNodeProvisioners make disks that one node mounts at a time.
var singleNodeProvisioners = []string{
	"ebs.csi.aws.com", "ebs.csi.eks.amazonaws.com", "kubernetes.io/aws-ebs", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io",
	"disk.csi.azure.com", "kubernetes.io/azure-disk", "cinder.csi.openstack.org", "csi.hetzner.cloud", "dobs.csi.digitalocean.com",
}

// claims returns those that the install adds to the cluster.
func (s *Cluster) claims() []kube.VolumeClaim {
	var claims []kube.VolumeClaim
	for _, object := range s.own.List(kube.PersistentVolumeClaim, "") {
		if stored := Stored[*corev1.PersistentVolumeClaim](s, object); stored != nil && !s.refused[object] {
			claims = append(claims, kube.VolumeClaim{Owner: object, Name: stored.Name, Spec: stored.Spec, Field: manifest.Field("spec")})
		}
	}
	for _, w := range s.Workloads() {
		if w.IsValid && w.Replicas > 0 {
			claims = append(claims, w.Claims...)
		}
	}
	return slices.DeleteFunc(claims, func(claim kube.VolumeClaim) bool {
		existing, _ := s.Before.Get(kube.Key(kube.PersistentVolumeClaim, claim.Owner.GetNamespace(), claim.Name))
		return existing != nil && existing.Text(manifest.Field("status", "phase")) != string(corev1.ClaimPending)
	})
}

// StorageFindings judges the claims of the install that are not bound.
func (s *Cluster) StorageFindings() []finding.Finding {
	var findings []finding.Finding
	for _, claim := range s.claims() {
		findings = append(findings, s.claimRangeFindings(claim)...)
		if found, isPending := s.unprovisioned(claim); isPending && !s.hasVolumeFor(claim) {
			if _, isComplete := s.List(kube.PersistentVolume, ""); !isComplete {
				found = found.Doubted("the cluster may have a PersistentVolume that fits")
			}
			findings = append(findings, found)
		}
	}
	return findings
}

// classOf returns the name of a claim's class once admission has filled in the default, and the class if it is known.
func (s *Cluster) classOf(claim kube.VolumeClaim) (name string, class *storagev1.StorageClass) {
	name = cmp.Or(claim.Owner.GetAnnotations()[corev1.BetaStorageClassAnnotation], ptr.Deref(claim.Spec.StorageClassName, ""))
	wantsDefault := name == "" && claim.Spec.StorageClassName == nil
	objects, _ := s.List(kube.StorageClass, "")
	for _, object := range objects {
		stored := Stored[*storagev1.StorageClass](s, object)
		if stored == nil {
			continue
		}
		// Of several defaults, the newest counts.
		isDefault := storageutil.IsDefaultAnnotation(stored.ObjectMeta) && (class == nil || !stored.CreationTimestamp.Before(&class.CreationTimestamp))
		if wantsDefault && isDefault || !wantsDefault && stored.Name == name {
			name, class = stored.Name, stored
		}
	}
	return name, class
}

// unprovisioned reports why no provisioner will make a volume for a claim.
func (s *Cluster) unprovisioned(claim kube.VolumeClaim) (finding.Finding, bool) {
	objects, isComplete := s.List(kube.StorageClass, "")
	name, class := s.classOf(claim)
	at := claim.Field.Child("storageClassName")
	switch {
	case claim.Spec.VolumeName != "", class == nil && !isComplete:
	case class == nil:
		return rule.ClassMissing(claim, name, slices.Sorted(manifest.Names(objects))), true
	case class.Provisioner == volumehelper.NotSupportedProvisioner:
		return rule.ClaimNeverBinds.At(claim.Owner, at, "%s stays pending: the StorageClass %q makes no volumes, and no PersistentVolume has its size and access modes", claim, class.Name).
			WithFix("create a PersistentVolume of that class that fits"), true
	case slices.Contains(singleNodeProvisioners, class.Provisioner) && slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) && ptr.Deref(claim.Spec.VolumeMode, "") != corev1.PersistentVolumeBlock:
		return rule.ClaimNeverBinds.At(claim.Owner, claim.Field.Child("accessModes"), "%s stays pending: the StorageClass %q makes disks, which cannot be ReadWriteMany", claim, class.Name).
			WithFix("use ReadWriteOnce, or a class that is backed by a file server"), true
	}
	return finding.Finding{}, false
}

func (s *Cluster) hasVolumeFor(claim kube.VolumeClaim) bool {
	volumes, _ := s.List(kube.PersistentVolume, "")
	class, _ := s.classOf(claim)
	return slices.ContainsFunc(volumes, func(object *manifest.Object) bool {
		volume := Stored[*corev1.PersistentVolume](s, object)
		if volume == nil {
			return true
		}
		if holder := volume.Spec.ClaimRef; holder != nil {
			return holder.Name == claim.Name && holder.Namespace == claim.Owner.GetNamespace()
		}
		return volumehelper.GetPersistentVolumeClass(volume) == class &&
			volumehelper.CheckAccessModes(&corev1.PersistentVolumeClaim{Spec: claim.Spec}, volume) &&
			volume.Spec.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) >= 0
	})
}
