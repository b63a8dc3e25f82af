package sender

import (
	"context"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/trawl/trawl/internal/web/fault"
)

// handles keeps all the senders of the process within its limit on open files.
// Connections get half of the limit, and exchanges under way half of that. The
// rest is for look-ups, the store, outputs and the user's own.
var handles = sync.OnceValue(func() *handleLimit {
	conns := max(fileLimit()/2, 4)
	return &handleLimit{maxConns: conns, exchanges: semaphore.NewWeighted(conns / 2), pools: map[*pool]bool{}}
})

type handleLimit struct {
	maxConns  int64
	conns     atomic.Int64
	exchanges *semaphore.Weighted

	mu    sync.Mutex
	pools map[*pool]bool
}

// maxIdle is how many connections may be idle while the most exchanges are under way.
func (h *handleLimit) maxIdle() int { return int(h.maxConns / 2) }

func (h *handleLimit) add(p *pool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pools[p] = true
}

func (h *handleLimit) remove(p *pool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.pools, p)
}

func (h *handleLimit) closeIdle() {
	h.mu.Lock()
	pools := slices.Collect(maps.Keys(h.pools))
	h.mu.Unlock()
	for _, p := range pools {
		p.closeIdle()
	}
}

// dial makes room for a connection, and calls connect. If something else has
// used up the process's handles, it waits for one as long as ctx allows.
func (h *handleLimit) dial(ctx context.Context, connect func() (net.Conn, error)) (net.Conn, error) {
	if h.conns.Load() >= h.maxConns {
		h.closeIdle()
	}
	for wait := 5 * time.Millisecond; ; wait = min(2*wait, time.Second/2) {
		c, err := connect()
		if err == nil || fault.Of(err) != fault.Local {
			return c, err
		}
		h.closeIdle()
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, err
		}
	}
}
