package content

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/readable"
)

// The main content is found in four steps. Each element is measured. Those that
// the markup calls furniture are dropped, unless the page would be lost with
// them. The element whose prose most outweighs its links and scraps is chosen.
// It is copied, without the furniture within it.

// Lengths, in letters.
const (
	blockCost    = 20  // what a block must exceed to count as prose
	sentence     = 60  // a block this long is surely prose
	leastArticle = 300 // less prose than this does not stand out from a page
)

// A box is an element with the measures of its text.
type box struct {
	node        *html.Node
	kids        []*box
	role        role
	block       bool
	dropped     bool
	own, ownURL int // letters outside any inner block: all, and those in links
	text, links int // letters in all that is not dropped
	prose       int // letters in long blocks, outside links
	score       int // prose, less links and scraps
	headline    bool // it is or holds an h1
}

// mainContent returns a copy of the page's main content, or nil. The full one
// keeps an article's headline, pictures and captions.
func mainContent(doc *html.Node, full bool) *html.Node {
	body := dom.First(doc, atom.Body)
	if body == nil {
		return nil
	}
	page := measure(body, nil, false, false)
	page.total()
	page.drop(furniture, page.prose)
	page.total()
	if page.text == 0 {
		return (&box{node: body}).copy()
	}
	best := page.best().narrow()
	if !isArticle(doc, page, best) {
		return page.landmark().copy()
	}
	if !full {
		best.drop(trimming, best.prose)
		best.total()
	}
	best.dropLinkLists()
	if !full {
		best.dropHeadline()
	}
	return withHeadline(best, page, full)
}

// withHeadline copies an article, in full after the page's headline.
func withHeadline(article, page *box, full bool) *html.Node {
	root := &html.Node{Type: html.DocumentNode}
	if h1 := page.find(func(b *box) bool { return b.node.DataAtom == atom.H1 }); full && !article.headline && h1 != nil {
		root.AppendChild(h1.copy())
	}
	root.AppendChild(article.copy())
	return root
}

// measure makes the box of n, whose loose text belongs to the block around.
func measure(n *html.Node, around *box, link, code bool) *box {
	b := &box{node: n}
	if r := roleOf(n); !code || r == unseen { // in code, "comment" is a colour
		b.role = r
	}
	if b.role == unseen {
		b.dropped = true
		return b
	}
	b.block = readable.IsBlock(n) && n.DataAtom != atom.Br || n.DataAtom == atom.Td && !isCell(n)
	if b.block || b.role != ordinary {
		around = b
	}
	link = link || n.DataAtom == atom.A && dom.Attr(n, "href") != ""
	code = code || n.DataAtom == atom.Pre || n.DataAtom == atom.Code
	for c := range n.ChildNodes() {
		switch c.Type {
		case html.ElementNode:
			b.kids = append(b.kids, measure(c, around, link, code))
		case html.TextNode:
			size := letters(c.Data)
			if around.own += size; link && !code {
				around.ownURL += size
			}
		}
	}
	return b
}

// isCell reports whether a td holds a value, rather than a part of the page.
func isCell(td *html.Node) bool {
	for c := range td.ChildNodes() {
		if readable.IsBlock(c) {
			return false
		}
	}
	return true
}

// letters counts what is not space; an ideograph says as much as three letters.
func letters(s string) (n int) {
	for i := range len(s) {
		switch c := s[i]; {
		case c >= 0xe3 && c <= 0xed:
			n += 3
		case c > ' ' && utf8.RuneStart(c):
			n++
		}
	}
	return n
}

// total sums the measures of all that is not dropped.
func (b *box) total() {
	b.text, b.links, b.prose, b.score = b.own, b.ownURL, 0, 0
	b.headline = b.node.DataAtom == atom.H1
	switch plain := b.own - b.ownURL; {
	case b.own == 0:
	case b.ownURL > 2*plain:
		b.score = -b.ownURL / 2
	case among(b.node.DataAtom, atom.Tr, atom.Pre, atom.Dt):
		b.prose, b.score = plain, plain/2
	case plain > blockCost:
		b.prose, b.score = plain-blockCost, plain-blockCost
	case !among(b.node.DataAtom, atom.P, atom.Li) && !isHeading(b.node):
		b.score = -blockCost / 2
	}
	for _, k := range b.kids {
		if k.dropped {
			continue
		}
		k.total()
		b.text, b.links, b.headline = b.text+k.text, b.links+k.links, b.headline || k.headline
		if k.role != discussion {
			b.prose, b.score = b.prose+k.prose, b.score+k.score
		}
	}
}

