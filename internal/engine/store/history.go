package store

import (
	"context"
	"iter"
)

// A History is a Store that keeps a log of its runs, by which package checks
// judges a run and lists its changes. All that it gives back is what it was
// given, in the same order.
//
// An iterator of a History is read to its end, or stopped, before another call.
type History interface {
	Store

	// Log yields the [Entries] of a run's commits. They come in the same order
	// as the run's items. Job.RetryFailed takes out those of the pages that it
	// queues again. An Entry may be overwritten by the next.
	Log(ctx context.Context, run Which) iter.Seq2[*Entry, error]
	// LastItems is [Store.Items] for the last good run.
	LastItems(ctx context.Context) iter.Seq2[Logged, error]

	// SetNotes replaces the current run's notes, all or nothing. A note is
	// valid only until the next is asked for, and notes does not call the store.
	SetNotes(ctx context.Context, notes iter.Seq2[[]byte, error]) error
	// Notes yields a run's notes. A note may be overwritten by the next.
	Notes(ctx context.Context, run Which) iter.Seq2[[]byte, error]
}

// Which names one of the runs that a History keeps.
type Which uint8

// The runs. If there has been no good run, the LastGood one is empty.
const (
	Current  Which = iota
	LastGood       // the one that Run.Last counts
)
