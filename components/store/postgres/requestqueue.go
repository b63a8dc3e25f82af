package postgres

import (
	"slices"
	"sync"
	"time"
)

// A requestQueue is the requests that will share the next change.
type requestQueue struct {
	mu      sync.Mutex
	waiting []*request
	due     time.Time
	alarm   *time.Timer // rings then
}

func newRequestQueue() *requestQueue {
	return &requestQueue{due: never, alarm: time.NewTimer(time.Until(never))}
}

// send lets a request wait for others for a time at most. Once it is committed,
// its channel has the error, or nil.
func (q *requestQueue) send(req *request, wait time.Duration) {
	req.done = make(chan error, 1)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, req)
	q.dueIn(wait)
}

// hurry has a request that was sent wait no longer.
func (q *requestQueue) hurry(req *request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if slices.Contains(q.waiting, req) {
		q.dueIn(0)
	}
}

func (q *requestQueue) dueIn(wait time.Duration) {
	if due := time.Now().Add(wait); due.Before(q.due) {
		q.due = due
		q.alarm.Reset(wait)
	}
}

func (q *requestQueue) take() []*request {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.alarm.Stop()
	taken := q.waiting
	q.waiting, q.due = nil, never
	return taken
}
