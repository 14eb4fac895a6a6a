package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/seckill/seckill/internal/sleep"
)

// A gateway's heap is small when a rush begins, so by default the collector would run dozens of times a second.
// With a large crowd connected it would let the heap double. So the heap may grow by the larger of these.
const (
	leastGrowthBytes   = 50 << 20
	leastGrowthPercent = 25

	// The runtime treats a smaller heap as this large.
	smallestHeapBytes = 4 << 20
	retuneEvery       = 100 * time.Millisecond
)

// tuneCollector follows the heap until ctx ends. It leaves the collector to an operator who has tuned it.
// Ballast would need no loop, but the runtime sometimes zeroes it, and then all of it is resident.
func tuneCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	sizes := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	for set := 0; ctx.Err() == nil; sleep.For(ctx, retuneEvery) {
		metrics.Read(sizes)
		if percent := growthPercent(sizes[0].Value.Uint64() + sizes[1].Value.Uint64()); percent != set {
			set = percent
			debug.SetGCPercent(percent)
		}
	}
}

func growthPercent(liveBytes uint64) int {
	return int(max(leastGrowthPercent, 100*leastGrowthBytes/max(liveBytes, smallestHeapBytes)))
}
