package engine

import (
	"context"
	"errors"
	"time"

	"github.com/trawl/trawl/internal/fault"
	"github.com/trawl/trawl/internal/store"
)

var errLapsed = &fault.Refusal{Reason: "lease lapsed", Err: errors.New("this worker's hosts have gone to others")}

// A lease is the queue's right to the hosts that it has claimed. It ends only
// on a shared store.
type lease struct {
	term    context.Context // of the visits; it ends when the lease lapses
	endTerm context.CancelCauseFunc
	until   time.Time
	paced   line // hosts whose pace the store has yet to learn
}

// sync trades news with a shared store. Other workers commit pages too, so
// deliver is called although this one has none.
func (c *crawler) sync(ctx context.Context) error {
	if c.shared == nil {
		return nil
	}
	news, err := c.shared.Sync(ctx, c.queue.paces())
	if err != nil {
		return err
	}
	c.queue.heed(news)
	return c.deliver(nil)
}

// leased reports whether a request may start.
func (q *queue) leased() bool { return q.shared == nil || time.Now().Before(q.until) }

// notePace has the store told of a wait that h's next holder must keep too,
// even if this worker dies.
func (q *queue) notePace(h *host) {
	if q.shared != nil && h.claimed && (h.pace.delay > q.Delay || time.Now().Before(h.pace.notBefore)) {
		q.paced.push(h)
		q.alert()
	}
}

func (q *queue) paces() (paces []store.Pace) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.paced.hosts) > 0 {
		h := q.paced.pop()
		paces = append(paces, store.Pace{Host: store.Host{Name: h.name, NotBefore: h.pace.notBefore}, Delay: h.pace.delay})
	}
	return paces
}

func (q *queue) heed(news store.News) {
	q.update(func() {
		stalled := !q.leased()
		q.until, q.unclaimed = news.Until, news.Unclaimed
		for _, name := range news.Grown {
			q.grow(q.host(name))
		}
		for _, name := range news.Yield {
			q.vacate(q.host(name))
		}
		if news.Lapsed {
			q.endTerm(errLapsed)
			q.term, q.endTerm = context.WithCancelCause(q.ctx)
			for _, h := range q.hosts {
				h.lapsed = h.claimed
				q.vacate(h)
			}
		}
		if stalled {
			for _, h := range q.hosts {
				q.wake(h)
			}
		}
	})
}

// vacate drops h's stock, so that it runs dry once its pages in progress end.
func (q *queue) vacate(h *host) {
	for _, task := range h.tasks {
		q.limits.unload(task)
	}
	h.tasks, h.more, h.ahead, h.vacating = nil, false, 0, h.claimed
	q.review(h)
}

// announce lets a shared store watch for pages that kill their workers.
func (v *visit) announce(ctx context.Context) error {
	if v.shared == nil {
		return nil
	}
	err := v.shared.Begin(ctx, v.task, func() { v.update(func() { v.rest(v) }) })
	if errors.Is(err, store.ErrDeadly) {
		return &fault.Refusal{Reason: "kills workers", Err: err}
	}
	return err
}
