package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/delivery"
	"github.com/trawl/trawl/internal/engine/driver"
	"github.com/trawl/trawl/internal/engine/inflight"
	"github.com/trawl/trawl/internal/engine/politeness"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/memory"
)

// run is one call of Run, Stream or RunAndSave: it opens the store, the receiver
// and the components, crawls, judges the run, and closes them again.
func (c *Crawler[U]) run(ctx context.Context, seeds components.Seeds, receiver delivery.Receiver) (report *trawl.Report, err error) {
	report = &trawl.Report{}
	if seeds == nil {
		return report, errors.New("the seeds are nil")
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	control := &control{log: c.opts.Logger, cancel: stop, fresh: c.opts.Fresh}
	ctx = crawl.With(crawl.WithRememberer(crawl.Detach(ctx), nil), control) // the caller may be a component of another crawl
	closing := func(end func() error) { err = errors.Join(err, end()) }
	defer func() { report.Warnings, err = control.allWarnings(), withoutSecrets(err) }()

	st := c.opts.Store
	if st == nil {
		st = store.NewMemory()
	}
	run, err := st.Open(ctx, c.job())
	if err != nil {
		return report, err
	}
	defer closing(st.Close)
	inFlight, err := openInFlight(st, run)
	if err != nil {
		return report, err
	}
	defer closing(inFlight.Close)
	defer fillReport(report, run)
	remembered := newRememberer(run)
	if c.opts.Store != nil {
		ctx = crawl.WithRememberer(ctx, remembered)
	}
	events := events{observer: c.opts.Observer, log: c.opts.Logger, run: run}
	events.started()
	warnOfAge(run, control)

	canFail := c.checksConfig().CanFail(run)
	defer closing(receiver.Close)
	if err := receiver.Open(ctx, st, run, func() bool { return canFail && !control.live.Load() }); err != nil {
		return report, err
	}
	shared, err := c.openComponents(ctx)
	if err != nil {
		return report, err
	}
	defer closing(c.closeComponents)

	inspector, err := c.newInspector(ctx, st, run)
	if err != nil {
		return report, err
	}
	hosts, robots := politeness.Parts(shared)
	work := &driver.Work{
		Options: &c.opts, Pipeline: &c.pipeline, Inspector: inspector, Seeds: seeds,
		Crawl: control, Live: &control.live, Finished: &control.finished, Stopped: &control.stopped,
		Hosts: hosts, Memory: memory.NewBudget(c.opts.MaxMemory), LimitOf: c.limitOf,
		Remember: remembered.addTo,
		Deliver: func(receipt *store.Receipt) error {
			events.committed(receipt)
			return receiver.Deliver(ctx, receipt)
		},
	}
	if d, ok := st.(driver.Driver); ok {
		err = d.Drive(ctx, work)
	} else {
		loop := &loop{work: work, opts: &c.opts, order: c.order, maxWorkers: c.maxWorkers, tally: run.Tally, inFlight: inFlight}
		report.Unfetched, err = loop.crawl(ctx, st, robots)
	}
	if err = errors.Join(err, receiver.Flush(ctx)); err != nil {
		return report, err
	}
	return report, c.finish(ctx, st, run, control, receiver, report)
}

// openInFlight returns the run's log of pages in flight, or nil if its store is no file.
func openInFlight(st store.Store, run *store.Run) (*inflight.Log, error) {
	if file, ok := st.(store.File); ok {
		return inflight.Open(file.Path()+"-inflight", run.ID)
	}
	return nil, nil
}

func (c *Crawler[U]) job() store.Job {
	settings := []string{fmt.Sprint("incremental ", c.opts.Incremental)}
	for _, layer := range c.pipeline.Wiring.Layers {
		if d, ok := layer.(components.Describer); ok {
			settings = append(settings, d.Describe()...)
		}
	}
	return store.Job{
		Name: c.opts.Job, Version: c.opts.Version, ItemType: c.codec.Shape, Settings: store.Digests(settings),
		Incremental: c.opts.Incremental, FetchTimes: c.fetchTimes(), MaxItems: int64(max(c.opts.MaxItems, 0)),
		Fresh: c.opts.Fresh, RetryFailed: c.opts.RetryFailed, Accept: c.opts.Accept,
		CountSites: c.opts.MaxPagesPerSite > 0, Rewritten: !delivery.KeepsItems(c.persister),
	}
}
