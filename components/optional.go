package components

import (
	"context"
	"iter"
	"net/netip"
)

// A Checker is a component that can report a bad setting. Check runs at
// wiring, before any request.
type Checker interface {
	Check() error
}

// An Opener is a component that prepares for a crawl. Open runs once before
// it, on inner layers first.
type Opener interface {
	Open(ctx context.Context) error
}

// A Closer is a component that cleans up after a crawl, however that ended.
// Close runs on outer layers first.
//
// A type that embeds a *sql.DB, a file or a client has that one's Close, and
// the crawler will call it. To keep it open, make it a named field.
type Closer interface {
	Close() error
}

// An OfflineSender is a sender that may answer without asking any host, as a
// replay of recorded pages does. If Offline is true its requests are not paced.
type OfflineSender interface {
	Offline() bool
}

// A Renderer is a sender that may run pages' scripts. If Renders is true, a URL
// keeps a fragment such as "#/cart" or "#!cart", and is a page of its own.
type Renderer interface {
	Renders() bool
}

// A UserAgentSender is a sender that can say which User-Agent header it sends.
// robots.txt is then read for that name as well as for "trawl".
type UserAgentSender interface {
	UserAgent() string
}

// A ResolvingSender is a sender that can say at which address it finds a host.
// Names of one registered domain share one allowance of requests, unless
// Resolve gives them different addresses. It returns the zero Addr if it cannot tell.
type ResolvingSender interface {
	Resolve(ctx context.Context, hostname string) netip.Addr
}

// A StatusAccepter is a parser that wants to see statuses other than 2xx.
type StatusAccepter interface {
	Accepts(status int) bool
}

// A FailureParser is a parser that wants to hear of its requests that failed
// for good, or were broken links. What ParseFailure returns is taken as the
// page's items and requests; the failure is reported all the same. To leave the
// request failed, it returns nothing.
type FailureParser[T any] interface {
	ParseFailure(ctx context.Context, req *Request, cause error) (Parsed[T], error)
}

// A ManyProcessor is a processor that can make any number of items of one. A
// crawler calls ProcessMany in place of Process. Each error is treated as that
// of Process, and costs one item. A wrapper must pass ProcessMany on, with
// [ProcessAll].
type ManyProcessor[T, U any] interface {
	ProcessMany(ctx context.Context, item T) iter.Seq2[U, error]
}

// ProcessAll yields all that a processor makes of an item, be it a
// [ManyProcessor] or not.
func ProcessAll[T, U any](ctx context.Context, p DataProcessor[T, U], item T) iter.Seq2[U, error] {
	if many, ok := p.(ManyProcessor[T, U]); ok {
		return many.ProcessMany(ctx, item)
	}
	return func(yield func(U, error) bool) { yield(p.Process(ctx, item)) }
}

// A Describer is a parser or a processor that can say how it makes items, in a
// line for each setting, such as a field and its selector. A stored run does
// not resume if one of its lines is gone, and a page that has not changed is
// read again unless all are the same.
type Describer interface {
	Describe() []string
}

// A FetchTimer is a parser or a processor that puts the time of the fetch into
// its items. FetchTimes names those fields, which are left out when
// items are compared: for a list of changes, and in an incremental run.
type FetchTimer interface {
	FetchTimes() []string
}

// A Committer is a persister that wants to know when its output is good.
// Commit runs before Close, on outer layers first, and only in a good run.
type Committer interface {
	Commit(ctx context.Context) error
}

// A Resumer is a persister that keeps its items when the process dies. In a job
// with a store, Resume runs after Open and says how many of the run's items the
// persister holds; it is then given the rest. Any other persister is given all
// of a resumed run's items. A cluster's worker asks again before each batch,
// since another may have added some.
type Resumer interface {
	Resume(ctx context.Context, runID string) (held int64, err error)
}

// A BatchPersister is a persister that pays for each Persist, as a database does
// for a transaction. If WantsBatches is true of all the outputs of a job with a
// store, items wait there to share a batch: ten times as long as the last Persist
// took, but no more than half a second or 4 MiB.
type BatchPersister interface {
	WantsBatches() bool
}

// A ProvisionalPersister can say that the items of a bad run do it no harm,
// typically because nothing is in place until Commit. If Provisional is true it
// gets items as they come. Any other persister is taken to be unable to take
// items back: in a run that could fail a check, it gets them once the checks
// have passed.
type ProvisionalPersister interface {
	Provisional() bool
}

// A WrittenReporter is a persister that can name the files, folders or
// databases that its last run wrote, for the command's summary.
type WrittenReporter interface {
	Written() []string
}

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
