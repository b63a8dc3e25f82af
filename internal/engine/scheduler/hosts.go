package scheduler

import (
	"maps"
	"sync"
	"time"
)

// Hosts is what is owed to each host: its slots in use, and its pace.
// Schedulers that share one keep to the limits together, and share its lock.
// The zero value is ready to use.
type Hosts struct {
	mu      sync.Mutex
	byName  map[string]*host
	servers map[string]*server
	sweepAt int          // how many there may be before idle ones are forgotten
	woken   []*Scheduler // that may have something to start
}

// A host is one name and port.
type host struct {
	name       string
	server     *server // nil until its first exchange
	serverName string
	slotsInUse int
	pace       pace
	robotsRead bool
	queues     []*hostQueue // one for each scheduler that has work for it
}

// named returns a host, which may be new.
func (hs *Hosts) named(name string) *host {
	if h := hs.byName[name]; h != nil {
		return h
	}
	if hs.byName == nil {
		hs.byName = map[string]*host{}
	}
	if len(hs.byName) >= hs.sweepAt {
		now := time.Now()
		maps.DeleteFunc(hs.byName, func(_ string, h *host) bool { return len(h.queues) == 0 && h.pace.forgettable(now) })
		hs.forgetServers()
		hs.sweepAt = 2*len(hs.byName) + 4096
	}
	h := &host{name: name}
	hs.byName[name] = h
	return h
}

func (hs *Hosts) wake(s *Scheduler) {
	if !s.woken {
		s.woken = true
		hs.woken = append(hs.woken, s)
	}
}

// dispatch lets each scheduler that was woken start what it can.
func (hs *Hosts) dispatch() {
	for i := 0; i < len(hs.woken); i++ { //nolint:intrange // the list grows meanwhile
		s := hs.woken[i]
		s.dispatch()
		s.woken = false
	}
	clear(hs.woken)
	hs.woken = hs.woken[:0]
}

// wake has every scheduler with work for h look at it again.
func (h *host) wake() {
	for _, q := range h.queues {
		q.scheduler.wake(q)
	}
}
