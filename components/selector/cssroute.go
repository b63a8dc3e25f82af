package selector

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// A plan leaves to cascadia what lies within brackets or outside the block, and
// cascadia remembers nothing. Where that would cost all the siblings again for
// each of them, a selector is also compiled here, to routes that use a memo.

var (
	siblingScan = lazyRegexp(`~[^=]|:nth-[a-z-]+\([^)]*(n|odd)`)
	contentScan = lazyRegexp(`:(has|contains|matches)`)
)

// routeCSS adds routes to a selector whose plan is slow.
func (s *Selector) routeCSS() {
	e, slow, slowInBlocks := &expression{}, s.plan.counters == maxCounters, false
	for i, part := range pieceOf(s.text, CSS).split(",") {
		part, out, _ := cutOutput(part)
		if i > 0 && out != e.output {
			return
		}
		links, anchored := cssLinks(part)
		for j, l := range links {
			left := l.compound.text
			if l.combinator == "" || l.combinator == ">" {
				left, _ = new(step).cutPositions(l.compound)
			}
			outer := !anchored && j < len(links)-1
			scans := contentScan().MatchString(l.compound.shape)
			// Before a ~, cascadia would also try :contains on text nodes.
			slow = slow || siblingScan().MatchString(left) || outer && scans && links[j+1].combinator == "~"
			slowInBlocks = slowInBlocks || l.combinator == "~" && (anchored || outer) ||
				outer && (siblingScan().MatchString(l.compound.text) || scans)
		}
		e.output, e.paths = out, append(e.paths, cssRoute(links, anchored, out))
	}
	if slow || slowInBlocks {
		s.expr = e
	}
	if slow {
		s.plan = nil
	}
}

// A link is a compound, and the combinator before it.
type link struct {
	combinator string
	compound   piece
}

// cssLinks splits a valid selector, and says whether it starts from the block.
func cssLinks(p piece) (links []link, anchored bool) {
	if anchored = strings.HasPrefix(p.shape, ":scope"); anchored {
		p = p.from(len(":scope"))
	}
	for m := cssStep().FindStringSubmatchIndex(p.shape); m != nil; m = cssStep().FindStringSubmatchIndex(p.shape) {
		links, p = append(links, link{p.text[m[2]:m[3]], p.slice(m[4], m[5])}), p.from(m[1])
	}
	return links, anchored || len(links) == 0 || links[0].combinator != ""
}

func cssRoute(links []link, anchored bool, out output) (r route) {
	add := func(combinator string, matches matcher) {
		l := &leg{axis: followingSiblingAxis, admits: nodeKind("*", childAxis)}
		test := predicate{test: func(c scope) bool { return matches(c.memo, c.at.tree) }}
		switch l.own = []predicate{test}; combinator {
		case "":
			l.axis = descendantAxis
		case ">":
			l.axis = childAxis
		case "+":
			l.own, l.counted = nil, []predicate{window("=", 1, false), test}
		}
		r.legs = append(r.legs, l)
	}
	for i, l := range links {
		last := i == len(links)-1
		switch {
		case anchored && !last:
			add(l.combinator, matchCompound(l.compound))
		case anchored:
			add(l.combinator, matchCompound(l.compound).and(out.exists))
		case last:
			add("", matchLinks(links).and(out.exists))
		}
	}
	r.link()
	return r
}

func (o output) exists(_ *memo, n *html.Node) bool {
	return !o.emit(n, func(Node) bool { return false })
}

// A matcher tests an element.
type matcher func(*memo, *html.Node) bool

func (a matcher) and(b matcher) matcher {
	return func(m *memo, n *html.Node) bool { return a(m, n) && b(m, n) }
}

// matchLinks matches from the right, as a browser does.
func matchLinks(links []link) matcher {
	last := links[len(links)-1]
	own := matchCompound(last.compound)
	if len(links) == 1 {
		return own
	}
	before := matchLinks(links[:len(links)-1])
	if last.combinator == "~" {
		earliest := remember(func(m *memo, parent *html.Node) *html.Node { return nearest(m, parent, childAxis, before) })
		return own.and(func(m *memo, n *html.Node) bool {
			first := earliest(m, n.Parent)
			return first != nil && m.compare(place{tree: first}, place{tree: n}) < 0
		})
	}
	if last.combinator == "+" {
		return own.and(func(m *memo, n *html.Node) bool {
			previous := nearest(m, n, precedingSiblingAxis, func(*memo, *html.Node) bool { return true })
			return previous != nil && before(m, previous)
		})
	}
	up, above := ancestorAxis, remember(before)
	if last.combinator == ">" {
		up = parentAxis
	}
	return own.and(func(m *memo, n *html.Node) bool { return nearest(m, n, up, above) != nil })
}

// nearest returns the first element on an axis that matches, or nil.
func nearest(m *memo, from *html.Node, on axis, matches matcher) (found *html.Node) {
	if from == nil {
		return nil
	}
	on.walk(place{tree: from}, func(at place) bool {
		if at.tree.Type == html.ElementNode && matches(m, at.tree) {
			found = at.tree
		}
		return found == nil
	})
	return found
}

// matchCompound takes over the calls that scan siblings, and leaves the rest to a step.
func matchCompound(p piece) matcher {
	var s step
	matches := matcher(func(_ *memo, n *html.Node) bool { return s.names(n) && passes(s.after, n) })
	rest, done := "", 0
	for _, at := range pseudoCall().FindAllStringIndex(p.shape, -1) {
		if call := matchCall(p.text[at[0]:at[1]]); call != nil {
			matches, rest, done = matches.and(call), rest+p.text[done:at[0]], at[1]
		}
	}
	if rest += p.text[done:]; rest != "" {
		_ = s.readCompound(pieceOf(rest, CSS), false) // the plan has found it valid
	}
	return matches
}

// matchCall returns nil for a call that is as well left to cascadia.
func matchCall(text string) matcher {
	if !siblingScan().MatchString(text) {
		return nil
	}
	name, args, _ := strings.Cut(text[:len(text)-1], "(")
	if name == ":not" || name == ":has" {
		var list []matcher
		for _, part := range pieceOf(args, CSS).split(",") {
			links, _ := cssLinks(part)
			list = append(list, matchLinks(links))
		}
		some := func(m *memo, n *html.Node) bool {
			return slices.ContainsFunc(list, func(matches matcher) bool { return matches(m, n) })
		}
		if name == ":not" {
			return func(m *memo, n *html.Node) bool { return !some(m, n) }
		}
		return func(m *memo, n *html.Node) bool { return nearest(m, n, descendantAxis, some) != nil }
	}
	form := nthPseudo().FindStringSubmatch(text)
	if form == nil || nth(args) == nil {
		return nil
	}
	return matchNth(nth(args), form[2] != "", form[3] != "child")
}

func matchNth(matches func(int) bool, fromEnd, ofType bool) matcher {
	positions := remember(func(_ *memo, parent *html.Node) map[*html.Node]int {
		position, counts := map[*html.Node]int{}, map[string]int{}
		first, walk := parent.FirstChild, forwards
		if fromEnd {
			first, walk = parent.LastChild, backwards
		}
		walk(first, false, func(at place) bool {
			if kind := ""; at.tree.Type == html.ElementNode {
				if ofType {
					kind = at.tree.Data
				}
				counts[kind]++
				position[at.tree] = counts[kind]
			}
			return true
		})
		return position
	})
	return func(m *memo, n *html.Node) bool { return n.Parent != nil && matches(positions(m, n.Parent)[n]) }
}
