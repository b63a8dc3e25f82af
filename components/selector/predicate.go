package selector

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/antchfx/xpath"
)

// A predicate keeps the nodes that pass its test, or else a range of positions.
type predicate struct {
	test   func(scope) bool
	window func(size int) (first, last int)
	most   int // if not zero, no later position passes
}

func (p predicate) filter(c scope, places []place, backward bool) (kept []place) {
	c.size = len(places)
	if p.window != nil {
		first, last := p.window(c.size)
		if backward {
			first, last = c.size+1-last, c.size+1-first
		}
		if first, last = max(first, 1), min(last, c.size); first > last {
			return nil
		}
		return places[first-1 : last]
	}
	for i, at := range places {
		if c.at, c.position = at, i+1; backward {
			c.position = c.size - i
		}
		if p.test(c) {
			kept = append(kept, at)
		}
	}
	return kept
}

var windowSyntax = lazyRegexp(`^(?:position\(\)\s*([<>]=?|=)\s*)?(?:(\d{1,9})|last\(\)(?:\s*-\s*(\d{1,9}))?)$`)

func compilePredicate(text string) (predicate, reach, error) {
	if m := windowSyntax().FindStringSubmatch(text); m != nil {
		n, _ := strconv.Atoi(m[2] + m[3])
		return window(m[1], n, m[2] == ""), reach{position: true}, nil
	}
	var r reach
	t, err := r.condition(pieceOf(text, XPath), true)
	return predicate{test: t}, r, err
}

// window returns the predicate that compares a position with n, or with the
// last position less n.
func window(op string, n int, fromEnd bool) predicate {
	p := predicate{window: func(size int) (first, last int) {
		at := n
		if fromEnd {
			at = size - n
		}
		switch op {
		case "<":
			return 1, at - 1
		case "<=":
			return 1, at
		case ">":
			return at + 1, size
		case ">=":
			return at, size
		}
		return at, at
	}}
	if !fromEnd && !strings.HasPrefix(op, ">") {
		p.most = n
	}
	return p
}

// condition compiles a test, and adds to r. A number is a position if it is the
// whole predicate. The commonest forms do without the library, which is slower.
func (r *reach) condition(p piece, whole bool) (func(scope) bool, error) {
	for _, op := range []string{"or", "and"} {
		if left, right, ok := cutOperator(p, op); ok {
			a, errA := r.condition(left, false)
			b, errB := r.condition(right, false)
			if op == "or" {
				return func(c scope) bool { return a(c) || b(c) }, cmp.Or(errA, errB)
			}
			return func(c scope) bool { return a(c) && b(c) }, cmp.Or(errA, errB)
		}
	}
	if name, args, _ := cutCall(p); name == "not" && !strings.Contains(args.shape, ",") {
		holds, err := r.condition(args, false)
		return func(c scope) bool { return !holds(c) }, err
	}
	if t := attrTest(p.text); t != nil {
		ofAttribute := t(emptyPage()) // which has no attributes either
		return func(c scope) bool { return c.at.attr == 0 && t(c.at.tree) || c.at.attr > 0 && ofAttribute }, nil
	}
	if isUnion(p) {
		u, err := r.union(p)
		return func(c scope) bool { return len(u.follow(c, true)) > 0 }, err
	}
	if holds := r.textCondition(p); holds != nil {
		return holds, nil
	}
	return r.byLibrary(p, whole)
}

// cutOperator splits p at its first op.
func cutOperator(p piece, op string) (left, right piece, ok bool) {
	for right = p; right.text != ""; {
		m := operandSyntax().FindStringSubmatchIndex(right.shape)
		if m == nil {
			break
		}
		if right.text[m[8]:m[9]] == op {
			return p.slice(0, len(p.text)-len(right.text)+m[8]).trim(), right.from(m[1]).trim(), true
		}
		right = right.from(m[1])
	}
	return p, right, false
}

func (r *reach) byLibrary(p piece, whole bool) (func(scope) bool, error) {
	f, err := compileFormula(p)
	if err != nil {
		return nil, err
	}
	sample, _ := f.sample() // a fault will recur in the search
	if _, isNumber := sample.(float64); isNumber && whole {
		position, _ := f.operand(pieceOf("position()", XPath), true)
		f.text = position + " = (" + f.text + ")"
	}
	r.add(f.reach)
	// Selecting, unlike evaluating, works on a copy of the expression.
	expr, err := xpath.Compile("self::node()[boolean(" + f.text + ")]")
	return func(c scope) bool { return expr.Select(f.navigate(c)).MoveNext() }, err
}
