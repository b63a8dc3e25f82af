package cookies

import (
	"context"
	"slices"
	"strings"
	"time"
)

// A Visible is a cookie as a page's scripts may read and write it.
type Visible struct {
	Name, Value  string
	Domain, Path string // a leading dot takes in the subdomains
	Secure       bool
	Expires      time.Time // zero for never
}

// Visible returns the cookies of host's site that are not HttpOnly.
func (j *Jar) Visible(host string) (found []Visible) {
	now := time.Now()
	for _, c := range j.ofSite(host) {
		if c.httpOnly || c.expired(now) {
			continue
		}
		if !c.hostOnly {
			c.domain = "." + c.domain
		}
		found = append(found, Visible{c.name, c.value, c.domain, c.path, c.secure, c.expires})
	}
	return found
}

// Set stores a cookie that a browser has let a script set, or removes an
// expired one. It leaves an HttpOnly cookie of that name alone.
func (j *Jar) Set(v Visible) {
	domain, wide := strings.CutPrefix(v.Domain, ".")
	c := cookie{name: v.Name, value: v.Value, domain: domain, path: v.Path, hostOnly: !wide, secure: v.Secure, expires: v.Expires}
	for _, old := range j.ofSite(domain) {
		if old.httpOnly && old.name == c.name && old.domain == c.domain && old.path == c.path {
			return
		}
	}
	j.add(siteOf(domain), c, time.Now())
}

func (j *Jar) ofSite(host string) []cookie {
	j.mu.Lock()
	defer j.mu.Unlock()
	if e := j.sites[siteOf(host)]; e != nil {
		return slices.Clone(e.Value.(*site).cookies)
	}
	return nil
}

// A Choice is shown the jar that a request is about to use, and returns the
// one that it will. It lets an outer sender reach the jar of an inner one.
type Choice func(to Place, jar *Jar) *Jar

type choiceKey struct{}

// WithChoice returns a context in which choose picks the jar of each request.
func WithChoice(ctx context.Context, choose Choice) context.Context {
	return context.WithValue(ctx, choiceKey{}, choose)
}

// Choose returns the jar for a request that would otherwise use jar.
func Choose(ctx context.Context, to Place, jar *Jar) *Jar {
	if choose, ok := ctx.Value(choiceKey{}).(Choice); ok {
		return choose(to, jar)
	}
	return jar
}
