package markdown

import (
	"strings"

	"github.com/trawl/trawl/internal/web/weburl"
)

// An address is the two parts of a link's destination, escaped for Markdown.
// It is zero for a link that is not to be followed.
type address struct{ page, fragment string }

// address makes a link absolute. A manual has thousands of links to a few
// pages, so each page is resolved once.
func (c *converter) address(href string) address {
	if href == "" {
		return address{}
	}
	page, fragment := href, ""
	if at := strings.IndexByte(href, '#'); at >= 0 && isVerbatim(href) {
		page, fragment = href[:at], href[at:]
	}
	url, ok := c.pages[page]
	if !ok {
		url = c.resolve(page)
		c.pages[page] = url
	}
	if url == "" {
		return address{}
	}
	return address{url, fragment}
}

// resolve returns "" for a link that would run a script.
func (c *converter) resolve(href string) string {
	url, err := c.resp.Resolve(href)
	if err != nil {
		return ""
	}
	switch scheme, _, _ := strings.Cut(url, ":"); scheme {
	case "http", "https", "ftp", "mailto", "tel":
		return escapeAddress(weburl.Redact(url))
	}
	return ""
}

// verbatim marks the bytes that neither a URL's fragment nor Markdown escapes.
var verbatim = printableExcept("\"<>`\\|()&")

func isVerbatim(text string) bool {
	for i := range len(text) {
		if !verbatim[text[i]] {
			return false
		}
	}
	return true
}

func escapeAddress(url string) string {
	const hex = "0123456789ABCDEF"
	if isVerbatim(url) {
		return url
	}
	var out []byte
	for i := range len(url) {
		switch c := url[i]; {
		case c <= ' ', c == '<', c == '>', c == '\\', c == '`', c == '|':
			out = append(out, '%', hex[c>>4], hex[c&0xf])
		case c == '(', c == ')', c == '&' && mayEndEntity(url[i+1:]):
			out = append(out, '\\', c)
		default:
			out = append(out, c)
		}
	}
	return string(out)
}
