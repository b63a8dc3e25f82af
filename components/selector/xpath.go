package selector

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// An expression is XPath that is not a plain path. It takes one of four forms.
type expression struct {
	// A string, number or boolean. A compiled one keeps state between
	// evaluations, so it is compiled for each.
	scalar string

	// string(path) or normalize-space(path), which are common enough to compile
	// once. The library would also take the first node in its own order.
	textOf    *Selector
	normalize bool

	union []route

	// (group)[index]rest. The library would count in its own order.
	group, rest *Selector
	index       int // from 1; 0 is the last
}

var (
	indexedGroup = lazyRegexp(`^\((_+)\)\[(_+)\](/[^|]*)?$`)
	textFunction = lazyRegexp(`^(string|normalize-space)\((_+)\)$`)
)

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
		return errors.New("processing instructions are not kept") // the library would match every element
	}
	sample, err := evaluate(s.text, emptyPage())
	if err != nil {
		return err
	}
	p := pieceOf(keepContext(pieceOf(s.text, XPath), false), XPath)
	if _, ok := sample.(*xpath.NodeIterator); !ok {
		s.expr = scalarExpression(p)
	} else if s.plan = plainPlan(p.text); s.plan == nil {
		s.expr = &expression{}
		s.expr.readGroup(p)
		s.expr.union, err = compileRoutes(p)
	}
	return err
}

var (
	separator = lazyRegexp(`[,=<>!]+|\s(and|or)\s`)
	brackets  = lazyRegexp(`[(\[]_+[)\]]`)
	moving    = lazyRegexp(`(following|preceding)\s*::|/.*\[`)
	constant  = lazyRegexp(`^('_*'|"_*"|[\s\d,=<>!])*$`)
)

// keepContext mends a fault of the library: some paths move the context node,
// so that the next argument or operand is read from the wrong one. A union puts
// it back, so each such path is joined with one that finds nothing. If needed is
// set, something after p reads the context.
func keepContext(p piece, needed bool) string {
	operand, tail := p, ""
	if at := separator().FindStringIndex(p.shape); at != nil {
		operand, tail = p.slice(0, at[0]), p.text[at[0]:at[1]]+keepContext(p.from(at[1]), needed)
		// Boolean operators put the context back themselves.
		needed = needed || strings.ContainsAny(p.shape[at[0]:at[1]], ",=<>") && !constant().MatchString(p.shape[at[1]:])
	}
	text, done := "", 0
	for _, at := range brackets().FindAllStringIndex(operand.shape, -1) {
		inside := pieceOf(operand.text[at[0]+1:at[1]-1], XPath)
		text, done = text+operand.text[done:at[0]+1]+keepContext(inside, needed && operand.text[at[0]] == '('), at[1]-1
	}
	if text += operand.text[done:]; needed && moving().MatchString(operand.shape) {
		sample, _ := evaluate(text, emptyPage()) // what does not compile alone is no path
		if _, ok := sample.(*xpath.NodeIterator); ok {
			text = " (" + text + " | self::node()[false()]) "
		}
	}
	return text + tail
}

func scalarExpression(p piece) *expression {
	if m := textFunction().FindStringSubmatchIndex(p.shape); m != nil {
		if path, err := Compile("xpath:" + p.text[m[4]:m[5]]); err == nil && path.plan != nil {
			return &expression{textOf: path, normalize: p.text[:m[3]] != "string"}
		}
	}
	return &expression{scalar: p.text}
}

func (e *expression) readGroup(p piece) {
	m := indexedGroup().FindStringSubmatchIndex(p.shape)
	if m == nil {
		return
	}
	predicate := p.text[m[4]:m[5]]
	index, _ := strconv.Atoi(predicate)
	if index < 1 && predicate != "last()" {
		return
	}
	group, err := Compile("xpath:" + p.text[m[2]:m[3]])
	if err == nil && m[6] >= 0 {
		e.rest, err = Compile("xpath:." + p.text[m[6]:])
	}
	// A plain path goes down, so it loses nothing by starting only from elements.
	if err == nil && (e.rest == nil || e.rest.plan != nil && !strings.Contains(e.rest.text, "::")) {
		e.group, e.index = group, index
	}
}

func emptyPage() *html.Node { return &html.Node{Type: html.DocumentNode} }

func evaluate(text string, n *html.Node) (value any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	expr, err := xpath.Compile(text)
	if err != nil {
		return nil, err
	}
	return expr.Evaluate(navigate(n)), nil
}

// search panics as the library does, for [Selector.search] to report.
func (e *expression) search(start *html.Node, yield func(Node) bool) {
	switch {
	case e.scalar != "":
		value, err := evaluate(e.scalar, start)
		if err != nil {
			panic(err)
		}
		if n, ok := scalarNode(value, start); ok {
			yield(n)
		}
	case e.textOf != nil:
		e.textOf.plan.search(start, func(n Node) bool {
			if n = e.stringValue(n); n.text != "" {
				yield(n)
			}
			return false
		})
	case e.group != nil:
		e.searchGroup(start, yield)
	default:
		var found []place
		for _, r := range e.union {
			found = append(found, r.follow(start)...)
		}
		for _, at := range inDocumentOrder(found) {
			if !yield(at.node()) {
				return
			}
		}
	}
}

// stringValue leaves an attribute one, so that its name can still be asked for.
func (e *expression) stringValue(n Node) Node {
	if n.kind == element {
		n = Node{kind: characters, tree: n.tree, text: htmlquery.InnerText(n.tree)}
	}
	if e.normalize {
		n.text = strings.Join(strings.FieldsFunc(n.text, func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) }), " ")
	}
	return n
}

func (e *expression) searchGroup(start *html.Node, yield func(Node) bool) {
	var picked Node
	count := 0
	err := e.group.search(HTML(start), func(n Node) bool {
		picked, count = n, count+1
		return count != e.index
	})
	switch {
	case err != nil, count == 0, count < e.index:
	case e.rest == nil:
		yield(picked)
	default:
		err = e.rest.search(picked, yield)
	}
	if err != nil {
		panic(err)
	}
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
