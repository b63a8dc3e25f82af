package committer

import "github.com/trawl/trawl/internal/engine/store"

// A seedOrder is the buffer that holds results back until everything that
// descends from the seeds before theirs is committed. The log is then in the
// order of the seeds, and stays so across a restart.
type seedOrder struct {
	head      int64         // the first seed that is not complete
	pending   map[int64]int // tasks not yet committed, by seed
	held      map[int64][]*store.Result
	withLinks []*store.Result // released, but pending until the store has queued their links
	details   detailOrder
}

func newSeedOrder() *seedOrder {
	return &seedOrder{pending: map[int64]int{}, held: map[int64][]*store.Result{}, details: detailOrder{byTask: map[int64]*detailSlot{}}}
}

// release takes results, and returns those that may be committed now, given
// how many seeds have been.
func (o *seedOrder) release(results []*store.Result, seeds int64) (due []*store.Result) {
	pass := func(r *store.Result) {
		due = append(due, r)
		if len(r.Next) > 0 {
			o.withLinks = append(o.withLinks, r)
		} else {
			o.add(r.Task.SeedNo, -1)
		}
	}
	for _, r := range o.details.release(results) {
		if n := r.Task.SeedNo; n > o.head && r.Outcome != store.Redirected {
			o.held[n] = append(o.held[n], r)
		} else {
			pass(r)
		}
	}
	for o.head < seeds && o.pending[o.head] == 0 {
		o.head++
		for _, r := range o.held[o.head] {
			pass(r)
		}
		delete(o.held, o.head)
	}
	return due
}

func (o *seedOrder) committed(receipt *store.Receipt) {
	for _, task := range receipt.Seeds.Queued {
		o.add(task.SeedNo, 1)
	}
	for _, r := range receipt.Results {
		o.add(r.Result.Task.SeedNo, len(r.Links.Queued))
		o.details.committed(r)
	}
	for _, r := range o.withLinks {
		o.add(r.Task.SeedNo, -1)
	}
	o.withLinks = nil
}

func (o *seedOrder) add(seed int64, n int) {
	o.pending[seed] += n
	if o.pending[seed] == 0 {
		delete(o.pending, seed)
	}
}
