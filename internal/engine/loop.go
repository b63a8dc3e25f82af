package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/committer"
	"github.com/trawl/trawl/internal/engine/driver"
	"github.com/trawl/trawl/internal/engine/inflight"
	"github.com/trawl/trawl/internal/engine/pipeline"
	"github.com/trawl/trawl/internal/engine/scheduler"
	"github.com/trawl/trawl/internal/engine/seedqueue"
	"github.com/trawl/trawl/internal/engine/store"
)

// commitEvery is the longest that a result waits to be committed.
const commitEvery = 100 * time.Millisecond

// A loop moves one run's seeds, tasks and results between the parts.
type loop struct {
	work       *driver.Work
	opts       *trawl.Options // the work's
	order      Order
	maxWorkers int
	tally      *store.Tally
	inFlight   *inflight.Log

	scheduler   *scheduler.Scheduler
	committer   *committer.Committer
	seeds       *seedqueue.Queue
	enoughItems atomic.Bool
	windingDown bool // the scheduler has been told that the rest is skipped
}

// crawl fetches the seeds, and what they lead to, until the store's queue is
// empty. If ctx ends, finished pages are still committed and delivered, and the
// rest stay queued. Nothing is left running when it returns, with the seeds that
// would otherwise be lost.
func (l *loop) crawl(ctx context.Context, st store.Store, robots *pipeline.RobotsCache) (unfetched []*components.Request, err error) {
	if l.committer, err = committer.New(ctx, st, l.tally, l.order == BySeed); err != nil {
		return nil, err
	}
	pipe := &pipeline.Pipeline{
		Config: l.work.Pipeline, Robots: robots, Crawl: l.work.Crawl, Inspector: l.work.Inspector,
		Known: l.committer.Known, EarlierSeeds: l.tally.Seeds,
		NewPermit: func() pipeline.Permit { return l.scheduler.NewPermit() },
	}
	if l.tally.Skipped[crawl.SkipFinished] > 0 { // by an earlier process
		l.work.Crawl.Finish()
	}
	tasksCtx, stopTasks := l.tasksContext(ctx)
	l.scheduler = scheduler.New(tasksCtx, l.schedulerConfig(ctx, pipe), l.work.Hosts)
	for host, until := range l.tally.Pauses {
		l.scheduler.Pause(host, until)
	}
	l.seeds = &seedqueue.Queue{Tally: l.tally, Live: l.work.Live, Steady: l.order == OneByOne, SameFirst: l.opts.Job == ""}
	l.seeds.Start(tasksCtx, pipe, l.work.Seeds)

	err = l.repeat(ctx)
	interrupted := err == nil && !l.complete()
	l.seeds.Cancel()
	if interrupted && ctx.Err() != nil && !l.work.Stopped.Load() {
		l.scheduler.Drain(l.opts.Drain)
	}
	stopTasks()
	l.seeds.Close()
	l.scheduler.Close()
	if interrupted {
		batch := l.seeds.Next(0)
		batch.Results, batch.Pauses = l.scheduler.Collect(true)
		l.work.Remember(batch)
		receipt, badCommit := l.committer.Commit(batch)
		err = errors.Join(context.Cause(ctx), l.seeds.Err(), badCommit, l.work.Deliver(receipt))
	}
	pipe.Advise()
	return l.unfetched(pipe, err != nil), err
}

// tasksContext returns the context of the tasks. It ends at the time limit, and
// with ctx unless they are to be drained.
func (l *loop) tasksContext(ctx context.Context) (context.Context, context.CancelFunc) {
	if l.opts.Drain > 0 {
		ctx = context.WithoutCancel(ctx)
	}
	if l.opts.MaxTime > 0 {
		return context.WithTimeoutCause(ctx, l.opts.MaxTime, scheduler.ErrTimeUp)
	}
	return context.WithCancel(ctx)
}

// unfetched returns the seeds that were taken from their source, have no
// outcome, and are kept nowhere else.
func (l *loop) unfetched(pipe *pipeline.Pipeline, stoppedEarly bool) (seeds []*components.Request) {
	var tasks []*store.Task
	inMemory := l.opts.Store == nil && stoppedEarly
	if inMemory {
		tasks = l.committer.QueuedSeeds()
	}
	if inMemory || l.work.Live.Load() {
		tasks = append(tasks, l.seeds.Uncommitted()...)
	}
	for _, task := range tasks {
		seeds = append(seeds, pipe.SeedOf(task))
	}
	return seeds
}

func (l *loop) schedulerConfig(ctx context.Context, pipe *pipeline.Pipeline) scheduler.Config {
	config := scheduler.Config{
		Workers: l.opts.Concurrency, MaxWorkers: l.maxWorkers,
		AwaitRobots: !l.opts.IgnoreRobots, LimitOf: l.work.LimitOf,
		PagesLeft: math.MaxInt64, MaxPagesPerSite: int64(max(l.opts.MaxPagesPerSite, 0)), MaxDepth: pipe.Config.Rules.MaxDepth,
		OneByOne: l.order == OneByOne, SeedsHeld: l.order == BySeed, Batched: l.opts.Store != nil,
		ServerOf: pipe.ServerOf, Memory: l.work.Memory,
		Skips: l.skips, Halted: func() bool { return ctx.Err() != nil },
		Run: func(ctx context.Context, task *store.Task, permit *scheduler.Permit) *store.Result {
			late := l.work.Finished.Load()
			result := l.inFlight.Run(task, permit.Idle, func() *store.Result { return pipe.Run(ctx, task, permit) })
			if late {
				result.WindDown()
			}
			return result
		},
	}
	if l.opts.MaxPages > 0 {
		config.PagesLeft = int64(l.opts.MaxPages) - l.tally.Fetched()
	}
	return config
}

