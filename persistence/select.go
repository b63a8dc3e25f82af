package persistence

import (
	"context"
	"errors"
	"fmt"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
)

// Select gives out the part of each item that pick returns, and passes over the
// items for which it returns false. With [FanOut], it sends each type of item
// to an output of its own. pick must give the same answer each time it is asked,
// since a job that resumes asks again; out then gets only what it lacks.
func Select[U, V any](pick func(U) (V, bool), out components.Persister[V]) components.Persister[U] {
	if fan, ok := out.(*fanOut[V]); ok && mixes(fan) { // the crawler feeds databases and files differently
		var each []components.Persister[U]
		for _, child := range fan.children {
			each = append(each, Select(pick, child))
		}
		return FanOut(each...)
	}
	s := &selection[U, V]{pick: pick, out: out, layers: components.LayersOf(out)}
	if resumer, ok := components.Find[components.Resumer](out); ok {
		return &resumingSelection[U, V]{selection: s, resumer: resumer}
	}
	return s
}

// outputs counts the innermost layers of a persister that have Resume, and the others.
func outputs(persister any) (resuming, others int) {
	all := components.LayersOf(persister).Innermost()
	resuming = len(components.FindAll[components.Resumer](all))
	return resuming, len(all) - resuming
}

func mixes(persister any) bool {
	resuming, others := outputs(persister)
	return resuming > 0 && others > 0
}

// Part is [Select] for an item that holds a pointer for each of its types.
func Part[U, V any](pick func(U) *V, out components.Persister[V]) components.Persister[U] {
	if pick == nil {
		return Select[U](nil, out)
	}
	return Select(func(item U) (part V, ok bool) {
		if p := pick(item); p != nil {
			return *p, true
		}
		return part, false
	}, out)
}

// A selection runs out's optional methods itself, and has no Unwrap, because
// out's count of items is not the run's.
type selection[U, V any] struct {
	pick   func(U) (V, bool)
	out    components.Persister[V]
	layers components.Layers

	given  int64 // items of the run, picked or not
	picked int64 // of those
	held   int64 // picked items that out had when it was last asked
}

func (s *selection[U, V]) Check() error {
	if s.pick == nil || components.IsNil(s.out) {
		return errors.New("persistence.Select needs a function and a persister")
	}
	return s.layers.Check()
}

func (s *selection[U, V]) Open(ctx context.Context) error {
	s.given, s.picked, s.held = 0, 0, 0
	return s.layers.Open(ctx)
}

func (s *selection[U, V]) Commit(ctx context.Context) error { return s.layers.Commit(ctx) }

func (s *selection[U, V]) Close() error { return s.layers.Close() }

func (s *selection[U, V]) Provisional() bool { return components.IsProvisional(s.out) }

func (s *selection[U, V]) WantsBatches() bool {
	return components.Every(s.layers, components.BatchPersister.WantsBatches)
}

// CanRewind reports whether all of out's outputs can start over.
func (s *selection[U, V]) CanRewind() bool {
	return s.layers.CanRewind() && components.Every(s.layers, components.Rewinder.CanRewind)
}

func (s *selection[U, V]) Rewind(ctx context.Context) error {
	s.given, s.picked, s.held = 0, 0, 0
	return s.layers.Rewind(ctx)
}

func (s *selection[U, V]) BySite() bool { return s.CanRewind() && s.layers.BySite() }

func (s *selection[U, V]) Written() []string { return s.layers.Written() }

func (s *selection[U, V]) Persist(ctx context.Context, items []U) error {
	if s.pick == nil || components.IsNil(s.out) {
		return s.Check()
	}
	var parts []V
	var origins []crawl.Origin
	all := crawl.Origins(ctx)
	picked := s.picked
	for i, item := range items {
		part, ok := s.pick(item)
		if !ok {
			continue
		}
		picked++
		if picked <= s.held {
			continue
		}
		parts = append(parts, part)
		if len(all) == len(items) {
			origins = append(origins, crawl.Origin{URL: all[i].URL, Site: all[i].Site, Item: part})
		}
	}
	if len(parts) > 0 {
		if err := s.out.Persist(crawl.WithOrigins(ctx, origins), parts); err != nil {
			return err
		}
	}
	s.given, s.picked = s.given+int64(len(items)), picked
	return nil
}

type resumingSelection[U, V any] struct {
	*selection[U, V]
	resumer components.Resumer
}

// Resume asks for all the items that it has not yet been given, since only reading
// them tells which ones out holds. In a cluster, other workers add to a database
// between two calls.
func (s *resumingSelection[U, V]) Resume(ctx context.Context, runID string) (held int64, err error) {
	if _, others := outputs(s.out); s.given > 0 && others > 0 {
		return s.given, nil // those would not say what they were given
	}
	if s.held, err = s.resumer.Resume(ctx, runID); err == nil && s.held < s.picked {
		err = fmt.Errorf("the output holds %d of the %d items that were selected for it", s.held, s.picked)
	}
	return s.given, err
}
