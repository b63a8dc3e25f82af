package scheduler

import "time"

const (
	// A host is quick once it has answered a few times, within slowLatency on average.
	quickAfter  = 3
	slowLatency = 500 * time.Millisecond
	// quickLately is how long workers are kept for quick hosts after the last one was asked.
	quickLately = 30 * time.Second
)

// slowHosts keeps slow hosts from taking every worker. While they could, and
// other hosts have work, an eighth of the workers is left for those.
type slowHosts struct {
	working   int      // workers on hosts that are not known to be quick
	parked    queueSet // wait for one of those
	lastQuick time.Time
}

func (p *pace) isQuick() bool { return p.answers >= quickAfter && p.latency <= slowLatency }

func (s *Scheduler) slowHostsHaveRoom() bool {
	return s.slowHosts.working < s.workers.forSlowHosts()
}

// mustLeaveRoom reports whether q's next task would take a worker that is kept
// for others. A host that may yet prove quick can always have one.
func (s *Scheduler) mustLeaveRoom(q *hostQueue, limit Limit) bool {
	pace := &q.host.pace
	if pace.isQuick() || q.slots == 0 && pace.latency <= slowLatency {
		s.slowHosts.lastQuick = time.Now()
		return false
	}
	contended := s.prefetch.claimed > 1 && s.prefetch.claimed*limit.Slots > s.workers.limit
	return contended && !s.slowHostsHaveRoom() && time.Since(s.slowHosts.lastQuick) < quickLately
}
