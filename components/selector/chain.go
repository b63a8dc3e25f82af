package selector

import (
	"slices"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/markup/readable"
)

// A chain is the steps of one selector. A plan's walk finds all its matches below
// a node. The methods here try the same steps at one element, for :is(), :not()
// and :has(), and for the steps that lie outside the walk.
type chain []step

// A treeTest looks beyond its element. Its cache may be nil.
type treeTest func(*documentCache, *html.Node) bool

// matches reports whether an element passes a CSS step.
func (s *step) matches(d *documentCache, n *html.Node) bool {
	return s.matchesName(n) && passes(s.after, n) && s.passesTreeTests(d, n)
}

func (s *step) passesTreeTests(d *documentCache, n *html.Node) bool {
	for _, t := range s.treeTests {
		if !t(d, n) {
			return false
		}
	}
	return true
}

// endsAt reports whether the chain matches with its last step at n.
func (c chain) endsAt(d *documentCache, n *html.Node) bool {
	if n == nil {
		return false
	}
	s, before := &c[len(c)-1], c[:len(c)-1]
	if !s.matches(d, n) {
		return false
	}
	if len(before) == 0 {
		return true
	}
	dir := outward
	if s.relation > child {
		dir = earlier
	}
	if s.relation == child || s.relation == nextSibling {
		return before.endsAtShared(d, dir.from(n))
	}
	return d.nearest(lineSearch{step: s, direction: dir}, dir.from(n), func(at *html.Node) bool { return before.endsAtShared(d, at) }) != nil
}

// endsAtShared is endsAt for an element that many others lead back to, as rows do
// to their table. Its content is read once for them all.
func (c chain) endsAtShared(d *documentCache, n *html.Node) bool {
	s := &c[len(c)-1]
	if d == nil || n == nil || s.reads&^siblings == 0 || !s.matchesName(n) {
		return c.endsAt(d, n)
	}
	key := lineKey{lineSearch{step: s}, n}
	result, known := d.lines[key]
	if !known {
		if c.endsAt(d, n) {
			result.nearest = n
		}
		d.remember(key, result)
	}
	return result.nearest != nil
}

// followsFrom reports whether the chain matches with its first step related to n.
func (c chain) followsFrom(d *documentCache, n *html.Node) bool {
	if len(c) == 0 {
		return true
	}
	switch s := &c[0]; {
	case s.relation == nextSibling:
		return c.startsAt(d, later.from(n))
	case s.relation == laterSibling:
		return d.nearest(lineSearch{step: s, direction: later}, later.from(n), func(at *html.Node) bool { return c.startsAt(d, at) }) != nil
	case readable.IsInert(n):
		return false
	}
	for inner := n.FirstChild; inner != nil; inner = inner.NextSibling {
		if inner.Type == html.ElementNode && (c.startsAt(d, inner) || c[0].relation == descendant && c.followsFrom(d, inner)) {
			return true
		}
	}
	return false
}

func (c chain) startsAt(d *documentCache, n *html.Node) bool {
	return n != nil && c[0].matches(d, n) && c[1:].followsFrom(d, n)
}

// beginsOutside reports whether the steps before s match at or above the starting node.
func (s *step) beginsOutside(d *documentCache, start *html.Node) bool {
	if start.Type != html.ElementNode {
		return false
	}
	if found := s.outside.endsAt(d, start); found || s.relation == child {
		return found
	}
	for n := outward.from(start); n != nil; n = outward.from(n) {
		if s.outside.endsAtShared(d, n) {
			return true
		}
	}
	return false
}

// firstBeside returns the sibling of start at which the walk should begin. It
// skips those where no chain that starts with ~ matches, which all blocks share.
func (p *plan) firstBeside(d *documentCache, start *html.Node) *html.Node {
	if p.first&p.related[nextSibling] != 0 || p.inTemplates != 0 {
		return start.NextSibling
	}
	return d.nearest(lineSearch{step: &p.steps[0], direction: later}, later.from(start), func(at *html.Node) bool {
		return slices.ContainsFunc(p.beside, func(c chain) bool { return c.startsAt(d, at) })
	})
}
