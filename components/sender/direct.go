package sender

import (
	"context"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/cookies"
	"github.com/trawl/trawl/internal/web/weburl"
)

// Direct turns the sender that a [Login] is given into one that keeps the login's
// cookies but follows no redirect, for a login that leaves those to a browser.
// Such a login must judge by itself whether it worked. The first page that it
// gets is taken for the login page, and its headers go only to the sites that
// it has been to. Any other sender is returned as it is.
func Direct(s components.HTTPSender) components.HTTPSender {
	f, ok := s.(*redirectFollower)
	if !ok {
		return s
	}
	return components.SendFunc(func(ctx context.Context, req *components.Request) (*components.Response, error) {
		resp, err := f.inner.Send(cookies.With(ctx, f.jar), req)
		if err != nil || !isPage(resp) {
			return resp, err
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		if _, moved := resp.Redirect(); !f.hasLoginPage {
			f.direct = append(f.direct, &components.Response{Request: req, URL: req.URL, StatusCode: resp.StatusCode, Header: resp.Header, Body: resp.Body})
			f.hasLoginPage = !moved
		}
		return resp, nil
	})
}

// learnDirect reads the way from a direct login's first request to its login page.
func (state *loginState) learnDirect(way []*components.Response) {
	for _, resp := range way {
		u, _ := weburl.Parse(resp.URL)
		state.hosts, state.pages = append(state.hosts, u), append(state.pages, u)
	}
	state.forms, state.direct = passwordForms(way[len(way)-1]), true
}
