package factory

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A Match picks requests for a route. Its methods narrow it, as in
// Host("shop.example").Path("/products").
type Match struct {
	host, path, label string // as given

	site     string // the host's name, normalised
	port     string // with its colon
	wildcard bool
	pattern  *regexp.Regexp
	err      error
}

// Host matches a host name, with or without "www.", on any port unless it
// gives one. "*.example.com" matches that domain and all below it. The default
// scope takes in the hosts that routes name.
func Host(name string) Match {
	bare, wildcard := strings.CutPrefix(name, "*.")
	m := Match{host: name, wildcard: wildcard}
	u, err := weburl.Parse("http://" + bare)
	if err != nil || strings.ContainsAny(bare, "/?#@*") {
		m.err = fmt.Errorf("%q is not a host name, such as shop.example or localhost:8080", name)
		return m
	}
	m.site = u.Site()
	if i := strings.LastIndexAny(bare, ":]"); i >= 0 && bare[i] == ':' {
		m.port = bare[i:]
	}
	return m
}

// Path matches a URL path and all below it: "/p" matches "/p" and "/p/7", but
// not "/press". A * stands for any characters within one segment.
func Path(path string) Match { return Match{}.Path(path) }

// Label matches the requests that carry a label.
func Label(label string) Match { return Match{}.Label(label) }

// Path narrows m as the function [Path] describes.
func (m Match) Path(path string) Match {
	m.path = path
	u, err := weburl.Parse("http://host" + path) // spells it as links are spelt
	if err != nil || !strings.HasPrefix(path, "/") || strings.ContainsAny(path, "?#") {
		m.err = errors.Join(m.err, fmt.Errorf("%q is not a path, such as /products", path))
		return m
	}
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(u.Path()), `\*`, "[^/]*")
	if !strings.HasSuffix(path, "/") {
		pattern += "(/|$)"
	}
	m.pattern = regexp.MustCompile(pattern)
	return m
}

// Label narrows m to the requests that carry a label.
func (m Match) Label(label string) Match {
	m.label = label
	return m
}

// String returns the name that reports know the route by.
func (m Match) String() string {
	if m.label == "" {
		return m.host + m.path
	}
	return strings.TrimSpace("[" + m.label + "] " + m.host + m.path)
}

func (m Match) check() error {
	if m.err == nil && m.String() == "" {
		return errors.New("it names no host, path or label")
	}
	return m.err
}

// Matches reports whether m picks a request.
func (m Match) Matches(req *components.Request) bool {
	u, _, err := weburl.ParseTyped(req.URL)
	return err == nil && m.takes(req.Label, u)
}

func (m Match) takes(label string, u weburl.URL) bool {
	return m.label == label && m.takesURL(u)
}

func (m Match) takesURL(u weburl.URL) bool {
	return (m.host == "" || m.takesHost(u)) && (m.pattern == nil || m.pattern.MatchString(u.Path()))
}

func (m Match) takesHost(u weburl.URL) bool {
	site := u.Site()
	return (site == m.site || m.wildcard && strings.HasSuffix(site, "."+m.site)) && strings.HasSuffix(u.HostPort(), m.port)
}
