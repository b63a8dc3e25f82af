package weburl

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	whatwgerrors "github.com/nlnwa/whatwg-url/errors"
	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/idna"
)

// These are far above what servers and DNS take. The full parser's time is
// quadratic in each.
const (
	maxLength = 32 << 10
	maxHost   = 1 << 10
	maxAts    = 256 // "@" signs, in a URL that needs that parser
)

// ErrScheme is the cause of the error for what does not start with http or https.
var ErrScheme = errors.New("not an http or https URL")

// Parse reads an absolute URL and drops its fragment. It allocates nothing for
// an ordinary URL that is already in normal form. Errors quote no password.
func Parse(raw string) (URL, error) { return URL{}.Resolve(raw) }

// Resolve returns the URL that a link on the page at u leads to. The result may
// share memory with href.
func (u URL) Resolve(href string) (URL, error) {
	href = Trim(href)
	if to, ok := u.resolvePlain(href); ok {
		return to, nil
	}
	if to, ok := u.resolvePlain(escapeText(href)); ok {
		return to, nil
	}
	to, err := u.resolveAny(href)
	if err != nil {
		return URL{}, &parseError{href, err}
	}
	return to, nil
}

// Absolute is like [URL.Resolve], but keeps the fragment and takes any scheme.
func (u URL) Absolute(href string) (string, error) {
	href = Trim(href)
	if !strings.Contains(href, "#") {
		if to, ok := u.resolvePlain(href); ok {
			return to.s, nil
		}
	}
	if len(href) > maxLength && isOtherScheme(href) {
		return href, nil // such as an image in a data: URL
	}
	to, err := u.standard(href)
	if err != nil {
		return "", &parseError{href, err}
	}
	return to.Href(false), nil
}

// Trim removes the spaces and control characters that browsers ignore around a URL.
func Trim(href string) string {
	for href != "" && href[0] <= ' ' {
		href = href[1:]
	}
	for href != "" && href[len(href)-1] <= ' ' {
		href = href[:len(href)-1]
	}
	return href
}

func (u URL) resolveAny(href string) (URL, error) {
	// Deciding this first spares the parser mailto: links and huge data: URLs.
	if isOtherScheme(href) {
		return URL{}, ErrScheme
	}
	w, err := u.standard(href)
	if err != nil {
		return URL{}, err
	}
	if w.Scheme() != "http" && w.Scheme() != "https" {
		return URL{}, ErrScheme
	}
	s := w.Href(true)
	start := len(w.Scheme()) + len("://")
	path := start + strings.IndexByte(s[start:], '/')
	host := start + strings.LastIndexByte(s[start:path], '@') + 1
	beforeQuery, _, _ := strings.Cut(s, "?")
	return URL{s, int32(host), int32(host + len(w.Hostname())), int32(path), int32(len(beforeQuery))}, nil
}

// standard runs the full WHATWG parser.
func (u URL) standard(href string) (w *whatwg.Url, err error) {
	if len(href) > maxLength {
		return nil, fmt.Errorf("longer than the limit of %d KiB", maxLength>>10)
	}
	if strings.Count(href, "@") > maxAts {
		return nil, fmt.Errorf("more than %d @ signs", maxAts)
	}
	href = escapeInvalid(href)
	if u.s == "" {
		w, err = parser().Parse(href)
	} else {
		w, err = parser().ParseRef(u.s, href)
	}
	if err == nil {
		return w, nil
	}
	// The library's own message quotes the URL, password and all.
	kind := whatwgerrors.Type(err)
	if kind == whatwgerrors.MissingSchemeNonRelativeURL {
		return nil, ErrScheme
	}
	if bare := Redact(href); bare != href {
		if _, err := parser().Parse(bare); err == nil {
			return nil, errors.New("in a user name or password, write / as %2F, ? as %3F and # as %23")
		}
	}
	return nil, errors.New(string(kind))
}

