// Package crawl is how the built-in components reach the crawl that is calling
// them. All of it travels in the context, so it passes through users'
// wrappers, and outside a crawl each function does the plain thing.
package crawl

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/weburl"
)

// A Visit is the engine's side of one page, or of the reading of the seeds.
// Only the goroutine that was given the context calls its methods.
type Visit interface {
	// Enter waits for the given time and then for a turn on req's host, and
	// Leave ends that turn with how the exchange went.
	Enter(ctx context.Context, req *components.Request, wait time.Duration) error
	Leave(resp *components.Response, err error)
	// Rest frees the page's worker, before a wait on another page.
	Rest()
	// Abort stops the crawl with err, and leaves the page queued.
	Abort(err error)
	PageURL() weburl.URL

	// These back the functions of the same names.
	Fetch(ctx context.Context, req *components.Request) (*components.Response, error)
	Unique(owner any, key string)
	Matched(selector string, found bool)
	FileFailed(url string, err error)
}

type (
	visitKey   struct{}
	warnKey    struct{}
	sinkKey    struct{}
	originsKey struct{}
)

// With returns a context that carries v. A nil v hides the crawl.
func With(ctx context.Context, v Visit) context.Context {
	return context.WithValue(ctx, visitKey{}, v)
}

// From returns the visit that ctx carries, or nil.
func From(ctx context.Context) Visit {
	v, _ := ctx.Value(visitKey{}).(Visit)
	return v
}

// Turn is for a sender wrapper that makes a further exchange within one Send:
// it waits until req's host may be asked again.
func Turn(ctx context.Context, req *components.Request) error {
	v := From(ctx)
	if v == nil {
		return nil
	}
	v.Leave(nil, nil)
	return v.Enter(ctx, req, 0)
}

// Fetch gets a file or a sitemap the way a page is got, through the crawl's
// routes, robots.txt, pacing, retries and redirects, but regardless of scope
// and of what was seen. It returns the last response, whatever its status.
// While it waits, the caller's worker is free for other pages.
func Fetch(ctx context.Context, req *components.Request) (*components.Response, error) {
	v := From(ctx)
	if v == nil {
		return nil, errors.New("fetching needs a running crawler")
	}
	return v.Fetch(ctx, req)
}

// Unique has the item being processed dropped if owner, a pointer, has given
// the same key for an earlier item of the run. The store decides when it
// commits the page. Outside a crawl, Unique does nothing and reports false.
func Unique(ctx context.Context, owner any, key string) bool {
	v := From(ctx)
	if v != nil {
		v.Unique(owner, key)
	}
	return v != nil
}

// Matched records whether a selector found anything on this page. The report
// names, by this text, the selectors that never did.
func Matched(ctx context.Context, selector string, found bool) {
	if v := From(ctx); v != nil {
		v.Matched(selector, found)
	}
}

// FileFailed records a failed download, which leaves its item in place.
// Outside a crawl it does nothing.
func FileFailed(ctx context.Context, url string, err error) {
	if v := From(ctx); v != nil {
		v.FileFailed(url, err)
	}
}

// WithWarn returns a context whose warnings go to warn.
func WithWarn(ctx context.Context, warn func(message string)) context.Context {
	return context.WithValue(ctx, warnKey{}, warn)
}

// Warn adds a line to the report; repeats are dropped. It works with the
// context of any component's method, from any goroutine.
func Warn(ctx context.Context, message string) {
	if warn, ok := ctx.Value(warnKey{}).(func(string)); ok {
		warn(message)
	}
}

// A Sink takes a 2xx response's decoded body as it arrives, in place of
// Response.Body. It is called once for each attempt, before the first byte,
// and must then forget any earlier attempt. The body limit does not apply, and
// the timeout is on silence rather than on the whole body. A sender that does
// not know of sinks fills Response.Body as usual.
type Sink func(resp *components.Response) (io.Writer, error)

// WithSink returns a context whose responses go to sink. A nil sink ends that.
func WithSink(ctx context.Context, sink Sink) context.Context {
	return context.WithValue(ctx, sinkKey{}, sink)
}

// SinkFrom returns the sink that ctx carries, or nil.
func SinkFrom(ctx context.Context) Sink {
	sink, _ := ctx.Value(sinkKey{}).(Sink)
	return sink
}

// An Origin says where an item came from.
type Origin struct {
	URL  string // its page
	Site string // its seed's host, without "www."
	Item any    // the item itself, to tell whether a wrapper has passed on another
}

// WithOrigins returns the context for a Persist call, with an origin for each item.
func WithOrigins(ctx context.Context, origins []Origin) context.Context {
	return context.WithValue(ctx, originsKey{}, origins)
}

// Origins returns the origins that a Persist call began with, or nil if no
// crawl made the call.
func Origins(ctx context.Context) []Origin {
	origins, _ := ctx.Value(originsKey{}).([]Origin)
	return origins
}
