package auto

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/readable"
)

// maxDepth is how deep elements are told apart. What lies deeper counts as text
// of the element that holds it.
const maxDepth = 200

// A document is a page's tree, indexed so that an element's text, size and
// descendants are known without a walk.
type document struct {
	resp      *components.Response
	elements  []*element // in document order; the first is the document itself
	heading   *element   // the first h1 that is no logo, or nil
	title     *element   // the title element, or nil
	rarities  map[string]float64
	subject   map[string]bool // the pairs of letters in the heading
	byNode    map[*html.Node]*element
	nameKinds map[string]nameKind
	text      string // all that can be read, as squash gives it
}

// An element is one element of a document.
type element struct {
	doc        *document
	node       *html.Node
	tag        string
	classes    []string
	parent     *element
	prev, next *element
	children   []*element

	index, end int // its descendants are doc.elements[index+1:end]
	depth      int
	nth        int // its place among the siblings with its tag, from 1
	nthLast    int // the same from the end
	column     int // its place among all siblings, from 1; for a cell, its column of the table
	from, to   int // its text is doc.text[from:to]
	links      int // in it, itself included
	images     int
	linkSize   int // the part of its text that is in links
	ownSize    int // the part of its text that is in no child

	hidden      bool // it or an ancestor is not shown
	struck      bool // it or an ancestor is struck out
	boilerplate bool // it or an ancestor is a menu, a footer or the like

	isStretch bool // it is not in the page, but holds some siblings; see stretch.go
	isShort   bool // it is a row that a cell from above reaches into
	hidesText bool // some of its text is in a descendant that readers leave out

	steps     []step  // cached by ownSteps
	shownText *string // cached by squashed
}

// A markupReader is [selector.Markup], or one that [selector.MarkupFor] returns.
type markupReader func(*components.Response) (selector.Node, error)

func readDocument(resp *components.Response, read markupReader) (*document, error) {
	root, err := read(resp)
	if err != nil {
		return nil, err
	}
	d := &document{resp: resp, nameKinds: map[string]nameKind{}}
	var text []byte
	d.add(root.Element(), nil, &text)
	d.text = string(text)
	d.heading = d.first(func(e *element) bool { return e.tag == "h1" && e.size() > 0 && e.images == 0 })
	d.title = d.first(func(e *element) bool { return e.tag == "title" })
	return d, nil
}

// first returns the first element that passes a test, or nil.
func (d *document) first(test func(*element) bool) *element {
	if i := slices.IndexFunc(d.elements, test); i >= 0 {
		return d.elements[i]
	}
	return nil
}

// isInTitle reports whether e's text is a good part of the page's title.
func (d *document) isInTitle(e *element) bool {
	return d.title != nil && 4*e.size() > d.title.size() && strings.Contains(d.title.squashed(), e.squashed())
}

func (d *document) add(n *html.Node, parent *element, text *[]byte) *element {
	e := &element{doc: d, node: n, tag: n.Data, parent: parent, index: len(d.elements), from: len(*text)}
	d.elements = append(d.elements, e)
	e.classes = strings.Fields(e.attr("class"))
	if parent != nil {
		e.depth = parent.depth + 1
		e.hidden = parent.hidden || isHidden(e)
		e.struck = parent.struck || readable.StrikesOut(n)
		e.boilerplate = e.tag != "main" && (parent.boilerplate || isBoilerplate(e))
	}
	switch {
	case readable.IsUnread(n):
	case e.depth == maxDepth:
		*text = appendSquashed(*text, readable.Text(n))
		e.ownSize = len(*text) - e.from
	default:
		d.addChildren(e, text)
	}
	e.end, e.to = len(d.elements), len(*text)
	if e.isLink() {
		e.links++
		e.linkSize = e.size()
	}
	if e.tag == "img" {
		e.images++
	}
	return e
}

func (d *document) addChildren(e *element, text *[]byte) {
	var last *element
	counts := map[string]int{}
	for n := range e.node.ChildNodes() {
		switch n.Type {
		case html.TextNode:
			before := len(*text)
			*text = appendSquashed(*text, n.Data)
			e.ownSize += len(*text) - before
		case html.ElementNode:
			child := d.add(n, e, text)
			counts[child.tag]++
			child.nth, child.column, child.prev = counts[child.tag], len(e.children)+1, last
			if last != nil {
				last.next = child
			}
			last = child
			e.children = append(e.children, child)
			e.hidesText = e.hidesText || child.hidesText || child.hidden && child.size() > 0 && readable.IsHidden(n)
			e.links += child.links
			e.images += child.images
			e.linkSize += child.linkSize
		}
	}
	for _, child := range e.children {
		child.nthLast = counts[child.tag] - child.nth + 1
	}
	if e.is("thead", "tbody", "tfoot") {
		placeCells(e)
	}
}

