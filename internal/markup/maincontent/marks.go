package maincontent

import (
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/internal/markup/idiom"
	"github.com/trawl/trawl/internal/markup/readable"
)

// marks are what an element's tag and attributes say of it.
type marks uint64

const (
	inLink       marks = 1 << iota
	inAnchorLink       // to a place on the same page
	inBold
	inItalic
	inCode
	inCell // of a table, with no block in it
	inHeading
	inList
	inTable
	inQuote
	inMain
	inArticle
	inBody   // named as a text's body
	inManual // the body, as a wiki or a generator of manuals names it
	inCallout
	inPrice
	inSpecs
	inCaption
	inHeader
	inFigure
	inForm
	inAside
	inNoscript
	inButton
	isHidden // by a class or, like the next, by its own markup
	isUnseen
	inPanel       // of tabs or an accordion, which a click may show
	isAuxiliary   // belongs to an article without being its text: a caption, a byline
	isBoilerplate // belongs to the site: an advert, a list of other pages
	isDiscussion  // readers' comments
	isNavigation
	isFooter
	isConsent
	inLandmark // a nav, or a footer that is not an article's
	isToggle   // it shows and hides a panel

	inline     = inLink | inAnchorLink | inBold | inItalic | inCode | inCell | inPrice
	inText     = inArticle | inQuote | inFigure                                     // a footer there is the text's own
	peripheral = isBoilerplate | isDiscussion | isNavigation | isFooter | isConsent // around the content, and no part of it
	setApart   = peripheral | isAuxiliary | isHidden | inButton | inNoscript        // even an inline element is a block of its own
)

func isNeverShown(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Title, atom.Meta, atom.Link, atom.Svg, atom.Select, atom.Textarea, atom.Object,
		atom.Video, atom.Audio, atom.Canvas, atom.Dialog, atom.Rt, atom.Rp:
		return true
	}
	return readable.IsUnread(n) || idiom.IsDecoration(n)
}

func marksOfTag(n *html.Node) marks {
	switch n.DataAtom {
	case atom.A:
		if href := readable.Attr(n, "href"); len(href) > 1 && href[0] == '#' {
			return inAnchorLink
		} else if href != "" {
			return inLink
		}
	case atom.B, atom.Strong:
		return inBold
	case atom.I, atom.Em:
		return inItalic
	case atom.Pre, atom.Code, atom.Math:
		return inCode
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return inHeading
	case atom.Li, atom.Dl:
		return inList
	case atom.Table:
		return inTable
	case atom.Blockquote:
		return inQuote
	case atom.Main:
		return inMain
	case atom.Article:
		return inArticle
	case atom.Header:
		return inHeader
	case atom.Figure:
		return inFigure
	case atom.Figcaption:
		return isAuxiliary | inCaption
	case atom.Form:
		return inForm
	case atom.Aside:
		return inAside
	case atom.Noscript:
		return inNoscript
	case atom.Button, atom.Label:
		if headingLevel(n.Parent.DataAtom) > 0 || n.Parent.DataAtom == atom.Dt { // it opens a section
			return isToggle
		}
		return inButton
	case atom.Details:
		return inPanel
	case atom.Nav, atom.Menu:
		return isNavigation | inLandmark
	case atom.Footer:
		return isFooter | inLandmark
	}
	return 0
}

func marksOfRole(role string) marks {
	switch role {
	case "main":
		return inMain
	case "banner":
		return inHeader
	case "complementary":
		return inAside
	case "navigation":
		return isNavigation | inLandmark
	case "menu", "menubar", "search":
		return isNavigation
	case "contentinfo":
		return isFooter
	case "dialog", "alertdialog":
		return isBoilerplate
	case "tabpanel", "region":
		return inPanel
	case "note", "doc-footnote":
		return inCallout
	}
	return 0
}

