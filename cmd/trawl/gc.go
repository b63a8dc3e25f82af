package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is how much garbage may gather between collections. A crawl holds
// little and allocates much, so by default the collector would run after every
// few pages; and a fixed, higher GOGC would multiply the peak of a large job.
const headroom = 24 << 20

// softLimit is where the collector works harder, unless so much is live. A few
// huge pages can fill the heap between two settings of GOGC.
const softLimit = 768 << 20

// tuneCollector keeps to headroom, unless the user has set the collector.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		retune(struct{}{})
	}
}

// retune sets GOGC and the soft limit by the live heap, now and after each collection.
func retune(struct{}) {
	const smallestHeap = 4 << 20 // the runtime multiplies this by GOGC too
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(int(100*headroom/max(live[0].Value.Uint64(), smallestHeap)), 60))
	debug.SetMemoryLimit(max(softLimit, int64(live[0].Value.Uint64()/4*5)+headroom))
	runtime.AddCleanup(new(*byte), retune, struct{}{})
}
