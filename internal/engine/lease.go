package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
)

var errLapsed = &crawl.Refusal{Reason: "lease lapsed", Err: errors.New("this worker's hosts have gone to others")}

// A lease is the queue's right to the hosts that it has claimed. It ends only
// on a shared store.
type lease struct {
	term    context.Context // of the visits; it ends when the lease lapses
	endTerm context.CancelCauseFunc
	until   time.Time
	paced   line // hosts whose pace the store has yet to learn
}

// sync trades news with a shared store. Other workers commit pages too, so
// deliver is called although this one has none. Any other store only gets the waits.
func (c *crawler) sync(ctx context.Context) error {
	if c.shared == nil {
		return c.saveWaits(ctx)
	}
	news, err := c.shared.Sync(ctx, c.queue.paces())
	if err != nil {
		return err
	}
	c.queue.heed(news)
	return c.deliver(nil)
}

// saveWaits commits the waits that hosts have asked for, which a resumed run must keep.
func (c *crawler) saveWaits(ctx context.Context) error {
	var waits []store.Host
	for _, p := range c.queue.paces() {
		waits = append(waits, p.Host)
	}
	if waits == nil {
		return nil
	}
	if err := c.store.Commit(ctx, []*store.Page{{Waits: waits}}); err != nil {
		return fmt.Errorf("save progress: %w", err)
	}
	return nil
}

// keepWaits pauses the hosts whose waits an earlier process saved.
func (q *queue) keepWaits() {
	q.update(func() {
		for name, until := range q.tally.Waits {
			q.host(name).pace.pause(until)
		}
	})
}

// leased reports whether a request may start.
func (q *queue) leased() bool { return q.shared == nil || time.Now().Before(q.until) }

// notePace has the store told of a wait that h's next holder must keep too,
// even if this worker dies.
func (q *queue) notePace(h *host) {
	keep := q.Durable && time.Now().Before(h.pace.notBefore)
	if q.shared != nil {
		keep = h.claimed && (keep || h.pace.delay > q.Delay)
	}
	if keep {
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
		return &crawl.Refusal{Reason: "kills workers", Err: err}
	}
	return err
}
