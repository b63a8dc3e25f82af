package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// A crawl holds little and allocates much, so by default the collector would run
// after every few pages; and a fixed, higher GOGC would multiply the peak of a
// large job. So the garbage that may gather between collections has bounds.
const (
	leastHeadroom = 24 << 20
	mostHeadroom  = 96 << 20
)

// softLimit is where the collector works harder, unless so much is live. A few
// huge pages can fill the heap between two settings of GOGC.
const softLimit = 768 << 20

// tuneCollector keeps to those bounds, unless the user has set the collector.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		retune(struct{}{})
	}
}

// retune sets GOGC and the soft limit by the live heap, now and after each collection.
func retune(struct{}) {
	const smallestHeap = 4 << 20 // the runtime multiplies this by GOGC too
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	live := max(int64(samples[0].Value.Uint64()), smallestHeap)
	headroom := min(max(3*live, leastHeadroom), mostHeadroom)
	debug.SetGCPercent(max(int(100*headroom/live), 60))
	debug.SetMemoryLimit(max(softLimit, live/4*5+leastHeadroom))
	runtime.AddCleanup(new(*byte), retune, struct{}{})
}
