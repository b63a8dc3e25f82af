// Package maincontent finds the part of a page that a reader comes for.
//
// The page is cut into blocks of text (page.go). A small model, learnt from
// labelled pages by ./train, gives each the chance that it is content, from its
// shape, its markup and its surroundings (model.go). Rules then pick blocks by
// those chances, and add what must not be lost beside them (choose.go).
package maincontent

import (
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/internal/markup/readable"
)

// A Scope says how much of the main content is wanted.
type Scope uint8

// The scopes.
const (
	TextOnly Scope = iota
	Document       // with an article's headline, and with pictures and their captions
)

// mostPooledNodes is the size of the largest Page that is worth keeping between calls.
const mostPooledNodes = 1 << 15

var pages = sync.Pool{New: func() any { return new(Page) }}

// Extract returns a tree of the document's main content. It shares texts and
// attributes with the document, so it must not be changed.
func Extract(doc *html.Node, scope Scope) *html.Node {
	p := pages.Get().(*Page)
	p.read(doc)
	content := p.Content(trained().Scores(p), scope)
	if cap(p.nodes) <= mostPooledNodes {
		p.reset()
		pages.Put(p)
	}
	return content
}

// Content returns a tree of the blocks that these scores speak for.
func (p *Page) Content(scores []float32, scope Scope) *html.Node {
	root := &html.Node{Type: html.DocumentNode}
	if len(p.nodes) == 0 {
		return root
	}
	c := copier{page: p, scope: scope, kept: make([]int32, len(scores)+1)}
	for i, keep := range p.Choose(scores, scope) {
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
	scope Scope
	kept  []int32 // how many blocks are, before each one and in all
	spare []html.Node
}

func (c *copier) keepsAny(blocks span) bool { return c.kept[blocks.end] > c.kept[blocks.start] }

// copy adds a node to a parent, with what is kept within it.
func (c *copier) copy(at int32, parent *html.Node) {
	nodes := c.page.nodes
	n := &nodes[at]
	out := c.add(n.source, parent)
	if !n.shown {
		out.Attr = n.source.Attr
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

// keepsTextless reports whether to keep a space, a picture or the like, in an element that is kept.
func (c *copier) keepsTextless(n *node) bool {
	if n.source.Type == html.TextNode {
		return true
	}
	parent := &c.page.nodes[n.parent]
	if parent.blocks.len() == 0 || parent.within&inCode != 0 {
		return n.own&furniture == 0
	}
	if c.scope == TextOnly {
		return !readable.IsBlock(n.source)
	}
	if n.own&(furniture|inAside|inNoscript|inButton|isHidden) != 0 {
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
	const batch = 64
	if len(c.spare) == 0 {
		c.spare = make([]html.Node, batch)
	}
	n := &c.spare[0]
	c.spare = c.spare[1:]
	n.Type, n.DataAtom, n.Data = source.Type, source.DataAtom, source.Data
	parent.AppendChild(n)
	return n
}
