package browser

import (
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
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A page is one request on its way through the browser.
type page struct {
	sender *Sender
	req    *components.Request
	url    weburl.URL
	source *components.Response // as the server sent it

	tab     tab
	end     context.CancelCauseFunc // stops the drawing, with an error or a *replacement
	cookies cookieBridge
	traffic traffic
	loaded  atomic.Bool // the tab has been given the document
	acting  atomic.Bool // clicking or scrolling has begun

	clickable bool // Click has matched

	mu       sync.Mutex // orders the start of handlers before the wait for them
	handlers sync.WaitGroup
}

// A replacement ends a page with a response other than what was drawn.
type replacement struct{ resp *components.Response }

func (*replacement) Error() string { return "the page has another answer" }

var errReload = errors.New("the page keeps reloading itself")

func newPage(s *Sender, req *components.Request, u weburl.URL) *page {
	p := &page{sender: s, req: req, url: u}
	p.cookies.page = p
	p.traffic.init()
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

func (p *page) render(ctx context.Context, c *chromium) (*components.Response, error) {
	// The page's own requests are not paced, and are no part of the crawl's request.
	ctx, p.end = context.WithCancelCause(crawl.Detach(ctx))
	defer context.AfterFunc(c.ctx, func() { p.end(browserError(context.Canceled)) })()
	p.tab = tab{browser: c, timeout: p.sender.opts.Timeout}
	defer func() {
		p.mu.Lock()
		p.end(nil)
		p.mu.Unlock()
		p.handlers.Wait()
		p.tab.close()
	}()

	resp, err := p.draw(ctx)
	if ctx.Err() != nil {
		resp, err = nil, context.Cause(ctx)
	}
	if other, ok := errors.AsType[*replacement](err); ok {
		return other.resp, nil
	}
	return resp, err
}

func (p *page) draw(ctx context.Context) (*components.Response, error) {
	if err := p.tab.open(ctx, func(event any) { p.listen(ctx, event) }); err != nil {
		return nil, err
	}
	address := p.url.WithoutUserinfo().String()
	if _, fragment, ok := strings.Cut(p.req.URL, "#"); ok {
		address += "#" + fragment
	}
	went, err := call(ctx, &p.tab, p.tab.target, cdppage.Navigate, cdppage.NavigateParams{URL: address})
	if err != nil {
		return nil, err
	}
	if went.ErrorText != "" {
		return nil, refusal("the browser would not show the page: %s", went.ErrorText)
	}
	if err := p.await(ctx); err != nil {
		return nil, err
	}
	if err := p.repeat(ctx); err != nil {
		return nil, err
	}
	if err := p.cookies.sync(ctx, p.url); err != nil {
		return nil, err
	}
	resp, err := p.snapshot(ctx, false)
	if err != nil {
		return nil, err
	}
	return resp, p.traffic.pageError(func() bool { return p.lacking(resp) })
}

// listen runs in the loop that reads the tab's messages, so it must not wait.
func (p *page) listen(ctx context.Context, event any) {
	handle := func(f func()) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if ctx.Err() == nil {
			p.handlers.Go(func() {
				if err := fault.Guard(func() error { f(); return nil }); err != nil {
					p.end(err)
				}
			})
		}
	}
	switch e := event.(type) {
	case *fetch.EventRequestPaused:
		handle(func() { p.answer(ctx, e) })
	case *cdppage.EventJavascriptDialogOpening:
		handle(func() {
			_, _ = call(ctx, &p.tab, p.tab.target, cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: true})
		})
	case *inspector.EventTargetCrashed:
		p.end(browserError(errors.New("the tab crashed")))
	case *network.EventWebSocketCreated:
		p.warn(ctx, "pages open a WebSocket, which is not connected; what it would bring is missing")

	// An answer is under way until the page has it, which on a busy machine is
	// well after it was handed over.
	case *network.EventRequestWillBeSent:
		if e.Type == network.ResourceTypeXHR || e.Type == network.ResourceTypeFetch {
			p.traffic.begin(e.RequestID, false)
		}
	case *network.EventResponseReceived:
		p.traffic.finish(e.RequestID)
	case *network.EventLoadingFinished:
		p.traffic.finish(e.RequestID)
	case *network.EventLoadingFailed:
		p.traffic.finish(e.RequestID)
	}
}

const maxDrawn = 64 << 20

// snapshot returns the page as it stands, with its elements numbered if marked.
func (p *page) snapshot(ctx context.Context, marked bool) (*components.Response, error) {
	script := jsSource
	if marked {
		script = jsMarkedSource
	}
	text, err := evaluate[*string](ctx, &p.tab, script, maxDrawn)
	if err != nil {
		return nil, err
	}
	if text == nil {
		return nil, refusal("the drawn page is over the limit of %d characters", maxDrawn)
	}
	header := without(p.source.Header, "Etag", "Last-Modified", "Content-Length", "Content-Encoding")
	header.Set("Content-Type", "text/html; charset=utf-8")
	return p.respond(p.source.StatusCode, header, []byte(*text)), nil
}

func (p *page) respond(status int, header http.Header, body []byte) *components.Response {
	return &components.Response{Request: p.req, URL: p.source.URL, StatusCode: status, Header: header, Body: body, FetchedAt: p.source.FetchedAt}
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
