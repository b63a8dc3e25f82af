package sender

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/reuse"
	"github.com/trawl/trawl/internal/web/secret"
	"github.com/trawl/trawl/internal/web/weburl"
)

// CacheOptions configure [Cache].
type CacheOptions struct {
	// Offline answers from the directory alone. The inner sender is neither
	// opened nor used, and may be nil.
	Offline bool
}

// ErrNotCached is in the chain of an offline cache's error for a request that
// it cannot answer.
var ErrNotCached = errors.New("not in the cache")

// A CacheSender is the sender that [Cache] returns.
type CacheSender struct {
	inner   components.HTTPSender
	dir     string
	offline bool
}

// Cache keeps inner's responses in dir, one readable file each, without
// cookies or credentials. It keeps what a crawl needs to be repeated offline:
// successes, redirects, 404 and 410. Online it always asks the server, which
// either confirms the stored page or sends it anew. opts may be nil.
func Cache(inner components.HTTPSender, dir string, opts *CacheOptions) *CacheSender {
	return &CacheSender{inner: inner, dir: dir, offline: opts != nil && opts.Offline}
}

// Unwrap returns the inner sender, or nil when offline, so that a [Session]
// within does not log in.
func (c *CacheSender) Unwrap() components.HTTPSender {
	if c.offline {
		return nil
	}
	return c.inner
}

// UserAgent is the inner sender's even offline, so that a replay reads
// robots.txt as the recording did.
func (c *CacheSender) UserAgent() string {
	if named, ok := components.Find[components.UserAgentSender](c.inner); ok {
		return named.UserAgent()
	}
	return ""
}

// Offline reports whether the cache makes no request, and so needs no pacing.
func (c *CacheSender) Offline() bool { return c.offline }

// Renders reports whether the sender within does, so that a replay tells the
// same pages apart.
func (c *CacheSender) Renders() bool {
	r, ok := components.Find[components.Renderer](c.inner)
	return ok && r.Renders()
}

// Check reports a missing sender or an unusable directory.
func (c *CacheSender) Check() error {
	if err := c.checkArguments(); err != nil {
		return err
	}
	switch info, err := os.Stat(c.dir); {
	case err == nil && !info.IsDir():
		return fmt.Errorf("cache %s is not a directory", c.dir)
	case errors.Is(err, fs.ErrNotExist) && c.offline:
		return fmt.Errorf("cache %s does not exist; fill it with an online run first", c.dir)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cache: %w", err)
	}
	return nil
}

func (c *CacheSender) checkArguments() error {
	if c.dir == "" {
		return errors.New("sender.Cache: no directory is named")
	}
	if !c.offline && components.IsNil(c.inner) {
		return errors.New("sender.Cache: the sender is nil")
	}
	return nil
}

// Send implements [components.HTTPSender]. A conditional request gets the
// whole page, never a 304.
func (c *CacheSender) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	if err := c.checkArguments(); err != nil {
		return nil, err
	}
	u, err := weburl.Parse(req.URL)
	if err != nil {
		return nil, err
	}
	path := entryPath(c.dir, req, u)
	stored, err := openEntry(path)
	defer stored.close()
	if err == nil && stored.omitted && req.Expect.Admits(stored.resp.Header.Get("Content-Type")) {
		stored, err = nil, fs.ErrNotExist
	}
	switch {
	case !c.offline:
		return c.refresh(ctx, req, u, stored, &draft{path: path, url: u}) // an unreadable entry is replaced
	case err == nil && stored.resp.Header.Get(skippedHeader) != "":
		reason := stored.resp.Header.Get(skippedHeader)
		return nil, &crawl.Refusal{Reason: reason, Skip: true, Err: errors.New("not fetched: " + reason)}
	case err == nil:
		return serve(ctx, req, u, stored)
	case !errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%w: %w", ErrNotCached, err)
	case isRobots(req): // its rules are for requests, and none is made
		return &components.Response{Request: req, URL: req.URL, StatusCode: http.StatusNotFound, Header: http.Header{}}, nil
	default:
		err = fmt.Errorf("%w %s; record it with an online run", ErrNotCached, c.dir)
	}
	return nil, &crawl.Refusal{Reason: "not cached", Err: err}
}

