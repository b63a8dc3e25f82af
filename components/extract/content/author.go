package content

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/readable"
)

// author believes JSON-LD first, then meta tags, then a byline.
func author(resp *components.Response, doc *html.Node) (any, error) {
	if names := linkedAuthors(resp); len(names) > 0 {
		return strings.Join(names, "; "), nil
	}
	for _, spec := range []string{
		"jsonld:author.name", "jsonld:author", "meta:author", "meta:article:author", "meta:citation_author",
		"meta:dc.creator", "meta:dcterms.creator", "meta:parsely-author", "meta:sailthru.author", "meta:byl",
	} {
		if name := asName(lookup(resp, spec)); name != "" {
			return name, nil
		}
	}
	return byline(doc), nil
}

// linkedAuthors returns the names in JSON-LD's list of authors, if it has one.
func linkedAuthors(resp *components.Response) (names []string) {
	const most = 20
	for i := range most {
		name := asName(lookup(resp, "jsonld:author."+strconv.Itoa(i)+".name"))
		if name == "" {
			break
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// byline returns the name in the innermost element of the first byline that
// is outside the site's boilerplate and the comments.
func byline(n *html.Node) string {
	for c := range n.ChildNodes() {
		if c.Type != html.ElementNode || isApart(c) {
			continue
		}
		if name := byline(c); name != "" {
			return name
		}
		marks := strings.ToLower(readable.Attr(c, "class") + " " + readable.Attr(c, "rel") + " " + readable.Attr(c, "itemprop"))
		if !dom.ContainsAny(marks, "author", "byline", "autor", "auteur") || !isSmall(c) { //nolint:misspell // German and Spanish
			continue
		}
		if link := dom.First(c, atom.A); asName(readable.Text(link)) != "" {
			return asName(readable.Text(link))
		}
		if name := asName(readable.Text(c)); name != "" {
			return name
		}
	}
	return ""
}

// asName strips "By" from a credit, and returns "" if the rest is no name.
func asName(credit string) string {
	const longest = 100
	credit, _, _ = strings.Cut(readable.Fold(credit), " | ")
	for _, lead := range []string{"written by", "posted by", "by", "von", "par", "por", "door", "about the author", "author", "autor"} { //nolint:misspell // German and Spanish
		if n := len(lead); len(credit) >= n && strings.EqualFold(credit[:n], lead) && (len(credit) == n || among(credit[n], ' ', ':')) {
			credit = credit[n:]
			break
		}
	}
	credit = strings.Trim(credit, " :,-–—|")
	if len(credit) > longest || dom.ContainsAny(credit, "://", "{", "[", "@") || !strings.ContainsFunc(credit, unicode.IsLetter) {
		return ""
	}
	return credit
}
