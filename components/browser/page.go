package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/literal"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A page is one request on its way through the browser.
type page struct {
	sender  *Sender
	req     *components.Request
	url     weburl.URL
	address string               // url with the request's fragment, and no password
	source  *components.Response // as the server sent it; nil for a login
	login   *loginRecord         // nil for any other page

	tab        *tab
	end        context.CancelCauseFunc // stops the drawing, with an error or a *replacement
	handlers   sync.WaitGroup
	cookies    cookieBridge
	traffic    *traffic
	shown      atomic.Pointer[document] // nil until the tab has been given one
	navigation atomic.Int32             // what becomes of one that the page starts
	dirty      atomic.Bool              // the tab holds more than emptying it would remove

	clickable bool // Click has matched
}

// A document is what a tab shows.
type document struct {
	url     weburl.URL
	resp    *components.Response
	charset string
}

// What becomes of a navigation.
const (
	redirect = iota // it ends the page, and the crawl goes there
	follow          // the tab goes there, as steps need
	stay            // it is dropped
)

// A replacement ends a page with a response other than what was drawn.
type replacement struct{ resp *components.Response }

func (*replacement) Error() string { return "the page has another answer" }

var errReload = errors.New("the page keeps reloading itself")

func newPage(s *Sender, req *components.Request, u weburl.URL) *page {
	p := &page{sender: s, req: req, url: u, address: u.WithoutUserinfo().String()}
	if _, fragment, ok := strings.Cut(req.URL, "#"); ok {
		p.address += "#" + fragment
	}
	p.cookies.page = p
	return p
}

// fetchDocument gets the page's source. It never asks whether that has changed,
// since scripts may draw other data under the same document.
func (p *page) fetchDocument(ctx context.Context) (*components.Response, error) {
	req := *p.req
	req.Header = without(req.Header, "If-None-Match", "If-Modified-Since")
	resp, err := p.sender.inner.Send(p.cookies.watch(ctx, p.url), &req)
	if resp != nil && resp.Request == &req {
		resp.Request = p.req
	}
	return resp, err
}

// inTab loads the page in a tab, and then calls use with the watcher of that.
func (p *page) inTab(ctx context.Context, use func(context.Context, *watcher) error) (err error) {
	crawl.Idle(ctx) // the pages that hold the tabs need the host, and workers
	seed, _ := weburl.Parse(p.req.Seed)
	if p.tab, err = p.sender.tabs.get(ctx, tabKey{seed.Origin(), p.url.Origin()}); err != nil {
		return err
	}
	reusable := false
	defer func() {
		p.sender.tabs.put(p.tab, reusable && p.tab.empty(ctx) == nil)
	}()
	err = p.run(ctx, use)
	reusable = err == nil && !p.dirty.Load()
	return err
}

// run answers the tab's requests for as long as use runs.
func (p *page) run(ctx context.Context, use func(context.Context, *watcher) error) error {
	ctx, p.end = context.WithCancelCause(ctx)
	defer context.AfterFunc(p.tab.browser.ctx, func() { p.end(browserError(context.Canceled)) })()
	p.traffic = newTraffic()
	p.tab.setListener(func(event any) { p.listen(ctx, event) })
	defer func() {
		p.tab.setListener(nil)
		p.end(nil)
		p.handlers.Wait()
	}()

	if err := p.restoreStorage(ctx); err != nil {
		return err
	}
	went, err := call(ctx, p.tab, p.tab.target, cdppage.Navigate, cdppage.NavigateParams{URL: p.address})
	switch {
	case err != nil:
	case went.ErrorText != "":
		err = refusal("the browser would not show the page: %s", went.ErrorText)
	default:
		err = use(ctx, &watcher{page: p})
	}
	return cmp.Or(context.Cause(ctx), err)
}

