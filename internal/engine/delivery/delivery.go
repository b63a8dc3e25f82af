// Package delivery hands a run's committed items to whoever asked for them:
// the caller of Run or Stream, or a persister.
package delivery

import (
	"context"
	"errors"

	"github.com/trawl/trawl/internal/engine/checks"
	"github.com/trawl/trawl/internal/engine/store"
)

// A Receiver is where a run's results go. Its methods are called one at a time.
type Receiver interface {
	// Open comes first. canFail reports whether the run could still fail a check.
	Open(ctx context.Context, st store.Store, run *store.Run, canFail func() bool) error
	// Deliver takes what one commit recorded. An error stops the crawl.
	Deliver(ctx context.Context, receipt *store.Receipt) error
	// Flush is called when the crawl has ended, however that was.
	Flush(ctx context.Context) error
	// Finish is called if the crawl reached its end. A good run may replace the
	// last one's output. It returns how many changes since then it has listed.
	Finish(ctx context.Context, verdict *checks.Verdict, good bool) (changes int, err error)
	// Close comes last, even if Open failed.
	Close() error
}

// ErrStopped is the error of a Func that wants no more.
var ErrStopped = errors.New("the caller stopped the crawl")

// A Func is a Receiver that gets each result, for as long as it returns true.
type Func func(store.Recorded) bool

// Deliver implements [Receiver].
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
func (Func) Finish(context.Context, *checks.Verdict, bool) (int, error) { return 0, nil }

// Close does nothing.
func (Func) Close() error { return nil }
