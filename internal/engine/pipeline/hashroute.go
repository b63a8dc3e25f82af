package pipeline

import (
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/weburl"
)

// hashRoute returns the part of url's fragment that makes it a page of its own,
// as it can only for a sender that runs scripts.
func (p *Pipeline) hashRoute(url string) string {
	route := weburl.HashRoute(url)
	if route != "" && slices.ContainsFunc(p.Config.Wiring.Layers, renders) {
		return route
	}
	return ""
}

func renders(layer any) bool {
	r, ok := layer.(components.Renderer)
	return ok && r.Renders()
}

// routeAfter returns the hash route that a redirect leads to. As in a browser,
// that is the request's own unless the Location has a fragment.
func routeAfter(redirect *components.Response) string {
	if location := redirect.Header.Get("Location"); location == "" || strings.Contains(location, "#") {
		return weburl.HashRoute(location)
	}
	return weburl.HashRoute(redirect.Request.URL)
}
