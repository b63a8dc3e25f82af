package browser

import (
	"sync"
	"time"
)

// traffic is the state of a page's requests.
type traffic struct {
	// As in a browser, only so many run at once. Other sites have lanes of
	// their own, so that a slow tracker keeps no data waiting.
	ownLanes, otherLanes chan struct{}

	mu       sync.Mutex
	pending  map[any]flight
	last     time.Time          // when one began or finished
	troubles map[string]trouble // by request, so that a good second try clears one
}

type flight struct {
	began time.Time
	own   bool // to the page's site
}

// A trouble is a request for a script or for data that failed.
type trouble struct {
	err   error
	grave bool // it fails even a page that looks whole
}

func (t *traffic) init() {
	const lanes = 6
	t.ownLanes, t.otherLanes = make(chan struct{}, lanes), make(chan struct{}, lanes)
	t.pending, t.troubles = map[any]flight{}, map[string]trouble{}
}

func (t *traffic) begin(id any, own bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = time.Now()
	t.pending[id] = flight{t.last, own}
}

func (t *traffic) finish(id any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = time.Now()
	delete(t.pending, id)
}

// since counts the unfinished requests that began after a time.
func (t *traffic) since(start time.Time) (pending, own int, last time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, f := range t.pending {
		if f.began.After(start) {
			if pending++; f.own {
				own++
			}
		}
	}
	return pending, own, t.last
}

func (t *traffic) note(request string, how trouble) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.troubles[request] = how; how.err == nil {
		delete(t.troubles, request)
	}
}

// verdict returns the error, if any, with which failed requests fail the page.
func (t *traffic) verdict(lacking func() bool) error {
	var worst trouble
	t.mu.Lock()
	for _, how := range t.troubles {
		if !worst.grave {
			worst = how
		}
	}
	t.mu.Unlock()
	if worst.grave || worst.err != nil && lacking() {
		return worst.err
	}
	return nil
}
