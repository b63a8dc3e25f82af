package selector

import "golang.org/x/net/html"

// An axis is a direction in which an XPath step looks.
type axis uint8

// The order matters to the methods below.
const (
	selfAxis axis = iota
	attributeAxis
	childAxis
	descendantAxis
	descendantOrSelfAxis
	followingAxis
	followingSiblingAxis
	precedingAxis
	precedingSiblingAxis
	parentAxis
	ancestorAxis
	ancestorOrSelfAxis
)

var axisNames = [...]string{
	"self", "attribute", "child", "descendant", "descendant-or-self", "following", "following-sibling",
	"preceding", "preceding-sibling", "parent", "ancestor", "ancestor-or-self",
}

// downward axes stay within the node that they start from.
func (a axis) downward() bool { return a < followingAxis }

// sideways axes may be as long as the document, from every node of it.
func (a axis) sideways() bool { return followingAxis <= a && a < parentAxis }

// backward axes run against the document's order.
func (a axis) backward() bool { return a >= precedingAxis }

// walk visits the places on the axis, nearest first, until visit has had enough.
func (a axis) walk(from place, visit func(place) bool) {
	if (a == selfAxis || a == descendantOrSelfAxis || a == ancestorOrSelfAxis) && !visit(from) {
		return
	}
	n := from.tree
	if from.attr > 0 && !a.leaveAttribute(n, visit) {
		return
	}
	switch a {
	case selfAxis:
	case attributeAxis:
		for i := range n.Attr {
			if !visit(place{n, i + 1}) {
				return
			}
		}
	case childAxis:
		forwards(n.FirstChild, false, visit)
	case descendantAxis, descendantOrSelfAxis:
		forwards(n.FirstChild, true, visit)
	case followingSiblingAxis:
		forwards(n.NextSibling, false, visit)
	case precedingSiblingAxis:
		backwards(n.PrevSibling, false, visit)
	case followingAxis:
		for n != nil && forwards(n.NextSibling, true, visit) {
			n = n.Parent
		}
	case precedingAxis:
		for n != nil && backwards(n.PrevSibling, true, visit) {
			n = n.Parent
		}
	case parentAxis, ancestorAxis, ancestorOrSelfAxis:
		for n.Parent != nil && visit(place{tree: n.Parent}) && a != parentAxis {
			n = n.Parent
		}
	}
}

// leaveAttribute goes from an attribute as far as its element, n, and reports
// whether the walk goes on from there.
func (a axis) leaveAttribute(n *html.Node, visit func(place) bool) bool {
	switch {
	case a >= parentAxis:
		return visit(place{tree: n}) && a != parentAxis
	case a == followingAxis:
		return forwards(n.FirstChild, true, visit)
	}
	return a == precedingAxis
}

// forwards visits n and its later siblings, with their descendants if deep.
func forwards(n *html.Node, deep bool, visit func(place) bool) bool {
	for ; n != nil; n = n.NextSibling {
		if !visit(place{tree: n}) || deep && !forwards(n.FirstChild, true, visit) {
			return false
		}
	}
	return true
}

func backwards(n *html.Node, deep bool, visit func(place) bool) bool {
	for ; n != nil; n = n.PrevSibling {
		if deep && !backwards(n.LastChild, true, visit) || !visit(place{tree: n}) {
			return false
		}
	}
	return true
}
