package selector

import (
	"cmp"
	"slices"

	"github.com/antchfx/htmlquery"
	"golang.org/x/net/html"
)

// An xpathNode is a node as XPath sees it: one of the tree, or an attribute of one.
type xpathNode struct {
	tree *html.Node
	attr int // from 1; 0 when not an attribute
}

func (p xpathNode) node() Node {
	if p.attr == 0 {
		return HTML(p.tree)
	}
	return Node{kind: attribute, tree: p.tree, name: p.name(), text: p.value()}
}

// name includes any prefix.
func (p xpathNode) name() string {
	switch {
	case p.attr > 0:
		return qualifiedName(&p.tree.Attr[p.attr-1])
	case p.tree.Type == html.ElementNode:
		return p.tree.Data
	}
	return ""
}

// value returns what XPath calls the string-value.
func (p xpathNode) value() string {
	switch {
	case p.attr > 0:
		return p.tree.Attr[p.attr-1].Val
	case p.tree.Type == html.TextNode, p.tree.Type == html.CommentNode:
		return p.tree.Data
	}
	return htmlquery.InnerText(p.tree)
}

// contains reports whether other is p or lies within it.
func (p xpathNode) contains(other xpathNode) bool {
	if p.attr > 0 {
		return p == other
	}
	n := other.tree
	for n != nil && n != p.tree {
		n = n.Parent
	}
	return n != nil
}

// A documentOrder compares nodes by their order in the document.
type documentOrder struct {
	ranks map[*html.Node]int // among siblings
}

// sort also drops repeats.
func (o *documentOrder) sort(nodes []xpathNode) []xpathNode {
	slices.SortFunc(nodes, o.compare)
	return slices.Compact(nodes)
}

func (o *documentOrder) compare(p, q xpathNode) int {
	a, b := p.tree, q.tree
	deeper := depth(a) - depth(b)
	for range deeper {
		a = a.Parent
	}
	for range -deeper {
		b = b.Parent
	}
	if a == b {
		return cmp.Or(deeper, p.attr-q.attr)
	}
	for a.Parent != b.Parent {
		a, b = a.Parent, b.Parent
	}
	switch {
	case a.NextSibling == b:
		return -1
	case b.NextSibling == a:
		return 1
	}
	return o.rank(a) - o.rank(b)
}

func depth(n *html.Node) (levels int) {
	for ; n != nil; n = n.Parent {
		levels++
	}
	return levels
}

func (o *documentOrder) rank(n *html.Node) int {
	if o.ranks == nil {
		o.ranks = map[*html.Node]int{}
	}
	if o.ranks[n] == 0 {
		for sibling := range n.Parent.ChildNodes() {
			o.ranks[sibling] = o.ranks[sibling.PrevSibling] + 1
		}
	}
	return o.ranks[n]
}
