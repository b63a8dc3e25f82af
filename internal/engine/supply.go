package engine

import (
	"slices"

	"github.com/trawl/trawl/internal/engine/store"
)

// What the queue holds of the store's tasks is bounded by these.
const (
	maxClaimed  = 8192  // hosts
	stockInAll  = 16384 // tasks, shared among the hosts
	stockOfHost = 512
)

// supply is the queue's account of what it needs from the store.
type supply struct {
	claimed   int
	unclaimed bool // the store may have hosts that are not claimed
	short     line // hosts that need tasks
	dry       line // hosts that may have nothing left
}

// A want is a request for n of a host's tasks.
type want struct {
	host *host
	n    int
}

// review notes whether h needs tasks, or has run dry.
func (q *queue) review(h *host) {
	switch {
	case q.shortfall(h) > 0:
		q.short.push(h)
		q.alert()
	case h.isDry():
		q.dry.push(h)
		q.alert()
	}
}

func (h *host) isDry() bool { return h.claimed && !h.more && len(h.tasks) == 0 && h.open == 0 }

func (q *queue) shortfall(h *host) int {
	stock := min(max(stockInAll/max(q.claimed, 1), 4), stockOfHost)
	if h.more && len(h.tasks) <= stock/2 {
		return max(stock, h.ahead)
	}
	return h.ahead
}

// hostsShort returns how many more hosts to claim: some hundreds, so
// that a slow host is not left to the end, and beyond that only while workers
// are idle, so that connections get reused.
func (q *queue) hostsShort() int {
	batch := max(q.Concurrency, 64)
	enough := max(batch, 512) // half the connections that a sender keeps
	if q.shared != nil {
		enough = batch // the rest are for the other workers
	}
	idle := q.working < q.Concurrency && !q.congested() && len(q.short.hosts) == 0
	if !q.unclaimed || q.claimed >= maxClaimed || q.claimed >= enough && !idle {
		return 0
	}
	return batch
}

func (q *queue) hostsWanted() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.hostsShort()
}

func (q *queue) claim(hosts []store.Host, more bool) {
	q.update(func() {
		q.unclaimed = more
		for _, claimed := range hosts {
			h := q.host(claimed.Name)
			h.claimed, h.more = true, true
			q.notePace(h)
			h.pace.pause(claimed.NotBefore)
			q.claimed++
			q.review(h)
		}
	})
}

func (q *queue) dryHosts() (dry []store.Host) {
	q.update(func() {
		for len(q.dry.hosts) > 0 {
			if h := q.dry.pop(); h.isDry() {
				if h.lapsed {
					h.robots, h.pace.dead = nil, nil // either may stem from a cancelled request
				}
				h.claimed, h.vacating, h.lapsed, h.tasks = false, false, false, nil
				q.claimed--
				dry = append(dry, store.Host{Name: h.name, NotBefore: h.pace.readyAt()})
			}
		}
	})
	return dry
}

func (q *queue) tasksWanted() (wants []want) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.short.hosts) > 0 {
		h := q.short.pop()
		if n := q.shortfall(h); n > 0 {
			wants = append(wants, want{h, n})
		}
	}
	return wants
}

// stock adds the tasks that the store gave for w.
func (q *queue) stock(w want, tasks []*store.Task) {
	q.update(func() {
		h := w.host
		h.tasks = append(h.tasks, tasks...)
		if h.ahead > 0 {
			slices.SortFunc(h.tasks, func(a, b *store.Task) int {
				if a.Before(b) {
					return -1
				}
				return 1
			})
		}
		h.more, h.ahead = len(tasks) == w.n, 0
		q.review(h)
		q.wake(h)
	})
}

// committed notes the tasks that the pages ended, and those that they added.
func (q *queue) committed(pages []*store.Page) {
	q.update(func() {
		for _, p := range pages {
			for _, next := range p.Next {
				if queued(next) {
					q.expect(next)
				}
			}
			if p.Task == nil || p.Task.ID == 0 {
				continue
			}
			h := q.hosts[p.Task.Host]
			h.open--
			if q.isRanked(p.Task) {
				h.ranked--
			}
			q.limits.correct(p)
			q.limits.unload(p.Task)
			q.review(h)
			q.wake(h)
		}
	})
}

// expect notes that the store has queued a task.
func (q *queue) expect(task *store.Task) {
	h := q.hosts[task.Host]
	if h == nil || !h.claimed {
		q.unclaimed = true
		return
	}
	if n := len(h.tasks); n > 0 && n+h.ahead < 2*stockInAll && task.Before(h.tasks[n-1]) {
		h.ahead++
	}
	q.grow(h)
}

// grow notes that the store has more of h's tasks.
func (q *queue) grow(h *host) {
	h.more = h.claimed && !h.vacating
	q.review(h)
}

// queued reports whether the store, in committing a new task, queued it.
func queued(task *store.Task) bool { return !task.Seen && task.Skip == "" }
