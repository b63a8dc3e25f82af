package browser

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"github.com/trawl/trawl/components/cookies"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A cookieBridge keeps the cookies that scripts see in step with the inner
// sender's jar, which alone decides what is sent.
type cookieBridge struct {
	page *page
	jar  atomic.Pointer[cookies.Jar] // nil if the inner sender has none
	// Other sites get a jar that lasts as long as the page, so that a page
	// cannot act on one with the crawl's login.
	others cookies.Jar

	mu    sync.Mutex
	shown map[cookieID]cookies.Visible // what the tab held at the last sync
}

type cookieID struct{ name, domain, path string }

func idOf(c cookies.Visible) cookieID { return cookieID{c.Name, c.Domain, c.Path} }

// watch returns the context for a request to u.
func (b *cookieBridge) watch(ctx context.Context, u weburl.URL) context.Context {
	return cookies.WithChoice(ctx, func(to cookies.Place, jar *cookies.Jar) *cookies.Jar {
		switch {
		case to.Host != u.Hostname() || to.Path != u.Path(): // a login on the way
		case b.page.owns(u), b.page.login != nil: // which may pass through other sites
			b.jar.Store(jar)
		default:
			return &b.others
		}
		return jar
	})
}

// sync gives the jar what scripts have changed, and then the tab what the jar
// holds. It runs before each request to u, and fails the page if it fails.
func (b *cookieBridge) sync(ctx context.Context, u weburl.URL) (err error) {
	jar := b.jar.Load()
	if jar == nil || !b.page.owns(u) {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err = b.pull(ctx, jar); err == nil {
		err = b.push(ctx, jar)
	}
	if err != nil {
		b.page.end(err)
	}
	return err
}

// syncIfJarChanged is for after an answer, and spares the browser a question if
// that has set no cookie.
func (b *cookieBridge) syncIfJarChanged(ctx context.Context, u weburl.URL) error {
	jar := b.jar.Load()
	if jar == nil {
		return nil
	}
	b.mu.Lock()
	changed := b.toPush(jar)
	b.mu.Unlock()
	if len(changed) == 0 {
		return nil
	}
	return b.sync(ctx, u)
}

func (b *cookieBridge) pull(ctx context.Context, jar *cookies.Jar) error {
	t := b.page.tab
	got, err := call(ctx, t, t.browser.session, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: t.profile})
	if err != nil {
		return err
	}
	held := map[cookieID]cookies.Visible{}
	for _, in := range got.Cookies {
		c := cookies.Visible{Name: in.Name, Value: in.Value, Domain: in.Domain, Path: in.Path, Secure: in.Secure}
		if !in.Session {
			c.Expires = time.Unix(int64(in.Expires), 0)
		}
		held[idOf(c)] = c
	}
	for _, c := range changes(b.shown, held) {
		jar.Set(c)
	}
	b.shown = held
	return nil
}

// toPush returns the cookies to set in the tab.
func (b *cookieBridge) toPush(jar *cookies.Jar) []cookies.Visible {
	wanted := map[cookieID]cookies.Visible{}
	for _, c := range jar.Visible(b.page.location().Hostname()) {
		wanted[idOf(c)] = c
	}
	return changes(b.shown, wanted)
}

func (b *cookieBridge) push(ctx context.Context, jar *cookies.Jar) error {
	t := b.page.tab
	for _, c := range b.toPush(jar) {
		out := &network.CookieParam{Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure}
		if strings.Contains(c.Domain, ":") {
			out.Domain = "[" + c.Domain + "]"
		}
		// One at a time, so that a cookie that Chromium rejects costs no other.
		delete(b.shown, idOf(c))
		if !c.Expires.IsZero() && c.Expires.Before(time.Now()) {
			out.Expires = cdp.TimeSinceEpoch(1)
		}
		_, err := call(ctx, t, t.browser.session, storage.SetCookies, storage.SetCookiesParams{Cookies: []*network.CookieParam{out}, BrowserContextID: t.profile})
		if err == nil && out.Expires == 0 {
			b.shown[idOf(c)] = c
		}
	}
	return context.Cause(ctx)
}

// changes returns the cookies to set, some of them expired, to turn old into now.
func changes(old, now map[cookieID]cookies.Visible) (changed []cookies.Visible) {
	for id, c := range now {
		if was, ok := old[id]; !ok || was.Value != c.Value {
			changed = append(changed, c)
		}
	}
	for id, c := range old {
		if _, ok := now[id]; !ok {
			c.Expires = time.Unix(1, 0)
			changed = append(changed, c)
		}
	}
	return changed
}
