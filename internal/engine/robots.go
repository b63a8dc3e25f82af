package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/robots"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	robotsAgent = "trawl"
	robotsLife  = 24 * time.Hour // RFC 9309, section 2.4
)

var errForbidden = &crawl.Refusal{Reason: reasonRobots, Skip: true, Err: errors.New("forbidden by robots.txt")}

// A robotsFile is one origin's robots.txt, fetched by the first visit to need it.
type robotsFile struct {
	origin string
	asked  time.Time
	ready  chan struct{} // closed once the rest is set
	rules  *robots.Rules
	err    error
	known  bool // rules began as yesterday's, which hold if today's cannot be had
	void   bool // err is the asker's own, and says nothing of the host
}

func (f *robotsFile) loaded() bool {
	if f == nil {
		return false
	}
	select {
	case <-f.ready:
		return true
	default:
		return false
	}
}

// allowed returns errForbidden if robots.txt forbids u, and another error if
// that cannot be known.
func (v *visit) allowed(ctx context.Context, route *Route, req *components.Request, u weburl.URL) error {
	if v.IgnoreRobots {
		return nil
	}
	v.mu.Lock()
	h := v.host(u.HostPort())
	f := h.robots
	mine := f == nil || f.origin != u.Origin() || time.Since(f.asked) > robotsLife
	if mine {
		f = &robotsFile{origin: u.Origin(), asked: time.Now(), ready: make(chan struct{})}
		if old := h.robots; old.loaded() && old.origin == f.origin && old.err == nil {
			f.rules, f.known = old.rules, true
		}
		h.robots = f
	}
	v.mu.Unlock()

	if mine {
		v.fillRobots(ctx, h, f, route, req, u)
	} else if !f.loaded() {
		v.Rest()
		<-f.ready
	}
	if f.void && !mine {
		return v.allowed(ctx, route, req, u)
	}
	if f.err == nil && !f.rules.Allows(u.RequestURI()) {
		return errForbidden
	}
	return f.err
}

// fillRobots fetches f, and releases those who wait for it whatever the sender does.
func (v *visit) fillRobots(ctx context.Context, h *host, f *robotsFile, route *Route, req *components.Request, u weburl.URL) {
	f.err = fault.ErrExited
	defer v.update(func() { v.adopt(h, f) })
	f.err = fault.Guard(func() error {
		rules, err := v.loadRobots(crawl.WithSink(ctx, nil), route, req, u)
		if err == nil {
			f.rules = rules
		} else if !f.known {
			return err
		}
		return nil
	})
	// A cancel may not hold for the next request, nor may our own refusal,
	// such as that of a private address.
	r, refused := errors.AsType[*crawl.Refusal](f.err)
	f.void = refused && r.Reason != reasonRobots || f.err != nil && ctx.Err() != nil
}

// adopt hands a fetched file to those who wait for it, and its delay to the host.
func (q *queue) adopt(h *host, f *robotsFile) {
	close(f.ready)
	if f.rules != nil {
		h.pace.delay = max(q.Delay, f.rules.Delay)
		q.notePace(h)
	}
	if f.void {
		h.robots = nil
	}
	q.wake(h)
}

// loadRobots follows RFC 9309: a missing file allows everything, and one that
// cannot be had is an error, which forbids everything.
func (v *visit) loadRobots(ctx context.Context, route *Route, req *components.Request, u weburl.URL) (*robots.Rules, error) {
	resp, err := v.fetchRobots(ctx, route, req, u)
	switch {
	case err != nil && fault.Of(err) == reasonBadRedirect:
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("fetch robots.txt: %w", err)
	case resp.StatusCode >= 500 || resp.StatusCode == http.StatusTooManyRequests:
		return nil, &crawl.Refusal{Reason: reasonRobots, Err: fmt.Errorf(
			"robots.txt answers %w, which forbids the whole host", statusError(resp.StatusCode))}
	case resp.StatusCode >= 300:
		return nil, nil
	}
	rules := robots.Parse(resp.Body, robotsAgent)
	if rules != nil && rules.Delay > 10*time.Second {
		crawl.Warn(ctx, fmt.Sprintf("%s/robots.txt asks for %s between requests", u.Origin(), rules.Delay))
	}
	return rules, nil
}

func (v *visit) fetchRobots(ctx context.Context, route *Route, req *components.Request, u weburl.URL) (*components.Response, error) {
	file, err := u.Resolve("/robots.txt")
	if err != nil {
		return nil, err
	}
	ask := &components.Request{Method: http.MethodGet, URL: file.String(), Seed: req.Seed}
	return v.chase(ctx, ask, file, func(*components.Request, weburl.URL) (*Route, error) { return route, nil })
}
