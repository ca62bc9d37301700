package disk

import (
	"io/fs"
	"path/filepath"
)

// Identity returns the absolute path without links, as far as that can be found. It is the same for every way to write a path.
func Identity(path string) string {
	if held.Load() != nil {
		if identity, err := identities.Get(path, resolve); err == nil {
			return identity
		}
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

var identities Memo[string]

// resolve looks only at the last name of a path whose folder is known.
func resolve(path string) (string, error) {
	identity, err := filepath.Abs(path)
	if folder := filepath.Dir(identity); err == nil && folder != identity {
		if folder, err = identities.Get(folder, resolve); err != nil {
			return "", err
		}
		identity = filepath.Join(folder, filepath.Base(identity))
	}
	info, err := Lstat(identity)
	if err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		return filepath.EvalSymlinks(identity)
	}
	return identity, err
}
