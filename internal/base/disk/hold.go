package disk

import (
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
)

// held has a sync.Map for each Memo, while a caller of HoldStill is at work.
var held atomic.Pointer[sync.Map]

// HoldStill takes each file and link that exists to stay as it is, until the result is called. A check asks for the same paths many times.
func HoldStill() (release func()) {
	held.Store(&sync.Map{})
	return func() { held.Store(nil) }
}

// A Memo keeps what has been learnt of each path for as long as HoldStill lasts.
// It keeps no error, since a download may yet bring the file.
type Memo[V any] struct {
	_ byte // so that each has an address of its own
}

// Get returns the value of a path. It is safe for concurrent use.
func (m *Memo[V]) Get(path string, learn func(path string) (V, error)) (V, error) {
	all := held.Load()
	if all == nil {
		return learn(path)
	}
	own, isKnown := all.Load(m)
	if !isKnown {
		own, _ = all.LoadOrStore(m, &sync.Map{})
	}
	values := own.(*sync.Map)
	if value, isKnown := values.Load(path); isKnown {
		return value.(V), nil
	}
	value, err := learn(path)
	if err == nil {
		values.Store(path, value)
	}
	return value, err
}

var stats, lstats Memo[fs.FileInfo]

// Stat is os.Stat, but for HoldStill.
func Stat(path string) (fs.FileInfo, error) { return stats.Get(path, os.Stat) }

// Lstat is os.Lstat, but for HoldStill.
func Lstat(path string) (fs.FileInfo, error) { return lstats.Get(path, os.Lstat) }
