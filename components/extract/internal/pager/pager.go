// Package pager finds the link to a listing's next page. Each address gathers
// evidence from the links to it: what they say, how the markup names them, their
// place in a row of numbers, and how the address differs from the page's own.
package pager

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/readable"
	"github.com/trawl/trawl/internal/web/paging"
)

// A clue is a kind of evidence. Each counts once for an address, however many links give it.
type clue uint8

const (
	declared    clue = iota // rel=next
	labelled                // by its text or its names
	numbered                // the number after the current one
	otherNumber             // any other number of that row
	placed                  // in a pager
	addressed               // by its URL
	article                 // called the next article
	clues
)

// enough is the least evidence for a next page.
const enough = 4

// A candidate is a link that leads to another page.
type candidate struct {
	address
	place     place
	follows   bool // its number is the one after the page's
	continues bool // it may be of the page's listing
}

// A place is what the elements around a link say of it.
type place struct{ inPager, inWidget, inFilter, amongArticles, disabled bool }

type search struct {
	resp       *components.Response
	page       address
	isBlog     bool
	row        []numeral
	candidates map[*html.Node]*candidate
	leads      []*lead // in the page's order
	leadByURL  map[string]*lead
}

// Next returns the absolute address of the page after this one, or "".
func Next(resp *components.Response, doc *html.Node) string {
	s := search{resp: resp, candidates: map[*html.Node]*candidate{}, leadByURL: map[string]*lead{}}
	s.page, _ = parseAddress(resp.URL) // a page from a file has no number
	s.isBlog = isBlog(doc)
	s.walk(doc, nil)
	s.endRow()

	return s.best()
}

// A lead is an address with the evidence for it.
type lead struct {
	address
	weights [clues]int
}

func (l *lead) weight() (sum int) {
	for _, weight := range l.weights {
		sum += weight
	}
	return sum
}

// best returns the address with the most evidence, if that is enough.
func (s *search) best() string {
	leads := slices.DeleteFunc(s.leads, func(l *lead) bool { return l.weight() < enough })
	if len(leads) == 0 {
		return ""
	}
	best := slices.MaxFunc(leads, func(a, b *lead) int { return a.weight() - b.weight() })
	if best.weights[labelled] > 0 || !best.isNamed {
		return best.url
	}
	// Of two addresses for one page, the one that visitors click keeps their order and filters.
	for _, l := range leads {
		if l.weights[labelled] > 0 && l.number == best.number {
			return l.url
		}
	}
	return best.url
}

// isBlog reports whether a page is a post, or is made by a program for blogs.
// There, a link that leaves the listing leads to the next post.
func isBlog(doc *html.Node) bool {
	for n := range dom.All(doc, atom.Meta) {
		property := readable.Attr(n, "property")
		if property == "article:published_time" || property == "og:type" && readable.Attr(n, "content") == "article" {
			return true
		}
	}
	for n := range dom.All(doc, atom.Link) {
		if strings.Contains(readable.Attr(n, "href"), "/wp-content/") {
			return true
		}
	}
	body := dom.First(doc, atom.Body)
	return body != nil && slices.ContainsFunc(strings.Fields(readable.Attr(body, "class")), func(class string) bool {
		return class == "single" || class == "single-post" || class == "post-template"
	})
}

func (s *search) walk(parent, link *html.Node) {
	for n := range parent.ChildNodes() {
		switch {
		case n.Type == html.TextNode:
			s.readText(n, link)
		case n.Type != html.ElementNode || readable.IsUnread(n) || n.DataAtom == atom.Select:
		case link == nil && hrefOf(n) != "":
			s.readLink(n)
			s.walk(n, n)
		default:
			s.walk(n, link)
		}
	}
}

// hrefOf returns where a link leads, or a button that a script would load from.
func hrefOf(n *html.Node) string {
	isLabel := n.FirstChild == n.LastChild && (n.FirstChild == nil || n.FirstChild.Type == html.TextNode)
	if n.DataAtom != atom.A && n.DataAtom != atom.Link && n.DataAtom != atom.Button && !isLabel {
		return ""
	}
	for _, key := range [...]string{"href", "data-href", "data-url", "data-next-url", "data-next"} {
		href := strings.TrimSpace(readable.Attr(n, key))
		isAddress := key == "href" || strings.ContainsAny(href, "/?")
		if isAddress && href != "" && href[0] != '#' && !strings.HasPrefix(href, "javascript:") {
			return href
		}
	}
	return ""
}

// candidateFor returns nil for a link to this page, or to no web page.
func (s *search) candidateFor(link *html.Node) *candidate {
	if c, seen := s.candidates[link]; seen {
		return c
	}
	var c *candidate
	if absolute, err := s.resp.Resolve(hrefOf(link)); err == nil {
		if to, ok := parseAddress(absolute); ok && !to.is(s.page) {
			c = &candidate{address: to, place: placeOf(link), follows: to.follows(s.page)}
			c.continues = c.follows || to.mayContinue(s.page)
		}
	}
	s.candidates[link] = c
	return c
}

func placeOf(link *html.Node) (p place) {
	const levels = 5
	p.disabled = readable.LooksDisabled(link)
	for n, i := link, 0; n != nil && n.DataAtom != atom.Body && i < levels; n, i = n.Parent, i+1 {
		names := dom.NamesOf(n) + dom.Split(readable.Attr(n, "aria-label"))
		p.inPager = p.inPager || names.Has(pagerNames...)
		p.inWidget = p.inWidget || names.Has(widgetNames...) || readable.HasAttr(n, "data-slide")
		p.inFilter = p.inFilter || i < 3 && names.Has(filterNames...)
		p.amongArticles = p.amongArticles || names.Has(articleNames...)
	}
	return p
}

