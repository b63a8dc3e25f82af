package components

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/markup/page"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A Response is a server's whole answer to one request. A struct literal is a
// valid Response, so a parser can be tested with no crawler and no network.
//
// Its methods are safe for concurrent use, and share their work: the body is
// decoded once and parsed at most once. Giving it another URL, Body or
// Content-Type starts that afresh. Never write into Body's bytes: strings that
// the methods return may share them.
type Response struct {
	Request    *Request
	URL        string
	StatusCode int
	Header     http.Header
	Body       []byte // decompressed
	FetchedAt  time.Time
	// Variant is a digest of the request's headers that the Vary header names, as
	// they were sent. An answer that has a Vary and no Variant is never reused.
	Variant string

	read atomic.Pointer[page.Page]
	ctx  atomic.Pointer[context.Context]
}

// SetContext ties the reading of the response to ctx: HTML and Links take their
// memory from its crawl's budget, and fail once it has ended. A crawler does
// this for each page until its items are made. A component does it for a
// response that it makes or fetches and reads by itself.
func (r *Response) SetContext(ctx context.Context) { r.ctx.Store(&ctx) }

// Context returns what SetContext was last given, or the background context.
func (r *Response) Context() context.Context {
	if ctx := r.ctx.Load(); ctx != nil {
		return *ctx
	}
	return context.Background()
}

// A Link is somewhere that a page leads.
type Link struct {
	URL string // absolute, http or https, with no fragment
	// NoFollow is set if the page asks crawlers not to follow the link: by rel
	// on every mention of it, a robots meta element or an X-Robots-Tag header.
	NoFollow bool
}

// Text returns the body decoded as a browser would: by its byte order mark, else
// the Content-Type's charset, else its own declaration, else as UTF-8 if it is
// valid, else as windows-1252.
func (r *Response) Text() string { return r.page().Text() }

// HTML returns the document's tree, ready for htmlquery or goquery. Every caller
// gets the same tree, so none may change it. What is inside noscript is parsed,
// and a body that is only table rows or cells is given a table. It fails for a
// page with more than 20,000 elements open at once, or whose tree is over 256 MiB.
func (r *Response) HTML() (*html.Node, error) { return r.page().Tree(r.Context()) }

// HasHTML reports whether HTML has built the tree, so that asking costs nothing.
func (r *Response) HasHTML() bool { return r.page().HasTree() }

// Title returns what a browser's document.title would. It builds no tree.
func (r *Response) Title() string { return r.page().Title() }

// Links returns where the page's a, area, frame and iframe elements lead, and
// its link elements to the next and previous page, in order and once each. It
// builds no tree. It fails for a page with more than 500,000 different links,
// or 64 MiB of them.
func (r *Response) Links() ([]Link, error) {
	found, err := r.page().Links(r.Context(), r.Header["X-Robots-Tag"])
	if len(found) == 0 {
		return nil, err
	}
	links := make([]Link, len(found))
	for i, link := range found {
		links[i] = Link(link)
	}
	return links, nil
}

// NoIndex reports whether the page asks crawlers not to index it, in a meta
// element or an X-Robots-Tag header, as the forms, histories and searches of most
// applications do. It builds no tree.
func (r *Response) NoIndex() bool { return r.page().Asks("noindex", r.Header["X-Robots-Tag"]) }

// Resolve makes href absolute against the page's base. It keeps the fragment,
// and takes other schemes, such as mailto.
func (r *Response) Resolve(href string) (string, error) { return r.page().Resolve(href) }

// Follow returns the request that a click on a link to href would make. It is
// never nil: an href that leads to no http or https URL is left as it is, and a
// crawler skips the request. Its Header is ready for Set.
func (r *Response) Follow(href string) *Request {
	url, err := r.page().Target(href)
	if err != nil {
		url = href
	}
	req := &Request{URL: url, Header: http.Header{}, Referer: weburl.Redact(r.URL)}
	if r.Request != nil {
		req.Seed = r.Request.Seed // so that a sender guards it, even if it is not queued
	}
	return req
}

// Redirect returns where the response sends a browser instead: the Location of a
// 301, 302, 303, 307 or 308, or for a 2xx, the other page that a Refresh header
// or a meta refresh goes to within ten seconds. The URL is absolute, unless it
// is a Location that leads to no http or https URL, which is left as it is.
func (r *Response) Redirect() (url string, ok bool) {
	switch r.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
		http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		location := r.Header.Get("Location")
		if location == "" {
			return "", false
		}
		from, _ := weburl.Parse(r.URL) // without it, an absolute Location still resolves
		if to, err := from.Resolve(location); err == nil {
			return to.String(), true
		}
		return location, true
	}
	if r.StatusCode/100 != 2 {
		return "", false
	}
	return r.page().Refresh(r.Header.Get("Refresh"))
}

func (r *Response) page() *page.Page {
	contentType := r.Header.Get("Content-Type")
	for {
		p := r.read.Load()
		if p != nil && p.Is(r.URL, contentType, r.Body) {
			return p
		}
		r.read.CompareAndSwap(p, page.New(r.URL, contentType, r.Body))
	}
}
