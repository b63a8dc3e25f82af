package engine

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync/atomic"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/pipeline"
	"github.com/trawl/trawl/internal/engine/scheduler"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/fault"
)

// A seedQueue reads the seeds on a goroutine of its own, a little ahead of the
// loop, which calls all its methods.
type seedQueue struct {
	tally     *store.Tally
	live      *atomic.Bool // the source gives each seed only once
	steady    bool         // wait long for each seed, so that a busy machine cannot change the order
	sameFirst bool         // refuse to resume a run that began with another seed

	incoming chan seed
	credits  chan struct{} // each lets a live source be asked for one more seed
	cancel   context.CancelCauseFunc
	// cancelled says that a cancel, not the source or a limit, ended the seeds.
	// The goroutine sets it before it closes the channel.
	cancelled atomic.Bool

	received []seed
	arrived  time.Time // when the last one did
	read     int64     // seeds given to the store
	queued   int64     // seeds in the store's queue, roughly
	ended    bool
	err      error
}

// A seed is a task, the failure of one seed, or the error that ends the crawl.
type seed struct {
	number int64
	task   *store.Task
	bad    *components.SeedError
	err    error
}

var errEnoughSeeds = errors.New("a limit is reached, so no more seeds are needed")

// start begins reading. Every seed that the source gives is sent on, even once
// ctx has ended, so that none is lost.
func (q *seedQueue) start(ctx context.Context, pipe *pipeline.Pipeline, source components.Seeds) {
	const ahead = 1024
	ctx, q.cancel = context.WithCancelCause(ctx)
	q.incoming, q.credits, q.arrived = make(chan seed, ahead), make(chan struct{}, ahead), time.Now()
	go func() {
		err := fault.ErrExited
		defer func() {
			if err != nil && ctx.Err() == nil {
				q.incoming <- seed{err: err}
			}
			cause := context.Cause(ctx)
			q.cancelled.Store(cause != nil && !errors.Is(cause, scheduler.ErrTimeUp) && !errors.Is(cause, errEnoughSeeds))
			close(q.incoming)
		}()
		err = fault.Guard(func() error { return q.sendAll(ctx, pipe.Seeds(ctx, source)) })
	}()
}

func (q *seedQueue) sendAll(ctx context.Context, seeds iter.Seq2[pipeline.Seed, error]) error {
	for s, err := range seeds {
		bad, isBad := errors.AsType[*components.SeedError](err)
		if err != nil && !isBad {
			return err
		}
		if isBad && ctx.Err() != nil { // perhaps only because of the cancel
			return nil
		}
		q.incoming <- seed{number: s.Number, task: s.Task, bad: bad}
		if q.live.Load() {
			select {
			case <-q.credits:
			case <-ctx.Done():
			}
		}
		if ctx.Err() != nil {
			break
		}
	}
	return nil
}

// channel returns the channel to wait on for seeds, or nil if none are wanted.
func (q *seedQueue) channel(wanted bool) <-chan seed {
	if !wanted || q.ended {
		return nil
	}
	return q.incoming
}

func (q *seedQueue) receive(s seed, ok bool) {
	switch {
	case !ok:
		q.ended = true
	case s.err != nil:
		q.ended, q.err = true, fmt.Errorf("read seeds: %w", s.err)
	default:
		q.received = append(q.received, s)
		q.arrived = time.Now()
	}
}

// next returns a batch of about n seeds, or of what there is.
func (q *seedQueue) next(n int) *store.Batch {
	q.gather(n)
	received, batch := q.received, &store.Batch{}
	if len(received) == 0 || q.err != nil {
		return batch
	}
	q.received = nil
	for _, s := range received {
		if s.bad != nil {
			batch.AddBadSeed(s.bad)
		} else {
			batch.Seeds = append(batch.Seeds, s.task)
		}
	}
	if first := q.tally.FirstSeed; q.sameFirst && !q.live.Load() && q.read == 0 && first != "" && len(batch.Seeds) > 0 && batch.Seeds[0].Key != first {
		q.ended, q.err = true, fmt.Errorf("it began at %s: %w", first, store.ErrOtherJob)
		return &store.Batch{}
	}
	q.read = received[len(received)-1].number + 1
	batch.SeedsRead = q.read
	return batch
}

// gather receives up to n seeds. It waits a moment for the first ones, so that
// seeds which come promptly are queued before any link can take their place.
func (q *seedQueue) gather(n int) {
	if q.live.Load() {
		for range min(n, cap(q.credits)) - len(q.received) - len(q.incoming) - len(q.credits) {
			q.credits <- struct{}{}
		}
	}
	var deadline <-chan struct{}
	if n > 0 && !q.ended && (q.read == 0 || q.steady) {
		wait := 100 * time.Millisecond
		if q.steady {
			wait = time.Second
		}
		limit, cancel := context.WithDeadline(context.Background(), q.arrived.Add(wait))
		defer cancel()
		deadline = limit.Done()
	}
	for len(q.received) < n && !q.ended {
		select {
		case s, ok := <-q.incoming:
			q.receive(s, ok)
			continue
		default:
		}
		if deadline == nil {
			return
		}
		select {
		case s, ok := <-q.incoming:
			q.receive(s, ok)
		case <-deadline:
			return
		}
	}
}

func (q *seedQueue) committed(receipt *store.Receipt) {
	q.queued += int64(len(receipt.Seeds.Queued))
	for _, r := range receipt.Results {
		if task := r.Result.Task; task.Request.Depth == 0 && task.Hops == 0 {
			q.queued = max(q.queued-1, 0)
		}
	}
}

// catchingUp reports whether an earlier process read seeds that this one has not.
func (q *seedQueue) catchingUp() bool { return q.read < q.tally.Seeds && !q.ended && !q.live.Load() }

// complete reports whether every seed that is needed has been read.
func (q *seedQueue) complete() bool { return q.ended && q.err == nil && !q.cancelled.Load() }

// stop gives up the seeds that are not yet read.
func (q *seedQueue) stop() {
	q.ended = true
	q.cancel(errEnoughSeeds)
}

// close waits for the goroutine, whose context must have ended, and receives what it had read.
func (q *seedQueue) close() {
	for s := range q.incoming {
		if s.err == nil {
			q.received = append(q.received, s)
		}
	}
}

// uncommitted returns the seeds that were received and never put in a batch.
func (q *seedQueue) uncommitted() (tasks []*store.Task) {
	for _, s := range q.received {
		if s.task != nil {
			tasks = append(tasks, s.task)
		}
	}
	return tasks
}
