package trawl

import (
	"context"
	"log/slog"
	"time"

	"github.com/trawl/trawl/internal/engine/store"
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

var outcomes = [...]Outcome{store.Done: Done, store.Skipped: Skipped, store.Broken: Broken, store.Failed: Failed, store.Moved: Redirected}

// observe tells the observer and the log of a committed page or, given nil, of the start.
func (o *Options) observe(run *store.Run, p *store.Page) {
	if o.Observer == nil && !o.Logger.Enabled(context.Background(), slog.LevelError) {
		return
	}
	now := totals(run)
	if p == nil {
		o.tell(Event{Outcome: Started, Totals: now})
		return
	}
	if p.Task != nil {
		e := Event{
			Outcome: outcomes[p.Outcome], Reason: p.Reason, URL: p.Task.Request.URL, Site: p.Task.Site,
			Status: p.Status, Attempts: p.Attempts, Bytes: p.Bytes, Took: p.Took, Totals: now,
		}
		for _, item := range p.Items {
			if !item.Duplicate {
				e.Items++
			}
		}
		for _, f := range p.Faults {
			e.Errors = append(e.Errors, pageError(f))
		}
		o.tell(e)
	}
	for _, next := range p.Next {
		if next.Skip != "" && !next.Seen {
			o.tell(Event{Outcome: Skipped, Reason: next.Skip, URL: next.Request.URL, Site: next.Site, Totals: now})
		}
	}
}

func (o *Options) tell(e Event) {
	if o.Observer != nil {
		o.Observer(e)
	}
	switch e.Outcome {
	case Started:
		o.Logger.Info("started", "resumed", e.Totals.Resumed, "began", e.Totals.Began)
	case Skipped:
		o.Logger.Debug("skipped", "url", e.URL, "reason", e.Reason)
	default:
		if ctx := context.Background(); o.Logger.Enabled(ctx, slog.LevelInfo) {
			o.Logger.Info(string(e.Outcome), "url", e.URL, "status", e.Status, "attempts", e.Attempts, "items", e.Items, "took", e.Took)
		}
	}
	for _, err := range e.Errors {
		o.Logger.Warn("failure", "stage", err.Stage, "url", err.URL, "cause", err.Err)
	}
}
