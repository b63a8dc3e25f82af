package components

import "context"

// A Rewinder is a persister that can start over before its Commit. In a job with
// a store, the crawl may then give it the run's items again, with corrections:
// without those of a site that had a bad run, or with another of two items that
// share a key. Each wrapper around it must be a Rewinder or a [Resumer] too.
type Rewinder interface {
	// CanRewind is asked once the persister is open.
	CanRewind() bool
	// Rewind forgets the items that it has been given in this run.
	Rewind(ctx context.Context) error
}

// A SitePersister is a [Rewinder] that may keep each site's items apart. If
// BySite is true, a site that it is given no items of keeps its earlier output,
// so one site's bad run need not hold back the others.
type SitePersister interface {
	BySite() bool
}

// A GoneListener is a persister that wants to know which items of the last good
// run are gone, since it leaves earlier output in place. In a good run of a job
// with a store, Gone gets them before Commit, with their origins as in Persist.
type GoneListener interface {
	Gone(ctx context.Context, items []Record) error
}
