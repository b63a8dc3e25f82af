package pager

import (
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/lazy"
)

// An address is a URL, taken apart into the listing and the place within it.
type address struct {
	url      string // absolute, with no fragment
	host     string
	path     string
	query    url.Values
	listing  string // the path without its page number
	number   int    // of the page or of its first item; -1 if there is none
	isOffset bool   // number counts items
	isNamed  bool   // the URL says that number is a page or an offset
}

// leastID is the least number that is likelier to name a post than to count pages.
const leastID = 1000

var (
	namedInPath = lazy.Regexp(`(?i)[/_,.;-](?:page|paged|pagina|seite|strona|strana|sayfa|sida|trang|pag|pg|p)[/_=:,-]?(\d{1,5})(?:/|\.\w+$|$)`)
	lastInPath  = lazy.Regexp(`(?:[/_,-]|/index|/default)(\d{1,3})(?:/|\.\w+)?$`)
	digits      = lazy.Regexp(`\d+`)
	pathEnding  = lazy.Regexp(`/*(?:index|default)?(?:\.\w{3,5})?/*$`)
)

func parseAddress(absolute string) (a address, ok bool) {
	absolute, _, _ = strings.Cut(absolute, "#")
	u, err := url.Parse(absolute)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return address{}, false
	}
	u.RawQuery = strings.ReplaceAll(u.RawQuery, ";", "&") // as older programs separate parameters
	a = address{url: absolute, host: strings.TrimPrefix(u.Hostname(), "www."), path: u.Path, query: u.Query(), number: -1}
	a.readPath()
	a.readQuery()
	return a, true
}

func (a *address) readPath() {
	at := namedInPath().FindStringSubmatchIndex(a.path)
	a.isNamed = at != nil
	if at == nil {
		at = lastInPath().FindStringSubmatchIndex(a.path)
	}
	rest := a.path
	if at != nil {
		a.number, _ = strconv.Atoi(a.path[at[2]:at[3]]) // a few digits
		rest = a.path[:at[0]] + a.path[at[3]:]
	}
	a.listing = pathEnding().ReplaceAllString(rest, "")
}

func (a *address) readQuery() {
	chosen := ""
	for key, values := range a.query {
		number, err := strconv.Atoi(values[0])
		isPage, isOffset := kindOfParameter(key)
		isPostID := key == "p" && number >= leastID
		if err != nil || number < 0 || isPostID || !isPage && !isOffset || chosen != "" && chosen < key {
			continue
		}
		chosen = key
		a.number, a.isOffset, a.isNamed = number, isOffset, true
		a.listing = pathEnding().ReplaceAllString(a.path, "")
	}
}

func kindOfParameter(key string) (isPage, isOffset bool) {
	words := dom.Split(key)
	switch {
	case words.Has("size", "per", " limit ", "count", "total", "max", " id ", "pageid", "pages "):
		return false, false
	case words.Has("offset", "start ", "startat", "startrow", "startindex", " skip ", " from ", " st ", " first "):
		return false, true
	}
	return words == " p " || words.Has("page", "pagina", " pag ", "pg ", " pgn ", " pn ", " pno ", "seite", "strona", "sayfa"), false
}

// hasCursor reports whether the query says where to go on from, by other means than a count.
func (a address) hasCursor() bool {
	for key := range a.query {
		if dom.Split(key).Has(" after ", "cursor", " next", " max id ", "page token", "continu") {
			return true
		}
	}
	return false
}

// is reports whether both addresses are of one page.
func (a address) is(b address) bool {
	return a.host == b.host && strings.TrimRight(a.path, "/") == strings.TrimRight(b.path, "/") && a.query.Encode() == b.query.Encode()
}

// mayContinue reports whether a could be another page of from's listing, rather
// than another document: it counts something, or keeps the words of from's path.
func (a address) mayContinue(from address) bool {
	if a.isNamed || a.hasCursor() {
		return true
	}
	counts := a.number >= 0
	for key, values := range a.query {
		number, err := strconv.Atoi(values[0])
		isID := key == "p" || dom.Split(key).Has(" id ")
		if isID && values[0] != from.query.Get(key) && err == nil && number >= leastID {
			return false
		}
		counts = counts || err == nil
	}
	rest, isBelow := strings.CutPrefix(a.path, from.listing)
	addsCount := isBelow && len(rest) < 20 && withoutCounts(rest) != rest
	return counts || addsCount || withoutCounts(a.path) == withoutCounts(from.path)
}

// withoutCounts drops the numbers that are too short to be ids.
func withoutCounts(text string) string {
	return digits().ReplaceAllStringFunc(text, func(number string) string {
		if value, err := strconv.Atoi(number); err == nil && value < leastID {
			return ""
		}
		return number
	})
}

// hasNumber reports whether a number stands in a text with no other digit beside it.
func hasNumber(text string, number int) bool {
	return slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }), strconv.Itoa(number))
}

// isHeadline reports whether the path ends in as many words as a headline has.
func (a address) isHeadline() bool { return strings.Count(path.Base(a.path), "-") >= 6 }

// pattern returns what the links of one pager have in common: all but the digits.
func (a address) pattern() string {
	return strings.Join(strings.FieldsFunc(a.url, unicode.IsDigit), "")
}

// follows reports whether a is, by its number, the page after from.
func (a address) follows(from address) bool {
	switch {
	case a.number < 0:
		return false
	case !a.isNamed && a.number == 2 && a.listing == pathEnding().ReplaceAllString(from.path, ""):
		return true
	case a.listing != from.listing:
		return false
	case a.isOffset:
		return a.number > max(from.number, 0)
	case from.number < 0:
		return a.number == 2
	}
	return a.number == from.number+1
}

// precedes reports whether a is, by its number, no later than from in the same listing.
func (a address) precedes(from address) bool {
	return a.isNamed && from.isNamed && a.isOffset == from.isOffset && a.listing == from.listing && a.number <= from.number
}
