// Package delivery hands a run's committed items to whoever asked for them:
// the caller of Run or Stream, or a persister.
package delivery

import (
	"context"
	"errors"

	"github.com/trawl/trawl/internal/engine/checks"
	"github.com/trawl/trawl/internal/engine/store"
)

// A Sink is where a run's results go. Its methods are called one at a time.
type Sink interface {
	// Open comes first. canFail reports whether the run could still fail a check.
	Open(ctx context.Context, st store.Store, run *store.Run, canFail func() bool) error
	// Deliver takes what one commit recorded. An error stops the crawl.
	Deliver(ctx context.Context, receipt *store.Receipt) error
	// Flush is called when the crawl has ended, however that was.
	Flush(ctx context.Context) error
	// Finish is called if the crawl reached its end. It returns how many
	// changes since the last run it has listed.
	Finish(ctx context.Context, verdict Verdict) (changes int, err error)
	// Close comes last, even if Open failed.
	Close() error
}

// A Verdict is how a finished run was judged.
type Verdict struct {
	Checks *checks.Verdict
	Good   bool // it passed, and may replace the last run's output
}

// ErrStopped is the error of a Func that wants no more.
var ErrStopped = errors.New("the caller stopped the crawl")

// A Func is a Sink that gets each result, for as long as it returns true.
type Func func(store.Recorded) bool

// Deliver implements [Sink].
func (each Func) Deliver(_ context.Context, receipt *store.Receipt) error {
	for _, r := range receipt.Results {
		if !each(r) {
			return ErrStopped
		}
	}
	return nil
}

// Open does nothing.
func (Func) Open(context.Context, store.Store, *store.Run, func() bool) error { return nil }

// Flush does nothing.
func (Func) Flush(context.Context) error { return nil }

// Finish does nothing.
func (Func) Finish(context.Context, Verdict) (int, error) { return 0, nil }

// Close does nothing.
func (Func) Close() error { return nil }
