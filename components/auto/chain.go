package auto

import (
	"cmp"
	"slices"
	"strings"
)

// A compound is the steps that one element of a selector passes.
type compound struct {
	steps      []step
	combinator string   // between it and the compound to its right
	example    *element // that it was made from
}

func (c compound) passes(e *element) bool {
	for _, s := range c.steps {
		if !s.test(e) {
			return false
		}
	}
	return true
}

func (c compound) has(s step) bool {
	return slices.ContainsFunc(c.steps, func(own step) bool { return own.css == s.css })
}

// A chain is a CSS selector, with its compounds from right to left.
type chain []compound

func (c chain) String() string {
	var b strings.Builder
	for _, part := range slices.Backward(c) {
		for _, s := range part.steps {
			b.WriteString(s.css)
		}
		b.WriteString(part.combinator)
	}
	return strings.TrimSpace(b.String())
}

// with returns the selector with one more test for the element that it ends at.
func (c chain) with(s step) chain {
	c = slices.Clone(c)
	c[0].steps = append(slices.Clip(c[0].steps), s)
	return c
}

func (c chain) matches(e *element) bool {
	matched, _ := c.match(e)
	return matched
}

// match also reports whether no ancestor of e could match either, which keeps
// the search from trying each of them again.
func (c chain) match(e *element) (matched, hopeless bool) {
	if e == nil || !c[0].passes(e) {
		return false, false
	}
	if len(c) == 1 {
		return true, false
	}
	rest := c[1:]
	switch rest[0].combinator {
	case " > ":
		return rest.match(e.parent)
	case " + ":
		return rest.match(e.prev)
	case " ~ ":
		for before := e.prev; before != nil && !matched; before = before.prev {
			matched, _ = rest.match(before)
		}
		return matched, false
	}
	for up := e.parent; up != nil; up = up.parent {
		if matched, hopeless = rest.match(up); matched || hopeless {
			return matched, hopeless
		}
	}
	return false, true
}

// name returns what the selector calls its match, or "".
func (c chain) name() string {
	var name, tag string
	for _, part := range c {
		for _, s := range slices.Backward(part.steps) {
			if s.isTag && s.name != "title" {
				tag = cmp.Or(tag, s.name)
			} else {
				name = cmp.Or(name, s.name)
			}
		}
	}
	return cmp.Or(name, tag)
}

func (c chain) some(test func(step) bool) bool {
	return slices.ContainsFunc(c, func(part compound) bool { return slices.ContainsFunc(part.steps, test) })
}

func (c chain) isPositional() bool {
	return c.some(func(s step) bool { return s.cost == costPositional })
}

// quotes reports whether the selector picks its match by what that says.
func (c chain) quotes() bool {
	return slices.ContainsFunc(c[0].steps, func(s step) bool { return strings.HasPrefix(s.css, ":contains") })
}

// isVague reports whether nothing in the selector says what it is after.
func (c chain) isVague() bool {
	return !c.some(func(s step) bool { return s.cost <= costTag && s.name != "" })
}

// isBarePath reports whether the selector is a way down through tags, with no name on it.
func (c chain) isBarePath() bool {
	return len(c) > 2 && !c.some(func(s step) bool { return !s.isTag && s.name != "" })
}

func (c chain) cost() (sum int) {
	for at, part := range c {
		for i, s := range part.steps {
			if s.cost == costPositional && (at+1 == len(c) || c[at+1].combinator != " > ") {
				sum += 3 // a place means little unless it is said among whose children
			}
			if i == 0 && s.isTag && len(part.steps) > 1 && part.steps[1].cost < costPositional {
				sum++ // the steps after it carry the meaning
			} else {
				sum += s.cost
			}
		}
	}
	return sum
}
