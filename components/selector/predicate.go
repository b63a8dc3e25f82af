package selector

import "github.com/antchfx/xpath"

// A predicate keeps the nodes that pass its test, or else a range of positions.
type predicate struct {
	test   func(evalContext) bool
	window *positionTest
}

func (p predicate) filter(c evalContext, nodes []xpathNode, backward bool) (kept []xpathNode) {
	c.size = len(nodes)
	if p.window != nil {
		first, last := p.window.bounds(c.size)
		if backward {
			first, last = c.size+1-last, c.size+1-first
		}
		first, last = max(first, 1), min(last, c.size)
		if first > last {
			return nil
		}
		return nodes[first-1 : last]
	}
	for i, at := range nodes {
		c.node, c.position = at, i+1
		if backward {
			c.position = c.size - i
		}
		if p.test(c) {
			kept = append(kept, at)
		}
	}
	return kept
}

func compilePredicate(text string) (predicate, dependencies, error) {
	if t, ok := readPositionTest(text); ok && t.isRange() {
		return predicate{window: &t}, dependencies{position: true}, nil
	}
	f, err := compileFormula(pieceOf(text, XPath))
	if err != nil {
		return predicate{}, dependencies{}, err
	}
	sample, _ := f.sample() // a fault will recur in the search
	if _, isNumber := sample.(float64); isNumber {
		position, _ := f.operand(pieceOf("position()", XPath), true)
		f.text = position + " = (" + f.text + ")"
	}
	// Selecting, unlike evaluating, works on a copy of the expression.
	expr, err := xpath.Compile("self::node()[boolean(" + f.text + ")]")
	common := commonTest(pieceOf(text, XPath))
	test := func(c evalContext) bool {
		if common != nil && c.node.attr == 0 {
			return common(c.node.tree)
		}
		return expr.Select(f.navigator(c)).MoveNext()
	}
	return predicate{test: test}, f.needs, err
}
