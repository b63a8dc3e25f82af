// Package crawl lets a component reach the crawl that is calling it: to fetch
// politely, wait for a host, warn, skip, or stop the crawl. The built-in
// components use nothing else.
//
// The crawl travels in the context that a component's method is given, so it
// passes through any wrapper. Outside a crawl each function does the plain
// thing, which its comment names, and package componenttest has a fake crawl.
//
// [Warn], [Stop] and [Finish] work with the context of any method, from any goroutine.
// The rest are for Send, Parse, Process and seeds, until that call returns.
package crawl

import (
	"context"
	"errors"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/memory"
)

// ErrNoCrawl is the error of [Fetch] where there is no crawl to fetch through.
var ErrNoCrawl = errors.New("fetching needs the context that a running crawler gives to a parser, a processor or seeds")

// Running reports whether ctx comes from a crawl.
func Running(ctx context.Context) bool { return engineOf(ctx).Running() }

// Fetch gets a file, a sitemap or another page the way a page is got: through
// the crawl's routes, robots.txt, pacing, retries and redirects. It ignores the
// scope and what was seen, and resolves a relative URL against the current
// page. It returns the last response, whatever its status. While it waits, the
// caller's worker is free for other pages.
func Fetch(ctx context.Context, req *components.Request) (*components.Response, error) {
	return engineOf(ctx).Fetch(ctx, req)
}

// Exchange calls sender.Send once req's host may be asked, and tells the crawl
// how it went, so that the host's pace follows its answers. It is for a sender
// that repeats requests, as package retry does. It returns an error without
// sending if the host has been given up. Outside a crawl it only sends.
func Exchange(ctx context.Context, sender components.HTTPSender, req *components.Request) (*components.Response, error) {
	return engineOf(ctx).Exchange(ctx, sender, req)
}

// Subrequest has sender make a request on behalf of the one that is being sent,
// as a rendered page does for its scripts and data. The request must be allowed
// by robots.txt, waits for its host like any other, and is sent once, with no
// redirect followed and its body returned whole.
//
// A Send may make many at once, from any goroutine, between exchanges of its own.
// They cannot deadlock, whatever the limits: the Send gives up its worker and its
// hold on the host, and so does a subrequest that has had no answer in 5 seconds.
// Outside a crawl it only sends.
func Subrequest(ctx context.Context, sender components.HTTPSender, req *components.Request) (*components.Response, error) {
	ctx = memory.With(ctx, nil) // a wait for memory would hold up a tab, which the page with the memory may need
	return engineOf(ctx).Subrequest(WithAttempts(WithSink(ctx, nil), nil), sender, req)
}

// WaitForHost returns when req's host may be asked again. The crawl has waited
// for the first exchange of each Send; a component calls WaitForHost before
// any further one that it makes by itself. Outside a crawl it returns at once.
func WaitForHost(ctx context.Context, req *components.Request) error {
	return engineOf(ctx).WaitForHost(ctx, req)
}

// Idle lets another page have this one's worker. A component calls it before
// a long wait, above all one on another page, which may need that worker.
func Idle(ctx context.Context) { engineOf(ctx).Idle() }

// Page returns the response that is being parsed, or whose item is being
// processed. Anywhere else it returns nil; a persister has [Origins].
func Page(ctx context.Context) *components.Response { return engineOf(ctx).Page() }

// Warn adds a line to the report's warnings. Repeats are dropped.
func Warn(ctx context.Context, message string) { engineOf(ctx).Warn(message) }

// Stop ends the crawl with err. The pages in progress stay queued, so a job
// with a store resumes with them.
func Stop(ctx context.Context, err error) { engineOf(ctx).Stop(err) }

// Finish ends the crawl as a good run, as when it has reached yesterday's
// articles. The pages in progress are completed, and so are the requests with a
// payload that were found by then, since an item depends on each, with the
// further pages that complete that item. All else is skipped.
func Finish(ctx context.Context) { engineOf(ctx).Finish() }

// Live says that the calling seeds cannot be read again, because they come from
// a channel or a queue. The source calls it before it yields any. Seeds are then
// taken only as they are needed, a resumed run takes them all as new, items go
// to the persister as they come, and the run is not compared with the last.
func Live(ctx context.Context) { engineOf(ctx).Live() }

// Fresh reports whether the user has asked for a run that reuses nothing which
// an earlier one fetched.
func Fresh(ctx context.Context) bool { return engineOf(ctx).Fresh() }

// Matched records whether a selector found anything on this page. The report
// names, by this text, the selectors that never did.
func Matched(ctx context.Context, selector string, found bool) {
	engineOf(ctx).Matched(selector, found)
}

// Unique has the item being processed dropped if an earlier item of the run
// had the same key from the same owner. The owner is the calling processor,
// which must be one that the crawler was wired with. The store decides when it
// commits the page, so the answer survives a crash but is not known yet.
// Unique returns false if there is no crawl to decide.
func Unique(ctx context.Context, owner any, key string) bool { return engineOf(ctx).Unique(owner, key) }

// DownloadFailed records that a file could not be got. Its item is kept.
func DownloadFailed(ctx context.Context, url string, err error) {
	engineOf(ctx).DownloadFailed(url, err)
}

// Count adds one to the report's count of what, such as "prices that were
// rounded". It counts with its page, so once even through a crash. A program
// should have only a few such counts.
func Count(ctx context.Context, what string) { engineOf(ctx).Count(what) }

// CutShort says that the listing which this page is part of goes on, but that
// the parser cannot follow it, and why. The page keeps its items. The run counts
// a failure, and takes nothing that may lie beyond the page for removed.
func CutShort(ctx context.Context, why string) { engineOf(ctx).CutShort(why) }
