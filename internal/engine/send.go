package engine

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/weburl"
)

// fetchPage gets the response to the visit's own request.
func (v *visit) fetchPage(ctx context.Context, route *Route, tries *crawl.Attempts) (*components.Response, error) {
	req := &v.task.Request
	if err := v.allowed(ctx, route, req, v.url); err != nil {
		return nil, err
	}
	before := v.attempts
	resp, err := v.send(crawl.WithAttempts(ctx, tries), route, req, v.url, v.validators(tries.Made))
	tries.Made += max(v.attempts-before, 1)
	v.page.Attempts = tries.Made
	if err != nil && (fault.Of(err) == fault.Timeout || fault.Of(err) == fault.Cut) {
		v.suspect(ctx, route, err)
	}
	return resp, err
}

// send has the route's sender, which retries, answer one request. The extra
// headers and the seed's credentials are added for the sender alone.
func (v *visit) send(ctx context.Context, route *Route, req *components.Request, u weburl.URL, extra http.Header) (*components.Response, error) {
	sent := *req
	sent.Header = merged(req.Header, v.secrets.header(v.task.SeedNo, u), extra)

	v.offline = route.Offline
	v.sending.Store(true)
	defer v.sending.Store(false)
	resp, err := route.Sender.Send(ctx, &sent)
	switch {
	case err != nil:
		return nil, err
	case resp == nil:
		return nil, errors.New("the sender returned neither a response nor an error")
	case resp.Request != &sent: // not made for this call, so perhaps shared
		resp = &components.Response{URL: resp.URL, StatusCode: resp.StatusCode, Header: resp.Header, Body: resp.Body, FetchedAt: resp.FetchedAt}
	}
	sent.Header = req.Header
	resp.Request = &sent
	if resp.URL == "" {
		resp.URL = req.URL
	}
	if resp.FetchedAt.IsZero() {
		resp.FetchedAt = time.Now()
	}
	return resp, nil
}

// merged returns own with the headers of others that it lacks.
func merged(own http.Header, others ...http.Header) http.Header {
	all := own.Clone()
	for _, other := range others {
		for name, values := range other {
			if all == nil {
				all = http.Header{}
			}
			if _, ok := all[name]; !ok {
				all[name] = values
			}
		}
	}
	return all
}

// suspect counts a page that got no answer. After a few in a row it asks the
// host for robots.txt, to tell a dead host from a run of bad pages.
func (v *visit) suspect(ctx context.Context, route *Route, cause error) {
	const enough = 3
	var probe bool
	v.update(func() {
		p := &v.host(v.url.HostPort()).pace
		p.lost++
		probe = p.lost == enough && p.dead == nil
	})
	if probe {
		_, err := v.fetchRobots(ctx, route, &v.task.Request, v.url)
		v.update(func() {
			if h := v.host(v.url.HostPort()); err != nil && h.pace.lost >= enough {
				h.pace.giveUp(cause)
				v.wake(h)
			}
		})
	}
}
