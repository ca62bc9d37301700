// Package disk is the way to the user's files. What it is told holds for the whole process:
// which text stands in for a saved file, and outside which folders nothing is read.
package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/berth-dev/berth/internal/base/limit"
)

// Read returns the content of a file or pipe, up to limit.FileSize.
func Read(path string) ([]byte, error) {
	if !MayRead(path) {
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrConfined}
	}
	if drafts := CurrentDrafts(); len(drafts) > 0 {
		if data, isDraft := drafts[Identity(path)]; isDraft {
			return data, nil
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && limit.Bytes(info.Size()) > limit.FileSize.Max() {
		return nil, fmt.Errorf("read %s: %w", path, limit.FileSize.Exceeded())
	}
	return ReadAll(path, file)
}

// ReadAll returns the content of a stream, up to limit.FileSize. The name is for errors.
func ReadAll(name string, r io.Reader) ([]byte, error) {
	data, err := limit.ReadAll(r, limit.FileSize)
	if _, isPast := errors.AsType[*limit.ExceededError](err); isPast {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return data, err
}

// Drafts are texts that are not saved, by the identity of their file: those of an editor, or edits on trial.
type Drafts map[string][]byte

var drafts atomic.Pointer[Drafts]

// UseDrafts has some drafts read in place of their files from now on. They must not change.
func UseDrafts(d Drafts) { drafts.Store(&d) }

// CurrentDrafts returns those that are in use.
func CurrentDrafts() Drafts {
	if current := drafts.Load(); current != nil {
		return *current
	}
	return nil
}

// ErrConfined is the error for a file that Confine has put out of reach.
var ErrConfined = errors.New("it is outside the folders that Berth was started with")

var confinement atomic.Pointer[[]string]

// Confine refuses each read outside some folders from now on.
func Confine(folders ...string) {
	roots := make([]string, len(folders))
	for i, folder := range folders {
		roots[i] = Identity(folder)
	}
	confinement.Store(&roots)
}

// MayRead reports whether a path is within reach, wherever its links lead.
func MayRead(path string) bool {
	_, isInReach := Reach(path)
	return isInReach
}

// Reach returns the folder given to Confine that holds a path. It is empty if reads are not confined.
func Reach(path string) (folder string, isInReach bool) {
	roots := confinement.Load()
	if roots == nil {
		return "", true
	}
	for _, root := range *roots {
		if IsWithin(root, Identity(path)) {
			return root, true
		}
	}
	return "", false
}

// IsWithin reports whether a path is a folder or lies below it, by their names alone. Any path is within the empty one.
func IsWithin(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return folder == "" || err == nil && filepath.IsLocal(relative)
}

// Exists is false for a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
