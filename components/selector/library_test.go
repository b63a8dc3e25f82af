package selector

import (
	"reflect"
	"strings"

	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// A pageNavigator is htmlquery's, for the library to evaluate whole paths
// with. It adds what that lacks: an identity for each node,
// without which the library is quadratic in siblings; prefixed names; and a
// text for the document.
type pageNavigator struct {
	htmlquery.NodeNavigator
	top  *html.Node // where an absolute path starts
	attr int        // from 1; 0 when not at an attribute
}

func navigate(top *html.Node) *pageNavigator { return navigateAt(top, place{tree: top}) }

func navigateAt(top *html.Node, at place) *pageNavigator {
	v := &pageNavigator{NodeNavigator: *htmlquery.CreateXPathNavigator(at.tree), top: top}
	for range at.attr {
		v.MoveToNextAttribute()
	}
	return v
}

// Identity relies on addresses having 48 bits, and on the heap not moving.
func (v *pageNavigator) Identity() uint64 {
	return uint64(reflect.ValueOf(v.Current()).Pointer()) ^ uint64(v.attr)<<48
}

func (v *pageNavigator) Copy() xpath.NodeNavigator {
	c := *v
	return &c
}

func (v *pageNavigator) MoveTo(other xpath.NodeNavigator) bool {
	o, ok := other.(*pageNavigator)
	if ok {
		*v = *o
	}
	return ok
}

func (v *pageNavigator) MoveToRoot() { *v = *navigate(v.top) }

func (v *pageNavigator) MoveToParent() bool {
	v.attr = 0
	return v.NodeNavigator.MoveToParent()
}

func (v *pageNavigator) MoveToNextAttribute() bool {
	moved := v.NodeNavigator.MoveToNextAttribute()
	if moved {
		v.attr++
	}
	return moved
}

func (v *pageNavigator) LocalName() string {
	_, local := v.names()
	return local
}

func (v *pageNavigator) Prefix() string {
	prefix, _ := v.names()
	return prefix
}

func (v *pageNavigator) names() (prefix, local string) {
	if v.Current().Type != html.ElementNode {
		return "", ""
	}
	name := v.NodeNavigator.LocalName()
	if prefix, local, ok := strings.Cut(name, ":"); ok {
		return prefix, local
	}
	return "", name
}

func (v *pageNavigator) Value() string {
	if v.Current().Type == html.DocumentNode {
		return htmlquery.InnerText(v.Current())
	}
	return v.NodeNavigator.Value()
}

func (v *pageNavigator) place() place { return place{v.Current(), v.attr} }
