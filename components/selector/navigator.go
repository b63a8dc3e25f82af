package selector

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/markup/readable"
)

// A navigator is htmlquery's, with what that lacks: an identity for each node,
// without which the library is quadratic in siblings; prefixed names; and
// variables.
//
// The library is never given an absolute path into the page, so its root is free
// to hold the variables: a child for each, whose attributes are its nodes.
type navigator struct {
	htmlquery.NodeNavigator
	attr  int        // as in xpathNode
	start *html.Node // the only template that it may enter

	variables *bindings
	variable  int         // onPage, atRoot, or a variable's number from 1
	nodes     []xpathNode // the variable's, from the current one on
}

const (
	onPage = -1
	atRoot = 0
)

// bindings are the variables of one evaluation. Each is computed when it is read.
type bindings struct {
	context evalContext
	values  []variable
}

// variablePath returns the path by which the library reads a variable.
func variablePath(number int) string { return "/v" + strconv.Itoa(number) + "/@*" }

func newNavigator(at xpathNode, variables *bindings) *navigator {
	v := &navigator{NodeNavigator: *htmlquery.CreateXPathNavigator(at.tree), start: at.tree, variables: variables, variable: onPage}
	for range at.attr {
		v.MoveToNextAttribute()
	}
	return v
}

func (v *navigator) node() xpathNode {
	if v.nodes != nil {
		return v.nodes[0]
	}
	return xpathNode{v.Current(), v.attr}
}

// Identity relies on addresses having 48 bits, and on the heap not moving.
func (v *navigator) Identity() uint64 {
	return uint64(reflect.ValueOf(v.Current()).Pointer()) ^ uint64(v.attr)<<48
}

func (v *navigator) NodeType() xpath.NodeType {
	switch {
	case v.variable == onPage:
		return v.NodeNavigator.NodeType()
	case v.nodes != nil:
		return xpath.AttributeNode
	}
	return xpath.ElementNode
}

func (v *navigator) name() (prefix, local string) {
	if v.variable != onPage && v.nodes == nil {
		return "", "v" + strconv.Itoa(v.variable)
	}
	name := v.node().name()
	if i := strings.IndexByte(name, ':'); i > 0 {
		return name[:i], name[i+1:]
	}
	return "", name
}

func (v *navigator) LocalName() string {
	_, local := v.name()
	return local
}

func (v *navigator) Prefix() string {
	prefix, _ := v.name()
	return prefix
}

func (v *navigator) Value() string { return v.node().value() }

func (v *navigator) Copy() xpath.NodeNavigator { return new(*v) }

func (v *navigator) MoveTo(other xpath.NodeNavigator) bool {
	*v = *other.(*navigator)
	return true
}

func (v *navigator) MoveToRoot() { v.variable = atRoot }

func (v *navigator) MoveToParent() bool {
	v.attr = 0
	return v.NodeNavigator.MoveToParent()
}

func (v *navigator) MoveToChild() bool {
	if v.variable == onPage {
		n := v.Current()
		return (n == v.start || !readable.IsInert(n)) && v.NodeNavigator.MoveToChild()
	}
	return v.variable == atRoot && v.MoveToNext()
}

func (v *navigator) MoveToNext() bool {
	if v.variable == onPage {
		return v.NodeNavigator.MoveToNext()
	}
	v.variable++
	return v.variable <= len(v.variables.values)
}

func (v *navigator) MoveToNextAttribute() bool {
	var rest []xpathNode
	switch {
	case v.variable == onPage:
		moved := v.NodeNavigator.MoveToNextAttribute()
		if moved {
			v.attr++
		}
		return moved
	case v.nodes == nil:
		rest = v.variables.values[v.variable-1](v.variables.context)
	default:
		rest = v.nodes[1:]
	}
	if len(rest) > 0 {
		v.nodes = rest
	}
	return len(rest) > 0
}
