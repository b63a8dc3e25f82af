package pipeline

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/web/media"
	"github.com/trawl/trawl/internal/web/weburl"
)

// Rules say which discovered URLs are fetched.
type Rules struct {
	Scope        Scope
	Allow, Deny  []*regexp.Regexp
	Block        []string // in lower case
	MaxDepth     int      // negative for no limit
	MaxDirectory int      // negative for no limit
	IgnoreParams []string
	NoTrapCheck  bool
	SkipNoIndex  bool
	DropQuery    bool
}

// A Scope returns the test for the links that descend from a seed, given where
// the seed's redirects ended.
type Scope func(home weburl.URL) func(weburl.URL) bool

// ParseScope returns the named scope. The host scope takes in what routed accepts.
func ParseScope(name string, routed func(weburl.URL) bool) (Scope, error) {
	name = strings.ToLower(name)
	kind := strings.TrimRight(name, "0123456789")
	n, err := strconv.Atoi(name[len(kind):])
	switch {
	case name == "" || name == "host":
		return func(home weburl.URL) func(weburl.URL) bool {
			return func(u weburl.URL) bool { return weburl.SameHost(home, u) || routed(u) }
		}, nil
	case name == "any":
		return func(weburl.URL) func(weburl.URL) bool { return func(weburl.URL) bool { return true } }, nil
	case name == "auto":
		return autoScope, nil
	case name == "domain" || kind == "subdomain" && err == nil:
		return func(home weburl.URL) func(weburl.URL) bool { return subdomainScope(home, n) }, nil
	case kind == "directory" && err == nil:
		return func(home weburl.URL) func(weburl.URL) bool { return directoryScope(home, n) }, nil
	}
	return nil, fmt.Errorf("unknown scope %q: use host, domain, any, auto, or subdomain or directory with a number, as in directory1", name)
}

func autoScope(home weburl.URL) func(weburl.URL) bool {
	if n := directories(home); n > 0 {
		return directoryScope(home, n)
	}
	return subdomainScope(home, len(home.Site()))
}

// subdomainScope takes in home's registrable domain with the n labels before
// it, or as many as there are, and all below that.
func subdomainScope(home weburl.URL, n int) func(weburl.URL) bool {
	domain, labels := home.Domain(), strings.Split(home.Site(), ".")
	keep := min(strings.Count(domain, ".")+1+n, len(labels))
	suffix := "." + strings.Join(labels[len(labels)-keep:], ".")
	return func(u weburl.URL) bool {
		name := u.Hostname()
		return name == suffix[1:] || strings.HasSuffix(name, suffix) && u.Domain() == domain
	}
}

// directoryScope takes in home's first n directories, or as many as there are.
func directoryScope(home weburl.URL, n int) func(weburl.URL) bool {
	prefix := strings.Join(strings.SplitAfter(home.Path(), "/")[:min(n, directories(home))+1], "")
	return func(u weburl.URL) bool {
		return weburl.SameHost(home, u) && (strings.HasPrefix(u.Path(), prefix) || u.Path()+"/" == prefix)
	}
}

func directories(u weburl.URL) int { return strings.Count(u.Path(), "/") - 1 }

func (r *Rules) scope(home string) func(weburl.URL) bool {
	u, _ := weburl.Parse(home) // it was written from a parsed URL
	return r.Scope(u)
}

// forbids returns the reason why not even a seed may redirect to u, if any.
func (r *Rules) forbids(u weburl.URL) string {
	url := u.String()
	switch {
	case len(url) > maxURL:
		return crawl.SkipLongURL
	case matchesAny(r.Deny, url),
		slices.ContainsFunc(r.Block, func(part string) bool { return strings.Contains(strings.ToLower(url), part) }):
		return crawl.SkipDenied
	}
	return ""
}

// skips returns the reason why a discovered request for u is not fetched, if any.
func (r *Rules) skips(inScope func(weburl.URL) bool, task *store.Task, u weburl.URL) string {
	if reason := r.forbids(u); reason != "" {
		return reason
	}
	switch {
	case !inScope(u):
		return crawl.SkipScope
	case len(r.Allow) > 0 && !matchesAny(r.Allow, u.String()):
		return crawl.SkipDenied
	case task.Request.Expect != components.AnyContent && media.OfPath(u.Path()) == media.Other:
		return crawl.SkipMedia
	case r.MaxDirectory >= 0 && directories(u) > r.MaxDirectory:
		return crawl.SkipDirectoryDepth
	}
	return ""
}

func matchesAny(patterns []*regexp.Regexp, url string) bool {
	return slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(url) })
}