// skippedHeader marks the entry for a link that a Session does not follow, so
// that a replay skips it too.
const skippedHeader = "Trawl-Skipped"

// refresh asks the server, and stores what it says. stored may be nil.
func (c *CacheSender) refresh(ctx context.Context, req *components.Request, u weburl.URL, stored *entry, d *draft) (*components.Response, error) {
	defer d.discard()
	var validators reuse.Validators
	if stored != nil && isGet(req) && !crawl.Fresh(ctx) {
		validators = reuse.ValidatorsOf(stored.resp)
	}
	teed := crawl.TeeSink(ctx, d.begin) // a download goes to the draft as well as to its sink
	resp, err := c.inner.Send(teed, conditional(req, validators))
	asked := validators != reuse.Validators{}
	if err == nil && asked && resp.StatusCode == http.StatusNotModified && !reuse.Confirms(resp, stored.resp.Variant) {
		asked = false
		if err = crawl.WaitForHost(ctx, req); err == nil {
			resp, err = c.inner.Send(teed, conditional(req, reuse.Validators{}))
		}
	}
	if r, ok := errors.AsType[*crawl.Refusal](err); ok && r.Skip {
		stored.close()
		skipped := &components.Response{Request: req, StatusCode: http.StatusForbidden, Header: http.Header{skippedHeader: {r.Reason}}}
		return nil, cmp.Or(d.save(skipped), err)
	} else if err != nil {
		return nil, err
	}
	if resp.StatusCode == http.StatusNotModified && asked {
		stored.resp.FetchedAt = time.Now()
		updated := secret.Storable(resp.Header)
		updated.Del("Content-Type") // servers put their default one on a 304
		maps.Copy(stored.resp.Header, updated)
		return serve(ctx, req, u, stored)
	}
	stored.close() // Windows cannot replace an open file
	// A new Response, since the inner sender's may be shared.
	resp = &components.Response{
		Request: req, URL: resp.URL, StatusCode: resp.StatusCode, Header: resp.Header, Body: resp.Body,
		FetchedAt: resp.FetchedAt, Variant: resp.Variant,
	}
	// A file that was downloaded is not lost because a link to it was dropped.
	if !worthKeeping(resp) || unwanted(resp) && stored != nil && stored.resp.Header.Get("Content-Type") == resp.Header.Get("Content-Type") {
		return resp, nil
	}
	if d.file != nil && resp.StatusCode/100 == 2 { // a sink has had the body
		err = d.commit()
	} else {
		err = d.save(resp)
	}
	if err != nil {
		return nil, err
	}
	return resp, nil
}

// conditional returns req with these validators in place of any of its own,
// since a 304 is of use only for the copy that the cache holds.
func conditional(req *components.Request, validators reuse.Validators) *components.Request {
	ask := withHeader(req, nil)
	ask.Header.Del("If-None-Match")
	ask.Header.Del("If-Modified-Since")
	maps.Copy(ask.Header, validators.Header())
	return ask
}

func serve(ctx context.Context, req *components.Request, u weburl.URL, e *entry) (resp *components.Response, err error) {
	resp = e.resp
	resp.Request, resp.URL = req, u.WithoutUserinfo().String()
	switch sink := crawl.SinkFrom(ctx); {
	case unwanted(resp):
	case sink != nil && resp.StatusCode/100 == 2:
		var w io.Writer
		if w, err = sink(resp); err == nil {
			_, err = io.Copy(w, e.body)
		}
	default:
		resp.Body, err = crawl.ReadBody(ctx, e.body, -1)
	}
	if err != nil {
		return nil, cacheError(err)
	}
	return resp, nil
}

func worthKeeping(resp *components.Response) bool {
	status := resp.StatusCode
	return status >= 200 && status < 400 && status != http.StatusPartialContent && status != http.StatusNotModified ||
		status == http.StatusNotFound || status == http.StatusGone
}

func cacheError(err error) error {
	if err == nil {
		return nil
	}
	return &crawl.Refusal{Reason: "cache", Err: fmt.Errorf("cache: %w", err)}
}
