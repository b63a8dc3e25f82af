package trawl

import (
	"time"
)

// An Event tells [Options.Observer] that the run has started, or how a request
// ended. Links that were seen before have no event, and are only counted.
type Event struct {
	Outcome Outcome
	Reason  string // of a skip or a failure
	URL     string
	Site    string // the host of its seed

	Status   int
	Attempts int
	Bytes    int
	Items    int
	Took     time.Duration
	Errors   []*PageError

	Totals Totals // of the run so far
}

// An Outcome is the kind of an Event.
type Outcome string

// The outcomes. A redirected request goes on, and ends in another.
const (
	Started    Outcome = "started"
	Done       Outcome = "done"
	Skipped    Outcome = "skipped"
	Broken     Outcome = "broken link"
	Failed     Outcome = "failed"
	Redirected Outcome = "redirected"
)
