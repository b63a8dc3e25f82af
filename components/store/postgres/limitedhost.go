package postgres

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/scheduler"
)

const (
	// busyWait is how soon a host whose slots are all in use is asked for again.
	busyWait = 20 * time.Millisecond
	// For reuseTime after the server has said that a host is ready, a slot that one
	// exchange has freed goes to the next without asking, unless there is a delay.
	reuseTime = 100 * time.Millisecond
	// lingerTime is how long a freed slot waits to be returned with the next question.
	lingerTime = 10 * time.Millisecond
	// noSlot is granted on a host that has too many slots to count.
	noSlot = -1
)

// A limitedHost is this worker's business with one host.
type limitedHost struct {
	waiters []*waiter
	held    []int32
	askAt   time.Time // asking sooner is no use

	reuseLimit scheduler.Limit // under which freed slots may be used again
	reuseUntil time.Time
	freedAt    time.Time
	lost       []int32 // held or freed, but no longer locked; none is used again meanwhile

	// What the server has yet to be told.
	freed       []int32
	pausedUntil time.Time
	givenUp     *crawl.Refusal
}

// never is later than any time at which something is due.
var never = time.Now().Add(math.MaxInt64 / 2)

func (h *limitedHost) hasNews() bool { return !h.pausedUntil.IsZero() || h.givenUp != nil }

// due returns when the server must next be asked about the host.
func (h *limitedHost) due() time.Time {
	switch {
	case h.hasNews(), len(h.waiters) > 0 && len(h.freed) > 0:
		return time.Time{}
	case len(h.waiters) > 0:
		return h.askAt
	case len(h.freed) == 0:
		return never
	case h.reuseUntil.Sub(h.freedAt) > lingerTime:
		return h.reuseUntil
	}
	return h.freedAt.Add(lingerTime)
}

// reuse gives the waiters the freed slots that need no question to the server.
func (h *limitedHost) reuse() {
	for len(h.waiters) > 0 && len(h.freed) > 0 && h.waiters[0].limit == h.reuseLimit && !h.hasNews() && time.Now().Before(h.reuseUntil) {
		slot := h.freed[0]
		h.freed = h.freed[1:]
		h.grant(slot)
	}
}

func (h *limitedHost) grant(slot int32) {
	if slot != noSlot {
		h.held = append(h.held, slot)
	}
	h.waiters[0].slot = slot
	close(h.waiters[0].done)
	h.waiters = h.waiters[1:]
}

type waiter struct {
	limit scheduler.Limit
	done  chan struct{} // closed once the rest is set
	slot  int32
	err   error
}

func (h *limitedHost) free(slot int32) {
	if slot != noSlot {
		h.held = slices.DeleteFunc(h.held, func(other int32) bool { return other == slot })
		h.freed, h.freedAt = append(h.freed, slot), time.Now()
	}
}

// A question is one call of ask_host.
type question struct {
	name   string
	state  limitedHost
	wanted int
	limit  scheduler.Limit
	asked  time.Time

	granted []int32
	wait    time.Duration
	refusal []string // the reason and the message
}

func (h *limitedHost) question(name string) *question {
	q := &question{name: name, state: *h, asked: time.Now()}
	q.state.held = append([]int32{}, h.held...)
	if h.hasNews() {
		h.reuseUntil = time.Time{}
	}
	h.lost = slices.DeleteFunc(h.lost, func(slot int32) bool { return slices.Contains(h.freed, slot) })
	h.freed, h.pausedUntil, h.givenUp = nil, time.Time{}, nil
	for _, w := range h.waiters {
		if w.limit != h.waiters[0].limit {
			break
		}
		q.limit = w.limit
		q.wanted++
	}
	return q
}

func (h *limitedHost) answer(q *question) {
	h.reuseUntil = time.Time{}
	if q.wanted > 0 && q.limit.Delay == 0 && q.wait == 0 && q.refusal == nil && len(h.lost) == 0 {
		h.reuseLimit, h.reuseUntil = q.limit, q.asked.Add(reuseTime)
	}
	if q.wait == 0 && len(q.granted) < q.wanted {
		q.wait = busyWait
	}
	h.askAt = time.Now().Add(min(q.wait, time.Second)) // meanwhile another worker may give the host up
	for _, slot := range q.granted {
		if len(h.waiters) == 0 || !h.pausedUntil.IsZero() { // nobody wants it now, or a pause came meanwhile
			h.free(slot)
			continue
		}
		h.grant(slot)
	}
	if q.refusal != nil {
		for _, w := range h.waiters {
			w.err = crawl.Fail(q.refusal[0], errors.New("host given up: "+q.refusal[1]))
			close(w.done)
		}
		h.waiters = nil
	}
	h.reuse()
}
