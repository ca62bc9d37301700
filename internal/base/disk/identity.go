package disk

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
)

// identities has those that are known, while a caller of HoldStill is at work.
var identities atomic.Pointer[sync.Map]

// HoldStill takes each link to stay as it is, until the result is called. A check asks for the same paths many times.
func HoldStill() (release func()) {
	identities.Store(&sync.Map{})
	return func() { identities.Store(nil) }
}

// Identity returns the absolute path without links, as far as that can be found. It is the same for every way to write a path.
func Identity(path string) string {
	if known := identities.Load(); known != nil {
		if identity, exists := resolve(known, path); exists {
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

// resolve looks only at the last name of a path whose folder is known.
func resolve(known *sync.Map, path string) (identity string, exists bool) {
	if found, isKnown := known.Load(path); isKnown {
		identity, _ = found.(string)
		return identity, true
	}
	identity, err := filepath.Abs(path)
	if folder := filepath.Dir(identity); err == nil && folder != identity {
		if folder, exists = resolve(known, folder); !exists {
			return "", false
		}
		identity = filepath.Join(folder, filepath.Base(identity))
	}
	info, err := os.Lstat(identity)
	if err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		identity, err = filepath.EvalSymlinks(identity)
	}
	if err == nil {
		known.Store(path, identity)
	}
	return identity, err == nil
}
