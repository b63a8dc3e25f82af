// Package scheduler decides which task starts when. It holds the front of each
// host's queue, the workers, each host's slots and pace, and the page limits.
// It knows neither the store nor what a task does.
//
// Every change of state ends in dispatch, which starts all that can start.
// Nothing polls.
package scheduler

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/memory"
)

// Config is a scheduler's settings.
type Config struct {
	// Workers is how many tasks work at once. If MaxWorkers is more, there may be
	// up to so many while they end quickly.
	Workers, MaxWorkers int
	// LimitOf says how hard a request's host may be asked.
	LimitOf func(*components.Request) Limit
	// ServerOf, if set, names the server behind a request's host. It is asked
	// before a host's first exchange, and hosts of one server share its Limit.
	ServerOf func(context.Context, *components.Request) string
	// Memory, if set, gives each task an account, in its context, until its result is delivered.
	Memory *memory.Budget
	// AwaitRobots starts one task at a time on a host until [Permit.RobotsRead].
	AwaitRobots bool

	PagesLeft       int64 // that may still be fetched
	MaxPagesPerSite int64 // 0 for any number
	MaxDepth        int   // negative for none

	// OneByOne starts no task until the one before is committed. SeedsHeld says
	// that the results of seeds and of detail pages may wait long for their commit.
	OneByOne, SeedsHeld bool
	// Batched holds results back a moment, for a store whose commits sync the disk.
	Batched bool

	// Skips, if set, says why a task that is about to start is not needed, or
	// returns "". Halted, if set, reports whether no task may start any more.
	Skips  func(*store.Task) string
	Halted func() bool

	// Run takes a task to its result. It is called on many goroutines.
	Run func(ctx context.Context, task *store.Task, permit *Permit) *store.Result
}

// A Limit is how hard one host is asked.
type Limit struct {
	Slots int           // exchanges at once
	Delay time.Duration // between their starts
}

// ErrTimeUp is the cause that ends a scheduler's context at the time limit. The
// remaining tasks are then skipped; after any other cause they stay queued.
var ErrTimeUp = errors.New("the time limit is reached")

// A Scheduler runs the tasks of one crawl. Its methods are called by one
// goroutine; the tasks' goroutines have only their permits.
type Scheduler struct {
	config     Config
	ctx        context.Context // of the tasks
	hosts      *Hosts          // its lock guards all below
	attention  chan struct{}
	idle       chan *Permit // hands a task to a goroutine that has none
	goroutines sync.WaitGroup

	closed    bool
	woken     bool // it is in hosts.woken
	queues    map[string]*hostQueue
	resumable queueSet             // a task in progress waits for a slot
	startable queueSet             // a task waits to start
	running   int                  // tasks in progress, with those that wait
	pauses    map[string]time.Time // by host, until they are collected
	drained   chan struct{}        // closed when the last task ends, if Drain waits

	workers   workers
	limits    pageLimits
	prefetch  prefetch
	backlog   backlog
	slowHosts slowHosts
}

// New returns a scheduler whose tasks run under ctx. It must be closed.
func New(ctx context.Context, config Config, hosts *Hosts) *Scheduler {
	s := &Scheduler{
		config: config, ctx: ctx, hosts: hosts,
		attention: make(chan struct{}, 1), idle: make(chan *Permit), queues: map[string]*hostQueue{},
		workers:  newWorkers(config.Workers, config.MaxWorkers),
		limits:   newPageLimits(config.PagesLeft, config.MaxPagesPerSite),
		prefetch: prefetch{moreHosts: true},
		backlog:  backlog{accounts: map[*store.Result]*memory.Account{}},
	}
	s.goroutines.Go(func() {
		<-ctx.Done() // at the time limit, hosts that wait have tasks to skip
		s.WakeAll()
	})
	return s
}

// Close waits for the tasks in progress, whose context must have ended.
func (s *Scheduler) Close() {
	s.update(func() {
		if !s.closed {
			s.closed = true
			close(s.idle)
		}
	})
	s.goroutines.Wait()
	s.update(func() {
		s.backlog.stopTimer()
		for result := range s.backlog.accounts {
			s.backlog.closeAccount(result)
		}
		for _, q := range s.queues {
			s.dropQueue(q)
		}
	})
}

// Attention signals that there are results to collect, or tasks to fetch.
func (s *Scheduler) Attention() <-chan struct{} { return s.attention }

// Starved reports whether some workers have nothing to do.
func (s *Scheduler) Starved() bool {
	s.hosts.mu.Lock()
	defer s.hosts.mu.Unlock()
	return s.starved()
}

// Exhausted reports whether a limit rules out every further task.
func (s *Scheduler) Exhausted() bool {
	s.hosts.mu.Lock()
	defer s.hosts.mu.Unlock()
	return s.limits.all.spent() || s.timeUp()
}

func (s *Scheduler) starved() bool { return s.workers.anyFree() && !s.congested() }

func (s *Scheduler) timeUp() bool { return errors.Is(context.Cause(s.ctx), ErrTimeUp) }

// congested reports whether no task should start: the store or the persister
// is behind, memory is short, or very many tasks are waiting already.
func (s *Scheduler) congested() bool {
	const maxWaitingForMemory = 8
	short := s.config.Memory != nil && s.config.Memory.Waiting() >= maxWaitingForMemory
	return short || s.backlogFull() || s.running >= max(16*s.workers.limit, 256)
}

func (s *Scheduler) callAttention() {
	select {
	case s.attention <- struct{}{}:
	default:
	}
}

// update makes a change under the lock, and starts what it allows.
func (s *Scheduler) update(change func()) {
	s.hosts.mu.Lock()
	defer s.hosts.mu.Unlock()
	change()
	s.hosts.wake(s)
	s.hosts.dispatch()
}

