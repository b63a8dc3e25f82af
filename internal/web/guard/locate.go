package guard

import (
	"context"
	"net/netip"
	"slices"
	"time"

	"github.com/trawl/trawl/internal/web/fault"
)

// An answer is the outcome of a look-up.
type answer struct {
	addrs []netip.Addr
	err   error
	at    time.Time
}

// Locate returns the lowest of host's addresses, or the zero Addr if it cannot
// tell. The look-up also serves the next Dial, and so costs nothing.
func (g *Guard) Locate(ctx context.Context, host string) netip.Addr {
	const maxKept = 4096
	if addr, ok := literal(host); ok || g.Connect != nil && g.Resolve == nil {
		return addr
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	addrs, err := g.lookup(ctx, host)
	if err == nil || fault.Of(err) == fault.NoSuchHost {
		g.mu.Lock()
		if g.located == nil || len(g.located) >= maxKept {
			g.located = map[string]answer{}
		}
		g.located[host] = answer{addrs, err, time.Now()}
		g.mu.Unlock()
	}
	if err != nil {
		return netip.Addr{}
	}
	return slices.MinFunc(addrs, netip.Addr.Compare).Unmap()
}

func (g *Guard) takeLocated(host string) (answer, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	a, ok := g.located[host]
	delete(g.located, host)
	return a, ok && time.Since(a.at) < time.Minute
}
