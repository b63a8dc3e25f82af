// Package store defines where a job's queue, seen set, outcomes and items
// live. The engine runs on any Store; the one in this package keeps a single
// run in memory.
package store

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"github.com/trawl/trawl/components"
)

// ErrOtherJob is Open's error when the run that it would go on with was
// started under another Job.Name, Version or ItemType.
var ErrOtherJob = errors.New("the stored run was started with other seeds or fields; restore them to go on with it, or set Options.Fresh to start anew")

// A Store holds one job. Its methods are called one at a time, between Open
// and Close, and it may be opened again after Close.
//
// It keeps a queue for each host. A host is claimed, its tasks are taken, and
// when its queue is empty it is released.
type Store interface {
	// Open resumes the unfinished run or starts a new one. Tasks that were
	// taken but never committed are queued again.
	Open(ctx context.Context, job Job) (*Run, error)

	// Commit records a batch, all or nothing, and adds it to the run's Tally. It
	// sets the ID of each task that it queues, and changes nothing else in the
	// batch. After an error the store is good only for Close.
	Commit(ctx context.Context, batch *Batch) (*Receipt, error)

	// Claim returns up to n unclaimed hosts that have tasks, longest waiting first.
	Claim(ctx context.Context, n int) ([]string, error)
	// Take returns up to n of a claimed host's tasks that were not yet taken,
	// in the order of [Task.Compare]. Fewer than n means that there are no more.
	Take(ctx context.Context, host string, n int) ([]*Task, error)
	// Release gives up hosts whose taken tasks have all been committed. One
	// that has tasks, now or later, can be claimed again.
	Release(ctx context.Context, hosts []string) error

	// Queued yields every task that has no outcome yet, in any order.
	Queued(ctx context.Context) iter.Seq2[*Task, error]
	// SitePages returns how many of a site's pages were [Result.Fetched] in this run.
	// It is asked only if Job.CountSites is set.
	SitePages(ctx context.Context, site string) (int64, error)
	// Items yields the run's items in the order they were committed, without
	// the duplicates and the first skip of the rest.
	Items(ctx context.Context, skip int64) iter.Seq2[Logged, error]

	// Finish ends the run. A good one is what later runs compare themselves with.
	Finish(ctx context.Context, good bool) error
	Close() error
}

// A File is a Store that is one file. The engine keeps its log of the pages in
// flight beside it.
type File interface {
	Store
	Path() string
}

// A Job says what is being run, and how to treat what the store holds.
type Job struct {
	// Name identifies what is crawled, Version how it is read, and ItemType
	// the shape of the items. An unfinished run resumes only as
	// [SavedRun.IsOf] says. Cached pages are used only under the same Version, and only if it is set.
	Name, Version, ItemType string
	// Settings are the [Digests] of what the components say of how they read pages.
	Settings []string

	// Incremental has the run leave out what earlier good, incremental runs got.
	// A new run then keeps the marks that [CarriedMarks] names.
	Incremental bool
	FetchTimes  []string // the fields that do not tell one item from another
	MaxItems    int64    // beyond which items are dropped; 0 for any number

	Fresh       bool // drop an unfinished run
	RetryFailed bool // reopen the last run, with its failed pages queued again
	Accept      bool // if the last run ended but was not good, reopen it, to be checked again
	CountSites  bool // SitePages will be asked
	// Rewritten says that every output is written anew on a resume. No output can
	// then be ahead of the store, so the store need not sync every commit.
	Rewritten bool
}

// A Run is one pass over a job, however many processes it takes.
type Run struct {
	ID      string
	Began   time.Time
	Resumed bool
	// Tally is kept up to date by Commit.
	Tally *Tally
	// Last is the tally of the last good run, or nil.
	Last *Tally
}

// A Task is a request on its way through the queue.
type Task struct {
	ID      int64  // rises in the order of queueing; set by the store
	Key     string // equal for requests that are the same; starts with the canonical URL
	Host    string // its queue
	Request components.Request

	Site     string // its seed's host, without "www."
	Home     string // where its seed's redirects ended; empty until they have
	SeedNo   int64  // its seed's position among the seeds, from 0
	Hops     int    // redirects so far
	NoScheme bool   // a seed that had no scheme, and may fall back to http

	// Skip, if set, is why a new task is only recorded, and not queued. It
	// does not make its key seen, except to later tasks that are skipped too.
	Skip string
	// Cached is set by Take if an earlier run left a page under Key.
	Cached *CachedPage
}

// Compare returns a negative number if t is to be fetched before u.
func (t *Task) Compare(u *Task) int {
	return cmp.Or(cmp.Compare(u.Request.Priority, t.Request.Priority), cmp.Compare(t.Request.Depth, u.Request.Depth), cmp.Compare(t.ID, u.ID))
}

// A CachedPage lets a later run skip a page that has not changed. A store keeps
// it for as long as each run that meets the page gives one again.
type CachedPage struct {
	ETag, LastModified string
	Output             []byte // the page's items and links, from [AppendOutput]
}

// A Logged is an item read back from the store.
type Logged struct {
	Data      []byte
	URL, Site string
}
