package delivery

import (
	"context"
	"fmt"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/checks"
	"github.com/trawl/trawl/internal/record/codec"
)

// Finish implements [Receiver].
func (s *Saver[U]) Finish(ctx context.Context, verdict *checks.Verdict, good bool) (changes int, err error) {
	s.verdict = verdict
	switch {
	case s.withheld && verdict.Passed:
		err = s.release(ctx)
	case good && (verdict.Replacements != nil || len(verdict.KeptSites) > 0):
		err = s.correct(ctx)
	}
	if err != nil || !good {
		return 0, err
	}
	if changes, err = s.listChanges(ctx); err != nil {
		return changes, fmt.Errorf("list the changes: %w", err)
	}
	if err := s.tellGone(ctx); err != nil {
		return changes, err
	}
	return changes, s.opened.Commit(ctx)
}

// release gives the persister the items that were withheld.
func (s *Saver[U]) release(ctx context.Context) error {
	if s.hasLog() {
		return s.catchUp(ctx)
	}
	for len(s.waiting.items) > 0 {
		if err := s.waiting.flush(ctx, s.Persister, s.replaySize()); err != nil {
			return err
		}
	}
	return nil
}

// correct gives the persister the items anew, as the verdict has them, if it can start over.
func (s *Saver[U]) correct(ctx context.Context) error {
	layers := components.LayersOf(s.Persister)
	if !layers.CanRewind() {
		return nil
	}
	if err := layers.Rewind(ctx); err != nil {
		return err
	}
	return s.catchUp(ctx)
}

func (s *Saver[U]) listChanges(ctx context.Context) (n int, err error) {
	if components.IsNil(s.Changes) {
		return 0, nil
	}
	var b batch[components.Record]
	for change, err := range s.verdict.Changes() {
		if err != nil {
			return n, err
		}
		n++
		b.items = append(b.items, change)
		if len(b.items) == replayBatch {
			if err := b.flush(ctx, s.Changes, replayBatch); err != nil {
				return n, err
			}
		}
	}
	return n, b.flush(ctx, s.Changes, replayBatch)
}

// tellGone gives the items that are gone to each layer that wants them.
func (s *Saver[U]) tellGone(ctx context.Context) error {
	for _, listener := range components.FindAll[components.GoneListener](components.LayersOf(s.Persister)) {
		for gone, err := range s.verdict.Gone() {
			if err != nil {
				return err
			}
			item, err := codec.Record(gone.Data)
			if err == nil {
				origins := []crawl.Origin{{URL: gone.URL, Site: gone.Site, Item: item}}
				err = listener.Gone(crawl.WithOrigins(ctx, origins), []components.Record{item})
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
