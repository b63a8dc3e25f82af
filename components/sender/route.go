package sender

import (
	"errors"
	"net/http"

	"github.com/trawl/trawl/internal/web/guard"
)

// roundTrip sends out by the way that the options and its seed's host allow.
func (p *pool) roundTrip(out *http.Request, seedHost string) (*http.Response, error) {
	switch {
	case p.opts.Transport != nil:
		if err := p.checkAddress(out, seedHost, true); err != nil {
			return nil, err
		}
		in, err := p.opts.Transport.RoundTrip(out)
		if err == nil && in.Body == nil { // as http.Client allows of fakes
			in.Body = http.NoBody
		}
		return in, err
	case p.isProxied(out):
		return p.viaProxies(out, seedHost)
	}
	if private, _ := p.guard.Known(seedHost); private || p.opts.AllowPrivate {
		return p.send(route{allowPrivate: true}, out)
	}
	// Assuming that a new seed is public spares nearly all of them a look-up.
	in, err := p.send(route{}, out)
	if errors.Is(err, guard.ErrPrivate) && p.guard.IsPrivate(out.Context(), seedHost) {
		return p.send(route{allowPrivate: true}, rewound(out))
	}
	return in, err
}

// checkAddress is the guard for a request whose connection is made by someone else.
func (p *pool) checkAddress(out *http.Request, seedHost string, lookUp bool) error {
	if p.opts.AllowPrivate {
		return nil
	}
	isPrivate := func(host string) bool {
		private, known := p.guard.Known(host)
		return private || !known && lookUp && p.guard.IsPrivate(out.Context(), host)
	}
	// The seed comes first, to settle it before any of its pages is read.
	if host := out.URL.Hostname(); !isPrivate(seedHost) && isPrivate(host) {
		return guard.Refuse(host)
	}
	return nil
}

// rewound returns a copy of out that can be sent again.
func rewound(out *http.Request) *http.Request {
	again := *out
	if out.GetBody != nil {
		again.Body, _ = out.GetBody() // it reads from memory
	}
	return &again
}
