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
		if err == nil {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.direct.note(req, resp)
		}
		return resp, err
	})
}

// A directLogin is what has been seen of a login through [Direct].
type directLogin struct {
	hosts   []weburl.URL // that gave it a page, or were given a token
	pages   []weburl.URL // the login page, and what led to it
	forms   []string
	hasPage bool
}

func (d *directLogin) note(req *components.Request, resp *components.Response) {
	u, _ := weburl.Parse(req.URL)
	_, moved := resp.Redirect()
	if isPage(resp) || req.Header.Get("Authorization") != "" {
		d.hosts = append(d.hosts, u)
	}
	if !d.hasPage && (moved || isPage(resp)) {
		d.pages, d.forms, d.hasPage = append(d.pages, u), passwordForms(resp), !moved
	}
}
