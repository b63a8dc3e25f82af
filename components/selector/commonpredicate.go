package selector

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/lazy"
)

// The commonest XPath predicates are compiled here, since the library takes
// several times as long over each node.

const (
	classListShape = `concat\(\s*' '\s*,\s*normalize-space\(@class\)\s*,\s*' '\s*\)`
	valueShape     = `(@?[a-zA-Z][\w-]*|text\(\)|\.|normalize-space\(\.?\)|` + classListShape + `)`
	literalShape   = `('[^']*'|"[^"]*")`
)

var (
	equalsSyntax   = lazy.Regexp(`^` + valueShape + `\s*=\s*` + literalShape + `$`)
	containsSyntax = lazy.Regexp(`^(contains|starts-with)\(\s*` + valueShape + `\s*,\s*` + literalShape + `\s*\)$`)
)

// commonTest returns the test for a common predicate, or nil.
func commonTest(p piece) test {
	for _, op := range []string{" or ", " and "} {
		if terms := p.split(op); len(terms) > 1 {
			return joinTests(terms, op == " or ")
		}
	}
	if name, args, _ := cutCall(p); name == "not" {
		if t := commonTest(args); t != nil {
			return func(n *html.Node) bool { return !t(n) }
		}
	}
	if isUnion(p) {
		return existsTest(p)
	}
	if m := equalsSyntax().FindStringSubmatch(p.text); m != nil {
		source, want := m[1], m[2][1:len(m[2])-1]
		return func(n *html.Node) bool {
			return anyValue(n, source, func(value string) bool { return value == want })
		}
	}
	m := containsSyntax().FindStringSubmatch(p.text)
	if m == nil {
		return nil
	}
	has, source, want := strings.Contains, m[2], m[3][1:len(m[3])-1]
	if m[1] == "starts-with" {
		has = strings.HasPrefix
	}
	return func(n *html.Node) bool {
		var first string
		anyValue(n, source, func(value string) bool {
			first = value
			return true
		})
		return has(first, want)
	}
}

// existsTest returns the test for whether paths find anything, or nil if they
// are not plain or could leave the node.
func existsTest(text piece) test {
	paths, err := readUnion(text)
	if err != nil || slices.ContainsFunc(paths, func(path writtenPath) bool { return path.absolute }) {
		return nil
	}
	p := plainPlan(paths)
	if p == nil {
		return nil
	}
	return func(n *html.Node) (found bool) {
		p.search(Node{tree: n}, func(Node) bool {
			found = true
			return false
		})
		return found
	}
}

func joinTests(terms []piece, either bool) test {
	var tests []test
	for _, term := range terms {
		t := commonTest(term)
		if t == nil {
			return nil
		}
		tests = append(tests, t)
	}
	if either {
		return func(n *html.Node) bool { return slices.ContainsFunc(tests, func(t test) bool { return t(n) }) }
	}
	return func(n *html.Node) bool { return passes(tests, n) }
}

// anyValue reports whether source, which fits valueShape, has a value at n that
// accept takes.
func anyValue(n *html.Node, source string, accept func(string) bool) bool {
	switch {
	case source[0] == '@':
		value, ok := attr(n, source[1:])
		return ok && accept(value)
	case source == ".":
		return accept(xpathNode{tree: n}.value())
	case strings.HasPrefix(source, "normalize-space("):
		return accept(normalizeSpace(xpathNode{tree: n}.value()))
	case strings.HasPrefix(source, "concat("):
		classes, _ := attr(n, "class")
		return accept(" " + normalizeSpace(classes) + " ")
	}
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		child := xpathNode{tree: c}
		selected := child.name() == source || source == "text()" && c.Type == html.TextNode
		if selected && accept(child.value()) {
			return true
		}
	}
	return false
}
