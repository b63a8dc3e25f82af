package postgres

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/trawl/trawl/internal/engine/seedqueue"
	"github.com/trawl/trawl/internal/engine/store"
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
	worker   *worker
	read     atomic.Int64
	complete atomic.Bool // every seed that is needed is committed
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
func (f *seedFeed) run() (err error) {
	w := f.worker
	seeds := &seedqueue.Queue{Tally: w.latest.Load().Tally, Live: w.work.Live, SameFirst: w.work.Options.Job == ""}
	seeds.Start(w.life, w.pipeline, w.work.Seeds)
	for err == nil && w.life.Err() == nil && !seeds.Complete() {
		if f.needless() {
			seeds.Stop()
			break
		}
		err = f.step(seeds)
	}
	complete := seeds.Complete()
	seeds.Cancel()
	seeds.Close()
	if f.live() { // a live seed is not given twice
		err = errors.Join(err, f.commit(seeds.Next(0)))
	}
	f.complete.Store(complete && err == nil && w.life.Err() == nil)
	return err
}

// step commits the seeds that are wanted or, if there are none, waits a moment.
func (f *seedFeed) step(seeds *seedqueue.Queue) error {
	wanted := f.wanted()
	batch := seeds.Next(wanted)
	if seeds.Err() != nil {
		return seeds.Err()
	}
	f.read.Store(seeds.Read())
	if !batch.Empty() || seeds.Complete() {
		return f.commit(batch)
	}
	select {
	case s, ok := <-seeds.Channel(wanted > 0):
		seeds.Receive(s, ok)
	case <-time.After(pollEvery):
	case <-f.worker.life.Done():
	}
	return nil
}

// wanted returns how many seeds to read. Those that another worker has committed
// already do not wait for room, since tasks may wait for their credentials.
func (f *seedFeed) wanted() int {
	switch tally := f.worker.latest.Load().Tally; {
	case tally.Queued >= seedWindow && (f.live() || f.read.Load() >= tally.Seeds):
		return 0
	case f.live(): // what is read from it and not yet committed dies with the worker
		return f.worker.work.Options.Concurrency
	}
	return seedBatch
}

// commit commits a batch, less any live seed that other workers could not send.
func (f *seedFeed) commit(batch *store.Batch) (err error) {
	batch.Seeds = slices.DeleteFunc(batch.Seeds, func(task *store.Task) bool {
		secret := f.live() && len(f.worker.pipeline.SeedOf(task).Header) > len(task.Request.Header)
		if secret {
			err = fmt.Errorf("the live seed %s has headers or a password, which other workers cannot learn; give them to the sender", task.Request.URL)
		}
		return secret
	})
	if batch.Empty() {
		return err
	}
	req := &request{batch: *batch}
	f.worker.requests.send(req, 0)
	return errors.Join(err, <-req.done)
}
