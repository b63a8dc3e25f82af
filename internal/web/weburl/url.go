// Package weburl reads http and https URLs as a browser does, by the WHATWG URL
// standard.
package weburl

import (
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// A URL is an absolute http or https URL without a fragment, spelled as a
// browser would send it. URLs compare with ==. The zero value has empty parts.
type URL struct {
	s string
	// Where the parts start. The port and the query include their delimiter;
	// a missing one starts where the next part does.
	host, port, path, query int32
}

// String returns the whole URL, with its user name and password if it has any.
func (u URL) String() string { return u.s }

// Scheme returns "http" or "https".
func (u URL) Scheme() string { return u.s[:max(0, strings.IndexByte(u.s, ':'))] }

// Hostname returns the host without the port, and an IPv6 address without brackets.
func (u URL) Hostname() string {
	name := u.s[u.host:u.port]
	if strings.HasPrefix(name, "[") {
		return name[1 : len(name)-1]
	}
	return name
}

// HostPort returns the address to dial, which always has a port.
func (u URL) HostPort() string {
	switch host := u.s[u.host:u.path]; {
	case u.port < u.path, host == "":
		return host
	case u.secure():
		return host + ":443"
	default:
		return host + ":80"
	}
}

// Origin returns the scheme, the host and any unusual port: "https://a.test".
func (u URL) Origin() string {
	u = u.WithoutUserinfo()
	return u.s[:u.path]
}

// Path returns the path, still percent-encoded.
func (u URL) Path() string { return u.s[u.path:u.query] }

// Query returns the query without its "?", still percent-encoded.
func (u URL) Query() string { return strings.TrimPrefix(u.s[u.query:], "?") }

// RequestURI returns the path and the query.
func (u URL) RequestURI() string { return u.s[u.path:] }

// Userinfo returns the decoded user name and password, if the URL has either.
func (u URL) Userinfo() (user, password string, ok bool) {
	if !u.hasUserinfo() {
		return "", "", false
	}
	user, password, _ = strings.Cut(u.s[u.authority():u.host-1], ":")
	return unescape(user), unescape(password), true
}

// WithoutUserinfo returns u with no user name or password.
func (u URL) WithoutUserinfo() URL {
	if !u.hasUserinfo() {
		return u
	}
	start := u.authority()
	n := u.host - start
	return URL{u.s[:start] + u.s[u.host:], start, u.port - n, u.path - n, u.query - n}
}

// WithoutQuery returns u with no query.
func (u URL) WithoutQuery() URL {
	u.s = u.s[:u.query]
	return u
}

// Site returns the hostname without a leading "www.".
func (u URL) Site() string { return strings.TrimPrefix(u.Hostname(), "www.") }

// SitePort is Site with the port, unless that is the scheme's own.
func (u URL) SitePort() string { return u.Site() + u.s[u.port:u.path] }

// Domain returns the registrable domain, by the public suffix list, or the
// hostname where there is none, as for an IP address or a single label.
func (u URL) Domain() string {
	name := u.Hostname()
	if _, err := netip.ParseAddr(name); err == nil {
		return name
	}
	if domain, err := publicsuffix.EffectiveTLDPlusOne(strings.TrimSuffix(name, ".")); err == nil {
		return domain
	}
	return name
}

// Wire returns a value that net/http sends byte for byte. It has no userinfo.
//
// A path that net/url would respell, such as "/50%" or "/a|b", goes in Opaque,
// which net/http does not make absolute for a proxy: see [ForProxy].
func (u URL) Wire() *url.URL {
	path := u.Path()
	w := &url.URL{
		Scheme: u.Scheme(), Host: u.s[u.host:u.path],
		Path: unescape(path), RawPath: path,
		RawQuery: u.Query(), ForceQuery: u.s[u.query:] == "?",
	}
	switch {
	case w.EscapedPath() == path:
	case strings.HasPrefix(path, "//"): // alone, it would be taken for a host
		w.Opaque = "//" + w.Host + path
	default:
		w.Opaque = path
	}
	return w
}

// ForProxy adjusts a result of [URL.Wire] that is about to go through a proxy.
func ForProxy(w, proxy *url.URL) {
	tunnelled := w.Scheme == "https" || proxy == nil || strings.HasPrefix(proxy.Scheme, "socks")
	if !tunnelled && w.Opaque != "" && !strings.HasPrefix(w.Opaque, "//") {
		w.Opaque = "//" + w.Host + w.Opaque
	}
}

// SameHost reports whether a and b have the same [URL.Site] and port. The usual
// ports of http and https count as one.
func SameHost(a, b URL) bool {
	return a.Site() == b.Site() && (a.s[a.port:a.path] == b.s[b.port:b.path] || a.portNumber() == b.portNumber())
}

// Referer returns the Referer header, if any, for a link between two URLs,
// under the browsers' default policy, strict-origin-when-cross-origin.
func Referer(from, to URL) string {
	const longest = 4096 // the Referrer Policy standard's limit
	if from.s == "" || from.secure() && !to.secure() {
		return ""
	}
	from = from.WithoutUserinfo()
	if from.Origin() == to.Origin() && len(from.s) <= longest {
		return from.s
	}
	return from.s[:from.path+1]
}

func (u URL) secure() bool      { return strings.HasPrefix(u.s, "https") }
func (u URL) authority() int32  { return int32(len(u.Scheme()) + len("://")) }
func (u URL) hasUserinfo() bool { return u.host > 0 && u.s[u.host-1] == '@' }

func (u URL) portNumber() string {
	hostPort := u.HostPort()
	return hostPort[strings.LastIndexByte(hostPort, ':')+1:]
}

// MayShare reports whether credentials meant for one URL may go to another.
func MayShare(from, to URL) bool { return SameHost(from, to) && !Downgrades(from, to) }

// Downgrades reports whether going from one URL to another gives up https.
func Downgrades(from, to URL) bool { return from.Scheme() == "https" && to.Scheme() != "https" }
