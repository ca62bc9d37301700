package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/source/bounds"
	"github.com/berth-dev/berth/internal/source/channel"
	"github.com/berth-dev/berth/internal/source/helm"
	"github.com/berth-dev/berth/internal/source/kustomize"
)

const (
	stdinPath = "-"
	// StdinName is the file of a location in standard input.
	StdinName = "<stdin>"
)

// An entry is a chart, a kustomization, a package or a file.
type entry struct {
	kind Kind
	// path is as the user would write it, and id is the same for every way to write it.
	path, id string
	// isNamed means that the user gave this very path, not a folder above it.
	isNamed bool
	isLink  bool
	// packageName is set for a version of a package that lies in a folder of channels.
	packageName string
	// beside is the kustomization among whose files this one lies without being listed.
	beside string
}

// A walker lists what lies at some paths, each thing once, in the order of "kubectl apply -R".
type walker struct {
	entries []*entry
	byID    map[string]*entry
	visited map[string]bool

	// release is the path of a release's input. It is empty in a check, which does not account for skipped files.
	release string
	skipped []Skipped
}

func walk(ctx context.Context, paths []string, isRelease bool) (*walker, error) {
	w := &walker{byID: map[string]*entry{}, visited: map[string]bool{}}
	if isRelease {
		w.release = paths[0]
	}
	for _, path := range paths {
		if err := w.named(ctx, path); err != nil {
			return nil, err
		}
	}
	return w, nil
}

// skip notes why something is left out of a release.
func (w *walker) skip(explain func() []Skipped) {
	if w.release != "" {
		w.skipped = append(w.skipped, explain()...)
	}
}

func (w *walker) named(ctx context.Context, path string) error {
	if path == stdinPath {
		w.add(entry{kind: Manifests, path: stdinPath, id: stdinPath, isNamed: true})
		return nil
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	} else if err != nil {
		return err
	}
	path = filepath.Clean(path)
	folder := filepath.Dir(path)
	// A release of the whole chart is more than one who names a template has asked for.
	switch chart, isInChart := chartAround(path); {
	case isInChart && (w.release == "" || filepath.Base(path) == chartutil.ChartfileName):
		w.add(entry{kind: Chart, path: chart, id: disk.Identity(chart), isNamed: true})
	case info.IsDir():
		return w.folder(ctx, entry{path: path, id: disk.Identity(path), isNamed: true}, ignoreRulesAbove(disk.Identity(path)))
	case kustomize.IsFile(path):
		w.add(entry{kind: Kustomization, path: folder, id: disk.Identity(folder), isNamed: true})
	default:
		w.file(entry{path: path, id: disk.Identity(path), isNamed: true})
	}
	return nil
}

func (w *walker) folder(ctx context.Context, folder entry, ignore ignoreRules) error {
	if helm.IsChart(folder.path) {
		folder.kind = Chart
		w.add(folder)
		return nil
	}
	folder.kind = Manifests
	if kustomize.IsFolder(folder.path) {
		folder.kind = Kustomization
	}
	if name, isPackage := channel.PackageAt(folder.path); isPackage && !folder.isNamed {
		folder.packageName = name
		w.add(folder)
		return nil
	}
	if folder.kind == Kustomization {
		w.add(folder)
	}
	// Like "kubectl apply -k", a release takes what its kustomization lists, whatever else lies there.
	if w.visited[folder.id] || folder.kind == Kustomization && folder.isNamed && w.release != "" {
		return nil
	}
	w.visited[folder.id] = true
	children, err := os.ReadDir(folder.path)
	if err != nil {
		return err
	}
	if len(children) == 0 {
		// So is a submodule that was not checked out.
		w.skip(func() []Skipped {
			return []Skipped{{Path: folder.path, Reason: "is an empty folder", Risk: MayLoseObjects}}
		})
	}
	ignore = ignore.with(folder.id)
	for _, child := range children {
		if child.Name() == ".git" {
			continue
		}
		if ignore.match(filepath.Join(folder.id, child.Name()), child.IsDir()) {
			w.skip(func() []Skipped { return skippedIgnored(filepath.Join(folder.path, child.Name())) })
			continue
		}
		if err := w.child(ctx, folder, child, ignore); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (w *walker) child(ctx context.Context, parent entry, child fs.DirEntry, ignore ignoreRules) error {
	found := entry{path: filepath.Join(parent.path, child.Name()), id: filepath.Join(parent.id, child.Name())}
	mode := child.Type()
	if mode&fs.ModeSymlink != 0 {
		// Like kubectl, Berth reads a link to a file and does not enter a link to a folder, so no walk goes round.
		if target, err := os.Stat(found.path); err == nil && target.Mode().IsRegular() {
			found.id, found.isLink, mode = disk.Identity(found.path), true, target.Mode()
		}
	}
	switch {
	case mode.IsDir():
		return w.folder(ctx, found, ignore)
	case mode&fs.ModeSymlink != 0:
		w.skip(func() []Skipped { return skippedLink(found.path, w.release) })
	case !mode.IsRegular():
		w.skip(func() []Skipped { return skippedSpecial(found.path) })
	case !kustomize.IsFile(found.path):
		w.file(found)
	}
	return nil
}

func (w *walker) file(file entry) {
	file.kind = Manifests
	// An archive that only lies in a folder is as a rule an old build.
	if file.isNamed && (strings.HasSuffix(file.path, ".tgz") || strings.HasSuffix(file.path, ".tar.gz")) {
		file.kind = Chart
	}
	w.add(file)
}

func (w *walker) add(found entry) {
	if known, isKnown := w.byID[found.id]; isKnown {
		if found.isNamed {
			known.isNamed, known.kind = true, found.kind
		}
		return
	}
	w.byID[found.id] = &found
	w.entries = append(w.entries, &found)
}

// BoundsAround returns what the installs at some paths may read.
func BoundsAround(paths []string) bounds.Bounds {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == stdinPath })
	for i, path := range paths {
		paths[i] = Named(path)
	}
	return bounds.Around(paths...)
}

// Named returns what a user means by a path: the folder, for a file that is part of a chart or makes a kustomization.
func Named(path string) string {
	if kustomize.IsFile(path) {
		return filepath.Dir(path)
	}
	if chart, isInOne := chartAround(path); isInOne {
		return chart
	}
	return filepath.Clean(path)
}

// chartAround returns the chart that a path is the Chart.yaml or a template of.
func chartAround(path string) (chart string, isInOne bool) {
	if filepath.Base(path) == chartutil.ChartfileName {
		return filepath.Dir(path), true
	}
	absolute, err := filepath.Abs(path)
	for at := absolute; err == nil && at != filepath.Dir(at); at = filepath.Dir(at) {
		path = filepath.Join(path, "..")
		if filepath.Base(at) == chartutil.TemplatesDir && helm.IsChart(filepath.Dir(at)) {
			return path, true
		}
	}
	return "", false
}
