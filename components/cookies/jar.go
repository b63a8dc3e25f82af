// Package cookies is a cookie jar that keeps what browsers keep, in bounded
// memory. The jar of net/http drops values with quotes or backslashes in them,
// and grows without limit.
//
// A sender that keeps cookies picks its jar with [For]. That is how the senders
// around it, such as a session or a browser, come to share them.
package cookies

import (
	"container/list"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	maxPerSite = 180
	maxBytes   = 16 << 20
)

// A Place is the part of a URL that cookies go by. The port is no part of it.
type Place struct {
	Host   string // lower case, without a port or brackets
	Path   string
	Secure bool // https
}

// PlaceOf returns the place of an http or https URL, or else the zero Place.
func PlaceOf(url string) Place {
	u, _ := weburl.Parse(url) // the zero URL has empty parts
	return Place{Host: u.Hostname(), Path: u.Path(), Secure: u.Scheme() == "https"}
}

// secure counts the local machine too, as browsers do.
func (p Place) secure() bool {
	return p.Secure || p.Host == "localhost" || p.Host == "127.0.0.1" || p.Host == "::1"
}

// A Jar holds cookies. When it is full, the site least recently used loses
// its cookies. The zero value is empty, and safe for concurrent use.
type Jar struct {
	mu     sync.Mutex
	sites  map[string]*list.Element
	recent list.List // of *site, the latest first
	bytes  int

	storage map[string]Storage // by origin
}

// A site holds the cookies of one registrable domain, the oldest first.
type site struct {
	name    string
	cookies []cookie
}

// Store takes the Set-Cookie lines of a response.
func (j *Jar) Store(from Place, lines []string) {
	for _, line := range lines {
		now := time.Now()
		if c, ok := parse(line, now); ok && c.setScope(from) {
			j.add(siteOf(from.Host), c, now)
		}
	}
}

// setScope fills in c's domain and path, and reports whether from may set it.
func (c *cookie) setScope(from Place) bool {
	name := strings.ToLower(c.name)
	switch {
	case c.secure && !from.secure(),
		strings.HasPrefix(name, "__secure-") && !c.secure,
		strings.HasPrefix(name, "__host-") && (!c.secure || c.domain != "" || c.path != "/"):
		return false
	}
	if !strings.HasPrefix(c.path, "/") {
		c.path = from.Path[:max(strings.LastIndexByte(from.Path, '/'), 0)]
		if c.path == "" {
			c.path = "/"
		}
	}
	if c.domain == "" {
		c.domain, c.hostOnly = from.Host, true
	}
	c.domain, c.path = strings.Clone(c.domain), strings.Clone(c.path)
	return within(from.Host, c.domain) && within(c.domain, siteOf(from.Host))
}

func (j *Jar) add(name string, c cookie, now time.Time) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.sites == nil {
		j.sites = map[string]*list.Element{}
	}
	if j.sites[name] == nil {
		name = strings.Clone(name)
		j.sites[name] = j.recent.PushFront(&site{name: name})
	}
	j.recent.MoveToFront(j.sites[name])
	s := j.sites[name].Value.(*site)
	j.bytes -= s.size()
	if i := slices.IndexFunc(s.cookies, func(old cookie) bool {
		return old.name == c.name && old.domain == c.domain && old.path == c.path
	}); i >= 0 {
		s.cookies[i] = c
	} else {
		s.cookies = append(s.cookies, c)
	}
	s.cookies = slices.DeleteFunc(s.cookies, func(c cookie) bool { return c.expired(now) })
	if len(s.cookies) > maxPerSite {
		// The oldest is likely the login; a flood is likely a cookie a page.
		s.cookies = slices.Delete(s.cookies, maxPerSite/2, maxPerSite/2+1)
	}
	j.bytes += s.size()
	if len(s.cookies) == 0 {
		j.drop(j.sites[name])
	}
	for j.bytes > maxBytes {
		j.drop(j.recent.Back())
	}
}

func (j *Jar) drop(e *list.Element) {
	s := j.recent.Remove(e).(*site)
	delete(j.sites, s.name)
	j.bytes -= s.size()
}

func (s *site) size() (bytes int) {
	for i := range s.cookies {
		bytes += s.cookies[i].size()
	}
	return bytes
}

// Header returns the Cookie header for a request: the given Cookie lines and
// the jar's own. Of two with one name, the jar's wins, as the server's latest
// word, and otherwise the later line's.
func (j *Jar) Header(to Place, given []string) string {
	pairs := j.pairs(to)
	for _, line := range slices.Backward(given) {
		var kept []string
		for pair := range strings.SplitSeq(line, ";") {
			pair = trim(pair)
			name, _, _ := strings.Cut(pair, "=")
			if pair != "" && !slices.ContainsFunc(pairs, func(p string) bool { return strings.HasPrefix(p, name+"=") }) {
				kept = append(kept, pair)
			}
		}
		pairs = append(kept, pairs...)
	}
	return strings.Join(pairs, "; ")
}

func (j *Jar) pairs(to Place) []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.sites) == 0 {
		return nil
	}
	e := j.sites[siteOf(to.Host)]
	if e == nil {
		return nil
	}
	j.recent.MoveToFront(e)
	var found []*cookie
	now, all := time.Now(), e.Value.(*site).cookies
	for i := range all {
		if all[i].goesTo(to) && !all[i].expired(now) {
			found = append(found, &all[i])
		}
	}
	slices.SortStableFunc(found, func(a, b *cookie) int { return len(b.path) - len(a.path) })
	pairs := make([]string, len(found))
	for i, c := range found {
		pairs[i] = c.value
		if c.name != "" {
			pairs[i] = c.name + "=" + c.value
		}
	}
	return pairs
}

func (c *cookie) goesTo(to Place) bool {
	rest, under := strings.CutPrefix(to.Path, c.path)
	return under && (rest == "" || rest[0] == '/' || strings.HasSuffix(c.path, "/")) &&
		(to.Host == c.domain || !c.hostOnly && within(to.Host, c.domain)) &&
		(!c.secure || to.secure())
}

func within(host, domain string) bool {
	rest, ok := strings.CutSuffix(host, domain)
	return ok && (rest == "" || strings.HasSuffix(rest, "."))
}

// siteOf returns the widest domain for which host may set cookies.
func siteOf(host string) string {
	if _, err := netip.ParseAddr(host); err != nil {
		if name, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
			return name
		}
	}
	return host
}
