package scheduler

import (
	"context"
	"time"

	"github.com/trawl/trawl/components"
)

// A server is the hosts that share one allowance: their slots, and the gap
// between starts. Each host keeps its own pace, which follows its answers.
type server struct {
	slotsInUse int
	last       time.Time     // when the last exchange started
	lastGap    time.Duration // that its host keeps

	waiting queueSet // held back by other hosts' exchanges
	alarm   *time.Timer
	alarmAt time.Time // zero unless the alarm is set
}

// serverOf returns the name of a host's server, or "" if that is not needed.
// It may take as long as a look-up, and is called without the lock.
func (s *Scheduler) serverOf(ctx context.Context, host string, req *components.Request) string {
	s.hosts.mu.Lock()
	known := s.config.ServerOf == nil || s.hosts.named(host).server != nil
	s.hosts.mu.Unlock()
	if known {
		return ""
	}
	return s.config.ServerOf(ctx, req)
}

// join puts h on the named server, unless it has one.
func (hs *Hosts) join(h *host, name string) {
	if h.server != nil || name == "" {
		return
	}
	if hs.servers[name] == nil {
		hs.servers[name] = &server{}
	}
	h.server, h.serverName = hs.servers[name], name
}

// forgetServers drops the servers that have no host left.
func (hs *Hosts) forgetServers() {
	hs.servers = map[string]*server{}
	for _, h := range hs.byName {
		if h.server != nil {
			hs.servers[h.serverName] = h.server
		}
	}
}

// serverFree reports whether the other hosts of q's server leave room for an
// exchange now. If not, the server will wake q.
func (hs *Hosts) serverFree(q *hostQueue, limit Limit) bool {
	srv := q.host.server
	if srv == nil {
		return true
	}
	// A longer gap than the user's holds between two hosts only if both keep it.
	readyAt := srv.last.Add(max(limit.Delay, min(q.host.pace.gap(limit.Delay), srv.lastGap)))
	wait := time.Until(readyAt)
	if srv.slotsInUse < limit.Slots && wait <= 0 {
		return true
	}
	srv.waiting.push(q)
	if wait > 0 && (srv.alarmAt.IsZero() || readyAt.Before(srv.alarmAt)) {
		if srv.alarm != nil {
			srv.alarm.Stop()
		}
		srv.alarmAt = readyAt
		srv.alarm = time.AfterFunc(wait, func() {
			hs.mu.Lock()
			defer hs.mu.Unlock()
			srv.alarmAt = time.Time{}
			srv.wake()
			hs.dispatch()
		})
	}
	return false
}

func (srv *server) wake() {
	for srv.waiting.len() > 0 {
		q := srv.waiting.pop()
		q.scheduler.wake(q)
	}
}

// take counts a slot that was just granted on one of the server's hosts.
func (srv *server) take(slot *hostSlot, gap time.Duration) {
	slot.server, slot.serverPrevious = srv, srv.last
	srv.slotsInUse++
	srv.last, srv.lastGap = slot.at, gap
}

func (srv *server) release(slot *hostSlot) {
	if !slot.used && srv.last.Equal(slot.at) {
		srv.last = slot.serverPrevious
	}
	srv.slotsInUse--
	srv.wake()
}
