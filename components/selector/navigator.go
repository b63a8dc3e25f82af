package selector

import (
	"strconv"
	"strings"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// A navigator shows the library a tree of three levels in place of the page.
// Its root is the context node, which has a child for each operand of a formula,
// whose attributes are that operand's nodes. They are found when first asked for.
type navigator struct {
	*evaluation
	operand int     // from 1; 0 at the root
	nodes   []place // from the current one on; nil above them
}

type evaluation struct {
	scope
	operands []func(scope) []place
}

func (f *formula) navigate(c scope) *navigator {
	return &navigator{evaluation: &evaluation{c, f.operands}}
}

func operandName(i int) string { return "o" + strconv.Itoa(i) }

func (v *navigator) current() place {
	if v.nodes != nil {
		return v.nodes[0]
	}
	return v.at
}

func (v *navigator) NodeType() xpath.NodeType {
	switch {
	case v.nodes != nil:
		return xpath.AttributeNode
	case v.operand == 0 && v.at.attr == 0 && v.at.tree.Type != html.ElementNode:
		return xpath.TextNode
	}
	return xpath.ElementNode
}

func (v *navigator) names() (prefix, local string) {
	if v.operand > 0 && v.nodes == nil {
		return "", operandName(v.operand)
	}
	name := v.current().name()
	if prefix, local, ok := strings.Cut(name, ":"); ok {
		return prefix, local
	}
	return "", name
}

func (v *navigator) LocalName() string {
	_, local := v.names()
	return local
}

func (v *navigator) Prefix() string {
	prefix, _ := v.names()
	return prefix
}

func (v *navigator) Value() string { return v.current().value() }

func (v *navigator) Copy() xpath.NodeNavigator { return new(*v) }

func (v *navigator) MoveTo(other xpath.NodeNavigator) bool {
	o, ok := other.(*navigator)
	if ok {
		*v = *o
	}
	return ok
}

func (v *navigator) MoveToChild() bool { return v.operand == 0 && v.MoveToNext() }

func (v *navigator) MoveToNext() bool {
	if v.operand == len(v.operands) {
		return false
	}
	v.operand++
	return true
}

func (v *navigator) MoveToNextAttribute() bool {
	var rest []place
	if v.nodes != nil {
		rest = v.nodes[1:]
	} else if v.operand > 0 {
		rest = v.operands[v.operand-1](v.scope)
	}
	if len(rest) > 0 {
		v.nodes = rest
	}
	return len(rest) > 0
}

// No formula moves in these ways.

func (v *navigator) MoveToRoot()          {}
func (v *navigator) MoveToParent() bool   { return false }
func (v *navigator) MoveToFirst() bool    { return false }
func (v *navigator) MoveToPrevious() bool { return false }
