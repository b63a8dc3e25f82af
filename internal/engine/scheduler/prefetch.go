package scheduler

import (
	"slices"

	"github.com/trawl/trawl/internal/engine/store"
)

// What the scheduler holds of the store's queue is bounded by these.
const (
	maxClaimed   = 8192  // hosts
	maxTasks     = 16384 // shared among the hosts
	maxHostTasks = 512
)

// prefetch is what the scheduler needs from the store.
type prefetch struct {
	claimed   int
	moreHosts bool     // the store may have hosts that are not claimed
	low       queueSet // need tasks
	empty     queueSet // may have nothing left
}

// A Source is the store's side of the queues, as [store.Store] describes it.
type Source interface {
	Claim(n int) ([]string, error)
	Take(host string, n int) ([]*store.Task, error)
	Release(hosts []string) error
	SitePages(site string) (int64, error)
}

// Refill releases the hosts that have no tasks left, claims others, and takes
// tasks for those that are low on them. Tasks go on running meanwhile.
func (s *Scheduler) Refill(source Source) error {
	if empty := s.releaseEmpty(); len(empty) > 0 {
		if err := source.Release(empty); err != nil {
			return err
		}
	}
	if err := s.claimHosts(source); err != nil {
		return err
	}
	type want struct {
		queue *hostQueue
		tasks int
	}
	var wants []want
	s.update(func() {
		for s.prefetch.low.len() > 0 {
			q := s.prefetch.low.pop()
			if n := s.tasksWanted(q); n > 0 {
				wants = append(wants, want{q, n})
			}
		}
	})
	for _, w := range wants {
		if err := s.takeTasks(source, w.queue, w.tasks); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scheduler) releaseEmpty() (hosts []string) {
	s.update(func() {
		for s.prefetch.empty.len() > 0 {
			q := s.prefetch.empty.pop()
			if !q.isEmpty() {
				continue
			}
			q.claimed, q.tasks = false, nil
			s.prefetch.claimed--
			hosts = append(hosts, q.host.name)
			s.dropIfUnused(q)
		}
	})
	return hosts
}

func (s *Scheduler) claimHosts(source Source) error {
	var n int
	s.update(func() { n = s.hostsWanted() })
	if n == 0 {
		return nil
	}
	hosts, err := source.Claim(n)
	s.update(func() {
		s.prefetch.moreHosts = len(hosts) == n
		for _, name := range hosts {
			q := s.queue(name)
			q.claimed, q.more = true, true
			s.prefetch.claimed++
			s.review(q)
		}
	})
	return err
}

func (s *Scheduler) takeTasks(source Source, q *hostQueue, n int) error {
	tasks, err := source.Take(q.host.name, n)
	if err != nil {
		return err
	}
	fetched, err := s.sitePages(source, tasks)
	if err != nil {
		return err
	}
	s.update(func() {
		for _, task := range tasks {
			s.limits.add(task, fetched[task.Site])
		}
		q.tasks = append(q.tasks, tasks...)
		if q.overtakers > 0 {
			slices.SortFunc(q.tasks, (*store.Task).Compare)
		}
		q.more, q.overtakers = len(tasks) == n, 0
		s.review(q)
		s.wake(q)
	})
	return nil
}

// sitePages returns how many pages were fetched of each of the tasks' sites that has no quota yet.
func (s *Scheduler) sitePages(source Source, tasks []*store.Task) (map[string]int64, error) {
	if s.limits.perSite == 0 {
		return nil, nil
	}
	fetched := map[string]int64{}
	for _, task := range tasks {
		// No lock is needed, since only this goroutine adds and removes quotas.
		if _, asked := fetched[task.Site]; asked || s.limits.sites[task.Site] != nil {
			continue
		}
		n, err := source.SitePages(task.Site)
		if err != nil {
			return nil, err
		}
		fetched[task.Site] = n
	}
	return fetched, nil
}

// Committed notes the tasks that a commit ended, and those that it queued.
func (s *Scheduler) Committed(receipt *store.Receipt) {
	s.update(func() {
		s.noteQueued(receipt.Seeds.Queued)
		for _, r := range receipt.Results {
			s.noteQueued(r.Links.Queued)
			task := r.Result.Task
			if task.ID == 0 { // a bad seed, which was never queued
				continue
			}
			q := s.queues[task.Host]
			q.uncommitted--
			if s.isAwaited(task) {
				q.awaited--
			}
			s.limits.remove(task)
			s.review(q)
			s.wake(q)
		}
	})
}

func (s *Scheduler) noteQueued(tasks []*store.Task) {
	for _, task := range tasks {
		q := s.queues[task.Host]
		if q == nil || !q.claimed {
			s.prefetch.moreHosts = true
			continue
		}
		if n := len(q.tasks); n > 0 && n+q.overtakers < 2*maxTasks && task.Compare(q.tasks[n-1]) < 0 {
			q.overtakers++
		}
		q.more = true
		s.review(q)
	}
}

// review notes whether q needs tasks, or has none left.
func (s *Scheduler) review(q *hostQueue) {
	switch {
	case s.tasksWanted(q) > 0:
		s.prefetch.low.push(q)
		s.callAttention()
	case q.isEmpty():
		s.prefetch.empty.push(q)
		s.callAttention()
	}
}

func (q *hostQueue) isEmpty() bool {
	return q.claimed && !q.more && len(q.tasks) == 0 && q.uncommitted == 0
}

func (s *Scheduler) tasksWanted(q *hostQueue) int {
	share := min(max(maxTasks/max(s.prefetch.claimed, 1), 4), maxHostTasks)
	if q.more && len(q.tasks) <= share/2 {
		return max(share, q.overtakers)
	}
	return q.overtakers
}

// hostsWanted returns how many more hosts to claim: some hundreds, so that a
// slow host is not left to the end, and beyond that only while workers are
// idle, so that connections get reused.
func (s *Scheduler) hostsWanted() int {
	batch := max(s.workers.limit, 64)
	enough := max(batch, 512) // half the connections that a sender keeps
	p := &s.prefetch
	idle := s.starved() && p.low.len() == 0
	if !p.moreHosts || p.claimed >= maxClaimed || p.claimed >= enough && !idle {
		return 0
	}
	return batch
}
