package selector

import (
	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/lazy"
)

// plainPlan returns the plan for paths that are all plain, and else nil. A plain
// path goes down, and from there only down or to following siblings.
func plainPlan(paths []writtenPath) *plan {
	p := &plan{}
	for _, path := range paths {
		chain, out, ok := plainChain(path.steps)
		if !ok || !p.add(chain, out) {
			return nil
		}
	}
	return p
}

var plainName = lazy.Regexp(`^[a-zA-Z][\w.-]*(:[a-zA-Z][\w.-]*)?$`)

func plainChain(written []writtenStep) (chain []step, out output, ok bool) {
	for i, w := range written {
		last := i == len(written)-1
		var s step
		switch {
		case plainName().MatchString(w.nodeTest):
			s.name = w.nodeTest
		case w.nodeTest == "text()" && last:
			s.text = true
		case w.nodeTest != "*":
			return nil, out, false
		}
		switch {
		case w.axis == childAxis && w.deep:
			s.relation = descendant
		case w.deep:
			return nil, out, false
		case w.axis == childAxis:
			s.relation = child
		case w.axis == followingSiblingAxis && i > 0:
			s.relation = laterSibling
		default:
			return chain, output{attr: s.name}, w.axis == attributeAxis && last && s.name != "" && w.predicates == nil
		}
		for _, predicate := range w.predicates {
			if !s.addPredicate(predicate) {
				return nil, out, false
			}
		}
		chain = append(chain, s)
	}
	return chain, out, true
}

// addPredicate reports whether the step can take one more predicate.
func (s *step) addPredicate(text string) bool {
	positioned := s.positions != nil || s.nearest || s.after != nil
	switch t := s.nodeTest(text); {
	case t != nil && positioned:
		s.after = append(s.after, t)
	case t != nil:
		s.before = append(s.before, t)
	case positioned:
		return false
	case text == "last()":
		peer := *s
		s.reads |= siblings
		s.after = []test{func(n *html.Node) bool { return peer.countAfter(n, 1) == 0 }}
	case s.relation == laterSibling:
		s.nearest = true
		return text == "1"
	default:
		return s.addPositions(text)
	}
	return true
}

var disjunction = lazy.Regexp(`\bor\b`)

// addPositions takes an index, or tests of position() and of the node that are
// joined by "and".
func (s *step) addPositions(text string) bool {
	whole := pieceOf(text, XPath)
	terms := whole.split(" and ")
	for _, term := range terms {
		if t, ok := readPositionTest(term.text); ok && (t.op != "" || len(terms) == 1) {
			s.positions = append(s.positions, t)
			s.needsSize = s.needsSize || t.fromEnd
			s.limit = max(s.limit, t.limit())
			continue
		}
		t := s.nodeTest(term.text)
		if t == nil || disjunction().MatchString(whole.masked) {
			return false
		}
		s.after = append(s.after, t)
	}
	return true
}

var attrPredicate = lazy.Regexp(`^(?:(?:contains|starts-with)\(\s*)?@[\w-]+\s*(?:[=,]\s*` + literalShape + `\s*\)?)?$`)

var quotedWord = lazy.Regexp(`["']([\w-]+)`)

// nodeTest returns the test for a predicate that the step is to take, or nil.
func (s *step) nodeTest(text string) test {
	t := commonTest(pieceOf(text, XPath))
	if t != nil && attrPredicate().MatchString(text) {
		if m := quotedWord().FindStringSubmatch(text); m != nil {
			s.words = append(s.words, m[1])
		}
		return t
	}
	if t == nil {
		t = libraryTest(text)
	}
	if t != nil {
		s.reads |= content
	}
	return t
}
