package engine

import (
	"context"
	"errors"
	"sync"

	"github.com/trawl/trawl/internal/engine/store"
)

// A queue holds the front of the store's queues, and decides what starts when.
// Whatever changes its state ends by calling pump, which starts all that can
// start; nothing polls.
type queue struct {
	*crawler
	ctx       context.Context // of the pages
	attention chan struct{}   // tells the rounds that there is work for them
	idle      chan *visit     // hands a visit to a goroutine that has none
	workers   sync.WaitGroup
	limits    *limits

	mu       sync.Mutex
	closed   bool
	hosts    map[string]*host
	sweepAt  int  // how many hosts there may be before idle ones are forgotten
	resuming line // hosts on which a page in progress waits for a turn
	starting line // hosts with a task to start
	working  int  // visits that hold a worker
	live     int  // visits, with those that wait
	supply
	lease
	backlog
}

func newQueue(ctx context.Context, c *crawler) *queue {
	q := &queue{
		crawler: c, ctx: ctx, hosts: map[string]*host{}, limits: newLimits(c.Config, c.tally),
		attention: make(chan struct{}, 1), idle: make(chan *visit), supply: supply{unclaimed: true},
	}
	q.term, q.endTerm = context.WithCancelCause(ctx)
	q.workers.Go(func() {
		<-ctx.Done() // at the time limit, hosts that wait have tasks to skip
		q.update(func() {
			for _, h := range q.hosts {
				q.wake(h)
			}
		})
	})
	return q
}

// close waits for the visits, whose context must have ended.
func (q *queue) close() {
	q.mu.Lock()
	if !q.closed {
		q.closed = true
		close(q.idle)
		for _, h := range q.hosts {
			if h.alarm != nil {
				h.alarm.Stop()
			}
		}
	}
	q.mu.Unlock()
	q.workers.Wait()
	q.update(q.stopLingering)
}

// update makes a change under the lock, and starts what it allows.
func (q *queue) update(change func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change()
	q.pump()
}

// wake has pump look at h again.
func (q *queue) wake(h *host) {
	if len(h.waiters) > 0 {
		q.resuming.push(h)
	} else if len(h.tasks) > 0 {
		q.starting.push(h)
	}
}

// pump hands free workers to the hosts in turn, pages in progress first.
func (q *queue) pump() {
	for !q.closed && q.working < q.Concurrency {
		switch {
		case len(q.resuming.hosts) > 0:
			q.resume(q.resuming.pop())
		case len(q.starting.hosts) > 0 && !q.congested():
			q.start(q.starting.pop())
		default:
			if q.hostsShort() > 0 {
				q.alert()
			}
			return
		}
	}
}

// congested reports whether no page should start: the store or the persister
// is behind, or very many pages are waiting already.
func (q *queue) congested() bool {
	return q.full(q.Config) || q.live >= max(16*q.Concurrency, 256)
}

// start begins h's first task, if nothing holds it back. Whatever does will
// wake h again.
func (q *queue) start(h *host) {
	timeUp := errors.Is(context.Cause(q.ctx), errTimeUp)
	if len(h.tasks) == 0 || q.ctx.Err() != nil && !timeUp {
		return
	}
	task := h.tasks[0]
	skip, wait := q.limits.check(task, h)
	if timeUp {
		skip = reasonTime
	}
	if skip != "" {
		q.pop(h)
		q.file(&store.Page{Task: task, Outcome: store.Skipped, Reason: skip}, h)
		q.wake(h)
		return
	}
	if wait || q.crowded(h) || q.outOfOrder(h, task) || !q.turnFree(h) {
		return
	}
	q.pop(h)
	q.limits.reserve(task)
	v := &visit{queue: q, ctx: q.term, task: task, from: h}
	h.live++
	q.live++
	q.grant(h, v)
	select {
	case q.idle <- v:
	default:
		q.workers.Go(func() {
			for ok := true; ok; v, ok = <-q.idle {
				v.run()
			}
		})
	}
}

// crowded reports whether h has enough pages in progress.
func (q *queue) crowded(h *host) bool {
	if !q.IgnoreRobots && !h.robots.loaded() && h.pace.dead == nil {
		return h.live > 0 // the others would only wait for the first to fetch robots.txt
	}
	return len(h.waiters) > 0 || h.live >= 4*q.PerHost
}

// outOfOrder reports whether a page that is not committed yet could change
// what ought to come next. That matters for OneByOne, and under a depth limit,
// where a link first found by a longer way would cut off the pages beyond it.
func (q *queue) outOfOrder(h *host, task *store.Task) bool {
	depth := task.Request.Depth
	matters := q.Order == OneByOne || depth > h.level && depth < q.MaxDepth
	if matters && h.ranked > h.live {
		q.hurry()
	}
	return matters && (h.ranked > 0 || h.ahead > 0)
}

// isRanked leaves out the seeds of BySeed, which may be held back indefinitely.
func (q *queue) isRanked(task *store.Task) bool {
	return q.Order != BySeed || task.Request.Depth > 0
}

func (q *queue) pop(h *host) {
	task := h.tasks[0]
	h.tasks[0], h.tasks = nil, h.tasks[1:]
	h.open++
	h.level = task.Request.Depth
	if q.isRanked(task) {
		h.ranked++
	}
	q.review(h)
}

// finish ends a visit. A nil page leaves its task in the store's queue.
func (q *queue) finish(v *visit, page *store.Page) {
	q.update(func() {
		q.rest(v)
		v.from.live--
		q.live--
		q.wake(v.from)
		if page != nil {
			for _, h := range q.limits.settle(v.task, page.Fetched()) {
				q.wake(h)
			}
			q.file(page, v.from)
		}
	})
}

// alert tells the rounds to look at the queue.
func (q *queue) alert() {
	select {
	case q.attention <- struct{}{}:
	default:
	}
}

// starved reports whether some workers have nothing to do.
func (q *queue) starved() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.working < q.Concurrency && !q.congested()
}

// exhausted reports whether the page limit or the time limit is reached.
func (q *queue) exhausted() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.limits.all.spent() || errors.Is(context.Cause(q.ctx), errTimeUp)
}
