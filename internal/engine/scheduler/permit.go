package scheduler

import (
	"context"
	"slices"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/memory"
)

// A Permit is a hold on a worker and on one of a host's slots. A task starts
// with both, for its first exchange. For any other it gives them up and waits.
type Permit struct {
	scheduler *Scheduler
	task      *store.Task     // nil unless the scheduler started it
	from      *hostQueue      // where the task was
	account   *memory.Account // the task's

	working  time.Time // since when it holds a worker; zero if it holds none
	slow     bool      // its worker counts among those of slow hosts
	slot     hostSlot
	exchange exchange
	began    time.Time     // when its last exchange did
	limit    Limit         // of the slot that it holds or waits for
	granted  chan struct{} // closed when a wait ends
}

// An exchange is one whose outcome its host's pace has yet to learn. It can
// outlast its slot, as that of a page does while the page is rendered.
type exchange struct {
	host  string
	req   *components.Request
	began time.Time // zero for none
}

// A hostSlot is the right to make one exchange with a host.
type hostSlot struct {
	queue    *hostQueue // nil when none is held
	used     bool       // the exchange has begun
	at       time.Time  // when it was granted, or begun
	previous time.Time  // the host's last start before that

	server         *server // nil if the host had none when the slot was granted
	serverPrevious time.Time
}

// NewPermit returns a permit that holds nothing yet, for exchanges that have no
// task of their own. The last call on it must be Idle.
func (s *Scheduler) NewPermit() *Permit { return &Permit{scheduler: s} }

// Acquire waits for a slot on the named host, unless the permit holds one, and
// begins req's exchange. It fails if the host is given up.
func (p *Permit) Acquire(ctx context.Context, name string, req *components.Request) error {
	for {
		if held, err := p.begin(name, req); held {
			return err
		}
		if err := p.wait(ctx, name, req); err != nil {
			return err
		}
	}
}

// wait gives up what p holds, and waits for a slot on the named host.
func (p *Permit) wait(ctx context.Context, name string, req *components.Request) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	s, granted := p.scheduler, make(chan struct{})
	limit, server := s.config.LimitOf(req), s.serverOf(ctx, name, req)
	var q *hostQueue
	s.update(func() {
		p.releaseAll()
		p.limit, p.granted = limit, granted
		q = s.queue(name)
		s.hosts.join(q.host, server)
		q.waiters = append(q.waiters, p)
		s.wake(q)
	})
	select {
	case <-granted:
		return nil
	case <-ctx.Done():
		s.update(func() {
			q.waiters = slices.DeleteFunc(q.waiters, func(w *Permit) bool { return w == p })
			p.releaseSlot() // in case it was granted just now
			s.wake(q)
			s.dropIfUnused(q)
		})
		return context.Cause(ctx)
	}
}

// begin uses the slot that p holds, if it is on the named host and was counted
// against its server.
func (p *Permit) begin(name string, req *components.Request) (held bool, err error) {
	p.scheduler.hosts.mu.Lock()
	defer p.scheduler.hosts.mu.Unlock()
	if p.slot.queue == nil || p.slot.queue.host.name != name || p.slot.server == nil && p.scheduler.config.ServerOf != nil {
		return false, nil
	}
	pace := &p.slot.queue.host.pace
	if err := pace.givenUp(); err != nil {
		return true, err
	}
	p.began = time.Now()
	p.slot.used, p.slot.at, pace.last = true, p.began, p.began
	if p.slot.server != nil {
		p.slot.server.last = p.began
	}
	p.exchange = exchange{name, req, p.began}
	return true, nil
}

// Release ends the exchange, and has the host's pace learn from its response
// or its error, if there is either.
func (p *Permit) Release(resp *components.Response, err error) {
	p.scheduler.update(func() {
		defer p.releaseSlot()
		ended := p.exchange
		p.exchange = exchange{}
		if ended.began.IsZero() {
			return
		}
		h := p.scheduler.hosts.named(ended.host)
		pausedUntil := h.pace.notBefore
		if resp != nil {
			h.pace.noteResponse(ended.req, resp, ended.began, time.Now())
		} else if err != nil {
			h.pace.noteError(err, ended.began, time.Now())
		}
		if h.pace.notBefore.After(pausedUntil) {
			p.scheduler.notePause(h)
		}
		h.wake()
	})
}

// Idle gives back the slot and the worker.
func (p *Permit) Idle() { p.scheduler.update(p.releaseAll) }