// wake has dispatch look at q again.
func (s *Scheduler) wake(q *hostQueue) {
	switch {
	case len(q.waiters) > 0:
		s.resumable.push(q)
	case len(q.tasks) > 0:
		s.startable.push(q)
	default:
		return
	}
	s.hosts.wake(s)
}

// WakeAll looks at every host again, as when Skips has changed its mind.
func (s *Scheduler) WakeAll() {
	s.update(func() {
		for _, q := range s.queues {
			s.wake(q)
		}
	})
}

// Drain waits for the tasks in progress, for a time at most. Halted must be true.
func (s *Scheduler) Drain(limit time.Duration) {
	drained := make(chan struct{})
	s.update(func() {
		if s.running == 0 || limit <= 0 {
			close(drained)
		} else {
			s.drained = drained
		}
	})
	select {
	case <-drained:
	case <-time.After(limit):
	}
}

// dispatch hands free workers to the hosts in turn, tasks in progress first.
func (s *Scheduler) dispatch() {
	for !s.closed && s.workers.anyFree() {
		switch {
		case s.resumable.len() > 0:
			s.resume(s.resumable.pop())
		case s.slowHosts.parked.len() > 0 && s.slowHostsHaveRoom() && !s.congested():
			s.start(s.slowHosts.parked.pop())
		case s.startable.len() > 0 && !s.congested():
			s.start(s.startable.pop())
		default:
			if s.hostsWanted() > 0 {
				s.callAttention()
			}
			return
		}
	}
}

// start begins q's first task, if nothing holds it back. Whatever does will
// wake q again.
func (s *Scheduler) start(q *hostQueue) {
	if len(q.tasks) == 0 || s.ctx.Err() != nil && !s.timeUp() || s.config.Halted != nil && s.config.Halted() {
		return
	}
	task := q.tasks[0]
	skip, wait := s.limits.check(task, q)
	if s.timeUp() {
		skip = crawl.SkipMaxTime
	} else if s.config.Skips != nil {
		skip = cmp.Or(s.config.Skips(task), skip)
	}
	if skip != "" {
		s.takeFirst(q)
		s.addResult(store.SkippedResult(task, skip), q)
		s.wake(q)
		return
	}
	limit := s.config.LimitOf(&task.Request)
	if wait || s.crowded(q, limit) || s.outOfOrder(q, task) || !s.slotFree(q, limit) {
		return
	}
	if s.mustLeaveRoom(q, limit) {
		s.slowHosts.parked.push(q)
		return
	}
	s.takeFirst(q)
	s.limits.reserve(task)
	q.running++
	s.running++
	permit := &Permit{scheduler: s, task: task, from: q, limit: limit}
	s.grant(q, permit)
	select {
	case s.idle <- permit:
	default:
		s.goroutines.Go(func() {
			s.run(permit)
			for next := range s.idle {
				s.run(next)
			}
		})
	}
}

// crowded reports whether q has enough tasks in progress.
func (s *Scheduler) crowded(q *hostQueue, limit Limit) bool {
	if s.config.AwaitRobots && !q.host.robotsRead && q.host.pace.givenUp() == nil {
		return q.running > 0 // the others would only wait for the first to fetch robots.txt
	}
	return len(q.waiters) > 0 || q.running >= 4*limit.Slots
}

// outOfOrder reports whether a result that is not committed yet could change
// what ought to come next. That matters for OneByOne, and under a depth limit,
// where a link first found by a longer way would cut off the pages beyond it.
func (s *Scheduler) outOfOrder(q *hostQueue, task *store.Task) bool {
	depth := task.Request.Depth
	matters := s.config.OneByOne || depth > q.depth && depth < s.config.MaxDepth
	if matters && q.awaited > q.running {
		s.hurry()
	}
	return matters && (q.awaited > 0 || q.overtakers > 0)
}

// isAwaited reports whether deeper tasks wait for this one's commit.
func (s *Scheduler) isAwaited(task *store.Task) bool {
	return !s.config.SeedsHeld || task.Request.Depth > 0 && !task.Request.Detail
}

func (s *Scheduler) takeFirst(q *hostQueue) {
	task := q.tasks[0]
	q.tasks[0] = nil
	q.tasks = q.tasks[1:]
	q.uncommitted++
	q.depth = task.Request.Depth
	if s.isAwaited(task) {
		q.awaited++
	}
	s.review(q)
}

// run is a task's time on its goroutine.
func (s *Scheduler) run(p *Permit) {
	var result *store.Result
	defer func() {
		switch {
		case s.timeUp(): // what a task gives once its context has ended may be cut short
			result = store.SkippedResult(p.task, crawl.SkipMaxTime)
		case s.ctx.Err() != nil:
			result = nil
		case result == nil:
			result = store.ExitedResult(p.task)
		}
		s.update(func() { s.finish(p, result) })
	}()
	ctx := s.ctx
	if s.config.Memory != nil {
		p.account = s.config.Memory.Open(p.Idle)
		ctx = memory.With(ctx, p.account)
	}
	result = s.config.Run(ctx, p.task, p)
}

// finish ends a task. With no result, it stays in the store's queue.
func (s *Scheduler) finish(p *Permit, result *store.Result) {
	if result != nil && result.Outcome == store.Done && !p.working.IsZero() {
		s.workers.pageDone(time.Since(p.working))
	}
	p.releaseAll()
	p.from.running--
	s.running--
	if s.running == 0 && s.drained != nil {
		close(s.drained)
		s.drained = nil
	}
	s.wake(p.from)
	if result == nil {
		p.account.Close()
		return
	}
	for _, q := range s.limits.settle(p.task, result.Fetched()) {
		s.wake(q)
	}
	s.addResult(result, p.from)
	s.keepAccount(result, p.account)
}
