package jetstream

import (
	"maps"
	"time"

	"github.com/trawl/trawl/internal/store"
)

// A host is one queue, and how soon it may be asked.
type host struct {
	name    string
	holder  *member
	bundles map[int64]*bundle

	notBefore time.Time     // by the server's clock
	delay     time.Duration // if robots.txt asks for more than the run's
	watched   int64         // tasks up to this ID were queued when a holder died
}

// A bundle is a few tasks that were queued together, still encoded.
type bundle struct {
	id              int64 // of the first task
	priority, depth int
	data            []byte
	open            uint64 // a bit for each task that has no outcome yet
}

func (b *bundle) has(index int) bool { return b != nil && b.open&(1<<uint(index)) != 0 }

func (s *state) enqueue(tasks []*store.Task) {
	first := tasks[0]
	h := s.host(first.Host)
	if len(h.bundles) == 0 && h.holder == nil {
		s.waiting = append(s.waiting, h)
	}
	b := &bundle{
		id: first.ID, priority: first.Request.Priority, depth: first.Request.Depth,
		data: store.EncodeTasks(tasks), open: 1<<len(tasks) - 1,
	}
	if h.bundles[b.id] = b; s.queued != nil {
		s.queued(h, b)
	}
}

// holds reports whether the task at a place has no outcome yet, and m has its host.
func (s *state) holds(m *member, at place) bool {
	h := m.hosts[at.host]
	return h != nil && h.bundles[at.bundle].has(at.index)
}

func (s *state) dequeue(at place) {
	h := s.hosts[at.host]
	b := h.bundles[at.bundle]
	if b.open &^= 1 << at.index; b.open == 0 {
		delete(h.bundles, b.id)
	}
}

// host returns the named host, which may be new.
func (s *state) host(name string) *host {
	if h := s.hosts[name]; h != nil {
		return h
	}
	if len(s.hosts) >= s.sweepAt {
		maps.DeleteFunc(s.hosts, func(_ string, h *host) bool { return s.idle(h) })
		s.sweepAt = 2*len(s.hosts) + 4096
	}
	h := &host{name: name, bundles: map[int64]*bundle{}}
	s.hosts[name] = h
	return h
}

// idle reports whether there is nothing to remember about h.
func (s *state) idle(h *host) bool {
	return h.holder == nil && len(h.bundles) == 0 && !h.notBefore.After(s.now)
}

func (h *host) pause(until time.Time) {
	if until.After(h.notBefore) {
		h.notBefore = until
	}
}

func (s *state) claim(m *member, n int) (claimed []store.Host) {
	m.sharing = true
	for range min(n, s.allowance(m)) {
		h := s.waiting[0]
		s.waiting[0], s.waiting = nil, s.waiting[1:]
		h.holder, m.hosts[h.name] = m, h
		claimed = append(claimed, store.Host{Name: h.name, NotBefore: h.notBefore})
	}
	return claimed
}

func (s *state) pace(m *member, paces []pace, release bool) {
	for _, p := range paces {
		if h := m.hosts[p.host]; h != nil {
			h.pause(s.now.Add(p.wait))
			if h.delay = max(h.delay, p.delay); release {
				s.release(h)
			}
		}
	}
}

func (s *state) release(h *host) {
	delete(h.holder.hosts, h.name)
	if h.holder = nil; len(h.bundles) > 0 {
		s.waiting = append(s.waiting, h)
	} else if s.idle(h) {
		delete(s.hosts, h.name)
	}
}

// A share is how the hosts that have work divide among the workers that claim.
type share struct {
	least, most int // the hosts that each worker is due
	owed        int // how many the other workers lack of the least
	busiest     *member
}

func (s *state) share(m *member) (sh share) {
	hosts, workers := len(s.waiting), 0
	for _, each := range s.alive {
		if hosts += len(each.hosts); each.sharing || each == m {
			workers++
		}
		if sh.busiest == nil || len(each.hosts) >= len(sh.busiest.hosts) {
			sh.busiest = each
		}
	}
	workers = max(workers, 1)
	sh.least, sh.most = hosts/workers, (hosts+workers-1)/workers
	for _, each := range s.alive {
		if each.sharing && each != m {
			sh.owed += max(sh.least-len(each.hosts), 0)
		}
	}
	return sh
}

// allowance returns how many of the waiting hosts m may claim.
func (s *state) allowance(m *member) int {
	sh, held := s.share(m), len(m.hosts)
	return max(min(len(s.waiting), sh.most-held, max(sh.least-held, len(s.waiting)-sh.owed)), 0)
}

// excess returns how many hosts m should give up for others to have their share.
func (s *state) excess(m *member) int {
	sh, held := s.share(m), len(m.hosts)
	over := held - sh.most
	if over == 0 && held > sh.least && sh.busiest == m {
		over = 1
	}
	return min(over, sh.owed-len(s.waiting))
}
