package sender

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/cookies"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/weburl"
)

// SessionOptions configure [Session].
type SessionOptions struct {
	// Expired reports whether a response shows that the login has lapsed. By
	// default that is a 401, the form that the login filled in, or a redirect
	// to that form.
	Expired func(*components.Response) bool
	// Logout reports whether a request would end the session, and so must not
	// be sent. By default that is a URL of the site with a path segment or a
	// parameter such as "logout", "log-off" or "sign_out".
	Logout func(*components.Request) bool
}

// A SessionSender is the sender that [Session] returns.
type SessionSender struct {
	inner components.HTTPSender
	login Login
	opts  SessionOptions

	current        atomic.Pointer[loginState] // nil before the first login
	unprovenLogins atomic.Int32               // logins since the last good page

	lock     chan struct{} // held while logging in; it guards the rest
	rejected error         // the site's refusal, which a second try could turn into a lock-out
	failure  error         // of the last login
	lastTry  time.Time
}

const (
	maxUnprovenLogins = 3
	loginCooldown     = time.Minute
)

// Session keeps inner logged in. It logs in when it is opened or first used.
// When a response shows that the login has lapsed, it logs in again, once for
// all workers, and repeats the request; if that does not help, the page fails.
//
// Each Session has its own cookies, so several can share one [HTTP] sender. A
// [Cache] goes around a Session, not within it. opts may be nil.
func Session(inner components.HTTPSender, login Login, opts *SessionOptions) *SessionSender {
	s := &SessionSender{inner: inner, login: login, lock: make(chan struct{}, 1)}
	if opts != nil {
		s.opts = *opts
	}
	return s
}

// Unwrap returns the inner sender.
func (s *SessionSender) Unwrap() components.HTTPSender { return s.inner }

// Check reports a missing argument, or a cache that would store the login.
func (s *SessionSender) Check() error {
	if components.IsNil(s.inner) || s.login == nil {
		return errors.New("sender.Session needs a sender and a login")
	}
	if _, ok := components.Find[*CacheSender](s.inner); ok {
		return errors.New("a cache within a session would store the login; write sender.Cache(sender.Session(…), dir, nil)")
	}
	return nil
}

// Open logs in, unless the session is logged in already.
func (s *SessionSender) Open(ctx context.Context) error {
	_, err := s.renew(ctx, nil)
	return err
}

// Close forgets the login.
func (s *SessionSender) Close() error {
	s.lock <- struct{}{}
	defer func() { <-s.lock }()
	s.current.Store(nil)
	s.unprovenLogins.Store(0)
	s.rejected = nil
	return nil
}

// Send implements [components.HTTPSender].
func (s *SessionSender) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	u, err := weburl.Parse(req.URL)
	if err != nil {
		return nil, err
	}
	state := s.current.Load()
	if state == nil {
		if state, err = s.renew(ctx, nil); err != nil {
			return nil, err
		}
	}
	if s.opts.Logout != nil && s.opts.Logout(req) || s.opts.Logout == nil && state.covers(req, u) && isLogout(u) {
		return nil, &crawl.Refusal{Reason: crawl.SkipLogout, Skip: true, Err: errors.New("not sent, as it would end the session")}
	}
	if isFollowedLink(req) && state.covers(req, u) && u.Acts() {
		return nil, errActs
	}
	resp, expired, err := s.try(ctx, state, req, u)
	if !expired {
		return resp, err
	}
	if state, err = s.renew(ctx, state); err != nil {
		return nil, err
	}
	if err := crawl.WaitForHost(ctx, req); err != nil {
		return nil, err
	}
	switch resp, expired, err = s.try(ctx, state, req, u); {
	case err != nil:
		return nil, err
	case !expired:
		state.helped.Store(true)
		return resp, nil
	case state.isLoginPage(u):
		return nil, &crawl.Refusal{Reason: crawl.SkipLoginPage, Skip: true, Err: errors.New("this is the login page")}
	case state.helped.Load() || s.current.Load() != state: // it may have lapsed while this request waited for the host
		return nil, fmt.Errorf("the page still asks for a login: %w", components.ErrRetry)
	}
	return nil, loginError(errors.New("the page asks for a login even after a new one; the account may not be allowed to see it"))
}

