package browser

import (
	"sync"
	"time"
)

// traffic is the state of a page's requests.
type traffic struct {
	// As in a browser, only so many run at once. Other sites have slots of
	// their own, so that a slow tracker keeps no data waiting.
	ownSlots, otherSlots chan struct{}

	mu       sync.Mutex
	pending  map[any]pendingRequest
	last     time.Time          // when one began or finished
	failures map[string]failure // by request, so that a good second try clears one
}

type pendingRequest struct {
	began time.Time
	own   bool // to the page's site
}

// A failure is a request for a script or for data that failed.
type failure struct {
	err   error
	fatal bool // it fails even a page that looks whole
}

func (t *traffic) init() {
	const slots = 6
	t.ownSlots, t.otherSlots = make(chan struct{}, slots), make(chan struct{}, slots)
	t.pending, t.failures = map[any]pendingRequest{}, map[string]failure{}
}

func (t *traffic) begin(id any, own bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = time.Now()
	t.pending[id] = pendingRequest{t.last, own}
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
			pending++
			if f.own {
				own++
			}
		}
	}
	return pending, own, t.last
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
func (t *traffic) pageError(lacking func() bool) error {
	var worst failure
	t.mu.Lock()
	for _, outcome := range t.failures {
		if !worst.fatal {
			worst = outcome
		}
	}
	t.mu.Unlock()
	if worst.fatal || worst.err != nil && lacking() {
		return worst.err
	}
	return nil
}
