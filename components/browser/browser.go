// Package browser holds the sender that runs a page's scripts in Chromium.
//
// Chromium only draws: it has no way to the network. Whatever a page asks for
// is fetched by the sender within, so that sender's cookies, login, proxies,
// limits and guard on private addresses hold for all of it.
package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/web/weburl"
)

// Options configure [Render]. Selectors are CSS or XPath, as in package selector.
type Options struct {
	// Auto renders only the pages that, as the server sent them, have something
	// Missing, lack WaitFor or have something to Click.
	Auto bool
	// Missing counts the wanted things that a page lacks. Auto needs it. It
	// also tells a page that is slow, or whose data failed to come, from one
	// that is whole; without it, a page is whole once scripts have added text.
	// It must be safe for concurrent use.
	Missing func(*components.Response) int

	// Steps are taken on every rendered page, before the options below apply.
	// They may lead to other pages of its site, and the result is then the last.
	Steps []Step
	// WaitFor fails a rendered page on which this selector never matches.
	WaitFor string
	// Click is clicked until it is gone or the page stops growing.
	Click string
	// Scroll goes to the page's end until it stops growing.
	Scroll bool
	// MaxRepeats caps the clicks and scrolls on one page, with a warning in the
	// report. The default is 100, and a negative value means any.
	MaxRepeats int
	// Timeout is the longest wait for a page to be drawn, at first and after
	// each click or scroll. The default is 20 seconds, and a negative value
	// means any.
	Timeout time.Duration

	// Screenshots is a folder that gets a PNG of every rendered page, for which
	// images and fonts are loaded too. See [ScreenshotHeader].
	Screenshots string

	// Path names the browser. By default it is Chromium, Chrome or Edge, from
	// PATH or from where they are usually installed.
	Path string
	// Tabs is the most pages that are rendered at once. The default is 4.
	Tabs int
}

// A Sender is the sender that [Render] returns.
type Sender struct {
	inner          components.HTTPSender
	opts           Options
	waitFor, click *selector.Selector
	steps          []compiledStep
	err            error // what is wrong with the arguments
	tabs           pool
	assets         assets
}

// Render returns inner's pages as they stand once their scripts have run, in
// UTF-8. Any other answer, and a page with no script, comes back as it is. A
// script that goes to another URL gives a 303. The browser starts when a page
// first needs it. opts may be nil.
func Render(inner components.HTTPSender, opts *Options) *Sender {
	s := &Sender{inner: inner, opts: *cmp.Or(opts, &Options{})}
	o := &s.opts
	note := func(err error) { s.err = errors.Join(s.err, err) }
	switch {
	case components.IsNil(inner):
		note(errors.New("browser.Render: the sender is nil"))
	case o.Auto && o.Missing == nil:
		note(errors.New("browser.Options.Auto needs Missing, to tell which pages to render"))
	case o.Auto && o.Scroll:
		note(errors.New("scrolling needs pages rendered always (see browser.Options.Auto): a page's source does not show that it has more below"))
	case o.Tabs < 0:
		note(errors.New("browser.Options.Tabs is negative"))
	}
	var err error
	s.waitFor, err = compile("browser.Options.WaitFor", o.WaitFor)
	note(err)
	s.click, err = compile("browser.Options.Click", o.Click)
	note(err)
	s.steps, err = compileSteps(o.Steps)
	note(err)
	o.Path, err = locate(o.Path)
	note(err)

	o.MaxRepeats = cmp.Or(o.MaxRepeats, 100)
	o.Timeout = cmp.Or(o.Timeout, 20*time.Second)
	if o.Timeout < 0 {
		o.Timeout = 1 << 60
	}
	s.tabs = pool{opts: o, slots: make(chan struct{}, max(cmp.Or(o.Tabs, 4), 1)), windows: needsWindow(o)}
	return s
}

func compile(option, text string) (*selector.Selector, error) {
	if text == "" {
		return nil, nil
	}
	s, err := selector.Compile(text)
	if err == nil && s.Language() == selector.Path {
		err = errors.New("a JSON path finds nothing in a page; use CSS or XPath")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", option, err)
	}
	return s, nil
}

