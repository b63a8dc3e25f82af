// Package sender holds the sender that speaks HTTP, and wrappers for any
// sender: [Session] keeps a crawl logged in, [Cache] keeps responses on disk,
// and [Wrap] runs a function of your own around each exchange.
package sender

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/cookies"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/guard"
	"github.com/trawl/trawl/internal/web/lenient"
	"github.com/trawl/trawl/internal/web/media"
	"github.com/trawl/trawl/internal/web/reuse"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A Client is the sender that [HTTP] returns.
type Client struct {
	opts        Options
	err         error // what is wrong with opts
	timedOut    error
	defaults    http.Header
	hostHeaders []hostHeader
	guard       guard.Guard
	jar         cookies.Jar

	mu   sync.Mutex
	pool *pool // nil until the first exchange, and after Close
}

// HTTP returns a sender that makes real exchanges, over HTTP/1.1 or HTTP/2. It
// keeps connections and cookies, decompresses bodies, and never lets what
// descends from a public seed connect to a private address. opts may be nil.
func HTTP(opts *Options) *Client {
	if opts == nil {
		opts = &Options{}
	}
	hostHeaders, err := parseHostHeaders(opts.HostHeaders)
	c := &Client{opts: opts.withDefaults(), hostHeaders: hostHeaders, err: errors.Join(opts.check(), err)}
	c.guard.Resolve, c.guard.Connect = opts.Resolve, opts.Dial
	c.timedOut = fmt.Errorf("over the time limit of %s (sender.Options.Timeout): %w", c.opts.Timeout, context.DeadlineExceeded)
	// Other codings are understood, but gzip is the quickest to undo.
	c.defaults = http.Header{"User-Agent": {c.opts.UserAgent}, "Accept": {"*/*"}, "Accept-Encoding": {"gzip"}}
	return c
}

// FromClient is [HTTP] with the transport, cookie jar and timeout of a client
// of your own, where it has them. The guard on private addresses, the limits
// and the cookies still apply, and redirects are left to the crawler.
func FromClient(client *http.Client, opts *Options) *Client {
	o := *cmp.Or(opts, &Options{})
	if client.Transport != nil {
		o.Transport = client.Transport
	}
	if client.Jar != nil {
		o.Jar = client.Jar
	}
	o.Timeout = cmp.Or(o.Timeout, client.Timeout)
	return HTTP(&o)
}

// Check reports bad options.
func (c *Client) Check() error { return c.err }

// UserAgent implements [components.UserAgentSender].
func (c *Client) UserAgent() string { return cmp.Or(c.opts.Header.Get("User-Agent"), c.opts.UserAgent) }

// Resolve implements [components.ResolvingSender]. Where a proxy or the user's
// Transport connects, it cannot tell.
func (c *Client) Resolve(ctx context.Context, hostname string) netip.Addr {
	if c.err != nil {
		return netip.Addr{}
	}
	p := c.acquire()
	defer p.release()
	proxied := slices.ContainsFunc([]string{"http", "https"}, func(scheme string) bool {
		return p.isProxied(&http.Request{URL: &url.URL{Scheme: scheme, Host: hostname}})
	})
	if proxied || c.opts.Transport != nil {
		return netip.Addr{}
	}
	return c.guard.Locate(ctx, hostname)
}

// Close releases the connections, once any exchanges under way have ended. The
// Client keeps its cookies, and may be used again.
func (c *Client) Close() error {
	c.mu.Lock()
	p := c.pool
	c.pool = nil
	c.mu.Unlock()
	if p != nil {
		p.release()
	}
	if t, ok := c.opts.Transport.(interface{ CloseIdleConnections() }); ok {
		t.CloseIdleConnections()
	}
	return nil
}

func (c *Client) acquire() *pool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pool == nil {
		c.pool = newPool(&c.opts, &c.guard)
	}
	c.pool.users.Add(1)
	return c.pool
}

// Send makes one exchange, and follows no redirect. A 2xx of a type that
// req.Expect does not admit comes back at once, with no body.
func (c *Client) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	if c.err != nil {
		return nil, c.err
	}
	u, err := weburl.Parse(req.URL)
	if err != nil {
		return nil, err
	}
	p := c.acquire()
	defer p.release()
	for tries := 1; ; tries++ {
		const maxTries = 4 // one for each kind of workaround, and the first
		resp, err := c.try(ctx, p, req, u)
		if err == nil || tries == maxTries || !p.learn(ctx, req, u, err) {
			return resp, err
		}
		if err := crawl.WaitForHost(ctx, req); err != nil {
			return nil, err
		}
	}
}

