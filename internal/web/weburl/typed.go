package weburl

import (
	"errors"
	"net/netip"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"
)

var (
	errNotURL = errors.New("not a URL; write it like https://example.com/page or example.com")
	errAt     = errors.New("an e-mail address, not a URL; a URL with a user name needs its http:// or https://")
)

// ParseTyped reads a URL as a person types it: an http or https URL, or a bare one such as example.com/path or
// localhost:8080, for which it assumes https. An error does not quote raw,
// which may hold a password.
func ParseTyped(raw string) (u URL, bare bool, err error) {
	raw = strings.TrimSpace(raw)
	scheme, rest, _ := strings.Cut(raw, ":")
	if strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https") {
		// Browsers take these in a host, but they are the rest of a table's row.
		if u, err = Parse(raw); err == nil && strings.ContainsAny(u.Hostname(), `,;"`) {
			return URL{}, false, errNotURL
		}
		return u, false, err
	}
	if strings.HasPrefix(rest, "//") && isWord(scheme) {
		return u, false, ErrScheme
	}
	raw = strings.TrimPrefix(raw, "//")
	authority := raw
	if end := strings.IndexAny(raw, "/?#"); end >= 0 {
		authority = raw[:end]
	}
	if strings.Contains(authority, "@") {
		return u, false, errAt
	}
	if !isHost(authority) {
		return u, false, errNotURL
	}
	u, err = Parse("https://" + raw)
	return u, err == nil, err
}

// HasKnownHost reports whether a bare URL is more than a dotted name such as
// jane.doe: it has a port, an address or a known ending.
func (u URL) HasKnownHost() bool {
	ending := u.Hostname()[strings.LastIndexByte(u.Hostname(), '.')+1:]
	_, isPublic := publicsuffix.PublicSuffix("a." + ending)
	return isPublic || ending == "test" || ending == "example" ||
		!strings.HasSuffix(u.HostPort(), ":443") || !strings.ContainsFunc(ending, unicode.IsLetter)
}

// isHost reports whether authority could only be meant as a host: an address,
// localhost, a dotted name, or any name with a port.
func isHost(authority string) bool {
	if strings.HasPrefix(authority, "[") {
		return true
	}
	host, port, hasPort := strings.Cut(authority, ":")
	if hasPort && (port == "" || strings.Trim(port, "0123456789") != "") {
		return false
	}
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	var last string
	labels := 0
	for label := range strings.SplitSeq(strings.TrimSuffix(host, "."), ".") {
		if !isWord(label) {
			return false
		}
		last, labels = label, labels+1
	}
	if letters := []rune(last); len(letters) < 2 || !unicode.IsLetter(letters[0]) {
		return false
	}
	return labels > 1 || hasPort || strings.EqualFold(last, "localhost")
}

func isWord(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && r != '-' && r != '_'
	})
}
