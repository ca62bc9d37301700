package checks

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// filesOf returns the files of a volume and the object that they come from, which is nil if they are not known.
func (p *pass) filesOf(w *simulate.Workload, volume corev1.Volume) ([]string, *manifest.Object) {
	v, isKeyVolume := kube.KeyVolumeOf(w.GetNamespace(), volume)
	if !isKeyVolume || v.IsOptional {
		return nil, nil
	}
	object := p.settled(v.Source)
	if object == nil {
		return nil, nil
	}
	if len(v.Items) == 0 {
		return keysOf(object), object
	}
	var files []string
	for _, item := range v.Items {
		files = append(files, item.Path)
	}
	return files, object
}
