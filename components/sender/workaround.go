package sender

import (
	"context"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/lenient"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A workaround is how to talk to an origin that net/http cannot read, though a
// browser can. It is learnt from a failed exchange. The zero value is none.
type workaround struct {
	lenient bool                // its answers are malformed
	http1   bool                // it offers HTTP/2, and then refuses it
	trusted []*x509.Certificate // its own, whose chains were completed and verified
}

// The most origins with a workaround, and certificates for one.
const maxWorkarounds, maxTrusted = 1024, 16

type origin struct{ scheme, host string }

func originOf(u *url.URL) origin { return origin{u.Scheme, u.Host} }

// setWorkaround changes an origin's workaround, and retires its transports.
func (p *pool) setWorkaround(of origin, change func(*workaround)) {
	p.mu.Lock()
	w := p.workarounds[of]
	change(&w)
	delete(p.workarounds, of)
	for other := range p.workarounds {
		if len(p.workarounds) < maxWorkarounds {
			break
		}
		delete(p.workarounds, other)
	}
	var retired []*http.Transport
	for r, t := range p.transports {
		if _, kept := p.workarounds[r.origin]; !kept && r.origin != (origin{}) {
			retired = append(retired, t)
			delete(p.transports, r)
		}
	}
	if w.lenient || w.http1 || len(w.trusted) > 0 {
		p.workarounds[of] = w
	}
	p.mu.Unlock()
	for _, t := range retired {
		t.CloseIdleConnections()
	}
}

// learn looks for a way round the error of req, whose URL is u. It reports
// whether to send the request again.
func (p *pool) learn(ctx context.Context, req *components.Request, u weburl.URL, err error) bool {
	// A refusal is our own verdict, such as the lenient reader's.
	if _, refused := errors.AsType[*crawl.Refusal](err); refused || p.opts.Transport != nil || ctx.Err() != nil {
		return false
	}
	server := originOf(u.Wire())
	switch {
	case fault.Of(err) == fault.Malformed:
		p.setWorkaround(server, func(w *workaround) { w.lenient = true })
		return fault.IsRepeatable(req) // the server has acted on it
	case strings.Contains(err.Error(), "HTTP_1_1_REQUIRED"):
		p.setWorkaround(server, func(w *workaround) { w.http1 = true })
		return true
	}
	leaf := p.completeChain(ctx, seedOf(req, u), err)
	if leaf != nil {
		p.setWorkaround(server, func(w *workaround) {
			w.trusted = append(w.trusted[max(len(w.trusted)+1-maxTrusted, 0):], leaf)
		})
	}
	return leaf != nil
}

// send sends out by a route, with its origin's workaround.
func (p *pool) send(r route, out *http.Request) (*http.Response, error) {
	t, w := p.transport(r, originOf(out.URL))
	if !w.lenient {
		return t.RoundTrip(out)
	}
	in, wellFormed, err := lenient.RoundTrip(t, out)
	if wellFormed { // the fault was one page's, and the others can reuse connections
		p.setWorkaround(originOf(out.URL), func(w *workaround) { w.lenient = false })
	}
	return in, err
}
