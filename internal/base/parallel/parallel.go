// Package parallel spreads work over goroutines.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Map returns the result for each item, in their order. It uses all cores.
func Map[Item, Result any](items []Item, work func(Item) Result) []Result {
	return MapN(runtime.GOMAXPROCS(0), items, work)
}

// MapN is Map for work that mostly waits, of which so many items may be under way.
func MapN[Item, Result any](workers int, items []Item, work func(Item) Result) []Result {
	results := make([]Result, len(items))
	Each(workers, items, func(i int, item Item) { results[i] = work(item) })
	return results
}

// Each starts the items in their order.
func Each[Item any](workers int, items []Item, work func(int, Item)) {
	if len(items) == 1 {
		work(0, items[0])
		return
	}
	var group sync.WaitGroup
	var taken atomic.Int64
	// A goroutine for each item would grow its stack anew each time.
	for range min(workers, len(items)) {
		group.Go(func() {
			for i := int(taken.Add(1)) - 1; i < len(items); i = int(taken.Add(1)) - 1 {
				work(i, items[i])
			}
		})
	}
	group.Wait()
}

// UntilError uses all cores, and starts nothing after a failure.
// It returns the error of the first item that has one, not the first to fail, so that runs agree.
func UntilError[Item any](ctx context.Context, items []Item, work func(int, Item) error) error {
	errs := make([]error, len(items))
	var firstFailure atomic.Int64
	firstFailure.Store(int64(len(items)))
	Each(runtime.GOMAXPROCS(0), items, func(i int, item Item) {
		if int64(i) > firstFailure.Load() || ctx.Err() != nil {
			return
		}
		if errs[i] = work(i, item); errs[i] != nil {
			firstFailure.CompareAndSwap(int64(len(items)), int64(i))
		}
	})
	return cmp.Or(ctx.Err(), cmp.Or(errs...))
}
