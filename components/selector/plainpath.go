package selector

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/lazy"
)

// plainPlan returns the plan for a valid XPath expression that is a plain path
// or a union of them, and nil for any other. A plain path goes only down, or to
// following siblings.
func plainPlan(text string) *plan {
	p := &plan{}
	for _, path := range pieceOf(text, XPath).split("|") {
		chain, out, ok := plainChain(path)
		if !ok || !p.add(chain, out) {
			return nil
		}
	}
	return p
}

var (
	plainStep = lazy.Regexp(`^(following-sibling::)?(\*|text\(\)|[a-zA-Z][\w.-]*(?::[a-zA-Z][\w.-]*)?)((?:\[_+\])*)$`)
	plainAttr = lazy.Regexp(`^@[a-zA-Z][\w-]*(:[a-zA-Z][\w-]*)?$`)
)

func plainChain(path piece) (chain []step, out output, ok bool) {
	parts := path.split("/")
	if parts[0].text == "" || parts[0].text == "." {
		parts = parts[1:]
	}
	how := child
	for i, part := range parts {
		last := i == len(parts)-1
		if part.text == "" && !last {
			how = descendant
			continue
		}
		if last && how == child && plainAttr().MatchString(part.text) {
			return chain, output{attr: part.text[1:]}, true
		}
		m := plainStep().FindStringSubmatch(part.masked)
		if m == nil || !strings.HasPrefix(part.text, m[1]+m[2]) || m[1] != "" && how == descendant || m[2] == "text()" && !last {
			return nil, out, false
		}
		s := step{relation: how, text: m[2] == "text()"}
		if m[1] != "" {
			s.relation = laterSibling
		}
		if !s.text && m[2] != "*" {
			s.name = m[2]
		}
		for _, predicate := range part.from(len(m[1]) + len(m[2])).split("[")[1:] {
			if !s.addPredicate(strings.TrimSpace(strings.TrimSuffix(predicate.text, "]"))) {
				return nil, out, false
			}
		}
		chain, how = append(chain, s), child
	}
	return chain, out, true
}

// addPredicate reports whether the step can take one more predicate.
func (s *step) addPredicate(text string) bool {
	positioned := s.position != nil || s.nearest || s.after != nil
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

var (
	index        = lazy.Regexp(`^(\d{1,9}|last\(\)\s*-\s*\d{1,9})$`)
	positionTest = lazy.Regexp(`^position\(\)\s*(?:mod\s+([1-9]\d{0,8})\s*)?([<>!]?=|[<>])\s*(?:(\d{1,9})|last\(\)(?:\s*-\s*(\d{1,9}))?)$`)
	disjunction  = lazy.Regexp(`\bor\b`)
)

// addPositions takes an index, or tests of position() and of the node that are
// joined by "and".
func (s *step) addPositions(text string) bool {
	if index().MatchString(text) {
		s.limit, _ = strconv.Atoi(text)
		text = "position()=" + text
	}
	whole := pieceOf(text, XPath)
	for _, term := range whole.split(" and ") {
		m := positionTest().FindStringSubmatch(term.text)
		if m == nil {
			t := s.nodeTest(term.text)
			if t == nil || disjunction().MatchString(whole.masked) {
				return false
			}
			s.after = append(s.after, t)
			continue
		}
		mod, _ := strconv.Atoi(m[1])
		n, _ := strconv.Atoi(m[3] + m[4])
		op, fromEnd := m[2], m[3] == ""
		less, more, equal := op[0] == '<' || op == "!=", op[0] == '>' || op == "!=", op != "!=" && strings.HasSuffix(op, "=")
		s.needsSize = s.needsSize || fromEnd
		s.addPosition(func(i, of int) bool {
			want := n
			if fromEnd {
				want = of - n
			}
			if mod > 0 {
				i %= mod
			}
			return less && i < want || more && i > want || equal && i == want
		})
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
