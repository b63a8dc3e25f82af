package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/fault"
)

const (
	seedBatch = 1024
	// seedWindow is how many tasks the queue may have before new seeds wait.
	seedWindow = 50_000
	// seedWait is how often those who wait for seeds look again.
	seedWait = 5 * time.Millisecond
)

// A seedFeed gives the store this worker's seeds. Every worker reads them all,
// for their credentials, which are never stored. The store drops those it has seen.
type seedFeed struct {
	worker    *worker
	read      atomic.Int64
	committed atomic.Int64
	complete  atomic.Bool // every seed that is needed is committed
}

// A seed is a task, or the failure of one seed.
type seed struct {
	task *store.Task
	bad  *components.SeedError
}

func (f *seedFeed) live() bool { return f.worker.work.Live.Load() }

// await waits until this worker has read the seed with a number or, if no seed
// has credentials, the first. It reports whether the worker goes on.
func (f *seedFeed) await(number int64) bool {
	if !f.worker.latest.Load().SeedSecrets {
		number = 0
	}
	for f.read.Load() <= number && !f.complete.Load() && !f.live() {
		if !sleep(f.worker.life, seedWait) {
			return false
		}
	}
	return f.worker.life.Err() == nil
}

// needless reports whether every further task would be skipped.
func (f *seedFeed) needless() bool {
	w := f.worker
	return w.timeUp() || w.work.Finished.Load() || w.limits.reached(w.latest.Load().Tally) != ""
}

// run commits seeds until there are no more, or they are needless.
func (f *seedFeed) run() error {
	ctx, cancel := context.WithCancel(f.worker.life)
	defer cancel()
	incoming := make(chan seed, seedBatch)
	readErr := fault.ErrExited
	go func() {
		defer close(incoming)
		readErr = fault.Guard(func() error { return f.readAll(ctx, incoming) })
	}()

	var err error
	for ended := false; !ended; {
		if f.needless() || err != nil {
			cancel()
		}
		if ctx.Err() == nil && f.queueFull() {
			sleep(ctx, pollEvery)
			continue
		}
		var batch store.Batch
		batch, ended = f.gather(incoming)
		if err == nil && (ctx.Err() == nil || f.live()) { // a live seed is not given twice
			err = f.commit(batch)
		}
	}
	if readErr != nil && ctx.Err() == nil {
		return fmt.Errorf("read seeds: %w", readErr)
	}
	f.complete.Store(err == nil && f.worker.life.Err() == nil)
	return err
}

func (f *seedFeed) readAll(ctx context.Context, out chan<- seed) error {
	for s, err := range f.worker.pipeline.Seeds(ctx, f.worker.work.Seeds) {
		bad, isBad := errors.AsType[*components.SeedError](err)
		if err != nil && (!isBad || ctx.Err() != nil) {
			return err
		}
		if err := f.check(s.Task); err != nil {
			return err
		}
		f.read.Add(1)
		out <- seed{s.Task, bad}
		// What is read from a live source and not yet committed dies with the worker.
		for f.live() && f.read.Load()-f.committed.Load() >= int64(f.worker.work.Options.Concurrency) && ctx.Err() == nil {
			sleep(ctx, seedWait)
		}
		if ctx.Err() != nil {
			break
		}
	}
	return nil
}

// check refuses a seed that the other workers cannot be in step with.
func (f *seedFeed) check(task *store.Task) error {
	w := f.worker
	switch first := w.latest.Load().Tally.FirstSeed; {
	case task == nil:
	case f.live() && len(w.pipeline.SeedOf(task).Header) > len(task.Request.Header):
		return fmt.Errorf("the live seed %s has headers or a password, which other workers cannot learn; give them to the sender", task.Request.URL)
	case task.SeedNo == 0 && w.work.Options.Job == "" && first != "" && first != task.Key:
		return fmt.Errorf("it began at %s: %w", first, store.ErrOtherJob)
	}
	return nil
}

// queueFull reports whether new seeds should wait. Those that another worker
// has committed already do not, since tasks may wait for their credentials.
func (f *seedFeed) queueFull() bool {
	tally := f.worker.latest.Load().Tally
	return tally.Queued >= seedWindow && (f.live() || f.committed.Load() >= tally.Seeds)
}

// gather returns the seeds that come within a moment, so that those which come
// promptly are queued before any link can take their place.
func (f *seedFeed) gather(incoming <-chan seed) (batch store.Batch, ended bool) {
	deadline := time.After(pollEvery)
	for n := range seedBatch {
		select {
		case s, ok := <-incoming:
			switch {
			case !ok:
				return batch, true
			case s.bad != nil:
				batch.AddBadSeed(s.bad)
			default:
				batch.Seeds = append(batch.Seeds, s.task)
			}
		case <-deadline:
			return batch, false
		}
		if n == 0 && f.live() {
			deadline = time.After(seedWait)
		}
	}
	return batch, false
}

func (f *seedFeed) commit(batch store.Batch) error {
	n := int64(len(batch.Seeds) + len(batch.BadSeeds))
	if n == 0 {
		return nil
	}
	batch.SeedsRead = f.committed.Load() + n
	defer f.committed.Store(batch.SeedsRead)
	return f.worker.requests.submit(&request{batch: batch})
}
