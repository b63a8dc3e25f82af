package auto

import (
	"cmp"
	"slices"
)

// A goal says what a selector is wanted for.
type goal struct {
	example *element   // one element that it must match
	pool    []*element // all that it could match, in document order
	// blocks, if there are any, are what the selector is applied to.
	blocks []*element
	// loss says how far matches are from those wanted, on the scale of the
	// steps' costs. It is 0 for exactly those.
	loss func(matches []*element) int
	// unwanted, if set, picks out the matches that are worth excluding by name.
	unwanted func(*element) bool
	// inTheWay does so where only first matches count: for siblings before a wanted one.
	inTheWay func(*element) bool
	// hints are further tests that may tell the example from its like.
	hints []step
	// required, if set, is a test that the selector ends in whether this page needs it or not.
	required *step
	// byCaption lets the selector quote the example's own text.
	byCaption bool
	// isList says that all the matches are read, and that other pages have more or fewer.
	isList bool
	// name, if set, is what the user calls the value. Markup that says the same is likelier meant.
	name string
}

// A choice is a selector, with how well it meets a goal.
type choice struct {
	chain   chain
	matches []*element
	cost    int
	loss    int
}

func (c choice) total() int { return c.cost + c.loss }

const (
	beamWidth    = 5  // selectors that are refined further in each round
	maxRounds    = 7  // and so the most steps in a selector
	maxAnchors   = 14 // ancestors that the next step may name
	costVague    = 12 // of a selector that any new link or box would match
	costUnnamed  = 6  // of a selector that does not have the field's name in it
	maxExcluding = 3  // unwanted matches that are looked at for a name to exclude
)

// choose returns the selector with the least cost and loss. It starts from the
// example's own tag and names, and narrows the best few selectors a step at a time.
func choose(g goal) choice {
	if required := g.required; required != nil {
		g.required, g.pool = nil, slices.DeleteFunc(slices.Clone(g.pool), func(e *element) bool { return !required.test(e) })
		best := choose(g)
		best.chain = best.chain.with(*required)
		return best
	}
	var round []choice
	for _, c := range append(compounds(g.example, ""), g.laterParts(g.example, "")...) {
		round = append(round, g.try(chain{c}, g.pool))
	}
	best := round[0]
	for range maxRounds {
		slices.SortStableFunc(round, func(a, b choice) int { return cmp.Or(a.total()-b.total(), len(a.chain)-len(b.chain)) })
		if len(round) > 0 && round[0].total() < best.total() {
			best = round[0]
		}
		var next []choice
		for _, from := range distinct(round) {
			for _, narrower := range g.refinements(from) {
				if narrower.cost() >= best.total() {
					continue
				}
				c := g.try(narrower, from.matches)
				if len(c.matches) < len(from.matches) || c.cost < from.cost || narrower.climbs(from) {
					next = append(next, c)
				}
			}
		}
		round = next
	}
	if best.loss > 0 {
		if counted := g.try(g.byPosition(), g.pool); counted.total() < best.total() {
			return counted
		}
	}
	return best
}

// climbs reports whether c only adds the parent's tag to a selector that is
// still wrong. That may exclude nothing, but lets the next step do so.
func (c chain) climbs(from choice) bool {
	last := c[len(c)-1]
	return from.loss > 0 && len(c) > len(from.chain) && last.combinator == " > " && len(last.steps) == 1 && last.steps[0].isTag
}

// distinct returns the first few choices that differ in what they match or in
// where they could go on from.
func distinct(sorted []choice) (kept []choice) {
	for _, c := range sorted {
		same := func(k choice) bool {
			return len(k.matches) == len(c.matches) && k.loss == c.loss && k.chain[len(k.chain)-1].example == c.chain[len(c.chain)-1].example
		}
		if len(kept) < beamWidth && !slices.ContainsFunc(kept, same) {
			kept = append(kept, c)
		}
	}
	return kept
}

func (g goal) try(c chain, among []*element) choice {
	result := choice{chain: c, cost: c.cost()}
	for _, e := range among {
		if c.matches(e) {
			result.matches = append(result.matches, e)
		}
	}
	switch {
	case !c.isVague():
	case g.blocks == nil:
		result.cost += costVague
	default:
		result.cost += costVague * 2 / 3 // a block has less room for a stray match
	}
	if g.name != "" && !c.some(func(s step) bool { return isNamed(s.name, g.name) }) {
		result.cost += costUnnamed
		if g.isList {
			result.cost += costUnnamed / 2 // other pages may have further lists
		}
	}
	// A bare box is told apart from those around and in it only by luck.
	if len(c) > 1 && len(c[0].steps) == 1 && c[0].example.is("div", "span") && c[0].steps[0].isTag && c[1].combinator == " " {
		result.cost += costTag
	}
	result.loss = g.loss(result.matches)
	return result
}