// wordMarks has the marks that a word in a class or an id gives.
var wordMarks = sync.OnceValue(func() table[marks] {
	all := map[Token]marks{}
	for mark, words := range map[marks]string{
		isDiscussion: "comment comments commentlist disqus respond replies kommentare",
		isConsent:    "cookie cookies consent gdpr onetrust",
		isFooter:     "footer navfooter printfooter",
		isNavigation: "nav navbar navigation navheader menu mainmenu submenu breadcrumb breadcrumbs pagination pager toolbar skip",
		isBoilerplate: `sidebar masthead modal popup ad ads advert advertisement advertising sponsor sponsored promo outbrain taboola
			share sharing sharedaddy social newsletter subscribe subscription signup login related relatedposts recommended
			recommendations trending popular nocontent`,
		isAuxiliary: `credit credits byline author bio meta metadata date timestamp dateline tags copyright gallery
			slideshow carousel banner cta teaser disclaimer print btn button rating more tooltip`,
		inCallout:               "callout admonition admonitionblock note warning tip caution important alert notice hint danger",
		inPanel:                 "accordion collapse collapsible toggle panel pane tab tabs tabpanel faq faqs answer spoiler expandable disclosure",
		inSpecs:                 "spec specs specification specifications",
		inCaption | isAuxiliary: "caption",
		inPrice:                 "price",
	} {
		for word := range strings.FieldsSeq(words) {
			all[tokenOf(word)] = mark
		}
	}
	return newTable(all)
})

// marksOfNames judges a list of class names, and passes each of their words to found.
func marksOfNames(names string, found func(Token)) (m marks) {
	known := wordMarks()
	for name := range strings.FieldsSeq(names) {
		switch name {
		case "hidden", "hide", "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text":
			m |= isHidden
		case "articleBody", "entry-content", "post-content", "article-body", "article-content", "article__body", "post-body", "story-body":
			m |= inBody
		case "mw-parser-output", "markdown-body", "theme-doc-markdown", "md-content", "bodywrapper", "rst-content", "vp-doc",
			"sl-markdown-content", "td-content", "wiki-content":
			m |= inBody | inManual
		case "printfooter", "catlinks":
			m |= inLandmark
		}
		// Such names tell of a post's subjects, or of what a wrapper has beside it.
		switch first, _, _ := strings.Cut(name, "-"); first {
		case "tag", "category", "has", "with", "no", "is":
			found(tokenOf(first))
			continue
		}
		count := 0
		for word := range nameWords(name) {
			token := tokenOf(word)
			found(token)
			m |= known.find(token).value
			count++
		}
		if count > 1 {
			found(tokenOf(name))
		}
	}
	return m
}

// marksOf judges an element, with ofNames for each attribute that names it.
func marksOf(n *html.Node, ofNames func(key, names string) marks) marks {
	m := marksOfTag(n)
	if n.DataAtom == atom.Body {
		return m
	}
	for i := range n.Attr {
		switch a := &n.Attr[i]; a.Key {
		case "class", "itemprop", "data-testid":
			m |= ofNames(a.Key, a.Val)
		case "id":
			if !isAnchor(n, a.Val) {
				m |= ofNames(a.Key, a.Val)
			}
		case "aria-controls", "aria-expanded":
			m |= isToggle
		case "aria-labelledby":
			m |= inPanel
		case "role":
			m |= marksOfRole(a.Val)
		case "hidden", "style":
			if readable.IsHidden(n) {
				m |= isHidden | isUnseen
			}
		}
	}
	if m&inMain != 0 {
		return m &^ (peripheral | isAuxiliary)
	}
	if m&isToggle != 0 && headingLevel(n.Parent.DataAtom) > 0 {
		return m &^ isAuxiliary
	}
	return m
}

// IsPeripheral reports whether n's markup says that it is no part of the page's
// own text: a menu, an advert, readers' comments or something hidden.
func IsPeripheral(n *html.Node) bool {
	m := marksOf(n, func(_, names string) marks { return marksOfNames(names, func(Token) {}) })
	return m&(peripheral|inAside|inForm|inButton|inNoscript|isHidden) != 0 || isNeverShown(n)
}

// isAnchor reports whether an id is likely made of its element's subject, as
// that of a manual's section on "comments" is, and so says nothing of its role.
func isAnchor(n *html.Node, id string) bool {
	switch n.DataAtom {
	case atom.Div, atom.Section:
		class := readable.Attr(n, "class")
		if strings.HasPrefix(class, "sect") || strings.HasPrefix(class, "ref") || id == strings.ToUpper(id) {
			return true
		}
		const near = 8
		for c, i := n.FirstChild, 0; c != nil && i < near; c, i = c.NextSibling, i+1 {
			if headingLevel(c.DataAtom) > 0 && c.LastChild != nil && strings.TrimPrefix(readable.Attr(c.LastChild, "href"), "#") == id {
				return true
			}
		}
		return false
	case atom.Ul, atom.Ol, atom.Table, atom.Td, atom.Aside, atom.Form:
		return false
	}
	return true
}

// headingLevel returns 1 for h1 and so on, and 0 for any other tag.
func headingLevel(tag atom.Atom) int {
	switch tag {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return int(tag.String()[1] - '0')
	}
	return 0
}
