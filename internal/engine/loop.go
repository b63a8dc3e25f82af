package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/committer"
	"github.com/trawl/trawl/internal/engine/pipeline"
	"github.com/trawl/trawl/internal/engine/scheduler"
	"github.com/trawl/trawl/internal/engine/store"
)

// commitEvery is the longest that a result waits to be committed.
const commitEvery = 100 * time.Millisecond

// A loop moves one run's seeds, tasks and results between the parts.
type loop struct {
	opts    *trawl.Options
	order   Order
	tally   *store.Tally
	deliver func(*store.Receipt) error

	scheduler *scheduler.Scheduler
	committer *committer.Committer
	seeds     *seedQueue
}

// crawl fetches the seeds, and what they lead to, until the store's queue is
// empty. If ctx ends, finished pages are still committed and delivered, and the
// rest stay queued. Nothing is left running when it returns.
func (l *loop) crawl(ctx context.Context, st store.Store, config *pipeline.Config, control crawl.Engine, seeds components.Seeds) (err error) {
	if l.committer, err = committer.New(ctx, st, l.tally, l.order == BySeed); err != nil {
		return err
	}
	work, stopWork := context.WithCancel(ctx)
	if l.opts.MaxTime > 0 {
		var cancel context.CancelFunc
		work, cancel = context.WithTimeoutCause(work, l.opts.MaxTime, scheduler.ErrTimeUp)
		defer cancel()
	}
	pipe := &pipeline.Pipeline{
		Config: config, Robots: new(pipeline.RobotsCache), Crawl: control, Known: l.committer.Known,
		NewPermit: func() pipeline.Permit { return l.scheduler.NewPermit() },
	}
	l.scheduler = scheduler.New(work, l.schedulerConfig(pipe), new(scheduler.Hosts))
	for host, until := range l.tally.Pauses {
		l.scheduler.Pause(host, until)
	}
	l.seeds = readSeeds(work, pipe, seeds, l.tally, l.order == OneByOne, l.opts.Job == "")
	halt := func() {
		stopWork()
		l.seeds.close()
		l.scheduler.Close()
	}
	defer halt()

	if err := l.repeat(ctx); err != nil || l.complete() {
		return err
	}
	halt()
	batch := &store.Batch{}
	batch.Results, batch.Pauses = l.scheduler.Collect(true)
	receipt, err := l.committer.Commit(batch)
	return errors.Join(context.Cause(ctx), l.seeds.err, err, l.deliver(receipt))
}

func (l *loop) schedulerConfig(pipe *pipeline.Pipeline) scheduler.Config {
	limit := scheduler.Limit{Slots: l.opts.PerHost, Delay: l.opts.Delay}
	config := scheduler.Config{
		Workers: l.opts.Concurrency, AwaitRobots: !l.opts.IgnoreRobots,
		LimitOf:   func(*components.Request) scheduler.Limit { return limit },
		PagesLeft: math.MaxInt64, MaxPagesPerSite: int64(max(l.opts.MaxPagesPerSite, 0)), MaxDepth: pipe.Config.Rules.MaxDepth,
		OneByOne: l.order == OneByOne, SeedsHeld: l.order == BySeed, Batched: l.opts.Store != nil,
		Run: func(ctx context.Context, task *store.Task, permit *scheduler.Permit) *store.Result {
			return pipe.Run(ctx, task, permit)
		},
	}
	if t := l.tally; l.opts.MaxPages > 0 {
		failed := int64(sum(t.Failed)) - t.Failed[store.ReasonBadSeed]
		config.PagesLeft = int64(l.opts.MaxPages) - t.Done - t.Broken - failed
	}
	return config
}

// repeat takes steps until the crawl is complete, ctx ends or the seeds fail.
// Its error is the store's or the sink's.
func (l *loop) repeat(ctx context.Context) error {
	// Not a Ticker: under testing/synctest and the race detector, reading one
	// that is overdue can crash the Go 1.26 runtime (golang/go#78156).
	ticks := make(chan struct{}, 1)
	ticker := time.AfterFunc(commitEvery, func() { ticks <- struct{}{} })
	defer ticker.Stop()
	ticked := false
	for !l.complete() && ctx.Err() == nil {
		busy, err := l.step(ticked)
		if err != nil || l.seeds.err != nil {
			return err
		}
		ticked = false
		if busy || l.complete() {
			continue
		}
		select {
		case <-l.scheduler.Attention():
		case s, ok := <-l.seeds.channel(l.seedsWanted(false, false) > 0):
			l.seeds.receive(s, ok)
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
	batch := l.seeds.next(l.seedsWanted(len(results) > 0, ticked))
	batch.Results, batch.Pauses = results, pauses
	busy = !batch.Empty()

	receipt, err := l.committer.Commit(batch)
	l.seeds.committed(receipt)
	l.scheduler.Committed(receipt)
	// Refilling comes first, so that the workers go on while the persister does.
	// It waits for the seeds of an earlier process, whose credentials the tasks may need.
	if err == nil && l.seeds.err == nil && !l.seeds.catchingUp() {
		if err = l.scheduler.Refill(l.committer); err != nil {
			err = fmt.Errorf("read the queue: %w", err)
		}
	}
	err = errors.Join(err, l.deliver(receipt))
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
	case l.seeds.catchingUp():
		return window
	case l.scheduler.Exhausted():
		l.seeds.stop()
		return 0
	case l.order == BySeed:
		return 8*l.opts.Concurrency - int(l.seeds.read-l.committer.SeedsDone())
	case l.order == OneByOne && !afterResult && l.tally.Queued > 0:
		return 0 // seeds join between pages, so that timing cannot change the order
	case l.tally.Queued < window/2:
		return window
	case l.order == AsFinished && ticked && min(l.seeds.queued, l.tally.Queued) < farther && l.scheduler.Starved():
		return window
	}
	return 0
}

// complete reports whether every request has its outcome.
func (l *loop) complete() bool { return l.seeds.complete() && l.tally.Queued == 0 }
