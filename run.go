package trawl

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/codec"
	"github.com/trawl/trawl/internal/record/row"
)

// crawler is what the three crawlers share.
type crawler[U any] struct {
	opts      Options
	config    *engine.Config
	persister components.Persister[U]
	codec     codec.Codec[U] // set only with a store

	saving atomic.Bool
	mu     sync.Mutex
	calls  int // under way; they share the open components
}

func newCrawler[U any](order engine.Order, w engine.Wiring, p components.Persister[U], opts *Options) (*crawler[U], error) {
	c := &crawler[U]{opts: *cmp.Or(opts, &Options{}), persister: p}
	c.opts.Logger = cmp.Or(c.opts.Logger, slog.New(slog.DiscardHandler))
	var badOptions, badType error
	c.config, badOptions = c.opts.config(order, w)
	if c.opts.Store != nil {
		c.codec, badType = codec.For[U]()
	}

	fields := fillOf[U]()
	c.config.Encode = func(value any) (item store.Item, err error) {
		u, _ := value.(U)
		if item.Value, item.Fields = value, fields(u); c.opts.Store != nil {
			item.Data, err = c.codec.Encode(u)
		}
		return item, err
	}
	c.config.Decode = func(data []byte) (store.Item, error) {
		u, err := c.codec.Decode(data)
		return store.Item{Value: u, Fields: fields(u), Data: data}, err
	}
	return c, errors.Join(w.Layers.Check(), c.outputs().Check(), badOptions, badType)
}

// fillOf returns a function that tells which of an item's fields are filled.
// Items that are alike in that share the answer.
func fillOf[U any]() func(U) []store.Fill {
	type filler struct {
		row.Maker[U]
		last []store.Fill
	}
	idle := sync.Pool{New: func() any { return new(filler) }}
	return func(item U) []store.Fill {
		f := idle.Get().(*filler)
		defer idle.Put(f)
		f.last = store.FillOf(f.Row(item), f.last)
		return f.last
	}
}

func (c *crawler[U]) outputs() components.Layers {
	return components.LayersOf(c.persister, c.opts.Changes)
}

// enter opens the components up to the persister, unless another call has them open.
func (c *crawler[U]) enter(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.calls == 0 {
		if err := c.config.Layers.Open(ctx); err != nil {
			return err
		}
	}
	c.calls++
	return nil
}

func (c *crawler[U]) leave() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.calls--; c.calls > 0 {
		return nil
	}
	return c.config.Layers.Close()
}

// A sink is where a run's pages go.
type sink interface {
	open(ctx context.Context, st store.Store, run *store.Run) error
	deliver(ctx context.Context, pages []*store.Page) error
	// finish is called if the crawl reached its end.
	finish(ctx context.Context, report *Report) error
	close() error
}

// run is one call of Run, Stream or RunAndSave.
func (c *crawler[U]) run(ctx context.Context, seeds components.Seeds, out sink) (report *Report, err error) {
	report = &Report{}
	if seeds == nil {
		return report, errors.New("the seeds are nil")
	}
	warnings := &warnings{log: c.opts.Logger}
	ctx = crawl.OnWarning(crawl.Detach(ctx), warnings.add)
	closing := func(end func() error) { err = errors.Join(err, end()) }
	defer func() { report.Warnings = warnings.lines }()

	st, config := c.opts.Store, *c.config
	if st == nil {
		st = store.NewMemory()
	}
	run, err := c.open(ctx, st)
	if err != nil {
		return report, err
	}
	defer closing(st.Close)
	defer report.fill(run)
	c.opts.observe(run, nil)

	defer closing(out.close)
	if err := out.open(ctx, st, run); err != nil {
		return report, err
	}
	if err := c.enter(ctx); err != nil {
		return report, err
	}
	defer closing(c.leave)

	if err := engine.Crawl(ctx, &config, st, run.Tally, seeds, func(pages []*store.Page) error {
		pages = slices.DeleteFunc(slices.Clone(pages), func(p *store.Page) bool { return p.Task != nil && p.Task.Seen })
		for _, p := range pages {
			c.opts.observe(run, p)
		}
		return out.deliver(ctx, pages)
	}); err != nil {
		return report, err
	}

	report.fill(run)
	report.FailedChecks = c.opts.failedChecks(run)
	report.Good = report.Items > 0 && report.Done > report.Failed && len(report.FailedChecks) == 0
	if err := out.finish(ctx, report); err != nil {
		report.Good = false
		return report, err
	}
	return report, errors.Join(st.Finish(context.WithoutCancel(ctx), report.Good), report.checks())
}

// open opens the store, and fits config to the run that it finds.
func (c *crawler[U]) open(ctx context.Context, st store.Store) (*store.Run, error) {
	job := store.Job{
		Name: c.opts.Job, Version: c.opts.Version, ItemType: c.codec.Shape,
		Fresh: c.opts.Fresh, RetryFailed: c.opts.RetryFailed, Accept: c.opts.Accept, CountSites: c.opts.MaxPagesPerSite > 0,
		Rewritten: len(resumers(c.persister)) == 0,
	}
	return st.Open(ctx, job)
}

// A collector is the sink of Run and Stream.
type collector func(*store.Page) bool

func (collector) open(context.Context, store.Store, *store.Run) error { return nil }
func (collector) finish(context.Context, *Report) error               { return nil }
func (collector) close() error                                        { return nil }

func (each collector) deliver(_ context.Context, pages []*store.Page) error {
	for _, p := range pages {
		if !each(p) {
			return errStopped
		}
	}
	return nil
}

// warnings gathers what the engine and the components want the user to know.
type warnings struct {
	log   *slog.Logger
	mu    sync.Mutex
	lines []string
}

func (w *warnings) add(line string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if slices.Contains(w.lines, line) {
		return
	}
	w.log.Warn(line)
	if len(w.lines) < store.MaxSamples {
		w.lines = append(w.lines, line)
	}
}
