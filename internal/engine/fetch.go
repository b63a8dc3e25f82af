package engine

import (
	"context"
	"errors"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/weburl"
)

// ErrSharedDownload refuses downloads on a shared store.
var ErrSharedDownload = errors.New("a cluster cannot download files, which would lie scattered over its workers; collect their URLs, and download them on one machine")

// Fetch implements [crawl.Engine]: a side fetch, for a page or for the seeds,
// that has no task and no outcome of its own.
func (v *visit) Fetch(ctx context.Context, req *components.Request) (*components.Response, error) {
	if v.shared != nil && v.from != nil && crawl.SinkFrom(ctx) != nil {
		return nil, ErrSharedDownload
	}
	own := *req
	parse := weburl.Parse
	if v.from != nil {
		parse, v.sideFetched = v.url.Resolve, true
		own.Seed, own.Referer = v.task.Request.Seed, v.task.Request.URL
	} else {
		defer v.Rest() // reading seeds needs no worker
	}
	u, err := parse(own.URL)
	if err != nil {
		return nil, err
	}
	if v.from == nil {
		v.secrets.lift(v.task.SeedNo, &own, u)
	}
	u = u.WithoutUserinfo()
	own.URL = u.String()
	resp, err := v.chase(ctx, &own, u, func(req *components.Request, u weburl.URL) (*Route, error) {
		route, err := v.Route(req.Label, u)
		if err != nil {
			return nil, err
		}
		return route, v.allowed(ctx, route, req, u)
	})
	if err == nil && v.from == nil {
		v.noteMove(own.Seed, u, resp.URL)
	}
	return resp, err
}

// chase follows a request through its redirects on the spot, rather than
// through the queue. Each hop goes by the route that pick gives it.
func (v *visit) chase(ctx context.Context, req *components.Request, u weburl.URL,
	pick func(*components.Request, weburl.URL) (*Route, error),
) (*components.Response, error) {
	for range maxRedirects + 1 {
		route, err := pick(req, u)
		if err != nil {
			return nil, err
		}
		resp, err := v.send(ctx, route, req, u, nil)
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
