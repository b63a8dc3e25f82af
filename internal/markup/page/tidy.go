package page

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/internal/memory"
)

// Most pages are tidy enough for the excerpter to follow to their end. It then
// knows where each node goes, and builds the parser's tree in little more than
// half the parser's time.

// longestTidyTag is a limit, past which a page is left to the parser and its meter.
const longestTidyTag = 64 << 10

// wholePage is a filter that no page satisfies before its end.
var wholePage = &Filter{goals: 1}

// buildTidy returns what html.Parse does, or nil if the page needs repairs or
// its tree more than room bytes.
func buildTidy(text string, room int64) *html.Node {
	s := excerpters.Get().(*excerpter)
	defer s.release()
	root, _ := s.buildTree(text, wholePage, room)
	return root
}

func unixNewlines(text string) string {
	if strings.IndexByte(text, '\r') < 0 {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// A tidyTree is the tree of what an excerpter has read so far. Like the parser's,
// it copies its short strings, so that no value keeps the page in memory.
type tidyTree struct {
	doc, top   *html.Node
	outside    *html.Node // after the body's end tag, where comments go
	doctype    bool       // one has been read
	size, room int64      // bytes for nodes, attributes and joined texts
	failed     bool

	spareNodes []html.Node
	spareAttrs []html.Attribute
}

func newTidyTree(room int64) *tidyTree {
	doc := &html.Node{Type: html.DocumentNode}
	return &tidyTree{doc: doc, top: doc, room: room}
}

// batch returns how many nodes or attributes to allocate at once: more as the tree grows.
func (t *tidyTree) batch() int { return int(min(8+t.size/memory.NodeSize/4, 128)) }

func (t *tidyTree) grow(bytes int64) {
	t.size += bytes
	t.failed = t.failed || t.size > t.room
}

func (t *tidyTree) add(parent *html.Node, kind html.NodeType, data string) *html.Node {
	if len(t.spareNodes) == 0 {
		t.spareNodes = make([]html.Node, t.batch())
	}
	t.grow(memory.NodeSize)
	n := &t.spareNodes[0]
	t.spareNodes = t.spareNodes[1:]
	n.Type, n.Data = kind, data
	parent.AppendChild(n)
	return n
}

// ownName returns a name that shares no memory with the page.
func ownName(name string) (atom.Atom, string) {
	if known := atom.Lookup([]byte(name)); known != 0 {
		return known, known.String()
	}
	return 0, strings.Clone(name)
}

func (t *tidyTree) open(e *element, reader *attrReader) {
	t.top, t.outside = t.add(t.top, html.ElementNode, ""), nil
	if len(e.source) > longestTidyTag {
		t.failed = true
		return
	}
	n := t.top
	n.DataAtom, n.Data = ownName(e.name)
	if attrs := reader.read(e.source, 1+len(e.name), nil); len(attrs) > 0 {
		if len(t.spareAttrs) < len(attrs) {
			t.spareAttrs = make([]html.Attribute, max(len(attrs), t.batch()))
		}
		t.grow(memory.AttrSize * int64(len(attrs)))
		n.Attr, t.spareAttrs = t.spareAttrs[:len(attrs):len(attrs)], t.spareAttrs[len(attrs):]
		for i, a := range attrs {
			_, n.Attr[i].Key = ownName(a.Key)
			n.Attr[i].Val = strings.Clone(a.Val)
		}
	}
	if e.is&formatting != 0 {
		sortAttrs(n.Attr)
	}
	if e.in&inSVG != 0 {
		respellAsSVG(n)
	}
}

// sortAttrs puts a formatting element's attributes in the parser's order.
func sortAttrs(attrs []html.Attribute) {
	slices.SortFunc(attrs, func(a, b html.Attribute) int { return strings.Compare(a.Key, b.Key) })
}

func (t *tidyTree) close() { t.top, t.outside = t.top.Parent, nil }

// take adds what is not an element's own tag: a text, a comment, a doctype or a stray end tag.
func (t *tidyTree) take(source string, in *element, mode insertionMode) {
	parent := t.top
	if mode == afterHead && parent.DataAtom == atom.Head {
		parent = parent.Parent
	}
	switch source = unixNewlines(source); {
	case source == "":
	case t.failed || strings.IndexByte(source, 0) >= 0:
		t.failed = true
	case in.is&raw != 0 && in.name != "title" && in.name != "textarea":
		if len(source) < longScript {
			source = strings.Clone(source)
		}
		t.add(parent, html.TextNode, source)
	case in.is&raw != 0 || markupStart(source) > 0:
		if mode >= inHead {
			t.text(parent, source)
		}
	case source[1] == '/' && isLetter(source[2]):
		t.strayEndTag(tagName(source, 2), in, mode)
	case strings.HasPrefix(source, "<!--"):
		t.comment(parent, source)
	case hasPrefixFold(source, "<!doctype") && mode == beforeHTML && !t.doctype:
		t.addDoctype(source)
	case in.in&inSVG != 0, hasPrefixFold(source, "<!doctype"):
		t.failed = true
	default:
		t.comment(parent, source)
	}
}

func (t *tidyTree) text(parent *html.Node, source string) {
	text := html.UnescapeString(source)
	if len(text) == len(source) {
		text = strings.Clone(text)
	}
	if t.outside != nil && strings.Trim(text, space) != "" {
		t.outside = nil
	}
	last := parent.LastChild
	if last == nil && parent.Namespace == "" && (parent.DataAtom == atom.Pre || parent.DataAtom == atom.Textarea) {
		text = strings.TrimPrefix(strings.TrimPrefix(text, "\r"), "\n")
	}
	switch {
	case text == "":
	case last == nil || last.Type != html.TextNode:
		t.add(parent, html.TextNode, text)
	default: // an ignored tag lies between the two
		last.Data += text
		t.grow(int64(len(last.Data)))
	}
}

func (t *tidyTree) strayEndTag(name string, in *element, mode insertionMode) {
	switch {
	case name != "body" && name != "html":
		t.outside = nil
	case mode != inBody || in.in&mayChange != 0: // the body may be out of the tag's scope
		t.failed = true
	case name == "body":
		t.outside = t.doc.LastChild
		for t.outside.Type != html.ElementNode {
			t.outside = t.outside.PrevSibling
		}
	default:
		t.outside = t.doc
	}
}

func (t *tidyTree) comment(parent *html.Node, source string) {
	if t.outside != nil {
		parent = t.outside
	}
	data, opened := strings.CutPrefix(source, "<!--")
	data, closed := strings.CutSuffix(data, "-->")
	if opened && closed {
		t.add(parent, html.CommentNode, strings.Clone(html.UnescapeString(data)))
		return
	}
	z := newTokenizer(source)
	if z.Next() != html.CommentToken {
		t.failed = true
		return
	}
	t.add(parent, html.CommentNode, z.Token().Data)
}

// A doctype is what the parser made of a declaration.
type doctype struct {
	source string
	node   *html.Node
}

// lastDoctype spares the parser, since a site's pages have the same one.
var lastDoctype atomic.Pointer[doctype]

func (t *tidyTree) addDoctype(source string) {
	d := lastDoctype.Load()
	if d == nil || d.source != source {
		doc, err := html.Parse(strings.NewReader(source))
		if err != nil || doc.FirstChild.Type != html.DoctypeNode {
			t.failed = true
			return
		}
		d = &doctype{strings.Clone(source), doc.FirstChild}
		lastDoctype.Store(d)
	}
	t.add(t.doc, html.DoctypeNode, d.node.Data).Attr = slices.Clone(d.node.Attr)
	t.doctype = true
}

// respellAsSVG gives an element and its attributes their names in SVG, such as viewBox.
func respellAsSVG(n *html.Node) {
	n.Namespace = "svg"
	if name := svgSpelling(n.Data).element; name != n.Data {
		n.DataAtom, n.Data = ownName(name)
	}
	for i := range n.Attr {
		a := &n.Attr[i]
		spelling := svgSpelling(a.Key)
		a.Namespace, a.Key = spelling.attr.Namespace, spelling.attr.Key
	}
}

// A spelling is what the parser makes of a name in SVG.
type spelling struct {
	element string
	attr    html.Attribute
}

var (
	svgSpellings     sync.Map // of a name to its *spelling
	svgSpellingCount atomic.Int32
)

// svgSpelling asks the parser, whose tables are not exported, and remembers short names.
func svgSpelling(name string) *spelling {
	if known, ok := svgSpellings.Load(name); ok {
		return known.(*spelling)
	}
	s := &spelling{element: name, attr: html.Attribute{Key: name}}
	const longest, most = 32, 2000 // no longer name is respelt
	if len(name) > longest || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz:") != "" {
		return s
	}
	svg := &html.Node{Type: html.ElementNode, DataAtom: atom.Svg, Data: "svg", Namespace: "svg"}
	nodes, err := html.ParseFragment(strings.NewReader("<g "+name+" /><"+name+">"), svg)
	if err == nil && len(nodes) > 0 {
		s.attr = nodes[0].Attr[0]
	}
	if err == nil && len(nodes) > 1 {
		s.element = nodes[1].Data
	}
	if svgSpellingCount.Load() < most {
		svgSpellingCount.Add(1)
		svgSpellings.Store(name, s)
	}
	return s
}
