// Package trawl gets data out of websites.
//
// A crawler is four small components, defined in package components: one sends
// requests, one parses responses, one processes items and one persists them.
// Package factory wires them into one of the three crawlers here, which supply
// all that lies between: scheduling, politeness, retries, crash safety and a
// [Report].
//
// The crawlers differ only in how many pages they fetch at once and in the
// order of their items. Each has Run, Stream and RunAndSave.
package trawl

import (
	"context"
	"errors"
	"iter"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine"
	"github.com/trawl/trawl/internal/engine/store"
)

// A Crawler is any of the three crawlers. Calls of Run and Stream may overlap,
// though each keeps its own pace; those of RunAndSave may not.
type Crawler[U any] interface {
	Run(ctx context.Context, seeds components.Seeds) ([]U, *Report, error)
	Stream(ctx context.Context, seeds components.Seeds) iter.Seq2[U, error]
	RunAndSave(ctx context.Context, seeds components.Seeds) (*Report, error)
}

// A SimpleCrawler fetches one page at a time. Its items come in the order that
// their pages were visited, which is the same on every run.
type SimpleCrawler[U any] struct{ *crawler[U] }

// A PoolCrawler fetches many pages at once. Its items come as their pages finish.
type PoolCrawler[U any] struct{ *crawler[U] }

// An ExecutorCrawler fetches many seeds at once, within a window of eight times
// the concurrency, and its items come in the order of the seeds. The links of a
// seed are followed once the seeds before it are complete.
type ExecutorCrawler[U any] struct{ *crawler[U] }

// NewSimple is for package factory, whose Simple method is the way to call it.
func NewSimple[U any](w engine.Wiring, p components.Persister[U], opts *Options) (*SimpleCrawler[U], error) {
	c, err := newCrawler(engine.OneByOne, w, p, opts)
	if err != nil {
		return nil, err
	}
	return &SimpleCrawler[U]{c}, nil
}

// NewPool is for package factory, whose Pool method is the way to call it.
func NewPool[U any](w engine.Wiring, p components.Persister[U], opts *Options) (*PoolCrawler[U], error) {
	c, err := newCrawler(engine.AsFinished, w, p, opts)
	if err != nil {
		return nil, err
	}
	return &PoolCrawler[U]{c}, nil
}

// NewExecutor is for package factory, whose Executor method is the way to call it.
func NewExecutor[U any](w engine.Wiring, p components.Persister[U], opts *Options) (*ExecutorCrawler[U], error) {
	c, err := newCrawler(engine.BySeed, w, p, opts)
	if err != nil {
		return nil, err
	}
	return &ExecutorCrawler[U]{c}, nil
}

// Run crawls from seeds and returns the items, without using the persister.
// Beside an error it returns what it got, and the Report is never nil.
func (c *crawler[U]) Run(ctx context.Context, seeds components.Seeds) ([]U, *Report, error) {
	var items []U
	report, err := c.collect(ctx, seeds, func(p *store.Page) bool {
		for item := range kept[U](p) {
			items = append(items, item)
		}
		return true
	})
	return items, report, errors.Join(err, report.failures())
}

// Stream crawls from seeds and yields each item as it is ready, without using
// the persister. After a [*PageError] the crawl goes on; any other error is the
// last. A slow loop slows the fetching, and leaving the loop stops the crawl.
func (c *crawler[U]) Stream(ctx context.Context, seeds components.Seeds) iter.Seq2[U, error] {
	return func(yield func(U, error) bool) {
		var none U
		_, err := c.collect(ctx, seeds, func(p *store.Page) bool {
			for item := range kept[U](p) {
				if !yield(item, nil) {
					return false
				}
			}
			for _, f := range p.Faults {
				if !yield(none, pageError(f)) {
					return false
				}
			}
			return true
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(none, err)
		}
	}
}

// RunAndSave crawls from seeds and hands the items to the persister, keeping
// none. With [Options.Store] it resumes an unfinished run. The Report is never
// nil.
//
// On a store that is shared, it works until the whole job is done, and reports
// on all of it. The persister gets every worker's items, and may be nil.
func (c *crawler[U]) RunAndSave(ctx context.Context, seeds components.Seeds) (*Report, error) {
	if c.saving.Swap(true) {
		return &Report{}, errors.New("RunAndSave is running already, and a persister takes one run at a time")
	}
	defer c.saving.Store(false)
	var out sink = &saver[U]{crawler: c}
	if components.IsNil(c.persister) {
		return &Report{}, errors.New("RunAndSave needs a persister; without one, use Run or Stream")
	}
	report, err := c.run(ctx, seeds, out)
	return report, errors.Join(err, report.failures())
}

var errStopped = errors.New("the caller stopped the crawl")

// collect runs a crawl whose pages go to each, for as long as it returns true.
func (c *crawler[U]) collect(ctx context.Context, seeds components.Seeds, each func(*store.Page) bool) (*Report, error) {
	if c.opts.Store != nil {
		return &Report{}, errors.New("only RunAndSave takes a store")
	}
	return c.run(ctx, seeds, collector(each))
}

// kept yields the items of a page that are not duplicates.
func kept[U any](p *store.Page) iter.Seq[U] {
	return func(yield func(U) bool) {
		for _, item := range p.Items {
			if value, _ := item.Value.(U); !item.Duplicate && !yield(value) {
				return
			}
		}
	}
}
