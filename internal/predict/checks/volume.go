package checks

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

func volumeNamed(w *simulate.Workload, name string) corev1.Volume {
	if i := volumeIndex(w, name); i >= 0 {
		return w.Pod.Spec.Volumes[i]
	}
	return corev1.Volume{}
}

func volumeIndex(w *simulate.Workload, name string) int {
	return slices.IndexFunc(w.Pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == name })
}

// A keyVolume is a volume of a ConfigMap or a Secret.
type keyVolume struct {
	source manifest.Key
	// field is the key of the volume's type.
	field      string
	items      []corev1.KeyToPath
	mode       int32
	isOptional bool
}

func asKeyVolume(w *simulate.Workload, volume corev1.Volume) (keyVolume, bool) {
	if v := volume.ConfigMap; v != nil {
		return keyVolume{kube.Key(kube.ConfigMap, w.GetNamespace(), v.Name), "configMap", v.Items, ptr.Deref(v.DefaultMode, 0), ptr.Deref(v.Optional, false)}, true
	}
	if v := volume.Secret; v != nil {
		return keyVolume{kube.Key(kube.Secret, w.GetNamespace(), v.SecretName), "secret", v.Items, ptr.Deref(v.DefaultMode, 0), ptr.Deref(v.Optional, false)}, true
	}
	return keyVolume{}, false
}

// filesOf returns the files of a volume and the object that they come from, which is nil if they are not known.
func (p *pass) filesOf(w *simulate.Workload, volume corev1.Volume) ([]string, *manifest.Object) {
	v, isKeyVolume := asKeyVolume(w, volume)
	if !isKeyVolume || v.isOptional {
		return nil, nil
	}
	object := p.settled(v.source)
	if object == nil {
		return nil, nil
	}
	if len(v.items) == 0 {
		return keysOf(object), object
	}
	var files []string
	for _, item := range v.items {
		files = append(files, item.Path)
	}
	return files, object
}

// IsAtOrBelow compares paths within a container.
func IsAtOrBelow(file, folder string) bool {
	return strings.HasPrefix(path.Join("/", file)+"/", strings.TrimSuffix(path.Join("/", folder), "/")+"/")
}
