package factory

import (
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A Pace says how hard a host is asked. A zero field is as in the crawler's
// options, and [trawl.None] turns it off.
type Pace struct {
	PerHost int           // requests at once
	Delay   time.Duration // since the host's last request started
}

// Pace sets the pace of the requests that match, in place of the one in the
// crawler's options. The first match counts, and one that names no label takes
// requests with any. A longer Crawl-delay or Retry-After still holds.
func (f *Factory[U]) Pace(match Match, pace Pace) { f.paces = append(f.paces, paceRule{match, pace}) }

type paceRule struct {
	match Match
	pace  Pace
}

// paceOf returns the function that gives a request's own pace, or nil if none has one.
func paceOf(rules []paceRule) func(*components.Request) (perHost int, delay time.Duration) {
	if len(rules) == 0 {
		return nil
	}
	return func(req *components.Request) (int, time.Duration) {
		u, _ := weburl.Parse(req.URL) // the engine has parsed it before
		for _, r := range rules {
			if r.match.takesURL(u) && (r.match.label == "" || r.match.label == req.Label) {
				return r.pace.PerHost, r.pace.Delay
			}
		}
		return 0, 0
	}
}
