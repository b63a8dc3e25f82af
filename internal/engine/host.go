package engine

import (
	"maps"
	"time"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/fault"
)

// A host is one name and port. It has a queue of tasks while it is claimed, and
// it hands out the turns that every exchange with it needs.
type host struct {
	name string

	claimed bool
	tasks   []*store.Task // taken from the store and not started, in order
	more    bool          // the store may have others
	ahead   int           // how many of those go before the last of tasks
	live    int           // visits started from tasks
	open    int           // tasks started and not yet committed
	ranked  int           // those among them that deeper tasks wait for
	level   int           // the depth of the last task started

	vacating bool // it is to be released, although it has tasks
	lapsed   bool // its visits were cut short by the end of the lease

	active  int // turns in use
	waiters []*visit
	alarm   *time.Timer
	pace    pace
	robots  *robotsFile
}

// host returns the named host, which may be new.
func (q *queue) host(name string) *host {
	if h := q.hosts[name]; h != nil {
		return h
	}
	if len(q.hosts) >= q.sweepAt {
		now := time.Now()
		maps.DeleteFunc(q.hosts, func(_ string, h *host) bool { return h.forgettable(now) })
		q.sweepAt = 2*len(q.hosts) + 4096
	}
	h := &host{name: name}
	if name != "" { // the one queue of OneByOne is no host, and has no pace
		h.pace.delay = q.Delay
	}
	q.hosts[name] = h
	return h
}

// forgettable reports whether h is idle, and is owed no wait.
func (h *host) forgettable(now time.Time) bool {
	turnedAway := h.pace.dead != nil && fault.Of(h.pace.dead) == fault.LongWait
	return !h.claimed && h.active == 0 && len(h.waiters) == 0 && now.After(h.pace.readyAt()) && !turnedAway
}

// A line is a first-come list of hosts, each in it at most once.
type line struct {
	hosts []*host
	has   map[*host]bool
}

func (l *line) push(h *host) {
	if l.has == nil {
		l.has = map[*host]bool{}
	}
	if !l.has[h] {
		l.has[h] = true
		l.hosts = append(l.hosts, h)
	}
}

func (l *line) pop() *host {
	h := l.hosts[0]
	l.hosts[0], l.hosts = nil, l.hosts[1:]
	delete(l.has, h)
	return h
}
