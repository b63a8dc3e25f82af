// Package seedqueue reads a crawl's seeds a little ahead of need, and makes
// batches of them for a store.
package seedqueue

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

// A Queue reads the seeds on a goroutine of its own. One other goroutine calls
// all its methods, Start first and Close last.
type Queue struct {
	Tally     *store.Tally // the run's
	Live      *atomic.Bool // the source gives each seed only once
	Steady    bool         // wait long for each seed, so that a busy machine cannot change the order
	SameFirst bool         // refuse to resume a run that began with another seed

	incoming chan pipeline.Seed
	credits  chan struct{} // each lets a live source be asked for one more seed
	cancel   context.CancelCauseFunc

	// The goroutine sets these before it closes the channel.
	failure   error       // of the source
	cancelled atomic.Bool // a cancel, not the source or a limit, ended the seeds

	received []pipeline.Seed
	arrived  time.Time // when the last one did
	read     int64     // seeds given to the store
	queued   int64     // seeds in the store's queue, roughly
	ended    bool
	err      error
}

var errEnoughSeeds = errors.New("a limit is reached, so no more seeds are needed")

// Start begins reading. Every seed that the source gives is sent on, even once
// ctx has ended, so that none is lost.
func (q *Queue) Start(ctx context.Context, pipe *pipeline.Pipeline, source components.Seeds) {
	const ahead = 1024
	ctx, q.cancel = context.WithCancelCause(ctx)
	q.incoming, q.credits, q.arrived = make(chan pipeline.Seed, ahead), make(chan struct{}, ahead), time.Now()
	go func() {
		err := fault.ErrExited
		defer func() {
			if err != nil && ctx.Err() == nil {
				q.failure = fmt.Errorf("read seeds: %w", err)
			}
			cause := context.Cause(ctx)
			q.cancelled.Store(cause != nil && !errors.Is(cause, scheduler.ErrTimeUp) && !errors.Is(cause, errEnoughSeeds))
			close(q.incoming)
		}()
		err = fault.Guard(func() error {
			return pipe.ReadSeeds(ctx, source, func(s pipeline.Seed) bool { return q.send(ctx, s) })
		})
	}()
}

// send passes a seed on, and reports whether to read another.
func (q *Queue) send(ctx context.Context, s pipeline.Seed) bool {
	if s.Bad != nil && ctx.Err() != nil { // perhaps only because of the cancel
		return false
	}
	q.incoming <- s
	if q.Live.Load() {
		select {
		case <-q.credits:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// Channel returns the channel to wait on for seeds, or nil if none are wanted.
func (q *Queue) Channel(wanted bool) <-chan pipeline.Seed {
	if !wanted || q.ended {
		return nil
	}
	return q.incoming
}

// Receive takes what came from the channel.
func (q *Queue) Receive(s pipeline.Seed, ok bool) {
	if !ok {
		q.ended, q.err = true, q.failure
		return
	}
	q.received = append(q.received, s)
	q.arrived = time.Now()
}

// Next returns a batch of about n seeds, or of what there is.
func (q *Queue) Next(n int) *store.Batch {
	q.gather(n)
	received, batch := q.received, &store.Batch{}
	if len(received) == 0 || q.err != nil {
		return batch
	}
	q.received = nil
	for _, s := range received {
		if s.Bad != nil {
			batch.AddBadSeed(s.Bad)
		} else {
			batch.Seeds = append(batch.Seeds, s.Task)
		}
	}
	if first := q.Tally.FirstSeed; q.SameFirst && !q.Live.Load() && q.read == 0 && first != "" && len(batch.Seeds) > 0 && batch.Seeds[0].Key != first {
		q.ended, q.err = true, fmt.Errorf("it began at %s: %w", first, store.ErrOtherJob)
		return &store.Batch{}
	}
	q.read = received[len(received)-1].Number + 1
	batch.SeedsRead = q.read
	return batch
}

// gather receives up to n seeds. It waits a moment for the first ones, so that
// seeds which come promptly are queued before any link can take their place.
func (q *Queue) gather(n int) {
	if q.Live.Load() {
		for range min(n, cap(q.credits)) - len(q.received) - len(q.incoming) - len(q.credits) {
			q.credits <- struct{}{}
		}
	}
	var deadline <-chan struct{}
	if n > 0 && !q.ended && (q.read == 0 || q.Steady) {
		wait := 100 * time.Millisecond
		if q.Steady {
			wait = time.Second
		}
		limit, cancel := context.WithDeadline(context.Background(), q.arrived.Add(wait))
		defer cancel()
		deadline = limit.Done()
	}
	for len(q.received) < n && !q.ended {
		select {
		case s, ok := <-q.incoming:
			q.Receive(s, ok)
			continue
		default:
		}
		if deadline == nil {
			return
		}
		select {
		case s, ok := <-q.incoming:
			q.Receive(s, ok)
		case <-deadline:
			return
		}
	}
}

// Committed counts the seeds that a commit queued or ended.
func (q *Queue) Committed(receipt *store.Receipt) {
	q.queued += int64(len(receipt.Seeds.Queued))
	for _, r := range receipt.Results {
		if task := r.Result.Task; task.Request.Depth == 0 && task.Hops == 0 {
			q.queued = max(q.queued-1, 0)
		}
	}
}

// Read returns how many seeds were put in batches.
func (q *Queue) Read() int64 { return q.read }

// Queued returns roughly how many seeds the store's queue has.
func (q *Queue) Queued() int64 { return q.queued }

// Err returns the error that has ended the seeds, and must end the crawl.
func (q *Queue) Err() error { return q.err }

// Cancel ends the source's context, before the seeds are complete.
func (q *Queue) Cancel() { q.cancel(nil) }

// CatchingUp reports whether an earlier process read seeds that this one has not.
func (q *Queue) CatchingUp() bool { return q.read < q.Tally.Seeds && !q.ended && !q.Live.Load() }

// Complete reports whether every seed that is needed has been read.
func (q *Queue) Complete() bool { return q.ended && q.err == nil && !q.cancelled.Load() }

// Stop gives up the seeds that are not yet read.
func (q *Queue) Stop() {
	q.ended = true
	q.cancel(errEnoughSeeds)
}

// Close waits for the goroutine, whose context must have ended, and receives what it had read.
func (q *Queue) Close() {
	for s := range q.incoming {
		q.received = append(q.received, s)
	}
}

// Uncommitted returns the seeds that were received and never put in a batch.
func (q *Queue) Uncommitted() (tasks []*store.Task) {
	for _, s := range q.received {
		if s.Task != nil {
			tasks = append(tasks, s.Task)
		}
	}
	return tasks
}
