package jetstream

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/trawl/trawl/internal/store"
)

// A worker is this process's part in a run. Beside the crawler's calls, one
// goroutine applies the log to the state, and one renews the lease.
type worker struct {
	conn    *conn
	id      string
	started time.Time
	run     *store.Run

	life    context.Context // ends with the cause of the worker's failure
	stop    context.CancelCauseFunc
	running sync.WaitGroup
	applied chan struct{} // the pending call's entry has been
	alone   chan struct{} // held by the one suspect task that is in progress

	mu      sync.Mutex
	state   *state
	number  int64
	pending *call
	until   time.Time // when the lease runs out, at the earliest
	shown   uint64    // the entry that the run's Tally is as of
	horizon int64     // the last task that the Tally knows of
	holdings
}

// startWorker returns once the worker has read the log, and has a lease.
func startWorker(ctx context.Context, c *conn, l look) (*worker, error) {
	w := &worker{
		conn: c, id: rand.Text()[:13], started: time.Now(), state: newState(l.run), holdings: newHoldings(),
		run:     &store.Run{ID: l.run.ID, Began: l.run.began, Tally: store.NewTally()},
		applied: make(chan struct{}, 1), alone: make(chan struct{}, 1),
	}
	if last := l.run.Last; last != nil {
		w.run.Last, w.run.LastName = last.Tally, last.Name
	}
	w.state.queued = w.notice
	w.life, w.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	w.running.Go(func() { w.stop(c.follow(w.life, l.run, w.apply)) })
	w.running.Go(func() { w.stop(w.beat(l.run.Lease / 4)) })

	keep := context.AfterFunc(ctx, func() { w.stop(context.Cause(ctx)) })
	err := w.do(&entry{kind: kindBeat}, &call{})
	if !keep() || err != nil {
		w.stop(err)
		w.running.Wait()
		return nil, context.Cause(w.life)
	}
	w.locked(w.show)
	return w, nil
}

func (w *worker) locked(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

// self is the worker as the state has it.
func (w *worker) self() *member { return w.state.members[w.id] }

func (w *worker) apply(e *entry) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	c := &call{}
	if e.worker == w.id {
		// The server counts from when the entry arrived, which is later. The
		// margin is for a request that is allowed and not yet on the wire.
		if until := w.started.Add(e.sent + w.state.run.Lease*9/10); until.After(w.until) {
			w.until = until
		}
		if w.pending != nil && w.pending.number == e.number {
			c, w.pending = w.pending, nil
			defer func() { w.applied <- struct{}{} }()
		}
	}
	err := w.state.apply(e, c)
	if e.worker == w.id {
		w.hold(c.claimed)
	}
	return err
}

// write appends an entry to the log.
func (w *worker) write(ctx context.Context, e *entry) error {
	var known uint64
	w.locked(func() { e.worker, e.lapses, e.sent, known = w.id, w.lapses, time.Since(w.started), w.state.seq })
	seq, err := w.conn.writeEntry(ctx, w.state.run, e)
	if err == nil && seq <= known {
		return errors.New("the server has lost entries that it had acknowledged; start the workers again")
	}
	return err
}

// do appends an entry, and waits until it has been applied.
func (w *worker) do(e *entry, c *call) error {
	w.locked(func() {
		w.number++
		e.number, c.number, w.pending = w.number, w.number, c
	})
	if err := w.write(w.life, e); err != nil {
		w.stop(err)
	}
	for cancelled := w.conn.caller.Done(); ; cancelled = nil {
		var giveUp <-chan time.Time
		if cancelled == nil && w.conn.caller.Err() != nil {
			giveUp = time.After(2 * attemptTime)
		}
		select {
		case <-w.applied:
			return nil
		case <-cancelled:
		case <-giveUp:
			w.stop(errors.New("the server does not answer"))
		case <-w.life.Done():
			w.locked(func() { w.pending = nil })
			return w.err()
		}
	}
}

func (w *worker) err() error { return w.conn.wrap(context.Cause(w.life)) }

