package engine

import (
	"context"

	"github.com/trawl/trawl/internal/engine/store"
)

// A seedOrder holds finished pages back until everything that descends from
// the seeds before theirs is committed. The log is then in the order of the
// seeds, and stays so across a restart.
type seedOrder struct {
	head     int64         // the first seed that is not complete
	pending  map[int64]int // tasks not yet committed, by seed
	held     map[int64][]*store.Page
	branches []*store.Page // released, and pending until the store has judged their Next
}

func newSeedOrder() *seedOrder {
	return &seedOrder{pending: map[int64]int{}, held: map[int64][]*store.Page{}}
}

// load counts the tasks that an earlier process left.
func (o *seedOrder) load(ctx context.Context, st store.Store) error {
	for task, err := range st.Queued(ctx) {
		if err != nil {
			return err
		}
		o.add(task.SeedNo, 1)
	}
	return nil
}

// release takes finished pages, and returns those that may be committed now,
// given how many seeds have been.
func (o *seedOrder) release(finished []*store.Page, seeds int64) (due []*store.Page) {
	pass := func(p *store.Page) {
		due = append(due, p)
		if len(p.Next) > 0 {
			o.branches = append(o.branches, p)
		} else {
			o.add(p.Task.SeedNo, -1)
		}
	}
	for _, p := range finished {
		if n := p.Task.SeedNo; n > o.head && p.Outcome != store.Moved {
			o.held[n] = append(o.held[n], p)
		} else {
			pass(p)
		}
	}
	for o.head < seeds && o.pending[o.head] == 0 {
		o.head++
		for _, p := range o.held[o.head] {
			pass(p)
		}
		delete(o.held, o.head)
	}
	return due
}

func (o *seedOrder) committed(pages []*store.Page) {
	for _, p := range pages {
		for _, next := range p.Next {
			if queued(next) {
				o.add(next.SeedNo, 1)
			}
		}
	}
	for _, p := range o.branches {
		o.add(p.Task.SeedNo, -1)
	}
	o.branches = nil
}

func (o *seedOrder) add(seed int64, n int) {
	if o.pending[seed] += n; o.pending[seed] == 0 {
		delete(o.pending, seed)
	}
}
