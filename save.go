package trawl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/fault"
)

const (
	// replayBatch is how many items are read from the log for one Persist.
	replayBatch = 1000
	// grace is how long a persister has, once the crawl is cancelled, to save
	// what was got.
	grace = time.Second
)

// A saver is the sink of RunAndSave. It feeds the persister the run's items in
// the order of the store's log: first those that it lacks, then each as it is
// committed.
type saver[U any] struct {
	*crawler[U]
	store   store.Store
	run     *store.Run
	opened  components.Layers
	wrapped []components.Resumer
	// withheld keeps the items back until the checks have passed, for a persister
	// that could not undo them: in the log or, with no store, in waiting.
	withheld bool
	waiting  batch[U]
}

func (s *saver[U]) open(ctx context.Context, st store.Store, run *store.Run) error {
	if err := s.openOutputs(ctx, st, run); err != nil || s.opts.Store == nil {
		return err
	}
	s.wrapped = wrappedResumers(components.LayersOf(s.persister))
	if s.withheld {
		return nil
	}
	return s.catchUp(ctx)
}

func (s *saver[U]) openOutputs(ctx context.Context, st store.Store, run *store.Run) error {
	outputs := s.outputs()
	if err := outputs.Open(ctx); err != nil {
		return err
	}
	s.store, s.run, s.opened = st, run, outputs
	s.withheld = s.opts.hasChecks(run) && writesForGood(s.persister)
	return nil
}

// resumers returns the innermost layers of a persister that have Resume.
func resumers(persister any) (found []components.Resumer) {
	for _, layer := range components.LayersOf(persister) {
		if r, ok := layer.(components.Resumer); ok && len(components.LayersOf(layer)) == 1 {
			found = append(found, r)
		}
	}
	return found
}

// writesForGood reports whether a persister is, or wraps, one that keeps its
// items across runs with no Commit, as a database does.
func writesForGood(persister any) bool {
	return slices.ContainsFunc(resumers(persister), func(r components.Resumer) bool {
		_, commits := r.(components.Committer)
		return !commits
	})
}

// catchUp gives the persister the logged items that it does not hold.
func (s *saver[U]) catchUp(ctx context.Context) error {
	held, err := s.held(ctx)
	if err != nil {
		return err
	}
	if logged := s.run.Tally.Items; held > logged {
		return fmt.Errorf("the output holds %d of this run's items but the store only %d; was the store restored from a copy?", held, logged)
	}
	if _, err = s.replay(ctx, held); err != nil {
		return err
	}
	return s.audit(ctx)
}

