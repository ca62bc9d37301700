// Package collector paces Go's garbage collector, unless the user has set GOGC.
// It imports next to nothing, so that it is initialised before the packages of Kubernetes.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

// Go first collects at 4 MB for each 100 percent.
const (
	percentToStart = 800
	percentToCheck = 6400
)

// plenty is the heap up to which a check spends memory to save time. A memory limit would not do: it counts
// the gaps in a heap as used, though they are filled again, and so collects without pause.
const plenty = 400 << 20

var isRelaxed atomic.Bool

// Starting up would otherwise collect five times, which is a fifth of a small check.
func init() { //nolint:gochecknoinits // main would be too late
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percentToStart)
		runtime.AddCleanup(new([64]byte), func(struct{}) {
			if !isRelaxed.Load() {
				debug.SetGCPercent(100)
			}
		}, struct{}{})
	}
}

// Relax suits a check, which keeps most of what it reads, so that collecting early or often gains little.
func Relax() {
	var stats debug.GCStats
	if debug.ReadGCStats(&stats); stats.NumGC == 0 && os.Getenv("GOGC") == "" {
		isRelaxed.Store(true)
		debug.SetGCPercent(percentToCheck)
		go pace()
	}
}

// pace lets the heap grow to five times what it keeps, or past plenty by a half.
// It polls, since on busy cores a cleanup may run only just before the next collection.
func pace() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	var kept uint64
	for range time.Tick(20 * time.Millisecond) {
		if metrics.Read(sample); sample[0].Value.Uint64() != kept {
			kept = sample[0].Value.Uint64()
			debug.SetGCPercent(int(min(max(100*plenty/kept, 150), 500)) - 100)
		}
	}
}
