package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	maxRedirects      = 20
	reasonBadRedirect = "bad redirect"
)

var errRedirects = badRedirect(fmt.Errorf("more than the limit of %d redirects", maxRedirects))

func badRedirect(err error) error { return crawl.Fail(reasonBadRedirect, err) }

func parseRedirect(target string) (weburl.URL, error) {
	to, err := weburl.Parse(target)
	if err != nil {
		err = badRedirect(fmt.Errorf("redirected to %q: %w", weburl.Redact(target), err))
	}
	return to, err
}

// redirect sends the request back to the queue under its new address, where it
// meets every rule again.
func (v *visit) redirect(target string, status int) error {
	if v.task.Hops == maxRedirects {
		return errRedirects
	}
	to, err := parseRedirect(target)
	switch {
	case errors.Is(err, weburl.ErrScheme) && !v.essential():
		v.skip(crawl.SkipNotWeb)
		return nil
	case err != nil:
		return err
	}
	req := redirected(&v.task.Request, v.url, to, status)
	req.URL += weburl.HashRoute(target)
	hop := v.move(req, to.WithoutUserinfo())
	if v.task.Home == "" {
		// A seed may go anywhere but where it is told not to.
		hop.Skip = v.pipeline.Config.Rules.forbids(to)
		if to.SitePort() != v.url.SitePort() && to.SitePort() != v.task.Site {
			v.pipeline.Crawl.Warn(fmt.Sprintf("%s redirects to %s, which became its scope", v.task.Site, to.SitePort()))
		}
		return nil
	}
	hop.Skip = v.pipeline.Config.Rules.skips(v.pipeline.Config.Rules.scope(v.task.Home), hop, to)
	if hop.Skip == crawl.SkipScope && v.endsListingEarly() {
		v.result.Next = nil
		return crawl.Fail(crawl.FailSuspect, fmt.Errorf("the next page of the listing redirects to another site, %s", to.Hostname()))
	}
	if err := lostItem(hop.Skip, to); err != nil && v.essential() {
		v.result.Next = nil
		return badRedirect(err)
	}
	return nil
}

// followedRedirect deals with a sender that followed redirects by itself, to
// url, and reports whether that ends the task. A plain link goes back to the
// queue, where it meets every rule and is fetched only if it is new. Any other
// request might not give the same page again, so it only meets the rules.
func (v *visit) followedRedirect(ctx context.Context, url string) (ended bool, err error) {
	v.pipeline.Crawl.Warn("the sender followed a redirect by itself, so its target was asked without robots.txt or pacing; " +
		"use sender.FromClient, or give the http.Client a CheckRedirect that returns http.ErrUseLastResponse")
	if err := v.redirect(url, http.StatusSeeOther); err != nil || len(v.result.Next) == 0 {
		return true, err
	}
	hop := v.result.Next[0]
	if hop.Skip != "" || v.task.Hops == 0 && v.task.Request.Method == http.MethodGet {
		return true, nil
	}
	v.result.Outcome, v.result.Next = 0, nil
	v.url, _ = weburl.Parse(hop.Request.URL)
	return false, v.fetcher.checkRobots(ctx, v.route.Sender, &hop.Request, v.url)
}

// fallBack tries a seed that named no scheme over http, if https got no answer.
func (v *visit) fallBack(cause error) bool {
	kind := fault.Of(cause)
	if !kind.Transient() && kind != fault.TLS && kind != fault.Other {
		return false
	}
	to, err := weburl.Parse("http" + strings.TrimPrefix(v.url.String(), "https"))
	if err != nil {
		return false
	}
	req := v.task.Request
	req.URL, req.Seed = to.String()+weburl.HashRoute(req.URL), to.String()
	v.move(req, to)
	return true
}

// move ends the task, and has req go on in its place.
func (v *visit) move(req components.Request, to weburl.URL) *store.Task {
	t := v.task
	if t.Hops == 0 {
		req.Priority++ // so that a request that has begun ends before new ones start
	}
	hop := &store.Task{Request: req, Site: t.Site, Home: t.Home, SeedNo: t.SeedNo, Hops: t.Hops + 1}
	v.pipeline.address(hop, to, t.Key, 0)
	v.result.Outcome, v.result.Next = store.Redirected, []*store.Task{hop}
	return hop
}

// redirected returns the request that a browser makes after a redirect, or
// after a refresh if status is a 2xx.
func redirected(req *components.Request, from, to weburl.URL, status int) components.Request {
	hop := *req
	hop.URL = to.WithoutUserinfo().String()
	hop.RedirectedFrom = cmp.Or(req.RedirectedFrom, req.URL)
	keepBody := status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect ||
		(status == http.StatusMovedPermanently || status == http.StatusFound) && req.Method != http.MethodPost
	if !keepBody && req.Method != http.MethodHead {
		hop.Method, hop.Body = http.MethodGet, nil
	}
	hop.Header = req.Header.Clone()
	for name := range hop.Header {
		if describesBody(name) && !keepBody || !describesBody(name) && !weburl.MayShare(from, to) && !strings.HasPrefix(name, "Accept") {
			delete(hop.Header, name)
		}
	}
	return hop
}

func describesBody(header string) bool {
	return strings.HasPrefix(http.CanonicalHeaderKey(header), "Content-")
}
