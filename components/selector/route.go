package selector

import (
	"slices"

	"golang.org/x/net/html"
)

// A union is XPath paths joined by |. The library would take time quadratic in
// the number of siblings for most of them, and give nodes out of order.
//
// The lists of places that pass between the functions here are in document
// order, without repeats, and may be shared: none is changed once returned.
type union []route

// A route is one path.
type route struct {
	absolute bool
	legs     []*leg
}

// A leg is one step of a route.
type leg struct {
	axis    axis
	admits  func(place) bool
	group   union       // in place of those two
	own     []predicate // up to the first that asks for a position
	counted []predicate // the rest

	rooted  bool // its predicates or a later leg's hold an absolute path
	meeting bool // it follows a leg that many nodes may lead to the same place
	spread  bool // it follows a sideways leg, and the route only goes down from it
}

// A scope is what an expression is evaluated in.
type scope struct {
	*memo
	top            *html.Node // where an absolute path starts
	at             place
	position, size int
}

// follow returns the places that u leads to. If first is set, any but the first
// may be left out.
func (u union) follow(c scope, first bool) []place {
	if len(u) == 1 {
		return u[0].follow(c, first)
	}
	var all []place
	for _, r := range u {
		found := r.follow(c, first)
		if first {
			found = found[:min(len(found), 1)]
		}
		all = append(all, found...)
	}
	return c.sort(all)
}

func (r route) follow(c scope, first bool) []place {
	if r.absolute {
		c.at = place{tree: c.top}
	}
	return travel(c, r.legs, []place{c.at}, first)
}

// travel takes legs from some places. Rows look up to the same heading or table
// one after the other, so it is enough to remember the last such journey.
func travel(c scope, legs []*leg, from []place, first bool) []place {
	if len(legs) == 0 || len(from) == 0 {
		return from
	}
	l := legs[0]
	if !l.meeting {
		return setOut(c, legs, from, first)
	}
	last := c.of(l)
	if last.first != first || l.rooted && last.top != c.top || !slices.Equal(last.from, from) {
		last.to = setOut(c, legs, from, first)
		last.from, last.first, last.top = from, first, c.top
	}
	return last.to
}

func setOut(c scope, legs []*leg, from []place, first bool) []place {
	if first && legs[0].spread && len(from) > 1 {
		// The first match lies within the first place that has any.
		start := slices.IndexFunc(from, func(at place) bool { return len(setOut(c, legs, []place{at}, true)) > 0 })
		if start < 0 {
			return nil
		}
		end := start + 1
		for end < len(from) && from[start].holds(from[end]) {
			end++
		}
		from = from[start:end]
	}
	return travel(c, legs[1:], legs[0].fromAll(c, from, first && len(legs) == 1), first)
}

func (l *leg) fromAll(c scope, from []place, first bool) []place {
	overlap := l.axis.sideways() && l.counted == nil
	if len(from) == 1 || overlap && l.axis == precedingAxis {
		return l.from(c, from[len(from)-1], first)
	}
	var all []place
	seen := map[place]bool{}
	for _, at := range from {
		found := l.from(c, at, first)
		for i := range found {
			if l.axis.backward() {
				i = len(found) - 1 - i
			}
			if !seen[found[i]] {
				all = append(all, found[i])
				if l.axis > childAxis { // the others never reach a node twice
					seen[found[i]] = true
				}
			} else if overlap {
				break // all that lie further have been seen too
			}
		}
	}
	return c.sort(all)
}

func (l *leg) from(c scope, at place, first bool) []place {
	most := 0
	if l.counted != nil {
		most = l.counted[0].most
	} else if first && !l.axis.backward() {
		most = 1
	}
	var found []place
	switch known := c.legs[l]; {
	case l.group != nil:
		c.at = at
		found = l.group.follow(c, most == 1)
	case known != nil && known.walked > patience && at.attr == 0 && at.tree.Parent != nil:
		found = l.lookUp(c, at, most)
	default:
		found = l.walk(c, at, most)
	}
	for _, p := range l.counted {
		found = p.filter(c, found, l.axis.backward())
	}
	return found
}

// walk returns what the leg admits and its own predicates pass: if most is not
// zero, the nearest so many.
func (l *leg) walk(c scope, from place, most int) (found []place) {
	walked := 0
	l.axis.walk(from, func(at place) bool {
		if walked++; !l.admits(at) {
			return true
		}
		c.at = at
		for _, p := range l.own {
			if !p.test(c) {
				return true
			}
		}
		found = append(found, at)
		return len(found) != most
	})
	if walked > longWalk && l.axis.sideways() && !l.rooted {
		c.of(l).walked += walked
	}
	if l.axis.backward() {
		slices.Reverse(found)
	}
	return found
}
