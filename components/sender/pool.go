package sender

import (
	"context"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trawl/trawl/internal/web/guard"
)

// A pool holds a Client's connections, from its first exchange until Close.
type pool struct {
	opts      *Options
	guard     *guard.Guard
	proxies   []*proxy // those of the options, or else one for the environment's
	nextProxy atomic.Uint64

	users atomic.Int64 // exchanges under way, and the Client until it closes

	mu          sync.Mutex
	transports  map[route]*http.Transport
	workarounds map[origin]workaround
	conns       map[*conn]struct{} // nil once released
	low         int                // the fewest connections since the last sweep
}

// A route is a way to connect. Each has a transport of its own, so that a
// connection opened for a private seed is never reused for a public one, and
// HTTP/2 does not share one tunnel among all proxies.
type route struct {
	allowPrivate bool
	proxy        *proxy // nil to connect directly
	origin       origin // zero but for an origin that has a workaround
}

func newPool(opts *Options, g *guard.Guard) *pool {
	p := &pool{
		opts: opts, guard: g, proxies: proxiesOf(opts),
		transports: map[route]*http.Transport{}, workarounds: map[origin]workaround{}, conns: map[*conn]struct{}{},
	}
	p.users.Store(1)
	handles().add(p)
	return p
}

// transport returns the transport by which a route reaches an origin, and that origin's workaround.
func (p *pool) transport(r route, to origin) (*http.Transport, workaround) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w, needed := p.workarounds[to]
	if needed {
		r.origin = to
	}
	if p.transports[r] == nil {
		p.transports[r] = p.newTransport(r, w)
	}
	return p.transports[r], w
}

func (p *pool) newTransport(r route, w workaround) *http.Transport {
	connectTimeout := min(max(p.opts.Timeout/3, time.Second), time.Minute)
	maxIdle := min(p.opts.MaxIdleConns, handles().maxIdle())
	t := &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(ctx, connectTimeout)
			defer cancel()
			c, err := handles().dial(ctx, func() (net.Conn, error) { return p.guard.Dial(ctx, address, r.allowPrivate) })
			if err != nil {
				return nil, err
			}
			return p.track(c)
		},
		TLSClientConfig:        tlsConfig(p.opts.TLS),
		TLSHandshakeTimeout:    connectTimeout,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxIdleConns:           maxIdle,
		MaxIdleConnsPerHost:    maxIdle,
		IdleConnTimeout:        time.Minute,
		MaxResponseHeaderBytes: p.opts.MaxHeader,
		// A request's head fits the one and a small page the other; a large
		// body is read past the buffer.
		WriteBufferSize: 1 << 10,
		ReadBufferSize:  4 << 10,
		// Without pings, every retry would go down the same dead connection.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
	}
	if r.proxy != nil {
		t.Proxy, t.OnProxyConnectResponse = r.proxy.pick, checkConnectResponse
	}
	if w.http1 || w.lenient {
		t.ForceAttemptHTTP2, t.HTTP2, t.TLSClientConfig.NextProtos = false, nil, nil
	}
	if len(w.trusted) > 0 {
		t.TLSClientConfig.RootCAs = withCertificates(t.TLSClientConfig.RootCAs, w.trusted)
	}
	return t
}

// track counts a new connection. MaxIdleConns binds each transport alone and
// HTTP/2 not at all, so the idle ones are swept when there are far too many.
func (p *pool) track(c net.Conn) (net.Conn, error) {
	tracked := &conn{Conn: c, pool: p}
	p.mu.Lock()
	if p.conns == nil {
		p.mu.Unlock()
		c.Close()
		return nil, net.ErrClosed
	}
	p.conns[tracked] = struct{}{}
	handles().conns.Add(1)
	sweep := len(p.conns)-p.low > 2*p.opts.MaxIdleConns
	if sweep {
		p.low = len(p.conns)
	}
	p.mu.Unlock()
	if sweep {
		p.closeIdle()
	}
	return tracked, nil
}

func (p *pool) closeIdle() {
	p.mu.Lock()
	transports := slices.Collect(maps.Values(p.transports))
	p.mu.Unlock()
	for _, t := range transports {
		t.CloseIdleConnections()
	}
}

// release ends one use of the pool. The last closes every connection, even one
// that is still winding up a cancelled exchange.
func (p *pool) release() {
	if p.users.Add(-1) > 0 {
		return
	}
	handles().remove(p)
	p.closeIdle()
	p.mu.Lock()
	conns := slices.Collect(maps.Keys(p.conns))
	p.conns = nil
	p.mu.Unlock()
	for _, c := range conns {
		c.Close()
	}
}

type conn struct {
	net.Conn
	pool   *pool
	closed atomic.Bool
}

func (c *conn) Close() error {
	if !c.closed.Swap(true) {
		handles().conns.Add(-1)
	}
	p := c.pool
	p.mu.Lock()
	delete(p.conns, c)
	p.low = min(p.low, len(p.conns))
	p.mu.Unlock()
	return c.Conn.Close()
}
