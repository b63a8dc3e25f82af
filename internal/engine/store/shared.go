package store

import (
	"context"
	"errors"
	"time"
)

// Shared is a Store that several processes, its workers, have open at once.
// It differs from any other in these ways:
//
//   - The run's Tally counts the work of them all, and Sync updates it too.
//   - A worker holds its hosts under a lease, which lapses if it falls silent.
//   - Release also takes a host with taken tasks that were never started.
//   - Commit discards a page whose host the worker has lost, and says so by
//     setting the page's Task.Seen. It turns a page that is beyond a limit in
//     the Terms into a skip.
//   - Open joins a finished run, unless Job.Fresh is set. No memos are kept.
type Shared interface {
	Store

	// Join is Open for a worker with these terms. It is refused if the run has others.
	Join(ctx context.Context, job Job, terms Terms) (*Run, error)

	// Sync records the paces, for whoever holds those hosts next, and returns
	// what has happened since the last call.
	Sync(ctx context.Context, paces []Pace) (News, error)

	// Begin comes before any work on a task. It may have to wait, and then calls
	// idle first. It returns [ErrDeadly] for a task that must not be tried again.
	// It alone is safe to call concurrently with the other methods.
	Begin(ctx context.Context, task *Task, idle func()) error

	// Lead puts the worker in line to write to an output that all share, and
	// reports whether its turn has come. The turn lasts as long as its lease.
	Lead(ctx context.Context) (bool, error)
}

// ErrDeadly is the failure of a page that seems to kill workers.
var ErrDeadly = errors.New("every worker that tried this page died")

// The reasons for a skip that a Shared store may give by itself.
const (
	ReasonPages     = ReasonLimit + " on pages"
	ReasonSitePages = ReasonLimit + " on pages per site"
)

// Terms are what all the workers of a run must agree on. A zero limit is none.
type Terms struct {
	Delay                     time.Duration // between starts on a host
	MaxPages, MaxPagesPerSite int64
	Settings                  map[string]string // by name, for comparison only
}

// A Pace is what a worker has learnt of how soon a host may be asked.
type Pace struct {
	Host
	Delay time.Duration // between starts
}

// News is what other workers, and time, have changed for this one.
type News struct {
	// Until is when the lease runs out. No request may start after it.
	Until time.Time
	// Lapsed says that all the worker's hosts were taken from it. It can claim
	// again once it has released them.
	Lapsed bool

	Yield     []string // held hosts to release, so that other workers have their share
	Grown     []string // held hosts that have new tasks
	Unclaimed bool     // Claim would return something
}

// Knows reports whether the judge would drop the new task t, now and at any
// later time.
func (j *Judge) Knows(t *Task) bool {
	mark := j.Marks.Mark(HashKey(t.Key))
	return t.Hops == 0 && (mark&markSeen != 0 || t.Skip != "" && mark&markSkipped != 0)
}