// try sends req, whose URL is u, once. Its waits for a file handle and for memory
// are outside the timeout.
func (c *Client) try(untimed context.Context, p *pool, req *components.Request, u weburl.URL) (*components.Response, error) {
	if handles().exchanges.Acquire(untimed, 1) != nil {
		return nil, context.Cause(untimed)
	}
	defer handles().exchanges.Release(1)
	ctx, cancel := context.WithCancelCause(untimed)
	defer cancel(nil)
	timer := time.AfterFunc(c.opts.Timeout, func() { cancel(c.timedOut) })
	defer timer.Stop()

	seed, jar := seedOf(req, u), cookies.For(ctx, placeOf(u), &c.jar)
	out, err := c.request(ctx, req, u, seed, jar)
	if err != nil {
		return nil, err
	}
	in, err := p.roundTrip(out, seed.Hostname())
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	defer in.Body.Close()
	if !c.opts.NoCookies {
		jar.Store(placeOf(u), in.Header["Set-Cookie"])
		if c.opts.Jar != nil {
			c.opts.Jar.SetCookies(jarURL(u), in.Cookies())
		}
	}
	resp := &components.Response{
		Request: req, URL: u.WithoutUserinfo().String(),
		StatusCode: in.StatusCode, Header: in.Header, FetchedAt: time.Now(), Variant: reuse.Variant(out.Header, in.Header),
	}
	keepLastType(in.Header)
	c.setCharset(in.Header)
	err = c.receive(untimed, resp, in, timer)
	isRedirect := in.StatusCode/100 == 3 && in.Header["Location"] != nil // whose body a browser never reads
	if err != nil && (!isRedirect || ctx.Err() != nil) {
		return nil, c.explain(ctx, err)
	}
	return resp, nil
}

// receive takes in's body to where it is wanted.
func (c *Client) receive(ctx context.Context, resp *components.Response, in *http.Response, timer *time.Timer) (err error) {
	// What follows a 101 is another protocol, which net/http hands over with no timeout.
	noBody := in.StatusCode == http.StatusNotModified || in.StatusCode == http.StatusSwitchingProtocols
	if noBody || unwanted(resp) || resp.Request.Method == http.MethodHead {
		return nil
	}
	if sink := crawl.SinkFrom(ctx); sink != nil && in.StatusCode/100 == 2 {
		w, err := sink(resp)
		if err != nil {
			return err
		}
		return copyBody(w, in, resp.URL, func() { timer.Reset(c.opts.Timeout) })
	}
	resp.Body, err = readBody(ctx, in, c.opts.MaxBody)
	return err
}

// unwanted reports whether resp's request has no use for its body.
func unwanted(resp *components.Response) bool {
	return resp.StatusCode/100 == 2 && !resp.Request.Expect.Admits(resp.Header.Get("Content-Type"))
}

// keepLastType leaves one Content-Type where a server sent several.
func keepLastType(h http.Header) {
	types := h["Content-Type"]
	if len(types) == 0 || len(types) == 1 && strings.Count(types[0], "/") < 2 {
		return
	}
	if last := media.LastType(types); last != "" {
		h.Set("Content-Type", last)
	}
}

func (c *Client) setCharset(h http.Header) {
	if c.opts.Charset == "" || h == nil {
		return
	}
	contentType := media.Essence(h.Get("Content-Type"))
	if media.OfType(contentType) == media.Other {
		return
	}
	if !strings.Contains(contentType, "/") {
		contentType = "text/html"
	}
	if t := mime.FormatMediaType(strings.TrimSpace(contentType), map[string]string{"charset": c.opts.Charset}); t != "" {
		h.Set("Content-Type", t)
	}
}

// explain names the limit, if any, behind an error of net/http.
func (c *Client) explain(ctx context.Context, err error) error {
	text := err.Error()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, lenient.ErrHeaderLimit), strings.Contains(text, "response headers exceeded"), strings.Contains(text, "header list larger"):
		return &crawl.Refusal{Reason: "header limit", Err: fmt.Errorf(
			"the headers are over the limit of %d bytes; raise sender.Options.MaxHeader", c.opts.MaxHeader)}
	}
	return err
}
