package content

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/readable"
)

// A role is what an element's markup says of it. A later one overrules an earlier.
type role uint8

const (
	ordinary          role = iota
	auxiliary              // belongs to an article without being its text: a caption, a byline
	boilerplate            // belongs to the site: a menu, an advert
	hidden                 // not shown at first, or only to a screen reader
	discussion             // readers' comments
	alwaysBoilerplate      // boilerplate that is never the page's text, however long
	neverShown             // never shown, or a control
)

func roleOf(n *html.Node) role {
	r := roleOfTag(n)
	if r == neverShown || among(n.DataAtom, atom.Html, atom.Body, atom.Main) {
		return r
	}
	for _, a := range n.Attr {
		switch a.Key {
		case "class", "itemprop":
			r = max(r, roleOfNames(a.Val))
		case "id":
			if !isAnchor(n) {
				r = max(r, roleOfNames(a.Val))
			}
		case "hidden":
			r = max(r, hidden)
		case "style":
			if style := strings.ReplaceAll(a.Val, " ", ""); strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden") {
				r = max(r, hidden)
			}
		case "role":
			switch a.Val {
			case "navigation", "banner", "contentinfo", "complementary", "search", "dialog", "alertdialog", "menu", "menubar":
				r = max(r, boilerplate)
			case "note", "doc-footnote":
				return ordinary
			}
		}
	}
	return r
}

func roleOfTag(n *html.Node) role {
	switch n.DataAtom {
	case atom.Head, atom.Title, atom.Svg, atom.Button, atom.Select, atom.Textarea, atom.Input, atom.Object,
		atom.Video, atom.Audio, atom.Canvas, atom.Dialog, atom.Rt, atom.Rp:
		return neverShown
	case atom.Nav, atom.Footer:
		return alwaysBoilerplate
	case atom.Aside, atom.Menu, atom.Noscript, atom.Label, atom.Form:
		return boilerplate
	case atom.Figcaption, atom.Header:
		return auxiliary
	}
	if readable.IsUnread(n) {
		return neverShown
	}
	return ordinary
}

// isAnchor reports whether n's id is likely made of its subject, as that of a
// manual's section on "comments" is, and so says nothing of its role.
func isAnchor(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Div, atom.Section:
		id, class := dom.Attr(n, "id"), dom.Attr(n, "class")
		if strings.HasPrefix(class, "sect") || strings.HasPrefix(class, "ref") || id == strings.ToUpper(id) {
			return true
		}
		for c, i := n.FirstChild, 0; c != nil && i < 8; c, i = c.NextSibling, i+1 {
			if isHeading(c) && c.LastChild != nil && dom.Attr(c.LastChild, "href") == "#"+id {
				return true
			}
		}
		return false
	case atom.Ul, atom.Ol, atom.Table, atom.Td:
		return false
	}
	return true
}

func isHeading(n *html.Node) bool {
	return among(n.DataAtom, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6)
}

func roleOfNames(names string) (r role) {
	for name := range strings.FieldsSeq(names) {
		switch name {
		case "hidden", "hide", "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "headerlink", "hash-link", "id_link":
			r = max(r, hidden)
		}
		// Such names tell of a post's subjects, or of what a wrapper has beside it.
		if first, _, cut := strings.Cut(name, "-"); cut && among(first, "tag", "category", "has", "with", "no", "is") {
			continue
		}
		for word := range words(name) {
			r = max(r, roleOfWord(word))
		}
	}
	return r
}

func roleOfWord(word string) role {
	switch word {
	case "comment", "comments", "commentlist", "disqus", "respond", "replies", "kommentare":
		return discussion
	case "cookie", "cookies", "consent", "gdpr":
		return alwaysBoilerplate
	case "nav", "navbar", "navigation", "navheader", "navfooter", "menu", "mainmenu", "submenu", "breadcrumb", "breadcrumbs",
		"pagination", "pager", "footer", "sidebar", "masthead", "toolbar", "skip",
		"modal", "popup", "ad", "ads", "advert", "advertisement", "advertising", "sponsor", "sponsored", "promo",
		"outbrain", "taboola", "share", "sharing", "sharedaddy", "social", "newsletter", "subscribe", "subscription",
		"signup", "login", "related", "relatedposts", "recommended", "recommendations", "trending", "popular", "nocontent":
		return boilerplate
	case "caption", "credit", "credits", "byline", "author", "bio", "meta", "metadata", "date", "timestamp", "dateline",
		"tags", "copyright", "gallery", "slideshow", "carousel", "widget", "banner", "cta", "teaser", "disclaimer",
		"print", "btn", "button", "rating", "more", "tooltip", "headline":
		return auxiliary
	}
	return ordinary
}

// words yields the words of names like "post-meta" and "postMeta", in lower case.
func words(names string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := 0; i <= len(names); i++ {
			letter := i < len(names) && 'a' <= names[i]|0x20 && names[i]|0x20 <= 'z'
			if letter && (i == start || names[i] >= 'a' || names[i-1] < 'a') {
				continue
			}
			if i > start && !yield(strings.ToLower(names[start:i])) {
				return
			}
			start = i
			if !letter {
				start++
			}
		}
	}
}

func among[T comparable](v T, list ...T) bool { return slices.Contains(list, v) }

// isApart reports whether n is outside the page's own text: boilerplate or
// comments, but not an article's footer, nor a wrapper around the headline.
func isApart(n *html.Node) bool {
	return roleOf(n) >= boilerplate && dom.First(n, atom.H1) == nil && (n.DataAtom != atom.Footer || !within(n, atom.Article))
}

// isSmall reports whether n has so few nodes that it may be one line.
func isSmall(n *html.Node) bool {
	const most = 40
	c := n
	for i := 0; c != nil && i < most; i++ {
		c = dom.Next(c, n)
	}
	return c == nil
}

func within(n *html.Node, name atom.Atom) bool {
	for a := range n.Ancestors() {
		if a.DataAtom == name {
			return true
		}
	}
	return false
}