// draw returns the page once it is done, and has been acted on.
func (p *page) draw(ctx context.Context, w *watcher) (*components.Response, error) {
	w, err := p.takeSteps(ctx, w)
	if err != nil {
		return nil, err
	}
	tree, err := p.await(ctx, w)
	if err != nil {
		return nil, err
	}
	if tree, err = p.repeat(ctx, tree); err != nil {
		return nil, err
	}
	if err := p.cookies.sync(ctx, p.url); err != nil {
		return nil, err
	}
	resp, err := p.response(tree, false)
	if err != nil || p.sender.opts.Screenshots == "" {
		return resp, err
	}
	path, err := p.screenshot(ctx)
	resp.Header.Set(ScreenshotHeader, path)
	return resp, err
}

// listen runs in the loop that reads the tab's messages, so it must not wait.
func (p *page) listen(ctx context.Context, event any) {
	switch e := event.(type) {
	case *fetch.EventRequestPaused:
		p.handlers.Go(func() {
			if err := fault.Guard(func() error { p.answer(ctx, e); return nil }); err != nil {
				p.end(err)
			}
		})
	case *inspector.EventTargetCrashed:
		p.end(browserError(errors.New("the tab crashed")))
	case *cdppage.EventWindowOpen:
		p.dirty.Store(true) // the popup would outlive the page, with its storage
	case *network.EventWebSocketCreated:
		p.warn(ctx, "pages open a WebSocket, which is not connected; what it would bring is missing")

	// These come in order with the answers to our commands, so a request that a
	// script has made is known before the script is seen to be done.
	case *network.EventRequestWillBeSent:
		// watch.js sees to data, whose body a script may never read. A worker's
		// script has no loader, and its end is told to the worker alone.
		if isStatic(e.Type) && e.LoaderID != "" {
			p.traffic.begin(e.RequestID, pendingRequest{})
		}
	case *network.EventLoadingFinished:
		p.traffic.finish(e.RequestID)
	case *network.EventLoadingFailed:
		p.traffic.finish(e.RequestID)
	case *cdppage.EventFrameRequestedNavigation:
		p.traffic.begin(e.FrameID, pendingRequest{})
	case *cdppage.EventFrameStoppedLoading:
		p.traffic.finish(e.FrameID)
	case *cdppage.EventFrameDetached:
		p.traffic.finish(e.FrameID)
	}
}

const maxDrawn = 64 << 20

var errTooLarge = refusal("the drawn page is over the limit of %d MiB, or of %d nodes", maxDrawn>>20, literal.MaxNodes)

// response returns tree as the answer to the page's request.
func (p *page) response(tree *node, withIDs bool) (*components.Response, error) {
	shown := p.shown.Load()
	body := markup(tree, p.address, shown.charset, withIDs)
	if len(body) > maxDrawn {
		return nil, errTooLarge
	}
	header := without(shown.resp.Header, "Etag", "Last-Modified", "Content-Length", "Content-Encoding", ScreenshotHeader)
	header.Set("Content-Type", "text/html; charset=utf-8")
	return p.respond(shown.resp.StatusCode, header, body), nil
}

func (p *page) respond(status int, header http.Header, body []byte) *components.Response {
	return &components.Response{
		Request: p.req, URL: p.url.WithoutUserinfo().String(),
		StatusCode: status, Header: header, Body: body, FetchedAt: p.shown.Load().resp.FetchedAt,
	}
}

// lacking reports whether scripts have yet to bring anything that is wanted.
func (p *page) lacking(drawn *components.Response) bool {
	if p.sender.opts.Missing == nil {
		return textLength(drawn) <= textLength(p.source)
	}
	missing := p.sender.opts.Missing(drawn)
	return missing > 0 && missing >= p.sender.opts.Missing(p.source)
}

func textLength(resp *components.Response) int {
	root, _ := selector.Markup(resp) // the zero Node is empty
	return len(root.Text())
}

func matches(s *selector.Selector, resp *components.Response) bool {
	found, _ := s.Find(resp)
	return len(found) > 0
}

// warn names the site and not the page, so that the report has one line for all.
func (p *page) warn(ctx context.Context, format string, args ...any) {
	crawl.Warn(ctx, p.url.Site()+": "+fmt.Sprintf(format, args...))
}

func refusal(format string, args ...any) error {
	return &crawl.Refusal{Reason: "rendering", Err: fmt.Errorf(format, args...)}
}
