// Package paging tells from their URLs which pages belong to one listing.
package paging

import (
	"net/http"
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
)

// pageWords name the number or the position of a page.
var pageWords = []string{"page", "paged", "pagenum", "pageno", "pg", "seite", "pagina", "offset", "start", "skip", "cursor", "after"}

// fillers are parts of a path that only the first page, or only the others, may have.
var fillers = []string{"p", "index", "html", "htm", "php", "asp", "aspx", "json"}

// Listing returns a name that the pages of one listing share: the words of the
// path, without numbers or words for "page". Two listings may share it too.
func Listing(url string) string {
	path, _ := split(url)
	words := slices.DeleteFunc(wordsOf(path), func(word string) bool {
		return slices.Contains(pageWords, word) || slices.Contains(fillers, word)
	})
	return strings.Join(words, "/")
}

// IsPaged reports whether a URL names a page by its number or position, as
// "?page=2" and "/page/2" do.
func IsPaged(url string) bool {
	path, query := split(url)
	if strings.ContainsAny(path, "0123456789") && hasPageWord(path) {
		return true
	}
	for pair := range strings.SplitSeq(query, "&") {
		if name, _, _ := strings.Cut(pair, "="); name != "" && hasPageWord(name) {
			return true
		}
	}
	return false
}

// Section returns the first folder of a URL's path, without its digits.
func Section(url string) string {
	path, _ := split(url)
	end := strings.IndexAny(path, "/0123456789")
	if end < 0 {
		return path
	}
	return path[:end]
}

func hasPageWord(s string) bool {
	return slices.ContainsFunc(wordsOf(s), func(word string) bool { return slices.Contains(pageWords, word) })
}

// split returns an absolute URL's path, without the first slash, and its query.
func split(url string) (path, query string) {
	_, rest, _ := strings.Cut(url, "://")
	rest, query, _ = strings.Cut(rest, "?")
	_, path, _ = strings.Cut(rest, "/")
	return path, query
}

func wordsOf(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return r < 'a' || r > 'z' })
}

// gateWords name the pages that stand between a visitor and a site.
var gateWords = []string{"login", "logon", "signin", "sso", "auth", "authorize", "anmelden", "connexion", "consent", "captcha", "challenge", "sorry", "blocked", "verify"}

// IsGate reports whether a URL's host or path names a login, consent or challenge page.
func IsGate(url string) bool {
	_, rest, _ := strings.Cut(url, "://")
	rest, _, _ = strings.Cut(rest, "?")
	words := wordsOf(rest)
	for i, word := range words {
		if slices.Contains(gateWords, word) || i > 0 && word == "in" && slices.Contains(gateWords, words[i-1]+word) {
			return true
		}
	}
	return false
}

var (
	headerLink = lazy.Regexp(`<([^>]*)>((?:"(?:\\.|[^"\\])*"|[^",<])*)`)
	linkParam  = lazy.Regexp(`;\s*([^\s=;]+)\s*=\s*("(?:\\.|[^"\\])*"|[^;\s]*)`)
)

// NextLink returns the next page that a Link header (RFC 8288) names, or "".
func NextLink(header http.Header) string {
	for _, line := range header["Link"] {
		if !strings.Contains(strings.ToLower(line), "next") {
			continue
		}
		for _, link := range headerLink().FindAllStringSubmatch(line, -1) {
			for _, param := range linkParam().FindAllStringSubmatch(link[2], -1) {
				if strings.EqualFold(param[1], "rel") && IsNextRel(strings.Trim(param[2], `"'`)) {
					return link[1]
				}
			}
		}
	}
	return ""
}

// IsNextRel reports whether a link's rel says that it leads to the next page.
func IsNextRel(rel string) bool { return slices.Contains(strings.Fields(strings.ToLower(rel)), "next") }