// try sends req under one login.
func (s *SessionSender) try(ctx context.Context, state *loginState, req *components.Request, u weburl.URL) (resp *components.Response, expired bool, err error) {
	ctx = cookies.With(ctx, &state.jar)
	sent := req
	if len(state.header) > 0 && isTrusted(req, u) && (!state.direct || state.visited(u)) {
		sent = withHeader(req, state.header)
	}
	var start bodyPrefix
	if resp, err = s.inner.Send(start.watch(ctx), sent); err != nil {
		return nil, false, err
	}
	if resp.Request == sent && sent != req {
		resp.Request = req // without the login's headers
	}
	if isRobots(req) {
		return resp, false, nil // a 401 is an answer here, and a 200 proves nothing
	}
	seen := resp
	if len(start.data) > 0 {
		seen = &components.Response{Request: req, URL: resp.URL, StatusCode: resp.StatusCode, Header: resp.Header, Body: start.data}
	}
	expired, err = s.expired(ctx, state, req, u, seen)
	if expired || err != nil {
		return nil, expired, err
	}
	if resp.StatusCode/100 == 2 {
		s.unprovenLogins.Store(0)
	}
	return resp, false, nil
}

func (s *SessionSender) expired(ctx context.Context, state *loginState, req *components.Request, u weburl.URL, resp *components.Response) (bool, error) {
	if s.opts.Expired != nil {
		return s.opts.Expired(resp), nil
	}
	if state.covers(req, u) && (resp.StatusCode == http.StatusUnauthorized || state.showsForm(resp)) {
		return true, nil
	}
	target, _ := resp.Redirect()
	to, err := weburl.Parse(target)
	if err != nil || !state.isLoginPage(to) {
		return false, nil
	}
	if state.direct && len(state.forms) == 0 { // a script draws the form, so only the address can tell
		return to.Path() != "/" && !state.isLoginPage(u), nil
	}
	if s.current.Load() != state {
		return true, nil
	}
	// The form's page is often the home page too, so see what it shows now.
	probe := &components.Request{URL: target, Seed: seedOf(req, u).String()}
	if err := crawl.WaitForHost(ctx, probe); err != nil {
		return false, err
	}
	page, err := (&redirectFollower{inner: s.inner, jar: &state.jar}).Send(crawl.Detach(ctx), probe)
	return err == nil && state.showsForm(page), err
}

// renew returns a login other than stale, making it if no one else has.
//
// The login's requests are not paced: the workers that wait for it may hold all
// of the host's slots, so waiting for one could deadlock.
func (s *SessionSender) renew(ctx context.Context, stale *loginState) (*loginState, error) {
	select {
	case s.lock <- struct{}{}:
		defer func() { <-s.lock }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	switch state := s.current.Load(); {
	case state != nil && state != stale:
		return state, nil
	case s.rejected != nil:
		return nil, s.rejected
	case s.unprovenLogins.Load() >= maxUnprovenLogins && time.Since(s.lastTry) < loginCooldown:
		return nil, loginError(errors.Join(fmt.Errorf("the page asks for a login, and %d in a row have not helped", maxUnprovenLogins), s.failure))
	}
	if err := s.Check(); err != nil {
		return nil, err
	}
	s.unprovenLogins.Add(1)
	state, err := s.logIn(crawl.Detach(ctx))
	s.lastTry, s.failure = time.Now(), err
	if err == nil {
		s.current.Store(state)
		return state, nil
	}
	err = fmt.Errorf("log in: %w", err)
	if ctx.Err() == nil && !fault.Of(err).Transient() {
		s.rejected = loginError(err)
		return nil, s.rejected
	}
	return nil, err
}

func loginError(err error) error { return &crawl.Refusal{Reason: "login", Err: err} }

// A bodyPrefix keeps the start of a download that is a page, which may be the
// login form served in place of the file.
type bodyPrefix struct{ data []byte }

func (b *bodyPrefix) watch(ctx context.Context) context.Context {
	return crawl.TeeSink(ctx, func(resp *components.Response) (w io.Writer, _ error) {
		b.data = nil
		if isPage(resp) {
			w = b
		}
		return w, nil
	})
}

func (b *bodyPrefix) Write(p []byte) (int, error) {
	const enough = 1 << 20
	b.data = append(b.data, p[:min(len(p), enough-len(b.data))]...)
	return len(p), nil
}
