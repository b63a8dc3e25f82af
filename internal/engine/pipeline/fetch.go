package pipeline

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/memory"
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

// send has the sender, which retries, answer one request. The extra headers and
// the seed's credentials are added for the sender alone.
func (f *fetcher) send(ctx context.Context, sender *Sender, req *components.Request, u weburl.URL, extra http.Header) (*components.Response, error) {
	sent := *req
	sent.Header = merged(req.Header, f.pipeline.secrets.header(f.seedNo, u), extra)
	sent.Trusted = ""
	if sender.Trusts != nil && sender.Trusts(u) {
		seed, _ := weburl.Parse(req.Seed)
		if !weburl.Downgrades(seed, u) {
			sent.Trusted = u.Origin()
		}
	}

	resp, err := sender.HTTP.Send(crawl.With(ctx, senderEngine{f.engine, f, sender, u}), &sent)
	if err != nil {
		return nil, err
	}
	url, header := answeredURL(resp, u), withoutAddedParams(resp, u)
	if resp.Request != &sent { // not made for this call, so perhaps shared
		resp = &components.Response{StatusCode: resp.StatusCode, Header: resp.Header, Body: resp.Body, FetchedAt: resp.FetchedAt, Variant: resp.Variant}
	}
	sent.Header = req.Header
	resp.Request, resp.URL, resp.Header = &sent, url, header
	if resp.FetchedAt.IsZero() {
		resp.FetchedAt = time.Now()
	}
	return resp, nil
}

// withoutAddedParams returns resp's header. If a sender added parameters to the
// URL that was asked, and a redirect repeats them, they are taken out again.
func withoutAddedParams(resp *components.Response, asked weburl.URL) http.Header {
	target, query, hasQuery := strings.Cut(resp.Header.Get("Location"), "?")
	if !hasQuery || resp.URL == asked.String() {
		return resp.Header
	}
	sent, _ := weburl.Parse(resp.URL) // the zero URL has added nothing
	own, added := strings.Split(asked.Query(), "&"), strings.Split(sent.Query(), "&")
	kept := slices.DeleteFunc(strings.Split(query, "&"), func(param string) bool {
		return slices.Contains(added, param) && !slices.Contains(own, param)
	})
	header := resp.Header.Clone()
	header.Set("Location", strings.TrimSuffix(target+"?"+strings.Join(kept, "&"), "?"))
	return header
}

// answeredURL returns the URL of the page that resp is. That is the one asked
// for, whatever a sender changed or added to it on the way, such as a key,
// unless the sender followed a redirect.
func answeredURL(resp *components.Response, asked weburl.URL) string {
	if resp.URL == asked.String() {
		return resp.URL
	}
	final, err := weburl.Parse(resp.URL)
	if err != nil || onlyAddsParams(asked, final) {
		return asked.String()
	}
	if resp.Request != nil {
		if sent, err := weburl.Parse(resp.Request.URL); err == nil && onlyAddsParams(sent, final) {
			return asked.String()
		}
	}
	return final.WithoutUserinfo().String()
}

// onlyAddsParams reports whether to is from, with at most more query parameters.
func onlyAddsParams(from, to weburl.URL) bool {
	if from.WithoutQuery().Canonical(nil) != to.WithoutQuery().Canonical(nil) {
		return false
	}
	had, _ := url.ParseQuery(from.Query()) // what does not parse is left out of both
	has, _ := url.ParseQuery(to.Query())
	for name, values := range had {
		if !slices.Equal(values, has[name]) {
			return false
		}
	}
	return true
}

// repeat calls attempt, and again for as long as it returns ErrRetry and the
// sender's policy has attempts left. It returns their count, with that policy.
func (f *fetcher) repeat(ctx context.Context, attempt func(ctx context.Context, made int) error) (*crawl.Attempts, error) {
	attempts := new(crawl.Attempts)
	ctx = crawl.WithAttempts(ctx, attempts)
	for {
		before := f.exchanges
		err := attempt(ctx, attempts.Made)
		attempts.Made += max(f.exchanges-before, 1)
		if !errors.Is(err, components.ErrRetry) || attempts.Made >= attempts.Limit {
			return attempts, err
		}
		if err := f.sleep(ctx, attempts.Backoff(attempts.Made)); err != nil {
			return attempts, err
		}
	}
}

// sleep waits without a worker or a slot.
func (f *fetcher) sleep(ctx context.Context, d time.Duration) error {
	f.permit.Idle()
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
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
	return f.followRedirects(ctx, req, u, func(req *components.Request, u weburl.URL) (*Sender, error) {
		route, err := p.Config.Wiring.Route(req.Label, u)
		if err != nil {
			return nil, err
		}
		return route.Sender, f.checkRobots(ctx, route.Sender, req, u)
	})
}

// followRedirects follows a request's redirects on the spot, rather than
// through the queue. Each hop goes by the sender that pick gives it.
func (f *fetcher) followRedirects(ctx context.Context, req *components.Request, u weburl.URL,
	pick func(*components.Request, weburl.URL) (*Sender, error),
) (*components.Response, error) {
	account := memory.From(ctx)
	defer account.Shrink(account.Held()) // the caller may drop the body long before its page ends
	for range maxRedirects + 1 {
		sender, err := pick(req, u)
		if err != nil {
			return nil, err
		}
		var resp *components.Response
		_, err = f.repeat(ctx, func(ctx context.Context, _ int) (err error) {
			resp, err = f.send(ctx, sender, req, u, nil)
			return err
		})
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
