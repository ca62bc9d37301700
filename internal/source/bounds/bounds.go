// Package bounds tells the files that an install may read, so that a stranger's
// chart or kustomization cannot bring the user's own files into a report.
package bounds

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/berth-dev/berth/internal/base/disk"
)

// ErrOutside is the error for a file that is out of bounds.
var ErrOutside = errors.New("it leads outside the given paths and their repository")

// Bounds are some files and folders, without what git keeps for itself. The zero value has no bounds.
type Bounds struct {
	// Roots are identities.
	Roots []string
	// IsSource means that the installer too has nothing else, so that to name another file is a fault.
	IsSource bool
	// LacksRepository means that nothing tells where the project ends.
	LacksRepository bool
}

// Source returns the bounds of the folder that a controller gets. The empty path has none.
func Source(root string) Bounds {
	if root == "" {
		return Bounds{}
	}
	return Bounds{Roots: []string{disk.Identity(root)}, IsSource: true}
}

// Around returns the bounds of some paths that a user names: the repository of each, or else the path itself.
func Around(paths ...string) Bounds {
	var b Bounds
	for _, path := range paths {
		root, isInOne := Repository(disk.Identity(path))
		// A child process knows of no confinement but these bounds.
		if folder, _ := disk.Reach(path); folder != "" && (!isInOne || !disk.MayRead(root)) {
			root, isInOne = folder, true
		}
		b.LacksRepository = b.LacksRepository || !isInOne
		if !slices.Contains(b.Roots, root) {
			b.Roots = append(b.Roots, root)
		}
	}
	return b
}

// Repository returns the top of the repository that an absolute path lies in, or else the path.
func Repository(path string) (top string, isInOne bool) {
	for top = path; ; top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top, true
		} else if top == filepath.Dir(top) {
			return path, false
		}
	}
}

// Holds reports whether a path may be read, wherever its links lead.
func (b Bounds) Holds(path string) bool {
	if mayRead := disk.MayRead(path); !mayRead || len(b.Roots) == 0 {
		return mayRead
	}
	path = disk.Identity(path)
	return slices.ContainsFunc(b.Roots, func(root string) bool {
		within, err := filepath.Rel(root, path)
		return err == nil && filepath.IsLocal(within) && !slices.Contains(strings.Split(strings.ToLower(within), string(filepath.Separator)), ".git")
	})
}

// With returns the bounds with one more file or folder.
func (b Bounds) With(root string) Bounds {
	if !b.Holds(root) && disk.MayRead(root) {
		b.Roots = append(slices.Clip(b.Roots), disk.Identity(root))
	}
	return b
}

// WithSibling admits the chart or kustomization that another, in a folder, names by a relative path.
// It does so only without a repository: an overlay from an unpacked archive needs its base.
func (b Bounds) WithSibling(folder, name string) Bounds {
	sibling := filepath.Join(disk.Identity(folder), name)
	if b.LacksRepository && !filepath.IsAbs(name) && sibling == disk.Identity(sibling) {
		return b.With(sibling)
	}
	return b
}
