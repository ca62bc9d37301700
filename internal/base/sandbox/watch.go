package sandbox

import (
	"context"
	"runtime/metrics"
	"time"

	"github.com/berth-dev/berth/internal/base/limit"
)

const watchInterval = 50 * time.Millisecond

// Watch does work whose result cannot cross from a child, under the same limits on time and memory.
// Work that goes past one cannot be stopped, so the caller must end the program with the error.
func Watch(ctx context.Context, work func()) error {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	before, timeout, ticks := heap(), time.After(time.Duration(limit.RenderTime.Max())), time.Tick(watchInterval)
	for {
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-timeout:
			return limit.RenderTime.Exceeded()
		case <-ticks:
			if heap()-before > limit.RenderMemory.Max() {
				return limit.RenderMemory.Exceeded()
			}
		}
	}
}

func heap() limit.Bytes {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return limit.Bytes(sample[0].Value.Uint64())
}
