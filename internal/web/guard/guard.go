// Package guard keeps a crawl of a public site away from private addresses.
package guard

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/recent"
)

// ErrPrivate is in the chain of every refusal by a Guard.
var ErrPrivate = errors.New("a crawl that starts at a public site may not go there (sender.Options.AllowPrivate permits it)")

// A Guard dials, and remembers which hosts are private. A host that has once
// had a public address stays public, so that changing its DNS records cannot
// earn it the trust of a private seed. The zero value uses the system's
// resolver and network.
type Guard struct {
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	// Connect is given names, rather than addresses, if it is set and Resolve
	// is not. The peer is then judged once connected, before anything is sent.
	Connect func(ctx context.Context, network, address string) (net.Conn, error)

	mu       sync.Mutex
	verdicts recent.Map[string, bool] // whether a host is private
	located  map[string]answer        // by Locate, for the next look-up
}

const (
	verdictsKept = 50_000
	// Behind a proxy there may be no resolver that answers.
	lookupTimeout = 3 * time.Second
)

// Known reports what is known of host without a look-up.
func (g *Guard) Known(host string) (private, known bool) {
	if host == "" {
		return false, true
	}
	if addr, ok := literal(host); ok {
		return Private(addr), true
	}
	if name := strings.TrimSuffix(host, "."); name == "localhost" || strings.HasSuffix(name, ".localhost") {
		return true, true
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.verdicts.Get(host, verdictsKept)
}

// IsPrivate reports whether host has only private addresses. A name that does
// not resolve is public.
func (g *Guard) IsPrivate(ctx context.Context, host string) bool {
	if private, known := g.Known(host); known {
		return private
	}
	lookupCtx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	addrs, err := g.lookup(lookupCtx, host)
	if ctx.Err() != nil {
		return false
	}
	return g.learn(host, err == nil && !slices.ContainsFunc(addrs, public))
}

// Refuse returns the error for a request that would reach a private host.
func Refuse(host string) error {
	return &crawl.Refusal{Reason: "private address", Err: fmt.Errorf("%s is a private address: %w", host, ErrPrivate)}
}

// Dial connects to host:port over TCP. Unless allowPrivate is set, it uses
// public addresses only. The name is resolved once, and what was judged is
// what is dialled.
func (g *Guard) Dial(ctx context.Context, address string, allowPrivate bool) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if _, ok := literal(host); !ok && g.Connect != nil && g.Resolve == nil {
		return g.dialName(ctx, host, address, allowPrivate)
	}
	addrs, err := g.lookup(ctx, host)
	if err != nil {
		return nil, dialError(err)
	}
	private := !slices.ContainsFunc(addrs, public)
	g.learn(host, private)
	if !allowPrivate {
		if private {
			return nil, Refuse(host)
		}
		addrs = slices.DeleteFunc(slices.Clone(addrs), Private)
	}
	return g.race(ctx, addrs, port)
}

func (g *Guard) dialName(ctx context.Context, host, address string, allowPrivate bool) (net.Conn, error) {
	conn, err := g.Connect(ctx, "tcp", address)
	if err != nil {
		return nil, dialError(err)
	}
	peer, isTCP := conn.RemoteAddr().(*net.TCPAddr)
	private := !isTCP || Private(peer.AddrPort().Addr())
	g.learn(host, private)
	if private && !allowPrivate {
		conn.Close()
		return nil, Refuse(host)
	}
	return conn, nil
}

// race returns the first connection made. Each address has a head start on
// the next, so that a broken one costs little (RFC 8305).
func (g *Guard) race(ctx context.Context, addrs []netip.Addr, port string) (net.Conn, error) {
	const headStart = 300 * time.Millisecond
	connect := g.Connect
	if connect == nil {
		connect = new(net.Dialer).DialContext
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type result struct {
		conn net.Conn
		err  error
	}
	results := make(chan result, len(addrs))
	var won net.Conn
	var failure error
	for pending := 0; pending > 0 || len(addrs) > 0; {
		var next <-chan time.Time
		if len(addrs) > 0 {
			address := net.JoinHostPort(addrs[0].Unmap().String(), port)
			go func() {
				conn, err := connect(ctx, "tcp", address)
				results <- result{conn, err}
			}()
			addrs, pending, next = addrs[1:], pending+1, time.After(headStart)
		}
		select {
		case <-next:
		case r := <-results:
			pending--
			switch {
			case r.err == nil && won == nil:
				won, addrs = r.conn, nil
				cancel()
			case r.err == nil:
				r.conn.Close()
			case failure == nil:
				failure = r.err
			}
		}
	}
	if won == nil {
		return nil, dialError(failure)
	}
	return won, nil
}

func (g *Guard) lookup(ctx context.Context, host string) (addrs []netip.Addr, err error) {
	if addr, ok := literal(host); ok {
		return []netip.Addr{addr}, nil
	}
	if a, ok := g.takeLocated(host); ok {
		return a.addrs, a.err
	}
	if g.Resolve != nil {
		addrs, err = g.Resolve(ctx, host)
	} else {
		addrs, err = net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	}
	if err == nil && len(addrs) == 0 {
		err = &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}
	return addrs, err
}

// learn records what a look-up showed, and returns the verdict that stands.
func (g *Guard) learn(host string, private bool) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	host = strings.Clone(host)
	was, known := g.verdicts.Get(host, verdictsKept)
	private = private && (was || !known)
	g.verdicts.Put(host, private, verdictsKept)
	return private
}

// dialError gives err the shape by which a failure to connect is known.
func dialError(err error) error {
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return err
	}
	return &net.OpError{Op: "dial", Net: "tcp", Err: err}
}
