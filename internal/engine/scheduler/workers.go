package scheduler

import "time"

// A page that holds its worker for less than quickHold shows that the network, the
// machine and the components have room for more. A hold of twice that shows
// that they may not, long before any request times out.
const quickHold = time.Second

// workers counts the permits that may work at once. Between its bounds, the
// limit grows while it is what holds the crawl back.
type workers struct {
	busy, limit int
	least, most int
}

func newWorkers(least, most int) workers {
	return workers{limit: least, least: least, most: max(least, most)}
}

func (w *workers) anyFree() bool { return w.busy < w.limit }

// forSlowHosts is how many may work on hosts that are not known to be quick.
func (w *workers) forSlowHosts() int { return w.limit - w.limit/8 }

// pageDone notes a page whose worker has been held for a time, and still is.
// Other exchanges, such as those for robots.txt, are too small to tell.
func (w *workers) pageDone(held time.Duration) {
	if held < quickHold && w.busy >= w.forSlowHosts() {
		w.limit = min(w.limit+1, w.most)
	}
}

// release frees a worker that was held for a time.
func (w *workers) release(held time.Duration) {
	if held > 2*quickHold {
		w.limit = max(w.limit-1, w.least)
	}
	w.busy--
}
