package cookies

import (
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

// Storage is what a page's scripts keep beside cookies, by key.
type Storage struct{ Local, Session map[string]string }

// SetStorage keeps what a login in a browser has stored for an origin, such as
// "https://shop.example", so that rendered pages start with it.
func (j *Jar) SetStorage(origin string, s Storage) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.storage == nil {
		j.storage = map[string]Storage{}
	}
	j.storage[origin] = s
}

// Storage returns what SetStorage has kept for an origin, which must not be changed.
func (j *Jar) Storage(origin string) Storage {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.storage[origin]
}
