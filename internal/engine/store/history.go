package store

import (
	"context"
	"iter"
)

// A History is a Store that keeps a log of its runs, by which package checks
// judges a run and lists its changes.
type History interface {
	Store

	// Logs returns what is kept of the current run so far, and of the last good
	// one, which is nil if Run.Last is. Their iterators read under ctx.
	Logs(ctx context.Context) (current, last *Log)
	// SetNotes replaces the current run's notes, all or nothing. A note is
	// valid only until the next is asked for, and notes does not call the store.
	SetNotes(ctx context.Context, notes iter.Seq2[[]byte, error]) error
}

// A Log is one run as a History was given it, in the same order. Its iterators
// can be read many times, but each is read to its end, or stopped, before the
// store is used again. An entry or a note may be overwritten by the next.
type Log struct {
	Run *SavedRun
	// Entries are the [Entries] of the run's commits, in the same order as its
	// items. Job.RetryFailed takes out those of the pages that it queues again.
	Entries iter.Seq2[*Entry, error]
	Items   iter.Seq2[Logged, error]
	Notes   iter.Seq2[[]byte, error]
}
