package jetstream

import (
	"cmp"
	"container/heap"
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/trawl/trawl/internal/store"
)

// holdings are the hosts and tasks that the crawler has from the worker.
type holdings struct {
	lapses   int // that the crawler has dealt with, by releasing all its hosts
	told     int // lapses that it has been told of
	held     map[string]*holding
	grown    map[string]bool
	yielding int
	taken    map[int64]taken // by ID
	suspect  int64           // the task that holds worker.alone
}

func newHoldings() holdings {
	return holdings{held: map[string]*holding{}, grown: map[string]bool{}, taken: map[int64]taken{}}
}

// A holding is a heap of a claimed host's bundles that have tasks not yet taken.
type holding struct {
	cursors  []cursor
	taken    map[int64]bool
	yielding bool
}

type cursor struct {
	*bundle
	next int
}

type taken struct {
	place
	watched bool
}

func (h *holding) Len() int      { return len(h.cursors) }
func (h *holding) Swap(i, j int) { h.cursors[i], h.cursors[j] = h.cursors[j], h.cursors[i] }
func (h *holding) Push(c any)    { h.cursors = append(h.cursors, c.(cursor)) }

func (h *holding) Less(i, j int) bool {
	a, b := h.cursors[i], h.cursors[j]
	return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(a.depth, b.depth), cmp.Compare(a.id, b.id)) < 0
}

func (h *holding) Pop() any {
	last := len(h.cursors) - 1
	h.cursors[last], h.cursors = cursor{}, h.cursors[:last]
	return nil
}

// hold takes on hosts that the state has just granted, and puts their waits on
// this machine's clock.
func (w *worker) hold(claimed []store.Host) {
	for i, host := range claimed {
		h := &holding{taken: map[int64]bool{}}
		for _, b := range w.state.hosts[host.Name].bundles {
			h.cursors = append(h.cursors, cursor{bundle: b})
		}
		heap.Init(h)
		w.held[host.Name] = h
		if claimed[i].NotBefore = (time.Time{}); host.NotBefore.After(w.state.now) {
			claimed[i].NotBefore = time.Now().Add(host.NotBefore.Sub(w.state.now))
		}
	}
}

// notice learns of a new bundle.
func (w *worker) notice(host *host, b *bundle) {
	if h := w.held[host.name]; h != nil && host.holder == w.self() {
		heap.Push(h, cursor{bundle: b})
		w.grown[host.name] = true
	}
}

// forget drops a task that is committed, or given back.
func (w *worker) forget(id int64) {
	t, ok := w.taken[id]
	if !ok {
		return
	}
	delete(w.taken, id)
	delete(w.held[t.host].taken, id)
	if w.suspect == id {
		w.suspect = 0
		<-w.alone
	}
}

// wantsClaim reports whether a claim would change anything.
func (w *worker) wantsClaim() bool {
	m := w.self()
	if len(w.held) == 0 {
		w.lapses = w.told
	}
	return w.lapses == m.lapses && (!m.sharing || w.state.allowance(m) > 0)
}

// Claim takes hosts, up to the worker's share.
func (w *worker) Claim(_ context.Context, n int) ([]store.Host, error) {
	var wanted bool
	if w.locked(func() { wanted = w.wantsClaim() }); !wanted {
		return nil, w.err()
	}
	c := &call{}
	if err := w.do(&entry{kind: kindClaim, n: n}, c); err != nil {
		return nil, err
	}
	return c.claimed, nil
}

// Take returns a held host's next tasks. It asks the server nothing.
func (w *worker) Take(_ context.Context, name string, n int) (tasks []*store.Task, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	h, host := w.held[name], w.self().hosts[name]
	for h != nil && host != nil && h.Len() > 0 && len(tasks) < n {
		c := &h.cursors[0]
		if c.id > w.horizon { // the crawler may not have read their seed, for its credentials
			w.grown[name] = true
			break
		}
		bundled, err := store.DecodeTasks(c.data)
		if err != nil {
			return nil, w.conn.wrap(err)
		}
		for ; c.next < len(bundled) && len(tasks) < n; c.next++ {
			if t := bundled[c.next]; c.has(c.next) {
				w.taken[t.ID], h.taken[t.ID] = taken{place{name, c.id, c.next}, t.ID <= host.watched}, true
				tasks = append(tasks, t)
			}
		}
		if c.next == len(bundled) {
			heap.Pop(h)
		}
	}
	return tasks, nil
}

// Release gives up hosts, and the tasks taken from them that were not committed.
func (w *worker) Release(_ context.Context, hosts []store.Host) error {
	e := &entry{kind: kindRelease}
	w.locked(func() {
		for _, host := range hosts {
			h := w.held[host.Name]
			if h == nil {
				continue
			}
			for id := range h.taken {
				w.forget(id)
			}
			if h.yielding {
				w.yielding--
			}
			delete(w.held, host.Name)
			delete(w.grown, host.Name)
			e.paces = append(e.paces, paceOf(store.Pace{Host: host}))
		}
	})
	return w.do(e, &call{})
}

func paceOf(p store.Pace) pace { return pace{p.Name, max(time.Until(p.NotBefore), 0), p.Delay} }

// Sync records paces, and returns the news.
func (w *worker) Sync(_ context.Context, paces []store.Pace) (news store.News, _ error) {
	if len(paces) > 0 {
		e := &entry{kind: kindPace}
		for _, p := range paces {
			e.paces = append(e.paces, paceOf(p))
		}
		if err := w.do(e, &call{}); err != nil {
			return news, err
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.show()
	m := w.self()
	news.Until, news.Lapsed, w.told = w.until, m.lapses > w.told, m.lapses
	news.Unclaimed, news.Grown = w.wantsClaim(), slices.Collect(maps.Keys(w.grown))
	clear(w.grown)
	excess := w.state.excess(m)
	for name, h := range w.held {
		if w.yielding >= excess {
			break
		}
		if !h.yielding {
			h.yielding, news.Yield = true, append(news.Yield, name)
			w.yielding++
		}
	}
	return news, w.err()
}

// Begin announces work on a task that was queued when its host's worker died.
// Tasks that were in progress at a further death are suspects, and go one at a
// time, so that the next death blames only one.
func (w *worker) Begin(ctx context.Context, task *store.Task, idle func()) error {
	var t taken
	var deaths int
	w.locked(func() {
		t = w.taken[task.ID]
		deaths = w.state.deaths[t.place]
	})
	switch {
	case !t.watched:
		return nil
	case deaths >= maxDeaths:
		return store.ErrDeadly
	}
	if idle(); deaths > 0 {
		select {
		case w.alone <- struct{}{}:
			w.locked(func() { w.suspect = task.ID })
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	err := w.write(ctx, &entry{kind: kindBegin, task: t.place})
	if err != nil && ctx.Err() == nil {
		w.stop(err) // which is no fault of the page's, and keeps it from being committed
	}
	return err
}

// Queued yields every task that has no outcome yet.
func (w *worker) Queued(context.Context) iter.Seq2[*store.Task, error] {
	return store.Sequence(func(yield func(*store.Task) bool) error {
		var bundles []bundle
		w.locked(func() {
			for _, h := range w.state.hosts {
				for _, b := range h.bundles {
					bundles = append(bundles, *b)
				}
			}
		})
		for _, b := range bundles {
			tasks, err := store.DecodeTasks(b.data)
			if err != nil {
				return w.conn.wrap(err)
			}
			for i, t := range tasks {
				if b.has(i) && !yield(t) {
					return nil
				}
			}
		}
		return nil
	})
}
