package trawl

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
)

var (
	// ErrPagesFailed says that the crawl finished, but some pages, items or
	// downloads failed, or that its data is in doubt. The Report lists them.
	ErrPagesFailed = errors.New("some pages failed")
	// ErrCheckFailed says that the crawl finished, but its data failed a check.
	ErrCheckFailed = errors.New("a check on the data failed")
)

// A Report says what became of a run, the part before a resume included.
// Its lists hold the first 100 examples; a store has them all.
type Report struct {
	Totals
	Took time.Duration // since Began

	SkippedBy map[string]int    // by reason
	FailedBy  map[string]int    // by reason
	SkippedAt map[string]string // by reason: the first URL
	Counts    map[string]int    // what components counted with crawl.Count

	Dropped     int // items that a processor discarded, duplicates included
	FailedItems int // on pages that are done
	FailedFiles int // downloads
	CutShort    int // listings that were not read whole
	Retries     int
	Known       int // items that an earlier run got, in an incremental job
	Unchanged   int // pages whose items and links came from the last run
	Changes     int // records given to Options.Changes

	Failures     []*PageError
	BrokenLinks  []BrokenLink
	Fields       []FillRate
	Unmatched    []string // selectors that matched nothing in the whole run
	Warnings     []string
	FailedChecks []string // each kept an output from being replaced
	Doubts       []string // what is wrong with the data, but kept none from that

	// Unknown counts the last good run's items that were neither seen again nor
	// found to be gone. A store lists them.
	Unknown int
	// KeptSites are the sites whose run was bad, and whose earlier files stay
	// while those of the other sites are replaced.
	KeptSites []string

	// Unfetched hands back all the seeds that a crawl which stopped early had
	// taken and not finished with, unless a store has them.
	Unfetched []*components.Request

	// Good says that the crawl reached its end with items, more pages done than
	// failed, and its checks passed, at least for the sites
	// that are not among KeptSites. Only then is the persister committed.
	Good bool
}

// Totals counts a run's requests by outcome. Each has exactly one, however
// many attempts and redirects it took.
type Totals struct {
	Began   time.Time
	Resumed bool

	Done    int // parsed, and their items handed on
	Skipped int // discovered but not fetched: seen, out of scope, a limit and so on
	Broken  int // discovered links that answered 404 or 410
	Failed  int // all others
	Queued  int // still without an outcome

	Items int
	Bytes int64 // of decoded bodies
}

// A BrokenLink is a link that answered 404 or 410, and the page that has it.
type BrokenLink struct {
	URL, Referer string
}

// A FillRate says how many of a route's items have a value for a field.
type FillRate struct {
	Route, Field  string
	Filled, Items int
	EmptyAt       string // a page where it has none
}

// A PageError is the failure of a page, or of an item or download on it.
type PageError struct {
	Stage string // seed, queue, send, parse, process or download
	URL   string
	Err   error
	Stack string // if a component panicked
}

func (e *PageError) Error() string { return fmt.Sprintf("%s %s: %v", e.Stage, e.URL, e.Err) }

func (e *PageError) Unwrap() error { return e.Err }

// String sums the run up in one line.
func (r *Report) String() string {
	line := fmt.Sprintf("%d items from %d pages in %s: %d failed, %d broken links, %d skipped",
		r.Items, r.Done, r.Took.Round(time.Millisecond), r.Failed, r.Broken, r.Skipped)
	if n := r.FailedItems + r.FailedFiles + r.CutShort; n > 0 {
		line += fmt.Sprintf("; %d errors on pages that are done", n)
	}
	if len(r.Unmatched) > 0 {
		line += "; matched nothing: " + strings.Join(r.Unmatched, ", ")
	}
	if !r.Good {
		line += "; not a good run, so no output is replaced"
	}
	return line
}
