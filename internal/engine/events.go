package engine

import (
	"context"
	"log/slog"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/secret"
)

var outcomes = [...]trawl.Outcome{
	store.Done: trawl.Done, store.Skipped: trawl.Skipped, store.Broken: trawl.Broken,
	store.Failed: trawl.Failed, store.Redirected: trawl.Redirected,
}

// events tells the observer and the log what a run does.
type events struct {
	observer func(trawl.Event)
	log      *slog.Logger
	run      *store.Run
}

func (ev events) started() { ev.tell(trawl.Event{Outcome: trawl.Started, Totals: totals(ev.run)}) }

func (ev events) committed(receipt *store.Receipt) {
	if ev.observer == nil && !ev.log.Enabled(context.Background(), slog.LevelError) {
		return
	}
	now := totals(ev.run)
	ev.skipped(receipt.Seeds.Skipped, now)
	for _, recorded := range receipt.Results {
		r := recorded.Result
		e := trawl.Event{
			Outcome: outcomes[r.Outcome], Reason: r.Reason, URL: r.Task.Request.URL, Site: r.Task.Site,
			Status: r.Status, Attempts: r.Attempts, Bytes: r.Bytes, Items: len(recorded.Items), Took: r.Took, Totals: now,
		}
		for _, f := range r.Faults {
			e.Errors = append(e.Errors, pageError(f))
		}
		ev.tell(e)
		ev.skipped(recorded.Links.Skipped, now)
	}
}

func (ev events) skipped(tasks []*store.Task, now trawl.Totals) {
	for _, t := range tasks {
		ev.tell(trawl.Event{Outcome: trawl.Skipped, Reason: t.Skip, URL: t.Request.URL, Site: t.Site, Totals: now})
	}
}

func (ev events) tell(e trawl.Event) {
	e.URL = secret.Hide(e.URL)
	if ev.observer != nil {
		ev.observer(e)
	}
	switch e.Outcome {
	case trawl.Started:
		ev.log.Info("started", "resumed", e.Totals.Resumed, "began", e.Totals.Began)
	case trawl.Skipped:
		ev.log.Debug("skipped", "url", e.URL, "reason", e.Reason)
	default:
		if ctx := context.Background(); ev.log.Enabled(ctx, slog.LevelInfo) {
			ev.log.Info(string(e.Outcome), "url", e.URL, "status", e.Status, "attempts", e.Attempts, "items", e.Items, "took", e.Took)
		}
	}
	for _, err := range e.Errors {
		ev.log.Warn("failure", "stage", err.Stage, "url", err.URL, "cause", err.Err)
	}
}
