package selector

import (
	"math/bits"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/markup/page"
	"github.com/trawl/trawl/internal/markup/readable"
)

// A Query says how a selector will be used.
type Query struct {
	Selector *Selector
	All      bool // every match is asked for, not only the first
	// Within, if not empty, is all that is asked of a match, other than its attributes.
	Within []Query
}

// MarkupFor returns a function like [Markup], whose documents serve only the
// given queries. They get the same matches, with the same content and language,
// but what lies around those may be missing. That spares most of the parsing,
// unless a selector looks up the tree or is an XPath function.
func MarkupFor(queries ...Query) func(*components.Response) (Node, error) {
	var top page.Pattern
	var goals uint64 // a bit for each query
	for _, q := range queries {
		if q.Selector.language == Path {
			continue
		}
		goal := goals + 1
		goals |= goal
		if q.All || !q.needsOnlyStartTags() {
			goal = 0 // it needs the whole page, so its goal is never met
		}
		if !q.addTo(&top, &top, goal) || top.Content || goals+1 == 0 {
			return Markup
		}
	}
	filter := page.NewFilter(top.Within, goals)
	return func(resp *components.Response) (Node, error) { return markup(resp, filter) }
}

// needsOnlyStartTags reports whether start tags alone tell for sure what matches.
func (q Query) needsOnlyStartTags() bool {
	p := q.Selector.plan
	return p != nil && p.column == column{} && q.Selector.then == nil && !slices.ContainsFunc(p.steps, func(s step) bool {
		return s.relation > child || s.positions != nil || s.reads != 0 || s.output.ownText || s.output.textNodes
	}) && !slices.ContainsFunc(q.Within, func(inner Query) bool { return !inner.needsOnlyStartTags() })
}

// addTo adds the query's patterns within start. It reports false if the query
// needs the whole tree.
func (q Query) addTo(top, start *page.Pattern, goal uint64) bool {
	p := q.Selector.plan
	if p == nil {
		return q.Selector.language == Path
	}
	if p.until != nil {
		return false
	}
	if p.column != (column{}) {
		top.Within = append(top.Within, &page.Pattern{Name: "table", Content: true})
	}
	for _, out := range p.self {
		if !q.addOutput(top, start, out) {
			return false
		}
	}
	for rest, ends := p.steps, p.last; ends != 0; {
		n := bits.TrailingZeros64(ends) + 1
		if !q.addChain(top, start, rest[:n], goal) {
			return false
		}
		rest, ends = rest[n:], ends>>n
	}
	return true
}

func (q Query) addChain(top, start *page.Pattern, chain []step, goal uint64) bool {
	at, out := start, chain[len(chain)-1].output
	if slices.ContainsFunc(chain, func(s step) bool { return s.outside != nil }) {
		at = top // the chain may begin above the start
	}
	var parent *page.Pattern
	for i := range chain {
		s := &chain[i]
		beside, isChild := s.relation > child, s.relation == child
		if s.reads&anywhere != 0 || beside && i == 0 {
			return false
		}
		if s.reads&strikes != 0 {
			top.Within = append(top.Within, &page.Pattern{Test: readable.StrikesOut})
		}
		if beside { // it is wanted wherever the step before is
			at.Keep, at.Counted, isChild = true, true, at.Child
		} else {
			parent = at
		}
		if s.text {
			parent.Content = true
			return true
		}
		at = s.addTo(parent, isChild)
	}
	at.Goal = goal
	if goal != 0 && out.attr != "" {
		matches := at.Test
		at.Test = func(n *html.Node) bool {
			return (matches == nil || matches(n)) && !out.emit(n, func(Node) bool { return false })
		}
	}
	return q.addOutput(top, at, out)
}

// addOutput notes what is taken from the elements that a chain ends at.
func (q Query) addOutput(top, at *page.Pattern, out output) bool {
	at.Keep = true
	if out.attr != "" {
		return true
	}
	within := q.Within
	if then := q.Selector.then; then != nil {
		at.Content, within = true, []Query{{Selector: then, All: true, Within: q.Within}}
	}
	readsText := slices.ContainsFunc(within, func(inner Query) bool { return inner.Selector.language == Path })
	at.Content = at.Content || out.ownText || out.textNodes || len(within) == 0 || readsText
	return !slices.ContainsFunc(within, func(inner Query) bool { return !inner.addTo(top, at, 0) })
}

// addTo adds the step's pattern to those within parent, and returns it.
func (s *step) addTo(parent *page.Pattern, isChild bool) *page.Pattern {
	pattern := &page.Pattern{Name: strings.ToLower(s.name), Words: s.words, Child: isChild, Content: s.reads&content != 0}
	if (s.reads == 0 || s.anyCase) && (s.before != nil || s.after != nil || pattern.Name != s.name) {
		pattern.Test = func(n *html.Node) bool { return s.matchesName(n) && passes(s.before, n) && passes(s.after, n) }
	}
	parent.Within = append(parent.Within, pattern)
	counted := &page.Pattern{Name: pattern.Name, Child: isChild, Counted: true, Keep: true, Content: pattern.Content}
	switch {
	case s.relation == nextSibling, s.reads&siblings != 0 && s.anyCase: // CSS counts elements of any name
		counted.Name, counted.Content = "", false
		parent.Within = append(parent.Within, counted)
	case s.positions != nil, s.nearest, s.reads&siblings != 0:
		parent.Within = append(parent.Within, counted)
	}
	return pattern
}
