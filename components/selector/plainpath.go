package selector

import (
	"strconv"
	"strings"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// plainPlan returns the plan for a valid XPath expression that is a plain path
// or a union of them, and nil for any other. A plain path goes only down, or to
// following siblings. The library would give the same nodes, but out of order,
// at ten times the cost, and in time quadratic in the number of siblings.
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
	plainStep = lazyRegexp(`^(following-sibling::)?(\*|text\(\)|[a-zA-Z][\w.-]*(?::[a-zA-Z][\w.-]*)?)((?:\[_+\])*)$`)
	plainAttr = lazyRegexp(`^@[a-zA-Z][\w-]*$`)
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
		m := plainStep().FindStringSubmatch(part.shape)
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

var positionTest = lazyRegexp(`^(?:position\(\)\s*([<>]?=?)\s*)?(\d{1,9})$`)

// addPredicate reports whether the step can take one more predicate.
func (s *step) addPredicate(text string) bool {
	placed := s.position != nil || s.nearest || s.after != nil
	if m := positionTest().FindStringSubmatch(text); m != nil {
		op := m[1]
		want, _ := strconv.Atoi(m[2])
		if s.relation == laterSibling {
			s.nearest = true
			return !placed && text == "1"
		}
		less, more := strings.Contains(op, "<"), strings.Contains(op, ">")
		equal := op == "" || strings.Contains(op, "=")
		s.position = func(i int) bool { return less && i < want || more && i > want || equal && i == want }
		return !placed
	}
	if text == "last()" {
		peer := *s
		s.after = []test{peer.isLast}
		return !placed
	}
	t := attrTest(text)
	if t == nil {
		t = libraryTest(text)
	}
	if placed {
		s.after = append(s.after, t)
	} else {
		s.before = append(s.before, t)
	}
	return t != nil
}

// isLast reports whether no later sibling of n passes the step's name and before.
func (s *step) isLast(n *html.Node) bool {
	for n = n.NextSibling; n != nil; n = n.NextSibling {
		if (n.Type == html.ElementNode || n.Type == html.TextNode) && s.names(n) && passes(s.before, n) {
			return false
		}
	}
	return true
}

var (
	attrEquals   = lazyRegexp(`^@([a-zA-Z][\w-]*)(?:\s*=\s*('[^']*'|"[^"]*"))?$`)
	attrContains = lazyRegexp(`^(contains|starts-with)\(\s*@([a-zA-Z][\w-]*)\s*,\s*('[^']*'|"[^"]*")\s*\)$`)
)

// attrTest returns the test for the commonest predicates, or nil.
func attrTest(text string) test {
	if m := attrEquals().FindStringSubmatch(text); m != nil {
		name, quoted := m[1], m[2]
		return func(n *html.Node) bool {
			value, ok := attr(n, name)
			return ok && (quoted == "" || value == quoted[1:len(quoted)-1])
		}
	}
	m := attrContains().FindStringSubmatch(text)
	if m == nil {
		return nil
	}
	has, name, want := strings.Contains, m[2], m[3][1:len(m[3])-1]
	if m[1] == "starts-with" {
		has = strings.HasPrefix
	}
	return func(n *html.Node) bool {
		value, _ := attr(n, name)
		return has(value, want)
	}
}

var (
	literal      = lazyRegexp(`'[^']*'|"[^"]*"`)
	needsContext = lazyRegexp(`\b(position|last)\s*\(|(^|[^\w\]).*/])/`)
)

// libraryTest returns the test for a predicate that depends on nothing but its
// node, and nil for one that asks for a position or for the top of the page.
func libraryTest(text string) test {
	if needsContext().MatchString(literal().ReplaceAllString(text, "''")) {
		return nil
	}
	sample, err := evaluate(text, emptyPage())
	if _, isPosition := sample.(float64); isPosition || err != nil {
		return nil
	}
	expr, err := xpath.Compile("self::node()[boolean(" + text + ")]")
	if err != nil {
		return nil
	}
	return func(n *html.Node) bool { return expr.Select(navigate(n)).MoveNext() }
}
