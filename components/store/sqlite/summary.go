package sqlite

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// A Summary holds the totals of a store's runs.
type Summary struct {
	Run  Run  `json:"run"`            // the latest
	Last *Run `json:"last,omitempty"` // the last good one before it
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

// Summary returns the totals.
func (l *Ledger) Summary() Summary {
	s := Summary{Run: l.run.summary()}
	if l.last != nil {
		s.Last = new(l.last.summary())
	}
	return s
}

func (r *run) summary() Run {
	t := r.Tally
	s := Run{
		ID: r.ID, State: Unfinished, Began: r.Began, Ended: r.Ended,
		Seeds: t.Seeds, Queued: t.Queued, Done: t.Done, Broken: t.Broken,
		Items: t.Items, Dropped: t.Dropped, Duplicates: t.Duplicates,
		FailedItems: t.FailedItems, FailedDownloads: t.FailedFiles,
		Retries: t.Retries, Reused: t.Reused, Bytes: t.Bytes,
		Reasons: []Reason{}, Fields: []FieldFill{}, Unmatched: []string{},
	}
	if r.Good {
		s.State = Good
	} else if r.finished() {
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