func (d *document) root() *element { return d.elements[0] }

// lang returns the language that the page declares, or "".
func (d *document) lang() string { return selector.HTML(d.elements[len(d.elements)-1].node).Lang() }

// find returns a selector's matches on the page.
func (d *document) find(text string) []selector.Node {
	return findAll(text, selector.HTML(d.root().node))
}

// elementOf returns the element for a node of the tree, or nil.
func (d *document) elementOf(n *html.Node) *element {
	if d.byNode == nil {
		d.byNode = make(map[*html.Node]*element, len(d.elements))
		for _, e := range d.elements {
			d.byNode[e.node] = e
		}
	}
	return d.byNode[n]
}

// squash returns text in lower case and with no white space, which is how texts
// are compared.
func squash(text string) string { return string(appendSquashed(nil, text)) }

func appendSquashed(to []byte, text string) []byte {
	for _, r := range text {
		switch {
		case r <= ' ':
		case 'A' <= r && r <= 'Z':
			to = append(to, byte(r)+'a'-'A')
		case r < unicode.MaxASCII:
			to = append(to, byte(r))
		case !unicode.IsSpace(r) && r != '\u00ad' && r != '\u200b' && r != '\ufeff':
			to = append(to, string(unicode.ToLower(r))...)
		}
	}
	return to
}

func (e *element) attr(name string) string {
	for _, a := range e.node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func (e *element) text() string            { return selector.HTML(e.node).Text() }
func (e *element) size() int               { return e.to - e.from }
func (e *element) subtree() []*element     { return e.doc.elements[e.index:e.end] }
func (e *element) descendants() []*element { return e.subtree()[1:] }
func (e *element) holds(o *element) bool   { return e.index <= o.index && o.index < e.end }
func (e *element) is(tags ...string) bool  { return slices.Contains(tags, e.tag) }
func (e *element) isLink() bool            { return e.tag == "a" && e.attr("href") != "" }
func (e *element) isHeading() bool         { return e.is("h1", "h2", "h3", "h4", "h5", "h6") }
func (e *element) hasClass(c string) bool  { return slices.Contains(e.classes, c) }

// squashed returns e's text as squash gives it.
func (e *element) squashed() string {
	if !e.hidesText {
		return e.doc.text[e.from:e.to]
	}
	if e.shownText == nil {
		e.shownText = new(squash(e.text()))
	}
	return *e.shownText
}

// firstElements returns e and as many of its descendants as a record is likely to have.
func (e *element) firstElements() []*element {
	const most = 400
	return e.subtree()[:min(e.end-e.index, most)]
}

// ownText returns the text that ::text gives.
func (e *element) ownText() string { return readable.OwnText(e.node) }

// closest returns e or its nearest ancestor that passes a test, or nil.
func (e *element) closest(test func(*element) bool) *element {
	for e != nil && !test(e) {
		e = e.parent
	}
	return e
}

// overlaps reports whether one of two elements, which may be nil, holds the other.
func (e *element) overlaps(o *element) bool {
	return e != nil && o != nil && (e.holds(o) || o.holds(e))
}

// branchOf returns the child of an ancestor that e is, or lies in.
func (e *element) branchOf(ancestor *element) *element {
	return e.closest(ancestor.isParentOf)
}

func isHidden(e *element) bool {
	return e.is("head", "select", "datalist", "svg", "dialog") || readable.IsHidden(e.node) || readable.IsForScreenReaders(e.node)
}

// isBoilerplate reports whether e says that it is no part of the page's content.
func isBoilerplate(e *element) bool {
	switch e.tag {
	case "nav", "aside", "footer":
		return true
	case "header":
		return e.depth < 6
	case "html", "body":
		return false
	}
	switch e.attr("role") {
	case "navigation", "menu", "menubar", "banner", "contentinfo", "complementary", "dialog":
		return true
	}
	return false
}