// RobotsRead says that the named host's robots.txt has been asked for, and what
// Crawl-delay it has.
func (p *Permit) RobotsRead(name string, crawlDelay time.Duration) {
	p.scheduler.update(func() {
		h := p.scheduler.hosts.named(name)
		if !h.robotsRead || h.pace.crawlDelay != crawlDelay {
			h.robotsRead, h.pace.crawlDelay = true, crawlDelay
			h.wake()
		}
	})
}

// Unanswered counts a page that timed out or was cut off on every attempt.
// After a few in a row it calls probe, to tell a dead host from a run of bad
// pages, and gives the host up if that fails too.
func (p *Permit) Unanswered(name string, cause error, probe func() error) {
	const enough = 3
	var h *host
	var probeNow bool
	p.scheduler.update(func() {
		h = p.scheduler.hosts.named(name)
		h.pace.unanswered++
		probeNow = h.pace.unanswered == enough && h.pace.givenUp() == nil
	})
	if !probeNow || probe() == nil {
		return
	}
	p.scheduler.update(func() {
		if h.pace.unanswered >= enough {
			h.pace.giveUp(cause)
			h.wake()
		}
	})
}

// releaseSlot gives back p's slot. An unused one costs the host no delay.
func (p *Permit) releaseSlot() {
	q := p.slot.queue
	if q == nil {
		return
	}
	if !p.slot.used && q.host.pace.last.Equal(p.slot.at) {
		q.host.pace.last = p.slot.previous
	}
	if p.slot.server != nil {
		p.slot.server.release(&p.slot)
	}
	p.slot = hostSlot{}
	q.slots--
	q.host.slotsInUse--
	q.host.wake()
	p.scheduler.dropIfUnused(q)
}

func (p *Permit) releaseAll() {
	p.releaseSlot()
	if !p.working.IsZero() {
		p.scheduler.workers.release(time.Since(p.working))
		p.working = time.Time{}
		if p.slow {
			p.scheduler.slowHosts.working--
		}
	}
}

// slotFree reports whether q's host can be asked now. If only time is lacking,
// an alarm will wake q.
func (s *Scheduler) slotFree(q *hostQueue, limit Limit) bool {
	h := q.host
	if h.name == "" { // the one queue of OneByOne is no host, and has no pace
		return true
	}
	if h.slotsInUse >= limit.Slots {
		return false
	}
	wait := time.Until(h.pace.readyAt(limit.Delay))
	switch {
	case h.pace.givenUp() != nil:
		return true
	case wait <= 0:
		return s.hosts.serverFree(q, limit)
	case q.alarm == nil:
		q.alarm = time.AfterFunc(wait, func() { s.update(func() { s.wake(q) }) })
	default:
		q.alarm.Reset(wait)
	}
	return false
}

// resume grants a slot to the permit that has waited longest on q.
func (s *Scheduler) resume(q *hostQueue) {
	if len(q.waiters) == 0 {
		s.wake(q)
		return
	}
	if p := q.waiters[0]; s.slotFree(q, p.limit) {
		q.waiters = slices.Delete(q.waiters, 0, 1)
		s.grant(q, p)
		close(p.granted)
	}
}

// grant gives p a worker and a slot on q's host.
func (s *Scheduler) grant(q *hostQueue, p *Permit) {
	pace := &q.host.pace
	p.working, p.slow = time.Now(), !pace.isQuick()
	if p.slow {
		s.slowHosts.working++
	}
	p.slot = hostSlot{queue: q, at: p.working, previous: pace.last}
	pace.last, pace.delay = p.slot.at, p.limit.Delay
	if q.host.server != nil {
		q.host.server.take(&p.slot, pace.gap(p.limit.Delay))
	}
	q.slots++
	q.host.slotsInUse++
	s.workers.busy++
	s.wake(q)
}

// Gap returns the time to leave between two starts on a host: the user's delay,
// or the longer one that its robots.txt or its answers call for.
func (s *Scheduler) Gap(name string, delay time.Duration) time.Duration {
	s.hosts.mu.Lock()
	defer s.hosts.mu.Unlock()
	return s.hosts.named(name).pace.gap(delay)
}

// Pause leaves a host alone until a time, as it asked of an earlier process.
func (s *Scheduler) Pause(name string, until time.Time) {
	s.update(func() { s.hosts.named(name).pace.pause(until) })
}

// notePause keeps a wait that h has asked for, for the store.
func (s *Scheduler) notePause(h *host) {
	if s.config.Batched && time.Now().Before(h.pace.notBefore) {
		if s.pauses == nil {
			s.pauses = map[string]time.Time{}
		}
		s.pauses[h.name] = h.pace.notBefore
		s.callAttention()
	}
}