// byPosition spells out the way down to the example, and counts siblings
// wherever that brings the matches nearer to the goal.
func (g goal) byPosition() chain {
	var c chain
	combinator := ""
	for e := g.example; e.parent != nil; e = e.parent {
		if g.isScope(e) {
			c = append(c, g.scope())
			break
		}
		c = append(c, compound{e.ownSteps()[:1:1], combinator, e})
		combinator = " > "
		if len(c) == 30 { // a selector has at most 64 parts
			break
		}
	}
	best := g.try(c, g.pool)
	for i := len(c) - 1; i >= 0 && best.loss > 0; i-- {
		if c[i].example == nil || !g.canCount(c[i].example) {
			continue
		}
		counted := slices.Clone(best.chain)
		counted[i].steps = append(counted[i].steps, positionStep(c[i].example))
		if result := g.try(counted, best.matches); result.loss < best.loss {
			best = result
		}
	}
	for len(best.chain) > 1 && g.try(best.chain[:len(best.chain)-1], g.pool).loss <= best.loss {
		best.chain = best.chain[:len(best.chain)-1]
	}
	return best.chain
}

// within returns the elements that a selector could match in blocks, or on the
// whole page if there are none.
func (d *document) within(blocks []*element) (pool []*element) {
	if blocks == nil {
		return d.elements[1:]
	}
	for _, block := range blocks {
		pool = append(pool, block.descendants()...)
	}
	return pool
}

// chooseAll returns a selector for a set of elements, and for nothing else in
// the blocks or, if there are none, on the page.
func chooseAll(blocks, wanted []*element, hints ...step) choice {
	const atEachEnd = 50 // of a long list, only the two ends are tried
	doc := wanted[0].doc
	isWanted := make([]bool, len(doc.elements))
	for _, e := range wanted {
		isWanted[e.index] = true
	}
	g := goal{blocks: blocks, pool: doc.within(blocks), example: wanted[min(len(wanted), atEachEnd)/2], hints: hints}
	tried := min(len(wanted), 2*atEachEnd)
	if tried < len(wanted) {
		from, to := wanted[atEachEnd].index, wanted[len(wanted)-atEachEnd].index
		g.pool = slices.DeleteFunc(slices.Clone(g.pool), func(e *element) bool { return from <= e.index && e.index < to })
	}
	if blocks == nil {
		g.required = dataRowStep(wanted)
	}
	g.unwanted = func(e *element) bool { return !isWanted[e.index] }
	g.loss = func(matches []*element) int {
		extra := count(matches, g.unwanted)
		missed := tried - (len(matches) - extra)
		return 25*min(extra, 1) + 60*min(missed, 1) + 400*missed/tried + 400*extra/(tried+extra)
	}
	return choose(g)
}

// chooseFirst returns a selector whose first match in each block is the wanted
// element, and which has none where that is nil.
func chooseFirst(blocks, wanted []*element, hints ...step) choice {
	g := goal{blocks: blocks, pool: blocks[0].doc.within(blocks), example: typical(wanted), hints: hints}
	g.inTheWay = func(e *element) bool { return e.next != nil && slices.Contains(wanted, e.next) }
	if areCurrentPrices(wanted) {
		g.required = &notStruckStep
	}
	g.loss = func(matches []*element) int {
		wrong, several := 0, 0
		for i, block := range blocks {
			inside := 0
			for inside < len(matches) && block.holds(matches[inside]) {
				inside++
			}
			switch {
			case inside == 0 && wanted[i] != nil, inside > 0 && wanted[i] == nil:
				wrong += 2
			case inside > 0 && matches[0] != wanted[i]:
				wrong += 3
			case inside > 1:
				several = 8 // the first of several is right by luck
			}
			matches = matches[inside:]
		}
		return several + 20*min(wrong, 1) + 100*wrong/len(blocks)
	}
	return choose(g)
}

// typical returns an element of the commonest depth and tag in a list, which may have nils.
func typical(list []*element) (best *element) {
	most := 0
	for _, e := range list {
		if e == nil {
			continue
		}
		if n := count(list, func(o *element) bool { return o != nil && o.depth == e.depth && o.tag == e.tag }); n > most {
			best, most = e, n
		}
	}
	return best
}

// firstIn returns the first match within a block, or nil.
func (c choice) firstIn(block *element) *element {
	if i := slices.IndexFunc(c.matches, block.holds); i >= 0 {
		return c.matches[i]
	}
	return nil
}
