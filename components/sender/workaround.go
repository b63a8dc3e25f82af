package sender

import (
	"context"
	"crypto/x509"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/lenient"
)

// A workaround is how to talk to an origin that net/http cannot read, though a
// browser can. It is learnt from a failed exchange, and never changed.
type workaround struct {
	lenient bool                // its answers are malformed
	http1   bool                // it offers HTTP/2, and then refuses it
	trusted []*x509.Certificate // its own, whose chains were completed and verified

	mu         sync.Mutex
	transports map[*http.Transport]*http.Transport // by the one that each stands in for
}

// The most origins with a workaround, and certificates for one.
const maxWorkarounds, maxTrusted = 1024, 16

type workaroundKey struct{}

// workaroundFor returns an origin's workaround, or nil.
func (p *pool) workaroundFor(origin string) *workaround {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.workarounds[origin]
}

// setWorkaround replaces an origin's workaround with a changed copy.
func (p *pool) setWorkaround(origin string, change func(*workaround)) {
	p.mu.Lock()
	var dropped []*workaround
	next := &workaround{transports: map[*http.Transport]*http.Transport{}}
	if old := p.workarounds[origin]; old != nil {
		next.lenient, next.http1, next.trusted = old.lenient, old.http1, slices.Clone(old.trusted)
		dropped = append(dropped, old)
		delete(p.workarounds, origin)
	}
	change(next)
	for other, w := range p.workarounds {
		if len(p.workarounds) < maxWorkarounds {
			break
		}
		dropped = append(dropped, w)
		delete(p.workarounds, other)
	}
	if next.lenient || next.http1 || len(next.trusted) > 0 {
		p.workarounds[origin] = next
	}
	p.mu.Unlock()
	for _, w := range dropped {
		w.closeIdle()
	}
}

// learn looks for a way round the error of an exchange that used the given
// workaround, which may be nil. It reports whether to send the request again.
func (p *pool) learn(ctx context.Context, x *exchange, used *workaround, err error) bool {
	if p.opts.Transport != nil || ctx.Err() != nil {
		return false
	}
	origin := x.url.Origin()
	switch {
	case fault.Of(err) == fault.Malformed && (used == nil || !used.lenient):
		p.setWorkaround(origin, func(w *workaround) { w.lenient = true })
		// The server has acted on the request.
		return x.req.Idempotent || x.req.Method != http.MethodPost && x.req.Method != http.MethodPatch
	case strings.Contains(err.Error(), "HTTP_1_1_REQUIRED") && (used == nil || !used.http1):
		p.setWorkaround(origin, func(w *workaround) { w.http1 = true })
		return true
	}
	leaf := p.completeChain(ctx, x, err)
	if leaf != nil {
		p.setWorkaround(origin, func(w *workaround) {
			w.trusted = append(w.trusted[max(len(w.trusted)+1-maxTrusted, 0):], leaf)
		})
	}
	return leaf != nil
}

// send is t.RoundTrip, with the workaround that out's context carries, if any.
func (p *pool) send(t *http.Transport, out *http.Request) (*http.Response, error) {
	w, _ := out.Context().Value(workaroundKey{}).(*workaround)
	if w == nil {
		return t.RoundTrip(out)
	}
	t = w.transport(p, t)
	if !w.lenient {
		return t.RoundTrip(out)
	}
	in, wellFormed, err := lenient.RoundTrip(t, out)
	if wellFormed { // the fault was one page's, and the others can reuse connections
		p.setWorkaround(out.URL.Scheme+"://"+out.URL.Host, func(w *workaround) { w.lenient = false })
	}
	return in, err
}

// transport returns the transport to use in place of usual.
func (w *workaround) transport(p *pool, usual *http.Transport) *http.Transport {
	w.mu.Lock()
	defer w.mu.Unlock()
	if t := w.transports[usual]; t != nil {
		return t
	}
	t := p.newTransport(false)
	t.DialContext, t.Proxy, t.OnProxyConnectResponse = usual.DialContext, usual.Proxy, usual.OnProxyConnectResponse
	if w.http1 || w.lenient {
		t.ForceAttemptHTTP2, t.HTTP2, t.TLSClientConfig.NextProtos = false, nil, nil
	}
	if len(w.trusted) > 0 {
		t.TLSClientConfig.RootCAs = withCertificates(t.TLSClientConfig.RootCAs, w.trusted)
	}
	w.transports[usual] = t
	return t
}

func (w *workaround) closeIdle() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, t := range w.transports {
		t.CloseIdleConnections()
	}
}
