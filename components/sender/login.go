package sender

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/cookies"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A Login logs in through s, which follows redirects and keeps cookies. Its
// requests pass no queue, store or cache. It may return headers, such as a
// bearer token, which then go with each request to its seed's host.
//
// Returning nil is not enough: the login has also failed if its last response
// is an error status, or looks like a lapsed session.
type Login func(ctx context.Context, s components.HTTPSender) (http.Header, error)

func (s *SessionSender) logIn(ctx context.Context) (*loginState, error) {
	state := &loginState{}
	f := &redirectFollower{inner: s.inner, jar: &state.jar}
	var err error
	if state.header, err = s.login(ctx, f); err != nil {
		return nil, err
	}
	state.learn(f.responses)
	if d := f.direct; len(d.hosts) > 0 {
		state.hosts, state.pages, state.forms, state.direct = append(state.hosts, d.hosts...), d.pages, d.forms, true
	}
	if len(f.responses) == 0 {
		return state, nil
	}
	last := f.responses[len(f.responses)-1]
	// Sites do send a good login on to a page that is gone.
	if lost := last.StatusCode == http.StatusNotFound && last.Request.RedirectedFrom != ""; !lost {
		if err := statusError(last); err != nil {
			return nil, err
		}
	}
	if s.opts.Expired != nil && s.opts.Expired(last) || s.opts.Expired == nil && state.showsForm(last) {
		return nil, errors.New("the site asks for a login again; check the user name and password")
	}
	return state, nil
}

// statusError is the error, if any, for a step of a login.
func statusError(resp *components.Response) error {
	if resp.StatusCode < 400 {
		return nil
	}
	u, _ := weburl.Parse(resp.Request.URL)
	err := fmt.Errorf("%s answered %d", redacted(u), resp.StatusCode)
	if resp.StatusCode >= 500 || resp.StatusCode == http.StatusTooManyRequests {
		return fmt.Errorf("%w: %w", err, components.ErrRetry)
	}
	return err
}

// A redirectFollower is a sender that follows redirects, and keeps what it has seen.
type redirectFollower struct {
	inner components.HTTPSender
	jar   *cookies.Jar

	mu        sync.Mutex
	responses []*components.Response
	direct    directLogin
}

func (f *redirectFollower) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	const maxRedirects = 20
	ctx = cookies.With(ctx, f.jar)
	req = withHeader(req, nil)
	req.Seed = cmp.Or(req.Seed, req.URL)
	for range maxRedirects + 1 {
		in, err := f.inner.Send(ctx, req)
		if err != nil {
			return nil, err
		}
		resp := &components.Response{
			Request: req, URL: cmp.Or(in.URL, req.URL), StatusCode: in.StatusCode, Header: in.Header, Body: in.Body, FetchedAt: in.FetchedAt,
		}
		f.mu.Lock()
		f.responses = append(f.responses, resp)
		f.mu.Unlock()
		target, ok := resp.Redirect()
		if !ok {
			return resp, nil
		}
		if req, err = nextHop(req, target, resp.StatusCode); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("more than the limit of %d redirects", maxRedirects)
}

func nextHop(req *components.Request, target string, status int) (*components.Request, error) {
	from, _ := weburl.Parse(req.URL)
	to, err := weburl.Parse(target)
	if err != nil {
		return nil, fmt.Errorf("bad redirect: %w", err)
	}
	hop := withHeader(req, nil)
	hop.URL, hop.RedirectedFrom = target, cmp.Or(req.RedirectedFrom, req.URL)
	if status != http.StatusTemporaryRedirect && status != http.StatusPermanentRedirect {
		hop.Method, hop.Body = http.MethodGet, nil
		hop.Header.Del("Content-Type")
	}
	if !weburl.MayShare(from, to) {
		if len(hop.Body) > 0 {
			return nil, fmt.Errorf("a redirect would send the credentials on to %s; if that is right, log in there", to.Origin())
		}
		hop.Header = nil
	}
	return hop, nil
}
