package engine

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/checks"
	"github.com/trawl/trawl/internal/engine/delivery"
	"github.com/trawl/trawl/internal/engine/store"
)

// run is one call of Run, Stream or RunAndSave: it opens the store, the sink
// and the components, crawls, judges the run, and closes them again.
func (c *Crawler[U]) run(ctx context.Context, seeds components.Seeds, sink delivery.Sink) (report *trawl.Report, err error) {
	report = &trawl.Report{}
	if seeds == nil {
		return report, errors.New("the seeds are nil")
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	control := &control{log: c.opts.Logger, stop: stop}
	ctx = crawl.With(crawl.Detach(ctx), control) // the caller may be a component of another crawl
	closing := func(end func() error) { err = errors.Join(err, end()) }
	defer func() { report.Warnings = control.allWarnings() }()

	st := c.opts.Store
	if st == nil {
		st = store.NewMemory()
	}
	run, err := st.Open(ctx, c.job())
	if err != nil {
		return report, err
	}
	defer closing(st.Close)
	defer fillReport(report, run)
	events := events{observer: c.opts.Observer, log: c.opts.Logger, run: run}
	events.started()

	checks := checks.Config{Require: c.opts.Require, MinItems: c.opts.MinItems, Accept: c.opts.Accept, Job: c.opts.Job}
	defer closing(sink.Close)
	if err := sink.Open(ctx, st, run, checks.CanFail(run)); err != nil {
		return report, err
	}
	if err := c.openComponents(ctx); err != nil {
		return report, err
	}
	defer closing(c.closeComponents)

	loop := &loop{opts: &c.opts, order: c.order, tally: run.Tally, deliver: func(receipt *store.Receipt) error {
		events.committed(receipt)
		return sink.Deliver(ctx, receipt)
	}}
	if err := loop.crawl(ctx, st, &c.pipeline, control, seeds); err != nil {
		return report, err
	}

	fillReport(report, run)
	report.FailedChecks = checks.Failures(run)
	verdict := delivery.Verdict{Passed: len(report.FailedChecks) == 0}
	verdict.Good = verdict.Passed && report.Items > 0 && report.Done > report.Failed
	if report.Changes, err = sink.Finish(ctx, verdict); err != nil {
		return report, err
	}
	report.Good = verdict.Good
	return report, errors.Join(st.Finish(context.WithoutCancel(ctx), report.Good), checksError(report))
}

func (c *Crawler[U]) job() store.Job {
	return store.Job{
		Name: c.opts.Job, Version: c.opts.Version, ItemType: c.codec.Shape,
		Fresh: c.opts.Fresh, RetryFailed: c.opts.RetryFailed, Accept: c.opts.Accept,
		CountSites: c.opts.MaxPagesPerSite > 0, Rewritten: !delivery.KeepsItems(c.persister),
	}
}

// control answers package crawl for what concerns the whole run.
type control struct {
	crawl.NoEngine
	log  *slog.Logger
	stop context.CancelCauseFunc

	mu       sync.Mutex
	warnings []string
}

func (c *control) Running() bool { return true }

func (c *control) Stop(err error) { c.stop(err) }

func (c *control) Warn(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Contains(c.warnings, message) {
		return
	}
	c.log.Warn(message)
	if len(c.warnings) < store.MaxSamples {
		c.warnings = append(c.warnings, message)
	}
}

func (c *control) allWarnings() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.warnings)
}
