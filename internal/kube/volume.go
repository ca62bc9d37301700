package kube

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/manifest"
)

// A KeyVolume is a volume whose files are the keys of a ConfigMap or a Secret.
type KeyVolume struct {
	// Source has no name for any other volume.
	Source manifest.Key
	// Field is the key of the volume's type.
	Field      string
	Items      []corev1.KeyToPath
	Mode       int32
	IsOptional bool
}

// KeyVolumeOf is false for a volume of any other type.
func KeyVolumeOf(namespace string, volume corev1.Volume) (KeyVolume, bool) {
	if v := volume.ConfigMap; v != nil {
		return KeyVolume{Key(ConfigMap, namespace, v.Name), "configMap", v.Items, ptr.Deref(v.DefaultMode, 0), ptr.Deref(v.Optional, false)}, true
	}
	if v := volume.Secret; v != nil {
		return KeyVolume{Key(Secret, namespace, v.SecretName), "secret", v.Items, ptr.Deref(v.DefaultMode, 0), ptr.Deref(v.Optional, false)}, true
	}
	return KeyVolume{}, false
}

// VolumeNamed returns the zero value for a volume that the pod does not have.
func VolumeNamed(pod *corev1.Pod, name string) corev1.Volume {
	if i := slices.IndexFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == name }); i >= 0 {
		return pod.Spec.Volumes[i]
	}
	return corev1.Volume{}
}

// A Mount is a volume as one container sees it.
type Mount struct {
	corev1.VolumeMount
	KeyVolume
	Volume corev1.Volume
}

// String names what is mounted in a sentence.
func (m Mount) String() string {
	if m.Source.Name != "" {
		return fmt.Sprintf("the %s %q", m.Source.Kind, m.Source.Name)
	}
	return fmt.Sprintf("the volume %q", m.Name)
}

// IsFromAPI reports whether the kubelet fills the volume from objects. Such a volume is always read-only.
func (m Mount) IsFromAPI() bool { return m.Source.Name != "" || m.Volume.Projected != nil }

// Mounts returns those of the container, in their order.
func (c Container) Mounts() []Mount {
	mounts := make([]Mount, len(c.VolumeMounts))
	for i, written := range c.VolumeMounts {
		mounts[i] = Mount{VolumeMount: written, Volume: VolumeNamed(c.Pod, written.Name)}
		mounts[i].KeyVolume, _ = KeyVolumeOf(c.Pod.Namespace, mounts[i].Volume)
	}
	return mounts
}

// MountOf returns the innermost mount that holds an absolute path.
func (c Container) MountOf(file string) (innermost Mount, isMounted bool) {
	for _, mount := range c.Mounts() {
		if path.IsAbs(file) && IsAtOrBelow(file, mount.MountPath) && len(mount.MountPath) > len(innermost.MountPath) {
			innermost, isMounted = mount, true
		}
	}
	return innermost, isMounted
}

// IsAtOrBelow compares paths within a container.
func IsAtOrBelow(file, folder string) bool {
	return strings.HasPrefix(path.Join("/", file)+"/", strings.TrimSuffix(path.Join("/", folder), "/")+"/")
}

// KeysOf returns those of a ConfigMap or a Secret, in order.
func KeysOf(source *manifest.Object) []string {
	var keys []string
	for _, section := range []string{"data", "binaryData", "stringData"} {
		keys = slices.AppendSeq(keys, maps.Keys(source.Block(manifest.Field(section))))
	}
	slices.Sort(keys)
	return keys
}