// Unwrap returns the inner sender.
func (s *Sender) Unwrap() components.HTTPSender { return s.inner }

// Renders returns true.
func (s *Sender) Renders() bool { return true }

// Check reports bad options, or that there is no browser.
func (s *Sender) Check() error { return s.err }

// Close ends the browser and removes its files. The Sender may be used again.
func (s *Sender) Close() error {
	s.assets.forget()
	return s.tabs.close()
}

// Send implements [components.HTTPSender]. When the browser fails, or a request
// of the page's does for a passing reason, the error is [components.ErrRetry].
func (s *Sender) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	if s.err != nil {
		return nil, s.err
	}
	u, err := weburl.Parse(req.URL)
	if err != nil {
		return nil, err
	}
	first, _ := weburl.Parse(cmp.Or(req.RedirectedFrom, req.URL))
	if crawl.SinkFrom(ctx) != nil || first.RequestURI() == "/robots.txt" {
		return s.inner.Send(ctx, req)
	}

	// A page may reload itself, typically once a script has set a cookie.
	const maxReloads = 2
	for reloads := 0; ; reloads++ {
		resp, err := s.visit(ctx, newPage(s, req, u))
		if !errors.Is(err, errReload) || reloads == maxReloads {
			return resp, err
		}
		if err := crawl.WaitForHost(ctx, req); err != nil {
			return nil, err
		}
	}
}

// visit fetches a page and, if it needs that, draws it once a tab is free.
func (s *Sender) visit(ctx context.Context, p *page) (resp *components.Response, err error) {
	if p.source, err = p.fetchDocument(ctx); err != nil || p.source == nil {
		return nil, err
	}
	if p.source.Header[ScreenshotHeader] != nil { // a path is not for a server to name
		p.source.Header = without(p.source.Header, ScreenshotHeader)
	}
	if !s.needsBrowser(p.source) {
		return p.source, nil
	}
	err = p.inTab(ctx, func(ctx context.Context, w *watcher) (err error) {
		resp, err = p.draw(ctx, w)
		return err
	})
	if other, ok := errors.AsType[*replacement](err); ok {
		return other.resp, nil
	}
	if err != nil {
		return nil, err
	}
	if s.click != nil {
		crawl.Matched(ctx, "click "+s.opts.Click, p.clickable)
	}
	return resp, nil
}

// needsBrowser reports whether a response is to be rendered.
func (s *Sender) needsBrowser(source *components.Response) bool {
	switch {
	case !isPage(source):
		return false
	case s.opts.Screenshots != "":
		return true
	}
	return (len(s.steps) > 0 || hasScript(source)) && (!s.opts.Auto || !s.isComplete(source))
}

// isComplete reports whether a page will do as the server sent it.
func (s *Sender) isComplete(source *components.Response) bool {
	return (s.click == nil || !matches(s.click, source)) && (s.waitFor == nil || matches(s.waitFor, source)) && s.opts.Missing(source) == 0
}

var scripts = lazy.Regexp(`(?i)<script[^>]*|<[a-z][^<>]*\son[a-z]+\s*=`)

// isPage reports whether resp is a page that a browser would stay on.
func isPage(resp *components.Response) bool {
	if resp.StatusCode/100 != 2 || !components.PageContent.Admits(resp.Header.Get("Content-Type")) {
		return false
	}
	text := strings.TrimSpace(resp.Text())
	if text == "" || text[0] == '{' || text[0] == '[' { // JSON is often served as HTML
		return false
	}
	_, moved := resp.Redirect()
	return !moved
}

func hasScript(resp *components.Response) bool {
	return slices.ContainsFunc(scripts().FindAllString(resp.Text(), -1), func(tag string) bool {
		return !strings.Contains(tag, "application/ld+json") // data, which does not run
	})
}

// without returns a copy of h that lacks the named headers.
func without(h http.Header, names ...string) http.Header {
	kept := http.Header{}
	for name, values := range h {
		kept[http.CanonicalHeaderKey(name)] = values
	}
	for _, name := range names {
		kept.Del(name)
	}
	return kept
}
