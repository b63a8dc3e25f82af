package content

import (
	"slices"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/components/extract/internal/dom"
	"github.com/trawl/trawl/internal/markup/readable"
)

// A box is an element with the measures of its text.
type box struct {
	node          *html.Node
	children      []*box
	role          role
	block         bool
	dropped       bool
	own, ownLinks int  // letters outside any inner block: all, and those in links
	text, links   int  // letters in all that is not dropped
	prose         int  // letters in long blocks, outside links
	score         int  // prose, less links and scraps
	headline      bool // it is or holds an h1
	headings      int
	main          bool // it is or holds the page's main landmark
	linkedHeading bool // it holds a heading that links to another page
}

// An ancestry says which kinds of element an element is within.
type ancestry struct{ link, code, cell, heading bool }

// measure makes the box of n, whose loose text belongs to the block around.
func measure(n *html.Node, around *box, in ancestry) *box {
	b := &box{node: n, role: roleOf(n)}
	if b.role == neverShown {
		b.dropped = true
		return b
	}
	cell := n.DataAtom == atom.Th || n.DataAtom == atom.Td && isCell(n)
	b.block = readable.IsBlock(n) && n.DataAtom != atom.Br || n.DataAtom == atom.Td && !cell
	// In code, a cell or a sentence, "comment" or "date" says what the words are.
	in.cell = in.cell || cell
	if in.code || b.role != hidden && (in.cell || !b.block && inSentence(n)) {
		b.role = ordinary
	}
	if b.block || b.role != ordinary {
		around = b
	}
	if n.DataAtom == atom.A {
		href := dom.Attr(n, "href")
		in.link = href != "" && (href[0] != '#' || !in.heading)
	}
	in.code = in.code || n.DataAtom == atom.Pre || n.DataAtom == atom.Code
	in.heading = in.heading || isHeading(n)
	b.linkedHeading = in.link && in.heading
	for c := range n.ChildNodes() {
		switch c.Type {
		case html.ElementNode:
			b.children = append(b.children, measure(c, around, in))
		case html.TextNode:
			size := letters(c.Data)
			around.own += size
			if in.link && !in.code {
				around.ownLinks += size
			}
		}
	}
	return b
}

// inSentence reports whether words stand right beside n.
func inSentence(n *html.Node) bool {
	const shortWord = 3
	isText := func(c *html.Node) bool { return c != nil && c.Type == html.TextNode && letters(c.Data) > shortWord }
	return n.DataAtom != atom.Noscript && (isText(n.PrevSibling) || isText(n.NextSibling))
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

// weigh judges the block's own text.
func (b *box) weigh() (prose, score int) {
	switch plain := b.own - b.ownLinks; {
	case b.own == 0:
	case b.ownLinks > 2*plain:
		return 0, -b.ownLinks / 2
	case among(b.node.DataAtom, atom.Tr, atom.Pre, atom.Dt):
		return plain, plain / 2
	case plain > blockCost:
		return plain - blockCost, plain - blockCost
	case !among(b.node.DataAtom, atom.P, atom.Li) && !isHeading(b.node):
		return 0, -blockCost / 2
	}
	return 0, 0
}

// total sums the measures of all that is not dropped.
func (b *box) total() {
	b.text, b.links = b.own, b.ownLinks
	b.prose, b.score = b.weigh()
	b.headline, b.main, b.headings = isHeadline(b), isMain(b.node), 0
	if isHeading(b.node) {
		b.headings = 1
	}
	var parts, teasers int
	for _, k := range b.children {
		if k.dropped {
			continue
		}
		k.total()
		if k.text > 0 {
			parts++
		}
		if k.linkedHeading && k.prose < longestTeaser && !isHeading(k.node) {
			teasers++
		}
		b.headline, b.main, b.linkedHeading = b.headline || k.headline, b.main || k.main, b.linkedHeading || k.linkedHeading
		if k.role < discussion {
			b.text, b.links, b.headings = b.text+k.text, b.links+k.links, b.headings+k.headings
			b.prose, b.score = b.prose+k.prose, b.score+k.score
		}
	}
	if teasers >= 3 && 4*teasers >= 3*parts { // what they say is other pages' text
		b.prose, b.score = 0, -b.links/2
	}
}

// find returns the first box with text that matches, or nil.
func (b *box) find(match func(*box) bool) *box {
	for _, k := range b.children {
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

// copy returns a tree of b's own, without what was dropped.
func (b *box) copy() *html.Node {
	n := b.node
	out := &html.Node{Type: n.Type, DataAtom: n.DataAtom, Data: n.Data, Attr: slices.Clone(n.Attr)}
	children := b.children
	for c := range n.ChildNodes() {
		switch {
		case c.Type == html.TextNode:
			out.AppendChild(&html.Node{Type: c.Type, Data: c.Data})
		case c.Type != html.ElementNode || len(children) == 0:
		case !children[0].dropped:
			out.AppendChild(children[0].copy())
		case among(c.DataAtom, atom.Td, atom.Th) || children[0].block: // keep its place
			out.AppendChild(&html.Node{Type: c.Type, DataAtom: c.DataAtom, Data: c.Data})
		}
		if c.Type == html.ElementNode && len(children) > 0 {
			children = children[1:]
		}
	}
	return out
}
