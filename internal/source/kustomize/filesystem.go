package kustomize

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/berth-dev/berth/internal/source/bounds"
)

// A screenedDisk shows kustomize the files as the tree has read them: in
// UTF-8, and with kustomizations that name nothing that was left out.
type screenedDisk struct {
	filesys.FileSystem
	tree *tree
}

func (t *tree) fileSystem() filesys.FileSystem { return screenedDisk{filesys.MakeFsOnDisk(), t} }

func (d screenedDisk) ReadFile(path string) ([]byte, error) {
	if kustomization, isOne := d.tree.kustomizationAt(path); isOne {
		data, err := json.Marshal(kustomization)
		return []byte(d.tree.complete(path, string(data))), err
	}
	if text, isRead := d.tree.texts[bounds.Identity(path)]; isRead {
		return []byte(d.tree.complete(path, text)), nil
	}
	if !d.tree.Bounds.Holds(path) {
		return nil, fs.ErrPermission
	}
	return d.FileSystem.ReadFile(path)
}

func (t *tree) kustomizationAt(path string) (types.Kustomization, bool) {
	var found []types.Kustomization
	for i, l := range t.layers {
		if filepath.Dir(path) == l.absolute && filepath.Base(path) == filepath.Base(cmp.Or(fileIn(l.folder), konfig.DefaultKustomizationFileName())) {
			found = append(found, l.screened(i == 0))
		}
	}
	switch len(found) {
	case 0:
		return types.Kustomization{}, false
	case 1:
		return found[0], true
	}
	return edited(found[1], found[0]), true
}

func (l *layer) screened(isTop bool) types.Kustomization {
	screened := l.Kustomization
	isLeftOut := func(path string) bool { return slices.Contains(l.leftOut, path) }
	screened.Resources = slices.DeleteFunc(slices.Concat(screened.Resources, screened.Bases, l.inflated), isLeftOut) //nolint:staticcheck // still in use
	screened.Bases, screened.HelmCharts, screened.HelmChartInflationGenerator = nil, nil, nil                        //nolint:staticcheck // as above
	screened.Patches, screened.PatchesStrategicMerge = l.keptPatches()                                               //nolint:staticcheck // as above
	screened.Components = slices.Clone(screened.Components)
	for _, paths := range [][]string{screened.Resources, screened.Components} {
		for i, path := range paths {
			paths[i] = cmp.Or(l.fetched[path], path)
		}
	}
	screened.ConfigMapGenerator, screened.SecretGenerator = slices.Clone(l.ConfigMapGenerator), slices.Clone(l.SecretGenerator)
	for i, generator := range screened.ConfigMapGenerator {
		screened.ConfigMapGenerator[i].GeneratorArgs = l.localized(generator.GeneratorArgs)
	}
	for i, generator := range screened.SecretGenerator {
		screened.SecretGenerator[i].GeneratorArgs = l.localized(generator.GeneratorArgs)
	}
	// This also keeps a kustomization from being empty once its resources are left out.
	if (isTop || len(screened.Resources) == 0) && (l.isEdit || len(l.written.Object) > 0) && !slices.Contains(screened.BuildMetadata, types.OriginAnnotations) {
		screened.BuildMetadata = append(slices.Clip(screened.BuildMetadata), types.OriginAnnotations)
	}
	return screened
}
