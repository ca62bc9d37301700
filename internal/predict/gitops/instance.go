package gitops

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/kube"
	"github.com/berth-dev/berth/internal/manifest"
	"github.com/berth-dev/berth/internal/source/kustomize"
)

var fluxInstanceKind = schema.GroupKind{Group: "fluxcd.controlplane.io", Kind: "FluxInstance"}

// A fluxInstance is what the Flux Operator is told to sync.
type fluxInstance struct {
	Sync struct {
		Name, Kind, URL, Path string
	}
	Kustomize struct {
		Patches []types.Patch
	}

	// holder is the object that says so, at field.
	holder *manifest.Object
	field  manifest.Path
}

// fluxInstanceIn reads a FluxInstance, or the values of the chart that makes one, which is as a rule not at hand.
func fluxInstanceIn(object *manifest.Object) (instance fluxInstance, isOne bool) {
	instance.holder = object
	var err error
	switch object.GroupKind() {
	case fluxInstanceKind:
		instance.field = spec("sync", "path")
		err = decodeBlock(object, spec(), &instance)
	case kube.FluxRelease:
		instance.field = spec("values", "instance", "sync", "path")
		err = decodeBlock(object, spec("values", "instance"), &instance)
	case kube.ConfigMap:
		instance.field = manifest.Field("data", "values.yaml")
		if text := object.Text(instance.field); strings.Contains(text, "instance:") {
			err = yaml.Unmarshal([]byte(text), &struct{ Instance *fluxInstance }{&instance})
		}
	}
	return instance, err == nil && instance.Sync.URL != "" && instance.Sync.Path != ""
}

func decodeBlock(object *manifest.Object, field manifest.Path, into *fluxInstance) error {
	if !object.Has(field) {
		return nil
	}
	text, err := yaml.Marshal(object.Block(field))
	return cmp.Or(err, yaml.Unmarshal(text, into))
}

// objects returns the Kustomization and the source that the operator makes.
func (i fluxInstance) objects() (kustomization, source *manifest.Object) {
	name, kind := cmp.Or(i.Sync.Name, ownSource), cmp.Or(i.Sync.Kind, kube.GitRepository.Kind)
	kustomization = syncOf(name, kind, i.Sync.Path)
	source = manifest.Sketch(kube.Key(schema.GroupKind{Group: anySource.Group, Kind: kind}, ownSource, name))
	source.Object["spec"] = map[string]any{"url": i.Sync.URL}

	patches := slices.DeleteFunc(slices.Clone(i.Kustomize.Patches), func(patch types.Patch) bool {
		return patch.Target == nil || patch.Target.Kind != kube.Kustomization.Kind
	})
	// A patch that fails is the operator's to report.
	if patched, err := kustomize.Amend([]*manifest.Object{kustomization}, types.Kustomization{Patches: patches}); err == nil && len(patched) == 1 {
		kustomization = patched[0]
	}
	origin := manifest.Tracer(func(manifest.Path, manifest.Part) manifest.Place { return i.holder.Locate(i.field, manifest.AtValue) })
	kustomization.Origin, source.Origin = origin, origin
	return kustomization, source
}

// syncOf returns the Kustomization from which Flux syncs all of a cluster.
func syncOf(name, sourceKind, folder string) *manifest.Object {
	seed := manifest.Sketch(kube.Key(kube.Kustomization, ownSource, name))
	seed.Object["spec"] = map[string]any{"path": folder, "prune": true, "sourceRef": map[string]any{"kind": sourceKind, "name": name}}
	return seed
}