var parser = sync.OnceValue(func() whatwg.Parser {
	return whatwg.NewParser(
		// The standard added ^ after the library's last release.
		whatwg.WithPathPercentEncodeSet(whatwg.PathPercentEncodeSet.Set('^')),
		// The library is stricter than browsers about hosts: it refuses "_" beside
		// an international label, and checks "xn--" labels. So it is handed the
		// ASCII form, with those labels disguised.
		whatwg.WithPreParseHostFunc(func(w *whatwg.Url, host string) string {
			if len(host) > maxHost {
				return forbiddenHost
			}
			if !w.IsSpecialScheme() || strings.HasPrefix(host, "[") {
				return host
			}
			return strings.ReplaceAll(asciiHost(unescape(host)), "xn-", "xn-_")
		}),
		whatwg.WithPostParseHostFunc(func(_ *whatwg.Url, host string) string {
			return strings.ReplaceAll(host, "xn-_", "xn-")
		}),
	)
})

// forbiddenHost makes the library refuse a URL.
const forbiddenHost = "<>"

func asciiHost(host string) string {
	if strings.ContainsFunc(host, func(r rune) bool { return r >= utf8.RuneSelf }) {
		profile := idna.New(idna.MapForLookup(), idna.BidiRule(), idna.StrictDomainName(false), idna.CheckHyphens(false))
		ascii, err := profile.ToASCII(host)
		if err != nil || ascii == "" || !utf8.ValidString(host) {
			return forbiddenHost
		}
		host = ascii
	}
	if len(host) > maxHost || strings.ContainsAny(host, "%[") { // these would be read a second time
		return forbiddenHost
	}
	return strings.ToLower(host)
}

func isOtherScheme(href string) bool {
	scheme := schemeOf(href)
	return scheme != "" && !strings.EqualFold(scheme, "http") && !strings.EqualFold(scheme, "https")
}

// schemeOf returns the scheme that href starts with, if any.
func schemeOf(href string) string {
	for i := range len(href) {
		switch c := href[i]; {
		case c == ':':
			return href[:i]
		case isLetter(c), i > 0 && (isDigit(c) || c == '+' || c == '-' || c == '.'):
		default:
			return ""
		}
	}
	return ""
}

// escapeInvalid percent-encodes the bytes that are not UTF-8, as browsers do
// with a Location header in a legacy charset.
func escapeInvalid(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	var b []byte
	for s != "" {
		r, n := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && n == 1 {
			b = appendEscape(b, s[0])
		} else {
			b = append(b, s[:n]...)
		}
		s = s[n:]
	}
	return string(b)
}

// A parseError is put into words only when asked: most are never read.
type parseError struct {
	href  string
	cause error
}

func (e *parseError) Error() string { return fmt.Sprintf("URL %.200q: %v", Redact(e.href), e.cause) }
func (e *parseError) Unwrap() error { return e.cause }

// Redact removes the user name and password from what may be a URL, of any
// scheme or none, whether or not it parses.
func Redact(raw string) string {
	if !strings.Contains(raw, "@") {
		return raw
	}
	start := len(raw) - len(strings.TrimLeftFunc(raw, func(r rune) bool { return r <= ' ' }))
	scheme := schemeOf(raw[start:])
	if i := strings.Index(raw, "://"); scheme == "" && i >= 0 && !strings.ContainsAny(raw[:i], "/?#@") {
		scheme = raw[start:i] // misspelt, or preceded by other text
	}
	switch rest := raw[start+len(scheme):]; {
	case strings.EqualFold(scheme, "mailto"):
		return raw
	case strings.HasPrefix(rest, ":/"), strings.HasPrefix(rest, `:\`), strings.HasPrefix(rest, "//"):
		start = len(raw) - len(strings.TrimLeft(rest[1:], `/\`))
	}
	rest := raw[start:]
	authority := rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		authority = rest[:end]
	}
	// What follows a colon and is no port is a password with a raw /, ? or #.
	host := authority[strings.LastIndexAny(authority, "@]")+1:]
	if _, port, _ := strings.Cut(host, ":"); strings.Trim(port, "0123456789") != "" {
		authority = rest
	} else if user, _, ok := strings.Cut(authority, ":"); ok && port == "" && host == user+":" {
		authority = rest
	}
	return raw[:start] + rest[strings.LastIndexByte(authority, '@')+1:]
}