func (s *search) readLink(link *html.Node) {
	isDeclared := paging.IsNextRel(readable.Attr(link, "rel"))
	if link.DataAtom == atom.Link && !isDeclared {
		return
	}
	says := labelOf(link)
	if !isDeclared && (says == unknown || says == saysElsewhere) {
		s.readAddress(link, says)
		return
	}
	c := s.candidateFor(link)
	if c == nil || c.place.disabled {
		return
	}
	isNextNumber := !c.isOffset && c.number == max(s.page.number, 1)+1
	staysInListing := c.isNamed && (c.follows || isNextNumber || c.path == s.page.path)
	if !staysInListing && (c.place.inWidget || c.place.amongArticles || says == saysElsewhere || s.isBlog && !c.continues) {
		s.credit(c, article, -20)
	}
	switch {
	case isDeclared && !c.continues && c.isHeadline():
		s.credit(c, declared, 2)
	case isDeclared:
		s.credit(c, declared, 6)
	}
	if c.place.inWidget && !c.isNamed {
		return
	}
	if len(s.row) > 1 { // it follows a row of numbers
		s.credit(c, placed, 1)
	}
	// "More" often leads to the start of another listing.
	goesOn := c.isNamed && (c.listing == s.page.listing || c.number > 1)
	switch {
	case says == saysNextPage:
		s.credit(c, labelled, 4)
	case says == saysNext, says == saysMore && goesOn:
		s.credit(c, labelled, 3)
	case says == saysArrow, says == saysMore && c.follows:
		s.credit(c, labelled, 2)
	case says == saysMore:
		s.credit(c, labelled, 1)
	}
}

// readAddress credits a link that only its address shows to be the next page's:
// one in an unknown language, or a blog's "Previous", which leads to older posts.
func (s *search) readAddress(link *html.Node, says meaning) {
	if says == unknown && !hasNumber(hrefOf(link), max(s.page.number, 1)+1) {
		return // as most links do, without the cost of parsing them
	}
	c := s.candidateFor(link)
	if c == nil || c.place.disabled || !c.isNamed || !c.follows {
		return
	}
	// Some sites number the pages of their menu, as in ?page=2.
	if says == saysElsewhere || c.place.inPager || len(c.query) == 0 || dom.Plain(readable.Text(link)) == "" {
		s.credit(c, placed, 1)
	}
}

// labelOf returns what a link says by its text, else by its attributes and
// pictures, else by its names.
func labelOf(link *html.Node) meaning {
	text := readable.Text(link)
	says := meaningOf(text)
	if says > saysArrow || len(text) > maxLabel {
		return says
	}
	names := dom.NamesOf(link)
	says = max(says, meaningOfAttrs(link))
	if dom.Plain(text) == "" {
		const most = 12 // an icon is made of few nodes
		for n, i := link.FirstChild, 0; n != nil && i < most; n, i = dom.Next(n, link), i+1 {
			names += dom.NamesOf(n) + dom.Split(pictureName(n))
			says = max(says, meaningOfAttrs(n))
		}
	}
	if parent := link.Parent; parent.DataAtom == atom.Li || parent.FirstChild == parent.LastChild {
		names += dom.NamesOf(parent)
	}
	switch {
	case says > saysMore:
		return says
	case names.Has(nextPageNames...):
		return saysNextPage
	case names.Has(nextNames...) && !names.Has(" prev ", " previous ") && strings.Count(text, " ") < 3:
		return saysNext
	case says == saysArrow && names.Has(backNames...):
		return saysElsewhere
	case names.Has(moreNames...):
		return saysMore
	case dom.Plain(text) == "" && names.Has(arrowNames...):
		return saysArrow
	}
	return says
}

func meaningOfAttrs(n *html.Node) meaning {
	return max(meaningOf(readable.Attr(n, "aria-label")), meaningOf(readable.Attr(n, "title")), meaningOf(readable.Attr(n, "alt")))
}

func pictureName(n *html.Node) string {
	const longest = 30 // of an icon's name
	src, _, _ := strings.Cut(readable.Attr(n, "src"), "?")
	name := src[strings.LastIndexByte(src, '/')+1:]
	if len(name) > longest {
		return ""
	}
	return name
}

// credit notes one clue for a candidate, with those of its place and its address.
func (s *search) credit(c *candidate, kind clue, weight int) {
	l := s.leadByURL[c.url]
	if l == nil {
		l = &lead{address: c.address}
		l.weights[addressed] = s.weighAddress(c)
		s.leadByURL[c.url] = l
		s.leads = append(s.leads, l)
	}
	if weight < 0 || weight > l.weights[kind] {
		l.weights[kind] = weight
	}
	if c.place.inPager {
		l.weights[placed] = 1
	}
}

func (s *search) weighAddress(c *candidate) int {
	switch {
	case c.host != s.page.host && !c.continues:
		return -2
	case c.follows && c.isNamed, c.path == s.page.path && c.hasCursor():
		return 3
	case c.follows:
		return 2
	case c.precedes(s.page):
		return -2
	case c.continues:
		return 1
	}
	return 0
}
