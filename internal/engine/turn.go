package engine

import (
	"context"
	"slices"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A turn is the right to make one exchange with a host. A page starts with
// one; for any other it gives up its worker and waits. The queue's lock guards
// it.
type turn struct {
	host    *host     // nil when none is held
	used    bool      // the exchange has begun
	at      time.Time // when it was granted, or begun
	before  time.Time // the host's last start before that
	working bool      // the visit holds a worker
	granted chan struct{}
}

// turnFree reports whether h can grant a turn now. If only time is lacking, an
// alarm will wake h.
func (q *queue) turnFree(h *host) bool {
	if h.active >= q.PerHost || !q.leased() {
		return false
	}
	wait := time.Until(h.pace.readyAt())
	switch {
	case wait <= 0 || h.pace.dead != nil:
		return true
	case h.alarm == nil:
		h.alarm = time.AfterFunc(wait, func() { q.update(func() { q.wake(h) }) })
	default:
		h.alarm.Reset(wait)
	}
	return false
}

// resume grants a turn to the visit that has waited longest on h.
func (q *queue) resume(h *host) {
	if len(h.waiters) == 0 {
		q.wake(h)
	} else if q.turnFree(h) {
		v := h.waiters[0]
		h.waiters = slices.Delete(h.waiters, 0, 1)
		close(v.turn.granted)
		q.grant(h, v)
	}
}

// grant gives v a worker and a turn on h.
func (q *queue) grant(h *host, v *visit) {
	v.turn = turn{host: h, at: time.Now(), before: h.pace.last, working: true}
	h.pace.last = v.turn.at
	h.active++
	q.working++
	q.wake(h)
}

// endTurn gives back v's turn. An unused one costs the host no delay.
func (q *queue) endTurn(v *visit) {
	t := &v.turn
	if t.host == nil {
		return
	}
	if !t.used && t.host.pace.last.Equal(t.at) {
		t.host.pace.last = t.before
	}
	t.host.active--
	q.wake(t.host)
	t.host = nil
}

// rest gives back v's turn and its worker.
func (q *queue) rest(v *visit) {
	q.endTurn(v)
	if v.turn.working {
		v.turn.working = false
		q.working--
	}
}

// Enter waits for the given time, and then for a turn on req's host.
func (v *visit) Enter(ctx context.Context, req *components.Request, wait time.Duration) error {
	if !v.sending.Load() {
		return sleep(ctx, wait) // a parser or processor with a sender of its own
	}
	u, err := weburl.Parse(req.URL)
	if err != nil {
		return err
	}
	name := u.HostPort()
	if held, err := v.begin(name); held {
		return err
	}
	if err := v.pause(ctx, wait); err != nil {
		return err
	}

	granted := make(chan struct{})
	var h *host
	v.update(func() {
		v.turn.granted, h = granted, v.host(name)
		h.waiters = append(h.waiters, v)
		v.wake(h)
	})
	select {
	case <-granted:
		_, err := v.begin(name)
		return err
	case <-ctx.Done():
		v.update(func() {
			h.waiters = slices.DeleteFunc(h.waiters, func(w *visit) bool { return w == v })
			v.wake(h)
		})
		return context.Cause(ctx)
	}
}

// begin uses the turn that v holds, if it is on the named host.
func (v *visit) begin(name string) (held bool, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	t := &v.turn
	if t.host == nil || t.host.name != name {
		return false, nil
	}
	if err = t.host.pace.dead; err == nil {
		t.used, t.at = true, time.Now()
		t.host.pace.last = t.at
	}
	return true, err
}

// Leave ends an exchange, and tells its host's pace how it went.
func (v *visit) Leave(resp *components.Response, err error) {
	if !v.sending.Load() {
		return
	}
	v.update(func() {
		t := v.turn
		switch {
		case t.host == nil:
		case resp != nil:
			v.attempts++
			before := t.host.pace.notBefore
			if t.host.pace.answer(resp, t.at, time.Now()); t.host.pace.notBefore.After(before) {
				v.notePace(t.host)
			}
		case err != nil:
			v.attempts++
			t.host.pace.failure(err, t.at, time.Now())
		}
		v.endTurn(v)
	})
}

// Rest implements [crawl.Engine].
func (v *visit) Rest() { v.update(func() { v.rest(v) }) }

// pause frees v's worker, and waits.
func (v *visit) pause(ctx context.Context, d time.Duration) error {
	v.Rest()
	return sleep(ctx, d)
}

func sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
