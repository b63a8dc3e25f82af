package sender

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A hostHeader is an entry of [Options.HostHeaders].
type hostHeader struct {
	host     weburl.URL
	noScheme bool
	header   http.Header
}

func parseHostHeaders(byHost map[string]http.Header) ([]hostHeader, error) {
	var all []hostHeader
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(byHost)) {
		host, noScheme, err := weburl.ParseTyped(name)
		if err != nil || host.RequestURI() != "/" || strings.Contains(name, "*") {
			errs = append(errs, fmt.Errorf("sender.Options.HostHeaders: %q is not a host, such as api.example or localhost:8080", weburl.Redact(name)))
		}
		errs = append(errs, checkHeader(byHost[name]))
		all = append(all, hostHeader{host, noScheme, canonical(byHost[name])})
	}
	return all, errors.Join(errs...)
}

// goesTo reports whether the header is for a request for u that descends from seed.
func (h hostHeader) goesTo(u, seed weburl.URL) bool {
	if h.noScheme {
		return weburl.SameHost(h.host, u) && !weburl.Downgrades(seed, u)
	}
	return weburl.MayShare(h.host, u)
}

// isTrusted reports whether req, whose URL is u, may get the sender's own credentials.
func isTrusted(req *components.Request, u weburl.URL) bool {
	if req.Trusted == "" {
		return weburl.MayShare(seedOf(req, u), u)
	}
	trusted, _ := weburl.Parse(req.Trusted) // the zero URL is nobody's host
	return weburl.MayShare(trusted, u)
}
