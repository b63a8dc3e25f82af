package selector

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/page"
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
// provided that each selector only goes down the tree, and tests only names,
// attributes and positions.
func MarkupFor(queries ...Query) func(*components.Response) (Node, error) {
	var top page.Want
	var goals uint64
	for _, q := range queries {
		if q.Selector.language == Path {
			continue
		}
		goal := goals + 1
		if goals |= goal; q.All {
			goal = 0 // it is never met
		}
		if !q.addTo(&top, &top, goal) || top.Content || goals+1 == 0 {
			return Markup
		}
	}
	sieve := page.NewSieve(top.Within, goals)
	return func(resp *components.Response) (Node, error) { return markup(resp, sieve) }
}

// addTo adds what the query wants within start, and reports whether it can tell.
func (q Query) addTo(top, start *page.Want, goal uint64) bool {
	p := q.Selector.plan
	if p == nil {
		return q.Selector.language == Path
	}
	for _, out := range p.self {
		if !q.read(top, start, out) {
			return false
		}
	}
	positions := slices.ContainsFunc(p.steps, func(s step) bool { return s.position != nil || s.text })
	var at *page.Want
	for i := range p.steps {
		s := &p.steps[i]
		if p.first&(1<<i) != 0 {
			if at = start; p.last&(1<<i) == 0 && p.steps[i+1].outside != nil {
				at = top // the chain may begin above the start
			}
		}
		switch {
		case s.roams || s.relation > child:
			return false
		case s.text:
			at.Content = true
			continue
		}
		at = s.addTo(at)
		if p.last&(1<<i) == 0 {
			continue
		}
		// The sieve's match is the plan's, unless it has to count, or to find text.
		if !positions && !s.output.ownText {
			at.Goal = goal
		}
		if out := s.output; at.Goal != 0 && out.attr != "" {
			test := at.Test
			at.Test = func(n *html.Node) bool {
				return (test == nil || test(n)) && !out.emit(n, func(Node) bool { return false })
			}
		}
		if !q.read(top, at, s.output) {
			return false
		}
	}
	return true
}

// read notes what is taken from the elements that a chain ends at.
func (q Query) read(top, at *page.Want, out output) bool {
	at.Keep = true
	if out.attr != "" {
		return true
	}
	at.Content = at.Content || out.ownText || len(q.Within) == 0
	return !slices.ContainsFunc(q.Within, func(inner Query) bool { return !inner.addTo(top, at, 0) })
}

// addTo adds the step's want to those within parent, and returns it.
func (s *step) addTo(parent *page.Want) *page.Want {
	w := &page.Want{Name: strings.ToLower(s.name), Words: s.words, Child: s.relation == child}
	if s.before != nil || s.after != nil || w.Name != s.name {
		w.Test = func(n *html.Node) bool { return s.names(n) && passes(s.before, n) && passes(s.after, n) }
	}
	parent.Within = append(parent.Within, w)
	if s.position != nil {
		parent.Within = append(parent.Within, &page.Want{Name: w.Name, Child: w.Child, Counted: true, Keep: true})
	}
	return w
}
