package checks

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
	"github.com/berth-dev/berth/internal/rule"
)

func checkKeys(p *pass) {
	for _, w := range p.workloads {
		for _, source := range p.sourcesOf(w) {
			if source.IsOptional || len(source.Keys) == 0 {
				continue
			}
			object := p.settled(source.To)
			for _, key := range source.Keys {
				if object != nil && !slices.Contains(keysOf(object), key.Name) {
					p.report(w.Weigh(withKeys(rule.KeyMissing(w.Site(key.Field), source.To, key.Name, keysOf(object)), object)))
				}
			}
		}
		if w.IsValid {
			checkSubPaths(p, w)
		}
	}
}

// settled returns a ConfigMap or Secret if its keys are known, and nothing is going to add to them.
func (p *pass) settled(key manifest.Key) *manifest.Object {
	object, _ := p.Get(key)
	if object == nil || p.IsRefused(object) || p.Provider(key) != nil || object.Text(manifest.Field("type")) == string(corev1.SecretTypeServiceAccountToken) {
		return nil
	}
	before, _ := p.Before.Get(key)
	if before != nil && before.GetUID() != "" && !slices.Equal(keysOf(before), keysOf(object)) && len(keysOf(object)) == 0 {
		return before // an apply keeps what others have filled in
	}
	resource, _ := p.Server.Resource(key.GroupKind)
	writers := slices.Concat(p.allowedTo("update", resource.GroupResource, key.Namespace, key.Name), p.allowedTo("patch", resource.GroupResource, key.Namespace, key.Name))
	// Operators often may write any ConfigMap. That says something only of one that comes empty.
	if slices.ContainsFunc(writers, (*simulate.Workload).Completes) || len(keysOf(object)) == 0 && len(writers)+len(object.GetAnnotations())+len(object.GetLabels()) > 0 {
		return nil // an empty one with marks is there for a controller to fill
	}
	return object
}

func withKeys(found finding.Finding, object *manifest.Object) finding.Finding {
	return found.WithRelated(simulate.Where(object), "its keys are %s", cmp.Or(finding.QuotedList(keysOf(object)), "none"))
}

func checkSubPaths(p *pass, w *simulate.Workload) {
	for container := range w.Containers() {
		for i, mount := range container.VolumeMounts {
			if mount.SubPath == "" {
				continue
			}
			files, object := p.filesOf(w, kube.VolumeNamed(w.Pod, mount.Name))
			if object != nil && !slices.ContainsFunc(files, func(file string) bool { return kube.IsAtOrBelow(file, mount.SubPath) }) {
				found := rule.MissingKey.At(w.Object, container.Field.Child("volumeMounts").Index(i).Child("subPath"),
					"%s gets an empty folder at %s: the volume of %s has no file %q", w, mount.MountPath, object, mount.SubPath)
				p.report(rule.WithKeyFix(withKeys(found.As(finding.Warning), object), mount.SubPath, keysOf(object)))
			}
		}
	}
}
