// Package ledger has the types in which a store tells what became of a run. To
// read them, use OpenLedger in package sqlite or postgres.
package ledger

import (
	"time"

	"github.com/trawl/trawl/components"
)

// An Item is a logged item and its origin.
type Item struct {
	Record components.Record `json:"record"`
	URL    string            `json:"url"`  // of its page
	Site   string            `json:"site"` // its seed's host, without "www."
}

// A State says how far a run has come.
type State string

// The states.
const (
	Unfinished State = "unfinished" // the job's next start resumes it
	Good       State = "good"       // finished, and what the next run compares itself with
	Rejected   State = "rejected"   // finished, but its output was not good
)

// A Run is the totals of one pass over a job.
type Run struct {
	ID    string    `json:"id"`
	State State     `json:"state"`
	Began time.Time `json:"began"`
	Ended time.Time `json:"ended,omitzero"`

	Seeds   int64    `json:"seeds"`
	Queued  int64    `json:"queued"` // requests with no outcome yet
	Done    int64    `json:"done"`
	Skipped int64    `json:"skipped"`
	Broken  int64    `json:"broken"`
	Failed  int64    `json:"failed"`
	Reasons []Reason `json:"reasons"` // of failures and then of skips, the commonest first

	Items           int64 `json:"items"`
	Dropped         int64 `json:"dropped"`
	Duplicates      int64 `json:"duplicates"`
	FailedItems     int64 `json:"failed_items"`
	FailedDownloads int64 `json:"failed_downloads"`
	Retries         int64 `json:"retries"`
	Reused          int64 `json:"reused"` // pages that answered 304
	Bytes           int64 `json:"bytes"`

	Fields    []FieldFill `json:"fields"`    // by route, and then in the items' order
	Unmatched []string    `json:"unmatched"` // selectors that matched nothing
}

// A Reason counts the requests that failed, or were skipped, for one reason.
type Reason struct {
	Outcome string `json:"outcome"` // "failed" or "skipped"
	Reason  string `json:"reason"`
	Count   int64  `json:"count"`
	Example string `json:"example,omitempty"` // the first URL that was skipped
}

// A FieldFill says how many of a route's items have a value for a field.
type FieldFill struct {
	Route   string  `json:"route,omitempty"`
	Name    string  `json:"name"`
	Filled  int64   `json:"filled"`
	Items   int64   `json:"items"`
	Rate    float64 `json:"rate"`               // from 0 to 1
	EmptyAt string  `json:"empty_at,omitempty"` // a page on which it had none
}

// A Failure is a page that failed, or an item or a download of a page that was done.
type Failure struct {
	Of       string `json:"of"` // "page", "item", "download" or "listing"
	URL      string `json:"url"`
	Site     string `json:"site"`
	Referer  string `json:"referer,omitempty"` // the page that led to it
	Stage    string `json:"stage"`
	Reason   string `json:"reason,omitempty"` // of a page, as its run counts it
	Cause    string `json:"cause"`
	Status   int    `json:"status,omitempty"`
	Attempts int    `json:"attempts,omitempty"`
	Stack    string `json:"stack,omitempty"` // of a panic
}

// A BrokenLink is a link that answered 404 or 410.
type BrokenLink struct {
	URL            string `json:"url"`
	RedirectedFrom string `json:"redirected_from,omitempty"` // the link as the page has it, if redirects led to URL
	Referer        string `json:"referer"`                   // the first page that was found to link to it
	Status         int    `json:"status"`
}

// A Site counts what came of the seeds on one host. Skipped leaves out links
// that were seen before.
type Site struct {
	Name    string `json:"name"` // the host, without "www."
	Done    int64  `json:"done"`
	Skipped int64  `json:"skipped"`
	Broken  int64  `json:"broken"`
	Failed  int64  `json:"failed"`
	Items   int64  `json:"items"`
}

// A Period counts what was committed in a span of time.
type Period struct {
	Start   time.Time `json:"start"`
	Seconds float64   `json:"seconds"` // its length
	Pages   int64     `json:"pages"`   // done, broken or failed; a page retried later counts again
	Faulty  int64     `json:"faulty"`  // pages with a failure of any kind
	Items   int64     `json:"items"`
	Bytes   int64     `json:"bytes"`
}

// A Step is what came of one request.
type Step struct {
	URL     string `json:"url"`
	Method  string `json:"method,omitempty"`
	Label   string `json:"label,omitempty"`
	Referer string `json:"referer,omitempty"` // the page that led to it
	Depth   int    `json:"depth"`
	// Outcome is "done", "skipped", "broken", "failed", "redirected" or, if there
	// is none yet, "queued".
	Outcome  string    `json:"outcome"`
	Reason   string    `json:"reason,omitempty"` // of a skip or a failure
	MovedTo  string    `json:"moved_to,omitempty"`
	Status   int       `json:"status,omitempty"`
	Attempts int       `json:"attempts,omitempty"`
	Seconds  float64   `json:"seconds,omitempty"`
	Items    int       `json:"items"`
	Failures []Failure `json:"failures,omitempty"`
}

// Findings are what the checks found wrong with a finished run.
type Findings struct {
	FailedChecks []string `json:"failed_checks,omitempty"` // each kept an output from being replaced
	Doubts       []string `json:"doubts,omitempty"`        // these did not
	Unknown      int64    `json:"unknown,omitempty"`       // items
}

// An UnknownItem is an item of an earlier run that was neither seen again nor
// found to be gone.
type UnknownItem struct {
	Item Item   `json:"item"`
	Why  string `json:"why"`  // the page that may hide it, and what became of that
	Runs int    `json:"runs"` // in a row that have not seen it
}
