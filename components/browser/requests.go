package browser

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	htmlpage "github.com/trawl/trawl/internal/markup/page"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/weburl"
	"github.com/trawl/trawl/retry"
)

// answer deals with one request of the browser's.
func (p *page) answer(ctx context.Context, e *fetch.EventRequestPaused) {
	var resp *components.Response
	u, err := weburl.Parse(e.Request.URL)
	switch {
	case err != nil:
	case e.ResourceType == network.ResourceTypeDocument && string(e.FrameID) == string(p.tab.target.TargetID):
		resp = p.navigate(ctx, e, u)
		if resp == nil {
			p.traffic.finish(e.FrameID)
		}
	case p.wants(e, u):
		resp = p.load(ctx, e, u)
	}
	// These fail when the page has dropped the request, which is its right.
	if resp == nil || p.tab.do(ctx, fulfil(e, resp)) != nil {
		_ = p.tab.do(ctx, abort(e))
	}
}

// owns reports whether u is on the site that the tab shows.
func (p *page) owns(u weburl.URL) bool { return u.Domain() == p.location().Domain() }

// location is the URL of the document that the tab shows, or is about to.
func (p *page) location() weburl.URL {
	if shown := p.shown.Load(); shown != nil {
		return shown.url
	}
	return p.url
}

// wants reports whether a request can bear on what the page shows.
func (p *page) wants(e *fetch.EventRequestPaused, u weburl.URL) bool {
	switch e.ResourceType {
	case network.ResourceTypeScript, network.ResourceTypeStylesheet, network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypePreflight:
		return true
	case network.ResourceTypeDocument: // a frame
		return p.owns(u)
	case network.ResourceTypeImage, network.ResourceTypeFont:
		return p.sender.opts.Screenshots != ""
	case network.ResourceTypeOther: // a worker's script or preloaded data, but also the page's icon and guesses at the next page
		return e.Request.Headers["Accept"] == "*/*" && e.Request.Headers["Sec-Purpose"] == nil
	}
	return false
}

// navigate returns the document for the tab itself, or nil to keep the one it has.
func (p *page) navigate(ctx context.Context, e *fetch.EventRequestPaused, to weburl.URL) *components.Response {
	if p.shown.Load() == nil && p.source != nil {
		return p.show(ctx, to, p.source)
	}
	err := p.cookies.sync(ctx, p.location())
	switch navigation := p.navigation.Load(); {
	case err != nil:
	case navigation == stay:
		p.warn(ctx, "a click or a scroll leads to another page, and was not followed; parser.Options.Follow is for links")
		return nil
	case p.login != nil && e.Request.HasPostData && weburl.Downgrades(p.location(), to):
		err = refusal("the form would be sent unencrypted, to %s", to.Origin())
	case p.login != nil, navigation == follow && p.owns(to):
		var resp *components.Response
		if resp, err = p.send(ctx, e, to); err == nil {
			return p.show(ctx, to, resp)
		}
	case e.Request.Method != http.MethodGet:
		err = refusal("a script submits a form to %s, which is not followed; parser.Form can make that request", to.WithoutUserinfo().WithoutQuery())
	case to.WithoutUserinfo() == p.url.WithoutUserinfo() && p.req.Method != http.MethodPost:
		err = errReload
	default: // with a fragment, or the page's own would be carried over
		err = &replacement{p.respond(http.StatusSeeOther, http.Header{"Location": {to.String() + cmp.Or(e.Request.URLFragment, "#")}}, nil)}
	}
	p.end(err)
	return nil
}

// show makes resp the tab's document, with the cookies that its scripts may see.
func (p *page) show(ctx context.Context, u weburl.URL, resp *components.Response) *components.Response {
	p.shown.Store(&document{url: u, resp: resp, charset: charsetOf(resp)})
	if p.cookies.syncIfJarChanged(ctx, u) != nil {
		return nil
	}
	return resp
}

