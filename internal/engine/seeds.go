package engine

import (
	"context"
	"errors"
	"fmt"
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
	steady    bool // wait long for each seed, so that a busy machine cannot change the order
	sameFirst bool // refuse to resume a run that began with another seed

	incoming chan seed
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
	task *store.Task
	bad  *components.SeedError
	err  error
}

var errEnoughSeeds = errors.New("a limit is reached, so no more seeds are needed")

func readSeeds(ctx context.Context, pipe *pipeline.Pipeline, source components.Seeds, tally *store.Tally, steady, sameFirst bool) *seedQueue {
	ctx, cancel := context.WithCancelCause(ctx)
	q := &seedQueue{tally: tally, steady: steady, sameFirst: sameFirst, incoming: make(chan seed, 1024), cancel: cancel, arrived: time.Now()}
	send := func(s seed) bool {
		select {
		case q.incoming <- s:
		case <-ctx.Done():
		}
		return ctx.Err() == nil
	}
	go func() {
		err := fault.ErrExited
		defer func() {
			if err != nil && ctx.Err() == nil {
				send(seed{err: err})
			}
			cause := context.Cause(ctx)
			q.cancelled.Store(cause != nil && !errors.Is(cause, scheduler.ErrTimeUp) && !errors.Is(cause, errEnoughSeeds))
			close(q.incoming)
		}()
		err = fault.Guard(func() error {
			for task, err := range pipe.Seeds(ctx, source) {
				bad, isBad := errors.AsType[*components.SeedError](err)
				if err != nil && !isBad {
					return err
				}
				if ctx.Err() != nil || !send(seed{task: task, bad: bad}) {
					break
				}
			}
			return nil
		})
	}()
	return q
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
	q.received = nil
	if len(received) == 0 || q.err != nil {
		return batch
	}
	for _, s := range received {
		if s.bad != nil {
			batch.BadSeeds = append(batch.BadSeeds, store.Fault{Stage: store.StageSeed, URL: s.bad.Where, Cause: s.bad.Err.Error(), Err: s.bad.Err})
		} else {
			batch.Seeds = append(batch.Seeds, s.task)
		}
	}
	if first := q.tally.FirstSeed; q.sameFirst && q.read == 0 && first != "" && len(batch.Seeds) > 0 && batch.Seeds[0].Key != first {
		q.ended, q.err = true, fmt.Errorf("it began at %s: %w", first, store.ErrOtherJob)
		return &store.Batch{}
	}
	q.read += int64(len(received))
	batch.SeedsRead = q.read
	return batch
}

// gather receives up to n seeds. It waits a moment for the first ones, so that
// seeds which come promptly are queued before any link can take their place.
func (q *seedQueue) gather(n int) {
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
func (q *seedQueue) catchingUp() bool { return q.read < q.tally.Seeds && !q.ended }

// complete reports whether every seed that is needed has been read.
func (q *seedQueue) complete() bool { return q.ended && q.err == nil && !q.cancelled.Load() }

// stop gives up the seeds that are not yet read.
func (q *seedQueue) stop() {
	q.ended = true
	q.cancel(errEnoughSeeds)
}

// close waits for the goroutine.
func (q *seedQueue) close() {
	q.cancel(nil)
	for range q.incoming { // draining
	}
}
