// Package committer is a crawl's only way to its store. It commits batches,
// holding results back first if they must keep the order of the seeds, and
// hands the scheduler the tasks that it asks for.
package committer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/trawl/trawl/internal/engine/store"
)

// A Committer uses one open store. Apart from Known, its methods are called by
// one goroutine.
type Committer struct {
	ctx   context.Context // never ends, so that a cancelled crawl can still commit
	store store.Store
	tally *store.Tally
	seen  SeenCache
	order *seedOrder // nil unless the order of the seeds is kept
}

// New returns the committer for a run with this tally. With bySeed, all that
// descends from one seed is committed before anything of the next.
func New(ctx context.Context, st store.Store, tally *store.Tally, bySeed bool) (*Committer, error) {
	c := &Committer{ctx: context.WithoutCancel(ctx), store: st, tally: tally, seen: SeenCache{MaxBytes: 16 << 20}}
	if !bySeed {
		return c, nil
	}
	c.order = newSeedOrder()
	var details []*store.Task
	for task, err := range st.Queued(ctx) {
		if err != nil {
			return nil, err
		}
		c.order.add(task.SeedNo, 1)
		if isDetail(task) {
			details = append(details, task)
		}
	}
	slices.SortFunc(details, func(a, b *store.Task) int { return cmp.Compare(a.ID, b.ID) })
	for _, task := range details {
		c.order.details.add(task)
	}
	return c, nil
}

// Commit records the batch, less the results that must wait and with those that
// need wait no longer. Beside an error, the receipt says what was recorded.
func (c *Committer) Commit(batch *store.Batch) (*store.Receipt, error) {
	if c.order == nil {
		return c.save(batch)
	}
	batch.Results = c.order.release(batch.Results, c.tally.Seeds)
	all, err := c.save(batch)
	for latest := all; err == nil; {
		c.order.committed(latest)
		due := c.order.release(nil, c.tally.Seeds)
		if len(due) == 0 {
			break
		}
		latest, err = c.save(&store.Batch{Results: due})
		all.Results = append(all.Results, latest.Results...)
	}
	return all, err
}

func (c *Committer) save(batch *store.Batch) (*store.Receipt, error) {
	if batch.Empty() {
		return &store.Receipt{}, nil
	}
	c.seen.filter(batch)
	receipt, err := c.store.Commit(c.ctx, batch)
	if err != nil {
		return &store.Receipt{}, fmt.Errorf("save progress: %w", err)
	}
	return receipt, nil
}

// Known reports whether the store is sure to drop a link with this key, as one
// that was queued or, if skipped is set, as one that was skipped. It is safe
// for concurrent use.
func (c *Committer) Known(key string, skipped bool) bool { return c.seen.Has(key, skipped) }

// SeedsDone returns how many seeds are committed with all that descends from
// them. It is for a committer that keeps their order.
func (c *Committer) SeedsDone() int64 { return c.order.head }

// Claim is [store.Store.Claim].
func (c *Committer) Claim(n int) ([]string, error) { return c.store.Claim(c.ctx, n) }

// Take is [store.Store.Take].
func (c *Committer) Take(host string, n int) ([]*store.Task, error) {
	return c.store.Take(c.ctx, host, n)
}

// Release is [store.Store.Release].
func (c *Committer) Release(hosts []string) error { return c.store.Release(c.ctx, hosts) }

// SitePages is [store.Store.SitePages].
func (c *Committer) SitePages(site string) (int64, error) { return c.store.SitePages(c.ctx, site) }

// QueuedSeeds returns the seeds that have no outcome yet, in their order, as far
// as the store can still be read.
func (c *Committer) QueuedSeeds() (seeds []*store.Task) {
	for task, err := range c.store.Queued(c.ctx) {
		if err == nil && task.Request.Depth == 0 {
			seeds = append(seeds, task)
		}
	}
	slices.SortFunc(seeds, func(a, b *store.Task) int { return cmp.Compare(a.SeedNo, b.SeedNo) })
	return seeds
}
