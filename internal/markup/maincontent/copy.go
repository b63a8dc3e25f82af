package maincontent

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/internal/markup/readable"
)

// content returns a tree of the blocks that these scores speak for. It is valid until the next call.
func (p *Page) content(scores []float32, scope scope) *html.Node {
	root := &html.Node{Type: html.DocumentNode}
	if len(p.nodes) == 0 {
		return root
	}
	clear(p.copies)
	p.copies = p.copies[:0]
	c := copier{page: p, scope: scope, kept: make([]int32, len(scores)+1), lastText: space}
	c.partsLabels = !p.isPlain() && max(p.kinds[Catalogue], p.kinds[Product]) > 0
	for i, keep := range p.choose(scores, scope) {
		c.kept[i+1] = c.kept[i]
		if keep {
			c.kept[i+1]++
		}
	}
	c.copy(0, root)
	return root
}

type copier struct {
	page  *Page
	scope scope
	kept  []int32 // how many blocks are, before each one and in all

	partsLabels bool // see areLabels
	lastText    *html.Node
}

func (c *copier) keepsAny(blocks span) bool { return c.kept[blocks.end] > c.kept[blocks.start] }

// keepsWhole reports whether a node's copy may borrow the document's children. They
// keep their own parent, so such a tree is fit only for reading its text from the top.
func (c *copier) keepsWhole(n *node) bool {
	return c.scope == textOnly && !c.partsLabels && !n.edited && c.kept[n.blocks.end]-c.kept[n.blocks.start] == n.blocks.len()
}

// copy adds a node to a parent, with what is kept within it.
func (c *copier) copy(at int32, parent *html.Node) {
	nodes := c.page.nodes
	n := &nodes[at]
	if n.source.Type == html.TextNode {
		if c.partsLabels && areLabels(c.lastText, n.source) && nodes[n.parent].within&inCode == 0 {
			c.add(space, parent)
		}
		c.lastText = n.source
	}
	out := c.add(n.source, parent)
	if !n.shown {
		out.Attr = n.source.Attr
	}
	if c.keepsWhole(n) {
		out.FirstChild, out.LastChild = n.source.FirstChild, n.source.LastChild
		return
	}
	for i := at + 1; i < n.after; i = nodes[i].after {
		switch child := &nodes[i]; {
		case c.keepsAny(child.blocks), child.blocks.len() == 0 && c.keepsTextless(child):
			c.copy(i, out)
		case child.source.DataAtom == atom.Br, child.source.DataAtom == atom.Td, child.source.DataAtom == atom.Th:
			c.add(child.source, out)
		case readable.IsBlock(child.source) && child.source.DataAtom != atom.Hr && out.LastChild != nil && !readable.IsBlock(out.LastChild):
			c.add(child.source, out) // it parts the texts around it
		}
	}
}

var space = &html.Node{Type: html.TextNode, Data: " "}

// areLabels reports whether two texts of different elements would run into one word, as a brand
// and a product's name do in a shop whose style sheet sets them apart.
func areLabels(first, second *html.Node) bool {
	if first.NextSibling != nil || second.PrevSibling != nil || first.Data == "" || second.Data == "" {
		return false
	}
	end, start := first.Data[len(first.Data)-1], second.Data[0]
	startsAnew := 'A' <= start && start <= 'Z' || start == '$'
	isWordEnd := 'a' <= end && end <= 'z' || '0' <= end && end <= '9'
	return isWordEnd && startsAnew
}

// keepsTextless reports whether to keep a space, a picture or the like, in an element that is kept.
func (c *copier) keepsTextless(n *node) bool {
	if n.source.Type == html.TextNode {
		return true
	}
	parent := &c.page.nodes[n.parent]
	if parent.blocks.len() == 0 || parent.within&inCode != 0 {
		return n.own&peripheral == 0
	}
	if c.scope == textOnly {
		return !readable.IsBlock(n.source)
	}
	if n.own&(peripheral|inAside|inNoscript|inButton|isHidden) != 0 {
		return false
	}
	// It belongs to the blocks on both its sides, or to the one side that its parent has.
	at := n.blocks.start
	before, after := span{max(at-1, parent.blocks.start), at}, span{at, min(at+1, parent.blocks.end)}
	if n.parent == 0 && c.page.nodes[0].blocks.len() > 0 && !c.keepsAny(before) {
		return before.len() == 0 && n.source.DataAtom == atom.Img && c.keepsAny(after)
	}
	return c.keepsAny(after) || c.keepsAny(before) && (after.len() == 0 || c.keepsAny(span{at, parent.blocks.end}))
}

func (c *copier) add(source, parent *html.Node) *html.Node {
	const leastRoom, mostRoom = 256, 1 << 15
	p := c.page
	if len(p.copies) == cap(p.copies) { // the nodes so far must stay where they are
		p.copies = make([]html.Node, 0, min(2*cap(p.copies)+leastRoom, mostRoom))
	}
	p.copies = p.copies[:len(p.copies)+1]
	n := &p.copies[len(p.copies)-1]
	n.Type, n.DataAtom, n.Data = source.Type, source.DataAtom, source.Data
	parent.AppendChild(n)
	return n
}
