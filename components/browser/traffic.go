package browser

import (
	"hash/maphash"
	"sync"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/web/weburl"
)

// maxDistinct is how many different requests and paths a page may ask for before
// the rest count as repeats, so that no page is waited for without end.
const maxDistinct = 1000

// traffic is the state of a page's requests.
//
// Its times are those of the page's clock, which stops while a request waits for
// its host: a slow pace neither times a page out nor makes it look finished.
type traffic struct {
	// As in a browser, only so many run at once. Other sites have slots of
	// their own, so that a slow tracker keeps no data waiting.
	ownSlots, otherSlots chan struct{}

	mu       sync.Mutex
	elapsed  time.Duration // on the clock when it last started or stopped
	resumed  time.Time
	queued   int // requests that stop the clock
	pending  map[any]pendingRequest
	asked    map[uint64]int // counts, by the hashes of requests and of their paths
	state    trafficState
	failures map[string]failure // by request, so that a good second try clears one
}

type pendingRequest struct {
	began   time.Duration
	needed  bool // it is to the page's site, and no repeat of an earlier one
	newPath bool // and the first to its path
}

// A trafficState sums up a page's requests at one moment.
type trafficState struct {
	now             time.Duration
	events          int // beginnings and ends
	pending, needed int
	// When the last request of each kind ended.
	lastNeeded, lastNewPath time.Duration
}

// A failure is a request for a script or for data that failed.
type failure struct {
	err   error
	fatal bool // it fails even a page that looks whole
}

func newTraffic() *traffic {
	const slots = 6
	return &traffic{
		ownSlots: make(chan struct{}, slots), otherSlots: make(chan struct{}, slots), resumed: time.Now(),
		pending: map[any]pendingRequest{}, asked: map[uint64]int{}, failures: map[string]failure{},
	}
}

func (t *traffic) clock() time.Duration {
	if t.queued > 0 {
		return t.elapsed
	}
	return t.elapsed + time.Since(t.resumed)
}

func (t *traffic) now() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.clock()
}

// stopClock returns the function that starts it again, which may be called twice.
func (t *traffic) stopClock() (resume func()) {
	count := func(change int) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.elapsed, t.resumed = t.clock(), time.Now()
		t.queued += change
	}
	count(1)
	return sync.OnceFunc(func() { count(-1) })
}

var cacheBuster = lazy.Regexp(`(?i)[?&]((_|t|ts|time|timestamp|r|rand|random|cb|nocache)=)?[\d.]{10,}`)

// classify reports whether the page has made req twice before, as one that polls does,
// and whether it has asked for its path.
func (t *traffic) classify(req *components.Request, u weburl.URL) (repeat, newPath bool) {
	whole := maphash.Comparable(hashSeed, [3]string{req.Method, cacheBuster().ReplaceAllString(req.URL, ""), string(req.Body)})
	path := maphash.String(hashSeed, u.WithoutQuery().String())
	t.mu.Lock()
	defer t.mu.Unlock()
	repeat, newPath = t.asked[whole] >= 2 || len(t.asked) > maxDistinct, t.asked[path] == 0
	t.asked[whole]++
	t.asked[path]++
	return repeat, newPath
}

// forgetRepeats has each request count as new, since a click may well ask for
// more with the same one.
func (t *traffic) forgetRepeats() {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.asked)
}

func (t *traffic) begin(id any, r pendingRequest) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r.began = t.clock()
	t.pending[id] = r
	t.state.events++
}

func (t *traffic) finish(id any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r, ok := t.pending[id]
	if !ok {
		return
	}
	delete(t.pending, id)
	t.state.events++
	if r.needed {
		t.state.lastNeeded = t.clock()
	}
	if r.needed && r.newPath {
		t.state.lastNewPath = t.clock()
	}
}

// since returns the state, counting the unfinished requests that began at or after start.
func (t *traffic) since(start time.Duration) trafficState {
	t.mu.Lock()
	defer t.mu.Unlock()
	state := t.state
	state.now = t.clock()
	for _, r := range t.pending {
		if r.began >= start {
			state.pending++
			if r.needed {
				state.needed++
			}
		}
	}
	return state
}

func (t *traffic) note(request string, outcome failure) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failures[request] = outcome
	if outcome.err == nil {
		delete(t.failures, request)
	}
}

// pageError returns the error, if any, with which failed requests fail the page.
func (t *traffic) pageError(lacking bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	var worst failure
	for _, outcome := range t.failures {
		if !worst.fatal {
			worst = outcome
		}
	}
	if worst.fatal || lacking {
		return worst.err
	}
	return nil
}
