package selector

import (
	"cmp"
	"slices"

	"github.com/antchfx/htmlquery"
	"golang.org/x/net/html"
)

// A place is a node as XPath sees it: one of the tree, or an attribute of one.
type place struct {
	tree *html.Node
	attr int // from 1; 0 when not an attribute
}

func (p place) node() Node {
	if p.attr == 0 {
		return HTML(p.tree)
	}
	return Node{kind: attribute, tree: p.tree, name: p.name(), text: p.value()}
}

// name includes any prefix.
func (p place) name() string {
	switch {
	case p.attr > 0:
		return p.tree.Attr[p.attr-1].Key
	case p.tree.Type == html.ElementNode:
		return p.tree.Data
	}
	return ""
}

// value returns what XPath calls the string-value.
func (p place) value() string {
	switch {
	case p.attr > 0:
		return p.tree.Attr[p.attr-1].Val
	case p.tree.Type == html.TextNode, p.tree.Type == html.CommentNode:
		return p.tree.Data
	}
	return htmlquery.InnerText(p.tree)
}

// holds reports whether other is p or lies within it.
func (p place) holds(other place) bool {
	if p.attr > 0 {
		return p == other
	}
	n := other.tree
	for n != nil && n != p.tree {
		n = n.Parent
	}
	return n != nil
}

// A documentOrder compares places. It numbers siblings outwards from the first
// that it is asked about, so that sorting within one row of a long table does
// not cost the whole table.
type documentOrder struct {
	rank map[*html.Node]int
	ends map[*html.Node]*[2]*html.Node // by parent: the first and last child ranked
}

// sort also drops repeats.
func (o *documentOrder) sort(places []place) []place {
	slices.SortFunc(places, o.compare)
	return slices.Compact(places)
}

func (o *documentOrder) compare(p, q place) int {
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
	const near = 8 // siblings that are this close need no numbers
	for i, x, y := 0, a, b; i < near; i++ {
		if x, y = x.NextSibling, y.NextSibling; x == b || y == nil {
			return -1
		} else if y == a || x == nil {
			return 1
		}
	}
	return o.rankOf(a) - o.rankOf(b)
}

func depth(n *html.Node) (levels int) {
	for ; n != nil; n = n.Parent {
		levels++
	}
	return levels
}

func (o *documentOrder) rankOf(n *html.Node) int {
	if rank, ok := o.rank[n]; ok {
		return rank
	}
	if o.rank == nil {
		o.rank, o.ends = map[*html.Node]int{}, map[*html.Node]*[2]*html.Node{}
	}
	ends := o.ends[n.Parent]
	if ends == nil {
		ends = &[2]*html.Node{n, n}
		o.ends[n.Parent], o.rank[n] = ends, 0
	}
	for ends[0] != n && ends[1] != n {
		if prev := ends[0].PrevSibling; prev != nil {
			o.rank[prev], ends[0] = o.rank[ends[0]]-1, prev
		}
		if next := ends[1].NextSibling; next != nil {
			o.rank[next], ends[1] = o.rank[ends[1]]+1, next
		}
	}
	return o.rank[n]
}
