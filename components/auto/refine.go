package auto

import (
	"fmt"
	"slices"
	"strings"
)

// compounds returns the ways to name e by itself.
func compounds(e *element, combinator string) (all []compound) {
	own := e.ownSteps()
	for _, s := range own {
		if s.isTag || s.css[0] != '[' || strings.HasPrefix(s.css, "[class") {
			all = append(all, compound{[]step{s}, combinator, e})
		}
		if !s.isTag && s.css[0] != '#' {
			all = append(all, compound{[]step{own[0], s}, combinator, e})
		}
	}
	return all
}

// refinements returns the selectors that are one step narrower.
func (g goal) refinements(from choice) (all []chain) {
	c := from.chain
	top := c[len(c)-1]
	if top.example == nil {
		return nil // it starts from the block
	}
	prepend := func(part compound) { all = append(all, append(slices.Clip(c), part)) }
	if from.loss > 0 {
		for _, s := range g.qualifiers(from) {
			if !top.has(s) {
				narrower := slices.Clone(c)
				narrower[len(c)-1].steps = append(slices.Clip(top.steps), s)
				all = append(all, narrower)
			}
		}
		all = append(all, g.exclusions(from)...)
	}
	if before := top.example.prev; before != nil && !g.isBeforeStretch(before) && !top.example.is("th", "dt") && g.canLabel(before) && (!g.isList || len(c) == 1) {
		if caption, ok := captionStep(before); ok {
			prepend(compound{[]step{before.ownSteps()[0], caption}, " + ", before})
		}
	}
	if g.isList && len(c) == 1 && from.loss > 0 && top.example.tag == "p" {
		for _, label := range g.labelsOver(top.example, len(from.matches)) {
			prepend(label)
		}
	}
	up := top.example.parent
	for far := 0; far < maxAnchors && up.parent != nil; far++ {
		if g.isScope(up) {
			if far == 0 {
				prepend(g.scope())
			}
			break
		}
		for _, part := range append(compounds(up, " "), g.laterParts(up, " ")...) {
			prepend(part)
			if far == 0 {
				part.combinator = " > "
				prepend(part)
			}
		}
		if far < 3 {
			for _, label := range g.labelsOver(up, len(from.matches)) {
				all = append(all, append(slices.Clip(c), compound{up.ownSteps()[:1], " ", up}, label))
			}
		}
		if from.loss > 0 && (up.nth > 1 || up.next != nil) && g.canCount(up) {
			prepend(compound{[]step{up.ownSteps()[0], positionStep(up)}, " ", up})
		}
		up = up.parent
	}
	return all
}

// exclusions returns the selectors that leave out one of the first few wrong matches: by
// its name or, if it is a stray at an end of a list, by where it leads or what it says.
func (g goal) exclusions(from choice) (all []chain) {
	isWrong := g.inTheWay
	if isWrong == nil {
		isWrong = g.unwanted
	}
	if isWrong == nil {
		return nil
	}
	wrong := slices.DeleteFunc(slices.Clone(from.matches), func(e *element) bool { return !isWrong(e) })
	var tests []step
	for _, e := range wrong[:min(len(wrong), maxExcluding)] {
		// A long way down to whatever is not named would also take the adverts of a later page.
		if len(from.chain) == 1 || g.inTheWay != nil {
			for _, s := range e.ownSteps()[1:] {
				tests = withStep(tests, s)
			}
		}
		if s, ok := strayStep(e); ok && g.blocks == nil {
			tests = withStep(tests, s)
		}
	}
	for _, s := range tests {
		if !s.test(g.example) {
			all = append(all, from.chain.with(notStep(s)))
		}
	}
	return all
}

// scope is the start of a selector for a child of the block.
func (g goal) scope() compound {
	return compound{steps: []step{{cost: 1, test: g.isScope}}, combinator: " > "}
}

// isScope reports whether e is one of the blocks, or the parent of what one holds.
func (g goal) isScope(e *element) bool {
	return slices.ContainsFunc(g.blocks, func(block *element) bool { return block == e || block.isStretch && block.parent == e })
}

// qualifiers returns further tests for the leftmost element of a selector.
func (g goal) qualifiers(from choice) []step {
	top := from.chain[len(from.chain)-1]
	steps := slices.Clone(top.example.ownSteps()[1:])
	if top.steps[0].isTag && g.canCount(top.example) {
		if g.blocks != nil && isOneOfLikeValues(top.example) {
			steps = append(steps, exactPositionStep(top.example))
		}
		steps = append(steps, positionStep(top.example))
	}
	if isPart := !g.canCount(top.example); isPart || g.blocks != nil && top.example.tag == "p" {
		steps = append(steps, textSteps(top.example, isPart)...)
	}
	if caption, ok := captionStep(top.example); ok && g.byCaption && top.example == g.example {
		steps = append(steps, caption)
	}
	if label := top.example.attr("aria-label"); g.byCaption && top.example == g.example && isPlainWord(label) {
		steps = append(steps, step{css: fmt.Sprintf("[aria-label=%q]", label), name: label, cost: costName, test: attrIs("aria-label", label)})
	}
	for _, hint := range g.hints {
		if hint.test(top.example) {
			steps = append(steps, hint)
		}
	}
	if g.blocks == nil && g.unwanted == nil && !g.isList {
		steps = append(steps, ownLabelSteps(top.example)...)
	}
	if g.unwanted != nil && len(from.chain) == 1 {
		steps = append(steps, contentSteps(g.example)...)
	}
	return steps
}

// contentSteps returns the tests for some of what an element holds.
func contentSteps(e *element) (steps []step) {
	inside := slices.DeleteFunc(slices.Clone(e.firstElements()[1:]), func(d *element) bool { return d.size()+d.images == 0 })
	for _, inner := range inside[:min(len(inside), 24)] {
		for _, s := range inner.ownSteps()[:min(len(inner.ownSteps()), 2)] {
			steps = withStep(steps, hasStep(e, inner, s))
		}
	}
	return steps
}

// withStep adds a test to a list, unless that has it.
func withStep(steps []step, s step) []step {
	if slices.ContainsFunc(steps, func(known step) bool { return known.css == s.css }) {
		return steps
	}
	return append(steps, s)
}
