package scheduler

import (
	"slices"
	"time"

	"github.com/trawl/trawl/internal/engine/store"
)

// A hostQueue is one scheduler's work for one host: the front of the host's
// tasks while it is claimed from the store, and the permits that wait for a slot.
type hostQueue struct {
	scheduler *Scheduler
	host      *host

	claimed    bool
	tasks      []*store.Task // taken from the store and not started, in order
	more       bool          // the store may have others
	overtakers int           // how many of those go before the last of tasks

	running     int // tasks in progress
	uncommitted int // tasks started and not yet committed
	awaited     int // those among them that deeper tasks wait for
	depth       int // of the last task started

	slots   int // that this scheduler's permits hold
	waiters []*Permit
	alarm   *time.Timer
}

// queue returns the queue of the named host, which may be new.
func (s *Scheduler) queue(name string) *hostQueue {
	q := s.queues[name]
	if q == nil {
		q = &hostQueue{scheduler: s, host: s.hosts.named(name)}
		q.host.queues = append(q.host.queues, q)
		s.queues[name] = q
	}
	return q
}

func (s *Scheduler) dropIfUnused(q *hostQueue) {
	if !q.claimed && q.slots == 0 && len(q.waiters) == 0 {
		s.dropQueue(q)
	}
}

func (s *Scheduler) dropQueue(q *hostQueue) {
	if q.alarm != nil {
		q.alarm.Stop()
	}
	q.host.queues = slices.DeleteFunc(q.host.queues, func(other *hostQueue) bool { return other == q })
	if s.queues[q.host.name] == q {
		delete(s.queues, q.host.name)
	}
}

// A queueSet holds queues in the order they came, each at most once.
type queueSet struct {
	order []*hostQueue
	has   map[*hostQueue]bool
}

func (set *queueSet) len() int { return len(set.order) }

func (set *queueSet) push(q *hostQueue) {
	if set.has == nil {
		set.has = map[*hostQueue]bool{}
	}
	if !set.has[q] {
		set.has[q] = true
		set.order = append(set.order, q)
	}
}

func (set *queueSet) pop() *hostQueue {
	q := set.order[0]
	set.order[0] = nil
	if len(set.order) == 1 {
		set.order = set.order[:0] // one busy host comes and goes with every task
	} else {
		set.order = set.order[1:]
	}
	delete(set.has, q)
	return q
}
