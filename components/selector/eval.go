package selector

import (
	"slices"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/markup/readable"
)

// An evalContext is what an XPath expression is evaluated in.
type evalContext struct {
	cache          *documentCache
	top            *html.Node // where an absolute path starts
	node           xpathNode
	position, size int
}

func newContext(cache *documentCache, top *html.Node) evalContext {
	return evalContext{cache: cache, top: top, node: xpathNode{tree: top}, position: 1, size: 1}
}

// eval returns the nodes that u selects. If first is set, any but the first may
// be left out.
//
// All lists of nodes here are in document order, without repeats, and may be
// shared: none is changed once returned.
func (u union) eval(c evalContext, first bool) []xpathNode {
	var all []xpathNode
	for _, path := range u {
		from := c.node
		if path.absolute {
			from = xpathNode{tree: c.top}
		}
		found := evalSteps(c, path.steps, []xpathNode{from}, first)
		if len(u) == 1 {
			return found
		}
		if first {
			found = found[:min(len(found), 1)]
		}
		all = append(all, found...)
	}
	return c.cache.order.sort(all)
}

// evalSteps runs steps from some nodes. Consecutive rows look up to the same
// heading or table, so it is enough to cache the last result.
func evalSteps(c evalContext, steps []*pathStep, from []xpathNode, first bool) []xpathNode {
	if len(steps) == 0 || len(from) == 0 {
		return from
	}
	s := steps[0]
	if !s.cacheable {
		return evalUncached(c, steps, from, first)
	}
	last := c.cache.of(s)
	if last.first != first || s.usesTop && last.top != c.top || !slices.Equal(last.from, from) {
		last.result = evalUncached(c, steps, from, first)
		last.from, last.first, last.top = from, first, c.top
	}
	return last.result
}

func evalUncached(c evalContext, steps []*pathStep, from []xpathNode, first bool) []xpathNode {
	if first && steps[0].descends && len(from) > 1 {
		// The first match lies within the first node that has any.
		start := slices.IndexFunc(from, func(n xpathNode) bool { return len(evalUncached(c, steps, []xpathNode{n}, true)) > 0 })
		if start < 0 {
			return nil
		}
		end := start + 1
		for end < len(from) && from[start].contains(from[end]) {
			end++
		}
		from = from[start:end]
	}
	return evalSteps(c, steps[1:], steps[0].evalAll(c, from, first && len(steps) == 1), first)
}

// evalAll merges the step's results from each node.
func (s *pathStep) evalAll(c evalContext, from []xpathNode, first bool) []xpathNode {
	overlap := s.axis.sideways() && s.positional == nil
	if len(from) == 1 || overlap && s.axis == precedingAxis {
		return s.eval(c, from[len(from)-1], first)
	}
	var all []xpathNode
	seen := map[xpathNode]bool{}
	for _, n := range from {
		found := s.eval(c, n, first)
		for i := range found {
			if s.axis.backward() {
				i = len(found) - 1 - i
			}
			if !seen[found[i]] {
				seen[found[i]] = true
				all = append(all, found[i])
			} else if overlap {
				break // all that lie further have been seen too
			}
		}
	}
	return c.cache.order.sort(all)
}

// eval runs the step from one node.
func (s *pathStep) eval(c evalContext, from xpathNode, first bool) []xpathNode {
	limit := 0
	if s.positional != nil && s.positional[0].window != nil {
		limit = s.positional[0].window.limit()
	} else if s.positional == nil && first && !s.axis.backward() {
		limit = 1
	}
	var found []xpathNode
	switch {
	case s.skipsTemplates && readable.IsInert(from.tree) && from.tree != c.top:
	case s.group != nil:
		c.node = from
		found = s.group.eval(c, limit == 1)
	case s.wantsIndex(c, from):
		found = s.fromIndex(c, from, limit)
	default:
		found = s.selectNodes(c, s.nodes, from, limit)
		if s.axis.backward() {
			slices.Reverse(found)
		}
	}
	for _, p := range s.positional {
		found = p.filter(c, found, s.axis.backward())
	}
	return found
}

// selectNodes has the library walk an axis, and returns the nodes that pass the
// step's filters, nearest first: all, or as many as limit if that is not zero.
func (s *pathStep) selectNodes(c evalContext, expr *xpath.Expr, from xpathNode, limit int) (found []xpathNode) {
	for it := expr.Select(newNavigator(from, nil)); (limit == 0 || len(found) < limit) && it.MoveNext(); {
		c.node = it.Current().(*navigator).node()
		rejected := slices.ContainsFunc(s.filters, func(p predicate) bool { return !p.test(c) })
		if !rejected && c.node.tree.Type != html.DoctypeNode {
			found = append(found, c.node)
		}
	}
	return found
}
