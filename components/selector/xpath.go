package selector

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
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

	nodes   *xpath.Expr
	ordered bool // the library finds the nodes in document order

	// (group)[index]rest. The library would count in its own order.
	group, rest *Selector
	index       int // from 1; 0 is the last
}

var (
	indexedGroup = lazyRegexp(`^\((_+)\)\[(_+)\](/[^|]*)?$`)
	textFunction = lazyRegexp(`^(string|normalize-space)\((_+)\)$`)
	oneNeighbour = lazyRegexp(`^(\./)?[a-z-]+::[\w*-]+(\[[^\[\]]+\])?\[\d+\](/@[\w-]+|/text\(\))?$`)
)

func (s *Selector) compileXPath() error {
	compiled, err := xpath.Compile(s.text)
	if err != nil {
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
	if _, ok := sample.(*xpath.NodeIterator); !ok {
		s.expr = scalarExpression(pieceOf(s.text, XPath))
	} else if s.plan = plainPlan(s.text); s.plan == nil {
		s.expr = &expression{nodes: compiled, ordered: oneNeighbour().MatchString(s.text)}
		s.expr.readGroup(pieceOf(s.text, XPath))
		if s.expr.ordered {
			// After a ./ the library would go through the whole axis first.
			s.expr.nodes, err = xpath.Compile(strings.TrimPrefix(s.text, "./"))
		}
	}
	return err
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
		for it := e.nodes.Select(navigate(start)); it.MoveNext(); {
			at := it.Current().(*navigator).place()
			if !e.ordered {
				found = append(found, at)
			} else if !yield(at.node()) {
				return
			}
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

// inDocumentOrder sorts places and drops repeats. It numbers only the children
// of their ancestors, and only as far as it must.
func inDocumentOrder(places []place) []place {
	if len(places) < 2 {
		return places
	}
	type route struct {
		place
		path []int
	}
	ranks := siblingRanks{rank: map[*html.Node]int{}, ends: map[*html.Node]*[2]*html.Node{}}
	routes := make([]route, len(places))
	for i, at := range places {
		var path []int
		for n := at.tree; n.Parent != nil; n = n.Parent {
			path = append(path, ranks.of(n))
		}
		slices.Reverse(path)
		routes[i] = route{at, path}
	}
	slices.SortFunc(routes, func(a, b route) int {
		return cmp.Or(slices.Compare(a.path, b.path), cmp.Compare(a.attr, b.attr))
	})
	for i, r := range routes {
		places[i] = r.place
	}
	return slices.Compact(places)
}

// siblingRanks numbers siblings outwards from the first that it is asked about,
// so that sorting within one row of a long table does not cost the whole table.
type siblingRanks struct {
	rank map[*html.Node]int
	ends map[*html.Node]*[2]*html.Node // by parent: the first and last child ranked
}

func (r siblingRanks) of(n *html.Node) int {
	ends := r.ends[n.Parent]
	if ends == nil {
		ends = &[2]*html.Node{n, n}
		r.ends[n.Parent], r.rank[n] = ends, 0
	}
	for {
		if rank, ok := r.rank[n]; ok {
			return rank
		}
		if prev := ends[0].PrevSibling; prev != nil {
			r.rank[prev], ends[0] = r.rank[ends[0]]-1, prev
		}
		if next := ends[1].NextSibling; next != nil {
			r.rank[next], ends[1] = r.rank[ends[1]]+1, next
		}
	}
}
