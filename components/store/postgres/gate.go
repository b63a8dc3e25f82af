package postgres

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/scheduler"
)

const (
	// busyWait is how soon a host whose slots are all in use is asked for again.
	busyWait = 20 * time.Millisecond
	// For leaseTime after the server has said that a host is ready, a slot that one
	// exchange has freed goes to the next without asking, unless there is a delay.
	leaseTime = 100 * time.Millisecond
	// lingerTime is how long a freed slot waits to be returned with the next question.
	lingerTime = 10 * time.Millisecond
	// noSlot is granted on a host that has too many slots to count.
	noSlot = -1
)

// A gate keeps the hosts' limits across all workers. Every exchange waits for
// it. One goroutine asks the server for all that wait together, through the
// function ask_host.
type gate struct {
	session *session
	wake    chan struct{}

	mu     sync.Mutex
	hosts  map[string]*gateHost
	wakeAt time.Time // when the goroutine will look at them anyway
}

// A gateHost is this worker's business with one host.
type gateHost struct {
	waiters []*waiter
	held    []int32
	askAt   time.Time // asking sooner is no use

	lease      scheduler.Limit // under which freed slots may be used again
	leaseUntil time.Time
	freedAt    time.Time

	// What the server has yet to be told.
	freed       []int32
	pausedUntil time.Time
	givenUp     *crawl.Refusal
}

// never is later than any time at which something is due.
var never = time.Now().Add(math.MaxInt64 / 2)

func (h *gateHost) hasNews() bool { return !h.pausedUntil.IsZero() || h.givenUp != nil }

// due returns when the server must next be asked about the host.
func (h *gateHost) due() time.Time {
	switch {
	case h.hasNews(), len(h.waiters) > 0 && len(h.freed) > 0:
		return time.Time{}
	case len(h.waiters) > 0:
		return h.askAt
	case len(h.freed) == 0:
		return never
	case h.leaseUntil.Sub(h.freedAt) > lingerTime:
		return h.leaseUntil
	}
	return h.freedAt.Add(lingerTime)
}

// reuse gives the waiters the freed slots that the lease covers.
func (h *gateHost) reuse() {
	for len(h.waiters) > 0 && len(h.freed) > 0 && h.waiters[0].limit == h.lease && !h.hasNews() && time.Now().Before(h.leaseUntil) {
		slot := h.freed[0]
		h.freed = h.freed[1:]
		h.grant(slot)
	}
}

func (h *gateHost) grant(slot int32) {
	if slot != noSlot {
		h.held = append(h.held, slot)
	}
	h.waiters[0].slot = slot
	close(h.waiters[0].done)
	h.waiters = h.waiters[1:]
}

type waiter struct {
	limit scheduler.Limit
	done  chan struct{} // closed once the rest is set
	slot  int32
	err   error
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

func (h *gateHost) free(slot int32) {
	if slot != noSlot {
		h.held = slices.DeleteFunc(h.held, func(other int32) bool { return other == slot })
		h.freed, h.freedAt = append(h.freed, slot), time.Now()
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

// A question is one call of ask_host.
type question struct {
	name   string
	state  gateHost
	wanted int
	limit  scheduler.Limit
	asked  time.Time

	granted []int32
	wait    time.Duration
	refusal []string // the reason and the message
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

func (h *gateHost) question(name string) *question {
	q := &question{name: name, state: *h, asked: time.Now()}
	q.state.held = append([]int32{}, h.held...)
	if h.hasNews() {
		h.leaseUntil = time.Time{}
	}
	h.freed, h.pausedUntil, h.givenUp = nil, time.Time{}, nil
	for _, w := range h.waiters {
		if w.limit != h.waiters[0].limit {
			break
		}
		q.limit = w.limit
		q.wanted++
	}
	return q
}

func (g *gate) ask(ctx context.Context, questions []*question) error {
	return g.session.do(ctx, func(ctx context.Context, conn *pgx.Conn) error {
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

func (g *gate) answer(questions []*question) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, q := range questions {
		g.hosts[q.name].answer(q)
	}
}

func (h *gateHost) answer(q *question) {
	h.leaseUntil = time.Time{}
	if q.wanted > 0 && q.limit.Delay == 0 && q.wait == 0 && q.refusal == nil {
		h.lease, h.leaseUntil = q.limit, q.asked.Add(leaseTime)
	}
	if q.wait == 0 && len(q.granted) < q.wanted {
		q.wait = busyWait
	}
	h.askAt = time.Now().Add(min(q.wait, time.Second)) // meanwhile another worker may give the host up
	for _, slot := range q.granted {
		if len(h.waiters) == 0 || !h.pausedUntil.IsZero() { // nobody wants it now, or a pause came meanwhile
			h.free(slot)
			continue
		}
		h.grant(slot)
	}
	if q.refusal != nil {
		for _, w := range h.waiters {
			w.err = crawl.Fail(q.refusal[0], errors.New("host given up: "+q.refusal[1]))
			close(w.done)
		}
		h.waiters = nil
	}
	h.reuse()
}
