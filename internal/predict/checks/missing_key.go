package checks

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-dev/berth/internal/base/suggest"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/predict/simulate"
)

// MissingKey reports pods that read a key which is not there.
var MissingKey = newRule("missing-key", finding.Error, finding.Start,
	"A pod reads a key that its ConfigMap or Secret does not have",
	`The container is not created, or the volume not mounted. A subPath that names no key mounts an empty folder in place of the
file, which is a warning. Berth is silent where a workload of the install may fill the key in.`)

func checkKeys(p *pass) {
	for _, w := range p.workloads {
		for _, source := range p.sourcesOf(w) {
			if source.isOptional || len(source.keys) == 0 {
				continue
			}
			object := p.settled(source.to)
			for _, key := range source.keys {
				if object != nil && !slices.Contains(keysOf(object), key.name) {
					p.report(w.Weigh(withKeyFix(MissingKey.At(w.Object, key.field, "%s will not start: %s has no key %q", w, object, key.name), object, key.name)))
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

func withKeyFix(found finding.Finding, object *manifest.Object, key string) finding.Finding {
	found = found.WithRelated(simulate.Where(object), "its keys are %s", cmp.Or(finding.QuotedList(keysOf(object)), "none"))
	if likely, isNear := suggest.Closest(key, slices.Values(keysOf(object))); isNear {
		return found.WithFix("did you mean %s?", likely)
	}
	return found.WithFix("name a key that it has, or add %q to it", key)
}

func checkSubPaths(p *pass, w *simulate.Workload) {
	for container := range w.Containers() {
		for i, mount := range container.VolumeMounts {
			if mount.SubPath == "" {
				continue
			}
			files, object := p.filesOf(w, volumeNamed(w, mount.Name))
			if object != nil && !slices.ContainsFunc(files, func(file string) bool { return IsAtOrBelow(file, mount.SubPath) }) {
				found := MissingKey.At(w.Object, container.Field.Child("volumeMounts").Index(i).Child("subPath"),
					"%s gets an empty folder at %s: the volume of %s has no file %q", w, mount.MountPath, object, mount.SubPath)
				p.report(withKeyFix(found.As(finding.Warning), object, mount.SubPath))
			}
		}
	}
}
