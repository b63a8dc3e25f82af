package pipeline

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A fetcher makes requests, one at a time, under one permit.
type fetcher struct {
	pipeline  *Pipeline
	permit    Permit
	engine    crawl.Engine // of the page or the seeds that it fetches for
	seedNo    int64        // whose credentials it may send
	exchanges int
}

// send has the route's sender, which retries, answer one request. The extra
// headers and the seed's credentials are added for the sender alone.
func (f *fetcher) send(ctx context.Context, route *Route, req *components.Request, u weburl.URL, extra http.Header) (*components.Response, error) {
	sent := *req
	sent.Header = merged(req.Header, f.pipeline.secrets.header(f.seedNo, u), extra)

	resp, err := route.Sender.Send(crawl.With(ctx, senderEngine{f.engine, f, route.Offline}), &sent)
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

// sideFetch gets u for a component. The request has no task and no outcome.
func (p *Pipeline) sideFetch(ctx context.Context, engine crawl.Engine, seedNo int64, req *components.Request, u weburl.URL) (*components.Response, error) {
	f := &fetcher{pipeline: p, permit: p.NewPermit(), engine: engine, seedNo: seedNo}
	defer f.permit.Idle()
	u = u.WithoutUserinfo()
	req.URL = u.String()
	return f.followRedirects(crawl.WithAttempts(ctx, nil), req, u, func(req *components.Request, u weburl.URL) (*Route, error) {
		route, err := p.Config.Wiring.Route(req.Label, u)
		if err != nil {
			return nil, err
		}
		return route, f.checkRobots(ctx, route, req, u)
	})
}

// followRedirects follows a request's redirects on the spot, rather than
// through the queue. Each hop goes by the route that pick gives it.
func (f *fetcher) followRedirects(ctx context.Context, req *components.Request, u weburl.URL,
	pick func(*components.Request, weburl.URL) (*Route, error),
) (*components.Response, error) {
	for range maxRedirects + 1 {
		route, err := pick(req, u)
		if err != nil {
			return nil, err
		}
		resp, err := f.send(ctx, route, req, u, nil)
		if err != nil || resp.StatusCode/100 != 3 {
			return resp, err
		}
		target, ok := resp.Redirect()
		if !ok {
			return resp, nil
		}
		to, err := parseRedirect(target)
		if err != nil {
			return nil, err
		}
		hop := redirected(req, u, to, resp.StatusCode)
		req, u = &hop, to.WithoutUserinfo()
	}
	return nil, errRedirects
}
