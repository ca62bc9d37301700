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

	"github.com/berth-dev/berth/internal/base/disk"
)

// A screenedDisk shows kustomize the files as the tree has read them: in
// UTF-8, and with kustomizations that name nothing that was left out.
type screenedDisk struct {
	filesys.FileSystem
	tree *tree
	// asksForOrigins has kustomize tell the file of each object, which nearly doubles its work.
	asksForOrigins bool
	// onDisk, if set, is told of each file that the tree has not read.
	onDisk func(path string, data []byte)
}

func (t *tree) fileSystem() screenedDisk {
	return screenedDisk{FileSystem: filesys.MakeFsOnDisk(), tree: t}
}

// CleanedAbs spares kustomize from resolving the links of each path anew.
func (d screenedDisk) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	identity := disk.Identity(path)
	switch info, err := disk.Stat(identity); {
	case err != nil:
		return d.FileSystem.CleanedAbs(path)
	case info.IsDir():
		return filesys.ConfirmedDir(identity), "", nil
	}
	return filesys.ConfirmedDir(filepath.Dir(identity)), filepath.Base(identity), nil
}

func (d screenedDisk) ReadFile(path string) ([]byte, error) {
	if folder := filepath.Dir(path); IsFile(path) && path == cmp.Or(fileIn(folder), filepath.Join(folder, konfig.DefaultKustomizationFileName())) {
		if kustomization, isOne := d.tree.kustomizationIn(folder, d.asksForOrigins); isOne {
			data, err := json.Marshal(kustomization)
			return []byte(d.tree.complete(path, string(data))), err
		}
	}
	if text, isRead := d.tree.texts[disk.Identity(path)]; isRead {
		return []byte(d.tree.complete(path, text)), nil
	}
	if !d.tree.Bounds.Holds(path) {
		return nil, fs.ErrPermission
	}
	data, err := disk.Read(path)
	if err == nil && d.onDisk != nil {
		d.onDisk(path, data)
	}
	return data, err
}

// kustomizationIn returns that of a folder, with what a controller adds to it.
func (t *tree) kustomizationIn(folder string, asksForOrigins bool) (types.Kustomization, bool) {
	var found []types.Kustomization
	for i, l := range t.layers {
		if l.absolute == folder {
			found = append(found, l.screened(i == 0, asksForOrigins))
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

func (l *layer) screened(isTop, asksForOrigins bool) types.Kustomization {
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
	mayBeEmpty := len(screened.Resources) == 0 && (!l.isEdit || !IsFolder(l.folder))
	if (isTop && asksForOrigins || mayBeEmpty) && (l.isEdit || len(l.written.Object) > 0) && !slices.Contains(screened.BuildMetadata, types.OriginAnnotations) {
		screened.BuildMetadata = append(slices.Clip(screened.BuildMetadata), types.OriginAnnotations)
	}
	return screened
}
