package source

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
	"github.com/berth-dev/berth/internal/source/kustomize"
)

// A discovery sorts what lies at some paths into installs.
type discovery struct {
	// rendered are the charts, kustomizations and packages that may be installs.
	rendered []entry
	// files are those that no chart or kustomization uses.
	files []entry
	// skipped is what the walk has left out of a release.
	skipped []Skipped
}

func discover(ctx context.Context, paths []string, isRelease bool) (discovery, error) {
	walked, err := walk(ctx, paths, isRelease)
	if err != nil {
		return discovery{}, err
	}
	entries := walked.entries
	uses := usageOf(entries)
	roots := uses.roots(entries)
	found := discovery{skipped: walked.skipped}
	for _, e := range entries {
		switch {
		case e.kind == Kustomization:
			if roots[e.id] {
				found.rendered = append(found.rendered, *e)
			}
		case uses.isUsed[e.id] && !e.isNamed:
		case e.kind == Chart, e.packageName != "":
			found.rendered = append(found.rendered, *e)
		default:
			e.beside = uses.neighbour(e)
			found.files = append(found.files, *e)
		}
	}
	return found, nil
}

// UsersOf returns the kustomizations in a folder that are installs and use a file. Both paths are identities.
// isSeen is false for a file that a check of the folder passes over.
func UsersOf(ctx context.Context, folder, file string) (kustomizations []string, isSeen bool) {
	walked, err := walk(ctx, []string{folder}, false)
	if err != nil {
		return nil, false
	}
	if kustomize.IsFile(file) {
		file = filepath.Dir(file)
	}
	uses := usageOf(walked.entries)
	roots := uses.roots(walked.entries)
	for _, e := range walked.entries {
		if reached := map[string]bool{}; roots[e.id] {
			if uses.reach(e.id, reached); reached[file] {
				kustomizations = append(kustomizations, e.id)
			}
		}
	}
	return kustomizations, walked.byID[file] != nil
}

// usage tells what the kustomizations use. Its keys are identities.
type usage struct {
	outlines map[string]kustomize.Outline
	isUsed   map[string]bool
	// owners has, for each folder that holds a kustomization or files of one, the path of that kustomization.
	owners map[string]string
}

func usageOf(entries []*entry) usage {
	u := usage{outlines: map[string]kustomize.Outline{}, isUsed: map[string]bool{}, owners: map[string]string{}}
	for _, e := range entries {
		if e.kind == Kustomization {
			u.add(e.path, e.id)
		}
	}
	return u
}

func (u usage) add(path, id string) {
	if _, isKnown := u.outlines[id]; isKnown {
		return
	}
	outline := kustomize.ReadOutline(path)
	u.outlines[id], u.owners[id] = outline, outline.File
	for _, used := range outline.Uses {
		usedID := disk.Identity(used)
		u.isUsed[usedID] = true
		if kustomize.IsFolder(used) {
			u.add(used, usedID)
		} else if folder := filepath.Dir(usedID); u.owners[folder] == "" && strings.HasPrefix(folder, id+string(filepath.Separator)) {
			u.owners[folder] = outline.File
		}
	}
}

// roots returns the kustomizations that are installs.
func (u usage) roots(entries []*entry) map[string]bool {
	roots, reached := map[string]bool{}, map[string]bool{}
	for _, e := range entries {
		if e.kind == Kustomization && (e.isNamed || !u.isUsed[e.id]) {
			roots[e.id] = e.isNamed || !u.outlines[e.id].IsComponent
			u.reach(e.id, reached)
		}
	}
	// What is left is used only from within a cycle, which one build must report.
	for _, e := range entries {
		if e.kind == Kustomization && !reached[e.id] && !u.outlines[e.id].IsComponent {
			below := map[string]bool{}
			for _, used := range u.outlines[e.id].Uses {
				u.reach(disk.Identity(used), below)
			}
			if roots[e.id] = below[e.id]; roots[e.id] {
				u.reach(e.id, reached)
			}
		}
	}
	return roots
}

func (u usage) reach(id string, reached map[string]bool) {
	if reached[id] {
		return
	}
	reached[id] = true
	for _, used := range u.outlines[id].Uses {
		u.reach(disk.Identity(used), reached)
	}
}

// neighbour returns the kustomization among whose files a file lies, if any.
// Such a file is as a rule a patch that is switched off, and no whole object.
func (u usage) neighbour(file *entry) string {
	if file.isNamed {
		return ""
	}
	folder := filepath.Dir(file.id)
	if u.owners[folder] == "" && namedPatch.MatchString(filepath.Base(folder)) {
		folder = filepath.Dir(folder)
	}
	return u.owners[folder]
}
