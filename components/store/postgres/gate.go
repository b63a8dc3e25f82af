package postgres

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/scheduler"
)

// A gate keeps the hosts' limits across all workers. Every exchange waits for
// it. One goroutine asks the server for all that wait together, through the
// function ask_host.
type gate struct {
	session *session
	wake    chan struct{}
	conn    *pgx.Conn // the session's, at the last question

	mu     sync.Mutex
	hosts  map[string]*gateHost
	wakeAt time.Time // when the goroutine will look at them anyway
}

func newGate(s *session) *gate {
	return &gate{session: s, wake: make(chan struct{}, 1), hosts: map[string]*gateHost{}}
}

// update changes a host under the lock, and has the goroutine look at it in time.
func (g *gate) update(name string, change func(*gateHost)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.hosts[name] == nil {
		g.hosts[name] = &gateHost{}
	}
	h := g.hosts[name]
	change(h)
	h.reuse()
	if h.due().Before(g.wakeAt) {
		select {
		case g.wake <- struct{}{}:
		default:
		}
	}
}

// acquire waits until the host may be asked, and returns the slot to release afterwards.
func (g *gate) acquire(ctx context.Context, host string, limit scheduler.Limit) (int32, error) {
	w := &waiter{limit: limit, done: make(chan struct{}), slot: noSlot}
	g.update(host, func(h *gateHost) { h.waiters = append(h.waiters, w) })
	select {
	case <-w.done:
		return w.slot, w.err
	case <-ctx.Done():
		g.update(host, func(h *gateHost) {
			h.waiters = slices.DeleteFunc(h.waiters, func(other *waiter) bool { return other == w })
			h.free(w.slot) // in case it was granted just now
		})
		return noSlot, context.Cause(ctx)
	}
}

func (g *gate) release(host string, slot int32) {
	if slot != noSlot {
		g.update(host, func(h *gateHost) { h.free(slot) })
	}
}

// pause has all workers leave a host alone until a time.
func (g *gate) pause(host string, until time.Time) {
	g.update(host, func(h *gateHost) {
		if until.After(h.pausedUntil) {
			h.pausedUntil = until
		}
	})
}

// giveUp has all workers fail the pages of a host that asks for too long a wait.
func (g *gate) giveUp(host string, cause *crawl.Refusal) {
	g.update(host, func(h *gateHost) { h.givenUp = cause })
}

// run asks the server until ctx ends, and then tells it the last updates.
func (g *gate) run(ctx context.Context) error {
	for {
		stopping := ctx.Err() != nil
		questions, next := g.questions(stopping)
		if len(questions) > 0 {
			if err := g.ask(ctx, questions); err != nil {
				return err
			}
			g.answer(questions)
			next = time.Time{}
		}
		if stopping {
			return nil
		}
		select {
		case <-g.wake:
		case <-time.After(time.Until(next)):
		case <-ctx.Done():
		}
	}
}

// questions returns what to ask now, and when there will be more. They are in
// the order of their hosts, so that two workers cannot deadlock on the rows.
func (g *gate) questions(last bool) (all []*question, next time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	g.wakeAt = never
	for name, h := range g.hosts {
		switch due := h.due(); {
		case !due.After(now), last && len(h.freed) > 0:
			all = append(all, h.question(name))
		case due.Before(g.wakeAt):
			g.wakeAt = due
		case due.Equal(never) && len(h.held) == 0:
			delete(g.hosts, name)
		}
	}
	slices.SortFunc(all, func(a, b *question) int { return strings.Compare(a.name, b.name) })
	return all, g.wakeAt
}

func (g *gate) ask(ctx context.Context, questions []*question) error {
	return g.session.do(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		if conn != g.conn {
			g.conn = conn
			g.noteLostLocks()
		}
		batch := &pgx.Batch{}
		for _, q := range questions {
			slots := q.limit.Slots
			if slots > maxLanes {
				slots = 0
			}
			var giveUpFor time.Duration
			var cause []string
			if r := q.state.givenUp; r != nil {
				giveUpFor, cause = r.GiveUpFor, []string{text(r.Reason), text(r.Error())}
			}
			batch.Queue(`SELECT * FROM ask_host($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
				q.name, g.session.db.lock("host "+q.name), q.state.freed, max(time.Until(q.state.pausedUntil), 0), giveUpFor, cause,
				q.wanted, slots, q.state.held, q.limit.Delay,
			).QueryRow(func(row pgx.Row) error { return row.Scan(&q.granted, &q.wait, &q.refusal) })
		}
		return conn.SendBatch(ctx, batch).Close()
	})
}

// noteLostLocks keeps the slots that were granted on an earlier connection from being used again.
func (g *gate) noteLostLocks() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, h := range g.hosts {
		h.lost, h.leaseUntil = slices.Concat(h.held, h.freed), time.Time{}
	}
}

func (g *gate) answer(questions []*question) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, q := range questions {
		g.hosts[q.name].answer(q)
	}
}
