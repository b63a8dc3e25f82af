// Package engine is the crawler behind [trawl.Crawler]. It joins three parts,
// each in a package of its own:
//
//   - the scheduler decides which task starts when;
//   - the pipeline takes a task to its result;
//   - the committer records results in the store, and reads its queue.
//
// loop.go moves tasks and results between them, and hands what was committed
// to package delivery. It runs on the caller's goroutine, which alone touches
// the store and the persister. One more goroutine reads the seeds, and there is
// one for each task in progress.
package engine

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/delivery"
	"github.com/trawl/trawl/internal/engine/driver"
	"github.com/trawl/trawl/internal/engine/pipeline"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/codec"
)

// An Order says in what order pages are fetched and their items delivered.
type Order uint8

// The orders.
const (
	AsFinished Order = iota
	OneByOne         // one page at a time, the same on every run
	BySeed           // many at a time, delivered seed by seed
)

// A Crawler implements [trawl.Crawler].
type Crawler[U any] struct {
	opts       trawl.Options // with their defaults
	maxWorkers int
	order      Order
	pipeline   pipeline.Config
	persister  components.Persister[U]
	codec      codec.Codec[U] // set only with a store

	saving     atomic.Bool
	mu         sync.Mutex
	calls      int // under way; they share the open components, and politeness
	politeness *trawl.Politeness
}

// New returns a crawler, and every mistake in its options and components.
func New[U any](order Order, wiring pipeline.Wiring, persister components.Persister[U], opts *trawl.Options) (*Crawler[U], error) {
	c := &Crawler[U]{opts: withDefaults(opts, order), maxWorkers: maxWorkersOf(opts, order), order: order, persister: persister}
	var badType error
	if c.opts.Store != nil {
		c.codec, badType = codec.For[U]()
	}
	rules, badRules := rulesOf(&c.opts, wiring)
	itemOf := itemMaker[U]()
	c.pipeline = pipeline.Config{
		Wiring: wiring, Rules: rules, IgnoreRobots: c.opts.IgnoreRobots,
		Incremental: c.opts.Incremental,
		OneQueue:    order == OneByOne, ReusePages: c.opts.Store != nil && c.opts.Version != "",
		Encode: func(value any) (item store.Item, err error) {
			u, _ := value.(U)
			item = itemOf(u)
			item.Value = value
			if c.opts.Store != nil {
				item.Data, err = c.codec.Encode(u)
			}
			return item, err
		},
		Decode: func(data []byte) (store.Item, error) {
			u, err := c.codec.Decode(data)
			item := itemOf(u)
			item.Value, item.Data = u, data
			return item, err
		},
	}
	outputs := components.LayersOf(persister, c.opts.Changes)
	return c, errors.Join(wiring.Layers.Check(), outputs.Check(), badRules, checkOptions(&c.opts, order), badType)
}

// Run implements [trawl.Crawler].
func (c *Crawler[U]) Run(ctx context.Context, seeds components.Seeds) ([]U, *trawl.Report, error) {
	var items []U
	report, err := c.collect(ctx, seeds, func(r store.Recorded) bool {
		for _, item := range r.Items {
			value, _ := item.Value.(U)
			items = append(items, value)
		}
		return true
	})
	return items, report, errors.Join(err, failuresError(report))
}

// Stream implements [trawl.Crawler].
func (c *Crawler[U]) Stream(ctx context.Context, seeds components.Seeds) iter.Seq2[U, error] {
	return func(yield func(U, error) bool) {
		var none U
		_, err := c.collect(ctx, seeds, func(r store.Recorded) bool {
			for _, item := range r.Items {
				if value, _ := item.Value.(U); !yield(value, nil) {
					return false
				}
			}
			for _, f := range r.Result.Faults {
				if !yield(none, pageError(f)) {
					return false
				}
			}
			return true
		})
		if err != nil && !errors.Is(err, delivery.ErrStopped) {
			yield(none, err)
		}
	}
}

// RunAndSave implements [trawl.Crawler].
func (c *Crawler[U]) RunAndSave(ctx context.Context, seeds components.Seeds) (*trawl.Report, error) {
	shared, isShared := c.opts.Store.(driver.Driver)
	if components.IsNil(c.persister) && !isShared {
		return &trawl.Report{}, errors.New("RunAndSave needs a persister; without one, use Run or Stream")
	}
	if c.saving.Swap(true) {
		return &trawl.Report{}, errors.New("RunAndSave is running already, and a persister takes one run at a time")
	}
	defer c.saving.Store(false)
	saver := &delivery.Saver[U]{Persister: c.persister, Changes: c.opts.Changes, BatchSize: c.opts.BatchSize, BatchAge: c.opts.BatchAge}
	if c.opts.Store != nil {
		saver.Decode = c.codec.Decode
	}
	var receiver delivery.Receiver = saver
	if isShared {
		receiver = &delivery.Relay[U]{Saver: saver, Log: shared}
	}
	report, err := c.run(ctx, seeds, receiver)
	return report, errors.Join(err, failuresError(report))
}

func (c *Crawler[U]) collect(ctx context.Context, seeds components.Seeds, each delivery.Func) (*trawl.Report, error) {
	if c.opts.Store != nil {
		return &trawl.Report{}, errors.New("only RunAndSave takes a store")
	}
	return c.run(ctx, seeds, each)
}

// openComponents opens the components up to the persister, unless another call
// has them open. It returns the politeness that the calls share.
func (c *Crawler[U]) openComponents(ctx context.Context) (*trawl.Politeness, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.calls == 0 {
		if err := c.pipeline.Wiring.Layers.Open(ctx); err != nil {
			return nil, err
		}
		c.politeness = cmp.Or(c.opts.Politeness, new(trawl.Politeness))
	}
	c.calls++
	return c.politeness, nil
}

func (c *Crawler[U]) closeComponents() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls--
	if c.calls > 0 {
		return nil
	}
	return c.pipeline.Wiring.Layers.Close()
}
