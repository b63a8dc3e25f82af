package selector

import (
	"reflect"
	"slices"
	"strings"

	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// A navigator is htmlquery's, with what that lacks: an identity for each node,
// without which the library is quadratic in siblings; prefixed names; and a
// text for the document.
type navigator struct {
	htmlquery.NodeNavigator
	top  *html.Node // where an absolute path starts
	attr int        // from 1; 0 when not at an attribute
}

func navigate(top *html.Node) *navigator { return navigateAt(top, place{tree: top}) }

func navigateAt(top *html.Node, at place) *navigator {
	v := &navigator{NodeNavigator: *htmlquery.CreateXPathNavigator(at.tree), top: top}
	for range at.attr {
		v.MoveToNextAttribute()
	}
	return v
}

// Identity relies on addresses having 48 bits, and on the heap not moving.
func (v *navigator) Identity() uint64 {
	return uint64(reflect.ValueOf(v.Current()).Pointer()) ^ uint64(v.attr)<<48
}

func (v *navigator) Copy() xpath.NodeNavigator {
	c := *v
	return &c
}

func (v *navigator) MoveTo(other xpath.NodeNavigator) bool {
	o, ok := other.(*navigator)
	if ok {
		*v = *o
	}
	return ok
}

func (v *navigator) MoveToRoot() { *v = *navigate(v.top) }

func (v *navigator) MoveToParent() bool {
	v.attr = 0
	return v.NodeNavigator.MoveToParent()
}

func (v *navigator) MoveToNextAttribute() bool {
	moved := v.NodeNavigator.MoveToNextAttribute()
	if moved {
		v.attr++
	}
	return moved
}

func (v *navigator) LocalName() string {
	_, local := v.names()
	return local
}

func (v *navigator) Prefix() string {
	prefix, _ := v.names()
	return prefix
}

func (v *navigator) names() (prefix, local string) {
	if v.Current().Type != html.ElementNode {
		return "", ""
	}
	name := v.NodeNavigator.LocalName()
	if prefix, local, ok := strings.Cut(name, ":"); ok {
		return prefix, local
	}
	return "", name
}

func (v *navigator) Value() string {
	if v.Current().Type == html.DocumentNode {
		return htmlquery.InnerText(v.Current())
	}
	return v.NodeNavigator.Value()
}

// A place is where a navigator stood.
type place struct {
	tree *html.Node
	attr int
}

func (v *navigator) place() place { return place{v.Current(), v.attr} }

func placeOf(n Node) place {
	if n.kind != attribute {
		return place{tree: n.tree}
	}
	return place{n.tree, 1 + slices.IndexFunc(n.tree.Attr, func(a html.Attribute) bool { return a.Key == n.name })}
}

func (p place) node() Node {
	if p.attr == 0 {
		return HTML(p.tree)
	}
	a := p.tree.Attr[p.attr-1]
	return Node{kind: attribute, tree: p.tree, name: a.Key, text: a.Val}
}
