package suggest

import (
	"os"
	"path/filepath"
)

// File returns the name in its folder that a path most likely misspells.
func File(path string) (name string, found bool) {
	entries, _ := os.ReadDir(filepath.Dir(path)) // without them there is just no suggestion
	return Closest(filepath.Base(path), func(yield func(string) bool) {
		for _, entry := range entries {
			if !yield(entry.Name()) {
				return
			}
		}
	})
}
