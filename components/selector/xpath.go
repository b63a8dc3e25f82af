package selector

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/lazy"
)

// An expression is XPath that the library runs: paths, or else a formula.
type expression struct {
	paths   union
	formula *formula

	// function is string or normalize-space, if one is applied to paths. The
	// result is then still known to be an attribute, such as a link's href.
	function string
}

func (s *Selector) compileXPath() error {
	text, err := expandExtensions(s.text)
	if err != nil {
		return err
	}
	if _, err := xpath.Compile(text); err != nil {
		return err
	}
	// The library stops silently at text that it cannot read, unless a
	// closing bracket is due.
	if _, err := xpath.Compile("(" + text + ")"); err != nil {
		return errors.New("there is stray text after the expression")
	}
	if strings.Contains(literal().ReplaceAllString(text, ""), "processing-instruction(") {
		return errors.New("processing instructions are not kept")
	}
	p := pieceOf(text, XPath)
	if isUnion(p) {
		paths, err := readUnion(p)
		if err != nil {
			return err
		}
		s.plan = plainPlan(paths)
	}
	if s.plan != nil {
		return nil
	}
	s.expr = &expression{}
	return s.expr.compile(p)
}

var literal = lazy.Regexp(`'[^']*'|"[^"]*"`)

func (e *expression) compile(p piece) (err error) {
	if name, args, _ := cutCall(p); (name == "string" || name == "normalize-space") && isUnion(args) {
		e.function, p = name, args
	}
	if isUnion(p) {
		e.paths, err = compilePaths(p, new(dependencies))
		return err
	}
	if e.formula, err = compileFormula(p); err != nil {
		return err
	}
	sample, err := e.formula.sample()
	if _, isNodes := sample.(*xpath.NodeIterator); isNodes {
		return errors.New("matches always come in document order")
	}
	return err
}

// libraryTest returns the test for a predicate that depends on nothing but its node
// and all within it, and nil for any other.
func libraryTest(text string) test {
	p, needs, err := compilePredicate(text)
	if err != nil || needs != (dependencies{}) {
		return nil
	}
	return func(n *html.Node) bool { return p.test(newContext(new(documentCache), n)) }
}

func emptyPage() *html.Node { return &html.Node{Type: html.DocumentNode} }

// search panics as the library does, for [Selector.search] to report. If first
// is set, yield wants only one match.
func (e *expression) search(in Node, first bool, yield func(Node) bool) {
	cache := in.lockCache()
	defer cache.mu.Unlock()
	c := newContext(cache, in.tree)
	if e.formula != nil {
		if n, ok := scalarNode(e.formula.evaluate(c), in.tree); ok {
			yield(n)
		}
		return
	}
	for _, at := range e.paths.eval(c, first || e.function != "") {
		if e.function != "" {
			if n := e.stringValue(at); n.text != "" {
				yield(n)
			}
			return
		}
		if !yield(at.node()) {
			return
		}
	}
}

// stringValue applies the function to a node. An attribute keeps its name.
func (e *expression) stringValue(at xpathNode) Node {
	n := at.node()
	if n.kind == element {
		n = Node{kind: characters, ofElement: true, tree: n.tree, text: at.value()}
	}
	if e.function == "normalize-space" {
		n.text = normalizeSpace(n.text)
	}
	return n
}

// scalarNode reports false for what XPath's functions make of no nodes: an
// empty string, or NaN.
func scalarNode(value any, from *html.Node) (Node, bool) {
	switch v := value.(type) {
	case string:
		return Node{kind: characters, tree: from, text: v}, v != ""
	case float64:
		text := strings.NewReplacer("+Inf", "Infinity", "Inf", "Infinity").Replace(strconv.FormatFloat(v, 'f', -1, 64))
		return Node{kind: number, tree: from, text: text}, !math.IsNaN(v)
	}
	return Node{kind: characters, tree: from, text: fmt.Sprint(value)}, value != nil
}

func normalizeSpace(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) }), " ")
}