// drop removes what has at least this role, but not if it holds most of the
// prose: "sidebar" also names the wrapper of a page that has one.
func (b *box) drop(least role, prose int) {
	for _, k := range b.kids {
		switch {
		case k.dropped:
		case k.role == discussion && k.headline && k.prose > prose:
			k.role = ordinary
			k.drop(least, k.prose)
		case k.role == discussion, k.role >= least && 2*k.prose <= prose && !k.holdsMain(prose):
			k.dropped = true
		default:
			k.drop(least, prose)
		}
	}
}

// holdsMain reports whether b has a headline with a fair share of the prose.
func (b *box) holdsMain(prose int) bool { return b.headline && b.prose > leastArticle && 5*b.prose > prose }

// best returns the innermost block with the highest score.
func (b *box) best() *box {
	best := b
	for _, k := range b.kids {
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
	i := slices.IndexFunc(b.kids, func(k *box) bool { return !k.dropped && 3*k.prose > 2*b.prose })
	if i < 0 || b.own-b.ownURL > sentence {
		return b
	}
	inner := b.kids[i]
	if among(inner.node.DataAtom, atom.P, atom.Pre, atom.Ul, atom.Ol, atom.Dl, atom.Blockquote) ||
		inner.node.DataAtom == atom.Table && !dom.IsLayout(inner.node) {
		return b
	}
	for _, k := range b.kids {
		if k == inner || k.dropped || k.prose < sentence-blockCost {
			continue
		}
		alike := k.node.DataAtom == inner.node.DataAtom && dom.Attr(k.node, "class") == dom.Attr(inner.node, "class")
		if alike || among(k.node.DataAtom, atom.P, atom.Pre, atom.Dl, atom.Blockquote) {
			return b
		}
	}
	return inner.narrow()
}

// isArticle reports whether best stands out as the page's one text. If not, as
// on a home page or an index, everything but the furniture is content.
func isArticle(doc *html.Node, page, best *box) bool {
	for n := range dom.All(doc, atom.Meta) {
		if dom.Attr(n, "property") == "og:type" && strings.EqualFold(dom.Attr(n, "content"), "article") {
			return best.prose >= leastArticle/2
		}
	}
	return best.prose >= leastArticle && 2*best.text > page.landmark().text
}

// landmark returns the part that the page marks as its main one, else the page.
func (b *box) landmark() *box {
	if main := b.find(func(k *box) bool { return k.node.DataAtom == atom.Main || dom.Attr(k.node, "role") == "main" }); main != nil {
		return main
	}
	return b
}

// find returns the first box with text that matches, or nil.
func (b *box) find(match func(*box) bool) *box {
	for _, k := range b.kids {
		if k.dropped {
			continue
		}
		if k.text > 0 && match(k) {
			return k
		}
		if found := k.find(match); found != nil {
			return found
		}
	}
	return nil
}

// dropLinkLists removes the blocks that only lead elsewhere.
func (b *box) dropLinkLists() {
	for _, k := range b.kids {
		switch {
		case k.dropped || among(k.node.DataAtom, atom.Table, atom.Pre, atom.Dl, atom.Blockquote, atom.H1):
		case k.block && 3*k.links > 2*k.text && k.prose < sentence && !k.headline:
			k.dropped = true
		case k.node.DataAtom != atom.Ul && k.node.DataAtom != atom.Ol:
			k.dropLinkLists()
		}
	}
}

// dropHeadline removes the first h1, which is the title rather than the text.
func (b *box) dropHeadline() {
	if h1 := b.find(func(k *box) bool { return k.node.DataAtom == atom.H1 }); h1 != nil {
		h1.dropped = true
	}
}

// copy returns a tree of b's own, without what was dropped.
func (b *box) copy() *html.Node {
	n := b.node
	out := &html.Node{Type: n.Type, DataAtom: n.DataAtom, Data: n.Data, Attr: slices.Clone(n.Attr)}
	kids := b.kids
	for c := range n.ChildNodes() {
		switch {
		case c.Type == html.TextNode:
			out.AppendChild(&html.Node{Type: c.Type, Data: c.Data})
		case c.Type != html.ElementNode || len(kids) == 0:
		case !kids[0].dropped:
			out.AppendChild(kids[0].copy())
		case among(c.DataAtom, atom.Td, atom.Th) || kids[0].block: // keep its place
			out.AppendChild(&html.Node{Type: c.Type, DataAtom: c.DataAtom, Data: c.Data})
		}
		if c.Type == html.ElementNode && len(kids) > 0 {
			kids = kids[1:]
		}
	}
	return out
}
