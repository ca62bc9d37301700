package source

import (
	"slices"

	"github.com/berth-dev/berth/internal/base/memo"
	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// Split divides installs by their paths. The loose manifests are divided file by file.
func Split(installs []*Install, takes func(path string) bool) (taken, left []*Install) {
	// A file may hold thousands of objects.
	var answers memo.Map[string, bool]
	isTaken := func(path string) bool { return answers.Get(path, func() bool { return takes(path) }) }
	for _, install := range installs {
		switch {
		case install.IsLoose():
			taken = append(taken, install.only(isTaken)...)
			left = append(left, install.only(func(path string) bool { return !isTaken(path) })...)
		case isTaken(install.Path):
			taken = append(taken, install)
		default:
			left = append(left, install)
		}
	}
	return taken, left
}

// IsLoose is true of the manifests that belong to no chart, kustomization or package.
func (i *Install) IsLoose() bool { return i.Kind == Manifests && !i.TakesValues }

// only returns the part of the loose manifests that is in some files, or nothing.
func (i *Install) only(isKept func(path string) bool) []*Install {
	part := *i
	part.Objects = slices.DeleteFunc(slices.Clone(i.Objects), func(object *manifest.Object) bool { return !isKept(object.File()) })
	part.Findings = slices.DeleteFunc(slices.Clone(i.Findings), func(found finding.Finding) bool { return !isKept(found.Location.File) })
	if len(part.Objects)+len(part.Findings) == 0 {
		return nil
	}
	return []*Install{&part}
}

// Paths returns the path of an install, or each file of the loose manifests.
func (i *Install) Paths() []string {
	if !i.IsLoose() {
		return []string{i.Path}
	}
	var paths []string
	for _, object := range i.Objects {
		paths = append(paths, object.File())
	}
	for _, found := range i.Findings {
		paths = append(paths, found.Location.File)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
