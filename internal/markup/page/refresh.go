package page

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/trawl/trawl/internal/web/media"
	"github.com/trawl/trawl/internal/web/weburl"
)

// maxRefreshDelay is the longest wait, in seconds, that makes a refresh a
// redirect. A page that stays longer is meant to be read.
const maxRefreshDelay = 10

// Refresh returns the other http or https URL to which the page soon sends its
// reader, by the given Refresh header or by a meta element.
func (p *Page) Refresh(header string) (string, bool) {
	href := refreshHref(header)
	if href == "" && (media.OfType(p.contentType) != media.Page || !mayRefresh(p.Text())) {
		return "", false
	}
	self, _ := weburl.Parse(p.url)
	base := self
	if href == "" {
		o := p.linkTags()
		base, href = o.base, p.encodeQuery(refreshHref(o.refresh))
	}
	to, err := base.Resolve(href)
	if href == "" || err != nil || to.WithoutUserinfo() == self.WithoutUserinfo() {
		return "", false
	}
	return strings.Clone(to.String()), true
}

// mayRefresh looks for http-equiv="refresh" by its rarest letter, many times
// faster than a scan.
func mayRefresh(text string) bool {
	for _, q := range []string{"q", "Q"} {
		for _, rest, found := strings.Cut(text, q); found; _, rest, found = strings.Cut(rest, q) {
			if hasPrefixFold(rest, "uiv") && hasPrefixFold(strings.TrimLeft(rest[len("uiv"):], space+`="'`), "refresh") {
				return true
			}
		}
	}
	return false
}

// refreshHref returns the URL in a value such as "0; url='next'", if the delay
// is short, by HTML's shared declarative refresh steps.
func refreshHref(value string) string {
	const digits = "0123456789"
	value = strings.TrimLeft(value, space)
	whole := value[:len(value)-len(strings.TrimLeft(value, digits))]
	rest := strings.TrimLeft(value, digits+".")
	seconds, err := strconv.Atoi(cmp.Or(whole, "0"))
	if err != nil || seconds > maxRefreshDelay || rest == value || rest == "" || strings.IndexByte(space+";,", rest[0]) < 0 {
		return ""
	}
	if rest = strings.TrimLeft(rest, space); rest != "" && (rest[0] == ';' || rest[0] == ',') {
		rest = strings.TrimLeft(rest[1:], space)
	}
	if hasPrefixFold(rest, "url") {
		if after, ok := strings.CutPrefix(strings.TrimLeft(rest[len("url"):], space), "="); ok {
			rest = strings.TrimLeft(after, space)
		}
	}
	if rest != "" && (rest[0] == '"' || rest[0] == '\'') {
		rest, _, _ = strings.Cut(rest[1:], rest[:1])
	}
	return rest
}