// audit checks that the wrappers around a database have passed on every item.
// Its count would otherwise be no place in the log, and a resume would double rows.
func (s *saver[U]) audit(ctx context.Context) error {
	for _, r := range s.wrapped {
		held, err := r.Resume(ctx, s.run.ID)
		if err == nil && held != s.run.Tally.Items {
			err = fmt.Errorf("persist: %T holds %d of the run's %d items; with a store its wrapper must pass on each at once, so drop items in a processor",
				r, held, s.run.Tally.Items)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// wrappedResumers returns the persisters whose Resume answers for a wrapper.
func wrappedResumers(outputs components.Layers) (found []components.Resumer) {
	for _, wrapper := range outputs {
		if _, own := wrapper.(components.Resumer); !own {
			found = append(found, resumers(wrapper)...)
		}
	}
	return found
}

// held asks the persister how many of the run's items it has.
func (s *saver[U]) held(ctx context.Context) (int64, error) {
	if r, ok := components.Find[components.Resumer](s.persister); ok {
		return r.Resume(ctx, s.run.ID)
	}
	return 0, nil
}

// replay gives the persister the logged items after those that it holds, and
// returns how many it has then.
func (s *saver[U]) replay(ctx context.Context, held int64) (int64, error) {
	var b batch[U]
	flush := func() error {
		n := len(b.items)
		err := b.flush(ctx, s.persister)
		if err == nil {
			held += int64(n)
		}
		return err
	}
	for logged, err := range s.store.Items(ctx, held) {
		if err != nil {
			return held, err
		}
		item, err := s.codec.Decode(logged.Data)
		if err != nil {
			return held, fmt.Errorf("read a stored item: %w", err)
		}
		if b.add(item, logged.URL, logged.Site); len(b.items) == replayBatch {
			if err := flush(); err != nil {
				return held, err
			}
		}
	}
	err := flush()
	return held, err
}

func (s *saver[U]) deliver(ctx context.Context, pages []*store.Page) error {
	if s.withheld && s.opts.Store != nil {
		return nil
	}
	s.waiting.addPages(pages)
	if s.withheld {
		return nil
	}
	lenient, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		select {
		case <-time.After(grace):
			cancel()
		case <-lenient.Done():
		}
	})()
	if err := s.waiting.flush(lenient, s.persister); err != nil {
		return err
	}
	return s.audit(lenient)
}

func (s *saver[U]) finish(ctx context.Context, report *Report) error {
	if s.withheld && len(report.FailedChecks) == 0 {
		if err := s.release(ctx); err != nil {
			return err
		}
	}
	if !report.Good {
		return nil
	}
	if err := s.listChanges(ctx, report); err != nil {
		return fmt.Errorf("list the changes: %w", err)
	}
	return s.opened.Commit(ctx)
}

// release gives the persister the items that were withheld.
func (s *saver[U]) release(ctx context.Context) error {
	if s.opts.Store != nil {
		return s.catchUp(ctx)
	}
	for all, i := s.waiting, 0; i < len(all.items); i += replayBatch {
		end := min(i+replayBatch, len(all.items))
		part := batch[U]{all.items[i:end:end], all.origins[i:end:end]}
		if err := part.flush(ctx, s.persister); err != nil {
			return err
		}
	}
	return nil
}

func (s *saver[U]) listChanges(ctx context.Context, report *Report) error {
	past, ok := s.store.(store.Historian)
	if !ok || components.IsNil(s.opts.Changes) {
		return nil
	}
	ignore := []string{"fetched_at", "expires"}
	for _, layer := range s.config.Layers {
		if p, ok := layer.(components.FetchTimer); ok {
			ignore = append(ignore, p.FetchTimes()...)
		}
	}
	var b batch[components.Record]
	for change, err := range past.Changes(ctx, s.opts.Key, ignore) {
		if err != nil {
			return err
		}
		report.Changes++
		if b.items = append(b.items, change); len(b.items) == replayBatch {
			if err := b.flush(ctx, s.opts.Changes); err != nil {
				return err
			}
		}
	}
	return b.flush(ctx, s.opts.Changes)
}

func (s *saver[U]) close() error { return s.opened.Close() }

// A batch is the argument of one Persist.
type batch[U any] struct {
	items   []U
	origins []crawl.Origin
}

// add appends an item, which is a U.
func (b *batch[U]) add(item any, url, site string) {
	u, _ := item.(U)
	b.items, b.origins = append(b.items, u), append(b.origins, crawl.Origin{URL: url, Site: site, Item: item})
}

func (b *batch[U]) addPages(pages []*store.Page) {
	most := 0
	for _, p := range pages {
		most += len(p.Items)
	}
	b.items, b.origins = slices.Grow(b.items, most), slices.Grow(b.origins, most)
	for _, p := range pages {
		for item := range kept[any](p) {
			b.add(item, p.Task.Request.URL, p.Task.Site)
		}
	}
}

func (b *batch[U]) flush(ctx context.Context, p components.Persister[U]) error {
	full := *b
	if *b = (batch[U]{}); len(full.items) == 0 {
		return nil
	}
	if err := fault.Guard(func() error { return p.Persist(crawl.WithOrigins(ctx, full.origins), full.items) }); err != nil {
		if p, ok := errors.AsType[*fault.Panic](err); ok {
			return fmt.Errorf("persist: %w\n%s", err, p.Stack)
		}
		return fmt.Errorf("persist: %w", err)
	}
	return nil
}