// load fetches something for the page, or returns nil.
func (p *page) load(ctx context.Context, e *fetch.EventRequestPaused, u weburl.URL) *components.Response {
	resp, err := p.send(ctx, e, u)
	if ctx.Err() != nil {
		return nil
	}
	switch e.ResourceType {
	case network.ResourceTypeStylesheet, network.ResourceTypeImage, network.ResourceTypeFont:
	default:
		p.traffic.note(e.Request.Method+" "+u.String(), p.classifyFailure(ctx, u, resp, err))
	}
	if err != nil {
		return nil
	}
	if observe, ok := ctx.Value(dataKey{}).(func(*components.Response)); ok && isData(e, resp) {
		observe(resp)
	}
	return resp
}

// send has the inner sender make one of the page's requests.
func (p *page) send(ctx context.Context, e *fetch.EventRequestPaused, u weburl.URL) (*components.Response, error) {
	req := p.request(e.Request, u)
	static := req.Method == http.MethodGet && isStatic(e.ResourceType)
	if resp := p.sender.assets.get(req); static && resp != nil {
		return resp, nil
	}
	if e.ResourceType == network.ResourceTypeDocument && u.Origin() != p.url.Origin() {
		p.dirty.Store(true)
	}
	repeat, newPath := p.traffic.classify(req, u)
	p.traffic.begin(e.RequestID, pendingRequest{needed: p.owns(u) && !repeat, newPath: newPath})
	defer p.traffic.finish(e.RequestID)

	slots := p.traffic.otherSlots
	if p.owns(u) {
		slots = p.traffic.ownSlots
	}
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	// Trackers may well be slow to have their turn, and the page need not wait for them.
	resume := func() {}
	if !repeat && (p.owns(u) || static) {
		resume = p.traffic.stopClock()
	}
	defer resume()
	resp, err := crawl.Subrequest(ctx, components.SendFunc(func(ctx context.Context, req *components.Request) (*components.Response, error) {
		resume()
		if err := p.cookies.sync(ctx, u); err != nil {
			return nil, err
		}
		return p.sender.inner.Send(p.cookies.watch(ctx, u), req)
	}), req)
	if err := cmp.Or(context.Cause(ctx), err, p.cookies.syncIfJarChanged(ctx, u)); err != nil {
		return nil, err
	}
	if asksToWait(resp) && weburl.SameHost(p.url, u) && p.login == nil {
		// As the page's own answer, it has the page tried again when the site says.
		p.end(&replacement{p.respond(resp.StatusCode, http.Header{"Retry-After": resp.Header["Retry-After"]}, nil)})
	}
	if p.login != nil && p.owns(u) {
		p.login.note(req, u, resp)
	}
	if static {
		p.sender.assets.put(req, resp)
	}
	return &components.Response{Request: req, URL: req.URL, StatusCode: resp.StatusCode, Header: resp.Header, Body: resp.Body, FetchedAt: resp.FetchedAt}, nil
}

func asksToWait(resp *components.Response) bool {
	return resp.StatusCode == http.StatusTooManyRequests || resp.StatusCode >= http.StatusMultipleChoices && fault.RetryAfter(resp.Header) > time.Minute
}

// isStatic reports whether pages share this kind of resource.
func isStatic(kind network.ResourceType) bool {
	return kind == network.ResourceTypeScript || kind == network.ResourceTypeStylesheet || kind == network.ResourceTypeImage || kind == network.ResourceTypeFont
}

