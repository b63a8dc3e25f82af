package sender

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/cookies"
	"github.com/trawl/trawl/internal/web/weburl"
)

// request builds what goes on the wire. A request's own headers beat the
// options', which beat the defaults; cookies from all are joined. It refuses a link
// that would act with the user's credentials.
func (c *Client) request(ctx context.Context, req *components.Request, u, seed weburl.URL, jar *cookies.Jar) (*http.Request, error) {
	h := maps.Clone(c.defaults)
	if req.Referer != "" {
		from, _ := weburl.Parse(req.Referer) // the zero URL gives none
		if referer := weburl.Referer(from, u); referer != "" {
			h["Referer"] = []string{referer}
		}
	}
	if len(c.opts.Header) > 0 && isTrusted(req, u) {
		maps.Copy(h, c.opts.Header)
	}
	for _, bound := range c.hostHeaders {
		if bound.goesTo(u, seed) {
			maps.Copy(h, bound.header)
		}
	}
	given := slices.Clip(h["Cookie"])
	if c.opts.Jar != nil {
		for _, cookie := range c.opts.Jar.Cookies(jarURL(u)) {
			given = append(given, cookie.String())
		}
	}
	for name, values := range req.Header {
		name = http.CanonicalHeaderKey(name)
		if name == "Cookie" {
			given = append(given, values...)
		} else {
			h[name] = values
		}
	}
	hasCredentials := len(given) > 0 || h["Authorization"] != nil
	if hasCredentials && isFollowedLink(req) && (u.Acts() || isLogout(u)) {
		return nil, errActs
	}
	if h["Range"] != nil {
		delete(h, "Accept-Encoding") // part of a compressed body cannot be decoded
	}
	if cookie := jar.Header(placeOf(u), given); cookie != "" {
		h["Cookie"] = []string{cookie}
	}

	out := http.Request{Method: cmp.Or(req.Method, http.MethodGet), URL: u.Wire(), Header: h, Host: h.Get("Host")}
	if user, password, ok := u.Userinfo(); ok && h["Authorization"] == nil {
		out.SetBasicAuth(user, password)
	}
	if len(req.Body) > 0 {
		out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(req.Body)), nil }
		out.Body, _ = out.GetBody()
		out.ContentLength = int64(len(req.Body))
	}
	return out.WithContext(ctx), nil
}

// seedOf returns the seed of req, whose URL is u. One that does not parse is
// the zero URL, which is neither private nor anyone's host.
func seedOf(req *components.Request, u weburl.URL) weburl.URL {
	if req.Seed == "" {
		return u
	}
	seed, _ := weburl.Parse(req.Seed)
	return seed
}

// jarURL returns u as an http.CookieJar takes it.
func jarURL(u weburl.URL) *url.URL {
	return &url.URL{Scheme: u.Scheme(), Host: u.Wire().Host, Path: u.Path()}
}

func placeOf(u weburl.URL) cookies.Place {
	return cookies.Place{Host: u.Hostname(), Path: u.Path(), Secure: u.Scheme() == "https"}
}

// withHeader returns a copy of req that also has the headers of extra that it lacks.
func withHeader(req *components.Request, extra http.Header) *components.Request {
	own := *req
	own.Header = http.Header{}
	for _, h := range []http.Header{extra, req.Header} {
		for name, values := range h {
			own.Header[http.CanonicalHeaderKey(name)] = values
		}
	}
	return &own
}

func isGet(req *components.Request) bool { return req.Method == "" || req.Method == http.MethodGet }

func isRobots(req *components.Request) bool {
	u, err := weburl.Parse(cmp.Or(req.RedirectedFrom, req.URL))
	return err == nil && u.RequestURI() == "/robots.txt"
}
