package bounds

import (
	"os"
	"path/filepath"
)

// IsWithin reports whether a path is a folder or lies below it, by their names alone. Any path is within the empty one.
func IsWithin(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return folder == "" || err == nil && filepath.IsLocal(relative)
}

// Identity returns the absolute path without links, as far as that can be found. It is the same for every way to write a path.
func Identity(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Exists is false for a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
