package jetstream

import (
	"maps"
	"slices"
	"time"
)

// maxDeaths is how many workers may die in a watched task before it fails.
const maxDeaths = 3

// A member is a worker as the log shows it.
type member struct {
	expires time.Time // zero once its lease has lapsed
	number  int64     // of its last entry
	lapses  int
	left    bool
	sharing bool // it has claimed under this lease, and so is due a share

	hosts  map[string]*host
	begun  map[place]bool // watched tasks that it is working on
	blamed []place        // those it was working on when its lease lapsed
}

// renew ends the leases that have run out, and then extends a worker's, or
// gives it a new one. It returns nil for a worker that has left.
func (s *state) renew(worker string) *member {
	for i := 0; i < len(s.alive); {
		if m := s.alive[i]; s.now.After(m.expires) {
			s.lapse(m)
		} else {
			i++
		}
	}
	m := s.members[worker]
	if m == nil {
		m = &member{hosts: map[string]*host{}, begun: map[place]bool{}}
		s.members[worker] = m
	}
	if m.left {
		return nil
	}
	if m.expires.IsZero() {
		s.alive = append(s.alive, m)
		s.pardon(m)
	}
	m.expires = s.now.Add(s.run.Lease)
	return m
}

// lapse takes a silent worker for dead. One of its pages may have killed it, so
// from now on work on its hosts' tasks is announced, and the tasks that it had
// announced itself are blamed.
func (s *state) lapse(m *member) {
	for _, h := range m.hosts {
		h.watched = s.judge.LastID
	}
	for at := range m.begun {
		s.deaths[at]++
		m.blamed = append(m.blamed, at)
	}
	m.lapses++
	s.dismiss(m)
}

// pardon clears the tasks of a worker that was only frozen or cut off.
func (s *state) pardon(m *member) {
	for _, at := range m.blamed {
		if s.deaths[at]--; s.deaths[at] <= 0 {
			delete(s.deaths, at)
		}
	}
	m.blamed = nil
}

// dismiss frees what m holds. It may have started a request a moment ago.
func (s *state) dismiss(m *member) {
	for _, name := range slices.Sorted(maps.Keys(m.hosts)) {
		h := m.hosts[name]
		h.pause(s.now.Add(max(h.delay, s.run.Terms.Delay)))
		s.release(h)
	}
	clear(m.begun)
	m.expires, m.sharing = time.Time{}, false
	same := func(other *member) bool { return other == m }
	s.alive, s.line = slices.DeleteFunc(s.alive, same), slices.DeleteFunc(s.line, same)
}
