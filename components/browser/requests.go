package browser

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/weburl"
	"github.com/trawl/trawl/retry"
)

// answer deals with one request of the browser's.
func (p *page) answer(ctx context.Context, e *fetch.EventRequestPaused) {
	var resp *components.Response
	u, err := weburl.Parse(e.Request.URL)
	top := e.ResourceType == network.ResourceTypeDocument && string(e.FrameID) == string(p.tab.target.TargetID)
	if err == nil && (top || p.wants(e.ResourceType, u)) {
		p.traffic.begin(e.RequestID, p.owns(u))
		defer p.traffic.finish(e.RequestID)
		if top {
			resp = p.navigate(ctx, e.Request.Method, u)
		} else {
			resp = p.load(ctx, e, u)
		}
	}
	// These fail when the page has dropped the request, which is its right.
	if resp != nil {
		if _, err = call(ctx, &p.tab, p.tab.target, fetch.FulfillRequest, fulfilment(e.RequestID, resp, top)); err == nil {
			return
		}
	}
	// Unlike any other reason, this leaves no error page in the document's place.
	_, _ = call(ctx, &p.tab, p.tab.target, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: network.ErrorReasonAborted})
}

func (p *page) owns(u weburl.URL) bool { return u.Domain() == p.url.Domain() }

// wants reports whether a request can bear on what the page shows.
func (p *page) wants(kind network.ResourceType, u weburl.URL) bool {
	switch kind {
	case network.ResourceTypeScript, network.ResourceTypeStylesheet, network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypePreflight:
		return true
	case network.ResourceTypeDocument: // a frame
		return p.owns(u)
	case network.ResourceTypeOther: // a worker's script, but also the page's icon
		return strings.HasSuffix(u.Path(), "js")
	}
	return false
}

// navigate returns the document for the tab itself, or nil to keep the one it has.
func (p *page) navigate(ctx context.Context, method string, to weburl.URL) *components.Response {
	first := !p.loaded.Swap(true)
	err := p.cookies.sync(ctx, p.url)
	switch {
	case err != nil:
	case first:
		return p.source
	case p.acting.Load():
		p.warn(ctx, "a click or a scroll leads to another page, and was not followed; parser.Options.Follow is for links")
		return nil
	case method != http.MethodGet:
		err = refusal("a script submits a form to %s, which is not followed; parser.Form can make that request", to.WithoutUserinfo().WithoutQuery())
	case to.WithoutUserinfo() == p.url.WithoutUserinfo() && p.req.Method != http.MethodPost:
		err = errReload
	default:
		err = &replacement{p.respond(http.StatusSeeOther, http.Header{"Location": {to.String()}}, nil)}
	}
	p.end(err)
	return nil
}

// load fetches something for the page, or returns nil.
func (p *page) load(ctx context.Context, e *fetch.EventRequestPaused, u weburl.URL) *components.Response {
	req := p.request(e.Request, u)
	static := req.Method == http.MethodGet && (e.ResourceType == network.ResourceTypeScript || e.ResourceType == network.ResourceTypeStylesheet)
	if resp := p.sender.assets.get(req); static && resp != nil {
		return resp
	}
	slots := p.traffic.otherSlots
	if p.owns(u) {
		slots = p.traffic.ownSlots
	}
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return nil
	}

	if p.cookies.sync(ctx, u) != nil {
		return nil
	}
	resp, err := p.sender.inner.Send(p.cookies.watch(ctx, u), req)
	if ctx.Err() != nil || p.cookies.sync(ctx, u) != nil {
		return nil
	}
	if e.ResourceType != network.ResourceTypeStylesheet && e.ResourceType != network.ResourceTypeDocument {
		p.traffic.note(req.Method+" "+req.URL, p.classifyFailure(ctx, u, resp, err))
	}
	if err != nil {
		return nil
	}
	if static {
		p.sender.assets.put(req, resp)
	}
	return resp
}

// request translates the browser's request. Who is asking, in what language and
// with which cookies is left for the inner sender to say.
func (p *page) request(in *network.Request, u weburl.URL) *components.Request {
	req := &components.Request{Method: in.Method, URL: u.String(), Seed: cmp.Or(p.req.Seed, p.url.WithoutUserinfo().String()), Header: http.Header{}}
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
	if own && err == nil && resp.StatusCode == http.StatusTooManyRequests {
		// As the page's own answer, it slows the crawl for as long as the site asks.
		return failure{&replacement{p.respond(resp.StatusCode, http.Header{"Retry-After": resp.Header["Retry-After"]}, nil)}, true}
	}
	if !own || !transient {
		p.warn(ctx, "a page's request to %s failed (%s)", u.HostPort(), what)
	}
	switch {
	case transient:
		return failure{err: fmt.Errorf("the page's request for %s failed (%s): %w", place, what, components.ErrRetry), fatal: own}
	case own && err != nil:
		return failure{err: fmt.Errorf("the page's request for %s: %w", place, err)}
	case own && (resp.StatusCode == http.StatusUnauthorized || resp.StatusCode == http.StatusForbidden):
		return failure{err: refusal("the page's request for %s was refused (%s)", place, what)}
	}
	return failure{}
}

func fulfilment(id fetch.RequestID, resp *components.Response, document bool) fetch.FulfillRequestParams {
	header := without(resp.Header, "Set-Cookie", "Content-Encoding", "Content-Length", "Content-Disposition")
	out := fetch.FulfillRequestParams{
		RequestID: id, ResponseCode: int64(resp.StatusCode), ResponsePhrase: cmp.Or(http.StatusText(resp.StatusCode), "Unknown"), Body: resp.Body,
	}
	if document { // decoded here, so that the text is the same with a browser and without
		kind := "text/html"
		if strings.Contains(header.Get("Content-Type"), "xhtml") {
			kind = "application/xhtml+xml"
		}
		header.Set("Content-Type", kind+"; charset=utf-8")
		out.Body = []byte(resp.Text())
	}
	for name, values := range header {
		for _, value := range values {
			out.ResponseHeaders = append(out.ResponseHeaders, &fetch.HeaderEntry{Name: name, Value: value})
		}
	}
	return out
}
