package sender

import (
	"errors"
	"net/http"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/weburl"
)

var errActs = &crawl.Refusal{Reason: crawl.SkipAction, Skip: true, Err: errors.New("not sent, as it would change something for the user who is logged in")}

// isFollowedLink reports whether req was found by following every link. One
// that a selector or a parser has picked is sent whatever it does.
func isFollowedLink(req *components.Request) bool {
	return req.Depth > 0 && req.Expect == components.PageContent
}

// hasCredentials reports whether req would be sent with cookies or an
// authorization that the user gave.
func (c *Client) hasCredentials(req *components.Request, u weburl.URL) bool {
	headers := []http.Header{req.Header}
	if len(c.opts.Header) > 0 && isTrusted(req, u) {
		headers = append(headers, c.opts.Header)
	}
	for _, bound := range c.hostHeaders {
		if bound.goesTo(u, seedOf(req, u)) {
			headers = append(headers, bound.header)
		}
	}
	return c.opts.Jar != nil && len(c.opts.Jar.Cookies(jarURL(u))) > 0 ||
		slices.ContainsFunc(headers, func(h http.Header) bool { return h["Cookie"] != nil || h["Authorization"] != nil })
}
