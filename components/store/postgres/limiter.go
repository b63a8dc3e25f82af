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

// A limiter keeps the hosts' limits across all workers. Every exchange waits for
// it. One goroutine asks the server for all that wait together, through the
// function ask_host.
type limiter struct {
	session *session
	wake    chan struct{}
	conn    *pgx.Conn // the session's, at the last question

	mu     sync.Mutex
	hosts  map[string]*limitedHost
	wakeAt time.Time // when the goroutine will look at them anyway
}

func newLimiter(s *session) *limiter {
	return &limiter{session: s, wake: make(chan struct{}, 1), hosts: map[string]*limitedHost{}}
}

// update changes a host under the lock, and has the goroutine look at it in time.
func (l *limiter) update(name string, change func(*limitedHost)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.hosts[name] == nil {
		l.hosts[name] = &limitedHost{}
	}
	h := l.hosts[name]
	change(h)
	h.reuse()
	if h.due().Before(l.wakeAt) {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
}

// acquire waits until the host may be asked, and returns the slot to release afterwards.
func (l *limiter) acquire(ctx context.Context, host string, limit scheduler.Limit) (int32, error) {
	w := &waiter{limit: limit, done: make(chan struct{}), slot: noSlot}
	l.update(host, func(h *limitedHost) { h.waiters = append(h.waiters, w) })
	select {
	case <-w.done:
		return w.slot, w.err
	case <-ctx.Done():
		l.update(host, func(h *limitedHost) {
			h.waiters = slices.DeleteFunc(h.waiters, func(other *waiter) bool { return other == w })
			h.free(w.slot) // in case it was granted just now
		})
		return noSlot, context.Cause(ctx)
	}
}

func (l *limiter) release(host string, slot int32) {
	if slot != noSlot {
		l.update(host, func(h *limitedHost) { h.free(slot) })
	}
}

// pause has all workers leave a host alone until a time.
func (l *limiter) pause(host string, until time.Time) {
	l.update(host, func(h *limitedHost) {
		if until.After(h.pausedUntil) {
			h.pausedUntil = until
		}
	})
}

// giveUp has all workers fail the pages of a host that asks for too long a wait.
func (l *limiter) giveUp(host string, cause *crawl.Refusal) {
	l.update(host, func(h *limitedHost) { h.givenUp = cause })
}

// run asks the server until ctx ends, and then tells it the last updates.
func (l *limiter) run(ctx context.Context) error {
	for {
		stopping := ctx.Err() != nil
		questions, next := l.questions(stopping)
		if len(questions) > 0 {
			if err := l.ask(ctx, questions); err != nil {
				return err
			}
			l.answer(questions)
			next = time.Time{}
		}
		if stopping {
			return nil
		}
		select {
		case <-l.wake:
		case <-time.After(time.Until(next)):
		case <-ctx.Done():
		}
	}
}

// questions returns what to ask now, and when there will be more. They are in
// the order of their hosts, so that two workers cannot deadlock on the rows.
func (l *limiter) questions(last bool) (all []*question, next time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	l.wakeAt = never
	for name, h := range l.hosts {
		switch due := h.due(); {
		case !due.After(now), last && len(h.freed) > 0:
			all = append(all, h.question(name))
		case due.Before(l.wakeAt):
			l.wakeAt = due
		case due.Equal(never) && len(h.held) == 0:
			delete(l.hosts, name)
		}
	}
	slices.SortFunc(all, func(a, b *question) int { return strings.Compare(a.name, b.name) })
	return all, l.wakeAt
}

func (l *limiter) ask(ctx context.Context, questions []*question) error {
	return l.session.do(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		if conn != l.conn {
			l.conn = conn
			l.noteLostLocks()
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
				q.name, l.session.db.lock("host "+q.name), q.state.freed, max(time.Until(q.state.pausedUntil), 0), giveUpFor, cause,
				q.wanted, slots, q.state.held, q.limit.Delay,
			).QueryRow(func(row pgx.Row) error { return row.Scan(&q.granted, &q.wait, &q.refusal) })
		}
		return conn.SendBatch(ctx, batch).Close()
	})
}

// noteLostLocks keeps the slots that were granted on an earlier connection from being used again.
func (l *limiter) noteLostLocks() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, h := range l.hosts {
		h.lost, h.reuseUntil = slices.Concat(h.held, h.freed), time.Time{}
	}
}

func (l *limiter) answer(questions []*question) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, q := range questions {
		l.hosts[q.name].answer(q)
	}
}
