package checks

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// A podSource is a ConfigMap, Secret or claim that a pod needs to start.
type podSource struct {
	reference
	// keys are those that must be in it, with the fields that name them.
	keys       []sourceKey
	isOptional bool
}

type sourceKey struct {
	name  string
	field manifest.Path
}

// sourceFields has every way for a pod to name one. Each pattern leads to the map that holds the name.
var sourceFields = []struct {
	pattern, name string
	kind          schema.GroupKind
}{
	{"volumes.*.configMap", "name", kube.ConfigMap},
	{"volumes.*.secret", "secretName", kube.Secret},
	{"volumes.*.projected.sources.*.configMap", "name", kube.ConfigMap},
	{"volumes.*.projected.sources.*.secret", "name", kube.Secret},
	{"volumes.*.persistentVolumeClaim", "claimName", kube.Claim},
	{"volumes.*.csi.nodePublishSecretRef", "name", kube.Secret},
	{"volumes.*.azureFile", "secretName", kube.Secret},
	{"volumes.*.cephfs.secretRef", "name", kube.Secret},
	{"volumes.*.rbd.secretRef", "name", kube.Secret},
	{"volumes.*.iscsi.secretRef", "name", kube.Secret},
	{"volumes.*.flexVolume.secretRef", "name", kube.Secret},
	{"initContainers.*.env.*.valueFrom.configMapKeyRef", "name", kube.ConfigMap},
	{"initContainers.*.env.*.valueFrom.secretKeyRef", "name", kube.Secret},
	{"initContainers.*.envFrom.*.configMapRef", "name", kube.ConfigMap},
	{"initContainers.*.envFrom.*.secretRef", "name", kube.Secret},
	{"containers.*.env.*.valueFrom.configMapKeyRef", "name", kube.ConfigMap},
	{"containers.*.env.*.valueFrom.secretKeyRef", "name", kube.Secret},
	{"containers.*.envFrom.*.configMapRef", "name", kube.ConfigMap},
	{"containers.*.envFrom.*.secretRef", "name", kube.Secret},
}

// findSources reads the object as written, which holds for a workload that is refused too.
func findSources(w *simulate.Workload) []podSource {
	var sources []podSource
	spec := w.Spec()
	for _, known := range sourceFields {
		for _, field := range w.Existing(spec, known.pattern) {
			name := w.Text(field.Child(known.name))
			if name == "" || strings.HasPrefix(known.pattern, "volumes") && !isMounted(w, w.Text(field[:len(spec)+2].Child("name"))) {
				continue
			}
			optional, _ := field.Child("optional").In(w.Object.Object)
			source := podSource{reference: reference{w.Object, field.Child(known.name), kube.Key(known.kind, w.GetNamespace(), name)}, isOptional: optional == true}
			for _, holder := range slices.AppendSeq([]manifest.Path{field}, w.Items(field.Child("items"))) {
				if key := w.Text(holder.Child("key")); key != "" {
					source.keys = append(source.keys, sourceKey{key, holder.Child("key")})
				}
			}
			sources = append(sources, source)
		}
	}
	return sources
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
