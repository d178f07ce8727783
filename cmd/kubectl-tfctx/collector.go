package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// roomyHeap is the size up to which memory is traded for speed.
const roomyHeap = 640 << 20

// tuneCollector makes collections rare while the heap is small, since most runs end
// before one would pay for itself. That alone would let a large heap grow to five
// times what is in use, so there is also a soft limit.
func tuneCollector() {
	debug.SetGCPercent(400)
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(roomyHeap)
		go followLiveHeap()
	}
}

// followLiveHeap keeps the limit above what is in use, or the collector would never rest.
func followLiveHeap() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for range time.Tick(100 * time.Millisecond) {
		metrics.Read(live)
		inUse := int64(live[0].Value.Uint64())
		debug.SetMemoryLimit(max(roomyHeap, 2*inUse))
	}
}
