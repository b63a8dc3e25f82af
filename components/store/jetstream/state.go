package jetstream

import (
	"slices"
	"time"

	"github.com/trawl/trawl/internal/store"
)

// A state is what a run's entries add up to. It depends on nothing else, such
// as a local clock or the order of a map, so whoever has applied the same
// entries has the same state.
type state struct {
	run *header
	seq uint64    // of the last entry
	now time.Time // the server's time at that entry

	judge   store.Judge
	tally   *store.Tally
	fetched int64
	spent   map[string]int64 // by site; nil unless they are counted
	log     []batch
	ended   time.Time
	good    bool

	hosts   map[string]*host
	waiting []*host // those with tasks and no holder, longest waiting first
	sweepAt int     // how many hosts there may be before idle ones are forgotten

	members map[string]*member
	alive   []*member // in the order of joining
	line    []*member // to lead
	deaths  map[place]int

	// queued, if set, is told of each new bundle.
	queued func(*host, *bundle)
}

// A batch is the items of one commit.
type batch struct {
	parts   []uint64
	dropped []int // the positions of those that were not kept
	end     int64 // how many items the run had kept after it
}

// marks is the seen set, and most of a worker's memory. Among a billion keys,
// the odds that any two share their 88 bits are under one in 500 million.
type marks map[[11]byte]store.Mark

func (m marks) Mark(h store.Hash) store.Mark          { return m[[11]byte(h[:])] }
func (m marks) SetMark(h store.Hash, mark store.Mark) { m[[11]byte(h[:])] = mark }

func newState(run *header) *state {
	s := &state{
		run: run, seq: run.seq, judge: store.Judge{Marks: marks{}}, tally: store.NewTally(),
		hosts: map[string]*host{}, members: map[string]*member{}, deaths: map[place]int{},
	}
	if run.CountSites {
		s.spent = map[string]int64{}
	}
	return s
}

// A call holds the live values of an entry for the worker that wrote it.
type call struct {
	number  int64
	commit  *commit      // judged in place of the entry's copy
	claimed []store.Host // the result of a claim
}

// apply takes the next entry.
func (s *state) apply(e *entry, c *call) (err error) {
	if s.seq = e.seq; e.at.After(s.now) {
		s.now = e.at
	}
	m := s.renew(e.worker)
	if m == nil || e.number != 0 && e.number <= m.number {
		return nil // a copy, from a publish that was tried again
	}
	m.number = max(m.number, e.number)
	switch e.kind {
	case kindCommit:
		if c.commit == nil {
			if c.commit, err = decodeCommit(e.pages); err != nil {
				return err
			}
		}
		s.commit(m, c.commit, e.parts)
	case kindClaim:
		if e.lapses == m.lapses {
			c.claimed = s.claim(m, e.n)
		}
	case kindPace, kindRelease:
		s.pace(m, e.paces, e.kind == kindRelease)
	case kindBegin:
		if s.holds(m, e.task) {
			m.begun[e.task] = true
		}
	case kindLine:
		if !slices.Contains(s.line, m) {
			s.line = append(s.line, m)
		}
	case kindFinish:
		s.finish(e.n == 1)
	case kindLeave:
		s.dismiss(m)
		m.left = true
	}
	return nil
}

func (s *state) finish(good bool) {
	if s.tally.Queued > 0 {
		return // another worker had more seeds, and will finish in its turn
	}
	if s.good = s.good || good; s.ended.IsZero() {
		s.ended = s.now
	}
}

// commit judges the pages, and queues their new tasks.
func (s *state) commit(m *member, c *commit, parts []uint64) {
	var fresh []*store.Task
	b, kept, position := batch{parts: parts}, s.tally.Items, 0
	for i, p := range c.pages {
		items := len(p.Items)
		if s.admit(m, p, c.places[i]) {
			fresh = append(fresh, s.judge.Pages(c.pages[i:i+1], s.tally)...)
		} else {
			p.Task.Seen, p.Next, p.Items = true, nil, nil
		}
		for j := range items {
			if p.Outcome != store.Done || p.Items == nil || p.Items[j].Duplicate {
				b.dropped = append(b.dropped, position)
			}
			position++
		}
	}
	if b.end = s.tally.Items; b.end > kept {
		s.log = append(s.log, b)
	}
	for _, tasks := range store.Bundles(fresh) {
		s.enqueue(tasks)
		s.ended, s.good = time.Time{}, false // new seeds reopen a finished run, rather than be lost
	}
}

// admit reports whether a page counts, and if so, takes its task off the queue.
// This is what lets no page be committed twice.
func (s *state) admit(m *member, p *store.Page, at place) bool {
	if p.Task == nil || p.Task.ID == 0 {
		return true
	}
	if !s.holds(m, at) {
		return false
	}
	s.dequeue(at)
	delete(m.begun, at)
	delete(s.deaths, at)

	terms, site := s.run.Terms, p.Task.Site
	switch {
	case !p.Fetched():
	case terms.MaxPages > 0 && s.fetched >= terms.MaxPages:
		*p = store.Page{Task: p.Task, Outcome: store.Skipped, Reason: store.ReasonPages, Bytes: p.Bytes}
	case terms.MaxPagesPerSite > 0 && s.spent[site] >= terms.MaxPagesPerSite:
		*p = store.Page{Task: p.Task, Outcome: store.Skipped, Reason: store.ReasonSitePages, Bytes: p.Bytes}
	default:
		if s.fetched++; s.spent != nil {
			s.spent[site]++
		}
	}
	return true
}
