package weburl

import (
	"net/netip"
	"strconv"
	"strings"
)

// resolvePlain resolves the links that need no more than joining, which is
// nearly all of them. It declines whatever the standard would respell.
func (u URL) resolvePlain(href string) (URL, bool) {
	if i := strings.IndexByte(href, '#'); i >= 0 {
		href = href[:i]
	}
	switch {
	case len(href) > maxLength:
		return URL{}, false
	case strings.HasPrefix(href, "https://"):
		return parsePlain(href, len("https://"), "443")
	case strings.HasPrefix(href, "http://"):
		return parsePlain(href, len("http://"), "80")
	case u.s == "":
		return URL{}, false
	case href == "":
		return u, true
	case strings.HasPrefix(href, "//"):
		return u.resolvePlain(u.Scheme() + ":" + href)
	case href[0] == '/':
		return u.join(int(u.path), href)
	case href[0] == '?':
		return u.join(int(u.query), href)
	case schemeOf(href) != "":
		return URL{}, false
	}
	dir := strings.LastIndexByte(u.s[:u.query], '/')
	for {
		if rest, ok := strings.CutPrefix(href, "../"); ok {
			href, dir = rest, max(int(u.path), strings.LastIndexByte(u.s[:dir], '/'))
		} else if href, ok = strings.CutPrefix(href, "./"); !ok {
			return u.join(dir+1, href)
		}
	}
}

// escapeText percent-encodes spaces and non-ASCII, which makes plain a link with
// words in its path or query.
func escapeText(href string) string {
	if len(href) > maxLength || !strings.ContainsFunc(href, func(r rune) bool { return r == ' ' || r > '~' }) {
		return href
	}
	out := make([]byte, 0, 2*len(href))
	for _, c := range []byte(href) {
		if c == ' ' || c > '~' {
			out = appendEscape(out, c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

// join returns the first n bytes of u followed by tail, if that is plain.
func (u URL) join(n int, tail string) (URL, bool) {
	query, ok := plainTail(tail)
	if !ok {
		return URL{}, false
	}
	u.s, u.query = u.s[:n]+tail, int32(n+query)
	return u, true
}

func parsePlain(s string, host int, usualPort string) (URL, bool) {
	port := host
	for port < len(s) && classes[s[port]]&inHost != 0 {
		port++
	}
	if !plainHost(s[host:port]) {
		return URL{}, false
	}
	path := port
	if path < len(s) && s[path] == ':' {
		for path++; path < len(s) && isDigit(s[path]); {
			path++
		}
		digits := s[port+1 : path]
		if _, err := strconv.ParseUint(digits, 10, 16); err != nil || digits[0] == '0' || digits == usualPort {
			return URL{}, false
		}
	}
	if path == len(s) {
		s += "/"
	}
	query, ok := plainTail(s[path:])
	return URL{s, int32(host), int32(port), int32(path), int32(path + query)}, ok && s[path] == '/'
}

// plainHost reports whether a name made of host characters is final. One whose
// last label starts with a digit may be an IPv4 address in a rare notation.
func plainHost(name string) bool {
	last := name[strings.LastIndexByte(name, '.')+1:]
	if last == "" || len(name) > maxHost {
		return false
	}
	if isDigit(last[0]) {
		_, err := netip.ParseAddr(name)
		return err == nil
	}
	return true
}

// plainTail reports whether path segments and a query have no dot segment and
// nothing to escape, and where the query starts.
func plainTail(s string) (query int, ok bool) {
	for ; query < len(s); query++ {
		c := s[query]
		if classes[c]&inPath != 0 {
			continue
		}
		if c == '?' {
			break
		}
		if c != '.' && c != '%' || (query == 0 || s[query-1] == '/') && mayBeDotSegment(s[query:]) {
			return 0, false
		}
	}
	for i := query; i < len(s); i++ {
		if classes[s[i]]&inQuery == 0 {
			return 0, false
		}
	}
	return query, true
}

func mayBeDotSegment(s string) bool {
	return s[0] == '.' || strings.HasPrefix(s, "%2e") || strings.HasPrefix(s, "%2E")
}

// Where a byte stands for itself.
const (
	inHost = 1 << iota
	inPath // but for "." and "%", which may spell a dot segment
	inQuery
	unreserved
)

var classes = func() (table [256]uint8) {
	const lower, upper = "abcdefghijklmnopqrstuvwxyz0123456789-_", "ABCDEFGHIJKLMNOPQRSTUVWXYZ~"
	mark := func(class uint8, chars string) {
		for i := range len(chars) {
			table[chars[i]] |= class
		}
	}
	mark(inHost, lower+".")
	mark(unreserved, lower+upper+".")
	mark(inPath, lower+upper+"!$&'()*+,/:;=@[]|")
	mark(inQuery, lower+upper+"!$&()*+,/:;=@[]|.%?\\^`{}")
	return table
}()

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
