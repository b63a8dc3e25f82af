package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/recent"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/robots"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	robotsAgent = "trawl"
	robotsLife  = 24 * time.Hour // RFC 9309, section 2.4
	// robotsPause is how long a robots.txt that could not be had is not asked for again.
	robotsPause = 5 * time.Second
	// robotsKept is how many origins' files are sure to be kept: more than the
	// scheduler works on at once.
	robotsKept = 10_000
)

var errForbidden = &crawl.Refusal{Reason: crawl.SkipRobots, Skip: true, Err: errors.New("forbidden by robots.txt")}

// A RobotsCache holds the robots.txt of the origins that were last asked.
// The zero value is ready to use.
type RobotsCache struct {
	// Through, if set, gets each file that the cache lacks, by fetch or from elsewhere.
	Through func(ctx context.Context, origin string, fetch func() (*components.Response, error)) (*components.Response, error)

	mu    sync.Mutex
	files recent.Map[robotsKey, *robotsFile]
}

type robotsKey struct{ origin, userAgent string }

// A robotsFile is one origin's robots.txt, fetched by the first task to need it.
type robotsFile struct {
	ready chan struct{} // closed once the rest is set

	expires time.Time

	rules *robots.Rules
	err   error
	// known says that rules were had, today or on a day before.
	known bool
	// unusable says that err is the asker's own, and says nothing of the host.
	unusable bool
}

func (f *robotsFile) isReady() bool {
	select {
	case <-f.ready:
		return true
	default:
		return false
	}
}

func (f *robotsFile) isStale() bool {
	return f.isReady() && (f.unusable || time.Now().After(f.expires))
}

// file returns an origin's file. If it is new, the caller must fetch it.
func (c *RobotsCache) file(key robotsKey) (f *robotsFile, isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old, found := c.files.Get(key, robotsKept)
	if found && !old.isStale() {
		return old, false
	}
	f = &robotsFile{ready: make(chan struct{})}
	if found { // its rules hold if today's cannot be had
		f.rules, f.known = old.rules, old.known
	}
	c.files.Put(key, f, robotsKept)
	return f, true
}

func (c *RobotsCache) get(ctx context.Context, origin string, fetch func() (*components.Response, error)) (*components.Response, error) {
	if c.Through == nil {
		return fetch()
	}
	return c.Through(ctx, origin, fetch)
}

// checkRobots returns errForbidden if robots.txt forbids u, and another error
// if that cannot be known.
func (f *fetcher) checkRobots(ctx context.Context, sender *Sender, req *components.Request, u weburl.URL) error {
	if f.pipeline.Config.IgnoreRobots {
		return nil
	}
	key := robotsKey{u.Origin(), f.userAgent(sender, req, u)}
	file, isNew := f.pipeline.Robots.file(key)
	if isNew {
		f.fillRobots(ctx, file, sender, req, u)
	} else if !file.isReady() {
		f.permit.Idle()
		select {
		case <-file.ready:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	switch {
	case file.unusable && isNew:
		return file.err
	case file.unusable:
		return f.checkRobots(ctx, sender, req, u)
	}
	var delay time.Duration
	if file.rules != nil {
		delay = file.rules.Delay
	}
	f.permit.RobotsRead(u.HostPort(), delay)
	if file.err == nil && !file.rules.Allows(u.RequestURI()) {
		return errForbidden
	}
	return file.err
}

// userAgent returns the User-Agent header that req will be sent with, or "".
func (f *fetcher) userAgent(sender *Sender, req *components.Request, u weburl.URL) string {
	const name = "User-Agent"
	return cmp.Or(req.Header.Get(name), f.pipeline.secrets.header(f.seedNo, u).Get(name), sender.UserAgent)
}

// fillRobots fetches file, and releases those who wait for it whatever the sender does.
func (f *fetcher) fillRobots(ctx context.Context, file *robotsFile, sender *Sender, req *components.Request, u weburl.URL) {
	file.err = fault.ErrExited
	defer close(file.ready)
	file.err = fault.Guard(func() error {
		rules, err := f.loadRobots(ctx, sender, req, u)
		if err == nil {
			file.rules, file.known = rules, true
		} else if !file.known {
			return err
		}
		return nil
	})
	file.expires = time.Now().Add(robotsLife)
	if file.err != nil {
		file.expires = time.Now().Add(robotsPause)
	}
	// A cancel may not hold for the next request, nor may our own refusal,
	// such as that of a private address.
	r, refused := errors.AsType[*crawl.Refusal](file.err)
	file.unusable = refused && r.Reason != crawl.SkipRobots || file.err != nil && ctx.Err() != nil
}

// loadRobots follows RFC 9309: a missing file allows everything, and one that
// cannot be had is an error, which forbids everything.
func (f *fetcher) loadRobots(ctx context.Context, sender *Sender, req *components.Request, u weburl.URL) (*robots.Rules, error) {
	resp, err := f.pipeline.Robots.get(ctx, u.Origin(), func() (*components.Response, error) { return f.fetchRobots(ctx, sender, req, u) })
	switch {
	case err != nil && fault.Of(err) == reasonBadRedirect:
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("fetch robots.txt: %w", err)
	case resp.StatusCode >= 500 || resp.StatusCode == http.StatusTooManyRequests:
		return nil, crawl.Fail(crawl.SkipRobots, fmt.Errorf("robots.txt answers %w, which forbids the whole host", fault.StatusError(resp.StatusCode)))
	case resp.StatusCode >= 300:
		return nil, nil
	}
	rules := robots.Parse(resp.Body, robotsAgent, f.userAgent(sender, req, u))
	if rules != nil && rules.Delay > 10*time.Second {
		f.engine.Warn(fmt.Sprintf("%s/robots.txt asks for %s between requests", u.Origin(), rules.Delay))
	}
	return rules, nil
}

func (f *fetcher) fetchRobots(ctx context.Context, sender *Sender, req *components.Request, u weburl.URL) (*components.Response, error) {
	file, err := u.Resolve("/robots.txt")
	if err != nil {
		return nil, err
	}
	ask := &components.Request{Method: http.MethodGet, URL: file.String(), Seed: req.Seed}
	ctx = crawl.WithSink(ctx, nil)
	return f.followRedirects(ctx, ask, file, func(*components.Request, weburl.URL) (*Sender, error) { return sender, nil })
}