// beat keeps the lease, however slow the pages are. The senior worker also
// posts the run's status.
func (w *worker) beat(every time.Duration) error {
	for {
		if err := sleep(w.life, every); err != nil {
			return err
		}
		if err := w.write(w.life, &entry{kind: kindBeat}); err != nil {
			return err
		}
		var st *status
		w.locked(func() {
			if alive := w.state.alive; len(alive) > 0 && alive[0] == w.self() {
				st = w.state.status()
			}
		})
		if st != nil {
			ctx, cancel := context.WithTimeout(w.life, every)
			_ = w.conn.post(ctx, w.state.run, st) // the next one will do as well
			cancel()
		}
	}
}

// show brings the run's Tally, which the crawler reads with no lock, up to date.
func (w *worker) show() {
	if w.shown != w.state.seq {
		*w.run.Tally, w.shown, w.horizon = *w.state.tally.Clone(), w.state.seq, w.state.judge.LastID
	}
}

// Commit stores the pages' items, and then one entry that commits the pages.
func (w *worker) Commit(_ context.Context, pages []*store.Page) (err error) {
	c := &commit{pages: pages, places: make([]place, len(pages))}
	var brief *commit
	w.locked(func() {
		for i, p := range pages {
			if p.Task != nil {
				c.places[i] = w.taken[p.Task.ID].place
			}
		}
		brief = w.abridge(c)
	})
	e := &entry{kind: kindCommit, pages: brief.encode()}
	if e.parts, err = w.conn.put(w.life, encodeItems(pages)); err != nil {
		w.stop(err)
		return w.err()
	}
	if len(brief.pages) > 0 {
		err = w.do(e, &call{commit: c})
	}
	w.locked(func() {
		for _, p := range pages {
			if p.Task != nil {
				w.forget(p.Task.ID)
			}
		}
		w.show()
	})
	return err
}

// abridge returns a commit that comes to the same as c, without the links and
// seeds that are known already. So the log has each about once, however many
// pages link to it and however many workers read it.
func (w *worker) abridge(c *commit) *commit {
	brief, tally := &commit{}, w.state.tally
	for i, p := range c.pages {
		short := *p
		short.Next = slices.DeleteFunc(slices.Clone(p.Next), func(t *store.Task) bool {
			if t.Seen = w.state.judge.Knows(t); t.Seen && (p.Outcome != store.Seeded || t.SeedNo >= tally.Seeds) {
				short.Seen++
			}
			return t.Seen
		})
		if p.Outcome != store.Seeded || len(short.Next) > 0 || short.Seen > 0 || p.Seeds > tally.Seeds {
			brief.pages, brief.places = append(brief.pages, &short), append(brief.places, c.places[i])
		}
	}
	return brief
}

// Spent returns how many of a site's pages all the workers have fetched.
func (w *worker) Spent(_ context.Context, site string) (spent int64, _ error) {
	w.locked(func() { spent = w.state.spent[site] })
	return spent, nil
}

// Items yields the items that the run's Tally counts.
func (w *worker) Items(ctx context.Context, skip int64) iter.Seq2[store.Logged, error] {
	var log []batch
	w.locked(func() { log = w.state.log })
	return w.conn.items(ctx, log, skip, w.run.Tally.Items)
}

// Lead reports whether this worker is first in line.
func (w *worker) Lead(context.Context) (leads bool, err error) {
	var inLine bool
	w.locked(func() { inLine = slices.Contains(w.state.line, w.self()) })
	if !inLine {
		err = w.do(&entry{kind: kindLine}, &call{})
	}
	w.locked(func() { leads = slices.Index(w.state.line, w.self()) == 0 && time.Now().Before(w.until) })
	return leads, cmp.Or(err, w.err())
}

// Finish ends the run.
func (w *worker) Finish(_ context.Context, good bool) error {
	e := &entry{kind: kindFinish}
	if good {
		e.n = 1
	}
	return w.announce(e)
}

// announce does an entry, and posts the status that follows from it.
func (w *worker) announce(e *entry) error {
	if err := w.do(e, &call{}); err != nil {
		return err
	}
	var st *status
	w.locked(func() { st = w.state.status() })
	return w.conn.wrap(w.conn.post(w.life, w.state.run, st))
}
