package suggest

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
)

// File returns the name in its folder that a path most likely misspells.
func File(path string) (name string, found bool) { return Closest(filepath.Base(path), beside(path)) }

// IsCertainFile reports whether a path can only stand for one name in its folder.
func IsCertainFile(path, meant string) bool {
	names := beside(path)
	return slices.Contains(slices.Collect(names), meant) && IsCertainName(filepath.Base(path), meant, names)
}

func beside(path string) iter.Seq[string] {
	entries, _ := os.ReadDir(filepath.Dir(path)) // without them there is just no suggestion
	return func(yield func(string) bool) {
		for _, entry := range entries {
			if !yield(entry.Name()) {
				return
			}
		}
	}
}