// request translates the browser's request. Who is asking, in what language and
// with which cookies is left for the inner sender to say.
func (p *page) request(in *network.Request, u weburl.URL) *components.Request {
	req := &components.Request{
		Method: in.Method, URL: u.String(), Header: http.Header{},
		Label: p.req.Label, Seed: cmp.Or(p.req.Seed, p.url.WithoutUserinfo().String()), Trusted: p.req.Trusted,
	}
	if weburl.MayShare(p.url, u) {
		req.Header = without(p.req.Header, "If-None-Match", "If-Modified-Since", "Content-Type", "Range")
	}
	for name, value := range in.Headers {
		switch name = http.CanonicalHeaderKey(name); {
		case name == "User-Agent", name == "Cookie", name == "Accept-Language", name == "Accept-Encoding", strings.HasPrefix(name, "Sec-Ch-"):
		default:
			req.Header.Set(name, fmt.Sprint(value))
		}
	}
	for _, part := range in.PostDataEntries {
		req.Body = append(req.Body, part.Bytes...)
	}
	return req
}

// classifyFailure says what the outcome of a request for a script or for data means for
// the page. Pages ask for much that they can do without, above all from other
// sites, so most failures count only if the page then lacks what is wanted.
func (p *page) classifyFailure(ctx context.Context, u weburl.URL, resp *components.Response, err error) failure {
	var what string
	switch {
	case err != nil:
		what = string(fault.Of(err))
	case resp.StatusCode >= http.StatusBadRequest:
		what = fmt.Sprint("status ", resp.StatusCode)
	default:
		return failure{}
	}
	own, place := p.owns(u), u.WithoutUserinfo().WithoutQuery() // keys are often in the query
	// It is the page that would be repeated, so the request's own method does not matter.
	transient := retry.Transient(retry.Attempt{Request: &components.Request{}, Response: resp, Err: err})
	if what == crawl.SkipRobots {
		p.warn(ctx, "robots.txt of %s forbids a script or data that pages ask for, so they were drawn without it", u.HostPort())
	} else if !own || !transient {
		p.warn(ctx, "a page's request to %s failed (%s)", u.HostPort(), what)
	}
	switch {
	case transient:
		return failure{err: fmt.Errorf("the page's request for %s failed (%s): %w", place, what, components.ErrRetry), fatal: own}
	case own && err != nil, what == crawl.SkipRobots:
		return failure{err: fmt.Errorf("the page's request for %s: %w", place, err)}
	case own && fault.IsDenial(resp.StatusCode):
		return failure{err: refusal("the page's request for %s was refused (%s)", place, what)}
	}
	return failure{}
}

// fulfil answers a request of the browser's with resp.
func fulfil(e *fetch.EventRequestPaused, resp *components.Response) task {
	return func(ctx context.Context, t *tab) error {
		out := fetch.FulfillRequestParams{
			RequestID: e.RequestID, ResponseCode: int64(resp.StatusCode), ResponsePhrase: cmp.Or(http.StatusText(resp.StatusCode), "Unknown"), Body: resp.Body,
		}
		header := headerForBrowser(e.ResourceType, resp)
		if t.browser.windowless {
			header.Set(allowlistHeader, allButWebRTC)
		}
		for name, values := range header {
			for _, value := range values {
				out.ResponseHeaders = append(out.ResponseHeaders, &fetch.HeaderEntry{Name: name, Value: value})
			}
		}
		return t.do(ctx, onPage(fetch.FulfillRequest, out))
	}
}

func headerForBrowser(kind network.ResourceType, resp *components.Response) http.Header {
	header := without(resp.Header, "Set-Cookie", "Content-Encoding", "Content-Length", "Content-Disposition")
	// The browser is told the charset that we would read by, so that the text is
	// the same with it and without. Scripts that state none take their page's.
	if kind == network.ResourceTypeDocument && components.PageContent.Admits(header.Get("Content-Type")) {
		mediaType := "text/html"
		if strings.Contains(header.Get("Content-Type"), "xhtml") {
			mediaType = "application/xhtml+xml"
		}
		header.Set("Content-Type", mediaType+"; charset="+charsetOf(resp))
	}
	return header
}

func charsetOf(resp *components.Response) string {
	return htmlpage.New(resp.URL, resp.Header.Get("Content-Type"), resp.Body).Charset()
}
