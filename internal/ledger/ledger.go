// Package ledger holds the shapes in which a store shows a run to its users.
package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/store"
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

// Summarise returns the totals of a run, which is unfinished if ended is zero.
func Summarise(id string, began, ended time.Time, good bool, t *store.Tally) Run {
	s := Run{
		ID: id, State: Unfinished, Began: began, Ended: ended,
		Seeds: t.Seeds, Queued: t.Queued, Done: t.Done, Broken: t.Broken,
		Items: t.Items, Dropped: t.Dropped, Duplicates: t.Duplicates,
		FailedItems: t.FailedItems, FailedDownloads: t.FailedFiles,
		Retries: t.Retries, Reused: t.Reused, Bytes: t.Bytes,
		Reasons: []Reason{}, Fields: []FieldFill{}, Unmatched: []string{},
	}
	if good {
		s.State = Good
	} else if !ended.IsZero() {
		s.State = Rejected
	}
	for reason, n := range t.Failed {
		s.Failed += n
		s.Reasons = append(s.Reasons, Reason{"failed", reason, n, ""})
	}
	for reason, n := range t.Skipped {
		s.Skipped += n
		s.Reasons = append(s.Reasons, Reason{"skipped", reason, n, t.Examples[reason]})
	}
	slices.SortFunc(s.Reasons, func(a, b Reason) int {
		return cmp.Or(cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Reason, b.Reason))
	})
	for _, name := range slices.Sorted(maps.Keys(t.Routes)) {
		route := t.Routes[name]
		for _, f := range route.Fields {
			s.Fields = append(s.Fields, FieldFill{name, f.Name, f.Filled, route.Items, float64(f.Filled) / float64(route.Items), f.EmptyAt})
		}
	}
	for _, selector := range slices.Sorted(maps.Keys(t.Matched)) {
		if !t.Matched[selector] {
			s.Unmatched = append(s.Unmatched, selector)
		}
	}
	return s
}
