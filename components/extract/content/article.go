package content

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components/extract/internal/dom"
)

// The main content is found in four steps. Each element is measured. Those that
// the markup calls boilerplate are dropped, unless the page would be lost with
// them. The element whose prose most outweighs its links and scraps is chosen.
// It is copied, without the boilerplate within it.

// Lengths, in letters.
const (
	blockCost     = 20  // what a block must exceed to count as prose
	sentence      = 60  // a block this long is surely prose
	longestTeaser = 500 // a summary of another page is shorter than this
	leastArticle  = 300 // less prose than this does not stand out from a page
)

// mainContent returns a copy of the page's main content. The full one keeps an
// article's headline, pictures and captions, and a manual's lists of links.
func mainContent(doc *html.Node, full bool) *html.Node {
	root := &html.Node{Type: html.DocumentNode}
	body := dom.First(doc, atom.Body)
	if body == nil {
		return root
	}
	page := measure(body, nil, ancestry{})
	page.total()
	page.drop(boilerplate, page)
	page.total()
	if page.text == 0 { // boilerplate is all that there is
		root.AppendChild(measure(body, nil, ancestry{}).copy())
		return root
	}
	best, declared := page.best().narrow(), declaresArticle(doc)
	switch {
	case !best.standsOut(page, declared):
		best = page.landmark()
	case !full:
		best.drop(auxiliary, best)
		best.total()
		best.dropLinkLists(false)
		if h1 := best.find(isHeadline); declared && h1 != nil {
			h1.dropped = true
		}
	case declared:
		best.dropLinkLists(true)
	}
	if h1 := page.find(isHeadline); !best.headline && h1 != nil {
		var intro []*box
		if !declared {
			intro = page.intro(h1, best)
		}
		if full || intro != nil {
			root.AppendChild(h1.copy())
		}
		for _, b := range intro {
			root.AppendChild(b.copy())
		}
	}
	root.AppendChild(best.copy())
	return root
}

// intro returns the section that stands beside the headline and apart from
// the rest of the text, as a manual's summary may: a heading, and prose under it.
func (b *box) intro(h1, rest *box) (section []*box) {
	around := b.find(func(k *box) bool { return k.node == h1.node.Parent })
	if around == nil {
		around = b
	}
	var headings, prose, text, links int
	for _, k := range around.children[slices.Index(around.children, h1)+1:] {
		if k == rest || k.find(func(inner *box) bool { return inner == rest }) != nil {
			break
		}
		if k.dropped || k.role != ordinary || headings+k.headings == 0 {
			continue
		}
		section = append(section, k)
		headings, text, links = headings+k.headings, text+k.text, links+k.links
		if !isHeading(k.node) {
			prose += k.text - k.links
		}
	}
	if prose == 0 || 4*links > text {
		return nil
	}
	return section
}

func isHeadline(b *box) bool { return b.node.DataAtom == atom.H1 }

func declaresArticle(doc *html.Node) bool {
	for n := range dom.All(doc, atom.Meta) {
		if dom.Attr(n, "property") == "og:type" {
			return strings.EqualFold(dom.Attr(n, "content"), "article")
		}
	}
	return false
}

// standsOut reports whether b is the page's one text. If it is not, as on a
// home page or an index, everything but the boilerplate is content.
func (b *box) standsOut(page *box, declared bool) bool {
	if declared {
		return b.prose >= leastArticle/2
	}
	blurbs := b.headings > 2 && b.prose < b.headings*longestTeaser/3
	return b.prose >= leastArticle && !blurbs && 2*b.text > page.landmark().text
}

// drop removes what has at least this role, unless it holds the substance of
// the whole: "sidebar" also names the wrapper of a page that has one.
func (b *box) drop(least role, whole *box) {
	for _, k := range b.children {
		switch {
		case k.dropped:
		case k.role >= discussion && k.prose > whole.prose && (k.headline || k.role == discussion && whole.prose < sentence):
			k.role = ordinary
			k.drop(least, k)
		case k.role >= discussion, k.role >= least && !k.isSubstanceOf(whole):
			k.dropped = true
		default:
			k.drop(least, whole)
		}
	}
}

func (b *box) isSubstanceOf(whole *box) bool {
	switch {
	case b.main, 4*(b.text-b.links) > 3*(whole.text-whole.links):
		return true
	case b.headline:
		return 5*b.prose > whole.prose
	}
	return b.prose > leastArticle && 2*b.prose > whole.prose
}

// best returns the innermost block with the highest score.
func (b *box) best() *box {
	best := b
	for _, k := range b.children {
		if k.dropped {
			continue
		}
		if c := k.best(); c.score >= best.score && c.text > 0 && !among(c.node.DataAtom, atom.P, atom.Pre, atom.Li, atom.Tr, atom.Tbody, atom.Dd) {
			best = c
		}
	}
	return best
}

// narrow steps into a child that has most of the prose, as long as what stands
// beside it is not more of the same.
func (b *box) narrow() *box {
	i := slices.IndexFunc(b.children, func(k *box) bool { return !k.dropped && 3*k.prose > 2*b.prose })
	if i < 0 || b.own-b.ownLinks > sentence {
		return b
	}
	inner := b.children[i]
	if among(inner.node.DataAtom, atom.P, atom.Pre, atom.Ul, atom.Ol, atom.Dl, atom.Blockquote) ||
		inner.node.DataAtom == atom.Table && !dom.IsLayout(inner.node) {
		return b
	}
	for _, k := range b.children {
		if k == inner || k.dropped || k.prose < sentence-blockCost {
			continue
		}
		alike := k.node.DataAtom == inner.node.DataAtom &&
			(k.node.DataAtom == atom.Section || dom.Attr(k.node, "class") == dom.Attr(inner.node, "class"))
		if alike || among(k.node.DataAtom, atom.P, atom.Pre, atom.Dl, atom.Blockquote) {
			return b
		}
	}
	return inner.narrow()
}

func isMain(n *html.Node) bool { return n.DataAtom == atom.Main || dom.Attr(n, "role") == "main" }

// landmark returns the part that the page marks as its main one, else the page.
func (b *box) landmark() *box {
	if main := b.find(func(k *box) bool { return isMain(k.node) }); main != nil {
		return main
	}
	return b
}

// dropLinkLists removes the blocks that only lead elsewhere.
func (b *box) dropLinkLists(keepParagraphs bool) {
	for _, k := range b.children {
		switch {
		case k.dropped || among(k.node.DataAtom, atom.Table, atom.Pre, atom.Dl, atom.Blockquote, atom.H1):
		case keepParagraphs && k.node.DataAtom == atom.P:
		case k.block && 3*k.links > 2*k.text && k.prose < sentence && !k.headline:
			k.dropped = true
		case k.node.DataAtom != atom.Ul && k.node.DataAtom != atom.Ol:
			k.dropLinkLists(keepParagraphs)
		}
	}
}
