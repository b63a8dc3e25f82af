package selector

import (
	"errors"
	"strings"

	"golang.org/x/net/html"
)

// A selector that starts with :until(S) looks at the siblings after the starting
// node, up to the first that matches S, as if they were that node's children.

var errUntil = errors.New(":until(SELECTOR) must stand alone at the start, and be the same after each comma")

// cutUntil takes a leading :until() off a selector, and returns what is in its brackets.
func cutUntil(p piece) (end string, rest piece) {
	end, rest, ok := cutStart(p, ":until")
	if !ok {
		return "", p
	}
	if rest.text == "" || strings.HasPrefix(rest.trim().text, "::") {
		return end, pieceOf("> *"+rest.text, CSS) // the siblings themselves
	}
	return end, pieceOf(":scope"+rest.text, CSS)
}

// endAfter returns the sibling of start at which the plan's :until() ends, or nil.
func (p *plan) endAfter(d *documentCache, start *html.Node) *html.Node {
	return d.nearest(lineSearch{step: p.until, direction: later}, later.from(start), func(n *html.Node) bool { return p.until.matches(d, n) })
}
