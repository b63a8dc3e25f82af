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
	opts  *Options
	guard *guard.Guard
	// Two transports, so that a connection opened for a private seed is never
	// reused for a public one.
	guarded, open *http.Transport
	proxies       []*proxy
	fromEnv       *proxy // nil if the environment names none
	transports    []*http.Transport
	nextProxy     atomic.Uint64

	users atomic.Int64 // exchanges under way, and the Client until it closes

	mu          sync.Mutex
	conns       map[*conn]struct{}     // nil once released
	workarounds map[string]*workaround // by origin
	low         int                    // the fewest connections since the last sweep
}

func newPool(opts *Options, g *guard.Guard) *pool {
	p := &pool{opts: opts, guard: g, conns: map[*conn]struct{}{}, workarounds: map[string]*workaround{}}
	p.users.Store(1)
	p.guarded, p.open = p.transport(false), p.transport(true)
	p.addProxies()
	handles().add(p)
	return p
}

// transport returns a new transport that lasts as long as the pool.
func (p *pool) transport(allowPrivate bool) *http.Transport {
	t := p.newTransport(allowPrivate)
	p.transports = append(p.transports, t)
	return t
}

func (p *pool) newTransport(allowPrivate bool) *http.Transport {
	connectTimeout := min(max(p.opts.Timeout/3, time.Second), time.Minute)
	maxIdle := min(p.opts.MaxIdleConns, handles().maxIdle())
	return &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(ctx, connectTimeout)
			defer cancel()
			c, err := handles().dial(ctx, func() (net.Conn, error) { return p.guard.Dial(ctx, address, allowPrivate) })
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
	for _, t := range p.transports {
		t.CloseIdleConnections()
	}
	p.mu.Lock()
	workarounds := slices.Collect(maps.Values(p.workarounds))
	p.mu.Unlock()
	for _, w := range workarounds {
		w.closeIdle()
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
