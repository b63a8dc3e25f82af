package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/trawl/trawl/internal/engine/store"
)

// tick is the longest that a finished page waits to be committed.
const tick = 100 * time.Millisecond

// rounds moves work between the store and the queue until the crawl is
// complete, ctx ends or the seeds fail. Its error is the store's or deliver's.
func (c *crawler) rounds(ctx context.Context) error {
	// Not a Ticker: under testing/synctest and the race detector, reading one
	// that is overdue can crash the Go 1.26 runtime (golang/go#78156).
	ticks := make(chan struct{}, 1)
	ticker := time.AfterFunc(tick, func() { ticks <- struct{}{} })
	defer ticker.Stop()
	storeCtx := context.WithoutCancel(ctx)
	ticked := false
	for !c.complete() && ctx.Err() == nil {
		if err := c.sync(storeCtx); err != nil {
			return err
		}
		finished := c.queue.collect(ticked)
		seeded := c.seeds.next(c.seedsWanted(len(finished) > 0, ticked))
		saved, err := c.commit(storeCtx, finished, seeded)
		if err == nil && c.seeds.err == nil { // first, so that the workers go on while the persister does
			if err = c.refill(storeCtx); err != nil {
				err = fmt.Errorf("read the queue: %w", err)
			}
		}
		if err = errors.Join(err, c.handOn(saved, finished)); err != nil || c.seeds.err != nil {
			return err
		}
		ticked = false
		if len(finished)+len(seeded) > 0 || c.complete() {
			continue
		}
		select {
		case <-c.queue.attention:
		case s, ok := <-c.seeds.source(c.seedsWanted(false, false) > 0):
			c.seeds.receive(s, ok)
		case <-ticks:
			ticked = true
			ticker.Reset(tick)
		case <-ctx.Done():
		}
	}
	return nil
}

// seedsWanted returns how many more seeds the queue should have now.
func (c *crawler) seedsWanted(afterPage, ticked bool) int {
	const (
		window  = 4096    // tasks queued
		farther = 100_000 // seeds queued, while looking for work for idle workers
	)
	switch {
	case c.seeds.catchingUp():
		return window
	case c.queue.exhausted():
		c.seeds.stop()
		return 0
	case c.Order == BySeed:
		return 8*c.Concurrency - int(c.seeds.read-c.order.head)
	case c.Order == OneByOne && !afterPage && c.tally.Queued > 0:
		return 0 // seeds join between pages, so that timing cannot change the order
	case c.tally.Queued < window/2:
		return window
	case c.Order == AsFinished && ticked && min(c.seeds.queued, c.tally.Queued) < farther && c.queue.starved():
		return window
	}
	return 0
}

// commit records the pages that are due, and returns them.
func (c *crawler) commit(ctx context.Context, finished, seeded []*store.Page) (saved []*store.Page, err error) {
	pages := finished
	if c.order != nil {
		pages = c.order.release(finished, c.tally.Seeds)
	}
	pages = append(seeded, pages...)
	for len(pages) > 0 {
		if err := c.save(ctx, pages); err != nil {
			return saved, fmt.Errorf("save progress: %w", err)
		}
		c.seeds.committed(pages)
		c.queue.committed(pages)
		if saved = append(saved, pages...); c.order == nil {
			break
		}
		c.order.committed(pages)
		pages = c.order.release(nil, c.tally.Seeds)
	}
	return saved, nil
}

// handOn delivers the pages that were saved, and takes the finished ones off the backlog.
func (c *crawler) handOn(saved, finished []*store.Page) error {
	if len(saved) > 0 {
		if err := c.deliver(saved); err != nil {
			return err
		}
	}
	c.queue.delivered(finished)
	return nil
}

// save commits pages, and keeps the seen cache in step with the store.
func (c *crawler) save(ctx context.Context, pages []*store.Page) error {
	if c.shared == nil {
		c.seen.sift(pages)
	} else {
		defer c.seen.sift(pages) // only afterwards, as a page may be discarded with its links
	}
	return c.store.Commit(ctx, pages)
}

// refill releases the hosts that ran dry, claims others, and takes tasks for
// those that are short of them.
func (c *crawler) refill(ctx context.Context) error {
	if c.seeds.catchingUp() {
		return nil // queued tasks may need the credentials of seeds not yet read again
	}
	if dry := c.queue.dryHosts(); len(dry) > 0 {
		if err := c.store.Release(ctx, dry); err != nil {
			return err
		}
	}
	if n := c.queue.hostsWanted(); n > 0 {
		hosts, err := c.store.Claim(ctx, n)
		if err != nil {
			return err
		}
		c.queue.claim(hosts, len(hosts) == n)
	}
	for _, want := range c.queue.tasksWanted() {
		tasks, err := c.store.Take(ctx, want.host.name, want.n)
		if err != nil {
			return err
		}
		if err := c.queue.limits.load(ctx, c.store, tasks); err != nil {
			return err
		}
		c.queue.stock(want, tasks)
	}
	return nil
}
