package main

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/internal/engine/store"
)

var errRunning = errors.New("the job's workers are still running; stop them, wait for their lease to run out, and try again")

// A copier commits to a file each page that counted in the stream. The file
// then numbers tasks and drops repeats just as the workers did.
type copier struct {
	stream  *stream
	store   store.Store
	tally   *store.Tally
	holders holders

	fetched        int64
	sitePages      map[string]int64
	finished, good bool
}

// copyJob writes the stream's run to a new file, and returns its totals.
func copyJob(ctx context.Context, s *stream, path string) (_ *store.Tally, err error) {
	c := &copier{
		stream: s, store: sqlite.New(path), sitePages: map[string]int64{},
		holders: holders{lease: s.header.Lease, hosts: map[string]*host{}, workers: map[string]*worker{}},
	}
	if err := c.copyLastRun(ctx); err != nil {
		return nil, err
	}
	run, err := c.store.Open(ctx, s.header.job())
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.store.Close()) }()
	c.tally = run.Tally

	if err := s.eachEntry(ctx, func(e *entry) error { return c.apply(ctx, e) }); err != nil {
		return nil, err
	}
	changed, err := s.changed(ctx)
	if err != nil {
		return nil, err
	}
	now := s.js.CachedInfo().TimeStamp
	leased := func(w *worker) bool { return now.After(c.holders.now) && now.Before(w.expires) }
	if changed || slices.ContainsFunc(c.holders.alive, leased) {
		return nil, errRunning
	}
	if c.finished {
		err = c.store.Finish(ctx, c.good)
	}
	return c.tally, err
}

// copyLastRun keeps the totals that the run is checked against.
func (c *copier) copyLastRun(ctx context.Context) error {
	last, job := c.stream.header.Last, c.stream.header.job()
	if last == nil {
		return nil
	}
	job.Name = last.Name
	run, err := c.store.Open(ctx, job)
	if err != nil {
		return err
	}
	return errors.Join(json.Unmarshal(last.Tally, run.Tally), c.store.Finish(ctx, true), c.store.Close())
}

func (c *copier) apply(ctx context.Context, e *entry) error {
	w := c.holders.accept(e)
	switch {
	case w == nil:
	case e.kind == kindCommit:
		return c.commit(ctx, w, e)
	case e.kind == kindClaim && e.lapses == w.lapses:
		c.holders.claim(w, e.n)
	case e.kind == kindRelease:
		c.holders.release(w, e.hosts)
	case e.kind == kindFinish && c.tally.Queued == 0:
		c.finished, c.good = true, c.good || e.n == 1
	case e.kind == kindLeave:
		c.holders.dismiss(w)
		w.left = true
	}
	return nil
}

func (c *copier) commit(ctx context.Context, w *worker, e *entry) error {
	itemData, err := c.stream.value(ctx, e.parts)
	if err != nil {
		return err
	}
	pages, err := decodePages(e.pages, itemData)
	if err != nil {
		return err
	}
	var queued []*store.Task
	for _, batch := range c.batches(w, pages) {
		receipt, err := c.store.Commit(ctx, batch)
		if err != nil {
			return err
		}
		queued = append(queued, receipt.Queued()...)
	}
	return c.enqueue(ctx, queued)
}

// batches returns the pages that count. Seeds begin a new batch, since a store
// numbers a batch's seeds before its links.
func (c *copier) batches(w *worker, pages []*page) []*store.Batch {
	all := []*store.Batch{{}}
	for _, p := range pages {
		batch := all[len(all)-1]
		switch {
		case p.Task == nil:
			all = append(all, &store.Batch{Seeds: p.Next, SeedsRead: p.seedsRead})
			if p.SeenLinks > 0 {
				c.tally.Skipped[crawl.SkipSeen] += int64(p.SeenLinks)
			}
		case p.Task.ID == 0:
			batch.BadSeeds = append(batch.BadSeeds, p.Faults...)
		case w.dequeue(p.Task.Host, p.Task.ID):
			batch.Results = append(batch.Results, c.withinLimits(&p.Result))
		}
	}
	return all
}

// withinLimits returns the result, or a skip if the workers had fetched one too many.
func (c *copier) withinLimits(r *store.Result) *store.Result {
	terms, site := c.stream.header.Terms, r.Task.Site
	switch {
	case !r.Fetched():
	case terms.MaxPages > 0 && c.fetched >= terms.MaxPages:
		return &store.Result{Task: r.Task, Outcome: store.Skipped, Reason: crawl.SkipMaxPages, Bytes: r.Bytes}
	case terms.MaxPagesPerSite > 0 && c.sitePages[site] >= terms.MaxPagesPerSite:
		return &store.Result{Task: r.Task, Outcome: store.Skipped, Reason: crawl.SkipMaxSitePages, Bytes: r.Bytes}
	default:
		c.fetched++
		c.sitePages[site]++
	}
	return r
}

// enqueue notes new tasks, and takes them from the file, which commits only
// those that were taken. The rest are queued again when it is next opened.
func (c *copier) enqueue(ctx context.Context, tasks []*store.Task) error {
	if len(tasks) == 0 {
		return nil
	}
	c.finished, c.good = false, false // new seeds reopened a finished run
	added := map[string]int{}
	for _, task := range tasks {
		c.holders.enqueue(task.Host, task.ID)
		added[task.Host]++
	}
	if _, err := c.store.Claim(ctx, math.MaxInt32); err != nil {
		return err
	}
	for name, n := range added {
		if _, err := c.store.Take(ctx, name, n); err != nil {
			return err
		}
	}
	return nil
}
