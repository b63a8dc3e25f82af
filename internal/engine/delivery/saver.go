package delivery

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/checks"
	"github.com/trawl/trawl/internal/engine/store"
)

const (
	// replayBatch is how many items that have waited go into one Persist.
	replayBatch = 1000
	// A database's transaction costs a sync, and a page of the key's index for
	// nearly each row unless there are many. So items that are safe in the log
	// wait for others: ten times as long as the last write took, but no longer
	// than feedEvery, and only up to feedBytes.
	feedEvery = 500 * time.Millisecond
	feedBytes = 4 << 20
	// grace is how long a persister has, once the crawl is cancelled, to save what was got.
	grace = time.Second
)

// A Saver is the receiver of RunAndSave. It feeds the persister the run's items in
// the order of the store's log: first those that it lacks, then each as it is
// committed.
type Saver[U any] struct {
	Persister components.Persister[U]
	// Decode reads an item of the log. It is nil if the store keeps none.
	Decode func(data []byte) (U, error)

	// BatchSize and BatchAge are as in trawl.Options.
	BatchSize int
	BatchAge  time.Duration

	// Changes, if not nil, gets the changes since the last good run.
	Changes components.Persister[components.Record]

	verdict *checks.Verdict // empty until Finish
	store   store.Store
	run     *store.Run
	opened  components.Layers
	wrapped []components.Resumer
	// gathers says that batches are sized for a [components.BatchPersister].
	gathers   bool
	lastWrite time.Duration // how long the last batch took
	// withheld keeps the items back until the checks have passed: in the log
	// or, with none, in waiting.
	withheld bool
	canFail  func() bool
	waiting  batch[U]
	since    time.Time // when the first of those began to wait
}

// replaySize returns how many items that have waited go into one Persist.
func (s *Saver[U]) replaySize() int { return cmp.Or(s.BatchSize, replayBatch) }

// full reports whether a batch from the log should be written.
func (s *Saver[U]) full(b *batch[U]) bool {
	if s.gathers {
		return b.bytes >= feedBytes
	}
	return len(b.items) == s.replaySize()
}

func (s *Saver[U]) hasLog() bool { return s.Decode != nil }

// Open implements [Receiver].
func (s *Saver[U]) Open(ctx context.Context, st store.Store, run *store.Run, canFail func() bool) error {
	if err := s.openOutputs(ctx, st, run, canFail); err != nil || s.withheld || !s.hasLog() {
		return err
	}
	return s.catchUp(ctx)
}

func (s *Saver[U]) openOutputs(ctx context.Context, st store.Store, run *store.Run, canFail func() bool) error {
	outputs := components.LayersOf(s.Persister, s.Changes)
	if err := outputs.Open(ctx); err != nil {
		return err
	}
	s.store, s.run, s.opened = st, run, outputs
	s.canFail, s.verdict = canFail, &checks.Verdict{}
	s.withheld = canFail() && !components.IsProvisional(s.Persister)
	if !s.hasLog() {
		return nil
	}
	for _, p := range unprotected(s.Persister) {
		crawl.Warn(ctx, fmt.Sprintf("the persister %T has no Resume method, so a resumed run gives it all its items again; "+
			"to get each once, add Resume (components.Resumer), or Provisional if it starts afresh each time", p))
	}
	s.wrapped = wrappedResumers(s.Persister)
	s.gathers = s.BatchSize == 0 && components.Every(components.LayersOf(s.Persister), components.BatchPersister.WantsBatches)
	return nil
}

// catchUp gives the persister the logged items that it does not hold.
func (s *Saver[U]) catchUp(ctx context.Context) (err error) {
	var held int64
	if r, ok := components.Find[components.Resumer](s.Persister); ok {
		if held, err = r.Resume(ctx, s.run.ID); err != nil {
			return err
		}
	}
	if logged := s.run.Tally.Items; held > logged {
		return fmt.Errorf("the output holds %d of this run's items but the store only %d; "+
			"the store was restored from a copy or lost its -wal file, so remove those items and set Options.Fresh", held, logged)
	}
	var b batch[U]
	for logged, err := range s.verdict.Replacements.Apply(s.store.Items(ctx, held), held) {
		if err != nil {
			return err
		}
		if _, kept := slices.BinarySearch(s.verdict.KeptSites, logged.Site); kept {
			continue
		}
		item, err := s.Decode(logged.Data)
		if err != nil {
			return fmt.Errorf("read a stored item: %w", err)
		}
		b.add(item, len(logged.Data), logged.URL, logged.Site)
		if s.full(&b) {
			if err := b.flush(ctx, s.Persister, len(b.items)); err != nil {
				return err
			}
		}
	}
	if err := b.flush(ctx, s.Persister, len(b.items)); err != nil {
		return err
	}
	return s.checkWrappers(ctx)
}

// checkWrappers checks that the wrappers around a database have passed on every
// item. Its count would otherwise be no place in the log, and a resume would
// double rows.
func (s *Saver[U]) checkWrappers(ctx context.Context) error {
	for _, r := range s.wrapped {
		held, err := r.Resume(ctx, s.run.ID)
		if err != nil {
			return err
		}
		if given := s.run.Tally.Items - int64(len(s.waiting.items)); held != given {
			return fmt.Errorf("persist: %T holds %d of the run's %d items; with a store its wrapper must pass on each at once, so drop items in a processor",
				r, held, given)
		}
	}
	return nil
}

// Deliver implements [Receiver].
func (s *Saver[U]) Deliver(ctx context.Context, receipt *store.Receipt) error {
	if s.withheld && !s.canFail() {
		s.withheld = false
		if s.hasLog() {
			return s.catchUp(ctx) // the receipt's items are in the log too
		}
	}
	if s.withheld && s.hasLog() {
		return nil
	}
	if len(s.waiting.items) == 0 {
		s.since = time.Now()
	}
	s.waiting.addResults(receipt.Results)
	due := len(s.waiting.items)
	switch {
	case s.BatchAge > 0 && time.Since(s.since) >= s.BatchAge:
	case s.BatchSize > 0:
		due -= due % s.BatchSize
	case s.BatchAge > 0:
		due = 0
	case s.gathers && !s.full(&s.waiting) && time.Since(s.since) < min(10*s.lastWrite, feedEvery):
		due = 0
	}
	return s.persist(ctx, due)
}

// Flush implements [Receiver].
func (s *Saver[U]) Flush(ctx context.Context) error { return s.persist(ctx, len(s.waiting.items)) }

// persist gives the persister the first n items that wait, unless they are withheld.
func (s *Saver[U]) persist(ctx context.Context, n int) error {
	if s.withheld || n == 0 {
		return nil
	}
	ctx, done := withGrace(ctx)
	defer done()
	began, size := time.Now(), cmp.Or(s.BatchSize, n)
	for ; n > 0; n -= size {
		if err := s.waiting.flush(ctx, s.Persister, min(size, n)); err != nil {
			s.waiting = batch[U]{} // nothing may follow a gap
			return err
		}
	}
	s.since, s.lastWrite = time.Now(), time.Since(began)
	return s.checkWrappers(ctx)
}

// withGrace returns a context that ends a moment after ctx does.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(grace):
			cancel()
		case <-later.Done():
		}
	})
	return later, func() {
		stop()
		cancel()
	}
}

// Close implements [Receiver].
func (s *Saver[U]) Close() error { return s.opened.Close() }
