// Package engine runs a crawl. One page's way through it:
//
//  1. seeds.go reads the seeds, and links.go turns them and each page's
//     requests into tasks, by the rules in scope.go and traps.go.
//  2. rounds.go commits tasks to the store, which drops those that were seen
//     (seen.go spares it most of them), and takes them out again, host by
//     host, as supply.go asks.
//  3. queue.go starts a task when a worker is free and its host (host.go,
//     pace.go) and the page limits (budget.go) allow.
//  4. visit.go takes it through robots.go, send.go, and then redirect.go or the
//     parser and the processor. Every further exchange, such as a retry or a
//     download (fetch.go), waits its turn in turn.go.
//  5. The result waits in backlog.go, and for BySeed in order.go, until
//     rounds.go commits and delivers it.
//
// secrets.go keeps credentials out of the store, and memo.go reuses unchanged
// pages. On a store that is shared with other processes, lease.go keeps the
// queue to the hosts that this one holds.
//
// The goroutine that calls Crawl runs the rounds, and alone touches the store.
// One more reads the seeds, and there is one for each page in progress.
package engine

import (
	"context"
	"errors"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/weburl"
)

// Config is a crawl's settings, with defaults filled in. A zero limit is none.
type Config struct {
	Order                Order
	Concurrency, PerHost int
	Delay                time.Duration
	IgnoreRobots         bool

	MaxPages, MaxPagesPerSite int64
	MaxDepth                  int // negative for none
	MaxTime                   time.Duration
	Rules                     Rules

	Wiring
	// Encode makes a processed value into an item, and Decode remakes one from
	// its Data.
	Encode func(value any) (store.Item, error)
	Decode func(data []byte) (store.Item, error)

	Durable bool // commits are dear, so pages wait a moment for company
	Memos   bool // unchanged pages may be reused
	// SameSeeds refuses to resume a run that began with another seed.
	SameSeeds bool
}

// Wiring is the components of a crawler, up to the persister.
type Wiring struct {
	// Route picks the components for a request.
	Route func(label string, u weburl.URL) (*Route, error)
	// Routed reports whether a route names u's host.
	Routed func(u weburl.URL) bool
	// Layers lists every component, in the same order in each process of a job.
	Layers components.Layers
}

// An Order says in what order pages are fetched and their items delivered.
type Order uint8

// The orders.
const (
	AsFinished Order = iota
	OneByOne         // one page at a time, the same on every run
	BySeed           // many at a time, delivered seed by seed
)

// A Route is a sender, a parser and a processor, with their types erased.
type Route struct {
	Name    string
	Sender  components.HTTPSender // retries included
	Offline bool
	Accepts func(status int) bool
	Parse   func(context.Context, *components.Response) (Parsed, error)
}

// Parsed is a page's parsed items, ready to be processed, and its requests.
type Parsed struct {
	Items   int
	Process func(ctx context.Context, item int) (any, error)
	Follow  []*components.Request
}

// A crawler is the state of one call of Crawl.
type crawler struct {
	*Config
	store   store.Store
	shared  store.Shared // the same store, or nil
	tally   *store.Tally
	deliver func([]*store.Page) error
	abort   context.CancelCauseFunc

	queue   *queue
	seeds   *intake
	order   *seedOrder // nil unless BySeed
	seen    seenCache
	secrets vault
}

var errTimeUp = errors.New("the time limit is reached")

// Crawl fetches seeds, and what they lead to, until the store's queue is empty.
// It calls deliver with each batch of pages once they are committed. If ctx
// ends, finished pages are still delivered, and the rest stay queued.
// Nothing is left running when it returns.
func Crawl(ctx context.Context, cfg *Config, st store.Store, tally *store.Tally,
	seeds components.Seeds, deliver func([]*store.Page) error,
) error {
	c := &crawler{Config: cfg, store: st, tally: tally, deliver: deliver}
	c.shared, _ = st.(store.Shared)
	if cfg.Order == BySeed {
		c.order = newSeedOrder()
		if err := c.order.load(ctx, st); err != nil {
			return err
		}
	}

	ctx, c.abort = context.WithCancelCause(ctx)
	defer c.abort(nil)
	work, stop := context.WithCancel(ctx)
	defer stop()
	if cfg.MaxTime > 0 {
		var cancel context.CancelFunc
		work, cancel = context.WithTimeoutCause(work, cfg.MaxTime, errTimeUp)
		defer cancel()
	}
	c.queue = newQueue(work, c)
	c.queue.keepWaits()
	c.seeds = readSeeds(work, c, seeds)
	halt := func() {
		stop()
		c.queue.close()
		c.seeds.close()
	}
	defer halt()

	if err := c.rounds(ctx); err != nil || c.complete() {
		return err
	}
	halt()
	last := context.WithoutCancel(ctx)
	finished := c.queue.collect(true)
	saved, err := c.commit(last, finished, nil)
	if err = errors.Join(err, c.handOn(saved, finished)); err == nil {
		err = c.sync(last)
	}
	return errors.Join(context.Cause(ctx), c.seeds.err, err)
}

// complete reports whether every request has its outcome.
func (c *crawler) complete() bool {
	return c.seeds.ended && c.seeds.err == nil && !c.seeds.cut.Load() && c.tally.Queued == 0
}
