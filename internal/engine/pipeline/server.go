package pipeline

import (
	"context"
	"net/http"
	"net/netip"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/weburl"
)

// ServerOf names the server behind a request's host: its registered domain, its
// address if the sender can tell, and its port if that is unusual.
func (p *Pipeline) ServerOf(ctx context.Context, req *components.Request) string {
	u, _ := weburl.Parse(req.URL) // it was parsed to find its host
	var addr netip.Addr
	if route, err := p.Config.Wiring.Route(req.Label, u); err == nil && route.Sender.Resolver != nil {
		addr = route.Sender.Resolver.Resolve(ctx, u.Hostname())
	}
	return u.Domain() + " " + addr.String() + " " + strings.TrimPrefix(u.SitePort(), u.Site())
}

// denied fails a page that was answered with 401 or 403, and counts it against its host.
func (v *visit) denied(ctx context.Context, status int) error {
	f, cause := &v.fetcher, fault.StatusError(status)
	f.permit.Denied(v.url.HostPort(), cause, func(url string) bool {
		u, err := v.url.Resolve(url)
		probe := &components.Request{Method: http.MethodGet, URL: u.String(), Seed: v.task.Request.Seed}
		if err != nil || f.checkRobots(ctx, v.route.Sender, probe, u) != nil {
			return true
		}
		resp, err := f.send(crawl.WithAttempts(ctx, nil), v.route.Sender, probe, u, nil)
		return err != nil || fault.IsDenial(resp.StatusCode)
	})
	return cause
}
