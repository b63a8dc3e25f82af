package scheduler

import (
	"time"

	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/memory"
)

// A batch is due when it has this many results, or bytes of their pages. At
// four times either, no more tasks start.
const (
	batchResults = 256
	batchBytes   = 16 << 20
)

// linkWait is how long a result whose links are needed waits for others to share its commit.
const linkWait = time.Millisecond

// A backlog is the results that are not yet delivered. Its bound is what lets a
// slow store or persister slow the fetching.
type backlog struct {
	uncollected    []*store.Result
	due            bool // they should be committed now
	timer          *time.Timer
	results, bytes int // with those that were collected
	accounts       map[*store.Result]*memory.Account
}

func (b *backlog) stopTimer() {
	if b.timer != nil {
		b.timer.Stop()
		b.timer = nil
	}
}

func (s *Scheduler) backlogFull() bool {
	if s.config.Batched {
		return s.backlog.results >= 4*batchResults || s.backlog.bytes >= 4*batchBytes
	}
	return s.backlog.results >= 2*s.workers.limit
}

// addResult adds the result of one of q's tasks. It waits for a full batch
// while q has other tasks to get on with, and else only for those in progress.
func (s *Scheduler) addResult(result *store.Result, q *hostQueue) {
	b := &s.backlog
	b.uncollected = append(b.uncollected, result)
	b.results++
	b.bytes += result.Bytes
	full := len(b.uncollected) >= batchResults || b.bytes >= batchBytes
	needsLinks := len(q.tasks) == 0 && !q.more
	switch {
	case !s.config.Batched, full, needsLinks && q.running == 0:
		s.hurry()
	case needsLinks && b.timer == nil:
		b.timer = time.AfterFunc(linkWait, func() { s.update(s.hurry) })
	}
}

// keepAccount holds a result's memory until it is delivered. Other pages may need it.
func (s *Scheduler) keepAccount(result *store.Result, account *memory.Account) {
	if account == nil {
		return
	}
	s.backlog.accounts[result] = account
	if s.config.Memory.Waiting() > 0 || account.Held() >= batchBytes {
		s.hurry()
	}
}

func (b *backlog) closeAccount(result *store.Result) {
	b.accounts[result].Close()
	delete(b.accounts, result)
}

// hurry has the results committed without further waiting.
func (s *Scheduler) hurry() {
	if len(s.backlog.uncollected) > 0 {
		s.backlog.due = true
		s.callAttention()
	}
}

// Collect returns the results, if they are due or forced, and the waits that
// hosts have asked for.
func (s *Scheduler) Collect(force bool) (results []*store.Result, pauses map[string]time.Time) {
	s.hosts.mu.Lock()
	defer s.hosts.mu.Unlock()
	if b := &s.backlog; b.due || force {
		results = b.uncollected
		b.uncollected, b.due = nil, false
		b.stopTimer()
	}
	pauses = s.pauses
	s.pauses = nil
	return results, pauses
}

// Delivered takes collected results off the backlog.
func (s *Scheduler) Delivered(results []*store.Result) {
	s.update(func() {
		s.backlog.results -= len(results)
		for _, r := range results {
			s.backlog.bytes -= r.Bytes
			s.backlog.closeAccount(r)
		}
	})
}
