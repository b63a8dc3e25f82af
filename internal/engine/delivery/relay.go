package delivery

import (
	"context"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/checks"
	"github.com/trawl/trawl/internal/engine/store"
)

// A SharedLog is a store to which several processes commit.
type SharedLog interface {
	store.Store
	// Exclusively brings the run's Tally up to date and calls f, in one process
	// at a time. Unless wait is set, it does nothing while another is in it.
	Exclusively(ctx context.Context, wait bool, f func() error) error
}

// A Relay is the receiver of RunAndSave on a [SharedLog]. Items come from every
// process, so it feeds the persister from the log alone: as the job goes, if
// all its outputs can say how many they hold, and otherwise at the end. The
// persister may be nil.
type Relay[U any] struct {
	*Saver[U]
	Log SharedLog

	resumes bool      // all the outputs do
	fed     int64     // items that it is known to hold
	fedAt   time.Time // when that was last tried
	failed  bool      // that try did
}

// Open implements [Receiver].
func (r *Relay[U]) Open(ctx context.Context, st store.Store, run *store.Run, canFail func() bool) error {
	if components.IsNil(r.Persister) {
		r.Persister = discard[U]{}
	}
	r.resumes = len(resumers(r.Persister)) == len(components.LayersOf(r.Persister).Innermost())
	// Processes that open one database together would race to make its tables.
	return r.exclusively(ctx, func() error { return r.openOutputs(ctx, st, run, canFail) })
}

// exclusively calls f, and in one process at a time if they may share an output.
func (r *Relay[U]) exclusively(ctx context.Context, f func() error) error {
	if KeepsItems(r.Persister) || KeepsItems(r.Changes) {
		return r.Log.Exclusively(ctx, true, f)
	}
	return f()
}

// Deliver implements [Receiver].
func (r *Relay[U]) Deliver(ctx context.Context, _ *store.Receipt) error {
	r.withheld = r.withheld && r.canFail()
	if !r.resumes || r.withheld || r.fed >= r.run.Tally.Items || time.Since(r.fedAt) < max(feedEvery, r.BatchAge) || ctx.Err() != nil {
		return nil
	}
	err := r.Log.Exclusively(ctx, false, func() error {
		if err := r.catchUp(ctx); err != nil {
			return err
		}
		r.fed = r.run.Tally.Items
		return nil
	})
	r.fedAt = time.Now()
	// A database refuses the write of a process that was frozen in its turn,
	// so only a second failure in a row counts.
	again := r.failed
	r.failed = err != nil
	if again && ctx.Err() == nil {
		return err
	}
	return nil
}

// Finish implements [Receiver].
func (r *Relay[U]) Finish(ctx context.Context, verdict *checks.Verdict, good bool) (changes int, err error) {
	_, nowhere := r.Persister.(discard[U])
	err = r.exclusively(ctx, func() (err error) {
		if !nowhere && !r.withheld {
			if err := r.catchUp(ctx); err != nil {
				return err
			}
		}
		if err := r.resumeChanges(ctx); err != nil {
			return err
		}
		changes, err = r.Saver.Finish(ctx, verdict, good)
		return err
	})
	return changes, err
}

// resumeChanges leaves out the changes that another process has given the same database.
func (r *Relay[U]) resumeChanges(ctx context.Context) error {
	resumer, ok := components.Find[components.Resumer](r.Changes)
	if !ok {
		return nil
	}
	held, err := resumer.Resume(ctx, r.run.ID+" changes")
	r.Changes = &skipping{next: r.Changes, skip: held}
	return err
}

// skipping passes on all but the first few records.
type skipping struct {
	next components.Persister[components.Record]
	skip int64
}

func (s *skipping) Persist(ctx context.Context, records []components.Record) error {
	n := min(s.skip, int64(len(records)))
	s.skip -= n
	if n == int64(len(records)) {
		return nil
	}
	return s.next.Persist(ctx, records[n:])
}

// discard stands for the persister of a process whose items stay in the log.
type discard[U any] struct{}

func (discard[U]) Persist(context.Context, []U) error { return nil }
func (discard[U]) Provisional() bool                  { return true }
