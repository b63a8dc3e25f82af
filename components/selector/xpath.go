package selector

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// An expression is a selector that is run with a memo: paths, or else a formula.
type expression struct {
	paths   union
	output  output // for CSS
	formula *formula

	// string(paths) and normalize-space(paths) are common enough to do without
	// the library.
	function string
}

func (s *Selector) compileXPath() error {
	if _, err := xpath.Compile(s.text); err != nil {
		return err
	}
	// The library stops silently at text that it cannot read, unless a
	// closing bracket is due.
	if _, err := xpath.Compile("(" + s.text + ")"); err != nil {
		return errors.New("there is stray text after the expression")
	}
	if strings.Contains(literal().ReplaceAllString(s.text, ""), "processing-instruction(") {
		return errors.New("processing instructions are not kept")
	}
	p := pieceOf(s.text, XPath)
	if isUnion(p) {
		s.plan = plainPlan(p.text)
	}
	// A plan has no memo, which a look sideways from each of many blocks needs.
	if s.plan != nil && s.plan.first&s.plan.related[laterSibling] == 0 {
		return nil
	}
	s.expr = &expression{}
	return s.expr.compile(p)
}

var literal = lazyRegexp(`'[^']*'|"[^"]*"`)

func (e *expression) compile(p piece) (err error) {
	if name, args, _ := cutCall(p); (name == "string" || name == "normalize-space") && isUnion(args) {
		e.function, p = name, args
	}
	if isUnion(p) {
		e.paths, err = new(reach).union(p)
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

// ownTest returns the test for a predicate that depends on nothing but its node
// and all within it, and nil for any other.
func ownTest(text string) test {
	var r reach
	holds, err := r.condition(pieceOf(text, XPath), true)
	if err != nil || r != (reach{}) {
		return nil
	}
	return func(n *html.Node) bool { return holds(new(memo).scope(n)) }
}

func emptyPage() *html.Node { return &html.Node{Type: html.DocumentNode} }

func (m *memo) scope(top *html.Node) scope {
	return scope{memo: m, top: top, at: place{tree: top}, position: 1, size: 1}
}

// search panics as the library does, for [Selector.search] to report. If first
// is set, yield wants only one match.
func (e *expression) search(in Node, first bool, yield func(Node) bool) {
	m := in.memo
	if m == nil {
		m = new(memo)
	}
	m.Lock()
	defer m.Unlock()
	c := m.scope(in.tree)
	if e.formula != nil {
		if n, ok := scalarNode(e.formula.evaluate(c), in.tree); ok {
			yield(n)
		}
		return
	}
	for _, at := range e.paths.follow(c, first || e.function != "") {
		if e.function != "" {
			if n := e.stringValue(at); n.text != "" {
				yield(n)
			}
			return
		}
		if at.attr > 0 && !yield(at.node()) || at.attr == 0 && !e.output.emit(at.tree, yield) {
			return
		}
	}
}

// stringValue leaves an attribute one, so that its name can still be asked for.
func (e *expression) stringValue(at place) Node {
	n := at.node()
	if n.kind == element {
		n = Node{kind: characters, tree: n.tree, text: at.value()}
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
