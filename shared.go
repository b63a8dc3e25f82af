package trawl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/trawl/trawl/internal/engine"
	"github.com/trawl/trawl/internal/layers"
	"github.com/trawl/trawl/internal/store"
)

// checkShared refuses what cannot hold across the workers of a shared store.
func (o *Options) checkShared(cfg *engine.Config) error {
	errs := []error{layers.Of(o.Store).Check()}
	if cfg.Order != engine.AsFinished {
		errs = append(errs, errors.New("a cluster cannot keep pages in order; use the Pool crawler"))
	}
	if o.RetryFailed {
		errs = append(errs, errors.New("a cluster cannot retry a run's failures; run the job anew, or on one machine"))
	}
	if slices.ContainsFunc(cfg.Layers, func(layer any) bool { _, ok := layer.(interface{ Downloads() }); return ok }) {
		errs = append(errs, engine.ErrSharedDownload)
	}
	return errors.Join(errs...)
}

// terms returns the settings that decide which pages are fetched, and how fast.
func (o *Options) terms(cfg *engine.Config) store.Terms {
	return store.Terms{
		Delay: cfg.Delay, MaxPages: cfg.MaxPages, MaxPagesPerSite: cfg.MaxPagesPerSite,
		Settings: map[string]string{
			"delay":                    cfg.Delay.String(),
			"requests per host":        fmt.Sprint(cfg.PerHost),
			"ignoring of robots.txt":   fmt.Sprint(cfg.IgnoreRobots),
			"scope":                    fmt.Sprintf("%q", o.Scope),
			"allow patterns":           fmt.Sprintf("%q", o.Allow),
			"deny patterns":            fmt.Sprintf("%q", slices.Concat(o.Deny, o.Block)),
			"ignored parameters":       fmt.Sprintf("%q", o.IgnoreParams),
			"dropping of queries":      fmt.Sprint(o.DropQuery),
			"limit on pages":           fmt.Sprint(cfg.MaxPages),
			"limit on pages per site":  fmt.Sprint(cfg.MaxPagesPerSite),
			"limit on depth":           fmt.Sprint(cfg.MaxDepth),
			"limit on directory depth": fmt.Sprint(cfg.Rules.MaxDirectory),
			"limit on time":            cfg.MaxTime.String(),
		},
	}
}

// feedEvery is how often a relay looks at the log.
const feedEvery = 100 * time.Millisecond

// A relay is the sink of RunAndSave on a shared store. Items come from every
// worker, so it feeds the persister from the log alone: a database as the job
// goes, by one worker at a time, and anything else at the end.
type relay[U any] struct {
	saver[U]
	shared store.Shared
	live   bool      // the persister is fed as the job goes
	fed    int64     // items that it is known to hold
	fedAt  time.Time // when the log was last looked at
}

func (r *relay[U]) open(ctx context.Context, st store.Store, run *store.Run) error {
	if err := r.openOutputs(ctx, st, run); err != nil {
		return err
	}
	r.live = !r.withheld && len(r.opened) > 0 && !slices.ContainsFunc(r.opened, func(layer any) bool {
		return len(layers.Of(layer)) == 1 && !writesForGood(layer)
	})
	return nil
}

func (r *relay[U]) deliver(ctx context.Context, _ []*store.Page) error {
	if !r.live || r.fed >= r.run.Tally.Items || time.Since(r.fedAt) < feedEvery || ctx.Err() != nil {
		return nil
	}
	leads, err := r.shared.Lead(ctx)
	if leads {
		err = r.feed(ctx)
	}
	r.fedAt = time.Now()
	if ctx.Err() != nil {
		return nil // the next leader goes on from what the database holds
	}
	return err
}

// feed gives a database the items that it lacks. It refuses a write if another
// has come between, as happens around a leader that was frozen; that is no
// failure.
func (r *relay[U]) feed(ctx context.Context) error {
	held, err := r.held(ctx)
	for err == nil {
		if r.fed, err = r.replay(ctx, held); err == nil {
			return nil
		}
		if now, unknown := r.held(ctx); unknown == nil && now > r.fed {
			held, err = now, nil
		}
	}
	return err
}

func (r *relay[U]) finish(ctx context.Context, report *Report) error {
	if len(r.opened) == 0 || r.withheld && len(report.FailedChecks) > 0 {
		return nil
	}
	if writesForGood(r.persister) {
		if err := r.awaitLead(ctx); err != nil {
			return err
		}
	}
	feed := r.catchUp
	if r.live {
		feed = r.feed
	}
	if err := feed(ctx); err != nil || !report.Good {
		return err
	}
	return r.opened.Commit(ctx)
}

func (r *relay[U]) awaitLead(ctx context.Context) error {
	for {
		if leads, err := r.shared.Lead(ctx); leads || err != nil {
			return err
		}
		select {
		case <-time.After(feedEvery):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