// skips says why a task is no longer needed, if it is not.
func (l *loop) skips(task *store.Task) string {
	switch {
	case l.enoughItems.Load():
		return crawl.SkipMaxItems
	case l.work.Finished.Load() && len(task.Request.Payload) == 0:
		return crawl.SkipFinished
	}
	return ""
}

// windDown has the rest skipped, once there are enough items or a component has finished the crawl.
func (l *loop) windDown() {
	if l.opts.MaxItems > 0 && l.tally.Items >= int64(l.opts.MaxItems) {
		l.enoughItems.Store(true)
	}
	if !l.windingDown && (l.enoughItems.Load() || l.work.Finished.Load()) {
		l.windingDown = true
		l.scheduler.WakeAll()
	}
}

// repeat takes steps until the crawl is complete, ctx ends or the seeds fail.
// Its error is the store's or the receiver's.
func (l *loop) repeat(ctx context.Context) error {
	// Not a Ticker: under testing/synctest and the race detector, reading one
	// that is overdue can crash the Go 1.26 runtime (golang/go#78156).
	ticks := make(chan struct{}, 1)
	ticker := time.AfterFunc(commitEvery, func() { ticks <- struct{}{} })
	defer ticker.Stop()
	ticked := false
	for !l.complete() && ctx.Err() == nil {
		busy, err := l.step(ticked)
		if err != nil || l.seeds.Err() != nil {
			return err
		}
		ticked = false
		if busy || l.complete() {
			continue
		}
		select {
		case <-l.scheduler.Attention():
		case s, ok := <-l.seeds.Channel(l.seedsWanted(false, false) > 0 || l.work.Live.Load()):
			l.seeds.Receive(s, ok)
		case <-ticks:
			ticked = true
			ticker.Reset(commitEvery)
		case <-ctx.Done():
		}
	}
	return nil
}

// step commits the results and seeds that are due, refills the scheduler, and
// delivers what was committed. It reports whether there was anything to commit.
func (l *loop) step(ticked bool) (busy bool, err error) {
	results, pauses := l.scheduler.Collect(ticked)
	batch := l.seeds.Next(l.seedsWanted(len(results) > 0, ticked))
	batch.Results, batch.Pauses = results, pauses
	busy = !batch.Empty()
	l.work.Remember(batch)

	receipt, err := l.committer.Commit(batch)
	l.windDown()
	l.seeds.Committed(receipt)
	l.scheduler.Committed(receipt)
	// Refilling comes first, so that the workers go on while the persister does.
	// It waits for the seeds of an earlier process, whose credentials the tasks may need.
	if err == nil && l.seeds.Err() == nil && !l.seeds.CatchingUp() {
		if err = l.scheduler.Refill(l.committer); err != nil {
			err = fmt.Errorf("read the queue: %w", err)
		}
	}
	err = errors.Join(err, l.work.Deliver(receipt))
	if err == nil {
		l.scheduler.Delivered(results)
	}
	return busy, err
}

// seedsWanted returns how many more seeds the queue should have now.
func (l *loop) seedsWanted(afterResult, ticked bool) int {
	const (
		window  = 4096    // tasks queued
		farther = 100_000 // seeds queued, while looking for work for idle workers
	)
	switch {
	case l.seeds.CatchingUp():
		return window
	case l.windingDown || l.scheduler.Exhausted():
		l.seeds.Stop()
		return 0
	case l.work.Live.Load():
		return l.liveSeedsWanted(ticked)
	case l.order == BySeed:
		return 8*l.opts.Concurrency - int(l.seeds.Read()-l.committer.SeedsDone())
	case l.order == OneByOne && !afterResult && l.tally.Queued > 0:
		return 0 // seeds join between pages, so that timing cannot change the order
	case l.tally.Queued < window/2:
		return window
	case l.order == AsFinished && ticked && min(l.seeds.Queued(), l.tally.Queued) < farther && l.scheduler.Starved():
		return window
	}
	return 0
}

// liveSeedsWanted is seedsWanted for a source that gives each seed only once:
// one for each worker, and slowly more while their hosts leave workers idle.
func (l *loop) liveSeedsWanted(ticked bool) int {
	wanted := l.opts.Concurrency - int(l.tally.Queued)
	if wanted <= 0 && ticked && l.tally.Queued < int64(16*l.opts.Concurrency) && l.scheduler.Starved() {
		return l.opts.Concurrency/8 + 1
	}
	return wanted
}

// complete reports whether every request has its outcome.
func (l *loop) complete() bool { return l.seeds.Complete() && l.tally.Queued == 0 }
